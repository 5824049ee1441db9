//! The search for very many pieces, in time that grows in step with their count.
//!
//! A sample tells the scale. At that scale the few large pieces are placed first, and the rest
//! fill the board region by region, holes included.

use super::arrange::arrange;
use super::strategy::Rounds;
use crate::options::Effort;
use crate::problem::Layout;
use crate::shape::footprints::drawn::Pen;
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::insert::pass::{LARGE_CELLS, cells, place_all, with_overflow};
use crate::shape::items::{Item, scale_to_fill};
use crate::shape::squeeze::{Bodies, MOST_SQUEEZED_CORNERS, Squeeze, squeeze};

/// The pieces in the sample. More tell the scale better, and take longer.
const SAMPLE_PIECES: usize = 1500;
/// Pieces longer than this share of the sample's board are left out of it: a few would decide its size.
const SAMPLE_LENGTH: f64 = 0.15;
/// After a pass fails, the next expects at least this much more of the frame to be needed.
const RETREAT: f64 = 0.005;
/// For each effort, the gain in scale that is worth another pass.
const WORTHWHILE_GAIN: [f64; 3] = [0.015, 0.004, 0.002];
/// Beyond this many passes over all pieces, the search gives up.
const MOST_PASSES: usize = 12;

pub struct Crowd {
    /// The scale to expect.
    scale: f64,
}

impl Crowd {
    pub fn new(scale: f64) -> Self {
        Self { scale }
    }

    pub fn advance(&mut self, family: Family, items: &[Item], effort: Effort) -> Result<Option<Layout>> {
        let (context, frame) = (family.context, family.frame());
        let cells = cells(family, items, self.scale, effort);
        self.scale = family.drawable_scale(items, self.scale, cells);
        let capped = |scale: f64| {
            family.cap(items, scale).map_or(scale, |(_, cap, _)| cap * (1.0 - 4.0 / cells.min(LARGE_CELLS)))
        };

        let mut scale = capped(sampled_scale(family, items, self.scale, cells)?);
        let mut best: Option<Layout> = None;
        let mut least_failed = f64::INFINITY;
        for pass in 0..MOST_PASSES {
            if context.problem.stop.is_due() || !scale.is_normal() {
                break;
            }
            let (layout, spare) = place_all(family, items, scale, cells, true)?;
            let room = |item: &Item| item.room(scale, frame.margin);
            let shortfall = layout.loose().map(|index| room(&items[index])).sum::<f64>()
                / items.iter().map(room).sum::<f64>();
            let layout = layout
                .whole()
                .map_or_else(|| with_overflow(family, items, &layout, cells), |whole| Ok(Some(whole)))?;
            log::debug!(
                "A pass left out {shortfall:.4} of the room, with {spare:.4} spare, at scale {scale}"
            );
            let used = match &layout {
                Some(_) if shortfall > 0.0 => 1.0 + shortfall,
                Some(_) => 1.0 - spare,
                None => 1.0 + shortfall.min(0.1) + RETREAT * (1 + pass * pass) as f64,
            };
            if layout.is_none() {
                least_failed = scale;
            }
            best = [best, layout].into_iter().flatten().max_by(|a, b| a.scale.total_cmp(&b.scale));
            scale = capped(family.rescaled(items, scale, cells, used));
            if let Some(best) = &best {
                scale = scale.min(best.scale.midpoint(least_failed));
            }
            let worthwhile = WORTHWHILE_GAIN[effort as usize] * (1 + pass) as f64;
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
        Ok(squeeze(&bodies, frame, best.clone(), plan, context.problem.stop)
            .and_then(|squeezed| squeezed.whole())
            .filter(|squeezed| squeezed.scale > best.scale)
            .or(Some(best)))
    }
}

/// The scale at which all items would fill the frame as densely as a sample of the small ones does.
fn sampled_scale(family: Family, items: &[Item], scale: f64, cells: f64) -> Result<f64> {
    let (context, frame) = (family.context, family.frame());

    let stride = items.len() / SAMPLE_PIECES;
    let longest = SAMPLE_LENGTH * (frame.extent().element_product() / stride as f64).sqrt() / scale;
    let sample: Vec<Item> =
        items.iter().filter(|item| item.length < longest).step_by(stride).copied().collect();
    if sample.is_empty() {
        return Ok(scale);
    }

    let drawn = family.draw(&sample, Pen::new(frame, scale, cells), 1)?;
    let cell_px = frame.extent().max_element() / cells;
    let room = |items: &[Item], gap: f64| items.iter().map(|item| item.room(scale, gap)).sum::<f64>();
    let usual_gap = frame.margin + 3.0 * cell_px;
    let side = cells * (room(&sample, usual_gap) / frame.extent().element_product()).sqrt();
    let found =
        arrange(context, &sample, &drawn, side as i32, Rounds { count: 2, attempts: 2 }, family.random())?;
    let Some(found) = found.filter(|found| found.side > drawn.least_side) else { return Ok(scale) };
    // Waste lies along outlines. So the gap that explains the sample's board holds for larger pieces too.
    let taken = drawn.proportions.board(found.side).as_dvec2().element_product() * cell_px * cell_px;
    let gap = (0..20).fold(usual_gap, |gap, _| {
        gap * ((taken - room(&sample, 0.0)) / (room(&sample, gap) - room(&sample, 0.0))).sqrt()
    });
    Ok(scale_to_fill(items, gap, frame.extent().element_product()))
}
