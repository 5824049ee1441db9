//! Which tiles the groups of a canvas get.

use glam::IVec2;

use crate::canvas::Canvas;
use crate::error::{Error, Result};
use crate::limits::LAST_TILE;
use crate::options::Options;
use crate::udim;

/// The tiles to share among the groups that were given none: `count` in all, or every one for 0.
/// Groups that need tiles of their own get at least one each.
pub fn open_tiles(canvas: &Canvas, count: u32, options: &Options) -> Result<Vec<IVec2>> {
    let given: Vec<IVec2> = canvas.claims.iter().flat_map(|claim| claim.tiles.iter().copied()).collect();
    let takers = canvas.claims.iter().filter(|claim| claim.tiles.is_empty()).count();
    let least = if canvas.has_regions { 1 } else { takers };
    let wanted = if takers == 0 { 0 } else { (count as usize).saturating_sub(given.len()).max(least) };
    let open = udim::rows(options.first_tile, options.tiles_per_row).filter(|tile| !given.contains(tile));
    let open: Vec<IVec2> = open.take(if count == 0 { usize::MAX } else { wanted }).collect();
    if open.len() < wanted {
        let reason =
            format!("{wanted} tiles are needed, and those rows have only {} up to {LAST_TILE}", open.len());
        return Err(Error::Conflict { settings: "tiles, first_tile and tiles_per_row", reason });
    }
    Ok(open)
}

/// Each group's tiles, in order of name. Spare ones go to whichever has most `rooms` for each tile.
pub fn allot(canvas: &Canvas, open: &[IVec2], rooms: &[f64]) -> Vec<Vec<IVec2>> {
    let claims = &canvas.claims;
    let mut counts: Vec<usize> = claims.iter().map(|claim| usize::from(claim.tiles.is_empty())).collect();
    for _ in counts.iter().sum()..open.len() {
        let can_use = |&claim: &usize| counts[claim] > 0 && counts[claim] < claims[claim].pieces.len();
        let crowding = |claim: usize| rooms[claim] / counts[claim] as f64;
        let neediest = (0..claims.len()).filter(can_use).min_by(|&a, &b| crowding(b).total_cmp(&crowding(a)));
        neediest.inspect(|&claim| counts[claim] += 1);
    }
    let mut open = open.iter();
    let tiles = claims
        .iter()
        .zip(counts)
        .map(|(claim, count)| claim.tiles.iter().chain(open.by_ref().take(count)).copied().collect());
    tiles.collect()
}
