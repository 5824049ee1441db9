//! Which tiles the groups of a canvas get.

use std::collections::BTreeSet;

use glam::IVec2;

use crate::geometry::udim;
use crate::limits::{FIRST_TILE, LAST_TILE, TILE_COLUMNS, TILES};
use crate::message::{Sentence, sentence};
use crate::options::{Options, setting};
use crate::prepare::canvas::{Canvas, Claim};
use crate::refusal::{Refusal, Result};

/// A tile with this coverage has no room left.
const FULL: f64 = 0.8;

/// The tiles to share among the groups that were given none: `count` in all, or every one for 0.
/// Groups that need tiles of their own get at least one each. Regions may share the given tiles too, which
/// come first.
pub fn open_tiles(canvas: &Canvas, count: u32, options: &Options) -> Result<Vec<IVec2>> {
    let all_given = given_tiles(canvas);
    let given = if canvas.has_regions { &[][..] } else { &all_given };
    let takers = canvas.claims.iter().filter(|claim| claim.tiles.is_empty()).count();
    let least = if canvas.has_regions { 1 } else { takers };
    let wanted = if takers == 0 { 0 } else { (count as usize).saturating_sub(given.len()).max(least) };
    let open = udim::rows(options.first_tile, options.tiles_per_row).filter(|tile| !given.contains(tile));
    let open: Vec<IVec2> = open.take(if count == 0 { usize::MAX } else { wanted }).collect();
    if open.len() < wanted {
        let reason =
            format!("{wanted} tiles are needed, and those rows have only {} up to {LAST_TILE}", open.len());
        let [tiles, first, per_row] = ["tiles", "first_tile", "tiles_per_row"].map(Sentence::name);
        let all_rows = [setting!(first_tile = FIRST_TILE), setting!(tiles_per_row = TILE_COLUMNS)];
        let would_do = wanted + given.len() <= TILES as usize;
        return Err(Refusal::conflict(sentence![tiles, ", ", first, " and ", per_row], reason.into())
            .figure("needed", wanted)
            .figure("available", open.len())
            .remedy(all_rows.into_iter().filter(|_| would_do)));
    }
    let shared = all_given.iter().copied().filter(|_| canvas.has_regions);
    Ok(shared.chain(open.into_iter().filter(|tile| !all_given.contains(tile))).collect())
}

/// Those that groups were given, each once.
pub fn given_tiles(canvas: &Canvas) -> Vec<IVec2> {
    let numbers = canvas.claims.iter().flat_map(|claim| &claim.tiles).map(|&tile| udim::number(tile));
    numbers.collect::<BTreeSet<_>>().into_iter().map(udim::tile).collect()
}

/// Takes each group's home out of `open`, if it is there and the group was given no tiles.
pub fn take_homes(canvas: &Canvas, open: &mut Vec<IVec2>) -> Vec<Option<IVec2>> {
    let take = |claim: &Claim| {
        let (home, _) = claim.home.filter(|_| claim.tiles.is_empty())?;
        Some(open.remove(open.iter().position(|&tile| tile == home)?))
    };
    canvas.claims.iter().map(take).collect()
}

/// Each group's tiles, in order of name. Spare ones go to whichever has most `rooms` for each tile.
pub fn allot(canvas: &Canvas, mut open: Vec<IVec2>, rooms: &[f64]) -> Vec<Vec<IVec2>> {
    let claims = &canvas.claims;
    let mut counts: Vec<usize> = claims.iter().map(|claim| usize::from(claim.tiles.is_empty())).collect();
    for _ in counts.iter().sum()..open.len() {
        let resting = |claim: usize| claims[claim].home.map_or(0.0, |(_, share)| share);
        let can_use = |&claim: &usize| {
            counts[claim] > 0
                && counts[claim] < claims[claim].pieces.len() + usize::from(resting(claim) > 0.0)
        };
        let crowding = |claim: usize| rooms[claim] / (counts[claim] as f64 - resting(claim) / FULL).max(1e-9);
        let neediest = (0..claims.len()).filter(can_use).min_by(|&a, &b| crowding(b).total_cmp(&crowding(a)));
        neediest.inspect(|&claim| counts[claim] += 1);
    }
    let homes = take_homes(canvas, &mut open);
    let mut open = open.into_iter();
    let tiles = claims.iter().zip(counts).zip(homes).map(|((claim, count), home)| {
        claim.tiles.iter().copied().chain(home.into_iter().chain(&mut open).take(count)).collect()
    });
    tiles.collect()
}
