//! The input as a layout of its own, which may be kept or improved.

use std::collections::BTreeMap;

use glam::{DMat2, DVec2};

use crate::allocate::space::{Bin, Space};
use crate::allocate::{Allocator, Packing, Part, fixed_scale};
use crate::geometry::sets::Sets;
use crate::geometry::slant::Slant;
use crate::geometry::tree::Tree;
use crate::geometry::{Bounds, convex_hull, signed_area, udim};
use crate::prepare::assembly::Link;
use crate::prepare::prepared::Prepared;
use crate::problem::{Layout, Piece, Placement};
use crate::refusal::Result;

/// An island whose size is within this share of the one that was asked for has it already.
const SAME_SIZE: f64 = 1e-4;
/// In UV. The islands of a stack that agree this well on where it is are stacked already.
const SAME_PLACE: f64 = 1e-7;
/// The widest gap between the boxes of a cluster's pieces, as a share of the frame's side.
const CLUSTER_GAP: f64 = 0.06;
/// The hulls of clusters add up to no more than this many times the hull of all. Two mixed groups near 2.
const MINGLING: f64 = 1.35;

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
        if canvas.has_regions && !are_regions(prepared, allocator, &packing) {
            return Ok(None);
        }
        packings.push(packing);
    }
    Ok(Some(packings))
}

/// Whether each group is in one tile, and there in a box of its own or in a cluster.
fn are_regions(prepared: &Prepared, allocator: &Allocator, packing: &Packing) -> bool {
    let (pieces, mut by_tile) = (&prepared.assembly.pieces[..], BTreeMap::<u32, Vec<&Part>>::new());
    for part in packing.parts.iter().flatten() {
        by_tile.entry(udim::number(part.bin.tile)).or_default().push(part);
    }
    let may_cluster = !allocator.packs_boxes() && prepared.options.shared_scale;
    packing.parts.iter().all(|parts| parts.len() <= 1)
        && by_tile
            .values()
            .all(|parts| !boxes_meet(pieces, parts) || (may_cluster && are_clusters(pieces, parts)))
}

fn boxes_meet(pieces: &[Piece], parts: &[&Part]) -> bool {
    let boxes: Vec<Bounds> = parts.iter().map(|part| part.bounds(pieces)).collect();
    let meet = |a: &Bounds, b: &Bounds| (a.min.cmplt(b.max) & b.min.cmplt(a.max)).all();
    boxes.iter().enumerate().any(|(index, own)| boxes[..index].iter().any(|other| meet(own, other)))
}

/// Whether each part hangs together, and they hardly mingle.
fn are_clusters(pieces: &[Piece], parts: &[&Part]) -> bool {
    let hulls = |part: &Part| -> Vec<Vec<DVec2>> {
        let placed = part.pieces.iter().zip(&part.layout.placements);
        let hull = |(&piece, placement): (&u32, &Placement)| {
            pieces[piece as usize]
                .hull
                .iter()
                .map(|&point| placement.apply(part.layout.scale, point))
                .collect()
        };
        placed.map(hull).collect()
    };
    let hangs_together = |hulls: &Vec<Vec<DVec2>>| {
        let tree =
            Tree::new(hulls.iter().map(|hull| Slant::around(hull.iter().copied(), DVec2::X)).collect());
        let (mut sets, gap) = (Sets::new(hulls.len()), CLUSTER_GAP * parts[0].bin.frame.size.max_element());
        tree.join_near(&Vec::from_iter(0..hulls.len() as u32), gap, &mut sets, |_, _| true);
        sets.into_roots().iter().all(|&root| root == 0)
    };
    let groups: Vec<Vec<Vec<DVec2>>> = parts.iter().map(|part| hulls(part)).collect();
    let around: Vec<Vec<DVec2>> = groups.iter().map(|hulls| convex_hull(&hulls.concat())).collect();
    let whole = signed_area(&convex_hull(&around.concat()));
    around.iter().map(|hull| signed_area(hull)).sum::<f64>() <= MINGLING * whole
        && groups.iter().all(hangs_together)
}
