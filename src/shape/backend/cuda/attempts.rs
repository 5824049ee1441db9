//! Drives `kernels/attempt.cu` and `kernels/reduce.cu`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::driver::{Argument, Result, Shape};
use super::memory::{Address, Array, PerBlock};
use super::{LAUNCH_CYCLES, Session, append, runs_within};
use crate::problem::Stop;
use crate::shape::grid::attempt::{self, Rules};
use crate::shape::grid::score::{CONTACT_CELLS, SAMPLED_SPANS};
use crate::shape::grid::sheet::{Sheet, Spot};

/// The most steps and spots that are on the GPU at once. The host holds a copy of them.
const BATCH_BYTES: usize = 256 << 20;
/// What a multiprocessor runs at once, and what a block may have, by the kernel's launch bounds.
const RESIDENT_WARPS: usize = 32;
const MOST_WARPS: usize = 16;
/// Fewer warps wait less for each other, but then more boards compete for the caches.
const LEAST_WARPS: usize = 2;
/// A larger board gets more warps, so that one piece's climb never makes a launch long.
const CELLS_PER_WARP: usize = 1 << 20;
/// Stands for no pose, and for no attempt.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Attempt {
    size: IVec2,
    obstacles: [u32; 2],
    steps: [u32; 2],
    rules: Rules,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Outcome {
    unplaced: u64,
    front: i32,
    steps_done: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Queue {
    taken: u32,
    finished: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Batch {
    sheet: super::sheet::Sheet,
    attempts: Address,
    obstacles: Address,
    steps: Address,
    spots: Address,
    outcomes: Address,
    queue: Address,
    current: Address,
    floors: PerBlock,
    first_rows: PerBlock,
    ledges: PerBlock,
    free_rows: PerBlock,
    free_columns: PerBlock,
    cycles: u64,
    contact_cells: u32,
    sampled_spans: u32,
    count: u32,
    classes: u32,
}

// SAFETY: it mirrors `Batch` in attempt.cu.
unsafe impl Argument for Batch {
    const KERNELS: &[&str] = &["run_attempts"];
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Contest {
    outcomes: Address,
    winner: Address,
    count: u64,
}

// SAFETY: it mirrors `Contest` in reduce.cu.
unsafe impl Argument for Contest {
    const KERNELS: &[&str] = &["find_best_attempt"];
}

/// The outcomes of the first attempts of a batch, still on the GPU.
struct Finished {
    /// For each attempt, its range of `spots`.
    steps: Vec<Range<usize>>,
    spots: Array<Spot>,
    outcomes: Array<Outcome>,
}

impl Outcome {
    fn with(self, spots: &[Spot]) -> attempt::Outcome {
        let spots = spots.iter().map(|&spot| (spot.pose != NONE).then_some(spot)).collect();
        attempt::Outcome { spots, unplaced: self.unplaced, front: self.front }
    }
}

impl Session {
    pub fn attempt_all(
        &mut self,
        sheet: &Sheet,
        attempts: &[attempt::Attempt],
    ) -> Result<Vec<attempt::Outcome>> {
        let mut all = Vec::with_capacity(attempts.len());
        let budget = self.budget_beside(sheet)?;
        for batch in batches(attempts, budget) {
            let finished = self.run_batch(sheet, batch, budget, &Stop::default())?;
            let (spots, outcomes) = (finished.spots.read_all()?, finished.outcomes.read_all()?);
            all.extend(outcomes.into_iter().zip(finished.steps).map(|(one, steps)| one.with(&spots[steps])));
        }
        Ok(all)
    }

    /// Only the winner of each batch leaves the GPU.
    pub fn best_attempt(
        &mut self,
        sheet: &Sheet,
        attempts: &[attempt::Attempt],
        stop: &Stop,
    ) -> Result<(usize, attempt::Outcome)> {
        let (mut winners, mut first) = (Vec::new(), 0);
        let budget = self.budget_beside(sheet)?;
        for batch in batches(attempts, budget) {
            let Finished { steps, spots, outcomes } = self.run_batch(sheet, batch, budget, stop)?;
            let winner = self.gpu.array::<u64>(1)?;
            let contest =
                Contest { outcomes: outcomes.address(), winner: winner.address(), count: steps.len() as u64 };
            // SAFETY: that many outcomes have been written.
            unsafe { self.gpu.launch("find_best_attempt", Shape::new(1, 4), contest)? };
            let index = winner.read_one(0)? as usize;
            winners.push((first + index, outcomes.read_one(index)?.with(&spots.read(steps[index].clone())?)));
            first += batch.len();
            if stop.is_due() {
                break;
            }
        }
        Ok(winners.into_iter().min_by_key(|(_, outcome)| outcome.rank()).expect("a round has attempts"))
    }

    fn budget_beside(&mut self, sheet: &Sheet) -> Result<usize> {
        self.resident(sheet)?;
        self.gpu.budget()
    }

    /// Runs the attempts on as many boards as `budget` allows. Once `stop` is due, no more are begun.
    fn run_batch(
        &mut self,
        sheet: &Sheet,
        attempts: &[attempt::Attempt],
        budget: usize,
        stop: &Stop,
    ) -> Result<Finished> {
        let mut obstacles = Vec::new();
        let mut steps = Vec::with_capacity(attempts.iter().map(|one| one.steps.len()).sum());
        let headers: Vec<Attempt> = (attempts.iter())
            .map(|one| Attempt {
                size: one.size,
                obstacles: append(&mut obstacles, one.obstacles.iter().copied()),
                steps: append(&mut steps, one.steps.iter().map(|poses| [poses.start, poses.end])),
                rules: one.rules,
            })
            .collect();
        let size = attempts.iter().fold(IVec2::ONE, |size, one| size.max(one.size));
        assert!(size.max_element() < 1 << 20, "the kernel keeps a coordinate in 20 bits");
        let (width, height, classes) = (size.x as usize, size.y as usize, sheet.classes as usize);
        let poses = steps.iter().map(|[start, end]| end - start).max().unwrap_or(0) as usize;
        let ledges = poses * width.div_ceil(64);
        let (row_words, column_words) = ((width / 64 + 3) * height, (height / 64 + 3) * width);
        let board_bytes = size_of::<u64>() * (row_words + column_words + ledges) + 4 * (classes + poses);

        let (gpu, resident) = (self.gpu, self.resident(sheet)?);
        let all_warps = gpu.multiprocessors * RESIDENT_WARPS;
        let boards = (budget / 2 / board_bytes).clamp(1, attempts.len());
        let warps = (all_warps / boards).min(ledges).max(width * height / CELLS_PER_WARP);
        let warps = 1 << warps.clamp(LEAST_WARPS, MOST_WARPS).ilog2();
        let blocks = boards.min(all_warps / warps);

        let (spots, outcomes) = (gpu.array(steps.len())?, gpu.array(attempts.len())?);
        let (uploaded, obstacles, steps) =
            (gpu.upload(&headers)?, gpu.upload(&obstacles)?, gpu.upload(&steps)?);
        let (queue, current) = (gpu.upload(&[Queue::zeroed()])?, gpu.upload(&vec![NONE; blocks])?);
        let (floors, first_rows) = (gpu.array::<i32>(blocks * classes)?, gpu.array::<i32>(blocks * poses)?);
        let ledges = gpu.array::<u64>(blocks * ledges)?;
        let free_rows = gpu.array::<u64>(blocks * row_words)?;
        let free_columns = gpu.array::<u64>(blocks * column_words)?;
        let mut batch = Batch {
            sheet: resident.addresses(),
            attempts: uploaded.address(),
            obstacles: obstacles.address(),
            steps: steps.address(),
            spots: spots.address(),
            outcomes: outcomes.address(),
            queue: queue.address(),
            current: current.address(),
            floors: floors.per_block(blocks),
            first_rows: first_rows.per_block(blocks),
            ledges: ledges.per_block(blocks),
            free_rows: free_rows.per_block(blocks),
            free_columns: free_columns.per_block(blocks),
            cycles: LAUNCH_CYCLES,
            contact_cells: CONTACT_CELLS,
            sampled_spans: SAMPLED_SPANS as u32,
            count: attempts.len() as u32,
            classes: sheet.classes,
        };
        loop {
            // SAFETY: each block's memory suits the largest board and the step with the most poses.
            unsafe { gpu.launch("run_attempts", Shape::new(blocks, warps), batch)? };
            let Queue { taken, finished } = queue.read_one(0)?;
            if stop.is_due() {
                batch.count = batch.count.min(taken);
            }
            if finished == batch.count {
                let steps = headers.iter().map(|one| one.steps[0] as usize..one.steps[1] as usize);
                return Ok(Finished { steps: steps.take(finished as usize).collect(), spots, outcomes });
            }
        }
    }
}

/// Runs of attempts that take at most half of `budget`. Their boards have the other half.
fn batches(attempts: &[attempt::Attempt], budget: usize) -> impl Iterator<Item = &[attempt::Attempt]> {
    runs_within(attempts, (budget / 2).min(BATCH_BYTES), |one| {
        let steps = one.steps.len() * size_of::<([u32; 2], Spot)>();
        size_of::<(Attempt, Outcome)>() + steps + size_of_val(&one.obstacles[..])
    })
}
