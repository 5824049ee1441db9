//! Convex hulls, and the smallest box around one.

use glam::DVec2;

use super::turns::levelling_turn;

/// The corners of the convex hull, anticlockwise. Points on a line give two, and one point gives one.
pub fn convex_hull(points: &[DVec2]) -> Vec<DVec2> {
    let mut sorted: Vec<DVec2> = points.iter().map(|&point| point + 0.0).collect();
    sorted.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    sorted.dedup();
    if sorted.len() < 3 {
        return sorted;
    }
    let mut hull: Vec<DVec2> = Vec::new();
    for _side in 0..2 {
        let start = hull.len();
        for &point in &sorted {
            while let [.., before, last] = hull[start..]
                && (last - before).perp_dot(point - last) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        sorted.reverse();
    }
    hull
}

/// A turn that gives the convex `hull` its upright box of least area, by rotating calipers.
pub fn smallest_box_turn(hull: &[DVec2]) -> DVec2 {
    let corner = |index: usize| hull[index % hull.len()];
    let mut best = (f64::INFINITY, DVec2::X);
    let mut farthest = [0; 3];
    for edge in 0..hull.len() {
        let along = (corner(edge + 1) - corner(edge)).normalize_or(DVec2::X);
        let mut reach = [0.0; 3];
        let mut index = edge + 1;
        for (side, direction) in [along, along.perp(), -along].into_iter().enumerate() {
            index = index.max(farthest[side]);
            while index < edge + hull.len() && (corner(index + 1) - corner(index)).dot(direction) >= 0.0 {
                index += 1;
            }
            farthest[side] = index;
            reach[side] = (corner(index) - corner(edge)).dot(direction);
        }
        let area = (reach[0] + reach[2]) * reach[1];
        if area < best.0 {
            best = (area, levelling_turn(along));
        }
    }
    best.1
}
