//! Sorts the islands of each texture set into piles: lone islands, and the part of a stack in one tile.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, IVec2};

use super::slack_px;
use super::survey::Survey;
use crate::geometry::sets::Sets;
use crate::geometry::udim;
use crate::options::{Options, Stacks};
use crate::prepare::stacks::{Lying, Rule, Ties, lying, lying_by, meant};

/// Islands that are judged as one shape.
pub struct Members {
    pub islands: Vec<usize>,
    pub tile: IVec2,
    /// Where they count for coverage. In a tile that holds only copies, that is their stack's first tile.
    pub home: IVec2,
    /// The stack that they are part of. If none is meant, they overlap.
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
        let islands: Vec<Lying> = numbers.iter().map(|&island| survey.lying(island)).collect();
        let tiles: Vec<IVec2> = islands.iter().map(|island| island.tile(size_px)).collect();
        let mut roots = stack_roots(&islands, &tiles, size_px, options);
        let is_meant = match options.stacks {
            Stacks::Auto => {
                part_unmeant(&mut roots, &islands, size_px, |at| survey.facts[numbers[at]].ties())
            }
            stacks => vec![stacks != Stacks::Separate; islands.len()],
        };
        let mut order: Vec<usize> = (0..islands.len()).collect();
        order.sort_by_key(|&at| (roots[at], tiles[at].abs().element_sum(), (-tiles[at]).to_array()));
        let stacks: Vec<&[usize]> = order.chunk_by(|&a, &b| roots[a] == roots[b]).collect();
        let in_use: BTreeSet<[i32; 2]> = stacks.iter().map(|stack| tiles[stack[0]].into()).collect();

        let numbered = |part: &[usize]| part.iter().map(|&at| numbers[at]).collect();
        let mut piles = Vec::new();
        for members in stacks {
            let stack = (members.len() > 1 && is_meant[members[0]]).then_some(self.stacks.len());
            self.stacks.extend(stack.map(|_| numbered(members)));
            for part in members.chunk_by(|&a, &b| tiles[a] == tiles[b]) {
                let tile = tiles[part[0]];
                let home = if in_use.contains(&tile.to_array()) { tile } else { tiles[members[0]] };
                piles.push(Members { islands: numbered(part), tile, home, stack });
            }
        }
        if matches!(options.stacks, Stacks::Keep | Stacks::Auto)
            && piles.iter().any(|pile| pile.islands.len() > 1)
        {
            self.loose.extend(loose(&islands, size_px, &roots).map(|at| numbers[at]));
        }
        piles
    }

    /// The UDIM numbers of the tiles in use, of those that have one.
    pub fn tile_numbers(&self) -> Vec<u32> {
        let tiles = self.of_set.iter().flatten().map(|pile| pile.home);
        let numbers = tiles.filter(|&tile| udim::nearest(tile.as_dvec2()) == tile).map(udim::number);
        numbers.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn in_own_tiles<'a>(islands: &[Lying<'a>]) -> Vec<Lying<'a>> {
    islands.iter().map(|island| Lying { tiled: true, ..*island }).collect()
}

/// For each island, the least one in its stack.
fn stack_roots<'a>(islands: &[Lying<'a>], tiles: &[IVec2], size_px: DVec2, options: &Options) -> Vec<u32> {
    let mut sets = Sets::new(islands.len());
    let mut join = |islands: &[Lying], rule: Rule, copies: usize| {
        for stack in lying_by(islands, size_px, rule) {
            stack.iter().for_each(|&(at, _)| sets.join((stack[0].0 / copies) as u32, (at / copies) as u32));
        }
    };
    let tolerance = (options.stacks == Stacks::Similar).then_some(options.similar_tolerance);
    let rule = Rule::after_packing(options.stacks == Stacks::Overlapping, tolerance, slack_px(size_px));
    if options.stacks == Stacks::Separate {
        join(&in_own_tiles(islands), Rule::for_packing(false), 1);
    } else if options.stack_offset > 0 {
        // The members that were offset may be a stack only through the one that stayed, so it stands in there.
        let offset_px = DVec2::X * f64::from(options.stack_offset) * size_px;
        let with_stand_in =
            |island: Lying<'a>| [island, Lying { centre_px: island.centre_px + offset_px, ..island }];
        join(&in_own_tiles(islands).into_iter().flat_map(with_stand_in).collect::<Vec<_>>(), rule, 2);
    } else {
        // Tile by tile first, as a chance match in another tile could take one island away from its stack.
        join(&in_own_tiles(islands), rule, 1);
        if tiles.iter().any(|&tile| tile != tiles[0]) {
            join(islands, Rule::after_packing(false, None, slack_px(size_px)), 1);
        }
    }
    sets.into_roots()
}

/// Leaves the stacks that are meant, and tells which islands are in one. The rest have the roots that
/// they would with `SEPARATE`.
fn part_unmeant(
    roots: &mut [u32],
    islands: &[Lying],
    size_px: DVec2,
    ties: impl Fn(usize) -> Ties,
) -> Vec<bool> {
    let mut order: Vec<usize> = (0..roots.len()).collect();
    order.sort_by_key(|&at| roots[at]);
    let kept: Vec<Vec<usize>> =
        order.chunk_by(|&a, &b| roots[a] == roots[b]).flat_map(|stack| meant(stack, &ties)).collect();
    let mut is_meant = vec![false; roots.len()];
    kept.iter().flatten().for_each(|&at| is_meant[at] = true);
    let rest: Vec<usize> = (0..roots.len()).filter(|&at| !is_meant[at]).collect();
    let alone: Vec<Lying> = rest.iter().map(|&at| Lying { tiled: true, ..islands[at] }).collect();
    let matching = lying(&alone, size_px, false).into_iter();
    rest.iter().for_each(|&at| roots[at] = at as u32);
    for stack in matching.map(|stack| stack.iter().map(|&(at, _)| rest[at]).collect()).chain(kept) {
        stack.iter().for_each(|&at| roots[at] = stack[0] as u32);
    }
    is_meant
}

/// The islands that a pack would part from the first of their stack in their tile.
fn loose(islands: &[Lying], size_px: DVec2, roots: &[u32]) -> impl Iterator<Item = usize> {
    let mut kept_with: Vec<usize> = (0..islands.len()).collect();
    for stack in lying(&in_own_tiles(islands), size_px, false) {
        stack.iter().for_each(|&(at, _)| kept_with[at] = stack[0].0);
    }
    let mut firsts = BTreeMap::new();
    (0..islands.len()).filter(move |&at| {
        kept_with[at]
            != *firsts.entry((roots[at], islands[at].tile(size_px).to_array())).or_insert(kept_with[at])
    })
}
