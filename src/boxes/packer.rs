//! The strip and sprite modes as a [`BinPacker`].

use glam::DVec2;

use super::modes::{pack_as_sprites, pack_in_strip};
use super::place::place;
use super::shelves::rows;
use crate::bin_packer::{BinPacker, Budget, Fitted, Grain, Listener, Shortfall};
use crate::error::Result;
use crate::options::{Effort, StripMethod};
use crate::problem::{Layout, Piece, Placement, Problem};

/// A method that covers less than this share of what plain rows do is the wrong one for the job.
const POOR_SHARE_OF_ROWS: f64 = 0.5;
/// A trial of a scale is cheap, so the search for one can be close.
const SCALE_TOLERANCE: f64 = 0.002;

#[derive(Clone, Copy)]
pub enum BoxPacker {
    Strip(StripMethod),
    Sprite,
}

impl BinPacker for BoxPacker {
    fn fit(&self, problem: &Problem, _: Budget, _: Option<&dyn Listener>) -> Result<Option<Fitted>> {
        debug_assert!(problem.obstacles.is_empty());
        let boxed = match *self {
            Self::Strip(method) => pack_in_strip(problem, method),
            Self::Sprite => pack_as_sprites(problem),
        };
        let Some(layout) = boxed else {
            return Ok(rows(problem).map(|layout| Fitted { layout, shortfall: Some(Shortfall::InRows) }));
        };
        let shortfall = is_far_below_rows(problem, &layout).then_some(Shortfall::FarBelowRows);
        Ok(Some(Fitted { layout, shortfall }))
    }

    fn place(&self, problem: &Problem, scale: f64, _: Budget) -> Result<Vec<Option<Placement>>> {
        let method = match *self {
            Self::Strip(method) => Some(method),
            Self::Sprite => None,
        };
        Ok(place(problem, scale, method))
    }

    /// Each piece shrinks towards its box's lower left corner, and so stays in that box.
    fn lower(&self, problem: &Problem, scale: f64, _: Budget) -> Result<Option<Layout>> {
        let Some(start) = problem.start else { return Ok(None) };
        let shrunk = problem.pieces.iter().zip(&start.placements).map(|(piece, placement)| {
            let corner = piece.bounds(placement.turn).min;
            Placement { offset: placement.offset + corner * (start.scale - scale), ..*placement }
        });
        Ok(Some(Layout { scale, placements: shrunk.collect() }))
    }

    /// Sliding would spoil the rows that these modes are chosen for.
    fn grow(&self, _: &Problem, _: Budget, _: f64) -> Option<Layout> {
        None
    }

    fn area(&self, piece: &Piece) -> f64 {
        piece.bounds(DVec2::X).size().element_product()
    }

    fn greatest_effort(&self) -> Effort {
        Effort::Fast
    }

    fn grains(&self) -> &[Grain] {
        &[]
    }

    fn scale_tolerance(&self, _: Effort) -> f64 {
        SCALE_TOLERANCE
    }

    fn box_packer(&self) -> Option<&dyn BinPacker> {
        None
    }
}

fn is_far_below_rows(problem: &Problem, layout: &Layout) -> bool {
    let boxes = problem.pieces.iter().zip(&layout.placements);
    let area: f64 =
        boxes.map(|(piece, placement)| piece.bounds(placement.turn).size().element_product()).sum();
    let squared = layout.scale * layout.scale;
    // Rows cannot beat a full texture, so most packs need not lay them.
    area * squared < POOR_SHARE_OF_ROWS * problem.frame.size.element_product()
        && rows(problem).is_some_and(|rows| squared < POOR_SHARE_OF_ROWS * rows.scale * rows.scale)
}
