//! Drives `kernels/attempt.cu`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::context::{Argument, Shape};
use super::launches::{LAUNCH_CYCLES, append, runs_within};
use super::memory::{Address, Gpu, PerBlock};
use super::sheet::Resident;
use crate::shape::backend::device::{Result, Wanted, go_on_if};
use crate::shape::grid::attempt::{self, Rules};
use crate::shape::grid::score::{CONTACT_CELLS, SAMPLED_SPANS};
use crate::shape::grid::sheet::Spot;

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
    done: u32,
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

impl Outcome {
    fn with(self, spots: &[Spot]) -> attempt::Outcome {
        let spots = spots.iter().map(|&spot| (spot.pose != NONE).then_some(spot)).collect();
        attempt::Outcome { spots, unplaced: self.unplaced, front: self.front }
    }
}

pub fn run(
    gpu: &Rc<Gpu>,
    sheet: &Resident,
    attempts: &[attempt::Attempt],
    wanted: Wanted,
) -> Result<Vec<attempt::Outcome>> {
    let (mut all, budget) = (Vec::with_capacity(attempts.len()), gpu.budget()?);
    for batch in batches(attempts, budget) {
        all.extend(run_batch(gpu, sheet, batch, budget, wanted)?);
    }
    Ok(all)
}

/// Runs the attempts on as many boards as `budget` allows.
fn run_batch(
    gpu: &Rc<Gpu>,
    sheet: &Resident,
    attempts: &[attempt::Attempt],
    budget: usize,
    wanted: Wanted,
) -> Result<Vec<attempt::Outcome>> {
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

    let all_warps = gpu.context.multiprocessors * RESIDENT_WARPS;
    let boards = (budget / 2 / board_bytes).clamp(1, attempts.len());
    let warps = (all_warps / boards).min(ledges).max(width * height / CELLS_PER_WARP);
    let warps = 1 << warps.clamp(LEAST_WARPS, MOST_WARPS).ilog2();
    let blocks = boards.min(all_warps / warps);

    let (spots, outcomes) = (gpu.array::<Spot>(steps.len())?, gpu.array::<Outcome>(attempts.len())?);
    let (uploaded, obstacles, steps) = (gpu.upload(&headers)?, gpu.upload(&obstacles)?, gpu.upload(&steps)?);
    let (queue, current) = (gpu.upload(&[Queue::zeroed()])?, gpu.upload(&vec![NONE; blocks])?);
    let (floors, first_rows) = (gpu.array::<i32>(blocks * classes)?, gpu.array::<i32>(blocks * poses)?);
    let ledges = gpu.array::<u64>(blocks * ledges)?;
    let free_rows = gpu.array::<u64>(blocks * row_words)?;
    let free_columns = gpu.array::<u64>(blocks * column_words)?;
    let batch = Batch {
        sheet: sheet.addresses(),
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
        go_on_if(wanted)?;
        // SAFETY: each block's memory suits the largest board and the step with the most poses.
        unsafe { gpu.context.launch("run_attempts", Shape::new(blocks, warps), batch)? };
        if queue.read_one(0)?.finished >= batch.count {
            break;
        }
    }
    let spots = spots.read_all()?;
    let whole = |(outcome, header): (Outcome, &Attempt)| {
        outcome.with(&spots[header.steps[0] as usize..header.steps[1] as usize])
    };
    Ok(outcomes.read_all()?.into_iter().zip(&headers).map(whole).collect())
}

/// Runs of attempts that take at most half of `budget`. Their boards have the other half.
fn batches(attempts: &[attempt::Attempt], budget: usize) -> impl Iterator<Item = &[attempt::Attempt]> {
    runs_within(attempts, (budget / 2).min(BATCH_BYTES), |one| {
        let steps = one.steps.len() * size_of::<([u32; 2], Spot)>();
        size_of::<(Attempt, Outcome)>() + steps + size_of_val(&one.obstacles[..])
    })
}
