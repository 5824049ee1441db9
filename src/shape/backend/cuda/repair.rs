//! Drives `kernels/repair.cu`.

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
const CHAINS_PER_MULTIPROCESSOR: usize = 8;
const FINISHED: u32 = 2;

/// In the order of `RepairTuning` in repair.cu.
const TUNING: [i32; 14] = [
    repair::DESCENT_SLIDES as i32,
    repair::REACH,
    repair::NUDGES as i32,
    repair::NUDGE_CELLS,
    repair::JUMPS as i32,
    repair::TURNS_IN_PLACE as i32,
    repair::JUMP_CHANCE as i32,
    repair::JUMP_LINES,
    repair::PROMISING as i32,
    repair::LEAST_GAIN as i32,
    repair::FURTHER_GAIN as i32,
    repair::DECAY_SHIFT,
    chain::LEAST_WEIGHT,
    chain::MOST_WEIGHT,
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
    best: PerBlock,
    spots: PerBlock,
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
    pieces: u64,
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
    let strips = sheet.strips(gpu, &course.strips)?;
    let count = chains.first().map_or(0, |chain| chain.spots.len());
    assert!(count >= course.sheet.pieces.len() || chains.is_empty());
    assert!(chains.iter().all(|chain| [chain.spots.len(), chain.best.len()] == [count; 2]));
    assert!(chains.iter().all(|chain| chain.weights.len() == count * count));
    let side = chains.iter().map(|chain| chain.side).max().unwrap_or(1);
    let bend_count = (2 * course.proportions.board(side).max_element() as usize + 2).next_power_of_two();
    let shared_bytes = Some(size_of::<i32>() * bend_count).filter(|&bytes| bytes <= SHARED_BYTES);
    let own_bends = if shared_bytes.is_some() { 0 } else { bend_count };
    let chain_bytes = size_of::<Chain>()
        + size_of::<([Spot; 2], Placed, [u32; 2])>() * count
        + size_of::<i32>() * (2 * count * count + own_bends);
    let at_once =
        (gpu.budget()? / chain_bytes).clamp(1, gpu.context.multiprocessors * CHAINS_PER_MULTIPROCESSOR);

    let mut advanced = Vec::with_capacity(chains.len());
    for batch in chains.chunks(at_once) {
        let blocks = batch.len();
        let fresh = |&chain::Chain { best_side, side, least_overlap, random, .. }: &chain::Chain| Chain {
            best_side,
            side,
            least_overlap,
            random,
            ..Chain::zeroed()
        };
        let states = gpu.upload(&batch.iter().map(fresh).collect::<Vec<_>>())?;
        let best = gpu.upload(&joined(batch, |chain| &chain.best))?;
        let spots = gpu.upload(&joined(batch, |chain| &chain.spots))?;
        let weights = gpu.upload(&joined(batch, |chain| &chain.weights))?;
        let placed = gpu.array::<Placed>(blocks * count)?;
        let overlaps = gpu.array::<u32>(blocks * count * count)?;
        let (totals, queue) = (gpu.array::<u32>(blocks * count)?, gpu.array::<u32>(blocks * count)?);
        let bends = gpu.array::<i32>(blocks * own_bends)?;
        let argument = Course {
            sheet: sheet.addresses(),
            strips,
            chains: states.address(),
            best: best.per_block(blocks),
            spots: spots.per_block(blocks),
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
            pieces: course.sheet.pieces.len() as u64,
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
        let (best, spots, weights) = (best.read_all()?, spots.read_all()?, weights.read_all()?);
        advanced.extend(states.iter().enumerate().map(|(index, state)| chain::Chain {
            best_side: state.best_side,
            best: best[index * count..][..count].to_vec(),
            side: state.side,
            spots: spots[index * count..][..count].to_vec(),
            weights: weights[index * count * count..][..count * count].to_vec(),
            least_overlap: state.least_overlap,
            random: state.random,
        }));
    }
    Ok(advanced)
}

fn joined<T: Copy>(chains: &[chain::Chain], part: impl Fn(&chain::Chain) -> &Vec<T>) -> Vec<T> {
    chains.iter().flat_map(part).copied().collect()
}
