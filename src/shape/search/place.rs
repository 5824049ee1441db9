//! Packing at a fixed scale, around obstacles: as many pieces as find room.

use super::strategy::{Plan, best_of};
use super::work_split::{GREEDY_FAN, Recipe};
use crate::error::Result;
use crate::shape::context::chosen;
use crate::shape::footprints::drawn::Draft;
use crate::shape::footprints::family::Family;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::sheet::Spot;
use crate::shape::insert::fill::{Filling, Grid, ONE_REGION};
use crate::shape::insert::pass;
use crate::shape::items::Item;
use crate::shape::partial::Partial;

/// When the best attempt leaves out more than this share of the cells, no further round will place them.
const HOPELESS: f64 = 0.15;
/// The finest grid has this many cells to a pixel, up to this many on a side.
const FINEST_PER_PX: f64 = 4.0;
const FINEST_CELLS: f64 = 4096.0;

/// How fine the grid is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grain {
    Usual,
    /// For a piece that only just fits its hole.
    Finest,
}

pub fn place(family: Family, items: &[Item], scale: f64, grain: Grain) -> Result<Partial> {
    let (job, frame) = (family.job, family.frame());
    if items.len() > pass::LEAST_PIECES {
        let cells = pass::cells(family, items, scale, job.budget.effort);
        return Ok(pass::place_all(family, items, scale, cells, false)?.0);
    }
    let usual = family.suitable_cells(items, scale, Recipe::greedy_cells(job.budget.effort));
    let finest = (FINEST_PER_PX * frame.extent().max_element()).min(FINEST_CELLS);
    let cells = if grain == Grain::Finest { usual.max(finest) } else { usual };
    let cells = chosen(job.options.grid_resolution, cells as u32).into();
    let grid = Grid::new(Filling::of(frame, cells, ONE_REGION, family.spread(GREEDY_FAN)), scale);
    let nothing = Partial::empty(scale, items.len());
    if items.is_empty() || grid.board.min_element() < 1 {
        return Ok(nothing);
    }
    let mut draft = family.draft(items, grid.pen, GREEDY_FAN)?;
    let obstacles: Vec<Spot> = (grid.obstacles(job, items, &nothing)?.into_iter())
        .map(|(at, footprint)| Spot { pose: draft.sheet.add_obstacle(footprint), at })
        .collect();
    let spots = fullest(family, &draft, &grid, &obstacles)?;
    let placements = spots.into_iter().map(|spot| Some(grid.placement(&draft.sheet, spot?))).collect();
    Ok(Partial { scale, placements })
}

/// Each piece's spot in the attempt that leaves out least. Each round varies the best plan so far.
fn fullest(family: Family, draft: &Draft, grid: &Grid, obstacles: &[Spot]) -> Result<Vec<Option<Spot>>> {
    let job = family.job;
    let recipe = Recipe::new(job.budget.effort, family.fanned, job.budget.share, draft.items.len());
    let rounds = recipe.rounds(job.options, draft.attempt_work(grid.board.max_element()));
    let areas = draft.sheet.pieces.iter().map(|poses| f64::from(draft.sheet.footprint(poses.start).area));
    let hopeless = (HOPELESS * areas.sum::<f64>()) as u64;

    let mut parent = Plan::first(job, draft);
    let (mut spots, mut unplaced) = (vec![None; draft.items.len()], u64::MAX);
    for round in 0..rounds.count {
        let missed: Vec<usize> =
            (0..spots.len()).filter(|&piece| round > 0 && spots[piece].is_none()).collect();
        let plan = |index: u32| match (round, index) {
            (0, 0) => parent.clone(),
            _ => parent.varied(draft, &missed, family.random().fork(round.into()).fork(index.into())),
        };
        let attempt =
            |index| Attempt { obstacles: obstacles.to_vec(), ..plan(index).attempt(draft, grid.board) };
        let (winner, outcome) = best_of(job, draft, rounds.attempts, attempt)?;
        if outcome.unplaced <= unplaced {
            parent = plan(winner);
            (spots, unplaced) = (parent.spots(&outcome), outcome.unplaced);
        }
        if unplaced == 0 || (unplaced > hopeless && round >= rounds.count / 4) || job.problem.stop.is_due() {
            break;
        }
    }
    Ok(spots)
}
