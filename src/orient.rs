//! A step before any mode, which turns each piece to its smallest box.

use std::borrow::Cow;

use glam::DVec2;
use rayon::prelude::*;

use crate::geometry::{QUARTER_TURNS, smallest_box_turn};
use crate::model::{Layout, Piece, Placement};
use crate::options::Orient;

/// Areas or sides within this share of each other count as equal, so that float32's noise turns nothing.
const TIE: f64 = 1e-5;

pub struct Oriented<'a> {
    pieces: Cow<'a, [Piece]>,
    /// What took each given piece to its new place, at scale 1. Empty if none was turned.
    moves: Vec<Placement>,
}

impl<'a> Oriented<'a> {
    pub fn new(given: &'a [Piece], orient: Orient) -> Self {
        if orient == Orient::None {
            return Self { pieces: given.into(), moves: Vec::new() };
        }
        let (pieces, moves) = (given.par_iter())
            .map(|piece| {
                let turn = turn_for(piece, orient);
                let motion = Placement::new(turn, -piece.bounds(turn).centre());
                let mut outline = piece.outline.clone();
                outline.points.iter_mut().for_each(|point| *point = motion.apply(1.0, *point));
                (Piece::new(outline, piece.area), motion)
            })
            .unzip();
        Self { pieces: Cow::Owned(pieces), moves }
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Restates a layout of the turned pieces as one of the pieces that were given.
    pub fn for_given_pieces(self, mut layout: Layout) -> Layout {
        for (placement, first) in layout.placements.iter_mut().zip(self.moves) {
            *placement = Placement {
                turn: placement.turn.rotate(first.turn),
                offset: placement.apply(layout.scale, first.offset),
                mirrored: false,
            };
        }
        layout
    }
}

/// The least turn that gives the piece its smallest box, lying the way that `orient` asks.
fn turn_for(piece: &Piece, orient: Orient) -> DVec2 {
    let (given, smallest) = (piece.bounds(DVec2::X).size(), smallest_box_turn(&piece.hull));
    let turned = piece.bounds(smallest).size();
    let gains = turned.element_product() < given.element_product() * (1.0 - TIE);
    let (straight, size) = if gains { (smallest, turned) } else { (DVec2::X, given) };
    let lies_as_asked = |quarters: &usize| {
        let (width, height) = (size[quarters % 2], size[1 - quarters % 2]);
        match orient {
            Orient::Horizontal => width >= height * (1.0 - TIE),
            Orient::Vertical => height >= width * (1.0 - TIE),
            Orient::None | Orient::Auto => true,
        }
    };
    let turns = (0..4).filter(lies_as_asked).map(|quarters| QUARTER_TURNS[quarters].rotate(straight));
    turns.min_by(|a, b| b.x.total_cmp(&a.x)).unwrap_or(straight)
}
