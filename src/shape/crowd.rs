//! The search for very many pieces, in time that grows in step with their count.
//!
//! A sample tells the scale. At that scale the few large pieces are placed first, and the rest
//! fill the board region by region, holes included.

use super::arrange::{Rounds, arrange};
use super::draft::Pen;
use super::family::Family;
use super::fill::{Filled, Filling, fill};
use super::job::chosen;
use super::squeeze::{Bodies, Squeeze, squeeze};
use super::stock::Item;
use crate::error::Result;
use crate::model::Layout;
use crate::options::Effort;

/// Above this count, one attempt on the whole board takes too long.
pub const LEAST_PIECES: usize = 6000;
/// Smaller regions are quicker, and lose more along their edges.
pub const REGION_CELLS: i32 = 1536;
/// Cells across a piece of the mean area, for each effort.
const FAST_PIECE_CELLS: f64 = 30.0;
const BALANCED_PIECE_CELLS: f64 = 50.0;
const BEST_PIECE_CELLS: f64 = 80.0;
/// Footprints count cells in 16 bits.
const MOST_CELLS: f64 = 60_000.0;
/// A piece longer than this share of a region is placed before the regions are filled.
const LARGE: f64 = 0.4;
/// The large pieces' grid has at most this many cells.
const LARGE_CELLS: f64 = 6144.0;
/// The sample is this many pieces, or a region's worth.
const SAMPLE_PIECES: usize = 2000;
/// Each pass aims this share below the scale that it expects to fill the board, since a miss costs a pass.
const CAUTION: f64 = 0.002;
const MOST_PASSES: usize = 12;
/// Squeezing needs about a kilobyte for each corner.
const MOST_SQUEEZED_CORNERS: usize = 1_500_000;

pub struct Crowd {
    /// The scale to expect.
    scale: f64,
}

impl Crowd {
    pub fn new(scale: f64) -> Self {
        Self { scale }
    }

    pub fn advance(&mut self, family: Family, items: &[Item], effort: Effort) -> Result<Option<Layout>> {
        let (job, frame) = (family.job, family.frame());
        let piece_px = (frame.extent().element_product() / items.len() as f64).sqrt();
        let piece_cells = [FAST_PIECE_CELLS, BALANCED_PIECE_CELLS, BEST_PIECE_CELLS][effort as usize];
        let cells = (frame.extent().max_element() / piece_px * piece_cells).min(MOST_CELLS);
        let cells = f64::from(chosen(job.options.grid_resolution, cells as u32));
        let capped = |scale: f64| {
            family.cap(items, scale).map_or(scale, |(_, cap, _)| cap * (1.0 - 4.0 / cells.min(LARGE_CELLS)))
        };

        let mut scale = capped(sampled_scale(family, items, self.scale, cells)?);
        let mut best: Option<Layout> = None;
        for pass in 0..MOST_PASSES {
            if job.problem.stop.is_due() || !scale.is_normal() {
                break;
            }
            let filled = place_all(family, items, scale, cells)?;
            let room = |item: &Item| item.room(scale, frame.margin);
            let refused = items.iter().zip(&filled.placements).filter(|(_, placement)| placement.is_none());
            let shortfall =
                refused.map(|(item, _)| room(item)).sum::<f64>() / items.iter().map(room).sum::<f64>();
            let used = match filled.placements.into_iter().collect() {
                Some(placements) => {
                    best = Some(Layout { scale, placements });
                    1.0 - filled.spare
                }
                None => 1.0 + shortfall.min(0.2) + CAUTION * (pass * pass) as f64,
            };
            scale = capped(family.rescaled(items, scale, cells, used) * (1.0 - CAUTION));
            let worthwhile = [0.01, 0.003, 0.001][effort as usize] * (1 + pass) as f64;
            if best.as_ref().is_some_and(|best| scale < best.scale * (1.0 + worthwhile)) {
                break;
            }
        }
        let Some(best) = best else { return Ok(None) };
        self.scale = best.scale;
        let corners: usize = items.iter().map(|item| item.piece.outline.points.len()).sum();
        if effort == Effort::Fast || corners > MOST_SQUEEZED_CORNERS {
            return Ok(Some(best));
        }
        let cushion = frame.size.max_element() / cells / 2.0;
        let plan = Squeeze {
            cushion,
            soft_steps: if effort == Effort::Best { 40 } else { 8 },
            may_turn: family.turns_freely(),
        };
        let bodies = Bodies::new(items.iter().map(|item| item.piece), frame, best.scale);
        Ok(squeeze(&bodies, frame, best.clone(), plan, job.problem.stop).or(Some(best)))
    }
}

fn is_large(family: Family, item: &Item, scale: f64, cells: f64) -> bool {
    let cell_px = family.frame().extent().max_element() / cells;
    let region_px = (f64::from(REGION_CELLS) * cell_px).min(family.frame().inner().min_element());
    item.length * scale > LARGE * region_px
}

/// The scale at which all items would fill the frame as densely as a sample of the small ones does.
fn sampled_scale(family: Family, items: &[Item], scale: f64, cells: f64) -> Result<f64> {
    let (job, frame) = (family.job, family.frame());
    let room = |items: &[Item]| items.iter().map(|item| item.room(scale, frame.margin)).sum::<f64>();
    let small = items.iter().filter(|item| !is_large(family, item, scale, cells));
    let stride = items.len() / SAMPLE_PIECES;
    let sample: Vec<Item> = small.skip(stride / 2).step_by(stride).cloned().collect();
    if sample.is_empty() {
        return Ok(scale);
    }
    let share = room(&sample) / room(items);
    let draft = family.draft(&sample, Pen::new(frame, scale, cells), 1)?;
    let side = cells * share.sqrt();
    let found = arrange(job, &draft, side as i32, Rounds { count: 3, attempts: 2 }, family.random())?;
    let ratio =
        found.filter(|found| found.side > draft.least_side).map_or(1.0, |found| f64::from(found.side) / side);
    Ok(family.rescaled(items, scale, cells, ratio * ratio))
}

/// One pass at `scale`. The placements are in the items' order.
fn place_all(family: Family, items: &[Item], scale: f64, cells: f64) -> Result<Filled> {
    let (large, small): (Vec<&Item>, Vec<&Item>) =
        items.iter().partition(|item| is_large(family, item, scale, cells));
    let mut layout = Layout { scale, placements: Vec::new() };
    let coarse =
        Filling { cells: cells.min(LARGE_CELLS), region_cells: i16::MAX.into(), spread: family.spread(2) };
    let first = fill(family.job, &[], &layout, &large, coarse)?.placements;
    let then = if first.iter().all(Option::is_some) {
        layout.placements.extend(first.iter().flatten());
        let large: Vec<Item> = large.into_iter().cloned().collect();
        fill(
            family.job,
            &large,
            &layout,
            &small,
            Filling { cells, region_cells: REGION_CELLS, spread: family.spread(1) },
        )?
    } else {
        Filled { placements: vec![None; small.len()], spare: 0.0 }
    };
    let mut parts = [then.placements.into_iter(), first.into_iter()];
    let placements =
        items.iter().map(|item| parts[usize::from(is_large(family, item, scale, cells))].next().flatten());
    Ok(Filled { placements: placements.collect(), spare: then.spare })
}
