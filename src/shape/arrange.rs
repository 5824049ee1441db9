//! Rounds of seeded attempts that look for the smallest board.

use rayon::prelude::*;

use super::draft::Draft;
use super::grid::attempt::{Attempt, Outcome, Rules};
use super::grid::sheet::Spot;
use super::job::Job;
use crate::error::Result;
use crate::random::Random;

/// The poses that each piece tries at first: its two most promising angles in each quarter turn.
const FIRST_POSES: u32 = 8;
/// A varied plan tries 4 poses, doubled up to this many times.
const POSE_DOUBLINGS: u32 = 2;
/// The least share by which the board shrinks after a success.
const LEAST_STEP: f64 = 0.004;
/// The step grows by this factor with each success in a row.
const BOLDNESS: f64 = 1.8;
/// The strips that rescue a near miss have this many times the cells of the pieces that it lacks.
const STRIP_ROOM: f64 = 1.5;
/// How much the side grows for a share of unplaced area. Below a half, since a refused piece
/// needs less than its own room.
const SHORTFALL_SHARE: f64 = 0.4;
/// The search gives up beyond this side, where a square board takes about 200 MiB.
const MOST_SIDE: i32 = 12_000;
/// A varied plan may favour slender pieces, or stout ones, by up to this power of their slenderness.
const RESHAPE: f64 = 0.5;
/// A round is planned in batches of this many steps, to bound its memory.
const BATCH_STEPS: usize = 1 << 22;

/// All pieces on a board, without overlap.
#[derive(Clone, Debug)]
pub struct Arrangement {
    pub side: i32,
    pub spots: Vec<Spot>,
}

/// The ways in which a plan is varied.
#[derive(Clone, Copy)]
enum Change {
    Rules,
    MissedFirst,
    Order,
    Poses,
    Slenderness,
}

const CHANGES: [Change; 5] =
    [Change::Rules, Change::MissedFirst, Change::Order, Change::Poses, Change::Slenderness];

/// What an attempt is made from, and what later ones inherit.
#[derive(Clone)]
struct Plan {
    /// For each piece: the greater goes first.
    priorities: Vec<f64>,
    /// For each piece: the one pose that it must take, if any.
    forced: Vec<Option<u32>>,
    rules: Rules,
    /// How many of its poses each piece tries.
    poses: u32,
}

impl Plan {
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.priorities.len()).collect();
        order.sort_by(|&a, &b| self.priorities[b].total_cmp(&self.priorities[a]));
        order
    }

    fn attempt(&self, draft: &Draft, side: i32) -> Attempt {
        let size = draft.proportions.board(side);
        let steps = self.order().into_iter().map(|piece| {
            let all = draft.sheet.pieces[piece].clone();
            let chosen = self.forced[piece]
                .map_or(all.start..all.end.min(all.start + self.poses), |pose| pose..pose + 1);
            let fits = draft.sheet.poses_in(&chosen).iter().any(|pose| pose.footprint.size.cmple(size).all());
            if fits { chosen } else { all }
        });
        Attempt { size, obstacles: Vec::new(), steps: steps.collect(), rules: self.rules }
    }

    fn varied(&self, draft: &Draft, missed: &[usize], mut random: Random) -> Self {
        let mut plan = self.clone();
        let count = plan.priorities.len();
        // Squaring favours the first pieces, which shape the rest.
        let early_piece = |random: &mut Random| (random.unit() * random.unit() * count as f64) as usize;
        let factor = |random: &mut Random, most: f64| libm::pow(most, 2.0 * random.unit() - 1.0);
        match CHANGES[random.below(CHANGES.len() as u32) as usize] {
            Change::Slenderness => {
                let power = RESHAPE * (2.0 * random.unit() - 1.0);
                for (priority, item) in plan.priorities.iter_mut().zip(draft.items) {
                    let grown = |side: f64| side * draft.pen.scale + 2.0 * draft.pen.radius + 1.0;
                    *priority *= libm::pow(grown(item.length) / grown(item.thickness), power);
                }
            }
            Change::Rules => {
                let weights = &mut plan.rules.weights;
                for weight in [&mut weights.waste, &mut weights.perimeter, &mut weights.contact] {
                    *weight = (f64::from(*weight) * factor(&mut random, 1.6)).min(1e6) as i32;
                }
                plan.poses = 4 << random.below(POSE_DOUBLINGS + 1);
            }
            Change::MissedFirst if !missed.is_empty() => {
                for &piece in missed {
                    plan.priorities[piece] *= 1.0 + 3.0 * random.unit();
                }
            }
            Change::MissedFirst | Change::Order => {
                for _ in 0..1 + random.below(2 + count as u32 / 8) {
                    plan.priorities[early_piece(&mut random)] *= factor(&mut random, 4.0);
                }
            }
            Change::Poses => {
                for _ in 0..1 + random.below(3) {
                    let piece = early_piece(&mut random);
                    let poses = &draft.sheet.pieces[piece];
                    let pose = poses.start + random.below(poses.len() as u32);
                    plan.forced[piece] =
                        (plan.forced[piece].is_none() || random.below(2) == 0).then_some(pose);
                }
            }
        }
        plan
    }

    /// Each piece's spot, in the pieces' own order.
    fn spots(&self, outcome: &Outcome) -> Vec<Option<Spot>> {
        let mut spots = vec![None; outcome.spots.len()];
        for (piece, &spot) in self.order().into_iter().zip(&outcome.spots) {
            spots[piece] = spot;
        }
        spots
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rounds {
    pub count: u32,
    pub attempts: u32,
}

/// The first of `count` attempts that has the least rank, by index, and its outcome.
fn best_of(
    job: &Job,
    draft: &Draft,
    count: u32,
    attempt: impl Fn(u32) -> Attempt + Sync + Send,
) -> Result<(u32, Outcome)> {
    let batch = (BATCH_STEPS / draft.items.len()).max(1);
    let mut winners = Vec::new();
    for first in (0..count).step_by(batch).take_while(|&first| first == 0 || !job.problem.stop.is_due()) {
        let attempts: Vec<Attempt> = (first..count).into_par_iter().take(batch).map(&attempt).collect();
        let (index, outcome) = job.engine.best_attempt(&draft.sheet, &attempts)?;
        winners.push((first + index as u32, outcome));
    }
    Ok(winners.into_iter().min_by_key(|(_, outcome)| outcome.rank()).expect("a round has attempts"))
}

/// The arrangement on the smallest board. The search goes on past its rounds until it has one,
/// unless it is stopped or the board has grown beyond hope.
pub fn arrange(
    job: &Job,
    draft: &Draft,
    first_side: i32,
    rounds: Rounds,
    random: Random,
) -> Result<Option<Arrangement>> {
    let count = draft.items.len();
    let priorities = draft.items.iter().map(|item| item.bulk).collect();
    let mut parent = Plan { priorities, forced: vec![None; count], rules: job.rules(), poses: FIRST_POSES };
    let total: u64 =
        draft.sheet.pieces.iter().map(|poses| u64::from(draft.sheet.footprint(poses.start).area)).sum();
    let mut found: Option<Arrangement> = None;
    let mut side = first_side.max(draft.least_side);
    // What the parent left unplaced on this board, once it has been tried there.
    let mut parent_rank = None;
    let mut missed: Vec<usize> = Vec::new();
    let mut near_miss = None;
    let mut step = LEAST_STEP;
    let mut round = 0;
    let hopeless = (side * 3).min(MOST_SIDE);
    while (round < rounds.count || found.is_none()) && side <= hopeless && !job.problem.stop.is_due() {
        let plan = |index: u32| match (index, parent_rank) {
            (0, None) => parent.clone(),
            _ => parent.varied(draft, &missed, random.fork(round.into()).fork(index.into())),
        };
        let (winner, outcome) =
            best_of(job, draft, rounds.attempts, |index| plan(index).attempt(draft, side))?;
        let winner = plan(winner);
        round += 1;
        log::trace!("Round {round} on a board of {side}: the best ranks {:?}", outcome.rank());
        if parent_rank.is_none_or(|rank| outcome.rank() <= rank) {
            (parent, parent_rank) = (winner, Some(outcome.rank()));
            let spots = parent.spots(&outcome);
            missed = (0..count).filter(|&piece| spots[piece].is_none()).collect();
            near_miss = (!missed.is_empty()).then(|| (side, spots.clone()));
            if let Some(spots) = spots.into_iter().collect() {
                found = Some(Arrangement { side, spots });
                if side == draft.least_side {
                    break;
                }
                let used = f64::from(outcome.front) / f64::from(draft.proportions.board(side).y);
                let next = (f64::from(side) * used.sqrt().min(1.0 - step)) as i32;
                step *= BOLDNESS;
                (side, parent_rank) = (next.clamp(draft.least_side, side - 1), None);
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
    if let (Some(best), Some((side, spots))) = (&found, near_miss)
        && let Some(rescued) = rescued(job, draft, side, spots, best.side)?
    {
        return Ok(Some(rescued));
    }
    Ok(found)
}

/// The failed layout `spots`, on a board with strips added for the pieces that it lacks, if that
/// board's side is below `limit`.
fn rescued(
    job: &Job,
    draft: &Draft,
    side: i32,
    mut spots: Vec<Option<Spot>>,
    limit: i32,
) -> Result<Option<Arrangement>> {
    let steps: Vec<_> = draft
        .sheet
        .pieces
        .iter()
        .zip(&spots)
        .filter(|(_, spot)| spot.is_none())
        .map(|(poses, _)| poses.clone())
        .collect();
    let missing = || steps.iter().map(|poses| draft.sheet.footprint(poses.start));
    let board = draft.proportions.board(side);
    let thickest = missing().map(|footprint| footprint.size.min_element()).max().unwrap_or(0);
    let cells: f64 = missing().map(|footprint| f64::from(footprint.area)).sum();
    let strip = thickest.max((STRIP_ROOM * cells / f64::from(board.element_sum())).ceil() as i32);
    let side = draft.proportions.side_for(board + strip);
    if side >= limit {
        return Ok(None);
    }
    let obstacles = spots.iter().flatten().copied().collect();
    let attempt = Attempt { size: draft.proportions.board(side), obstacles, steps, rules: job.rules() };
    let (_, outcome) = job.engine.best_attempt(&draft.sheet, &[attempt])?;
    spots.iter_mut().filter(|spot| spot.is_none()).zip(outcome.spots).for_each(|(spot, found)| *spot = found);
    Ok(spots.into_iter().collect::<Option<_>>().map(|spots| Arrangement { side, spots }))
}
