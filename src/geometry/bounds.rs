//! Upright boxes.

use glam::DVec2;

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
