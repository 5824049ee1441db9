//! One canvas as it is: the tiles that each group may use, and where each piece lies in them.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};

use crate::allocate::space::{Bin, Space};
use crate::allocate::tiles::open_tiles;
use crate::geometry::udim;
use crate::prepare::assembly::fitness::Fitness;
use crate::prepare::canvas::Canvas;
use crate::prepare::prepared::Prepared;
use crate::refusal::Result;

/// A piece that is free to move.
pub struct Lodger {
    pub piece: usize,
    pub claim: usize,
    /// The bin that it lies in, unless that is not one of its group's.
    pub bin: Option<usize>,
    /// Of its origin, in the frame of the tile that it lies in.
    pub offset: DVec2,
}

pub struct Site {
    pub space: Space,
    pub bins: Vec<Bin>,
    pub bins_of_claim: Vec<Vec<usize>>,
    pub lodgers: Vec<Lodger>,
    /// The tiles that may still be opened, and the claims that would get them.
    spare: Vec<IVec2>,
    takers: Vec<usize>,
}

impl Site {
    pub fn of(prepared: &Prepared, canvas: usize, fitness: &[Fitness]) -> Result<Self> {
        let (canvas, options) = (&prepared.canvases[canvas], prepared.options);
        let space = Space::new(&with_offset_islands(prepared, canvas), canvas.size_px, options);
        let mut lying = Vec::new();
        // For each tile and claim, how firmly that is settled there.
        let mut holds: BTreeMap<(u32, usize), f64> = BTreeMap::new();
        for (claim, given) in canvas.claims.iter().enumerate() {
            for piece in given.pieces.iter().map(|&piece| piece as usize) {
                let (shape, origin_uv) =
                    (&prepared.assembly.pieces[piece], prepared.assembly.home(piece).origin_uv());
                let corner = (origin_uv + shape.bounds(DVec2::X).centre() / space.size_px).floor();
                let tile = Some(udim::nearest(corner)).filter(|tile| tile.as_dvec2() == corner);
                let offset = (origin_uv - corner) * space.size_px - space.area.min;
                lying.push((Lodger { piece, claim, bin: None, offset }, tile));
                if let Some(tile) = tile {
                    let hold = if fitness[piece].is_suspect() { 0.0 } else { shape.area };
                    *holds.entry((udim::number(tile), claim)).or_default() += hold;
                }
            }
        }
        let mut spare = open_tiles(canvas, options.tiles, options)?;
        let tiles = tiles_of_claims(canvas, &holds, &mut spare, options.tiles == 0);
        let takers = (0..tiles.len()).filter(|&claim| canvas.claims[claim].tiles.is_empty()).collect();
        let mut site = Self {
            space,
            bins: Vec::new(),
            bins_of_claim: vec![Vec::new(); tiles.len()],
            lodgers: Vec::new(),
            spare,
            takers,
        };
        for (claim, tiles) in tiles.into_iter().enumerate() {
            tiles.into_iter().for_each(|tile| site.open(claim, tile));
        }
        for (lodger, tile) in lying {
            let bin = site.bins_of_claim[lodger.claim]
                .iter()
                .copied()
                .find(|&bin| Some(site.bins[bin].tile) == tile);
            site.lodgers.push(Lodger { bin, ..lodger });
        }
        if site.takers.len() > 1 && !canvas.has_regions {
            site.spare.clear();
        }
        Ok(site)
    }

    fn open(&mut self, claim: usize, tile: IVec2) {
        let bin = self.bins.iter().position(|bin| bin.tile == tile).unwrap_or_else(|| {
            self.bins.push(self.space.bin(tile));
            self.bins.len() - 1
        });
        self.bins_of_claim[claim].push(bin);
    }

    pub fn can_grow(&self) -> bool {
        !(self.spare.is_empty() || self.takers.is_empty() || self.bins.len() > self.lodgers.len())
    }

    /// Opens one more tile, or a few where many are in use.
    pub fn grow(&mut self) {
        let count = (1 + self.bins.len() / 8).min(self.spare.len());
        for tile in self.spare.drain(..count).collect::<Vec<_>>() {
            self.takers.clone().into_iter().for_each(|claim| self.open(claim, tile));
        }
    }
}

/// The islands that lie whole tiles from their stacks are in the way there.
fn with_offset_islands(prepared: &Prepared, canvas: &Canvas) -> Canvas {
    let pieces = canvas.claims.iter().flat_map(|claim| &claim.pieces);
    let islands =
        pieces.flat_map(|&piece| prepared.members.get(piece as usize)).map(|&island| island as usize);
    let offset = islands.filter(|&island| prepared.assembly.links[island].tiles != IVec2::ZERO);
    let mut canvas = canvas.clone();
    canvas.obstacles.extend(offset.map(|island| prepared.scene.outline_uv(island)));
    canvas.stack_reach = canvas.stack_reach.max(prepared.options.stack_offset as i32);
    canvas
}

/// Takes each claim's tiles out of `open`. Where groups have tiles of their own, a tile is that group's
/// which has most of it. With `as_few_as_will_do`, empty tiles stay there.
fn tiles_of_claims(
    canvas: &Canvas,
    holds: &BTreeMap<(u32, usize), f64>,
    open: &mut Vec<IVec2>,
    as_few_as_will_do: bool,
) -> Vec<Vec<IVec2>> {
    let mut tiles: Vec<Vec<IVec2>> = canvas.claims.iter().map(|claim| claim.tiles.clone()).collect();
    let takers: Vec<usize> = (0..tiles.len()).filter(|&claim| tiles[claim].is_empty()).collect();
    let are_shared = canvas.has_regions || takers.len() == 1;
    open.retain(|&tile| {
        let number = udim::number(tile);
        let held = holds.range((number, 0)..(number + 1, 0)).map(|(&(_, claim), &hold)| (claim, hold));
        let resting =
            takers.iter().filter(|&&claim| canvas.claims[claim].home.is_some_and(|(home, _)| home == tile));
        let held =
            held.filter(|(claim, _)| takers.contains(claim)).chain(resting.map(|&claim| (claim, f64::MAX)));
        let owners = match held.min_by(|a, b| b.1.total_cmp(&a.1)) {
            Some((_, hold)) if are_shared && (hold > 0.0 || !as_few_as_will_do) => takers.clone(),
            None if are_shared && !as_few_as_will_do => takers.clone(),
            Some((claim, _)) if !are_shared => vec![claim],
            _ => Vec::new(),
        };
        owners.iter().for_each(|&claim| tiles[claim].push(tile));
        owners.is_empty()
    });
    for (nth, &claim) in takers.iter().enumerate() {
        if tiles[claim].is_empty() {
            let shared = tiles[takers[0]].first().filter(|_| nth > 0 && are_shared).copied();
            let any = tiles.iter().flatten().next().copied();
            let fresh = || (!open.is_empty()).then(|| open.remove(0));
            tiles[claim].extend(shared.or_else(fresh).or(any));
        }
    }
    tiles
}
