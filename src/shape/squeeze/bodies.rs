//! The pieces' outlines as one flat list of corners.

use std::ops::Range;

use glam::{DVec2, Vec2};

use crate::model::Piece;

pub struct Corner {
    pub at: DVec2,
    /// Unit vectors along its two edges, away from it.
    pub arms: [Vec2; 2],
    pub piece: u32,
    /// The other end of the edge that starts here.
    pub next: u32,
}

pub struct Bodies {
    pub corners: Vec<Corner>,
    /// Each piece's corners.
    pub ranges: Vec<Range<u32>>,
    radii: Vec<f64>,
}

impl Bodies {
    pub fn new<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let mut bodies = Self { corners: Vec::new(), ranges: Vec::new(), radii: Vec::new() };
        for (index, piece) in (0..).zip(pieces) {
            let start = bodies.corners.len() as u32;
            for ring in piece.outline.rings() {
                let first = bodies.corners.len();
                bodies.corners.extend(ring.iter().enumerate().map(|(place, &at)| {
                    let [before, after] = [ring.len() - 1, 1].map(|step| (place + step) % ring.len());
                    let arms = [before, after].map(|end| (ring[end] - at).normalize_or_zero().as_vec2());
                    Corner { at, arms, piece: index, next: (first + after) as u32 }
                }));
            }
            bodies.ranges.push(start..bodies.corners.len() as u32);
            bodies.radii.push(piece.hull.iter().map(|point| point.length()).fold(0.0, f64::max));
        }
        bodies
    }

    /// How far a piece reaches from its origin, in pixels. At least one, so that it can divide.
    pub fn rim(&self, piece: usize, scale: f64) -> f64 {
        (self.radii[piece] * scale).max(1.0)
    }
}
