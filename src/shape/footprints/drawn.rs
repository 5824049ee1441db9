//! Pieces drawn once on a grid, and the way back from cells to pixels.
//!
//! The footprints never change. A search tries boards of different sizes instead: when a smaller
//! board is stretched over the texture, the scale is larger.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;

use super::angles::{Angle, Spread, angles};
use super::stage::Stage;
use crate::geometry::Bounds;
use crate::problem::{Frame, Layout, Placement, Problem};
use crate::shape::context::Context;
use crate::shape::grid::attempt;
use crate::shape::grid::chain::Proportions;
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::sheet::{Drawn, Sheet, Spot};
use crate::shape::halt::Result;
use crate::shape::items::{Item, edges};

/// The poses that each piece tries at first: its two most promising angles in each quarter turn.
pub const FIRST_POSES: u32 = 8;

/// Added to every radius, in cells: more than float32 loses on the widest board.
pub const ROUNDING_CELLS: f64 = 1.0 / 128.0;

/// As a share of the radius.
const SAFE_LEAN: f64 = 0.75;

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

    /// With a lean of up to `cells` for all pieces, so far as their outlines still cannot touch.
    pub fn safely_leaned(self, cells: f64) -> Self {
        Self { lean: Lean { cells: cells.min(SAFE_LEAN * self.radius), thickest: f64::INFINITY }, ..self }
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

    /// The footprints of outlines that are placed already, and where each lies. Their edges are in cells,
    /// and so are the offsets.
    pub fn draw_placed(
        self,
        context: &Context,
        placed: &[(Vec<[Vec2; 2]>, Placement)],
    ) -> Result<Vec<(IVec2, Footprint)>> {
        let stencils: Vec<Stencil> = (placed.iter())
            .map(|(edges, Placement { turn, offset, mirrored })| Stencil {
                anchor: Some(offset.fract_gl().as_vec2()),
                ..self.stencil(edges, Angle { turn: *turn, quarters: 1, mirrored: *mirrored })
            })
            .collect();
        let footprints = context.engine.draw(&stencils, context.problem.stop)?.into_iter().flatten();
        let at = |placement: &Placement, footprint: &Footprint| {
            (placement.offset - footprint.origin.as_dvec2()).round().as_ivec2()
        };
        Ok(footprints
            .zip(placed)
            .map(|(footprint, (_, placement))| (at(placement, &footprint), footprint))
            .collect())
    }

    fn stencil(self, edges: &[[Vec2; 2]], angle: Angle) -> Stencil<'_> {
        Stencil {
            edges,
            transform: angle.turn.as_vec2(),
            radius: (self.radius + ROUNDING_CELLS) as f32,
            anchor: None,
            quarters: angle.quarters,
        }
    }
}

#[derive(Clone)]
pub struct DrawnPieces {
    pub sheet: Arc<Sheet>,
    pub pen: Pen,
    pub proportions: Proportions,
    /// The smallest board on which every piece has a pose.
    pub least_side: i32,
}

impl DrawnPieces {
    pub fn new(
        context: &Context,
        items: &[Item],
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
        Ok(Self { sheet: Arc::new(sheet), pen, proportions, least_side })
    }

    /// A rough cost of one attempt on a board of `side`, in the nanoseconds of a plain core.
    pub fn attempt_work(&self, side: i32) -> f64 {
        let first_poses = |all: &std::ops::Range<u32>| all.start..all.end.min(all.start + FIRST_POSES);
        attempt::work(&self.sheet, self.proportions.board(side), self.sheet.pieces.iter().map(first_poses))
    }

    pub fn count(&self) -> usize {
        self.sheet.pieces.len()
    }

    /// The poses of `piece` that fit a board of `side`. There is one, unless that is below the least.
    pub fn fitting_poses(&self, piece: usize, side: i32) -> impl Iterator<Item = u32> {
        let board = self.proportions.board(side);
        self.sheet.pieces[piece]
            .clone()
            .filter(move |&pose| self.sheet.footprint(pose).size.cmple(board).all())
    }

    /// Of a board of `side` that is laid over the frame, with half a margin hanging over its border.
    fn cell_px(&self, frame: &Frame, side: i32) -> f64 {
        frame.inner().max_element() / (f64::from(side) - 2.0 * self.pen.radius).max(1.0)
    }

    /// The side of the board on which the pieces have `scale`.
    pub fn side_at(&self, frame: &Frame, scale: f64) -> f64 {
        frame.inner().max_element() * self.pen.scale / scale + 2.0 * self.pen.radius
    }

    pub fn stage(&self, context: &Context, side: i32) -> Result<Stage> {
        let (frame, pen) = (&context.problem.frame, self.pen);
        let cell_px = self.cell_px(frame, side);
        let corner = Placement::new(DVec2::X, DVec2::splat(pen.radius - frame.border / cell_px));
        let obstacles =
            context.problem.obstacles.iter().map(|outline| (edges(outline, 1.0 / cell_px, false), corner));
        let radius = (pen.radius - pen.lean.cells).max(0.0);
        let obstacles = Pen { radius, ..pen }.draw_placed(context, &obstacles.collect::<Vec<_>>())?;
        Ok(Stage::new(side, self.proportions.board(side), &self.sheet, &obstacles))
    }

    /// The layout of the `items` at `spots`, whose gaps may be below the margin. With no obstacles, it
    /// is stretched until it touches the border.
    pub fn layout(&self, problem: &Problem, items: &[Item], side: i32, spots: &[Spot]) -> Layout {
        let frame = &problem.frame;
        let mut placements: Vec<Placement> =
            spots.iter().map(|spot| self.sheet.poses[spot.pose as usize].placement(spot.at)).collect();
        let (corner, cell_px) = if problem.obstacles.is_empty() {
            let bounds = Bounds::of(items.iter().zip(&placements).flat_map(|(item, placement)| {
                item.piece.hull.iter().map(|&point| placement.apply(self.pen.scale, point))
            }));
            (bounds.min, (frame.inner() / bounds.size()).min_element() * (1.0 - 1e-12))
        } else {
            (DVec2::splat(self.pen.radius), self.cell_px(frame, side))
        };
        for placement in &mut placements {
            placement.offset = (placement.offset - corner) * cell_px + frame.border + 1e-10;
        }
        Layout { scale: self.pen.scale * cell_px, placements }
    }

    /// The spots on a board of `side` that are nearest to `placements`. They may overlap.
    pub fn spots(&self, frame: &Frame, side: i32, placements: &[Placement]) -> Vec<Spot> {
        let (board, cell_px) = (self.proportions.board(side), self.cell_px(frame, side));
        let nearest = |(piece, placement): (usize, &Placement)| {
            let likeness = |&pose: &u32| {
                let pose = &self.sheet.poses[pose as usize];
                pose.turn.dot(placement.turn) + if pose.mirrored == placement.mirrored { 4.0 } else { 0.0 }
            };
            let fitting = self.fitting_poses(piece, side);
            let pose = fitting
                .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
                .expect("the side is not below the least");
            let footprint = self.sheet.footprint(pose);
            let at =
                (placement.offset - frame.border) / cell_px + self.pen.radius - footprint.origin.as_dvec2();
            Spot { pose, at: at.round().as_ivec2().clamp(IVec2::ZERO, board - footprint.size) }
        };
        placements.iter().take(self.count()).enumerate().map(nearest).collect()
    }
}
