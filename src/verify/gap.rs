//! The least distance between the outlines of different shapes.
//!
//! Two branches of the tree are compared only if their boxes are nearer than the least distance so far.

use glam::DVec2;
use rayon::prelude::*;

use super::edges::Edges;
use crate::geometry::Bounds;

/// A distance between two shapes.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub distance: f64,
    pub shapes: [usize; 2],
}

/// The least gap, if it is below `limit`.
pub fn least_gap(edges: &Edges, limit: f64) -> Option<Gap> {
    let least_among = |forks, limit: f64| {
        let (mut distance, mut nearest) = (limit, None);
        edges.tree.lower(forks, &edges.shapes, &mut distance, |a, b, limit| {
            let found = between_runs(edges, a, b, limit)?;
            nearest = Some([a, b].map(|run| edges.shapes[run] as usize));
            Some(found)
        });
        nearest.map(|shapes| Gap { distance, shapes })
    };
    // A first gap saves the other threads most of their work.
    let forks = edges.tree.runs_of_forks();
    let first = least_among(forks.first()?.clone(), limit);
    let limit = first.map_or(limit, |first| first.distance);
    let others: Vec<Gap> =
        forks[1..].par_iter().filter_map(|forks| least_among(forks.clone(), limit)).collect();
    others.into_iter().chain(first).min_by(|a, b| a.distance.total_cmp(&b.distance))
}

fn between_runs(edges: &Edges, a: usize, b: usize, limit: f64) -> Option<f64> {
    let mut least = limit * limit;
    for p in edges.of_run(a) {
        let p_bounds = edge_bounds(p[0], p[1]);
        for q in edges.of_run(b) {
            if squared_between_boxes(p_bounds, edge_bounds(q[0], q[1])) < least {
                least = least.min(squared_between_edges(p, q));
            }
        }
    }
    (least < limit * limit).then(|| least.sqrt())
}

fn edge_bounds(from: DVec2, to: DVec2) -> Bounds {
    Bounds { min: from.min(to), max: from.max(to) }
}

fn squared_between_boxes(a: Bounds, b: Bounds) -> f64 {
    (a.min - b.max).max(b.min - a.max).max(DVec2::ZERO).length_squared()
}

fn squared_between_edges(p: [DVec2; 2], q: [DVec2; 2]) -> f64 {
    let straddles = |[from, to]: [DVec2; 2], [a, b]: [DVec2; 2]| {
        (to - from).perp_dot(a - from) * (to - from).perp_dot(b - from) < 0.0
    };
    // Rounding can make edges on one line seem to straddle each other, so their boxes must meet too.
    if straddles(p, q)
        && straddles(q, p)
        && squared_between_boxes(edge_bounds(p[0], p[1]), edge_bounds(q[0], q[1])) == 0.0
    {
        return 0.0;
    }
    let to_edge = |[from, to]: [DVec2; 2], point: DVec2| {
        let (along, offset) = (to - from, point - from);
        let share = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        (offset - along * share.clamp(0.0, 1.0)).length_squared()
    };
    to_edge(p, q[0]).min(to_edge(p, q[1])).min(to_edge(q, p[0])).min(to_edge(q, p[1]))
}
