//! What the faces of each island say about it.

use glam::DVec2;

use crate::prepare::pieces::{Scene, Source};
use crate::prepare::stacks::Ties;

/// An island that is squashed by about twice this factor is a line. Its area tells no density, and
/// would make it far too long.
const COLLAPSED: f64 = 500.0;

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub mesh: usize,
    pub pinned: bool,
    pub locked: bool,
    /// It has a UDIM material.
    pub tiled: bool,
    /// Most of its area is wound clockwise.
    pub mirrored: bool,
    pub weight: f32,
    /// The image that it is painted in.
    pub source: Option<u32>,
    /// As [`Ties::paint`], of the first face that shows any.
    pub paint: Option<u32>,
    /// Of the faces that have a `world_area`, with folded parts counted as often as they lie.
    pub uv_area: f64,
    /// Of the faces that have a UV area, in square metres.
    pub world_area: f64,
}

impl Facts {
    pub fn ties(&self) -> Ties {
        Ties { mesh: self.mesh, mirrored: self.mirrored, paint: self.paint }
    }
}

pub fn facts(scene: &Scene, keep_pinned: bool) -> Vec<Facts> {
    let blank = |source: &Source| Facts {
        mesh: source.mesh,
        pinned: false,
        locked: false,
        tiled: false,
        mirrored: false,
        weight: 1.0,
        source: scene.meshes[source.mesh].sources.map(|sources| sources[source.first_triangle as usize]),
        paint: None,
        uv_area: 0.0,
        world_area: 0.0,
    };
    let mut all: Vec<Facts> = scene.sources.iter().map(blank).collect();
    let mut windings = vec![0.0; all.len()];
    // In UV, and in metres.
    let mut squared_edges = vec![DVec2::ZERO; all.len()];
    scene.triangles().for_each(|(mesh, triangle, island)| {
        let facts = &mut all[island];
        if let Some(pinned) = mesh.pinned.filter(|_| keep_pinned) {
            facts.pinned |= mesh.triangles[triangle].iter().any(|&corner| pinned[corner as usize]);
        }
        facts.locked |= mesh.locked.is_some_and(|locked| locked[triangle]);
        facts.tiled |= mesh.tiled.is_some_and(|tiled| tiled[triangle]);
        facts.paint = facts.paint.or_else(|| mesh.paint(triangle));
        if let Some(weights) = mesh.weights.filter(|_| facts.weight == 1.0) {
            facts.weight = weights[triangle];
        }
        let ([along, across], [a, b, c]) =
            (mesh.world_edges(triangle), mesh.triangles[triangle].map(|corner| mesh.point(corner)));
        let (uv_area, world_area) = (mesh.signed_uv_area(triangle), along.cross(across).length() / 2.0);
        windings[island] += uv_area;
        if uv_area != 0.0 && world_area > 0.0 {
            facts.uv_area += uv_area.abs();
            facts.world_area += world_area;
            squared_edges[island] += DVec2::new(
                a.distance_squared(b) + a.distance_squared(c),
                along.length_squared() + across.length_squared(),
            );
        }
    });
    for ((facts, winding), edges) in all.iter_mut().zip(windings).zip(squared_edges) {
        facts.mirrored = winding < 0.0;
        if edges.x * facts.world_area > COLLAPSED * facts.uv_area * edges.y {
            (facts.uv_area, facts.world_area) = (0.0, 0.0);
        }
    }
    all
}
