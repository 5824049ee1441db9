//! What an attempt is made from, how one is varied, and which of a round is best.

use rayon::prelude::*;

use crate::random::Random;
use crate::shape::context::Context;
use crate::shape::footprints::drawn::{DrawnPieces, FIRST_POSES};
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::attempt::{Attempt, Outcome, Rules};
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;
use crate::shape::items::Item;

/// A varied strategy tries 4 poses, doubled up to this many times.
const POSE_DOUBLINGS: u32 = 2;
/// A varied strategy may favour slender pieces, or stout ones, by up to this power of their slenderness.
const RESHAPE: f64 = 0.5;
/// A round is planned in batches of this many steps, to bound its memory.
const BATCH_STEPS: usize = 1 << 22;

/// The ways in which a strategy is varied.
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
pub struct Strategy {
    /// For each piece: the greater goes first.
    priorities: Vec<f64>,
    /// For each piece: the one pose that it must take, if any.
    forced: Vec<Option<u32>>,
    rules: Rules,
    /// How many of its poses each piece tries.
    poses: u32,
    is_open: bool,
}

impl Strategy {
    /// The bulkiest pieces first, by the user's weights.
    pub fn first(context: &Context, items: &[Item]) -> Self {
        let priorities = items.iter().map(|item| item.bulk).collect();
        Self {
            priorities,
            forced: vec![None; items.len()],
            rules: context.rules(),
            poses: FIRST_POSES,
            is_open: context.problem.obstacles.is_empty(),
        }
    }

    fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.priorities.len()).collect();
        order.sort_by(|&a, &b| self.priorities[b].total_cmp(&self.priorities[a]));
        order
    }

    pub fn attempt(&self, drawn: &DrawnPieces, stage: &Stage) -> Attempt {
        let size = stage.size;
        let steps = self.order().into_iter().map(|piece| {
            let all = drawn.sheet.pieces[piece].clone();
            let chosen = self.forced[piece]
                .map_or(all.start..all.end.min(all.start + self.poses), |pose| pose..pose + 1);
            let fits = drawn.sheet.poses_in(&chosen).iter().any(|pose| pose.footprint.size.cmple(size).all());
            if fits { chosen } else { all }
        });
        Attempt { size, obstacles: stage.walls.clone(), steps: steps.collect(), rules: self.rules }
    }

    pub fn varied(&self, items: &[Item], drawn: &DrawnPieces, missed: &[usize], mut random: Random) -> Self {
        let mut strategy = self.clone();
        let (count, is_open) = (strategy.priorities.len(), self.is_open);
        // Squaring favours the first pieces, which shape the rest.
        let early_piece = |random: &mut Random| (random.unit() * random.unit() * count as f64) as usize;
        let factor = |random: &mut Random, most: f64| libm::pow(most, 2.0 * random.unit() - 1.0);
        match CHANGES[random.below(CHANGES.len() as u32) as usize] {
            Change::Slenderness => {
                let power = RESHAPE * (2.0 * random.unit() - 1.0);
                for (priority, item) in strategy.priorities.iter_mut().zip(items) {
                    let grown = |side: f64| side * drawn.pen.scale + 2.0 * drawn.pen.radius + 1.0;
                    *priority *= libm::pow(grown(item.length) / grown(item.thickness), power);
                }
            }
            Change::Rules => {
                let weights = &mut strategy.rules.weights;
                for weight in [&mut weights.waste, &mut weights.perimeter, &mut weights.contact] {
                    *weight = (f64::from(*weight) * factor(&mut random, 1.6)).min(1e6) as i32;
                }
                if !is_open && random.below(2) == 0 {
                    strategy.rules = strategy.rules.snug();
                }
                strategy.poses = 4 << random.below(POSE_DOUBLINGS + 1);
            }
            Change::MissedFirst if !missed.is_empty() => {
                for &piece in missed {
                    strategy.priorities[piece] *= 1.0 + 3.0 * random.unit();
                }
            }
            Change::MissedFirst | Change::Order => {
                for _ in 0..1 + random.below(2 + count as u32 / 8) {
                    strategy.priorities[early_piece(&mut random)] *= factor(&mut random, 4.0);
                }
            }
            Change::Poses => {
                for _ in 0..1 + random.below(3) {
                    let piece = early_piece(&mut random);
                    let poses = &drawn.sheet.pieces[piece];
                    let pose = poses.start + random.below(poses.len() as u32);
                    strategy.forced[piece] =
                        (strategy.forced[piece].is_none() || random.below(2) == 0).then_some(pose);
                }
            }
        }
        strategy
    }

    /// Each piece's spot, in the pieces' own order.
    pub fn spots(&self, outcome: &Outcome) -> Vec<Option<Spot>> {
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
pub fn best_of(
    context: &Context,
    stage: &Stage,
    count: u32,
    attempt: impl Fn(u32) -> Attempt + Sync + Send,
) -> Result<(u32, Outcome)> {
    let batch = (BATCH_STEPS / stage.sheet.pieces.len()).max(1);
    let mut winners = Vec::new();
    for first in (0..count).step_by(batch).take_while(|&first| first == 0 || !context.problem.stop.is_due()) {
        let attempts: Vec<Attempt> = (first..count).into_par_iter().take(batch).map(&attempt).collect();
        let (index, outcome) = context.engine.best_attempt(&stage.sheet, attempts, context.problem.stop)?;
        winners.push((first + index as u32, outcome));
    }
    Ok(winners.into_iter().min_by_key(|(_, outcome)| outcome.rank()).expect("a round has attempts"))
}
