//! What the faces of each island say about it.

use crate::pieces::{Scene, Source};

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub pinned: bool,
    pub locked: bool,
    /// It has a UDIM material.
    pub tiled: bool,
    /// Most of its area is wound clockwise.
    pub mirrored: bool,
    pub weight: f32,
    /// The image that it is painted in.
    pub source: Option<u32>,
    /// Of the faces that have a `world_area`, with folded parts counted as often as they lie.
    pub uv_area: f64,
    /// Of the faces that have a UV area, in square metres.
    pub world_area: f64,
}

pub fn facts(scene: &Scene, keep_pinned: bool) -> Vec<Facts> {
    let blank = |source: &Source| Facts {
        pinned: false,
        locked: false,
        tiled: false,
        mirrored: false,
        weight: 1.0,
        source: scene.meshes[source.mesh].sources.map(|sources| sources[source.first_triangle as usize]),
        uv_area: 0.0,
        world_area: 0.0,
    };
    let mut all: Vec<Facts> = scene.sources.iter().map(blank).collect();
    let mut windings = vec![0.0; all.len()];
    scene.triangles().for_each(|(mesh, triangle, island)| {
        let facts = &mut all[island];
        if let Some(pinned) = mesh.pinned.filter(|_| keep_pinned) {
            facts.pinned |= mesh.triangles[triangle].iter().any(|&corner| pinned[corner as usize]);
        }
        facts.locked |= mesh.locked.is_some_and(|locked| locked[triangle]);
        facts.tiled |= mesh.tiled.is_some_and(|tiled| tiled[triangle]);
        if let Some(weights) = mesh.weights.filter(|_| facts.weight == 1.0) {
            facts.weight = weights[triangle];
        }
        let (uv_area, world_area) = (mesh.signed_uv_area(triangle), mesh.world_area(triangle));
        windings[island] += uv_area;
        if uv_area != 0.0 && world_area > 0.0 {
            facts.uv_area += uv_area.abs();
            facts.world_area += world_area;
        }
    });
    all.iter_mut().zip(windings).for_each(|(facts, winding)| facts.mirrored = winding < 0.0);
    all
}
