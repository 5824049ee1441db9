//! Several islands as one shape.

use std::borrow::Cow;
use std::cell::OnceCell;

use glam::DVec2;

use super::island::Lying;
use super::region::{Region, slant_around};
use super::union::exact_union;
use crate::geometry::slant::Slant;
use crate::geometry::{Outline, signed_area};

const HOLLOW_SHARE: f64 = 0.1;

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

    pub(super) fn region(&self) -> &Region {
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

    pub(super) fn slant(&self) -> Slant {
        slant_around(self.islands.iter().flat_map(|island| {
            let hull = &island.piece.hull;
            (0..hull.len()).map(|at| [at, (at + 1) % hull.len()].map(|end| hull[end] + island.centre_px))
        }))
    }

    /// Whether most of its hull is empty, so that many others could lie in it.
    pub(super) fn is_hollow(&self) -> bool {
        let piece = self.islands[0].piece;
        piece.area < HOLLOW_SHARE * signed_area(&piece.hull)
    }

    /// The leftmost point of each ring.
    pub(super) fn ring_points(&self) -> impl Iterator<Item = DVec2> {
        let leftmost =
            self.shape().0.rings().filter_map(|ring| ring.iter().min_by(|a, b| a.x.total_cmp(&b.x)));
        leftmost.map(|&point| point + self.islands[0].centre_px)
    }
}
