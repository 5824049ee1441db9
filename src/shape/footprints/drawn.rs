//! Pieces drawn once on a grid, and the way back from cells to pixels.
//!
//! The footprints never change. A search tries boards of different sizes instead: when a smaller
//! board is stretched over the texture, the scale is larger.

use std::sync::Arc;

use rayon::prelude::*;

use super::angles::{Angle, Spread, angles};
use crate::geometry::Bounds;
use crate::problem::{Frame, Layout, Placement};
use crate::shape::context::Context;
use crate::shape::grid::attempt;
use crate::shape::grid::chain::Proportions;
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::sheet::{Drawn, Sheet, Spot};
use crate::shape::halt::Result;
use crate::shape::items::{Item, edges};

/// The poses that each piece tries at first: its two most promising angles in each quarter turn.
pub const FIRST_POSES: u32 = 8;

/// Added to every radius, in cells: more than float32 loses on the widest board.
pub const ROUNDING_CELLS: f64 = 1.0 / 128.0;

/// Rounding to cells leaves gaps too wide on average. So footprints may be drawn a little thin,
/// and squeezing then parts the few pieces that end too close.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lean {
    pub cells: f64,
    /// Thicker pieces, in cells, are drawn in full.
    pub thickest: f64,
}

/// How finely to draw.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    /// Cells for each unit of the pieces.
    pub scale: f64,
    /// In cells.
    pub radius: f64,
    /// What thin pieces lose of that radius.
    pub lean: Lean,
}

impl Pen {
    /// For pieces at `scale`, with `cells` along the frame's longer side.
    pub fn new(frame: &Frame, scale: f64, cells: f64) -> Self {
        Self::sized(frame.extent().max_element() / cells, scale, frame.margin)
    }

    pub fn sized(cell_px: f64, scale: f64, margin: f64) -> Self {
        Self { scale: scale / cell_px, radius: margin / 2.0 / cell_px, lean: Lean::default() }
    }

    /// The pen for `item`, with its lean taken off the radius.
    fn leaned(self, item: &Item) -> Self {
        let lean = if item.thickness * self.scale <= self.lean.thickest { self.lean.cells } else { 0.0 };
        Self { radius: (self.radius - lean).max(0.0), ..self }
    }

    /// Each item's turns and footprints.
    pub fn draw(
        self,
        context: &Context,
        items: &[&Item],
        spread: impl Fn(&Item) -> Spread + Sync,
    ) -> Result<Vec<Vec<Drawn>>> {
        let prepared: Vec<_> = (items.par_iter())
            .map(|item| {
                let angles = angles(item.piece, context.problem.turns, spread(item));
                let flips = angles.iter().any(|angle| angle.mirrored);
                let image = if flips { edges(&item.piece.outline, self.scale, true) } else { Vec::new() };
                ([edges(&item.piece.outline, self.scale, false), image], angles)
            })
            .collect();
        let stencils: Vec<Stencil> = (prepared.iter().zip(items))
            .flat_map(|((edges, angles), item)| {
                angles
                    .iter()
                    .map(|&angle| self.leaned(item).stencil(&edges[usize::from(angle.mirrored)], angle))
            })
            .collect();
        let mut footprints = context.engine.draw(&stencils, context.problem.stop)?.into_iter().flatten();
        let drawn = |(_, angles): &(_, Vec<Angle>)| {
            let turns = angles.iter().flat_map(|angle| angle.turns().map(|turn| (turn, angle.mirrored)));
            turns
                .zip(&mut footprints)
                .map(|((turn, mirrored), footprint)| (turn, mirrored, footprint))
                .collect()
        };
        Ok(prepared.iter().map(drawn).collect())
    }

    pub fn stencil(self, edges: &[[glam::Vec2; 2]], angle: Angle) -> Stencil<'_> {
        Stencil {
            edges,
            transform: angle.turn.as_vec2(),
            radius: (self.radius + ROUNDING_CELLS) as f32,
            anchor: None,
            quarters: angle.quarters,
        }
    }
}

pub struct DrawnPieces<'a> {
    pub items: &'a [Item<'a>],
    pub sheet: Arc<Sheet>,
    pub pen: Pen,
    pub proportions: Proportions,
    /// The smallest board on which every piece has a pose.
    pub least_side: i32,
}

impl<'a> DrawnPieces<'a> {
    pub fn new(
        context: &Context,
        items: &'a [Item<'a>],
        pen: Pen,
        class_bits: u32,
        spread: impl Fn(&Item) -> Spread + Sync,
    ) -> Result<Self> {
        let sheet =
            Sheet::new(pen.draw(context, &items.iter().collect::<Vec<_>>(), spread)?.into_iter(), class_bits);
        let inner = context.problem.frame.inner();
        let shares = inner / inner.max_element();
        let proportions = Proportions {
            shares: (shares * 65536.0).ceil().as_ivec2(),
            extra: ((1.0 - shares) * (2.0 * pen.radius + 0.5) * 65536.0).as_ivec2(),
        };

        let least_side = (sheet.pieces.iter())
            .filter_map(|poses| {
                sheet.poses_in(poses).iter().map(|pose| proportions.side_for(pose.footprint.size)).min()
            })
            .fold(1, i32::max);
        Ok(Self { items, sheet: Arc::new(sheet), pen, proportions, least_side })
    }

    /// A rough cost of one attempt on a board of `side`, in the nanoseconds of a plain core.
    pub fn attempt_work(&self, side: i32) -> f64 {
        let first_poses = |all: &std::ops::Range<u32>| all.start..all.end.min(all.start + FIRST_POSES);
        attempt::work(&self.sheet, self.proportions.board(side), self.sheet.pieces.iter().map(first_poses))
    }

    /// The layout of `spots`, stretched until it touches the border. Its gaps may be below the margin.
    pub fn layout(&self, frame: &Frame, spots: &[Spot]) -> Layout {
        let mut placements: Vec<Placement> =
            spots.iter().map(|spot| self.sheet.poses[spot.pose as usize].placement(spot.at)).collect();
        let bounds = Bounds::of(self.items.iter().zip(&placements).flat_map(|(item, placement)| {
            item.piece.hull.iter().map(|&point| placement.apply(self.pen.scale, point))
        }));
        let cell_px = (frame.inner() / bounds.size()).min_element() * (1.0 - 1e-12);
        for placement in &mut placements {
            placement.offset = (placement.offset - bounds.min) * cell_px + frame.border + 1e-10;
        }
        Layout { scale: self.pen.scale * cell_px, placements }
    }
}
