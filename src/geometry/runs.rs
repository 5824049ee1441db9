//! Cuts outlines into short runs of edges, whose boxes are thin enough to keep apart in a tree.

use std::ops::Range;

use glam::DVec2;

use super::Bounds;
use super::slant::Slant;

pub type Edge = [DVec2; 2];

/// Longer runs make a smaller tree, and more edges to try at each leaf.
const MOST_EDGES: usize = 6;
/// A run's corners are at most this many mean spacings of the outlines from its chord.
const MOST_SPACINGS: f64 = 1.0;

/// Where an edge is at the height `y`. Its top end does not count.
pub fn crossing_x([from, to]: Edge, y: f64) -> Option<f64> {
    let (low, high) = if from.y < to.y { (from, to) } else { (to, from) };
    (low.y..high.y).contains(&y).then(|| low.x + (high.x - low.x) * (y - low.y) / (high.y - low.y))
}

/// How far a run of these edges may bend.
pub fn greatest_bend(edges: impl Iterator<Item = Edge> + Clone) -> f64 {
    let length: f64 = edges.clone().map(|[from, to]| from.distance(to)).sum();
    let area = Bounds::of(edges.map(|[from, _]| from)).size().element_product();
    MOST_SPACINGS * area / length.max(f64::MIN_POSITIVE)
}

/// The runs of the line through `points`, each as its edges and their box.
pub fn runs(points: &[DVec2], greatest_bend: f64) -> impl Iterator<Item = (Range<usize>, Slant)> {
    let mut first = 0;
    std::iter::from_fn(move || {
        let rest = points.get(first..).filter(|rest| rest.len() > 1)?;
        let is_straight = |&edges: &usize| {
            let chord = rest[edges] - rest[0];
            let most = greatest_bend * chord.length();
            rest[1..edges].iter().all(|&point| chord.perp_dot(point - rest[0]).abs() < most)
        };
        let edges = (2..=MOST_EDGES.min(rest.len() - 1)).take_while(is_straight).last().unwrap_or(1);
        first += edges;
        Some((first - edges..first, Slant::around(rest[..=edges].iter().copied(), rest[edges] - rest[0])))
    })
}
