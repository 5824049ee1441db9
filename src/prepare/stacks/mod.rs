//! Finds the islands that share texels, and makes one outline of them. All lengths are in pixels.
//!
//! A stack is gathered around its first island: each other member is like that one. Likeness is not
//! passed on, so a row of islands that each differ a little from the last is no stack.

mod island;
mod lying;
mod meant;
mod neighbours;
mod overlapping;
mod pile;
mod pool;
mod region;
mod similar;
mod simplify;
#[cfg(test)]
mod tests;
mod union;

pub use island::Lying;
pub use lying::{Rule, lying, lying_by};
pub use meant::{Ties, meant};
pub use neighbours::Neighbours;
pub use pile::Pile;
pub use region::Region;
pub use similar::similar;
pub use union::union;

use glam::DVec2;

use crate::geometry::{Outline, perimeter};

/// A thin shape's size is this many times its thickness, so that its neighbours are not taken for it.
const SIZE_PER_THICKNESS: f64 = 8.0;
/// A line's size, as a share of its length.
const SIZE_PER_LENGTH: f64 = 1e-4;

/// The area of a folded island is an estimate, good to about this share.
const AREA_DOUBT: f64 = 0.02;

/// The length that tolerances are a share of: the side of a square of equal area, or less if it is thin.
fn size_of(hull: &[DVec2], area: f64) -> f64 {
    let length = perimeter(hull) / 2.0;
    area.sqrt().min(SIZE_PER_THICKNESS * area / length.max(f64::MIN_POSITIVE)).max(SIZE_PER_LENGTH * length)
}

/// The least and greatest root of the area of a shape whose outline is within `reach` of this one.
/// `doubt` is the share by which the area may be wrong.
fn root_areas(outline: &Outline, area: f64, reach: f64, doubt: f64) -> [f64; 2] {
    let change = reach * (outline.length() + 4.0 * reach * outline.ring_ends.len() as f64) + doubt * area;
    [(area - change).max(0.0).sqrt(), (area + change).sqrt()]
}

/// The indices of each class that has two or more, in rising order.
fn by_class(indices: impl Iterator<Item = usize>, class_of: impl Fn(usize) -> u32) -> Vec<Vec<usize>> {
    let mut indices: Vec<usize> = indices.collect();
    indices.sort_by_key(|&index| class_of(index));
    let classes = indices.chunk_by(|&a, &b| class_of(a) == class_of(b));
    classes.filter(|class| class.len() > 1).map(<[_]>::to_vec).collect()
}
