//! Plane geometry that knows nothing of meshes or packing.
//!
//! A *turn* is the unit vector (cos, sin) of an anticlockwise angle. Sines come from `libm`,
//! because the system's differ in their last bit from one machine to the next.

use std::cmp::Ordering;

use glam::DVec2;

pub const QUARTER_TURNS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];

/// The turn by `degrees`, exact at multiples of 90.
pub fn turn_by(degrees: f64) -> DVec2 {
    let quarters = (degrees / 90.0).floor();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    QUARTER_TURNS[quarters.rem_euclid(4.0) as usize].rotate(DVec2::new(cos, sin))
}

/// `point`, with its X negated if `mirrored`.
pub fn mirror_if(mirrored: bool, point: DVec2) -> DVec2 {
    if mirrored { DVec2::new(-point.x, point.y) } else { point }
}

/// The angle of `turn`, from -180 to 180.
pub fn degrees_of(turn: DVec2) -> f64 {
    libm::atan2(turn.y, turn.x).to_degrees()
}

/// Greater if the three points turn anticlockwise, and equal if they are in line. It is exact.
pub fn orientation(a: DVec2, b: DVec2, c: DVec2) -> Ordering {
    let coord = |point: DVec2| robust::Coord { x: point.x, y: point.y };
    robust::orient2d(coord(a), coord(b), coord(c)).partial_cmp(&0.0).unwrap_or(Ordering::Equal)
}

/// An upright box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = DVec2>) -> Self {
        let empty = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        points
            .into_iter()
            .fold(empty, |bounds, point| Self { min: bounds.min.min(point), max: bounds.max.max(point) })
    }

    pub fn of_turned(points: &[DVec2], turn: DVec2) -> Self {
        Self::of(points.iter().map(|&point| turn.rotate(point)))
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn centre(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }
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

/// The turn that lays `direction` along +X.
pub fn levelling_turn(direction: DVec2) -> DVec2 {
    DVec2::new(direction.x, -direction.y).normalize_or(DVec2::X)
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
