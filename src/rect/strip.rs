//! Strip packing: the width is fixed, and the height is to be least.

use super::item::Item;
use super::{Size, best, check_side, ffdh, nfdh, sas, skyline, sleator, split};
use crate::error::{Error, Result, check_limit};
use crate::limits;
use crate::options::StripMethod;

impl StripMethod {
    /// The methods that make one pass over the boxes in one order.
    pub(crate) const CLASSIC: [Self; 6] =
        [Self::Ffdh, Self::Nfdh, Self::Sleator, Self::Split, Self::Sas, Self::AdSas];

    /// Packs sizes that are known to be valid.
    pub(crate) fn pack(self, sizes: &[Size], width: u32) -> StripPacking {
        match self {
            Self::Nfdh => nfdh::pack(sizes, width),
            Self::Ffdh => ffdh::pack(sizes, width),
            Self::Sleator => sleator::pack(sizes, width),
            Self::Split => split::pack(sizes, width),
            Self::Sas => sas::pack(sizes, width, sas::Stacks::One),
            Self::AdSas => sas::pack(sizes, width, sas::Stacks::Many),
            Self::Skyline => skyline::pack(sizes, width),
            Self::Best => best::pack(sizes, width),
        }
    }
}

/// Where [`pack_strip`] put the boxes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StripPacking {
    /// The `[x, y]` of each box's corner with the least of both, in input order.
    pub positions: Vec<[u64; 2]>,
    /// The top of the highest box, or 0 if there are none.
    pub height: u64,
}

impl StripPacking {
    pub(super) fn for_boxes(count: usize) -> Self {
        Self { positions: vec![[0; 2]; count], height: 0 }
    }

    /// Returns the top of the box.
    pub(super) fn place(&mut self, item: Item, x: u32, y: u64) -> u64 {
        self.positions[item.index as usize] = [x.into(), y];
        let top = y + u64::from(item.height);
        self.height = self.height.max(top);
        top
    }
}

/// Packs boxes of `[width, height]` into a strip, without turning any. The result depends only on
/// the arguments.
///
/// ```
/// use skerry::{StripMethod, pack_strip};
///
/// let packing = pack_strip(&[[6, 2], [4, 5], [6, 3]], 10, StripMethod::Best)?;
/// assert_eq!(packing.height, 5);
/// # Ok::<(), skerry::Error>(())
/// ```
///
/// # Errors
/// A side is 0 or over 2³¹ − 1, a box is wider than the strip, or there are over 10 million boxes.
pub fn pack_strip(sizes: &[[u32; 2]], width: u32, method: StripMethod) -> Result<StripPacking> {
    check_side(width, || "The strip's width".into())?;
    check_limit("boxes", sizes.len(), limits::BOXES)?;
    for (index, size) in sizes.iter().enumerate() {
        check_side(size[0], || format!("The width of box {index}"))?;
        check_side(size[1], || format!("The height of box {index}"))?;
        if size[0] > width {
            return Err(Error::WiderThanStrip { index, width: size[0], strip: width });
        }
    }
    Ok(method.pack(sizes, width))
}
