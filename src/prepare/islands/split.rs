//! Pairs the open edges that one edge became when its vertices were split, as at a hard edge.
//!
//! Two open edges pair if they agree in position and UV, and their triangles lie on opposite sides
//! in UV. A double-sided surface offers each edge two such partners. The one that runs the other
//! way faces the same way in space, so it comes first, and the two sides stay two islands.
//!
//! Storing new UVs can turn a sliver over. So that it stays in its island, a sliver that finds no
//! partner tries again as if it were flat.

use rayon::prelude::*;

use super::{ITEMS_PER_TASK, ends};
use crate::geometry::buckets::Buckets;
use crate::prepare::mesh::Mesh;
use crate::random::Random;

/// Which way an edge runs along its line (1 or -1), and its triangle's side of that line (1, -1 or 0).
type Kind = (i32, i32);

/// The kinds that pair, best first. A flat triangle has no side, so it takes what is left.
const PARTNERS: [[Kind; 2]; 9] = [
    [(1, 1), (-1, -1)],
    [(1, -1), (-1, 1)],
    [(1, 1), (1, -1)],
    [(-1, 1), (-1, -1)],
    [(1, 0), (-1, 1)],
    [(1, 0), (-1, -1)],
    [(1, 1), (-1, 0)],
    [(1, -1), (-1, 0)],
    [(1, 0), (-1, 0)],
];

/// A sliver is thinner than this share of its length, or than this share of its largest coordinate.
const SLIVER_ASPECT: f64 = 1e-3;
const SLIVER_ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// A corner's UV and position, as bits.
type Place = (u64, [u32; 3]);

struct Places<'a> {
    mesh: &'a Mesh<'a>,
    positions: &'a [[f32; 3]],
}

impl Places<'_> {
    fn of(&self, corner: u32) -> Place {
        let position = self.positions[self.mesh.vertex(corner) as usize];
        (self.mesh.uv_key(corner), position.map(|value| (value + 0.0).to_bits()))
    }

    /// The edge's ends in order, and the way that it runs between them.
    fn line(&self, edge: u32) -> ([Place; 2], i32) {
        let [from, to] = ends(self.mesh, edge).map(|corner| self.of(corner));
        if from < to { ([from, to], 1) } else { ([to, from], -1) }
    }

    fn apex(&self, edge: u32) -> Place {
        self.of(self.mesh.triangles[edge as usize / 3][(edge as usize + 2) % 3])
    }

    fn is_sliver(&self, edge: u32) -> bool {
        let [a, b, c] = self.mesh.triangles[edge as usize / 3].map(|corner| self.mesh.point(corner));
        let length = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let thickest = (SLIVER_ASPECT * length).max(SLIVER_ROUNDING * (a.abs().max_element() + length));
        (b - a).perp_dot(c - a).abs() <= thickest * length
    }

    /// The same for both directions of an edge.
    fn hash(&self, edge: u32) -> u32 {
        let [from, to] = ends(self.mesh, edge).map(|corner| {
            let (uv, [x, y, z]) = self.of(corner);
            let position = (u64::from(x) << 32 | u64::from(y)) ^ u64::from(z) << 16;
            Random::new(Random::new(uv).bits() ^ position).bits()
        });
        (from.wrapping_add(to) >> 32) as u32
    }
}

/// Gives `join` each pair of `open` edges, with the way that each runs. The others stay in `open`.
pub fn pair_up(
    mesh: &Mesh,
    positions: &[[f32; 3]],
    windings: &[i8],
    open: &mut Vec<u32>,
    mut join: impl FnMut([(u32, i32); 2]),
) {
    let places = Places { mesh, positions };
    let hashes: Vec<u32> =
        open.par_iter().with_min_len(ITEMS_PER_TASK).map(|&edge| places.hash(edge)).collect();
    let count = open.len() / 4 + 1;
    let hashed = hashes.iter().zip(open.iter()).map(|(&hash, &edge)| {
        (((u64::from(hash) * count as u64) >> 32) as u32, u64::from(hash) << 32 | u64::from(edge))
    });
    let mut paired = vec![false; 3 * windings.len()];
    let mut join = |pair: [(u32, i32); 2]| {
        pair.iter().for_each(|&(edge, _)| paired[edge as usize] = true);
        join(pair);
    };
    let mut alike: Vec<([Place; 2], Kind, u32)> = Vec::new();
    Buckets::new(count, hashed).for_each_mut(|hashed| {
        hashed.sort_unstable();
        for same_hash in hashed.chunk_by(|a, b| a >> 32 == b >> 32).filter(|same| same.len() > 1) {
            alike.clear();
            alike.extend(same_hash.iter().map(|&entry| {
                let edge = entry as u32;
                let (line, direction) = places.line(edge);
                (line, (direction, direction * i32::from(windings[edge as usize / 3])), edge)
            }));
            let key = |&(line, _, edge): &([Place; 2], Kind, u32)| (line, mesh.part(edge / 3));
            alike.sort_by_key(key);
            for equal in alike.chunk_by_mut(|a, b| key(a) == key(b)) {
                // Two flat triangles with one apex are the front and back of one face.
                if pair_equal(equal, |a, b| places.apex(a) == places.apex(b), &mut join) < 2 {
                    continue;
                }
                for (_, kind, _) in equal.iter_mut().filter(|(.., edge)| places.is_sliver(*edge)) {
                    kind.1 = 0;
                }
                // Two slivers with one apex in UV may also be where mirrored halves meet.
                pair_equal(equal, |a, b| places.apex(a).0 == places.apex(b).0, &mut join);
            }
        }
    });
    // Their first order is kept, because later passes then read the mesh from cache.
    open.retain(|&edge| !paired[edge as usize]);
}

const PAIRED: Kind = (0, 0);

/// Pairs edges on one line, earliest with earliest, so that whole copies stay apart. Returns how many are left.
fn pair_equal(
    equal: &mut [([Place; 2], Kind, u32)],
    are_copies: impl Fn(u32, u32) -> bool,
    join: &mut impl FnMut([(u32, i32); 2]),
) -> usize {
    let mut left = equal.iter().filter(|entry| entry.1 != PAIRED).count();
    for [first_kind, second_kind] in PARTNERS {
        let (mut first, mut second) = (0, 0);
        while left > 1 {
            let next = |from: usize, kind: Kind| (from..equal.len()).find(|&at| equal[at].1 == kind);
            let Some(found) = next(first, first_kind).zip(next(second, second_kind)) else { break };
            (first, second) = found;
            let (a, b) = (equal[first].2, equal[second].2);
            if first_kind.1 == 0 && are_copies(a, b) {
                second += 1;
                continue;
            }
            join([(a, first_kind.0), (b, second_kind.0)]);
            (equal[first].1, equal[second].1) = (PAIRED, PAIRED);
            left -= 2;
        }
    }
    left
}
