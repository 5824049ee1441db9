//! Puts pieces back among obstacles at the size that they have, as when they were taken out of a layout.
//!
//! A piece with an obstacle in each of its bays fits at that scale and at no smaller one, so no search
//! for the scale would find it. The grid is fine and the footprints are thin, since the holes are exact.

use glam::IVec2;

use super::arrange::Arrangement;
use super::contest::squeezed;
use super::refine::Population;
use super::survey::survey;
use super::work_split::{REPAIR_STEP_WORK, WORK};
use crate::geometry::Outline;
use crate::options::Effort;
use crate::problem::Layout;
use crate::random::Random;
use crate::shape::footprints::drawn::{DrawnPieces, Lean, Pen};
use crate::shape::footprints::family::Family;
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::attempt::{Attempt, Rules};
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;
use crate::shape::insert::dust::best_completed;
use crate::shape::items::Item;
use crate::shape::squeeze::Bodies;

/// A margin is this many cells, on a grid within this range.
const MARGIN_CELLS: f64 = 8.0;
const CELLS: [f64; 2] = [1024.0, 4096.0];
/// About enough to undo the rounding of two footprints that were exactly the margin apart.
const LEAN_CELLS: f64 = 0.65;
/// For each effort: how often to arrange, repair and squeeze, and the rounds of attempts each time.
const TRIES: [u32; 3] = [1, 2, 8];
const ROUNDS: [u32; 3] = [2, 5, 8];
/// Pieces that are left out get a repair, if they are no more than this many, among no more than that many.
const MOST_MISSED: usize = 8;
const MOST_REPAIRED: usize = 500;
const CHAINS: usize = 4;
const SOFT_STEPS: u32 = 30;
const LAPS: u32 = 4;

/// The items at scale 1, or near it.
pub fn refill(family: Family, items: &[Item], effort: Effort) -> Result<Option<Layout>> {
    let (context, frame) = (family.context, family.frame());
    let areas =
        items.iter().map(|item| item.piece.area).chain(context.problem.obstacles.iter().map(Outline::area));
    if areas.sum::<f64>() > frame.size.element_product() {
        return Ok(None);
    }
    let core = &items[..survey(family, items, 1.0)?.core];
    let cells = (MARGIN_CELLS * frame.extent().max_element() / frame.margin).clamp(CELLS[0], CELLS[1]);
    let lean = Lean { cells: LEAN_CELLS, thickest: f64::INFINITY };
    let drawn = family.draw(core, Pen { lean, ..Pen::new(frame, 1.0, cells) }, 1)?;
    let stage = drawn.stage(context, (drawn.side_at(frame, 1.0).ceil() as i32).max(drawn.least_side))?;
    let bodies = Bodies::new(core.iter().map(|item| item.piece), frame, 1.0).among(context.problem.obstacles);
    let (mut order, tries) = (Vec::from_iter(0..core.len()), TRIES[effort as usize]);
    let work = context.budget.share * WORK[effort as usize] / f64::from(tries);
    for tried in (0..tries).take_while(|_| !context.problem.stop.is_due()) {
        let mut random = family.random().fork(effort as u64).fork(tried.into());
        let found = fullest(family, &stage, &mut order, ROUNDS[effort as usize], &mut random)?;
        let missed = found.iter().filter(|spot| spot.is_none()).count();
        log::debug!("A refill left out {missed} of {} pieces", core.len());
        if missed > MOST_MISSED || (missed > 0 && core.len() > MOST_REPAIRED) {
            break;
        }
        let Some(spots) = repaired(family, &drawn, &stage, &found, work, random)? else { continue };
        let start = drawn.layout(context.problem, core, stage.side, &spots);
        let cores = squeezed(family, &bodies, &[start], cells, (1, SOFT_STEPS));
        let wedged: Vec<usize> = cores.iter().flat_map(|core| core.loose()).collect();
        log::debug!("Refilled {:?} with {wedged:?} wedged", cores.first().map(|core| core.scale));
        if let Some(layout) = best_completed(family, items, cores)?.layout {
            return Ok(Some(layout));
        }
        promote(&mut order, &wedged, &mut random);
    }
    Ok(None)
}

/// Each piece's spot in the attempt that leaves out least. Those that one leaves out go earlier in the next.
fn fullest(
    family: Family,
    stage: &Stage,
    order: &mut [usize],
    rounds: u32,
    random: &mut Random,
) -> Result<Vec<Option<Spot>>> {
    let (context, usual) = (family.context, family.context.rules());
    let mut best = (u64::MAX, Vec::new());
    for _ in 0..rounds {
        let steps: Vec<_> = order.iter().map(|&piece| stage.sheet.pieces[piece].clone()).collect();
        let attempt = |rules: Rules| Attempt {
            size: stage.size,
            obstacles: stage.walls.clone(),
            steps: steps.clone(),
            rules,
        };
        let attempts = [usual.snug(), usual].map(attempt).into();
        let (_, outcome) = context.engine.best_attempt(&stage.sheet, attempts, context.problem.stop)?;
        let mut spots = vec![None; order.len()];
        order.iter().zip(outcome.spots).for_each(|(&piece, spot)| spots[piece] = spot);
        let missed: Vec<usize> = (0..spots.len()).filter(|&piece| spots[piece].is_none()).collect();
        if outcome.unplaced < best.0 {
            best = (outcome.unplaced, spots);
        }
        if missed.is_empty() || missed.len() > 3 * MOST_MISSED {
            break;
        }
        promote(order, &missed, random);
    }
    Ok(best.1)
}

fn promote(order: &mut [usize], pieces: &[usize], random: &mut Random) {
    for piece in pieces.iter().rev() {
        let at = order.iter().position(|other| other == piece).expect("every piece is in the order");
        order[random.below(at as u32 / 2 + 1) as usize..=at].rotate_right(1);
    }
}

/// `found`, with room made for the pieces that it lacks.
fn repaired(
    family: Family,
    drawn: &DrawnPieces,
    stage: &Stage,
    found: &[Option<Spot>],
    work: f64,
    random: Random,
) -> Result<Option<Vec<Spot>>> {
    if let Some(whole) = found.iter().copied().collect() {
        return Ok(Some(whole));
    }
    let anywhere = |piece: usize| Spot {
        pose: drawn.fitting_poses(piece, stage.side).next().expect("it has one"),
        at: IVec2::ZERO,
    };
    let spots =
        found.iter().enumerate().map(|(piece, spot)| spot.unwrap_or_else(|| anywhere(piece))).collect();
    let mut population = Population::unsolved(Arrangement { side: stage.side, spots }, CHAINS, random);
    for _ in 0..LAPS {
        population.lap(
            family.context,
            drawn,
            (work / f64::from(LAPS) / CHAINS as f64 / REPAIR_STEP_WORK) as u64,
        )?;
        if let Some(solved) = population.solved().next() {
            return Ok(Some(solved.spots.clone()));
        }
    }
    Ok(None)
}
