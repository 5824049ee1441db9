//! The input as a layout of its own, which may be kept or improved.

use std::collections::BTreeMap;

use glam::{DMat2, DVec2, IVec2};

use crate::allocate::space::{Bin, Space};
use crate::allocate::{Allocator, Packing, Part, fixed_scale};
use crate::geometry::{Bounds, udim};
use crate::prepare::assembly::Link;
use crate::prepare::prepared::Prepared;
use crate::problem::{Layout, Placement};
use crate::refusal::Result;

/// An island whose size is within this share of the one that was asked for has it already.
const SAME_SIZE: f64 = 1e-4;
/// In UV. The islands of a stack that agree this well on where it is are stacked already.
const SAME_PLACE: f64 = 1e-7;

/// Where the pieces lie now, if they have the sizes, stacks and tiles that the options ask for.
/// Their margins are not checked.
pub fn packings(prepared: &Prepared, allocator: &Allocator) -> Result<Option<Vec<Packing>>> {
    let (assembly, scale) = (&prepared.assembly, fixed_scale(prepared.options).unwrap_or(1.0));
    let mut packings = Vec::new();
    for canvas in &prepared.canvases {
        if canvas.is_sized_to_fit {
            return Ok(None);
        }
        let (space, size_px) = (Space::new(canvas, canvas.size_px, prepared.options), canvas.size_px);
        let mut packing = Packing { size_px, parts: Vec::new() };
        for (claim, tiles) in canvas.claims.iter().zip(allocator.tiles_of(canvas)?) {
            let may_use_any =
                prepared.options.tiles == 0 && canvas.claims.len() == 1 && claim.tiles.is_empty();
            let mut parts: BTreeMap<u32, Part> = BTreeMap::new();
            for &piece in &claim.pieces {
                let origin_uv = assembly.home(piece as usize).origin_uv();
                let is_in_place = |link: &Link| {
                    let change = DMat2::from_diagonal(scale / size_px) * link.to_piece.matrix2;
                    change.abs_diff_eq(DMat2::IDENTITY, SAME_SIZE)
                        && link.origin_uv().abs_diff_eq(origin_uv, SAME_PLACE)
                };
                let tile = udim::nearest(
                    origin_uv + assembly.pieces[piece as usize].bounds(DVec2::X).centre() * scale / size_px,
                );
                let is_allowed = (if claim.tiles.is_empty() { &tiles } else { &claim.tiles }).contains(&tile)
                    || (may_use_any && udim::number(tile) >= prepared.options.first_tile);
                let mut links = prepared
                    .members
                    .get(piece as usize)
                    .iter()
                    .map(|&island| &assembly.links[island as usize]);
                if !(is_allowed && links.all(is_in_place)) {
                    return Ok(None);
                }
                let part = parts.entry(udim::number(tile)).or_insert_with(|| Part {
                    bin: Bin { is_shared: canvas.has_regions && canvas.claims.len() > 1, ..space.bin(tile) },
                    pieces: Vec::new(),
                    layout: Layout { scale, placements: Vec::new() },
                    shortfall: None,
                });
                part.pieces.push(piece);
                let offset = (origin_uv - tile.as_dvec2()) * size_px - part.bin.corner_px;
                part.layout.placements.push(Placement::new(DVec2::X, offset));
            }
            packing.parts.push(parts.into_values().collect());
        }
        if canvas.has_regions && regions_meet(prepared, &packing) {
            return Ok(None);
        }
        packings.push(packing);
    }
    Ok(Some(packings))
}

/// Whether a group is in several tiles, or its box overlaps another's.
fn regions_meet(prepared: &Prepared, packing: &Packing) -> bool {
    let region = |part: &Part| (part.bin.tile, part.bounds(&prepared.assembly.pieces));
    let regions: Vec<_> = packing.parts.iter().flatten().map(region).collect();
    let meets_earlier = |(index, (tile, own)): (usize, &(IVec2, Bounds))| {
        regions[..index].iter().any(|(other_tile, other)| {
            tile == other_tile && (own.min.cmplt(other.max) & other.min.cmplt(own.max)).all()
        })
    };
    packing.parts.iter().any(|parts| parts.len() > 1) || regions.iter().enumerate().any(meets_earlier)
}
