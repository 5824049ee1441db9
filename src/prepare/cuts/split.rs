//! Cuts as labels on triangles, and the meshes that they make.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::fabric::{Fabric, outline_length};
use crate::geometry::buckets::Buckets;
use crate::prepare::mesh::Mesh;
use crate::prepare::pieces::Scene;

#[derive(Clone)]
pub struct Cuts {
    /// For each mesh, the part of each triangle. It is 0 in an island that is not cut.
    labels: Vec<Vec<u32>>,
    /// For each part, from 0.
    pub stack_classes: Vec<u32>,
    /// In the scene's pixels: all outlines before any cut, and what the cuts add.
    pub outline_length: f64,
    pub seam_length: f64,
}

/// The corners of a mesh whose triangles shared some across a cut.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The same triangles, as indices of the new UVs.
    pub triangles: Vec<[u32; 3]>,
    /// For each new UV, the corner that it came from. Those of the input come first, in order.
    pub source: Vec<u32>,
}

/// What a cut mesh has in place of the input's.
pub struct CutMesh {
    selected: Option<Vec<bool>>,
    pub split: Option<Split>,
    uv: Vec<[f32; 2]>,
    vertices: Vec<u32>,
    pinned: Option<Vec<bool>>,
}

impl Cuts {
    pub(super) fn none(scene: &Scene, by_island: &Buckets<u32>, base_px: DVec2) -> Self {
        Self {
            labels: scene.meshes.iter().map(|mesh| vec![0; mesh.triangles.len()]).collect(),
            stack_classes: vec![0],
            outline_length: outline_length(scene, by_island, base_px),
            seam_length: 0.0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.stack_classes.len() == 1
    }

    /// Cuts some islands alike. The labels number the part of each face from 0. With `keeps_stacks`, a part
    /// may be stacked only with those of its own label. Otherwise it is an island like any other.
    pub(super) fn add<'a>(
        &mut self,
        islands: impl Iterator<Item = (&'a Fabric, Vec<u32>)>,
        keeps_stacks: bool,
    ) {
        let first_class = self.stack_classes.len() as u32;
        for (fabric, labels) in islands.filter(|(_, labels)| labels.iter().any(|&label| label != labels[0])) {
            let first = self.stack_classes.len() as u32;
            for (face, label) in labels.iter().enumerate() {
                for &triangle in fabric.triangles.get(face) {
                    self.labels[fabric.mesh][triangle as usize] = first + label;
                }
            }
            let parts = 0..=labels.iter().copied().max().unwrap_or(0);
            self.stack_classes.extend(parts.map(|label| if keeps_stacks { first_class + label } else { 0 }));
            self.seam_length += fabric.seam_length(&labels);
        }
    }

    /// `scene` is that of the meshes before any cut.
    pub fn cut_meshes(&self, scene: &Scene) -> Vec<CutMesh> {
        scene.meshes.iter().zip(&self.labels).map(|(mesh, labels)| CutMesh::of(mesh, labels)).collect()
    }

    pub fn meshes<'a>(&'a self, scene: &Scene<'a>, cut: &'a [CutMesh]) -> Vec<Mesh<'a>> {
        let mesh = |((mesh, labels), cut): ((&Mesh<'a>, &'a Vec<u32>), &'a CutMesh)| {
            let mesh = Mesh { parts: Some(labels), selected: cut.selected.as_deref(), ..*mesh };
            let Some(Split { triangles, .. }) = &cut.split else { return mesh };
            Mesh {
                uv: &cut.uv,
                triangles,
                vertices: Some(&cut.vertices),
                pinned: cut.pinned.as_deref(),
                ..mesh
            }
        };
        scene.meshes.iter().zip(&self.labels).zip(cut).map(mesh).collect()
    }
}

impl CutMesh {
    fn of(mesh: &Mesh, labels: &[u32]) -> Self {
        // One selected triangle has an island packed, so it has all its parts packed.
        let with_parts =
            |selected: &[bool]| selected.iter().zip(labels).map(|(&is, &part)| is || part > 0).collect();
        let split = Split::of(mesh, labels);
        let source = split.as_ref().map_or(&[][..], |split| &split.source);
        Self {
            selected: mesh.selected.map(with_parts),
            uv: source.iter().map(|&corner| mesh.uv[corner as usize]).collect(),
            vertices: source.iter().map(|&corner| mesh.vertex(corner)).collect(),
            pinned: mesh.pinned.map(|pinned| source.iter().map(|&corner| pinned[corner as usize]).collect()),
            split,
        }
    }
}

impl Split {
    /// The first part to use a corner keeps it.
    fn of(mesh: &Mesh, labels: &[u32]) -> Option<Self> {
        let (mut owners, mut copies) = (vec![0; mesh.uv.len()], FxHashMap::default());
        let mut split =
            Self { triangles: mesh.triangles.to_vec(), source: (0..mesh.uv.len() as u32).collect() };
        for (corners, &part) in split.triangles.iter_mut().zip(labels).filter(|(_, part)| **part > 0) {
            for corner in corners {
                let owner = &mut owners[*corner as usize];
                if *owner == 0 || *owner == part {
                    *owner = part;
                    continue;
                }
                *corner = *copies.entry((*corner, part)).or_insert_with(|| {
                    split.source.push(*corner);
                    split.source.len() as u32 - 1
                });
            }
        }
        (!copies.is_empty()).then_some(split)
    }
}
