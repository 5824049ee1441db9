//! Finds the islands that already lie on one another.

use std::cell::OnceCell;
use std::f64::consts::SQRT_2;

use glam::{DAffine2, DVec2, IVec2};
use rayon::prelude::*;

use super::island::{Lying, Stack};
use super::overlapping::join_overlapping;
use super::pool::{Pool, Verdict};
use super::region::Region;
use super::{AREA_DOUBT, by_class};

/// Outlines match if they are within half a texel,
const MATCH_PX: f64 = 0.5;
/// and within this share of their size. More would stack the neighbours in a layout that is tiny.
const MATCH_SHARE: f64 = 0.03;
/// Allows for sizes that measure a little differently once they are turned and rounded.
const SHARE_AFTER_PACKING: f64 = 1.05;
/// Islands overlap if one reaches this share of the smaller's size into the other. Less is touching.
const OVERLAP_SHARE: f64 = 1e-4;

/// Which islands are a stack.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Outlines match within this share of their size, kept between these two lengths.
    share: f64,
    least_px: f64,
    most_px: f64,
    added_px: f64,
    /// Islands also stack if one reaches this share of the smaller's size into the other.
    overlap_share: Option<f64>,
}

impl Rule {
    pub fn for_packing(overlapping: bool) -> Self {
        let overlap_share = overlapping.then_some(OVERLAP_SHARE);
        Self { share: MATCH_SHARE, least_px: 0.0, most_px: MATCH_PX, added_px: 0.0, overlap_share }
    }

    /// Finds again every stack that a pack made, though that has scaled it and a file has then rounded it
    /// by `slack_px`. `tolerance` is that of [`super::similar`], if that made stacks too.
    pub fn after_packing(overlapping: bool, tolerance: Option<f64>, slack_px: f64) -> Self {
        Self {
            // Two members may differ from the one that they were laid on in opposite ways.
            share: MATCH_SHARE * SHARE_AFTER_PACKING + 2.0 * tolerance.unwrap_or(0.0),
            least_px: 2.0 * slack_px,
            most_px: f64::INFINITY,
            // Each may also have been snapped to a pixel.
            added_px: tolerance.map_or(0.0, |_| SQRT_2),
            overlap_share: overlapping.then_some(OVERLAP_SHARE / 2.0),
        }
    }

    fn reach(&self, island: &Lying) -> f64 {
        // Far below the rounding of float32, and far above that of the sums here.
        let least = self.least_px.max(island.rounding() / 1024.0);
        (self.share * island.size()).max(least).min(self.most_px) + self.added_px
    }
}

/// The stacks of two or more among `islands`. The first member of each is the nearest to tile 1001.
///
/// Islands stack if their outlines match, in one tile or whole tiles apart. With `overlapping`, they
/// also do if they share area.
pub fn lying(islands: &[Lying], tile_px: DVec2, overlapping: bool) -> Vec<Stack> {
    lying_by(islands, tile_px, Rule::for_packing(overlapping))
}

pub fn lying_by(islands: &[Lying], tile_px: DVec2, rule: Rule) -> Vec<Stack> {
    let of_class = |class: Vec<usize>| {
        let stacks = matching(islands, &class, tile_px, rule);
        match rule.overlap_share {
            Some(share) => join_overlapping(islands, stacks, share),
            None => stacks,
        }
    };
    let classes = by_class(0..islands.len(), |island| islands[island].class);
    let mut stacks: Vec<Stack> =
        classes.into_par_iter().flat_map_iter(of_class).filter(|stack| stack.len() > 1).collect();
    for stack in &mut stacks {
        stack.sort_unstable_by_key(|&(island, _)| island);
        let away = |at: &usize| {
            let tile = islands[stack[*at].0].tile(tile_px);
            (tile.abs().element_sum(), tile.min_element() < 0)
        };
        let first = (0..stack.len()).min_by_key(away).unwrap_or(0);
        stack[..=first].rotate_right(1);
        let home = stack[0].1;
        stack.iter_mut().for_each(|(_, tiles)| *tiles -= home);
    }
    stacks.sort_unstable_by_key(|stack| stack[0].0);
    stacks
}

/// Puts each island of `class` in a stack, if only of one.
fn matching(islands: &[Lying], class: &[usize], tile_px: DVec2, rule: Rule) -> Vec<Stack> {
    let measures = class.iter().map(|&index| {
        let island = &islands[index];
        island.measures(island.tile(tile_px).as_dvec2() * tile_px, island.rounding().min(MATCH_PX), 0.0)
    });
    let mut pool = Pool::new(measures.collect());
    let mut stacks = Vec::new();
    for (at, &index) in class.iter().enumerate() {
        if !pool.take(at) {
            continue;
        }
        let first = First::new(&islands[index], rule);
        let mut stack = vec![(index, IVec2::ZERO)];
        let rounding = first.island.rounding().min(MATCH_PX);
        for tile in first.tiles(tile_px) {
            // Exact copies come first, as the wider search may give up in a crowd of near misses.
            for (reach, doubt) in [(rounding, 0.0), (first.reach.max(rounding), AREA_DOUBT)] {
                pool.take_all(&first.island.measures(tile.as_dvec2() * tile_px, reach, doubt), |at| {
                    let other = &islands[class[at]];
                    let tiles = other.tile(tile_px) - tile;
                    let may_match = tiles == IVec2::ZERO || !(first.island.tiled || other.tiled);
                    let matches = may_match && first.matches(other, tiles.as_dvec2() * tile_px);
                    stack.extend(matches.then_some((class[at], tiles)));
                    if matches { Verdict::Alike } else { Verdict::Unlike(may_match.into()) }
                });
            }
        }
        stacks.push(stack);
    }
    stacks
}

/// The island that a stack is gathered around.
struct First<'a> {
    island: &'a Lying<'a>,
    rule: Rule,
    reach: f64,
    region: OnceCell<Region>,
}

impl<'a> First<'a> {
    fn new(island: &'a Lying, rule: Rule) -> Self {
        Self { island, rule, reach: rule.reach(island), region: OnceCell::new() }
    }

    /// Its own tile, and those that the centre of a match could be in.
    fn tiles(&self, tile_px: DVec2) -> impl Iterator<Item = IVec2> {
        let tile_at =
            |step: f64| Lying { centre_px: self.island.centre_px + step, ..*self.island }.tile(tile_px);
        let (home, doubt) = (tile_at(0.0), self.reach + 2.0 * MATCH_PX);
        let (low, high) = (tile_at(-doubt).max(home - 1), tile_at(doubt).min(home + 1));
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
    }

    /// Whether `other` lies on this island, once it is moved back by the whole tiles of `away_px`.
    fn matches(&self, other: &Lying, away_px: DVec2) -> bool {
        let (first, rule) = (self.island, self.rule);
        let shift = other.centre_px - away_px - first.centre_px;
        if shift == DVec2::ZERO && other.piece.outline == first.piece.outline {
            return true;
        }
        let rounding = if away_px == DVec2::ZERO { 0.0 } else { first.rounding() + other.rounding() };
        let region = self.region.get_or_init(|| Region::new(&first.piece.outline, DVec2::ZERO));
        let others = Region::new(&other.piece.outline, shift);
        let agrees =
            |reach: f64| others.agrees(DAffine2::IDENTITY, region, reach.max(rounding.min(MATCH_PX)));
        // The wide reach for similar shapes could take in a thin island's neighbour, which is not on it.
        agrees(self.reach.min(rule.reach(other)))
            && (rule.added_px == 0.0 || others.overlaps(region, rule.least_px) || agrees(rule.least_px))
    }
}
