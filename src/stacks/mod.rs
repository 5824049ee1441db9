//! Finds the islands that share texels, and makes one outline of them. All lengths are in pixels.

#![allow(dead_code)]

use glam::{DVec2, IVec2};

use crate::model::{Outline, Piece, Placement, Turns};

/// An island where it lies.
#[derive(Clone, Copy)]
pub struct Lying<'a> {
    pub piece: &'a Piece,
    pub centre_px: DVec2,
    pub class: u32,
    pub tiled: bool,
}

pub fn lying(_islands: &[Lying], _tile_px: DVec2, _overlapping: bool) -> Vec<Vec<(usize, IVec2)>> {
    Vec::new()
}

pub fn similar(
    _pieces: &[Piece],
    _classes: &[u32],
    _turns: Turns,
    _flips: bool,
    _tolerance: f64,
) -> Vec<Vec<(usize, Placement)>> {
    Vec::new()
}

pub fn union(outlines: Vec<Outline>) -> (Outline, f64) {
    (outlines.into_iter().next().unwrap_or_default(), 0.0)
}
