//! How much room a set of boxes needs, as a function of the scale.

use glam::DVec2;

#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The slots' area is a polynomial in the scale. These are its constant, linear and square terms.
    terms: [f64; 3],
    largest: DVec2,
    margin: f64,
}

impl Demand {
    pub fn new(sizes: impl Iterator<Item = DVec2>, margin: f64) -> Self {
        let mut demand = Self { terms: [0.0; 3], largest: DVec2::ZERO, margin };
        for size in sizes {
            demand.terms[0] += margin * margin;
            demand.terms[1] += margin * size.element_sum();
            demand.terms[2] += size.element_product();
            demand.largest = demand.largest.max(size);
        }
        demand
    }

    pub fn area_at(&self, scale: f64) -> f64 {
        self.terms[0] + scale * (self.terms[1] + scale * self.terms[2])
    }

    /// The scale at which the slots have this area, or 0 if the margins alone have more.
    pub fn scale_for(&self, area: f64) -> f64 {
        let [margins, linear, square] = self.terms;
        let spare = area - margins;
        if spare > 0.0 {
            2.0 * spare / (linear + (linear * linear + 4.0 * square * spare).sqrt())
        } else {
            0.0
        }
    }

    /// No larger scale fits: one box would leave the room, or the slots would outgrow its area.
    /// It is 1 if every box is a point.
    pub fn scale_limit(&self, room: DVec2) -> f64 {
        if self.largest == DVec2::ZERO {
            return 1.0;
        }
        self.scale_for(room.element_product()).min(fitting_scale(self.largest, room - self.margin))
    }
}

/// The scale at which a box of `size` just fits in `space`.
pub fn fitting_scale(size: DVec2, space: DVec2) -> f64 {
    // Unlike `min_element`, this passes over the NaN of 0 / 0.
    (space.x / size.x).min(space.y / size.y)
}
