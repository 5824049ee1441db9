//! Packing at a fixed scale, around obstacles: as many pieces as find room.

use super::strategy::{Strategy, best_of};
use super::work_split::{GREEDY_FAN, WorkSplit};
use crate::bin_packer::Grain;
use crate::shape::context::chosen;
use crate::shape::footprints::drawn::DrawnPieces;
use crate::shape::footprints::family::Family;
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;
use crate::shape::insert::fill::{Filling, Grid, ONE_REGION};
use crate::shape::insert::pass;
use crate::shape::insert::sample::sampled;
use crate::shape::items::Item;
use crate::shape::partial::Partial;

/// When the best attempt leaves out more than this share of the cells, no further round will place them.
const HOPELESS: f64 = 0.15;
/// The finest grid has this many cells to a pixel, up to this many on a side.
const FINEST_PER_PX: f64 = 4.0;
const FINEST_CELLS: f64 = 4096.0;

pub fn place(family: Family, items: &[Item], scale: f64) -> Result<Partial> {
    let (context, frame) = (family.context, family.frame());
    if items.len() > pass::LEAST_PIECES {
        let cells = pass::cells(family, items, scale, context.budget.effort);
        let lean = sampled(family, items, scale, cells)?.lean;
        return Ok(pass::place_all(family, items, scale, (cells, lean), false)?.0);
    }
    let usual = family.suitable_cells(items, scale, WorkSplit::greedy_cells(context.budget.effort));
    let finest = (FINEST_PER_PX * frame.extent().max_element()).min(FINEST_CELLS);
    let cells = if context.budget.grain == Grain::Finest { usual.max(finest) } else { usual };
    let cells = chosen(context.options.grid_resolution, cells as u32).into();
    let grid = Grid::new(Filling::of(frame, cells, ONE_REGION, family.spread(GREEDY_FAN)), scale);
    if items.is_empty() || grid.board.min_element() < 1 {
        return Ok(Partial::empty(scale, items.len()));
    }
    let drawn = family.draw(items, grid.pen, GREEDY_FAN)?;
    let stage =
        Stage::new(grid.board.max_element(), grid.board, &drawn.sheet, &grid.obstacles(context, items, &[])?);
    let split = WorkSplit::new(context.budget.effort, family.fanned, context.budget.share, items.len());
    let spots = fullest(family, items, &drawn, &stage, &split)?;
    let placements = spots.into_iter().map(|spot| Some(grid.placement(&drawn.sheet, spot?))).collect();
    Ok(Partial { scale, placements })
}

/// Each piece's spot in the attempt that leaves out least. Each round varies the best strategy so far.
fn fullest(
    family: Family,
    items: &[Item],
    drawn: &DrawnPieces,
    stage: &Stage,
    split: &WorkSplit,
) -> Result<Vec<Option<Spot>>> {
    let context = family.context;
    let rounds = split.rounds(context.attempts(), drawn.attempt_work(stage.side));
    let areas = drawn.sheet.pieces.iter().map(|poses| f64::from(drawn.sheet.footprint(poses.start).area));
    let hopeless = (HOPELESS * areas.sum::<f64>()) as u64;

    let mut parent = Strategy::first(context, items);
    let (mut spots, mut unplaced) = (vec![None; items.len()], u64::MAX);
    for round in 0..rounds.count {
        let missed: Vec<usize> =
            (0..spots.len()).filter(|&piece| round > 0 && spots[piece].is_none()).collect();
        let strategy = |index: u32| match (round, index) {
            (0, 0) => parent.clone(),
            _ => parent.varied(items, drawn, &missed, family.random().fork(round.into()).fork(index.into())),
        };
        let attempt = |index| strategy(index).attempt(drawn, stage);
        let (winner, outcome) = best_of(context, stage, rounds.attempts, attempt)?;
        if outcome.unplaced <= unplaced {
            parent = strategy(winner);
            (spots, unplaced) = (parent.spots(&outcome), outcome.unplaced);
        }
        if unplaced == 0
            || (unplaced > hopeless && round >= rounds.count / 4)
            || context.problem.stop.is_due()
        {
            break;
        }
    }
    Ok(spots)
}
