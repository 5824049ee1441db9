//! Winding, area and clipping of closed rings of points.

use std::cmp::Ordering;

use glam::DVec2;

use super::bounds::Bounds;

/// Greater if the three points turn anticlockwise, and equal if they are in line. It is exact.
pub fn orientation(a: DVec2, b: DVec2, c: DVec2) -> Ordering {
    let coord = |point: DVec2| robust::Coord { x: point.x, y: point.y };
    robust::orient2d(coord(a), coord(b), coord(c)).partial_cmp(&0.0).unwrap_or(Ordering::Equal)
}

pub fn signed_area(ring: &[DVec2]) -> f64 {
    ring.windows(2).map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0])).sum::<f64>() / 2.0
}

/// The ring cut to `window`, by Sutherland and Hodgman's method. Inside it, the winding is unchanged.
pub fn clipped_ring(ring: &[DVec2], window: Bounds) -> Vec<DVec2> {
    let mut kept = ring.to_vec();
    for (axis, limit, sign) in
        [(0, window.min.x, 1.0), (0, window.max.x, -1.0), (1, window.min.y, 1.0), (1, window.max.y, -1.0)]
    {
        let is_inside = |point: DVec2| (point[axis] - limit) * sign >= 0.0;
        if kept.iter().all(|&point| is_inside(point)) {
            continue;
        }
        let whole = std::mem::take(&mut kept);
        for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
            kept.extend(is_inside(from).then_some(from));
            if is_inside(from) != is_inside(to) {
                // From the end that is kept, since the other may be so far away that it rounds badly.
                let (near, far) = if is_inside(from) { (from, to) } else { (to, from) };
                kept.push(near + (far - near) * ((limit - near[axis]) / (far[axis] - near[axis])));
            }
        }
    }
    kept
}

pub fn perimeter(ring: &[DVec2]) -> f64 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| from.distance(*to)).sum()
}
