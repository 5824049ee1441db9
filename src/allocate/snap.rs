//! Moves by whole pixels. Each piece's origin is on a pixel's corner, so its offset must be whole.

use std::f64::consts::SQRT_2;

use glam::DVec2;

use super::allocator::Allocator;
use super::fixed::{Outcome, Terms, tile_count};
use super::space::Space;
use crate::geometry::{Bounds, Outline};
use crate::prepare::canvas::Canvas;
use crate::problem::Piece;
use crate::refusal::Result;

/// A side this far over a pixel's edge, in hairs, is on it but for the rounding of its UVs.
const ON_EDGE: f64 = 0.25;

impl Allocator<'_> {
    pub(super) fn try_snapped(&self, canvas: &Canvas, space: &Space, terms: Terms) -> Result<Outcome> {
        let boxed = self.as_whole_boxes(canvas, space, terms)?;
        let tiles = |outcome: &Outcome| outcome.as_ref().map_or(u32::MAX, |parts| tile_count(parts));
        if self.packs_boxes() || tiles(&boxed) <= 1 {
            return Ok(boxed);
        }
        // Rounding moves a piece by up to half a pixel each way.
        let mut wider = space.clone();
        (wider.margin, wider.border) = (space.margin + SQRT_2, space.border + 0.5);
        let shaped = made_whole(self.try_space(canvas, &wider, terms)?, DVec2::round);
        Ok(if tiles(&shaped) < tiles(&boxed) { shaped } else { boxed })
    }

    /// Boxes of whole pixels with whole margins stay as far apart when all are rounded down. So
    /// sprites can fill a texture exactly.
    fn as_whole_boxes(&self, canvas: &Canvas, space: &Space, terms: Terms) -> Result<Outcome> {
        let noise = ON_EDGE * space.hair;
        let boxed = |Bounds { min, max }| {
            let (min, max) = ((min + noise).floor(), (max - noise).ceil());
            // Even a point takes a pixel.
            Outline::of_box(Bounds { min, max: max.max(min + 1.0) })
        };
        let piece = |piece: &Piece| {
            let outline = boxed(piece.bounds(DVec2::X));
            Piece { locked: piece.locked, ..Piece::new(outline.clone(), outline.area()) }
        };
        let pieces: Vec<Piece> = self.pieces.iter().map(piece).collect();
        let mut whole = space.clone();
        let inner = Bounds {
            min: (space.area.min + space.border - noise).ceil(),
            max: (space.area.max - space.border + noise).floor(),
        };
        (whole.area, whole.margin, whole.border, whole.hair) = (inner, space.margin.ceil(), 0.0, 0.0);
        whole.obstacles.values_mut().flatten().for_each(|outline| *outline = boxed(outline.bounds()));
        let found = Allocator { pieces: &pieces, ..self.by_boxes() }.try_space(canvas, &whole, terms)?;
        Ok(made_whole(found, |offset| (offset + 1e-6).floor()))
    }
}

fn made_whole(mut outcome: Outcome, round: impl Fn(DVec2) -> DVec2) -> Outcome {
    for part in outcome.iter_mut().flatten().flatten() {
        for placement in &mut part.layout.placements {
            placement.offset = round(placement.offset + part.bin.corner_px) - part.bin.corner_px;
        }
    }
    outcome
}
