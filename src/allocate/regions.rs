//! Gives each group one rectangle of a tile.
//!
//! The tile is first cut up, and the cuts move until the groups' scales agree. Where long pieces leave
//! those regions half empty, it is better to pack the boxes that the groups turned out to need.

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use super::allocator::{ANY_SCALE, Allocator, Part};
use super::clusters::Table;
use super::space::Bin;
use crate::boxes;
use crate::geometry::{Bounds, Outline};
use crate::options::StripMethod;
use crate::prepare::canvas::{Canvas, Claim};
use crate::prepare::dealing::deal;
use crate::problem::{Frame, Piece, Problem, Turns};
use crate::refusal::Result;

/// Each round packs every group again.
const CUTTING_ROUNDS: u32 = 6;
const BOXING_ROUNDS: u32 = 3;
/// Boxes get this share more than they need, since the next search may lay a group differently.
const SPARE: f64 = 0.01;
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

/// A region for each group of a tile, and how the group lay in it, if it fitted.
struct Round {
    bins: Vec<Bin>,
    parts: Vec<Option<Part>>,
}

impl Round {
    fn scales(&self) -> impl Iterator<Item = f64> {
        self.parts.iter().map(|part| part.as_ref().map_or(0.0, |part| part.layout.scale))
    }

    fn least_scale(&self) -> f64 {
        self.scales().fold(ANY_SCALE, f64::min)
    }
}

/// The tiles that are not full, or all if each is.
pub fn with_room(mut tiles: Vec<Bin>) -> Vec<Bin> {
    if !tiles.iter().all(Bin::is_full) {
        tiles.retain(|tile| !tile.is_full());
    }
    tiles
}

impl Allocator<'_> {
    /// The groups that have pieces to move, dealt to the `tiles` that they may take.
    pub fn tables<'c>(&self, canvas: &'c Canvas, tiles: &[Bin]) -> Vec<Table<'c>> {
        let moving: Vec<(usize, &Claim)> =
            canvas.claims.iter().enumerate().filter(|(_, claim)| !claim.pieces.is_empty()).collect();
        let rooms = self.rooms(&moving.iter().map(|(_, claim)| &claim.pieces[..]).collect::<Vec<_>>(), tiles);
        let given = |(_, claim): &(usize, &Claim)| {
            (0..tiles.len()).filter(|&bin| claim.tiles.contains(&tiles[bin].tile)).collect()
        };
        let given: Vec<Vec<usize>> = moving.iter().map(given).collect();
        let seated =
            |dealt: Vec<usize>| dealt.iter().map(|&at| (moving[at].0, &moving[at].1.pieces[..])).collect();
        let tables = tiles.iter().zip(deal(&rooms, tiles.len(), |at| &given[at]));
        tables
            .filter(|(_, dealt)| !dealt.is_empty())
            .map(|(tile, dealt)| (tile.clone(), seated(dealt)))
            .collect()
    }

    fn rooms(&self, hands: &[&[u32]], tiles: &[Bin]) -> Vec<f64> {
        let (scale, _) = self.expected_scale(&hands.concat(), tiles);
        hands.iter().map(|hand| self.total_room(hand, scale, tiles[0].frame.margin).max(1.0)).collect()
    }

    /// Each group's region, or none if nothing of it moves. `fit` packs a hand into a region.
    pub fn regions(
        &self,
        canvas: &Canvas,
        tiles: &[Bin],
        fit: impl Fn(&[u32], &Bin) -> Result<Option<Part>> + Sync,
    ) -> Result<Vec<Vec<Bin>>> {
        let hands: Vec<&[u32]> = canvas.claims.iter().map(|claim| &claim.pieces[..]).collect();
        let (rooms, mut regions) = (self.rooms(&hands, tiles), vec![Vec::new(); hands.len()]);
        for (tile, seated) in &self.tables(canvas, tiles) {
            let mut needs: Vec<Need> =
                seated.iter().map(|&(hand, _)| Need { hand, first: rooms[hand], now: rooms[hand] }).collect();
            needs.sort_by(|a, b| b.first.total_cmp(&a.first));
            let order: Vec<&[u32]> = needs.iter().map(|need| hands[need.hand]).collect();
            let try_bins = |bins: Vec<Bin>| {
                let parts =
                    order.par_iter().zip(&bins).map(|(hand, bin)| fit(hand, bin)).collect::<Result<_>>()?;
                Ok(Round { bins, parts })
            };
            let mut best = self.settled(&mut needs.clone(), tile, try_bins)?;
            // Cuts know nothing of obstacles, so they are also tried where there are none.
            if needs.len() > 1
                && !tile.obstacles.is_empty()
                && let Some(free) = boxes::largest_free(&tile.frame, &tile.obstacles)
            {
                let clear = Bin { obstacles: Arc::default(), ..tile.part(free) };
                let aside = self.settled(&mut needs, &clear, try_bins)?;
                if aside.least_scale() > best.least_scale() {
                    best = aside;
                }
            }
            needs.iter().zip(best.bins).for_each(|(need, bin)| regions[need.hand].push(bin));
        }
        Ok(regions)
    }

    fn settled(
        &self,
        needs: &mut [Need],
        tile: &Bin,
        try_bins: impl Fn(Vec<Bin>) -> Result<Round>,
    ) -> Result<Round> {
        let frame = tile.frame;
        let cut_up = |needs: &[Need]| {
            let (mut areas, min) = (Vec::new(), DVec2::splat(frame.border));
            cut(needs, frame.extent(), Bounds { min, max: min + frame.extent() }, &mut areas);
            areas.iter().map(|area| tile.part(Bounds { max: area.max - frame.margin, ..*area })).collect()
        };
        if needs.len() == 1 {
            return Ok(Round { bins: cut_up(needs), parts: Vec::new() });
        }
        let mut rounds: Vec<Round> = Vec::new();
        let best = |rounds: &[Round]| {
            (0..rounds.len()).min_by(|&a, &b| rounds[b].least_scale().total_cmp(&rounds[a].least_scale()))
        };
        for _ in 0..CUTTING_ROUNDS {
            let round = try_bins(cut_up(needs))?;
            let mut sorted: Vec<f64> = round.scales().collect();
            sorted.sort_by(f64::total_cmp);
            for (need, scale) in needs.iter_mut().zip(round.scales()) {
                let change = if scale > 0.0 {
                    libm::pow(sorted[sorted.len() / 2] / scale, RESPONSE)
                } else {
                    MOST_CHANGE
                };
                need.now *= change.clamp(1.0 / MOST_CHANGE, MOST_CHANGE);
            }
            rounds.push(round);
            if sorted[0] > 0.0 && self.stop.is_due() {
                break;
            }
        }
        for _ in (0..BOXING_ROUNDS).take_while(|_| tile.obstacles.is_empty() && !self.stop.is_due()) {
            let Some(bins) = self.boxed(&rounds, tile) else { break };
            rounds.push(try_bins(bins)?);
        }
        let best = best(&rounds).expect("there was a round");
        Ok(rounds.swap_remove(best))
    }

    /// Regions from a packing of the smallest box that each group took in any round.
    fn boxed(&self, rounds: &[Round], tile: &Bin) -> Option<Vec<Bin>> {
        let as_box = |part: &Part| {
            let size = part.bounds(self.pieces).size() / part.layout.scale;
            let outline = Outline::of_box(Bounds { min: -size / 2.0, max: size / 2.0 });
            Piece {
                locked: part.pieces.iter().any(|&piece| self.pieces[piece as usize].locked),
                ..Piece::new(outline, size.element_product())
            }
        };
        let smallest = |group: usize| {
            let parts = rounds
                .iter()
                .filter_map(|round| round.parts[group].as_ref())
                .filter(|part| part.layout.scale < ANY_SCALE);
            parts.map(as_box).min_by(|a, b| a.area.total_cmp(&b.area))
        };
        let pieces: Vec<Piece> = (0..rounds[0].bins.len()).map(smallest).collect::<Option<_>>()?;
        let turns = Turns::Step(if self.options.turns().allows(90.0) { 90.0 } else { 360.0 });
        let spare = SPARE * tile.frame.inner().min_element() / (pieces.len() as f64).sqrt();
        let frame = Frame {
            margin: tile.frame.margin + spare,
            border: tile.frame.border + spare / 2.0,
            ..tile.frame
        };
        let layout =
            boxes::pack_in_strip(&Problem::new(&pieces, frame, turns, self.stop), StripMethod::Best)?;
        let region = |(piece, placement): (&Piece, _)| {
            let Bounds { min, max } = piece.placed_bounds(placement, layout.scale);
            tile.part(Bounds { min: min - spare / 2.0, max: max + spare / 2.0 })
        };
        Some(pieces.iter().zip(&layout.placements).map(region).collect())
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
