//! Several islands as one shape.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::island::Lying;
use super::region::{Region, slant_around};
use super::union::exact_union;
use crate::geometry::Outline;
use crate::geometry::tree::Tree;

/// Islands that lie in one place, as one shape. Two piles side by side are then one pair to compare.
pub struct Pile<'a> {
    islands: Vec<Lying<'a>>,
    /// The outline, from the centre of the first island, and the area.
    shape: OnceCell<(Cow<'a, Outline>, f64)>,
    region: OnceCell<Region>,
}

impl<'a> Pile<'a> {
    /// There must be at least one island.
    pub fn of(islands: impl Iterator<Item = Lying<'a>>) -> Self {
        Self { islands: islands.collect(), shape: OnceCell::new(), region: OnceCell::new() }
    }

    fn shape(&self) -> &(Cow<'a, Outline>, f64) {
        self.shape.get_or_init(|| {
            if let [alone] = self.islands[..] {
                return (Cow::Borrowed(&alone.piece.outline), alone.piece.area);
            }
            let moved = |island: &Lying| {
                let shift = island.centre_px - self.islands[0].centre_px;
                island.piece.outline.mapped(|point| point + shift)
            };
            let (outline, area) = exact_union(self.islands.iter().map(moved).collect());
            (Cow::Owned(outline), area)
        })
    }

    fn region(&self) -> &Region {
        self.region.get_or_init(|| Region::new(&self.shape().0, self.islands[0].centre_px))
    }

    pub fn area(&self) -> f64 {
        self.shape().1
    }

    /// Whether one reaches more than `depth` into the other. That must be above zero.
    pub fn overlaps(&self, other: &Self, depth: f64) -> bool {
        self.area() > 0.0 && other.area() > 0.0 && self.region().overlaps(other.region(), depth)
    }

    /// The distance between the two, if it is below `limit`.
    pub fn gap(&self, other: &Self, limit: f64) -> Option<f64> {
        self.region().gap(other.region(), limit)
    }

    pub fn tree<'b>(piles: impl IntoIterator<Item = &'b Self>) -> Tree
    where
        'a: 'b,
    {
        let slant = |pile: &Self| {
            slant_around(pile.islands.iter().flat_map(|island| {
                let hull = &island.piece.hull;
                (0..hull.len()).map(|at| [at, (at + 1) % hull.len()].map(|end| hull[end] + island.centre_px))
            }))
        };
        Tree::new(piles.into_iter().map(slant).collect())
    }
}
