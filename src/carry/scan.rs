//! Which texel centres a triangle covers, or comes near.

use std::ops::Range;

use glam::DVec2;

/// The least and the greatest of each coordinate.
pub fn bounds(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    points.into_iter().fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

/// The texels whose centres are within `reach` of a triangle on both axes, row by row.
pub fn texels(points: &[DVec2; 3], reach: f64, among: Range<i32>) -> impl Iterator<Item = (i32, Range<i32>)> {
    // Both triangles at an edge walk it upwards, so they agree on it and leave no crack.
    let edges = edges(points).map(|[a, b]| {
        let (a, b) = if a.y <= b.y { (a, b) } else { (b, a) };
        (a, b, (b.x - a.x) / (b.y - a.y))
    });
    clipped(rows(points, reach), among).map(move |row| {
        let centre = f64::from(row) + 0.5;
        let (bottom, top) = (centre - reach, centre + reach);
        let mut span = DVec2::INFINITY; // the left end, and the right one negated
        for &(a, b, slope) in edges.iter().filter(|(a, b, _)| b.y >= bottom && a.y <= top) {
            let from = if a.y < bottom { a.x + slope * (bottom - a.y) } else { a.x };
            let to = if b.y > top { a.x + slope * (top - a.y) } else { b.x };
            span = span.min(DVec2::new(from, -from)).min(DVec2::new(to, -to));
        }
        (row, if span.is_finite() { centres(span.x - reach, reach - span.y) } else { 0..0 })
    })
}

/// The rows whose centres are within `reach` of a triangle.
pub fn rows(points: &[DVec2; 3], reach: f64) -> Range<i32> {
    let [low, high] = bounds(*points);
    centres(low.y - reach, high.y + reach)
}

pub fn clipped(range: Range<i32>, to: Range<i32>) -> Range<i32> {
    let start = range.start.clamp(to.start, to.end);
    start..range.end.clamp(start, to.end)
}

pub fn squared_distance_to_edges(points: &[DVec2; 3], point: DVec2) -> f64 {
    let to_edge = |[a, b]: [DVec2; 2]| {
        let along = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
        point.distance_squared(a + (b - a) * along.clamp(0.0, 1.0))
    };
    edges(points).into_iter().map(to_edge).fold(f64::INFINITY, f64::min)
}

fn edges(&[a, b, c]: &[DVec2; 3]) -> [[DVec2; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn centres(from: f64, to: f64) -> Range<i32> {
    // `f64::floor` is a call on the oldest processors that we build for.
    let floor = |value: f64| value as i32 - i32::from(f64::from(value as i32) > value);
    -floor(0.5 - from)..floor(to + 0.5)
}
