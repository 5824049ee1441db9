//! An island as faces, and the edges between them that a cut may follow.

use bytemuck::Zeroable;
use glam::DVec2;

use crate::geometry::buckets::Buckets;
use crate::geometry::sets::Sets;
use crate::prepare::islands::UNSELECTED;
use crate::prepare::mesh::Mesh;
use crate::prepare::pieces::Scene;
use crate::random::Random;

/// A seam shows less along an edge that bends by more than the angle with this cosine, or that parts two
/// materials. It costs this share there.
const SHARP: f64 = 0.85;
const HIDDEN_COST: f64 = 0.7;

/// An edge, from the face on one side.
#[derive(Clone, Copy, Zeroable)]
pub struct Link {
    pub to: u32,
    /// In the scene's pixels.
    pub length: f32,
    pub cost: f32,
}

pub struct Fabric {
    pub mesh: usize,
    /// By face.
    pub triangles: Buckets<u32>,
    pub links: Buckets<Link>,
    pub faces: usize,
    /// Of the edges that only one face has, in the scene's pixels.
    pub outline_length: f64,
}

/// The triangles of each island.
pub fn triangles_by_island(scene: &Scene) -> Buckets<u32> {
    let of_mesh = scene.islands.iter().flat_map(|islands| islands.iter().copied().zip(0..));
    Buckets::new(scene.sources.len(), of_mesh.filter(|&(island, _)| island != UNSELECTED))
}

/// The length of all outlines, which a budget is a share of.
pub fn outline_length(scene: &Scene, by_island: &Buckets<u32>, base_px: DVec2) -> f64 {
    // The outline of a fold runs along its creases too.
    let length = |island: usize| match scene.sources[island].folded {
        true => Fabric::of(scene, island, by_island, base_px).outline_length,
        false => scene.pieces[island].outline.length(),
    };
    (0..scene.sources.len()).map(length).sum()
}

impl Fabric {
    pub fn of(scene: &Scene, island: usize, by_island: &Buckets<u32>, base_px: DVec2) -> Self {
        let index = scene.sources[island].mesh;
        let (mesh, mut sorted) = (&scene.meshes[index], by_island.get(island).to_vec());
        sorted.sort_by_key(|&triangle| mesh.face(triangle));
        let faces = || sorted.chunk_by(|&a, &b| mesh.face(a) == mesh.face(b)).zip(0u32..);
        let owned: Vec<(u32, u32)> = faces()
            .flat_map(|(triangles, face)| triangles.iter().map(move |&triangle| (face, triangle)))
            .collect();

        // A hash of its UV and place. Two that are alike by chance would only keep two faces together.
        let joint = |corner: u32| {
            let vertex = mesh.vertex(corner);
            let bits =
                |positions: &[[f32; 3]]| positions[vertex as usize].map(|value| (value + 0.0).to_bits());
            let [x, y, z] = mesh.positions.map_or([vertex; 3], bits).map(u64::from);
            Random::new(mesh.uv_key(corner)).fork(x << 32 | y).fork(z).bits()
        };
        let mut edges = Vec::with_capacity(3 * owned.len());
        for &(face, triangle) in &owned {
            let corners = mesh.triangles[triangle as usize];
            let joints = corners.map(joint);
            edges.extend(
                (0..3).map(|at| {
                    (joints[at].wrapping_add(joints[(at + 1) % 3]), face, 3 * triangle + at as u32)
                }),
            );
        }
        edges.sort_unstable();
        let length = |edge: u32| {
            let (corners, at) = (mesh.triangles[edge as usize / 3], edge as usize % 3);
            ((mesh.point(corners[(at + 1) % 3]) - mesh.point(corners[at])) * base_px).length()
        };
        let (mut links, mut outline_length) = (Vec::new(), 0.0);
        for equal in edges.chunk_by(|a, b| a.0 == b.0) {
            outline_length += if equal.len() == 1 { length(equal[0].2) } else { 0.0 };
            for pair in equal.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
                let [(_, one, first), (_, other, second)] = [pair[0], pair[1]];
                let length = length(first);
                let cost =
                    if hides_seam(mesh, first as usize / 3, second as usize / 3) { HIDDEN_COST } else { 1.0 };
                let link = |to| Link { to, length: length as f32, cost: (length * cost) as f32 };
                links.extend([(one, link(other)), (other, link(one))]);
            }
        }
        let faces = faces().count();
        Self {
            mesh: index,
            triangles: Buckets::new(faces, owned.iter().copied()),
            links: Buckets::new(faces, links.iter().copied()),
            faces,
            outline_length,
        }
    }

    /// The UVs of each triangle of a face.
    pub fn corners<'a>(
        &'a self,
        mesh: &'a Mesh,
        face: usize,
    ) -> impl Iterator<Item = [DVec2; 3]> + Clone + 'a {
        let corners = |&triangle: &u32| mesh.triangles[triangle as usize].map(|corner| mesh.point(corner));
        self.triangles.get(face).iter().map(corners)
    }

    /// What the outlines gain if each face goes to the part that `labels` give.
    pub fn seam_length(&self, labels: &[u32]) -> f64 {
        let of_face = |face: usize| {
            let parting =
                self.links.get(face).iter().filter(move |link| labels[link.to as usize] != labels[face]);
            parting.map(|link| f64::from(link.length))
        };
        (0..self.faces).flat_map(of_face).sum()
    }
}

/// For each of `count` nodes, the least of those that it is connected to by links that `join`.
pub fn components(count: usize, links: &Buckets<Link>, joins: impl Fn(usize, usize) -> bool) -> Vec<u32> {
    let mut sets = Sets::new(count);
    for from in 0..count {
        let joining =
            links.get(from).iter().filter(|link| from < link.to as usize && joins(from, link.to as usize));
        joining.for_each(|link| sets.join(from as u32, link.to));
    }
    sets.into_roots()
}

fn hides_seam(mesh: &Mesh, one: usize, other: usize) -> bool {
    let [a, b] =
        [one, other].map(|triangle| mesh.world_edges(triangle)).map(|[along, across]| along.cross(across));
    mesh.material(one) != mesh.material(other)
        || mesh.paint(one) != mesh.paint(other)
        || a.dot(b) < SHARP * a.length() * b.length()
}
