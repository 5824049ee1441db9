//! A layout in the making.

use super::items::Item;
use crate::problem::{Frame, Layout, Placement, Problem};
use crate::verify::keeps_margins;

/// A placement for each item that has one, in the items' order.
#[derive(Clone, Debug)]
pub struct Partial {
    pub scale: f64,
    pub placements: Vec<Option<Placement>>,
}

impl Partial {
    pub fn empty(scale: f64, count: usize) -> Self {
        Self { scale, placements: vec![None; count] }
    }

    pub fn placed(&self) -> impl Iterator<Item = (usize, Placement)> {
        self.placements.iter().enumerate().filter_map(|(index, placement)| Some((index, (*placement)?)))
    }

    pub fn loose(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.placements.len()).filter(|&index| self.placements[index].is_none())
    }

    /// Scales the whole layout by `factor`, gaps too, towards the frame's lower left.
    pub fn shrink(&mut self, frame: &Frame, factor: f64) {
        self.scale *= factor;
        for placement in self.placements.iter_mut().flatten() {
            placement.offset = (placement.offset - frame.border) * factor + frame.border;
        }
    }

    /// The layout, if every item is placed.
    pub fn whole(&self) -> Option<Layout> {
        Some(Layout {
            scale: self.scale,
            placements: self.placements.iter().copied().collect::<Option<_>>()?,
        })
    }

    pub fn keeps_margins(&self, items: &[Item], problem: &Problem) -> bool {
        let (pieces, placements): (Vec<_>, _) =
            self.placed().map(|(index, placement)| (items[index].piece, placement)).unzip();
        keeps_margins(pieces, problem.obstacles, &problem.frame, &Layout { scale: self.scale, placements })
    }
}

impl From<Layout> for Partial {
    fn from(layout: Layout) -> Self {
        Self { scale: layout.scale, placements: layout.placements.into_iter().map(Some).collect() }
    }
}
