//! The outlines of all islands in one array.

use std::ops::Range;

use glam::DVec2;

use crate::geometry::signed_area;

/// Shapes filled by non-zero winding, numbered in the order in which they were added.
#[derive(Debug, Default)]
pub struct Shapes {
    /// Each ring ends with its first point again, so that an edge is any two neighbours in a ring.
    pub points: Vec<DVec2>,
    ring_ends: Vec<u32>,
    /// For each shape, the index just past its last ring.
    shape_ends: Vec<u32>,
    /// Whether the last shape is all that stayed where it was. It need not keep the border.
    pub has_obstacles: bool,
}

impl Shapes {
    pub fn push<R: IntoIterator<Item = DVec2>>(&mut self, rings: impl IntoIterator<Item = R>) {
        for ring in rings {
            let start = self.points.len();
            self.points.extend(ring);
            self.points.push(self.points[start]);
            self.ring_ends.push(self.points.len() as u32);
        }
        self.shape_ends.push(self.ring_ends.len() as u32);
    }

    /// Reverses some rings if they enclose their area clockwise, as those of a
    /// mirrored island do. In one shape they would cancel the others.
    pub fn wind_anticlockwise(&mut self, rings: Range<usize>) {
        let area: f64 =
            rings.clone().map(|ring| signed_area(&self.points[part(&self.ring_ends, ring)])).sum();
        if area < 0.0 {
            rings.for_each(|ring| self.points[part(&self.ring_ends, ring)].reverse());
        }
    }

    pub fn ring_count(&self) -> usize {
        self.ring_ends.len()
    }

    /// Ends the shapes with one of all these rings, if there are any.
    pub fn push_obstacles<R: IntoIterator<Item = DVec2>>(&mut self, rings: impl IntoIterator<Item = R>) {
        let mut rings = rings.into_iter().peekable();
        self.has_obstacles = rings.peek().is_some();
        if self.has_obstacles {
            self.push(rings);
        }
    }

    pub fn count(&self) -> usize {
        self.shape_ends.len()
    }

    /// Where each ring of a shape is in `points`.
    pub fn rings(&self, shape: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        part(&self.shape_ends, shape).map(|ring| part(&self.ring_ends, ring))
    }

    pub fn edges(&self, shape: usize) -> impl Iterator<Item = [DVec2; 2]> + Clone {
        self.rings(shape).flat_map(|ring| self.points[ring].windows(2).map(|ends| [ends[0], ends[1]]))
    }

    /// The same shapes with every edge moved inwards by `depth`, so that shapes which only touch part.
    pub fn inset(&self, depth: f64) -> Self {
        // Stops the tip of a needle from moving more than about a thousand times the depth.
        const LEAST_MITRE: f64 = 2e-6;
        let mut inset = Self { has_obstacles: self.has_obstacles, ..Self::default() };
        for shape in 0..self.count() {
            inset.push(self.rings(shape).map(|ring| {
                let ring = &self.points[ring];
                let edges = ring.len() - 1;
                let inward = move |edge: usize| (ring[edge + 1] - ring[edge]).perp().normalize_or_zero();
                (0..edges).map(move |at| {
                    let (before, after) = (inward((at + edges - 1) % edges), inward(at));
                    ring[at] + (before + after) * depth / (1.0 + before.dot(after)).max(LEAST_MITRE)
                })
            }));
        }
        inset
    }
}

fn part(ends: &[u32], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[index] as usize
}
