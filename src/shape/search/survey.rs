//! A first look at the pieces: one attempt on a board with no top.
//!
//! It tells the scale to expect, and which pieces decide it. Those are the *core*. The rest are
//! *dust*, which disappears into the core's holes and can be left out until the end.

use crate::shape::footprints::drawn::{DrawnPieces, Pen};
use crate::shape::footprints::family::Family;
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;
use crate::shape::items::Item;

/// For a typical layout. The survey gives no layout, so it is coarser than any search.
const SURVEY_CELLS: f64 = 250.0;
/// Dust must find room below this share of the front, which leaves holes to spare for a tighter layout.
const DUST_HEIGHT: f64 = 0.9;
/// That height drops by this many times the share of the frame that the dust takes.
const DUST_CAUTION: f64 = 4.0;
/// The largest share of the frame that one piece of dust takes.
const DUST_ROOM: f64 = 0.002;

#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// How many of the items, from the first, are core.
    pub core: usize,
    pub scale: f64,
}

pub fn survey(family: Family, items: &[Item], guess: f64) -> Result<Survey> {
    let (context, frame) = (family.context, family.frame());
    let cells = family.suitable_cells(items, guess, SURVEY_CELLS);
    let guess = family.drawable_scale(items, guess, cells);
    let drawn = family.draw(items, Pen::new(frame, guess, cells), 1)?;
    if !family.is_open() {
        return among_obstacles(family, items, &drawn, guess, cells);
    }
    let board = drawn.proportions.board((cells as i32).max(drawn.least_side));
    let size = board.with_y(2 * board.y);
    let attempt =
        Attempt { size, obstacles: Vec::new(), steps: drawn.sheet.pieces.clone(), rules: context.rules() };
    let (_, outcome) = context.engine.best_attempt(&drawn.sheet, vec![attempt], context.problem.stop)?;

    let (front, mut dust) = (f64::from(outcome.front.max(board.y)), 0.0);
    let is_core = |(item, spot): (&Item, &Option<Spot>)| {
        let room = item.room(guess, frame.margin) / frame.size.element_product();
        dust += room;
        room > DUST_ROOM
            || spot.is_none_or(|spot| f64::from(spot.at.y) > (DUST_HEIGHT - DUST_CAUTION * dust) * front)
    };
    let core = items.iter().zip(&outcome.spots).rposition(is_core).map_or(1, |last| last + 1);
    // With few pieces the front is ragged, and a search will level it.
    let ragged = 0.3 / (core as f64).sqrt();
    let used = f64::from(outcome.front) / f64::from(board.y) * (1.0 - ragged);
    Ok(Survey { core, scale: family.rescaled(items, guess, cells, used.clamp(0.75, 2.0)) })
}

/// There is no front, so the core ends with the last piece that is large or finds no room.
fn among_obstacles(
    family: Family,
    items: &[Item],
    drawn: &DrawnPieces,
    scale: f64,
    cells: f64,
) -> Result<Survey> {
    let (context, frame) = (family.context, family.frame());
    let Stage { size, sheet, walls, .. } = drawn.stage(context, (cells as i32).max(drawn.least_side))?;
    let attempt = Attempt { size, obstacles: walls, steps: sheet.pieces.clone(), rules: context.rules() };
    let (_, outcome) = context.engine.best_attempt(&sheet, vec![attempt], context.problem.stop)?;
    let is_core = |(item, spot): (&Item, &Option<Spot>)| {
        spot.is_none() || item.room(scale, frame.margin) > DUST_ROOM * frame.size.element_product()
    };
    Ok(Survey { core: items.iter().zip(&outcome.spots).rposition(is_core).map_or(1, |last| last + 1), scale })
}
