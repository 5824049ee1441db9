//! Rounds of seeded attempts that look for the smallest board.

use super::strategy::{Rounds, Strategy, best_of};
use crate::random::Random;
use crate::shape::context::Context;
use crate::shape::footprints::drawn::DrawnPieces;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;
use crate::shape::items::Item;

/// The least share by which the board shrinks after a success.
const LEAST_STEP: f64 = 0.004;
/// The step grows by this factor with each success in a row.
const BOLDNESS: f64 = 1.8;
/// A success that shrinks the board by this share shows that luck matters much, and earns more rounds.
const LEAP: f64 = 0.02;
const LEAP_ROUNDS: u32 = 4;
const MOST_LENGTHENING: u32 = 3;
/// The strips that rescue a near miss have this many times the cells of the pieces that it lacks.
const STRIP_ROOM: f64 = 1.5;
/// How much the side grows for a share of unplaced area. Below a half, since a refused piece
/// needs less than its own room.
const SHORTFALL_SHARE: f64 = 0.4;
/// The search gives up beyond this side, where a square board takes about 200 MiB.
const MOST_SIDE: i32 = 12_000;

/// All pieces on a board, without overlap.
#[derive(Clone, Debug)]
pub struct Arrangement {
    pub side: i32,
    pub spots: Vec<Spot>,
}

/// The arrangement on the smallest board. The search goes on past its rounds until it has one,
/// unless it is stopped or the board has grown beyond hope.
pub fn arrange(
    context: &Context,
    items: &[Item],
    drawn: &DrawnPieces,
    first_side: i32,
    rounds: Rounds,
    random: Random,
) -> Result<Option<Arrangement>> {
    let (count, is_open) = (items.len(), context.problem.obstacles.is_empty());
    let mut parent = Strategy::first(context, items);
    let total: u64 =
        drawn.sheet.pieces.iter().map(|poses| u64::from(drawn.sheet.footprint(poses.start).area)).sum();
    let mut found: Option<Arrangement> = None;
    let mut side = first_side.max(drawn.least_side);
    // What the parent left unplaced on this board, once it has been tried there.
    let mut parent_rank = None;
    let mut missed: Vec<usize> = Vec::new();
    let mut near_miss = None;
    let mut step = LEAST_STEP;
    let mut round = 0;
    let hopeless = (side * 3).min(MOST_SIDE);
    let mut stage = drawn.stage(context, side)?;
    let mut last_round = rounds.count;
    while (round < last_round || found.is_none()) && side <= hopeless && !context.problem.stop.is_due() {
        if stage.side != side {
            stage = drawn.stage(context, side)?;
        }
        let strategy = |index: u32| match (index, parent_rank) {
            (0, None) => parent.clone(),
            _ => parent.varied(items, drawn, &missed, random.fork(round.into()).fork(index.into())),
        };
        let (winner, outcome) =
            best_of(context, &stage, rounds.attempts, |index| strategy(index).attempt(drawn, &stage))?;
        let winner = strategy(winner);
        round += 1;
        log::trace!("Round {round} on a board of {side}: the best ranks {:?}", outcome.rank());
        if parent_rank.is_none_or(|rank| outcome.rank() <= rank) {
            (parent, parent_rank) = (winner, Some(outcome.rank()));
            let spots = parent.spots(&outcome);
            missed = (0..count).filter(|&piece| spots[piece].is_none()).collect();
            near_miss = (!missed.is_empty()).then(|| (side, spots.clone()));
            if let Some(spots) = spots.into_iter().collect() {
                if found.as_ref().is_some_and(|last| f64::from(side) < (1.0 - LEAP) * f64::from(last.side)) {
                    last_round = (last_round + LEAP_ROUNDS).min(MOST_LENGTHENING * rounds.count);
                }
                found = Some(Arrangement { side, spots });
                if side == drawn.least_side {
                    break;
                }
                let used = if is_open { f64::from(outcome.front) / f64::from(stage.size.y) } else { 1.0 };
                let next = (f64::from(side) * used.sqrt().min(1.0 - step)) as i32;
                step *= BOLDNESS;
                (side, parent_rank) = (next.clamp(drawn.least_side, side - 1), None);
                continue;
            }
        }
        step = LEAST_STEP;
        // A board that is far too small teaches little: move to where the shortfall suggests.
        let shortfall = parent_rank.map_or(0.0, |rank| rank.0 as f64 / total as f64);
        let next = match &found {
            None => {
                (f64::from(side) * (1.0 + shortfall * SHORTFALL_SHARE + 0.002 * f64::from(round * round)))
                    .ceil() as i32
            }
            Some(best) if best.side - side > 1 + side / 200 => (best.side + side) / 2,
            Some(_) => side,
        };
        if next != side {
            (side, parent_rank) = (next, None);
        }
    }
    if let (Some(best), Some((side, spots))) = (&found, near_miss.filter(|_| is_open))
        && let Some(rescued) = rescued(context, drawn, side, spots, best.side)?
    {
        return Ok(Some(rescued));
    }
    Ok(found)
}

/// The failed layout `spots`, on a board with strips added for the pieces that it lacks, if that
/// board's side is below `limit`.
fn rescued(
    context: &Context,
    drawn: &DrawnPieces,
    side: i32,
    mut spots: Vec<Option<Spot>>,
    limit: i32,
) -> Result<Option<Arrangement>> {
    let steps: Vec<_> = drawn
        .sheet
        .pieces
        .iter()
        .zip(&spots)
        .filter(|(_, spot)| spot.is_none())
        .map(|(poses, _)| poses.clone())
        .collect();
    let missing = || steps.iter().map(|poses| drawn.sheet.footprint(poses.start));
    let board = drawn.proportions.board(side);
    let thickest = missing().map(|footprint| footprint.size.min_element()).max().unwrap_or(0);
    let cells: f64 = missing().map(|footprint| f64::from(footprint.area)).sum();
    let strip = thickest.max((STRIP_ROOM * cells / f64::from(board.element_sum())).ceil() as i32);
    let side = drawn.proportions.side_for(board + strip);
    if side >= limit {
        return Ok(None);
    }
    let obstacles = spots.iter().flatten().copied().collect();
    let attempt = Attempt { size: drawn.proportions.board(side), obstacles, steps, rules: context.rules() };
    let (_, outcome) = context.engine.best_attempt(&drawn.sheet, vec![attempt], context.problem.stop)?;
    spots.iter_mut().filter(|spot| spot.is_none()).zip(outcome.spots).for_each(|(spot, found)| *spot = found);
    Ok(spots.into_iter().collect::<Option<_>>().map(|spots| Arrangement { side, spots }))
}
