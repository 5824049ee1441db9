//! Best-fit skyline packing: the lowest gap takes the box that fits it best, against its taller
//! wall. A gap that no box fits is filled up to its lower wall, and wasted.
//!
//! ```text
//! ┌───┐
//! │   ├───┐ ·  ·  · ┌─────┐
//! │   │new│   gap   │     │
//! │   ├───┴─────────┤     │
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::item::{Item, sorted};
use super::stock::{Gap, Stock};
use super::{Size, StripPacking, area};

/// What makes a box go early. None is best on all inputs.
#[derive(Clone, Copy, Debug)]
pub enum Priority {
    Height,
    Width,
    Perimeter,
    Area,
}

impl Priority {
    pub const ALL: [Self; 4] = [Self::Height, Self::Width, Self::Perimeter, Self::Area];

    /// The forms in order. A box's second form comes straight after its first.
    pub fn order(self, sizes: &[Size], boxes: usize) -> Vec<u32> {
        let items = sorted(&sizes[..boxes], |size| {
            let [width, height] = size.map(u64::from);
            match self {
                Self::Height => height << 32 | width,
                Self::Width => width << 32 | height,
                Self::Perimeter => (width + height) << 32 | height,
                Self::Area => width * height,
            }
        });
        items.iter().flat_map(|item| (item.index..sizes.len() as u32).step_by(boxes)).collect()
    }
}

/// The lowest packing that any priority gives.
pub fn pack(sizes: &[Size], width: u32) -> StripPacking {
    let mut skyline = Skyline::new(sizes.to_vec(), sizes.len(), width);
    let packings = Priority::ALL.into_iter().map(|priority| {
        skyline.fill(&priority.order(sizes, sizes.len()), u64::MAX, 0);
        skyline.packing()
    });
    packings.min_by_key(|packing| packing.height).expect("there are priorities")
}

/// Where one form of a box went.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub form: u32,
    pub x: u32,
    pub y: u64,
}

/// A level stretch of the skyline, linked to its neighbours. One that was merged has no width.
#[derive(Clone, Copy)]
struct Segment {
    x: u32,
    width: u32,
    y: u64,
    beside: [u32; 2],
}

/// The segment that stands for both edges of the strip.
const EDGE: u32 = 0;

pub struct Skyline {
    stock: Stock,
    width: u32,
    segments: Vec<Segment>,
    /// Each segment's y, x and index, from the high bits down.
    lowest: BinaryHeap<Reverse<u128>>,
    spots: Vec<Spot>,
}

impl Skyline {
    /// `sizes` holds one form for each of the `boxes`, or two. See [`Stock`].
    pub fn new(sizes: Vec<Size>, boxes: usize, width: u32) -> Self {
        Self {
            stock: Stock::new(sizes, boxes),
            width,
            segments: Vec::new(),
            lowest: BinaryHeap::new(),
            spots: Vec::new(),
        }
    }

    /// What the last fill placed.
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    pub fn placed_all(&self) -> bool {
        self.spots.len() == self.stock.boxes()
    }

    pub(super) fn packing(&self) -> StripPacking {
        let mut packing = StripPacking::for_boxes(self.stock.boxes());
        for spot in &self.spots {
            let [width, height] = self.stock.sizes()[spot.form as usize];
            packing.place(Item { width, height, index: spot.form }, spot.x, spot.y);
        }
        packing
    }

    /// Places what fits below `ceiling`, and returns its area. Gives up once so much is wasted that
    /// the area cannot reach `least_area`.
    pub fn fill(&mut self, order: &[u32], ceiling: u64, least_area: u128) -> u128 {
        self.stock.refill(order);
        self.spots.clear();
        self.lowest.clear();
        self.segments.clear();
        self.segments.push(Segment { x: 0, width: 0, y: ceiling, beside: [EDGE; 2] });
        self.segments.push(Segment { x: 0, width: self.width, y: 0, beside: [EDGE; 2] });
        self.queue(1);
        let (mut placed, mut usable) = (0, u128::from(self.width) * u128::from(ceiling));
        while usable >= least_area
            && !self.stock.is_empty()
            && let Some(id) = self.take_lowest(ceiling)
        {
            loop {
                let Segment { width, y, beside, .. } = self.segments[id as usize];
                let walls = beside.map(|other| self.segments[other as usize].y - y);
                let Some((form, size)) = self.stock.take(&Gap { width, walls, headroom: ceiling - y }, order)
                else {
                    let rise = walls[0].min(walls[1]);
                    usable -= u128::from(width) * u128::from(rise);
                    self.raise(id, rise);
                    break;
                };
                placed += area(size);
                let covered = if size[0] == width {
                    id
                } else {
                    self.split(id, size[0], usize::from(walls[1] > walls[0]))
                };
                self.spots.push(Spot { form, x: self.segments[covered as usize].x, y });
                self.raise(covered, size[1].into());
                if covered == id {
                    break;
                }
            }
        }
        placed
    }

    fn queue(&mut self, id: u32) {
        let Segment { x, y, .. } = self.segments[id as usize];
        self.lowest.push(Reverse(u128::from(y) << 64 | u128::from(x) << 32 | u128::from(id)));
    }

    fn raise(&mut self, id: u32, rise: u64) {
        self.segments[id as usize].y += rise;
        self.queue(id);
    }

    /// The leftmost of the lowest segments, merged with all that are level with it.
    fn take_lowest(&mut self, ceiling: u64) -> Option<u32> {
        let id = std::iter::from_fn(|| self.lowest.pop())
            .map(|Reverse(key)| key as u32)
            .find(|&id| self.segments[id as usize].width > 0)?;
        let mut segment = self.segments[id as usize];
        if segment.y == ceiling {
            return None;
        }
        while let right = &mut self.segments[segment.beside[1] as usize]
            && right.y == segment.y
        {
            segment.width += std::mem::take(&mut right.width);
            segment.beside[1] = right.beside[1];
        }
        self.segments[segment.beside[1] as usize].beside[0] = id;
        self.segments[id as usize] = segment;
        Some(id)
    }

    /// Cuts a new segment from the left (`side` 0) or the right (1) of another.
    fn split(&mut self, id: u32, width: u32, side: usize) -> u32 {
        let new_id = self.segments.len() as u32;
        let old = &mut self.segments[id as usize];
        let mut new = Segment { width, ..*old };
        old.width -= width;
        if side == 0 {
            old.x += width;
        } else {
            new.x += old.width;
        }
        old.beside[side] = new_id;
        new.beside[1 - side] = id;
        self.segments[new.beside[side] as usize].beside[1 - side] = new_id;
        self.segments.push(new);
        new_id
    }
}
