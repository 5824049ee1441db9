//! A piece that may be cut, as the faces of its first island.

use glam::DVec2;

use super::fabric::{Fabric, Link};
use super::measure::{Patch, Room};
use super::part::Graph;
use super::twins::twins;
use crate::geometry::buckets::Buckets;
use crate::prepare::prepared::Prepared;

pub struct Stock {
    /// Each of its islands, with each face's twin in the first.
    pub islands: Vec<(Fabric, Vec<u32>)>,
    pub room: Room,
}

/// `None` if the islands of a stack have no like faces.
pub fn stocked(
    prepared: &Prepared,
    piece: usize,
    room: Room,
    by_island: &Buckets<u32>,
    base_px: DVec2,
) -> Option<(Stock, Graph)> {
    let (scene, assembly) = (prepared.scene, &prepared.assembly);
    let mut members = prepared.members.get(piece).iter().map(|&island| {
        let (fabric, link) =
            (Fabric::of(scene, island as usize, by_island, base_px), assembly.links[island as usize]);
        let in_piece = |uv: DVec2| link.to_piece.transform_point2(uv - link.from_uv);
        let patch = |face: usize| {
            let triangles = fabric.corners(&scene.meshes[fabric.mesh], face);
            triangles.fold(Patch::EMPTY, |patch, corners| patch.with(&Patch::of(corners.map(in_piece))))
        };
        let patches: Vec<Patch> = (0..fabric.faces).map(patch).collect();
        let centres: Vec<DVec2> = patches.iter().map(Patch::middle).collect();
        (fabric, patches, centres)
    });
    let (first, patches, centres) = members.next()?;
    // Costs are compared with areas, so they are in the piece's pixels too.
    let factor =
        (assembly.home(piece).to_piece.matrix2.determinant().abs() / base_px.element_product()).sqrt() as f32;
    let links = (0..first.faces).flat_map(|face| {
        let links = first.links.get(face).iter();
        links.map(move |link| (face as u32, Link { cost: link.cost * factor, ..*link }))
    });
    let graph = Graph { links: Buckets::new(first.faces, links), patches, centres };
    let mut islands = vec![(first, (0..graph.len() as u32).collect())];
    for (fabric, _, centres) in members {
        islands.push((fabric, twins(&graph.centres, &centres, assembly.pieces[piece].area)?));
    }
    Some((Stock { islands, room }, graph))
}
