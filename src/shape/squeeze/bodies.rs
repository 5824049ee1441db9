//! The pieces' outlines as one flat list of corners.

use glam::{DVec2, Vec2};

use crate::geometry::Outline;
use crate::problem::{Frame, Piece};

/// A corner this near to a straight line, as a share of the frame's side, is left out, since
/// contacts grow with the square of the corners' density. Gaps end up to twice that too wide.
const STRAIGHT: f64 = 2e-5;

pub struct Corner {
    pub at: DVec2,
    /// Unit vectors along its two edges, away from it.
    pub arms: [Vec2; 2],
    pub piece: u32,
    /// The other ends of the edge that ends here, and of the one that starts here.
    pub previous: u32,
    pub next: u32,
}

pub struct Bodies {
    pub corners: Vec<Corner>,
    radii: Vec<f64>,
    locked: Vec<bool>,
    /// How far a true outline may be from its corners' edges, at scale 1.
    pub error: f64,
    pub has_obstacles: bool,
}

impl Bodies {
    /// For a layout in `frame` at about `scale`.
    pub fn new<'a>(pieces: impl Iterator<Item = &'a Piece>, frame: &Frame, scale: f64) -> Self {
        let tolerance = STRAIGHT * frame.size.max_element() / scale;
        let mut bodies = Self {
            corners: Vec::new(),
            radii: Vec::new(),
            locked: Vec::new(),
            error: 0.0,
            has_obstacles: false,
        };
        for (index, piece) in (0..).zip(pieces) {
            for ring in piece.outline.rings() {
                let (ring, error) = simplified(ring, tolerance);
                bodies.error = bodies.error.max(error);
                bodies.push_ring(&ring, index);
            }
            bodies.radii.push(piece.hull.iter().map(|point| point.length()).fold(0.0, f64::max));
            bodies.locked.push(piece.locked);
        }
        bodies
    }

    /// Adds outlines in pixels that never move. Like the border, they are numbered after the last piece.
    pub fn among(mut self, obstacles: &[Outline]) -> Self {
        self.has_obstacles = !obstacles.is_empty();
        let border = self.radii.len() as u32;
        obstacles.iter().flat_map(Outline::rings).for_each(|ring| self.push_ring(ring, border));
        self
    }

    fn push_ring(&mut self, ring: &[DVec2], piece: u32) {
        let first = self.corners.len();
        self.corners.extend(ring.iter().enumerate().map(|(place, &at)| {
            let [before, after] = [ring.len() - 1, 1].map(|step| (place + step) % ring.len());
            let arms = [before, after].map(|end| (ring[end] - at).normalize_or_zero().as_vec2());
            Corner { at, arms, piece, previous: (first + before) as u32, next: (first + after) as u32 }
        }));
    }

    pub fn may_turn(&self, piece: usize) -> bool {
        !self.locked[piece]
    }

    /// How far a piece reaches from its origin, in pixels. At least one, so that it can divide.
    pub fn rim(&self, piece: usize, scale: f64) -> f64 {
        (self.radii[piece] * scale).max(1.0)
    }
}

/// The ring after Douglas and Peucker's simplification, and the farthest that a dropped point is from it.
fn simplified(ring: &[DVec2], tolerance: f64) -> (Vec<DVec2>, f64) {
    let (mut kept, mut error) = (Vec::new(), 0.0f64);
    let mut pending = vec![(0, ring.len())];
    while let Some((first, last)) = pending.pop() {
        let (from, along) = (ring[first], ring[last % ring.len()] - ring[first]);
        let distance = |index: usize| {
            let offset = ring[index] - from;
            let share = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
            offset.distance(along * share.clamp(0.0, 1.0))
        };
        match (first + 1..last).map(|index| (distance(index), index)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((distance, index)) if distance > tolerance => {
                pending.extend([(index, last), (first, index)])
            }
            farthest => {
                error = error.max(farthest.map_or(0.0, |(distance, _)| distance));
                kept.push(from);
            }
        }
    }
    (kept, error)
}
