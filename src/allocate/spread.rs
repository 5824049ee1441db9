//! One group over its bins: at the largest scale, or at a fixed one in as few bins as will do.

use rayon::prelude::*;

use super::allocator::{ANY_SCALE, Allocator, Part, least_scale};
use super::pour::Poured;
use super::space::Bin;
use crate::bin_packer::Budget;
use crate::options::Effort;
use crate::refusal::Result;

/// When a part cannot be lowered to the common scale, that drops by this share, and then by twice as much.
const FIRST_RETREAT: f64 = 0.001;
const RETREATS: u32 = 10;
/// A fuller search is tried for pieces left over that take up to this share of the bins.
const HOPEFUL_SHARE: f64 = 0.45;
/// The most that the chosen effort is expected to gain in scale over the least.
const EFFORT_GAIN: f64 = 1.07;
/// Boxes that fill a bin exactly give up this share of their size, to leave room for the hair.
const EXACT_FIT_LOSS: f64 = 3e-5;
/// The share of the effort's work in a first try at a fixed scale.
const QUICK_SHARE: f64 = 0.3;
/// With more pieces, each trial of their shapes costs as much as a pack.
pub const MANY_PIECES: usize = 2000;
/// So many cover more than this share only as boxes that fit exactly.
const BRIMFUL: f64 = 0.96;

/// How hard to try at a fixed scale. Whatever fits with less care fits with more.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// Only the pieces' boxes are tried.
    Boxes,
    Quick,
    Full,
}

impl Allocator<'_> {
    /// The parts may be at different scales. `None` if nothing fits.
    pub fn fit_over(&self, hand: &[u32], bins: &[Bin], budget: Budget) -> Result<Option<Vec<Part>>> {
        if hand.is_empty() {
            return Ok(Some(Vec::new()));
        }
        if bins.iter().any(|bin| !bin.obstacles.is_empty()) {
            // Pouring deals the pieces to the bins, and gives each search a layout to beat.
            let poured = self.fit_by_pouring(hand, bins, budget)?;
            let Some(mut parts) = poured else { return Ok(None) };
            if self.is_sizeless(hand) {
                parts.iter_mut().for_each(|part| part.layout.scale = ANY_SCALE);
            }
            let budget = Budget { share: budget.share / parts.len() as f64, ..budget };
            return parts.into_par_iter().map(|part| self.refit(part, budget).map(Some)).collect();
        }
        match bins {
            [bin] => Ok(self.fit(hand, bin, budget, None)?.map(|part| vec![part])),
            _ => self.fit_by_balancing(hand, bins, budget),
        }
    }

    /// Brings all parts to the scale of the tightest, or to a little less. False if none was found.
    pub fn level(&self, parts: &mut [&mut Part], budget: Budget) -> Result<bool> {
        let least = least_scale(parts.iter().map(|part| &**part));
        let mut scale = if least == ANY_SCALE { 1.0 } else { least };
        for retreat in 0..RETREATS {
            if let Some(lowered) =
                self.lower_all(parts.iter().map(|part| &**part).collect(), scale, budget)?
            {
                parts.iter_mut().zip(lowered).for_each(|(part, lowered)| **part = lowered);
                return Ok(true);
            }
            scale *= 1.0 - FIRST_RETREAT * f64::from(1 << retreat);
            log::debug!("A bin could not be lowered, so the scale drops to {scale}");
        }
        Ok(false)
    }

    fn lower_all(&self, parts: Vec<&Part>, scale: f64, budget: Budget) -> Result<Option<Vec<Part>>> {
        let (allocator, budget) = (self.unstoppable(), Budget { effort: Effort::Fast, ..budget });
        // Every part is tried even after one fails, so that an error does not depend on timing.
        let lower = |part: &&Part| {
            if self.stop.is_overdue() && part.layout.scale > scale {
                let boxed = allocator.by_boxes().place(&part.pieces, &part.bin, scale, budget)?;
                if boxed.pieces.len() == part.pieces.len() {
                    return Ok(Some(boxed));
                }
            }
            allocator.lower(part, scale, budget)
        };
        let lowered: Vec<Option<Part>> = parts.par_iter().map(lower).collect::<Result<_>>()?;
        Ok(lowered.into_iter().collect())
    }

    /// All of `hand` at `scale`, in as few of the first `bins` as were found to do.
    pub fn at_scale(
        &self,
        hand: &[u32],
        bins: &[Bin],
        scale: f64,
        budget: Budget,
        care: Care,
    ) -> Result<Option<Vec<Part>>> {
        let Some(frame) = bins.first().map(|bin| bin.frame) else {
            return Ok(hand.is_empty().then(Vec::new));
        };
        let binful = frame.extent().element_product();
        let area: f64 = hand.iter().map(|&piece| self.pieces[piece as usize].area * scale * scale).sum();
        let fewest = (area / binful * (1.0 - 4.0 * EXACT_FIT_LOSS)).ceil().max(1.0) as usize;
        if fewest > bins.len() || frame.inner().min_element() < 0.0 {
            return Ok(hand.is_empty().then(Vec::new));
        }

        let is_brimful = hand.len() > MANY_PIECES && area > BRIMFUL * binful * bins.len() as f64;
        let care = if is_brimful && !self.packs_boxes() { Care::Boxes } else { care };
        let quick = Budget::new(Effort::Fast, QUICK_SHARE, budget.seed);
        let boxes = self.unstoppable().by_boxes();
        let tries_shapes = !self.packs_boxes() && care != Care::Boxes;
        let mut ways = Vec::from_iter(tries_shapes.then_some((*self, scale, quick)));
        ways.push((boxes, scale, quick));
        ways.extend((!self.options.snap_to_pixels).then_some((boxes, scale * (1.0 - EXACT_FIT_LOSS), quick)));
        let quick_ways = ways.len();
        let has_obstacles = bins.iter().any(|bin| !bin.obstacles.is_empty());
        if care == Care::Full && has_obstacles {
            ways.extend(self.packer.grains().iter().map(|&grain| (*self, scale, Budget { grain, ..budget })));
        }

        // `open` are the bins that a better result may use, and `excess` is the room that must go into them.
        let (mut best, mut open, mut excess) = (None, bins, f64::INFINITY);
        let is_hopeful = |open: &[Bin], excess: f64| {
            open.len() >= fewest && excess <= HOPEFUL_SHARE * binful * open.len() as f64
        };
        for (index, (allocator, scale, budget)) in ways.into_iter().enumerate() {
            if open.len() < fewest || (index >= quick_ways && !is_hopeful(open, excess)) {
                break;
            }
            let Poured { parts, loose } = allocator.pour(hand, open, scale, budget)?;
            if loose.is_empty() {
                open = &open[..bins_used(bins, &parts).saturating_sub(1)];
                excess = parts.last().map_or(0.0, |last| self.total_room(&last.pieces, scale, frame.margin));
                best = Some(parts);
            } else {
                excess = excess.min(self.total_room(&loose, scale, frame.margin));
                // A piece that no empty bin holds gains nothing from a thousand more.
                open = &open
                    [..open.len().min(bins_used(bins, &parts) + loose.len()).max(open.len().min(fewest))];
            }
        }
        if care == Care::Full && !has_obstacles && is_hopeful(open, excess) && !self.stop.is_due() {
            best = self.lowered_fit(hand, open, scale, budget)?.or(best);
        }
        if best.is_none() && care != Care::Boxes && self.stop.is_due() {
            // The stop may have cut short the only way that fits.
            return self.unstoppable().at_scale(
                hand,
                bins,
                scale,
                Budget { effort: Effort::Fast, ..budget },
                care,
            );
        }
        Ok(best)
    }

    /// Searches for the largest scale, which packs tighter than pouring does, and comes down to `scale`.
    fn lowered_fit(
        &self,
        hand: &[u32],
        bins: &[Bin],
        scale: f64,
        budget: Budget,
    ) -> Result<Option<Vec<Part>>> {
        let fast = Budget { effort: Effort::Fast, ..budget };
        let harder = self.can_try_harder(budget).then_some(budget);
        for budget in std::iter::once(fast).chain(harder) {
            let Some(parts) = self.fit_over(hand, bins, budget)? else { break };
            let reached = least_scale(&parts);
            if reached >= scale
                && let Some(lowered) = self.lower_all(parts.iter().collect(), scale, budget)?
            {
                return Ok(Some(lowered));
            }
            if reached * EFFORT_GAIN < scale {
                break;
            }
        }
        Ok(None)
    }
}

/// How many of `bins` there are up to the last that has a part.
pub fn bins_used(bins: &[Bin], parts: &[Part]) -> usize {
    parts
        .last()
        .and_then(|last| bins.iter().position(|bin| bin.tile == last.bin.tile))
        .map_or(0, |index| index + 1)
}
