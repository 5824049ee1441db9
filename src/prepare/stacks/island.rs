//! An island where it lies, and what can be measured of it there.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, IVec2};

use super::pool::Measures;
use super::{root_areas, size_of};
use crate::problem::Piece;

/// Beyond this many tiles, float32 has no room for an island within a tile.
const FARTHEST_TILE: f64 = (1 << 24) as f64;
/// Outlines are measured by how far they reach along these, and against them.
const DIRECTIONS: [DVec2; 4] =
    [DVec2::X, DVec2::Y, DVec2::splat(FRAC_1_SQRT_2), DVec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2)];

/// Islands, each with the whole tiles that it is away from the first.
pub type Stack = Vec<(usize, IVec2)>;

/// An island where it lies.
#[derive(Clone, Copy, Debug)]
pub struct Lying<'a> {
    pub piece: &'a Piece,
    pub centre_px: DVec2,
    /// Only islands of one class stack.
    pub class: u32,
    /// Its material is UDIM, so other tiles are other texels.
    pub tiled: bool,
}

impl Lying<'_> {
    pub(super) fn size(&self) -> f64 {
        size_of(&self.piece.hull, self.piece.area)
    }

    /// The most that storing its UVs as float32 can have moved a point.
    pub fn rounding(&self) -> f64 {
        let farthest = self.centre_px.abs() + self.piece.bounds(DVec2::X).size() / 2.0;
        farthest.length() * f64::from(f32::EPSILON) / 2.0
    }

    /// The tile that the centre of its box is in.
    pub fn tile(&self, tile_px: DVec2) -> IVec2 {
        (self.centre_px / tile_px)
            .floor()
            .clamp(DVec2::splat(-FARTHEST_TILE), DVec2::splat(FARTHEST_TILE))
            .as_ivec2()
    }

    /// What a shape within `reach` of it can measure, from the corner of a tile.
    pub(super) fn measures(&self, corner_px: DVec2, reach: f64, area_doubt: f64) -> Measures<9> {
        let mut measures = [root_areas(&self.piece.outline, self.piece.area, reach, area_doubt); 9];
        for (pair, direction) in measures.chunks_exact_mut(2).zip(DIRECTIONS) {
            for (measure, direction) in pair.iter_mut().zip([direction, -direction]) {
                let far = self.piece.hull.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
                let far = far + (self.centre_px - corner_px).dot(direction);
                *measure = [far - reach, far + reach];
            }
        }
        Measures(measures)
    }
}
