//! Parts the islands that lie on themselves, until no part does.
//!
//! A part grows from a face over all that are wound the same way and lie on none of its own. So mirrored
//! halves come apart along their middle. It grows in order of position, so that copies come apart alike.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::fabric::{Fabric, triangles_by_island};
use super::split::Cuts;
use crate::geometry::Bounds;
use crate::prepare::mesh::Mesh;
use crate::prepare::prepared::Prepared;

/// In pixels. An overlap that is no deeper is rounding.
const DEPTH: f64 = 1e-3;
/// The most cells along an island's side.
const MOST_CELLS: f64 = 256.0;
/// The cells and triangles that are looked at: for each face, and besides. Beyond that, as in a fan of thousands
/// of slivers, an island is parted only where its winding changes.
const LOOKS_PER_FACE: usize = 200;
const SPARE_LOOKS: usize = 2_000_000;
const UNTAKEN: u32 = u32::MAX;

type Triangle = [DVec2; 3];

/// The cuts for all folded islands that are not pinned.
pub fn unfolding(prepared: &Prepared, base_px: DVec2) -> Cuts {
    let (scene, assembly) = (prepared.scene, &prepared.assembly);
    let by_island = triangles_by_island(scene);
    let mut cuts = Cuts::none(scene, &by_island, base_px);
    let moves = |island: usize| !assembly.traits[assembly.links[island].piece as usize].stays;
    for island in (0..scene.sources.len()).filter(|&island| scene.sources[island].folded && moves(island)) {
        let fabric = Fabric::of(scene, island, &by_island, base_px);
        let labels = layers(&fabric, &scene.meshes[fabric.mesh], base_px);
        cuts.add([(&fabric, labels)].into_iter(), false);
    }
    cuts
}

/// The part of each face.
fn layers(fabric: &Fabric, mesh: &Mesh, base_px: DVec2) -> Vec<u32> {
    let triangles = |face: usize| fabric.corners(mesh, face).map(|corners| corners.map(|uv| uv * base_px));
    let winding = |face: usize| {
        let area: f64 = triangles(face).map(|[a, b, c]| (b - a).perp_dot(c - a)).sum();
        let size = Bounds::of(triangles(face).flatten()).size().length();
        if area.abs() > DEPTH * size { area.signum() } else { 0.0 }
    };
    let windings: Vec<f64> = (0..fabric.faces).map(winding).collect();
    let sizes = (0..fabric.faces).map(|face| Bounds::of(triangles(face).flatten()).size().max_element());
    let whole = Bounds::of((0..fabric.faces).flat_map(triangles).flatten());
    let cell = (sizes.sum::<f64>() / fabric.faces as f64).max(whole.size().max_element() / MOST_CELLS);

    let middles: Vec<DVec2> =
        (0..fabric.faces).map(|face| Bounds::of(triangles(face).flatten()).centre()).collect();
    let mut order: Vec<usize> = (0..fabric.faces).collect();
    order.sort_by(|&a, &b| {
        let (one, other) = (middles[a], middles[b]);
        (windings[a] == 0.0)
            .cmp(&(windings[b] == 0.0))
            .then(one.x.total_cmp(&other.x))
            .then(one.y.total_cmp(&other.y))
    });
    let mut ranks = vec![0; fabric.faces];
    order.iter().enumerate().for_each(|(rank, &face)| ranks[face] = rank);

    let (mut labels, mut parts) = (vec![UNTAKEN; fabric.faces], 0);
    let looks = Cell::new(SPARE_LOOKS + LOOKS_PER_FACE * fabric.faces);
    for &seed in &order {
        if labels[seed] != UNTAKEN {
            continue;
        }
        let mut cover = Cover { origin: whole.min, cell, cells: FxHashMap::default(), looks: &looks };
        let mut queue = BinaryHeap::from([Reverse(ranks[seed])]);
        while let Some(face) = queue.pop().map(|Reverse(rank)| order[rank]) {
            let is_free = labels[face] == UNTAKEN && windings[face] * windings[seed] >= 0.0;
            if is_free && (windings[face] == 0.0 || !triangles(face).any(|triangle| cover.meets(triangle))) {
                labels[face] = parts;
                triangles(face).for_each(|triangle| cover.add(triangle));
                queue.extend(fabric.links.get(face).iter().map(|link| Reverse(ranks[link.to as usize])));
            }
        }
        parts += 1;
    }
    labels
}

/// The triangles of one part, by square cell.
struct Cover<'a> {
    origin: DVec2,
    cell: f64,
    cells: FxHashMap<IVec2, Vec<Triangle>>,
    /// How many are left.
    looks: &'a Cell<usize>,
}

fn look(looks: &Cell<usize>) -> bool {
    looks.replace(looks.get().saturating_sub(1)) > 0
}

impl<'a> Cover<'a> {
    fn under(&self, triangle: Triangle) -> impl Iterator<Item = IVec2> + use<'a> {
        let (Bounds { min, max }, looks) = (Bounds::of(triangle), self.looks);
        let [first, last] = [min, max].map(|point| ((point - self.origin) / self.cell).as_ivec2());
        let cells = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        cells.take_while(move |_| look(looks))
    }

    fn add(&mut self, triangle: Triangle) {
        self.under(triangle).for_each(|cell| self.cells.entry(cell).or_default().push(triangle));
    }

    fn meets(&self, triangle: Triangle) -> bool {
        let near = self.under(triangle).filter_map(|cell| self.cells.get(&cell)).flatten();
        near.take_while(|_| look(self.looks))
            .any(|&other| !is_beside(triangle, other) && !is_beside(other, triangle))
    }
}

/// Whether the line of some edge of `one` parts the two.
fn is_beside(one: Triangle, other: Triangle) -> bool {
    (0..3).any(|edge| {
        let across = (one[(edge + 1) % 3] - one[edge]).perp().normalize_or(DVec2::X);
        let [ours, theirs] =
            [one, other].map(|corners| Bounds::of(corners.map(|corner| DVec2::splat(corner.dot(across)))));
        ours.max.x.min(theirs.max.x) - ours.min.x.max(theirs.min.x) <= DEPTH
    })
}
