//! Fills several empty bins. Each is searched alone, and the tightest hands pieces to the loosest.

use rayon::prelude::*;

use super::allocator::{ANY_SCALE, Allocator, Part, least_scale};
use super::space::Bin;
use crate::bin_packer::Budget;
use crate::options::Effort;
use crate::prepare::dealing::deal;
use crate::random::Random;
use crate::refusal::Result;

/// Exchanges for each bin, at the least effort and at the others. Each costs two searches.
const FAST_EXCHANGES: f64 = 1.5;
const SLOW_EXCHANGES: f64 = 0.25;
/// The bins share the work of a greater effort, but each gets this much, or it would gain nothing.
const LEAST_SHARE: f64 = 0.06;
/// The exchanges end after this many in a row that gain nothing, as when one piece caps the scale.
const PATIENCE: u32 = 5;
/// How many of a bin's largest pieces may be swapped.
const SHAPING_PIECES: usize = 12;
/// Larger hands come out level as they are dealt.
const MOST_PIECES: usize = 3000;
/// Bins whose scales are this near have nothing to exchange.
const LEVEL: f64 = 0.002;

impl Allocator<'_> {
    /// The parts come at scales of their own, as near to each other as was found.
    pub fn fit_by_balancing(&self, hand: &[u32], bins: &[Bin], budget: Budget) -> Result<Option<Vec<Part>>> {
        let (scale, _) = self.expected_scale(hand, bins);
        let rooms: Vec<f64> =
            hand.iter().map(|&piece| self.room(piece, scale, bins[0].frame.margin)).collect();
        let hands = deal(&rooms, bins.len().min(rooms.len()), |_| &[]);
        let count = hands.len() as f64;
        let fast = Budget { effort: Effort::Fast, share: budget.share / count.sqrt(), ..budget };
        let budget = Budget { share: budget.share * (0.5 / count).max(LEAST_SHARE), ..budget };
        let fit = |(dealt, bin): (&Vec<usize>, &Bin)| {
            self.fit(&dealt.iter().map(|&index| hand[index]).collect::<Vec<_>>(), bin, fast, None)
        };
        let parts: Option<Vec<Part>> = hands.par_iter().zip(bins).map(fit).collect::<Result<_>>()?;
        let Some(mut parts) = parts else { return Ok(None) };
        self.exchange(&mut parts, fast, FAST_EXCHANGES)?;
        if self.can_try_harder(budget) {
            let again = |part: &mut Part| -> Result<()> {
                if let Some(found) = self.fit(&part.pieces, &part.bin, budget, None)?
                    && found.layout.scale > part.layout.scale
                {
                    *part = found;
                }
                Ok(())
            };
            parts.par_iter_mut().try_for_each(again)?;
            self.exchange(&mut parts, budget, SLOW_EXCHANGES)?;
        }
        Ok(Some(parts))
    }

    fn exchange(&self, parts: &mut [Part], budget: Budget, for_each_bin: f64) -> Result<()> {
        let mut failures = 0;
        let each = parts.iter().map(|part| part.pieces.len()).sum::<usize>() / parts.len();
        let steps = (for_each_bin * parts.len() as f64) as u64 + 1;
        for step in (0..steps).filter(|_| each <= MOST_PIECES) {
            let mut order: Vec<usize> = (0..parts.len()).collect();
            order.sort_by(|&a, &b| parts[a].layout.scale.total_cmp(&parts[b].layout.scale));
            let (tight, loosest) = (order[0], order[order.len() - 1]);
            let least = parts[tight].layout.scale;
            if failures == PATIENCE
                || parts[loosest].layout.scale / least <= 1.0 + LEVEL
                || self.stop.is_due()
            {
                break;
            }
            let loose = order[order.len() - 1 - failures as usize % (order.len() / 2)];
            let mut random = Random::new(budget.seed).fork(step);
            let hands = self.exchanged(&parts[tight], &parts[loose], failures > 0, &mut random);
            let budget = Budget { seed: budget.seed + ((step + 1) << 32), ..budget };
            let (one, other) = rayon::join(
                || self.fit(&hands[0], &parts[tight].bin, budget, None),
                || self.fit(&hands[1], &parts[loose].bin, budget, None),
            );
            match (one?, other?) {
                (Some(one), Some(other)) if least_scale([&one, &other]) > least => {
                    (parts[tight], parts[loose], failures) = (one, other, 0);
                }
                _ => failures += 1,
            }
        }
        Ok(())
    }

    /// The two hands, after about as much room has gone from one to the other as would level their scales.
    fn exchanged(&self, tight: &Part, loose: &Part, swaps: bool, random: &mut Random) -> [Vec<u32>; 2] {
        let (scale, margin) = (tight.layout.scale, tight.bin.frame.margin);
        let by_room = |part: &Part| {
            let mut rooms: Vec<(f64, u32)> =
                part.pieces.iter().map(|&piece| (self.room(piece, scale, margin), piece)).collect();
            rooms.sort_by(|a, b| b.0.total_cmp(&a.0));
            rooms
        };
        let (mut givers, mut takers) = (by_room(tight), by_room(loose));
        let ratio = if loose.layout.scale == ANY_SCALE { 0.0 } else { scale / loose.layout.scale };
        let mut owed = givers.iter().map(|&(room, _)| room).sum::<f64>() * (1.0 - ratio * ratio) / 2.0;

        // Small pieces only fill holes. So after a failure, one of those that shape the layout changes sides.
        if swaps || givers.iter().all(|&(room, _)| room > owed) {
            let given = (random.unit() * random.unit() * givers.len().min(SHAPING_PIECES) as f64) as usize;
            let miss = |taken: &usize| (givers[given].0 - takers[*taken].0 - owed).abs();
            let taken =
                (0..takers.len()).min_by(|a, b| miss(a).total_cmp(&miss(b))).expect("no hand is empty");
            owed -= givers[given].0 - takers[taken].0;
            std::mem::swap(&mut givers[given], &mut takers[taken]);
        }
        let mut kept = Vec::new();
        for (index, &(room, piece)) in givers.iter().enumerate() {
            if room <= owed && (index + 1 < givers.len() || !kept.is_empty()) {
                owed -= room;
                takers.push((room, piece));
            } else {
                kept.push(piece);
            }
        }
        let mut hands = [kept, takers.into_iter().map(|(_, piece)| piece).collect()];
        hands.iter_mut().for_each(|hand| hand.sort_unstable());
        hands
    }
}
