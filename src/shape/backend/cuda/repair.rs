//! Drives `kernels/repair.cu`.
//!
//! All chains go to the card at once, and each block works through its share. So a lap takes as many
//! copies however wide it is, and only blocks need memory for pairs of pieces.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::context::{Argument, Shape};
use super::launches::LAUNCH_CYCLES;
use super::memory::{Address, Gpu, PerBlock};
use super::sheet::Resident;
use crate::random::Random;
use crate::shape::backend::device::{Result, Wanted, go_on_if};
use crate::shape::grid::sheet::Spot;
use crate::shape::grid::{chain, repair};

/// A profile up to this size is kept in shared memory. Every card allows a block that much.
const SHARED_BYTES: usize = 32 << 10;
/// Blocks that wait for room on a multiprocessor lengthen a launch by their own slice.
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;
const FINISHED: u32 = 2;

/// In the order of `RepairTuning` in repair.cu.
const TUNING: [i32; 13] = [
    repair::DESCENT_SLIDES as i32,
    repair::REACH,
    repair::NUDGES as i32,
    repair::NUDGE_CELLS,
    repair::JUMPS as i32,
    repair::TURNS_IN_PLACE as i32,
    repair::JUMP_LINES,
    repair::PROMISING as i32,
    repair::LEAST_GAIN as i32,
    repair::FURTHER_GAIN as i32,
    repair::DECAY_SHIFT,
    repair::LEAST_WEIGHT,
    repair::MOST_WEIGHT,
];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Chain {
    best_side: i32,
    side: i32,
    least_overlap: u64,
    random: Random,
    work: u64,
    queued: u32,
    stage: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placed {
    spot: Spot,
    end: IVec2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Course {
    sheet: super::sheet::Sheet,
    strips: [Address; 3],
    chains: Address,
    best: Address,
    spots: Address,
    weights: PerBlock,
    placed: PerBlock,
    overlaps: PerBlock,
    totals: PerBlock,
    queue: PerBlock,
    bends: PerBlock,
    work: u64,
    cycles: u64,
    proportions: [IVec2; 2],
    tuning: [i32; TUNING.len()],
    least_side: i32,
    bend_count: i32,
    pieces: i32,
    spot_count: i32,
    chain_count: i32,
}

// SAFETY: it mirrors `Course` in repair.cu.
unsafe impl Argument for Course {
    const KERNELS: &[&str] = &["repair"];
}

pub fn run(
    gpu: &Rc<Gpu>,
    sheet: &Resident,
    course: &chain::Course,
    chains: &[chain::Chain],
    wanted: Wanted,
) -> Result<Vec<chain::Chain>> {
    let Some(count) = chains.first().map(|chain| chain.spots.len()) else { return Ok(Vec::new()) };
    let strips = sheet.strips(gpu, &course.strips)?;
    assert!(count >= course.sheet.pieces.len());
    assert!(chains.iter().all(|chain| [chain.spots.len(), chain.best.len()] == [count; 2]));
    let side = chains.iter().map(|chain| chain.side).max().unwrap_or(1);
    let bend_count = (2 * course.proportions.board(side).max_element() as usize + 2).next_power_of_two();
    let shared_bytes = Some(size_of::<i32>() * bend_count).filter(|&bytes| bytes <= SHARED_BYTES);
    let own_bends = if shared_bytes.is_some() { 0 } else { bend_count };
    let block_bytes =
        size_of::<(Placed, [u32; 2])>() * count + size_of::<i32>() * (2 * count * count + own_bends);
    let most_blocks = chains.len().min(gpu.context.multiprocessors * BLOCKS_PER_MULTIPROCESSOR);

    let fresh = |&chain::Chain { best_side, side, least_overlap, random, .. }: &chain::Chain| Chain {
        best_side,
        side,
        least_overlap,
        random,
        ..Chain::zeroed()
    };
    let states = gpu.upload(&chains.iter().map(fresh).collect::<Vec<_>>())?;
    let best = gpu.upload(&joined(chains, |chain| &chain.best))?;
    let spots = gpu.upload(&joined(chains, |chain| &chain.spots))?;
    let blocks = (gpu.budget()? / block_bytes).clamp(1, most_blocks);
    let weights = gpu.array::<i32>(blocks * count * count)?;
    let placed = gpu.array::<Placed>(blocks * count)?;
    let overlaps = gpu.array::<u32>(blocks * count * count)?;
    let (totals, queue) = (gpu.array::<u32>(blocks * count)?, gpu.array::<u32>(blocks * count)?);
    let bends = gpu.array::<i32>(blocks * own_bends)?;
    let argument = Course {
        sheet: sheet.addresses(),
        strips,
        chains: states.address(),
        best: best.address(),
        spots: spots.address(),
        weights: weights.per_block(blocks),
        placed: placed.per_block(blocks),
        overlaps: overlaps.per_block(blocks),
        totals: totals.per_block(blocks),
        queue: queue.per_block(blocks),
        bends: bends.per_block(blocks),
        work: course.work,
        cycles: LAUNCH_CYCLES,
        proportions: [course.proportions.shares, course.proportions.extra],
        tuning: TUNING,
        least_side: course.least_side,
        bend_count: bend_count as i32,
        pieces: course.sheet.pieces.len() as i32,
        spot_count: count as i32,
        chain_count: chains.len() as i32,
    };
    let shape = Shape { blocks, warps: 1, shared_bytes: shared_bytes.unwrap_or(0) };
    let states = loop {
        go_on_if(wanted)?;
        // SAFETY: each block has room for every piece, every pair, and the largest board's bends.
        unsafe { gpu.context.launch("repair", shape, argument)? };
        let states = states.read_all()?;
        if states.iter().all(|state| state.stage == FINISHED) {
            break states;
        }
    };
    let (best, spots) = (best.read_all()?, spots.read_all()?);
    let advanced = states.iter().enumerate().map(|(index, state)| chain::Chain {
        best_side: state.best_side,
        best: best[index * count..][..count].to_vec(),
        side: state.side,
        spots: spots[index * count..][..count].to_vec(),
        least_overlap: state.least_overlap,
        random: state.random,
    });
    Ok(advanced.collect())
}

fn joined<T: Copy>(chains: &[chain::Chain], part: impl Fn(&chain::Chain) -> &Vec<T>) -> Vec<T> {
    chains.iter().flat_map(part).copied().collect()
}
