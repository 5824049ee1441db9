//! Finds the islands that already lie on one another.

use std::cell::LazyCell;
use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DAffine2, DVec2, IVec2};
use rayon::prelude::*;

use super::overlapping::join_overlapping;
use super::pool::{Measures, Pool};
use super::region::Region;
use super::{by_class, root_areas, size_of};
use crate::model::Piece;

/// Outlines match if they are within half a texel,
const MATCH_PX: f64 = 0.5;
/// and within this share of their size. More would stack the neighbours in a layout that is tiny.
const MATCH_SHARE: f64 = 0.03;
/// Islands overlap if one reaches this share of the smaller's size into the other. Less is touching.
const OVERLAP_SHARE: f64 = 1e-4;
/// Islands of the same place, box and area that are compared with one in vain. More only cost time in a pile.
const MOST_MISSES: usize = 1024;
/// Beyond this many tiles, float32 has no room for an island within a tile.
const FARTHEST_TILE: f64 = (1 << 24) as f64;
/// Outlines are measured by how far they reach along these, and against them.
const DIRECTIONS: [DVec2; 4] =
    [DVec2::X, DVec2::Y, DVec2::splat(FRAC_1_SQRT_2), DVec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2)];

/// Islands, each with the whole tiles that it is away from the first.
pub type Stack = Vec<(usize, IVec2)>;

/// An island where it lies.
#[derive(Clone, Copy, Debug)]
pub struct Lying<'a> {
    pub piece: &'a Piece,
    pub centre_px: DVec2,
    /// Only islands of one class stack.
    pub class: u32,
    /// Its material is UDIM, so other tiles are other texels.
    pub tiled: bool,
}

impl Lying<'_> {
    pub(super) fn size(&self) -> f64 {
        size_of(&self.piece.hull, self.piece.area)
    }

    /// The most that storing its UVs as float32 can have moved a point.
    pub(super) fn rounding(&self) -> f64 {
        let farthest = self.centre_px.abs() + self.piece.bounds(DVec2::X).size() / 2.0;
        farthest.length() * f64::from(f32::EPSILON) / 2.0
    }

    fn tile(&self, tile_px: DVec2) -> IVec2 {
        (self.centre_px / tile_px)
            .floor()
            .clamp(DVec2::splat(-FARTHEST_TILE), DVec2::splat(FARTHEST_TILE))
            .as_ivec2()
    }

    /// What a shape within `reach` of it can measure, from the corner of a tile.
    fn measures(&self, corner_px: DVec2, reach: f64) -> Measures<9> {
        let mut measures = [root_areas(&self.piece.outline, self.piece.area, reach); 9];
        for (pair, direction) in measures.chunks_exact_mut(2).zip(DIRECTIONS) {
            for (measure, direction) in pair.iter_mut().zip([direction, -direction]) {
                let far = self.piece.hull.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
                let far = far + (self.centre_px - corner_px).dot(direction);
                *measure = [far - reach, far + reach];
            }
        }
        Measures(measures)
    }
}

/// Which islands are a stack.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Outlines match within this share of their size, kept between these two lengths.
    pub share: f64,
    pub least_px: f64,
    pub most_px: f64,
    /// Islands also stack if one reaches this share of the smaller's size into the other.
    pub overlap_share: Option<f64>,
}

impl Rule {
    pub fn for_packing(overlapping: bool) -> Self {
        let overlap_share = overlapping.then_some(OVERLAP_SHARE);
        Self { share: MATCH_SHARE, least_px: 0.0, most_px: MATCH_PX, overlap_share }
    }

    fn reach(&self, island: &Lying) -> f64 {
        // Far below the rounding of float32, and far above that of the sums here.
        let least = self.least_px.max(island.rounding() / 1024.0);
        (self.share * island.size()).max(least).min(self.most_px)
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
    let corner_px = |tile: IVec2| tile.as_dvec2() * tile_px;
    let rounding = |island: &Lying| island.rounding().min(MATCH_PX);
    let measures = class.iter().map(|&index| {
        let island = &islands[index];
        island.measures(corner_px(island.tile(tile_px)), rounding(island))
    });
    let mut pool = Pool::new(measures.collect());
    let mut stacks = Vec::new();
    for (at, &index) in class.iter().enumerate() {
        if !pool.take(at) {
            continue;
        }
        let first = &islands[index];
        let region = LazyCell::new(|| Region::new(&first.piece.outline, DVec2::ZERO));
        let mut stack = vec![(index, IVec2::ZERO)];
        let first_reach = rule.reach(first);
        // A match may have its centre just across a tile's edge.
        let doubt = 2.0 * (first_reach + MATCH_PX);
        let home = first.tile(tile_px);
        let [low, high] =
            [-doubt, doubt].map(|step| Lying { centre_px: first.centre_px + step, ..*first }.tile(tile_px));
        let around = |axis: usize| low[axis].max(home[axis] - 1)..=high[axis].min(home[axis] + 1);
        for tile in around(1).flat_map(|y| around(0).map(move |x| IVec2::new(x, y))) {
            let wanted = first.measures(corner_px(tile), first_reach.max(rounding(first)));
            pool.take_all(&wanted, MOST_MISSES, |at| {
                let other = &islands[class[at]];
                let tiles = other.tile(tile_px) - tile;
                let mut reach = first_reach.min(rule.reach(other));
                if tiles != IVec2::ZERO {
                    if first.tiled || other.tiled {
                        return false;
                    }
                    reach = reach.max((rounding(first) + rounding(other)).min(MATCH_PX));
                }
                let shift = other.centre_px - corner_px(tiles) - first.centre_px;
                let matches = (shift == DVec2::ZERO && other.piece.outline == first.piece.outline)
                    || Region::new(&other.piece.outline, shift).agrees(DAffine2::IDENTITY, &region, reach);
                stack.extend(matches.then_some((class[at], tiles)));
                matches
            });
        }
        stacks.push(stack);
    }
    stacks
}
