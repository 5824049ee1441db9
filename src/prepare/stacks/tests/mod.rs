//! Seeded shapes, and the naive twins that the quick searches are held to.

mod lying;
mod similar;
mod union;

use fastrand::Rng;
use glam::DVec2;

use super::region::squared_distance;
use crate::geometry::{Bounds, Outline, turn_by};
use crate::problem::Piece;

fn rectangle(min: [f64; 2], max: [f64; 2]) -> Vec<DVec2> {
    vec![min.into(), DVec2::new(max[0], min[1]), max.into(), DVec2::new(min[0], max[1])]
}

fn hole(mut ring: Vec<DVec2>) -> Vec<DVec2> {
    ring.reverse();
    ring
}

/// A star of uneven arms around the origin, sometimes with a hole.
fn star(rng: &mut Rng, radius: f64) -> Outline {
    let corners = rng.u32(5..14);
    let mut corner =
        |at: u32| turn_by(360.0 * f64::from(at) / f64::from(corners)) * radius * (0.5 + rng.f64() / 2.0);
    let mut rings = vec![(0..corners).map(&mut corner).collect()];
    if rng.bool() {
        rings.push(hole(rectangle([-0.2 * radius; 2], [0.2 * radius; 2])));
    }
    Outline::from_rings(rings)
}

fn mapped(outline: &Outline, mut map: impl FnMut(DVec2) -> DVec2) -> Outline {
    Outline::from_rings(outline.rings().map(|ring| ring.iter().map(|&point| map(point)).collect::<Vec<_>>()))
}

/// A step of at most `reach` on each axis.
fn nudge(rng: &mut Rng, reach: f64) -> DVec2 {
    (DVec2::new(rng.f64(), rng.f64()) * 2.0 - 1.0) * reach
}

/// The piece of an outline, and where its centre was.
fn piece(outline: &Outline) -> (Piece, DVec2) {
    let centre = Bounds::of(outline.points.iter().copied()).centre();
    (Piece::new(mapped(outline, |point| point - centre), outline.area()), centre)
}

fn holds(outline: &Outline, point: DVec2) -> bool {
    let angle = |[from, to]: [DVec2; 2]| {
        libm::atan2((from - point).perp_dot(to - point), (from - point).dot(to - point))
    };
    outline.edges().map(angle).sum::<f64>().abs() > 3.0
}

fn to_edges(outline: &Outline, point: DVec2) -> f64 {
    outline.edges().map(|edge| squared_distance(edge, point)).fold(f64::INFINITY, f64::min).sqrt()
}

fn along_edges(outline: &Outline) -> impl Iterator<Item = DVec2> {
    outline.edges().flat_map(|[from, to]| (0..16).map(move |step| from.lerp(to, f64::from(step) / 16.0)))
}

/// The farthest that a point of either outline is from the other.
fn unlikeness(a: &Outline, b: &Outline) -> f64 {
    let from = |a, b| along_edges(a).map(|point| to_edges(b, point)).fold(0.0, f64::max);
    from(a, b).max(from(b, a))
}
