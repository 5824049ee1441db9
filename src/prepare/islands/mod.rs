//! Finds a mesh's islands, and the edges that may bound them.
//!
//! Triangles join when they share a corner, or an edge with the same vertices and UVs, or a split
//! edge (see [`split`]). The pass that matches edges also cancels those inside an island.
//!
//! Edge `3 * t + k` runs from corner `k` of triangle `t` to the next.

mod split;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::mesh::Mesh;
use crate::geometry::buckets::Buckets;
use crate::geometry::orientation;
use crate::geometry::sets::Sets;

/// Stands for the island of a triangle that is not packed.
pub const UNSELECTED: u32 = u32::MAX;

/// Light work is split no finer than this many items, so that small meshes wake no threads.
pub const ITEMS_PER_TASK: usize = 8192;

/// An edge that may bound an island.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Edge {
    pub corners: [u32; 2],
    /// Triangles on its left, less those on its right. 0 marks a line that only flat triangles cover.
    pub weight: i32,
}

/// The selected islands of one mesh, in the order of their first triangles.
pub struct Islands {
    pub of_triangle: Vec<u32>,
    pub first_triangles: Vec<u32>,
    /// By island.
    pub edges: Buckets<Edge>,
    /// How many of their triangles have no area.
    pub flat_triangles: usize,
}

impl Islands {
    pub fn of(mesh: &Mesh) -> Self {
        let (windings, (sets, by_joint)) =
            rayon::join(|| windings(mesh), || rayon::join(|| join_by_corner(mesh), || edges_by_joint(mesh)));
        let mut matcher = Matcher::new(mesh, &windings, sets);
        matcher.match_shared(by_joint);
        matcher.match_open();
        matcher.keep_bare_lines();

        let mut of_triangle = matcher.sets.into_roots();
        let first_triangles = number_selected(&mut of_triangle, mesh.selected);
        let edges = matcher.outer.iter().filter_map(|&(edge, weight)| {
            let island = of_triangle[edge as usize / 3];
            (island != UNSELECTED).then(|| (island, Edge { corners: ends(mesh, edge), weight }))
        });
        let edges = Buckets::new(first_triangles.len(), edges);
        let is_flat = |&(&winding, &island): &(&i8, &u32)| winding == 0 && island != UNSELECTED;
        let flat_triangles = windings.iter().zip(&of_triangle).filter(is_flat).count();
        Self { of_triangle, first_triangles, edges, flat_triangles }
    }
}

fn ends(mesh: &Mesh, edge: u32) -> [u32; 2] {
    let (corners, k) = (&mesh.triangles[edge as usize / 3], edge as usize % 3);
    [corners[k], corners[(k + 1) % 3]]
}

/// For each triangle: 1 if it is anticlockwise in UV, -1 if clockwise, and 0 if it is flat.
fn windings(mesh: &Mesh) -> Vec<i8> {
    let winding = |&[a, b, c]: &[u32; 3]| orientation(mesh.point(a), mesh.point(b), mesh.point(c)) as i8;
    mesh.triangles.par_iter().with_min_len(ITEMS_PER_TASK).map(winding).collect()
}

fn join_by_corner(mesh: &Mesh) -> Sets {
    let mut sets = Sets::new(mesh.triangles.len());
    let mut users = vec![u32::MAX; mesh.uv.len()];
    for (triangle, corners) in (0..).zip(mesh.triangles) {
        for &corner in corners {
            let earlier = std::mem::replace(&mut users[corner as usize], triangle);
            if earlier != u32::MAX {
                sets.join(earlier, triangle);
            }
        }
    }
    sets
}

/// Numbers the *joints*, the distinct pairs of vertex and UV. Returns each corner's, and the count.
fn joints(mesh: &Mesh) -> (Vec<u32>, usize) {
    let Some(vertices) = mesh.vertices else {
        return ((0..mesh.uv.len() as u32).collect(), mesh.uv.len());
    };
    let vertex_count = vertices.iter().fold(0, |count, &vertex| count.max(vertex + 1));
    // One more than the first corner of each vertex, so that unused parts are never written.
    let mut firsts = vec![0u32; vertex_count as usize];
    let mut joints = vec![0; vertices.len()];
    let mut on_seams = Vec::new();
    let mut count = 0;
    for (corner, &vertex) in (0..).zip(vertices) {
        match firsts[vertex as usize].checked_sub(1) {
            None => {
                firsts[vertex as usize] = corner + 1;
                joints[corner as usize] = count;
                count += 1;
            }
            Some(first) if mesh.uv_key(first) == mesh.uv_key(corner) => {
                joints[corner as usize] = joints[first as usize];
            }
            Some(first) => on_seams.push((joints[first as usize], corner)),
        }
    }
    Buckets::new(count as usize, on_seams.iter().copied()).for_each_mut(|corners| {
        corners.sort_unstable_by_key(|&corner| mesh.uv_key(corner));
        for equal in corners.chunk_by(|&a, &b| mesh.uv_key(a) == mesh.uv_key(b)) {
            equal.iter().for_each(|&corner| joints[corner as usize] = count);
            count += 1;
        }
    });
    (joints, count as usize)
}

/// An edge, filed under the lower of its two joints. From the top bit down: the higher joint, the
/// edge's number, and whether it runs from the lower joint to the higher.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
struct Filed(u64);

impl Filed {
    fn far_joint(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn edge(self) -> u32 {
        self.0 as u32 >> 1
    }

    fn direction(self) -> i32 {
        (self.0 & 1) as i32 * 2 - 1
    }
}

fn edges_by_joint(mesh: &Mesh) -> Buckets<Filed> {
    let (joints, count) = joints(mesh);
    let filed = mesh.triangles.iter().enumerate().flat_map(|(triangle, &[a, b, c])| {
        let [a, b, c] = [joints[a as usize], joints[b as usize], joints[c as usize]];
        let file = |k: usize, from: u32, to: u32| {
            let edge = (3 * triangle + k) as u64;
            (from.min(to), Filed(u64::from(from.max(to)) << 32 | edge << 1 | u64::from(from < to)))
        };
        [file(0, a, b), file(1, b, c), file(2, c, a)]
    });
    Buckets::new(count, filed)
}

/// Joins triangles across their edges, and keeps the edges that do not cancel.
struct Matcher<'a> {
    mesh: &'a Mesh<'a>,
    windings: &'a [i8],
    sets: Sets,
    /// Edges that one triangle alone has.
    open: Vec<u32>,
    /// Edges with their [`Edge::weight`].
    outer: Vec<(u32, i32)>,
    /// Edges that only flat triangles have.
    bare: Vec<u32>,
}

impl<'a> Matcher<'a> {
    fn new(mesh: &'a Mesh<'a>, windings: &'a [i8], sets: Sets) -> Self {
        Self { mesh, windings, sets, open: Vec::new(), outer: Vec::new(), bare: Vec::new() }
    }

    fn winding(&self, edge: u32) -> i32 {
        self.windings[edge as usize / 3].into()
    }

    fn match_shared(&mut self, mut by_joint: Buckets<Filed>) {
        let mesh = self.mesh;
        by_joint.for_each_mut(|filed| {
            filed.sort_unstable();
            let key = |filed: &Filed| (filed.far_joint(), mesh.part(filed.edge() / 3));
            if mesh.parts.is_some() {
                filed.sort_by_key(key);
            }
            for equal in filed.chunk_by(|a, b| key(a) == key(b)) {
                match equal {
                    [alone] => self.open.push(alone.edge()),
                    _ => self.merge(equal.iter().map(|filed| (filed.edge(), filed.direction()))),
                }
            }
        });
    }

    fn match_open(&mut self) {
        let mut open = std::mem::take(&mut self.open);
        if let Some(positions) = self.mesh.positions {
            split::pair_up(self.mesh, positions, self.windings, &mut open, |pair| {
                self.merge(pair.into_iter());
            });
        }
        open.into_iter().for_each(|edge| self.merge([(edge, 1)].into_iter()));
    }

    /// Makes one of equal edges, each given with 1 or -1 for the way that it runs.
    fn merge(&mut self, equal: impl Iterator<Item = (u32, i32)> + Clone) {
        let Some((first, first_direction)) = equal.clone().next() else { return };
        let (mut weight, mut covered) = (0, false);
        for (edge, direction) in equal.clone() {
            weight += direction * self.winding(edge);
            covered |= self.winding(edge) != 0;
            if edge != first {
                self.sets.join(first / 3, edge / 3);
            }
        }
        if weight != 0 {
            self.outer.push((first, weight * first_direction));
        } else if !covered {
            self.bare.extend(equal.map(|(edge, _)| edge));
        }
    }

    /// A flat triangle is the line along its longest edge. That line is already covered if a
    /// triangle with area has the longest edge, or if such triangles have both of the others.
    fn keep_bare_lines(&mut self) {
        let length = |edge: u32| {
            let [from, to] = ends(self.mesh, edge).map(|corner| self.mesh.point(corner));
            (to - from).abs().element_sum()
        };
        self.bare.retain(|&edge| length(edge) > 0.0);
        self.bare.sort_unstable();
        for bare in self.bare.chunk_by(|a, b| a / 3 == b / 3).filter(|bare| bare.len() > 1) {
            let first = bare[0] / 3 * 3;
            let longest = (first..first + 3).max_by(|&a, &b| length(a).total_cmp(&length(b)));
            self.outer.extend(longest.filter(|edge| bare.contains(edge)).map(|edge| (edge, 0)));
        }
    }
}

/// Replaces each triangle's root by the number of its island. Returns each island's first triangle.
fn number_selected(roots: &mut [u32], selected: Option<&[bool]>) -> Vec<u32> {
    let mut wanted = vec![selected.is_none(); roots.len()];
    for (&root, &selected) in roots.iter().zip(selected.unwrap_or_default()) {
        wanted[root as usize] |= selected;
    }
    let mut first_triangles = Vec::new();
    for triangle in 0..roots.len() {
        let root = roots[triangle] as usize;
        roots[triangle] = if root < triangle {
            roots[root]
        } else if wanted[root] {
            first_triangles.push(root as u32);
            first_triangles.len() as u32 - 1
        } else {
            UNSELECTED
        };
    }
    first_triangles
}
