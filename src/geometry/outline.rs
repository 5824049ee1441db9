//! A shape as closed rings.

use glam::DVec2;

use super::bounds::Bounds;
use super::rings::{clipped_ring, signed_area};

/// Closed rings whose non-zero winding fills a shape. The inside is left of each edge.
///
/// Rings may cross where an island folds. A ring of two points is a line, and of one a point.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    pub points: Vec<DVec2>,
    /// For each ring, the index just past its last point.
    pub ring_ends: Vec<u32>,
}

impl Outline {
    pub fn from_rings<R: IntoIterator<Item = DVec2>>(rings: impl IntoIterator<Item = R>) -> Self {
        let mut outline = Self::default();
        for ring in rings {
            outline.points.extend(ring);
            outline.ring_ends.push(outline.points.len() as u32);
        }
        outline
    }

    pub fn of_box(Bounds { min, max }: Bounds) -> Self {
        Self::from_rings([[min, max.with_y(min.y), max, min.with_y(max.y)]])
    }

    pub fn rings(&self) -> impl Iterator<Item = &[DVec2]> {
        let starts = std::iter::once(&0).chain(&self.ring_ends);
        starts.zip(&self.ring_ends).map(|(&start, &end)| &self.points[start as usize..end as usize])
    }

    pub fn length(&self) -> f64 {
        self.edges().map(|[from, to]| from.distance(to)).sum()
    }

    /// With folded parts counted as often as they lie.
    pub fn area(&self) -> f64 {
        self.rings().map(signed_area).sum::<f64>().max(0.0)
    }

    /// The part inside `window`.
    pub fn clipped(&self, window: Bounds) -> Self {
        Self::from_rings(self.rings().map(|ring| clipped_ring(ring, window)).filter(|ring| !ring.is_empty()))
    }

    pub fn mapped(&self, map: impl Fn(DVec2) -> DVec2) -> Self {
        Self {
            points: self.points.iter().map(|&point| map(point)).collect(),
            ring_ends: self.ring_ends.clone(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.points.iter().copied())
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.rings()
            .flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]))
    }
}
