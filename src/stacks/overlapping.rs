//! Joins stacks that share area.

use std::borrow::Cow;
use std::cell::OnceCell;

use glam::{DVec2, IVec2};

use super::lying::{Lying, Stack};
use super::region::{Region, slant_around};
use super::tree::Tree;
use super::union::exact_union;
use crate::islands::Sets;
use crate::model::Outline;

/// Islands that lie in one place, as one shape. Two piles side by side are then one pair to compare.
pub struct Pile<'a> {
    outline: Cow<'a, Outline>,
    offset: DVec2,
    pub area: f64,
    region: OnceCell<Region>,
}

impl<'a> Pile<'a> {
    /// There must be at least one island.
    pub fn of(islands: &[Lying<'a>]) -> Self {
        let (outline, area) = match islands {
            [alone] => (Cow::Borrowed(&alone.piece.outline), alone.piece.area),
            _ => {
                let moved = |island: &Lying| {
                    let mut outline = island.piece.outline.clone();
                    outline
                        .points
                        .iter_mut()
                        .for_each(|point| *point += island.centre_px - islands[0].centre_px);
                    outline
                };
                let (outline, area) = exact_union(islands.iter().map(moved).collect());
                (Cow::Owned(outline), area)
            }
        };
        Self { outline, offset: islands[0].centre_px, area, region: OnceCell::new() }
    }

    pub fn region(&self) -> &Region {
        self.region.get_or_init(|| Region::new(&self.outline, self.offset))
    }

    pub fn tree(piles: &[Self]) -> Tree {
        let slant = |pile: &Self| {
            let edges: Vec<_> = pile.outline.edges().map(|edge| edge.map(|end| end + pile.offset)).collect();
            slant_around(edges.iter().copied())
        };
        Tree::new(piles.iter().map(slant).collect())
    }
}

/// Merges the `stacks` of which one reaches `share` of the smaller's size into the other.
pub fn join_overlapping(islands: &[Lying], mut stacks: Vec<Stack>, share: f64) -> Vec<Stack> {
    stacks
        .iter_mut()
        .for_each(|stack| stack.sort_unstable_by_key(|&(island, tiles)| (tiles.to_array(), island)));
    // The members of a stack in one tile, with the number of that stack.
    let parts: Vec<(usize, &[(usize, IVec2)])> = (stacks.iter().enumerate())
        .flat_map(|(number, stack)| stack.chunk_by(|a, b| a.1 == b.1).map(move |part| (number, part)))
        .collect();
    let members =
        |part: &[(usize, IVec2)]| part.iter().map(|&(island, _)| islands[island]).collect::<Vec<_>>();
    let piles: Vec<Pile> = parts.iter().map(|(_, part)| Pile::of(&members(part))).collect();
    let limits: Vec<(f64, f64)> = parts
        .iter()
        .map(|(_, part)| &islands[part[0].0])
        .map(|first| (share * first.size(), first.rounding()))
        .collect();

    let mut sets = Sets::new(piles.len());
    Pile::tree(&piles).join_near(0.0, &mut sets, |a, b| {
        let depth = limits[a].0.min(limits[b].0).max(2.0 * (limits[a].1 + limits[b].1));
        piles[a].area > 0.0 && piles[b].area > 0.0 && piles[a].region().overlaps(piles[b].region(), depth)
    });
    let heaps = sets.into_roots();

    // Parts that overlap are no tiles apart, and parts of one stack keep the tiles between them.
    let (mut of_heap, mut of_stack) = (vec![Vec::new(); parts.len()], vec![Vec::new(); stacks.len()]);
    for (part, &(stack, _)) in parts.iter().enumerate() {
        of_heap[heaps[part] as usize].push(part);
        of_stack[stack].push(part);
    }
    let mut joined = Vec::new();
    for start in 0..parts.len() {
        let mut stack = Stack::new();
        let mut waiting = vec![(start, IVec2::ZERO)];
        while let Some((reached, tiles)) = waiting.pop() {
            for part in std::mem::take(&mut of_heap[heaps[reached] as usize]) {
                let (number, members) = parts[part];
                stack.extend(members.iter().map(|&(island, _)| (island, tiles)));
                let twins = std::mem::take(&mut of_stack[number]).into_iter();
                waiting.extend(
                    twins.map(|twin| (twin, tiles.saturating_add(parts[twin].1[0].1 - members[0].1))),
                );
            }
        }
        joined.push(stack);
    }
    joined
}
