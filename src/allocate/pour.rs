//! Pours pieces into bins at one scale: what a bin refuses goes on to the next.

use glam::{DVec2, DVec3, Vec2Swizzles};

use super::allocator::{Allocator, Part};
use super::scale::{Trial, largest_scale};
use super::space::Bin;
use crate::bin_packer::Budget;
use crate::options::Effort;
use crate::problem::Turns;
use crate::refusal::Result;

/// The share of the free area that a typical layout takes, margins and all: alone, and among obstacles.
const TYPICAL_SHARES: [f64; 2] = [0.8, 0.68];
/// A piece that spans the frame needs about this share of its scale to fit the grid as well.
const GRID_LOSS: f64 = 0.99;
/// The share of the effort's work in one trial of a scale.
const TRIAL_SHARE: f64 = 0.1;
/// When time is up, the first trial is at this share of the typical scale.
const HASTY_SHARE: f64 = 0.9;

pub struct Poured {
    pub parts: Vec<Part>,
    pub loose: Vec<u32>,
}

impl Allocator<'_> {
    pub fn pour(&self, hand: &[u32], bins: &[Bin], scale: f64, budget: Budget) -> Result<Poured> {
        let mut poured = Poured { parts: Vec::new(), loose: hand.to_vec() };
        for bin in bins {
            if poured.loose.is_empty() {
                break;
            }
            let part = self.place(&self.offer(&poured.loose, bin, scale), bin, scale, budget)?;
            if part.pieces.is_empty() && bin.obstacles.is_empty() {
                break;
            }
            poured.loose.retain(|piece| part.pieces.binary_search(piece).is_err());
            poured.parts.extend((!part.pieces.is_empty()).then_some(part));
        }
        Ok(poured)
    }

    /// No more than about two binfuls, in order: the largest pieces, and an even sample for their holes.
    fn offer(&self, loose: &[u32], bin: &Bin, scale: f64) -> Vec<u32> {
        let mut rooms: Vec<(f64, u32)> =
            loose.iter().map(|&piece| (self.room(piece, scale, bin.frame.margin), piece)).collect();
        rooms.sort_by(|a, b| b.0.total_cmp(&a.0));
        let binful = bin.frame.extent().element_product().max(1.0);
        let mut sum = 0.0;
        let is_needed = |&&(room, _): &&(f64, u32)| {
            sum += room;
            sum - room < binful
        };
        let largest = rooms.iter().take_while(is_needed).count();
        let (largest, rest) = rooms.split_at(largest);
        let stride = (rest.iter().map(|&(room, _)| room).sum::<f64>() / binful).ceil().max(1.0);
        let mut offered: Vec<u32> =
            largest.iter().chain(rest.iter().step_by(stride as usize)).map(|&(_, piece)| piece).collect();
        offered.sort_unstable();
        offered
    }

    /// The scale at which `hand` takes a typical share of `bins`, however large its pieces are.
    pub fn typical_scale(&self, hand: &[u32], bins: &[Bin]) -> f64 {
        let frame = bins[0].frame;
        let share = |bin: &Bin| TYPICAL_SHARES[usize::from(!bin.obstacles.is_empty())];
        let free: f64 = bins.iter().map(|bin| share(bin) * bin.free_area()).sum();
        let terms = hand.iter().map(|&piece| DVec3::from(self.room_terms(piece, frame.margin)));
        let [constant, linear, square] = terms.sum::<DVec3>().into();
        let spare = (free - constant).max(0.1 * free);
        2.0 * spare / (linear + (linear * linear + 4.0 * square * spare).sqrt())
    }

    /// The scale of a typical layout of `hand` in `bins`, and one that no layout can pass.
    pub fn expected_scale(&self, hand: &[u32], bins: &[Bin]) -> (f64, f64) {
        let (typical, inner, turns) =
            (self.typical_scale(hand, bins), bins[0].frame.inner(), self.options.turns());
        // How large a piece can be alone: upright, and at any angle that it may take.
        let alone = |&piece: &u32| {
            let piece = &self.pieces[piece as usize];
            let (size, turns) = (piece.bounds(DVec2::X).size(), piece.allowed(turns));
            let turned = if turns.allows(90.0) { (inner / size.yx()).min_element() } else { 0.0 };
            let upright = (inner / size).min_element().max(turned);
            let only_quarters = matches!(turns, Turns::Step(step) if step % 90.0 == 0.0);
            DVec2::new(upright, if only_quarters { upright } else { inner.length() / size.max_element() })
        };
        let [upright, limit] = hand.iter().map(alone).fold(DVec2::INFINITY, DVec2::min).into();
        if limit.is_finite() { (typical.min(upright * GRID_LOSS), limit) } else { (1.0, 1.0) }
    }

    /// The largest scale found at which pouring leaves nothing over.
    pub fn fit_by_pouring(&self, hand: &[u32], bins: &[Bin], budget: Budget) -> Result<Option<Vec<Part>>> {
        let found = self.poured_by_efforts(hand, bins, budget)?;
        if found.is_some() {
            return Ok(found);
        }
        // Boxes are the quickest way to a first layout, and find gaps that are too narrow for a grid.
        for allocator in [self.by_boxes()].into_iter().chain(self.stop.is_overdue().then_some(*self)) {
            let (guess, _) = allocator.expected_scale(hand, bins);
            let trial =
                |scale| allocator.unstoppable().trial(hand, bins, scale, Budget::new(Effort::Fast, 0.0, 0));
            if let Some((_, parts)) = largest_scale(None, HASTY_SHARE * guess, guess, 1.0, trial)? {
                return Ok(Some(parts));
            }
        }
        Ok(None)
    }

    fn trial(&self, hand: &[u32], bins: &[Bin], scale: f64, budget: Budget) -> Result<Trial<Vec<Part>>> {
        let Poured { parts, loose } = self.pour(hand, bins, scale, budget)?;
        let room = |hand: &[u32]| self.total_room(hand, scale, bins[0].frame.margin);
        Ok(if loose.is_empty() { Trial::Fits(parts) } else { Trial::LeavesOut(room(&loose) / room(hand)) })
    }

    /// Each effort goes on from the last.
    fn poured_by_efforts(&self, hand: &[u32], bins: &[Bin], budget: Budget) -> Result<Option<Vec<Part>>> {
        let (mut guess, limit) = self.expected_scale(hand, bins);
        let mut best: Option<(f64, Vec<Part>)> = None;
        let greatest = budget.effort.min(self.packer.greatest_effort());
        for effort in Effort::ALL.into_iter().filter(|&effort| effort <= greatest) {
            let tolerance = self.packer.scale_tolerance(effort);
            let (mut seed, mut has_layout) = (budget.seed, best.is_some());
            let trial = |scale: f64| {
                if self.stop.is_overdue() || (has_layout && self.stop.is_due()) {
                    return Ok(Trial::Stopped);
                }
                seed += 1 << 32;
                let trial =
                    self.trial(hand, bins, scale, Budget::new(effort, budget.share * TRIAL_SHARE, seed))?;
                has_layout |= matches!(trial, Trial::Fits(_));
                Ok(trial)
            };
            best = largest_scale(best, guess, limit, tolerance, trial)?;
            let Some((scale, _)) = best.as_ref().filter(|(scale, _)| *scale < limit * GRID_LOSS) else {
                break;
            };
            guess = scale * (1.0 + tolerance);
        }
        Ok(best.map(|(_, parts)| parts))
    }
}
