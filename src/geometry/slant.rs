//! Boxes at any angle.

use glam::{DVec2, Vec2Swizzles};

use super::Bounds;

/// Boxes grow by this share of their coordinates, which is far more than sums of them are rounded by.
const PADDING: f64 = 1e-13;

/// A box at any angle.
#[derive(Clone, Copy, Debug)]
pub struct Slant {
    /// Along its longer side.
    axis: DVec2,
    centre: DVec2,
    half: DVec2,
}

impl Slant {
    /// The smaller of two boxes around `points`: the upright one, and the one along `direction`.
    pub fn around(points: impl Iterator<Item = DVec2> + Clone, direction: DVec2) -> Self {
        let along = |axis: DVec2| {
            let bounds = Bounds::of(points.clone().map(|at| DVec2::new(axis.dot(at), axis.perp_dot(at))));
            let padding = bounds.min.abs().max(bounds.max.abs()).max_element() * PADDING;
            Self { axis, centre: axis.rotate(bounds.centre()), half: bounds.size() / 2.0 + padding }
        };
        let (upright, slanted) = (along(DVec2::X), along(direction.normalize_or(DVec2::X)));
        let least = if slanted.area() < upright.area() { slanted } else { upright };
        if least.half.x < least.half.y {
            Self { axis: least.axis.perp(), half: least.half.yx(), ..least }
        } else {
            least
        }
    }

    pub fn around_both(a: &Self, b: &Self) -> Self {
        let longer = if a.half.x >= b.half.x { a } else { b };
        Self::around(a.corners().into_iter().chain(b.corners()), longer.axis)
    }

    pub fn of_edge([from, to]: [DVec2; 2]) -> Self {
        let (axis, length) = ((to - from).normalize_or(DVec2::X), from.distance(to));
        let padding = from.abs().max(to.abs()).max_element() * PADDING;
        Self { axis, centre: from.midpoint(to), half: DVec2::new(length / 2.0, 0.0) + padding }
    }

    /// The edge that goes `length` from `start` along −X.
    pub fn of_level_edge(start: DVec2, length: f64) -> Self {
        let padding = (start.abs().max_element() + length) * PADDING;
        let half = DVec2::new(length / 2.0, 0.0);
        Self { axis: DVec2::X, centre: start - half, half: half + padding }
    }

    /// Where its long middle line is at the height `y`, or as near to that as it goes.
    pub fn crossing_x(&self, y: f64) -> f64 {
        let along = if self.axis.y == 0.0 { 0.0 } else { (y - self.centre.y) / self.axis.y };
        self.centre.x + self.axis.x * along.clamp(-self.half.x, self.half.x)
    }

    pub fn axis(&self) -> DVec2 {
        self.axis
    }

    pub fn centre(&self) -> DVec2 {
        self.centre
    }

    pub fn half_perimeter(&self) -> f64 {
        2.0 * self.half.element_sum()
    }

    /// How far it reaches from its centre along the unit vector `direction`.
    pub fn reach(&self, direction: DVec2) -> f64 {
        self.half.x * self.axis.dot(direction).abs() + self.half.y * self.axis.perp_dot(direction).abs()
    }

    fn area(&self) -> f64 {
        4.0 * self.half.element_product()
    }

    fn corners(&self) -> [DVec2; 4] {
        let other = self.half * DVec2::new(1.0, -1.0);
        [self.half, other, -self.half, -other].map(|corner| self.centre + self.axis.rotate(corner))
    }

    /// False only if the boxes are more than `gap` apart.
    pub fn is_near(&self, other: &Self, gap: f64) -> bool {
        self.clearance(other).max_element() <= gap && other.clearance(self).max_element() <= gap
    }

    /// The same, and false for more of those that are apart corner to corner.
    pub fn is_within(&self, other: &Self, gap: f64) -> bool {
        let is_within = |clearance: DVec2| clearance.max(DVec2::ZERO).length_squared() <= gap * gap;
        is_within(self.clearance(other)) && is_within(other.clearance(self))
    }

    /// How far `other` is beyond this box's ends, and beyond its sides.
    fn clearance(&self, other: &Self) -> DVec2 {
        let (cos, sin) = (self.axis.dot(other.axis).abs(), self.axis.perp_dot(other.axis).abs());
        let between = other.centre - self.centre;
        let apart = DVec2::new(self.axis.dot(between), self.axis.perp_dot(between)).abs();
        apart - (self.half + other.half * cos + other.half.yx() * sin)
    }
}
