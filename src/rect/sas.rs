//! Size alternating stack (after Ntene and van Vuuren), and its form with many stacks in a level.
//!
//! Narrow boxes, which are taller than wide, go in columns. The others go in stacks that narrow
//! upwards, and columns fill each step. Calls nest at most 31 deep, because a box in a step is at
//! most half as wide as the one below the step.

use super::item::{Item, sorted};
use super::max_tree::MaxTree;
use super::{Size, StripPacking};

/// How many stacks of wide boxes may stand side by side.
#[derive(Clone, Copy, PartialEq)]
pub enum Stacks {
    One,
    Many,
}

#[derive(Clone, Copy)]
struct Space {
    left: u32,
    floor: u64,
    right: u32,
    ceiling: u64,
}

struct Packer<'a> {
    stacks: Stacks,
    /// Those not yet placed, in height order.
    narrow: &'a [Item],
    /// Those not yet placed, in width order, in runs of one size.
    wide: Vec<&'a [Item]>,
    /// Each width among the runs, with the first run that has it.
    widths: Vec<(u32, usize)>,
    /// For each run, its height with the bits inverted, or 0 once it is empty.
    lowness: MaxTree,
    packing: StripPacking,
}

pub fn pack(sizes: &[Size], width: u32, stacks: Stacks) -> StripPacking {
    let items = sorted(sizes, |[width, height]| {
        u64::from(width < height) << 63 | u64::from(width.max(height)) << 32 | u64::from(width.min(height))
    });
    let (narrow, wide) = items.split_at(items.partition_point(|item| item.width < item.height));
    let wide: Vec<_> = wide.chunk_by(|a, b| (a.width, a.height) == (b.width, b.height)).collect();
    let mut widths: Vec<_> = wide.iter().map(|run| run[0].width).zip(0..).collect();
    widths.dedup_by_key(|&mut (width, _)| width);
    let lowness = MaxTree::new(wide.iter().map(|run| !run[0].height));
    let mut packer =
        Packer { stacks, narrow, wide, widths, lowness, packing: StripPacking::for_boxes(sizes.len()) };
    while packer.level(width).is_some() {}
    packer.packing
}

impl Packer<'_> {
    /// Opens and fills a level, if any box is left.
    fn level(&mut self, width: u32) -> Option<()> {
        let wide_height = self.lowness.first(1).map_or(0, |head| self.wide[head][0].height);
        let narrow = self.take_narrow(|item| item.height > wide_height);
        let first = narrow.or_else(|| self.take_wide(width, u64::MAX))?;
        let floor = self.packing.height;
        let ceiling = self.packing.place(first, 0, floor);
        let space = Space { left: first.width, floor, right: width, ceiling };
        match self.stacks {
            _ if narrow.is_none() || !self.has_wide() => self.columns(space),
            Stacks::One => _ = self.stack(space),
            Stacks::Many => self.many_stacks(space),
        }
        Some(())
    }

    fn columns(&mut self, mut space: Space) {
        let fits =
            |item: &Item, width, y: u64| item.width <= width && y + u64::from(item.height) <= space.ceiling;
        while let Some(base) = self.take_narrow(|item| fits(item, space.right - space.left, space.floor)) {
            let mut top = self.packing.place(base, space.left, space.floor);
            while let Some(item) = self.take_narrow(|item| fits(item, base.width, top)) {
                top = self.packing.place(item, space.left, top);
            }
            space.left += base.width;
        }
        if self.stacks == Stacks::Many && self.narrow.is_empty() && self.has_wide() {
            self.many_stacks(space);
        }
    }

    /// Returns the width of the stack, if any box fits.
    fn stack(&mut self, mut space: Space) -> Option<u32> {
        let base = self.take_wide(space.right - space.left, space.ceiling - space.floor)?;
        space.floor = self.packing.place(base, space.left, space.floor);
        space.right = space.left + base.width;
        while let Some(item) = self.take_wide(space.right - space.left, space.ceiling - space.floor) {
            let top = self.packing.place(item, space.left, space.floor);
            self.columns(Space { left: space.left + item.width, ..space });
            (space.floor, space.right) = (top, space.left + item.width);
        }
        if !self.has_wide() {
            self.columns(space);
        }
        Some(base.width)
    }

    fn many_stacks(&mut self, mut space: Space) {
        while let Some(width) = self.stack(space) {
            space.left += width;
        }
        if !self.narrow.is_empty() {
            self.columns(space);
        }
    }

    fn has_wide(&self) -> bool {
        self.lowness.greatest() > 0
    }

    fn take_narrow(&mut self, accept: impl Fn(&Item) -> bool) -> Option<Item> {
        let (&head, rest) = self.narrow.split_first().filter(|(head, _)| accept(head))?;
        self.narrow = rest;
        Some(head)
    }

    /// Takes the first wide box that is no larger than this.
    fn take_wide(&mut self, width: u32, height: u64) -> Option<Item> {
        let least = !(height.min(u64::from(u32::MAX - 1)) as u32);
        if self.lowness.greatest() < least {
            return None;
        }
        let &(_, start) = self.widths.get(self.widths.partition_point(|&(other, _)| other > width))?;
        let found = self.lowness.first_from(start, least)?;
        if self.wide[found].len() == 1 {
            self.lowness.set(found, 0);
        }
        self.wide[found].split_off_first().copied()
    }
}
