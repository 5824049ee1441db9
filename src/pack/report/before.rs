//! What the input was like.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};

use super::overlaps::{covered_area, stacked_pair};
use crate::options::{GroupBy, Stacks};
use crate::prepare::canvas;
use crate::prepare::prepared::Prepared;
use crate::prepare::stacks::{self, Lying, Rule};

pub struct Before {
    pub coverage: f64,
    /// Two islands of one group that lay on each other, and are in different pieces.
    pub separated: Option<[usize; 2]>,
    /// Two islands that nearly matched whole tiles apart, and are in different pieces though stacks are kept.
    pub parted_across_tiles: Option<[usize; 2]>,
    /// Two pinned islands that overlap, and are no stack that is kept.
    pub pinned_overlap: Option<[usize; 2]>,
}

impl Before {
    pub fn of(prepared: &Prepared) -> Self {
        let (uv, assembly) = (prepared.input_uv(), &prepared.assembly);
        let mut by_tile: BTreeMap<(usize, [i32; 2]), Vec<u32>> = BTreeMap::new();
        let mut pinned: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (traits, piece) in assembly.traits.iter().zip(0..) {
            let canvas = canvas::of_group(&prepared.groups, traits.group as usize);
            let tile = prepared.scene.sources[traits.island as usize].centre_uv.floor().as_ivec2();
            by_tile.entry((canvas, tile.into())).or_default().push(piece);
            if traits.pinned {
                pinned.entry(canvas).or_default().push(piece);
            }
        }
        let areas = by_tile.values().map(|pieces| covered_area(&prepared.shapes(pieces, &uv, |uv, _| uv)));
        let separated = stacked(prepared, |_| true);
        Self {
            coverage: (areas.sum::<f64>() / by_tile.len() as f64).min(1.0),
            separated,
            parted_across_tiles: parted_across_tiles(prepared),
            pinned_overlap: pinned.values().find_map(|pieces| overlapping_pair(prepared, pieces)),
        }
    }
}

fn base_px(prepared: &Prepared) -> DVec2 {
    prepared.options.texture_px().map(f64::from).into()
}

/// An island as it came, before the assembly changed it.
fn lying<'a>(prepared: &'a Prepared, island: usize) -> Lying<'a> {
    let centre_px = prepared.scene.sources[island].centre_uv * base_px(prepared);
    Lying { piece: &prepared.scene.pieces[island], centre_px, class: 0, tiled: true }
}

/// Two islands of one group that lay on each other, of those that `count`.
fn stacked(prepared: &Prepared, counts: impl Fn(usize) -> bool) -> Option<[usize; 2]> {
    prepared.canvases.iter().flat_map(|canvas| &canvas.claims).find_map(|claim| {
        // Islands that are painted in different images never shared texels.
        let source = |&piece: &u32| prepared.assembly.facts[prepared.island_of(piece)].source;
        let mut pieces = claim.pieces.clone();
        pieces.retain(|&piece| counts(prepared.island_of(piece)));
        pieces.sort_by_key(source);
        pieces.chunk_by(|a, b| source(a) == source(b)).find_map(|pieces| {
            let pair = stacked_pair(&prepared.shapes(pieces, &prepared.input_uv(), |uv, _| uv))?;
            Some(pair.map(|shape| prepared.island_of(pieces[shape])))
        })
    })
}

/// Whether all islands that lay on each other did so exactly enough for [`Stacks::Keep`]. `pair` is two of them.
pub fn all_lay_alike(prepared: &Prepared, pair: [usize; 2]) -> bool {
    let stacks_of = |islands: &[Lying]| stacks::lying(islands, base_px(prepared), false);
    if stacks_of(&pair.map(|island| lying(prepared, island))).is_empty() {
        return false;
    }
    let of_group = |(island, &class)| Lying { class, ..lying(prepared, island) };
    let islands: Vec<Lying> = prepared.groups.of_island.iter().enumerate().map(of_group).collect();
    let mut is_first = vec![true; islands.len()];
    stacks_of(&islands).iter().flat_map(|stack| &stack[1..]).for_each(|&(copy, _)| is_first[copy] = false);
    stacked(prepared, |island| is_first[island]).is_none()
}

fn overlapping_pair(prepared: &Prepared, pieces: &[u32]) -> Option<[usize; 2]> {
    let islands: Vec<Lying> =
        pieces.iter().map(|&piece| lying(prepared, prepared.island_of(piece))).collect();
    let stacks = stacks::lying(&islands, base_px(prepared), true);
    stacks.first().map(|stack| [0, 1].map(|member| prepared.island_of(pieces[stack[member].0])))
}

fn parted_across_tiles(prepared: &Prepared) -> Option<[usize; 2]> {
    let (assembly, options, sources) = (&prepared.assembly, prepared.options, &prepared.scene.sources);
    if matches!(options.stacks, Stacks::Separate | Stacks::Auto)
        || sources.iter().all(|source| source.centre_uv.floor() == sources[0].centre_uv.floor())
    {
        return None;
    }
    let island = |island: usize| Lying {
        class: if prepared.groups.by == GroupBy::Tile { 0 } else { prepared.groups.of_island[island] },
        tiled: assembly.facts[island].tiled && options.stack_offset == 0,
        ..lying(prepared, island)
    };
    let islands: Vec<Lying> = (0..sources.len()).map(island).collect();
    stacks::lying_by(&islands, base_px(prepared), Rule::after_packing(false, None, 0.0)).iter().find_map(
        |stack| {
            let home = stack[0].0;
            let is_parted = |&&(other, tiles): &&(usize, IVec2)| {
                tiles != IVec2::ZERO
                    && assembly.links[other].piece != assembly.links[home].piece
                    && assembly.facts[other].source == assembly.facts[home].source
            };
            Some([home, stack.iter().find(is_parted)?.0])
        },
    )
}
