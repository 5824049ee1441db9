//! Finds the straight cuts of a part that are worth a closer look.
//!
//! A line sweeps over the part in each direction. Each connected piece behind it could be cut off.

use glam::DVec2;

use super::fabric::{Link, components};
use super::measure::{AXES, DIRECTIONS, Patch, Room, Taste, Waste};
use super::part::{Graph, Line};
use crate::geometry::buckets::Buckets;
use crate::geometry::sets::Sets;

/// A part is swept as clusters of faces: this many for a whole tile's area, within that range.
const TILE_CLUSTERS: f64 = 1000.0;
const CLUSTERS: [f64; 2] = [16.0, 120.0];
/// A cut between clusters is this much longer than the one between their faces.
const STAIRS: f64 = 1.25;

/// What a cut would save, and cost.
#[derive(Clone, Copy)]
pub struct Worth {
    pub saved: Waste,
    pub cost: f64,
}

/// A cut, after the step of the sweep that met it.
type Met = (usize, Line, Worth);

/// The best in each direction by each usual taste, and for making the part fit.
pub fn promising(faces: &Graph, room: &Room, least_area: f64) -> Vec<(Line, Worth)> {
    let whole = faces.whole();
    let count = (TILE_CLUSTERS * whole.area / room.size.element_product()).clamp(CLUSTERS[0], CLUSTERS[1]);
    let side = (whole.area / count).sqrt().max(whole.size(0).max_element() / count);
    let clustered = (faces.len() as f64 > 2.0 * count).then(|| clusters(faces, side));
    let graph = clustered.as_ref().map_or(faces, |(graph, _)| graph);
    // A cut is never quite free, so crumbs do not win by being cheap.
    let least_cost = least_area.sqrt();
    let mut found = Vec::new();
    for direction in 0..DIRECTIONS {
        let mut best: [(f64, Option<Met>); Taste::USUAL.len() + 1] = Default::default();
        let (before, mut step) = (room.waste(&whole), 0);
        sweep(graph, direction, least_area, |mut line, [taken, rest], mut cost| {
            if let Some((_, seeds)) = &clustered {
                (line.seed, cost) = (seeds[line.seed] as usize, cost / STAIRS);
            }
            let worth = Worth { saved: before.less(room.waste(&taken)).less(room.waste(&rest)), cost };
            let gains = Taste::USUAL.iter().map(|taste| taste.weigh(worth.saved)).chain([worth.saved.excess]);
            for (best, gain) in best.iter_mut().zip(gains) {
                if gain / (cost + least_cost) > best.0 {
                    *best = (gain / (cost + least_cost), Some((step, line, worth)));
                }
            }
            step += 1;
        });
        let mut best: Vec<_> = best.into_iter().filter_map(|(_, best)| best).collect();
        best.sort_by_key(|&(step, ..)| step);
        best.dedup_by_key(|&mut (step, ..)| step);
        found.extend(best.into_iter().map(|(_, line, worth)| (line, worth)));
    }
    found
}

/// Gives `visit` each line, what it takes off and leaves, and its cost.
fn sweep(graph: &Graph, direction: usize, least_area: f64, mut visit: impl FnMut(Line, [Patch; 2], f64)) {
    let along = |node: usize| graph.centres[node].dot(AXES[direction]);
    let mut order: Vec<usize> = (0..graph.len()).collect();
    order.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
    let mut ahead = vec![Patch::EMPTY; order.len() + 1];
    (0..order.len()).rev().for_each(|at| ahead[at] = ahead[at + 1].with(&graph.patches[order[at]]));

    // Each connected piece behind the line, under its root: its patch, and the cost of its edge.
    let mut pieces: Vec<Option<(Patch, f64)>> = vec![None; graph.len()];
    let (mut sets, mut roots, mut is_behind) = (Sets::new(graph.len()), Vec::new(), vec![false; graph.len()]);
    for (at, pair) in order.windows(2).enumerate() {
        let (node, mut patch, mut cost) = (pair[0], graph.patches[pair[0]], 0.0);
        for link in graph.links.get(node) {
            cost += f64::from(if is_behind[link.to as usize] { -link.cost } else { link.cost });
            if is_behind[link.to as usize] {
                if let Some((other, other_cost)) = pieces[sets.root(link.to) as usize].take() {
                    (patch, cost) = (patch.with(&other), cost + other_cost);
                }
                sets.join(node as u32, link.to);
            }
        }
        is_behind[node] = true;
        roots.retain(|&root: &usize| pieces[root].is_some());
        let others = roots.iter().filter_map(|&root| pieces[root].as_ref());
        let rest = others.fold(ahead[at + 1], |rest, (other, _)| rest.with(other));
        let root = sets.root(node as u32) as usize;
        pieces[root] = Some((patch, cost));
        roots.push(root);
        if !(patch.is_crumb(least_area) || rest.is_crumb(least_area)) {
            let line = Line { direction, limit: along(node).midpoint(along(pair[1])), seed: node };
            visit(line, [patch, rest], cost.max(0.0));
        }
    }
}

/// The connected faces of each cell of a grid, and for each cluster the face nearest to its middle.
fn clusters(faces: &Graph, side: f64) -> (Graph, Vec<u32>) {
    let cells: Vec<_> = faces.centres.iter().map(|centre| (centre / side).floor()).collect();
    let roots = components(faces.len(), &faces.links, |a, b| cells[a] == cells[b]);
    let mut seeds: Vec<u32> =
        (0..).zip(&roots).filter(|(face, root)| face == *root).map(|(face, _)| face).collect();
    let of_face: Vec<u32> =
        roots.iter().map(|root| seeds.partition_point(|seed| seed < root) as u32).collect();

    let (mut patches, mut sums) = (vec![Patch::EMPTY; seeds.len()], vec![(DVec2::ZERO, 0.0); seeds.len()]);
    let mut links = Vec::new();
    for (face, &cluster) in of_face.iter().enumerate() {
        let (patch, sum) = (&mut patches[cluster as usize], &mut sums[cluster as usize]);
        (*patch, *sum) = (patch.with(&faces.patches[face]), (sum.0 + faces.centres[face], sum.1 + 1.0));
        let renumbered =
            faces.links.get(face).iter().map(|link| Link { to: of_face[link.to as usize], ..*link });
        links.extend(renumbered.filter(|link| link.to != cluster).map(|link| (cluster, link)));
    }
    links.sort_by_key(|&(from, link)| (from, link.to));
    links.dedup_by(|next, first| {
        let is_same = (next.0, next.1.to) == (first.0, first.1.to);
        first.1.cost += if is_same { next.1.cost } else { 0.0 };
        is_same
    });
    let centres: Vec<DVec2> = sums.into_iter().map(|(sum, count)| sum / count).collect();
    for (face, &cluster) in (0..).zip(&of_face) {
        let distance = |face: u32| faces.centres[face as usize].distance_squared(centres[cluster as usize]);
        let seed = &mut seeds[cluster as usize];
        *seed = if distance(face) < distance(*seed) { face } else { *seed };
    }
    (Graph { links: Buckets::new(seeds.len(), links.iter().copied()), patches, centres }, seeds)
}
