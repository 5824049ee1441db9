//! A guillotine packer for an atlas of fixed size.
//!
//! A sprite takes the corner of the free region with the least perimeter that holds it. One straight
//! cut parts the rest, so that the larger leftover keeps its full length. Y grows downwards here:
//!
//! ```text
//!  more is left below        otherwise
//! ┌────────┬─────┐      ┌──────┬────────┐
//! │ sprite │     │      │sprite│        │
//! ├────────┴─────┤      │      │        │
//! │              │      ├──────┤        │
//! └──────────────┘      └──────┴────────┘
//! ```
//!
//! Regions never merge and sprites are never freed. A larger atlas may hold less of one sequence.

use super::free_list::{FreeList, Region};
use super::item::sorted;
use super::skyline::Spot;
use super::{Size, check_side};
use crate::error::Result;

/// Hands out places in an atlas, one sprite at a time.
///
/// ```
/// let mut atlas = skerry::SpritePacker::new(256, 256)?;
/// assert_eq!(atlas.alloc(100, 100)?, Some([0, 0]));
/// assert_eq!(atlas.alloc(80, 60)?, Some([0, 100]));
/// assert_eq!(atlas.alloc(200, 200)?, None);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpritePacker {
    free: FreeList,
    /// A region narrower or lower than this is forgotten.
    smallest: Size,
}

impl SpritePacker {
    /// An empty atlas.
    ///
    /// # Errors
    /// A side is 0 or over 2³¹ − 1.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        check_side(width, || "The atlas's width".into())?;
        check_side(height, || "The atlas's height".into())?;
        Ok(Self::for_sprites_from([width, height], [1, 1]))
    }

    /// The `[x, y]` of a new sprite, or `None`, with nothing changed, if no free region holds it.
    ///
    /// # Errors
    /// A side is 0 or over 2³¹ − 1.
    pub fn alloc(&mut self, width: u32, height: u32) -> Result<Option<[u32; 2]>> {
        check_side(width, || "The sprite's width".into())?;
        check_side(height, || "The sprite's height".into())?;
        Ok(self.place(width, height))
    }

    /// The `[x, y, width, height]` of each free region, by falling perimeter.
    pub fn free_regions(&self) -> Vec<[u32; 4]> {
        self.free.iter().rev().map(|region| [region.x, region.y, region.width, region.height]).collect()
    }

    /// Places those of `sizes` that fit, largest first.
    pub(crate) fn pack_batch(sizes: &[Size], atlas: Size) -> Vec<Spot> {
        let smallest = [0, 1].map(|side| sizes.iter().map(|size| size[side]).min().unwrap_or(1));
        let mut packer = Self::for_sprites_from(atlas, smallest);
        sorted(sizes, |[width, height]| u64::from(width + height) << 32 | u64::from(height))
            .into_iter()
            .filter_map(|item| {
                packer.place(item.width, item.height).map(|[x, y]| Spot { form: item.index, x, y: y.into() })
            })
            .collect()
    }

    fn for_sprites_from([width, height]: Size, smallest: Size) -> Self {
        let mut free = FreeList::default();
        free.insert(Region { x: 0, y: 0, width, height });
        Self { free, smallest }
    }

    fn place(&mut self, width: u32, height: u32) -> Option<[u32; 2]> {
        let region = self.free.take([width, height])?;
        let mut right = Region { x: region.x + width, width: region.width - width, ..region };
        let mut below = Region { y: region.y + height, height: region.height - height, ..region };
        if below.height > right.width {
            right.height = height;
        } else {
            below.width = width;
        }
        for rest in [right, below] {
            if rest.holds(self.smallest) {
                self.free.insert(rest);
            }
        }
        Some([region.x, region.y])
    }
}
