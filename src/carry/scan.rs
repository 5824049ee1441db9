//! Which texel centres a triangle covers, or comes near.

use std::ops::Range;

use glam::DVec2;

/// The least and the greatest of each coordinate.
pub fn bounds(points: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    points.into_iter().fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

/// The rows whose centres are within `reach` of the triangle.
pub fn rows(points: &[DVec2; 3], reach: f64) -> Range<i32> {
    let [low, high] = bounds(*points);
    centres(low.y - reach, high.y + reach)
}

/// The columns of `row` whose centres are within `reach` of the triangle, on both axes.
pub fn columns(points: &[DVec2; 3], row: i32, reach: f64) -> Range<i32> {
    let centre = f64::from(row) + 0.5;
    let (bottom, top) = (centre - reach, centre + reach);
    let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
    for [a, b] in edges(points) {
        // Both triangles at an edge walk it upwards, so they agree on it and leave no crack.
        let (a, b) = if a.y <= b.y { (a, b) } else { (b, a) };
        if b.y < bottom || a.y > top {
            continue;
        }
        let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y));
        let from = if a.y < bottom { x_at(bottom) } else { a.x };
        let to = if b.y > top { x_at(top) } else { b.x };
        (left, right) = (left.min(from).min(to), right.max(from).max(to));
    }
    if left <= right { centres(left - reach, right + reach) } else { 0..0 }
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
    (from - 0.5).ceil() as i32..(to + 0.5).floor() as i32
}
