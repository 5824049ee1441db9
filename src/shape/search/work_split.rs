//! How each effort spends its work.
//!
//! Work is an estimate made from the input alone, in nanoseconds of a plain core. It is never
//! measured, so the same split comes out on every machine.

use super::strategy::Rounds;
use crate::options::Effort;
use crate::shape::context::chosen;
use crate::shape::footprints::drawn::Lean;

/// For each effort and a typical core. Ten times the work gains about a point of coverage.
pub const WORK: [f64; 3] = [3.8e7, 1.5e9, 1.2e10];
/// Free angles come on top of quarter turns and gain most by squeezing, so they get this share of that.
const FANNED_SHARE: [f64; 3] = [0.7, 0.25, 0.8];
const TYPICAL_CORE: f64 = 30.0;
/// Larger cores get more work, by their square root, up to this many times the typical.
const MOST_GROWTH: f64 = 2.3;
/// For each effort, the largest core that is refined. Larger ones gain more from attempts on a finer grid.
const MOST_REFINED: [usize; 3] = [30, 42, 110];
/// The cells for a typical layout at the least work, with refining and without.
const REFINED_CELLS: f64 = 260.0;
const GREEDY_CELLS: f64 = 420.0;
/// How the cells grow with the work.
const REFINED_CELLS_POWER: f64 = 0.09;
const GREEDY_CELLS_POWER: f64 = 0.17;
/// Angles in each quarter turn, with refining and without.
const REFINED_FAN: usize = 12;
pub const GREEDY_FAN: usize = 2;
/// In cells. More gains more, and wedges more pieces into holes that are too small for them.
const LEAN_CELLS: f64 = 0.22;
/// Among more pieces than this, or with one arrangement, too many layouts would be lost to a wedged
/// large piece. Then only those thinner than this share of the board lean, as they can go elsewhere.
const MOST_ALL_LEANING: usize = 64;
const LEANING_THICKNESS: f64 = 0.02;
/// Shares of the work. Refining has the rest.
const ARRANGING_SHARE: f64 = 0.2;
const SQUEEZING_SHARE: f64 = 0.16;
/// The attempts that one start should have before there are more starts instead, with refining and without.
const START_ATTEMPTS: f64 = 60.0;
const GREEDY_START_ATTEMPTS: f64 = 120.0;
/// The work that one chain should have for each piece before there are more chains instead.
const CHAIN_WORK: f64 = 2.5e6;
/// Of starts, of chains and of squeezes.
const MOST_RIVALS: usize = 64;
/// The work in one of a chain's own steps, and in one corner's part of a squeezing step.
pub const REPAIR_STEP_WORK: f64 = 3.0;
const CORNER_WORK: f64 = 150.0;
/// The soft steps that one squeeze should have before there are more squeezes instead.
const SQUEEZE_STEPS: f64 = 100.0;

pub struct WorkSplit {
    pub work: f64,
    core: usize,
    pub refines: bool,
    /// For a typical layout.
    pub cells: f64,
    pub fan: usize,
    pub may_lean: bool,
}

/// A count that halves evenly, among threads and in a population.
fn power_of_two(count: f64) -> usize {
    (count as usize).next_power_of_two().clamp(2, MOST_RIVALS)
}

impl WorkSplit {
    /// For `share` of the effort's work.
    pub fn new(effort: Effort, fanned: bool, share: f64, core: usize) -> Self {
        let typical =
            share * WORK[effort as usize] * if fanned { FANNED_SHARE[effort as usize] } else { 1.0 };
        // A handful of pieces has few arrangements, and the least effort has met most of them.
        let size = core as f64 / TYPICAL_CORE;
        let growth = if effort > Effort::Fast && size < 1.0 { size } else { size.sqrt().min(MOST_GROWTH) };
        let (work, refines) = (typical * growth, core <= MOST_REFINED[effort as usize]);
        let (cells, power, fan) = if refines {
            (REFINED_CELLS, REFINED_CELLS_POWER, REFINED_FAN)
        } else {
            (GREEDY_CELLS, GREEDY_CELLS_POWER, GREEDY_FAN)
        };
        Self { work, core, refines, cells: cells * libm::pow(typical / WORK[0], power), fan, may_lean: true }
    }

    /// The cells for a typical layout, where attempts alone do the whole of the effort's work.
    pub fn greedy_cells(effort: Effort) -> f64 {
        GREEDY_CELLS * libm::pow(WORK[effort as usize] / WORK[0], GREEDY_CELLS_POWER)
    }

    /// The rounds of one start that has all the work.
    pub fn rounds(&self, chosen_attempts: u32, attempt_work: f64) -> Rounds {
        let total = (self.work / attempt_work) as u32;
        let attempts = (total.isqrt() / 6 * 2).clamp(2, 32);
        Rounds { count: (total / attempts).max(1), attempts: chosen(chosen_attempts, attempts) }
    }

    /// For a board of `cells`.
    pub fn lean(&self, cells: f64) -> Lean {
        let thickest = if self.refines && self.core <= MOST_ALL_LEANING {
            f64::INFINITY
        } else {
            LEANING_THICKNESS * cells
        };
        Lean { cells: if self.may_lean { LEAN_CELLS } else { 0.0 }, thickest }
    }

    /// How many independent starts to make, and the rounds of each.
    pub fn starts(&self, chosen_attempts: u32, attempt_work: f64) -> (usize, Rounds) {
        let share = if self.refines { ARRANGING_SHARE } else { 1.0 - SQUEEZING_SHARE };
        let total = self.work * share / attempt_work;
        let starts = if chosen_attempts == 0 && (self.refines || total > GREEDY_START_ATTEMPTS) {
            power_of_two(total / if self.refines { START_ATTEMPTS } else { GREEDY_START_ATTEMPTS })
        } else {
            1
        };
        let each = (total / starts as f64) as u32;
        let attempts = if starts > 1 { 1 } else { 2 }.max(each.isqrt() / 6 * 2).min(32);
        (starts, Rounds { count: (each / attempts).max(2), attempts: chosen(chosen_attempts, attempts) })
    }

    /// How many chains refine, and the work of each.
    pub fn chains(&self) -> (usize, u64) {
        let work = self.work * (1.0 - ARRANGING_SHARE - SQUEEZING_SHARE);
        let chains = power_of_two(work / CHAIN_WORK / self.core as f64);
        (chains, (work / REPAIR_STEP_WORK) as u64 / chains as u64)
    }

    /// How many arrangements to squeeze, and the soft steps of each.
    pub fn squeezes(&self, corners: usize) -> (usize, u32) {
        let steps = self.work * SQUEEZING_SHARE / ((corners + 100) as f64 * CORNER_WORK);
        let count = power_of_two(steps / SQUEEZE_STEPS / 2.0);
        (count, (steps / count as f64).clamp(3.0, 4.0 * SQUEEZE_STEPS) as u32)
    }
}
