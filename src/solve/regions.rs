//! Cuts tiles into one rectangle for each group, and moves the cuts until the groups' scales agree.

use glam::DVec2;
use rayon::prelude::*;

use super::balance::deal;
use super::packer::Packer;
use crate::error::Result;
use crate::geometry::Bounds;
use crate::space::Bin;

/// Each round packs every group again.
const ROUNDS: u32 = 7;
/// A region grows by this power of what its scale lacks. At 2 it would overshoot as often as not.
const RESPONSE: f64 = 1.4;
/// The most that a region grows or shrinks in one round.
const MOST_CHANGE: f64 = 3.0;

/// A group's claim on its tile, at first and now.
#[derive(Clone, Copy)]
struct Need {
    hand: usize,
    first: f64,
    now: f64,
}

impl Packer<'_> {
    /// A bin for each of `hands`, none of which is empty. `scale_in` tells the scale that a hand reaches.
    pub fn regions(
        &self,
        hands: &[&[u32]],
        tiles: &[Bin],
        scale_in: impl Fn(&[u32], &Bin) -> Result<f64> + Sync,
    ) -> Result<Vec<Bin>> {
        let (scale, _) = self.expected_scale(&hands.concat(), tiles);
        let rooms: Vec<f64> =
            hands.iter().map(|hand| self.total_room(hand, scale, tiles[0].frame.margin).max(1.0)).collect();
        let found = deal(&rooms, tiles.len()).into_iter().zip(tiles).map(|(dealt, tile)| {
            let mut needs: Vec<Need> =
                dealt.iter().map(|&hand| Need { hand, first: rooms[hand], now: rooms[hand] }).collect();
            needs.sort_by(|a, b| b.first.total_cmp(&a.first));
            let bins = self.settled(&mut needs, tile, |hand, bin| scale_in(hands[hand], bin))?;
            Ok(needs.iter().map(|need| need.hand).zip(bins).collect::<Vec<_>>())
        });
        let mut found = found.collect::<Result<Vec<_>>>()?.concat();
        found.sort_by_key(|&(hand, _)| hand);
        Ok(found.into_iter().map(|(_, bin)| bin).collect())
    }

    fn settled(
        &self,
        needs: &mut [Need],
        tile: &Bin,
        scale_in: impl Fn(usize, &Bin) -> Result<f64> + Sync,
    ) -> Result<Vec<Bin>> {
        let frame = tile.frame;
        let mut best = (f64::NEG_INFINITY, Vec::new());
        for _ in 0..ROUNDS {
            let mut areas = Vec::new();
            let min = DVec2::splat(frame.border);
            cut(needs, frame.extent(), Bounds { min, max: min + frame.extent() }, &mut areas);
            let bins: Vec<Bin> = areas
                .iter()
                .map(|area| tile.part(Bounds { max: area.max - frame.margin, ..*area }))
                .collect();
            if needs.len() == 1 {
                return Ok(bins);
            }
            let scales: Vec<f64> = needs
                .par_iter()
                .zip(&bins)
                .map(|(need, bin)| scale_in(need.hand, bin))
                .collect::<Result<_>>()?;
            let mut sorted = scales.clone();
            sorted.sort_by(f64::total_cmp);
            if sorted[0] > best.0 {
                best = (sorted[0], bins);
            }
            if best.0 > 0.0 && self.stop.is_due() {
                break;
            }
            let middle = sorted[sorted.len() / 2];
            for (need, scale) in needs.iter_mut().zip(scales) {
                let change = if scale > 0.0 { libm::pow(middle / scale, RESPONSE) } else { MOST_CHANGE };
                need.now *= change.clamp(1.0 / MOST_CHANGE, MOST_CHANGE);
            }
        }
        Ok(best.1)
    }
}

/// Halves the groups and the longer side, again and again. The first needs decide which way each cut
/// runs, in a space of `first_size`, so that later rounds only slide the cuts.
fn cut(needs: &[Need], first_size: DVec2, area: Bounds, areas: &mut Vec<Bounds>) {
    if needs.len() == 1 {
        return areas.push(area);
    }
    let total = needs.iter().map(|need| DVec2::new(need.first, need.now)).sum::<DVec2>();
    let mut low = DVec2::ZERO;
    let mut count = 0;
    while count == 0 || (count + 1 < needs.len() && low.x + needs[count].first / 2.0 < total.x / 2.0) {
        low += DVec2::new(needs[count].first, needs[count].now);
        count += 1;
    }
    let (axis, [first_share, share]) = (usize::from(first_size.y > first_size.x), (low / total).into());
    let (mut lower, mut upper, mut sizes) = (area, area, [first_size; 2]);
    lower.max[axis] = area.min[axis] + area.size()[axis] * share;
    upper.min[axis] = lower.max[axis];
    sizes[0][axis] *= first_share;
    sizes[1][axis] *= 1.0 - first_share;
    cut(&needs[..count], sizes[0], lower, areas);
    cut(&needs[count..], sizes[1], upper, areas);
}
