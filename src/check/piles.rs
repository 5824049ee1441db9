//! Sorts the islands of each texture set into piles: lone islands, and the part of a stack in one tile.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, IVec2};

use super::slack_px;
use super::survey::Survey;
use crate::islands::Sets;
use crate::options::{Options, Stacks};
use crate::stacks::{Lying, Rule, Stack, lying, lying_by};
use crate::udim;

/// Islands that are judged as one shape.
pub struct Members {
    pub tile: IVec2,
    /// Each with its own tile. A copy in a tile that holds only copies is judged at its stack's home.
    pub islands: Vec<(usize, IVec2)>,
    /// The stack that it is part of. With `SEPARATE` there is none, and the members overlap.
    pub stack: Option<usize>,
}

#[derive(Default)]
pub struct Piles {
    /// By texture set.
    pub of_set: Vec<Vec<Members>>,
    /// Those that are meant to be kept.
    pub stacks: Vec<Vec<usize>>,
    /// Stacked islands that match too loosely for another pack to keep them.
    pub loose: Vec<usize>,
}

impl Piles {
    pub fn new(survey: &Survey, options: &Options) -> Self {
        let mut sets: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..survey.islands()).for_each(|island| sets.entry(survey.set(island)).or_default().push(island));
        let mut piles = Self::default();
        piles.of_set = sets.values().map(|numbers| piles.add_set(survey, numbers, options)).collect();
        piles
    }

    fn add_set(&mut self, survey: &Survey, numbers: &[usize], options: &Options) -> Vec<Members> {
        let size_px = survey.size_px(numbers[0]);
        let are_kept = options.stacks != Stacks::Separate;
        let place = |&island: &usize| Lying {
            tiled: survey.lying(island).tiled || !are_kept,
            ..survey.lying(island)
        };
        let islands: Vec<Lying> = numbers.iter().map(place).collect();
        let stacks =
            if are_kept { kept_stacks(&islands, size_px, options) } else { lying(&islands, size_px, false) };
        if options.stacks == Stacks::Keep {
            self.loose.extend(loose(&islands, size_px, &stacks).map(|at| numbers[at]));
        }

        let tiles: Vec<IVec2> = islands.iter().map(|island| island.tile(size_px)).collect();
        // For each island, the first of its stack and the tiles between them.
        let mut homes: Vec<(usize, IVec2)> = (0..islands.len()).map(|at| (at, IVec2::ZERO)).collect();
        let mut kept = vec![None; islands.len()];
        for stack in &stacks {
            stack.iter().for_each(|&(at, away)| homes[at] = (stack[0].0, away));
            if are_kept {
                kept[stack[0].0] = Some(self.stacks.len());
                self.stacks.push(stack.iter().map(|&(at, _)| numbers[at]).collect());
            }
        }
        let at_home = (0..islands.len()).filter(|&at| homes[at].1 == IVec2::ZERO);
        let in_use: BTreeSet<[i32; 2]> = at_home.map(|at| tiles[at].into()).collect();

        let mut piles: BTreeMap<(usize, [i32; 2]), Members> = BTreeMap::new();
        for (at, &(first, away)) in homes.iter().enumerate() {
            let tile = if in_use.contains(&tiles[at].to_array()) {
                tiles[at]
            } else {
                tiles[at].saturating_sub(away)
            };
            let pile = piles.entry((first, tile.into()));
            let pile = pile.or_insert(Members { tile, islands: Vec::new(), stack: kept[first] });
            pile.islands.push((numbers[at], tiles[at]));
        }
        piles.into_values().collect()
    }

    /// The UDIM numbers of the tiles in use, of those that have one.
    pub fn tile_numbers(&self) -> Vec<u32> {
        let tiles = self.of_set.iter().flatten().map(|pile| pile.tile);
        let numbers = tiles.filter(|&tile| udim::nearest(tile.as_dvec2()) == tile).map(udim::number);
        numbers.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn kept_stacks(islands: &[Lying], size_px: DVec2, options: &Options) -> Vec<Stack> {
    let tolerance = (options.stacks == Stacks::Similar).then_some(options.similar_tolerance);
    let rule = Rule::after_packing(options.stacks == Stacks::Overlapping, tolerance, slack_px(size_px));
    if options.stack_offset == 0 {
        return lying_by(islands, size_px, rule);
    }
    // The members that were offset may have been a stack only through the one that stayed, and on a UDIM
    // material they match nothing in another tile. So each island is followed by a stand-in at the offset.
    let offset = IVec2::new(options.stack_offset as i32, 0);
    let with_stand_in =
        |island: &Lying<'_>| [IVec2::ZERO, offset].map(|away| island.centre_px + away.as_dvec2() * size_px);
    let doubled: Vec<Lying> = (islands.iter())
        .flat_map(|island| with_stand_in(island).map(|centre_px| Lying { centre_px, ..*island }))
        .collect();
    let mut sets = Sets::new(islands.len());
    for stack in lying_by(&doubled, size_px, rule) {
        stack.iter().for_each(|&(at, _)| sets.join(stack[0].0 as u32 / 2, at as u32 / 2));
    }
    let mut stacks: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    sets.into_roots().into_iter().enumerate().for_each(|(at, root)| stacks.entry(root).or_default().push(at));
    let from_first = |mut stack: Vec<usize>| {
        stack.sort_by_key(|&at| islands[at].tile(size_px).abs().element_sum());
        let home = islands[stack[0]].tile(size_px);
        stack.into_iter().map(|at| (at, islands[at].tile(size_px) - home)).collect()
    };
    stacks.into_values().filter(|stack| stack.len() > 1).map(from_first).collect()
}

/// The members of `stacks` that a pack would part from the first.
fn loose(islands: &[Lying], size_px: DVec2, stacks: &[Stack]) -> impl Iterator<Item = usize> {
    let mut firsts: Vec<usize> = (0..islands.len()).collect();
    if !stacks.is_empty() {
        let in_any_tile: Vec<Lying> =
            islands.iter().map(|island| Lying { tiled: false, ..*island }).collect();
        for stack in lying(&in_any_tile, size_px, false) {
            stack.iter().for_each(|&(at, _)| firsts[at] = stack[0].0);
        }
    }
    let pairs = stacks.iter().flat_map(|stack| stack.iter().map(|&(at, _)| (at, stack[0].0)));
    pairs.filter(move |&(at, first)| firsts[at] != firsts[first]).map(|(at, _)| at)
}
