//! Turns a piece to its smallest box.

use glam::{DAffine2, DVec2};

use crate::geometry::{QUARTER_TURNS, smallest_box_turn};
use crate::options::Orient;
use crate::problem::{Piece, Placement};

/// Areas or sides within this share of each other count as equal, so that float32's noise turns nothing.
const TIE: f64 = 1e-5;

pub fn straightening(piece: &Piece, orient: Orient) -> DAffine2 {
    let turn = if piece.locked { DVec2::X } else { turn_for(piece, orient) };
    Placement::new(turn, -piece.bounds(turn).centre()).affine(1.0)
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
