//! The least distance between the outlines of different shapes.
//!
//! Outlines are cut into short runs of edges, and the runs are sorted into a tree of boxes. Two
//! branches are compared only if their boxes are nearer than the least distance so far.

use glam::DVec2;

use super::shapes::Shapes;
use crate::geometry::Bounds;

/// Longer runs make a smaller tree, and more pairs of edges to compare at its leaves.
const EDGES_PER_RUN: usize = 6;
/// A run's box is at most this many mean edge spacings across its narrow side. Without such a bound,
/// the boxes of long slanted edges would all overlap.
const SPACINGS_PER_RUN: f64 = 4.0;
/// Smaller branches stay on one thread.
const RUNS_PER_TASK: usize = 512;
/// The shape of a branch that has several.
const MIXED: u32 = u32::MAX;

/// A distance between two shapes.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub distance: f64,
    pub shapes: [usize; 2],
}

/// The least gap, if it is below `limit`.
pub fn least_gap(shapes: &Shapes, limit: f64) -> Option<Gap> {
    if shapes.count() < 2 {
        return None;
    }
    let mut runs = runs(shapes);
    let mut forks = vec![runs[0].node; runs.len()];
    let none = Nearest { squared: limit * limit, shapes: None };
    let nearest = build_and_search(&shapes.points, &mut runs, &mut forks, none);
    Some(Gap { distance: nearest.squared.sqrt(), shapes: nearest.shapes?.map(|shape| shape as usize) })
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    shape: u32,
}

/// The edges between the points `first..=last`.
struct Run {
    node: Node,
    first: u32,
    last: u32,
}

fn widest_run(points: &[DVec2]) -> f64 {
    let count = points.len() as f64;
    let spacing = Bounds::of(points.iter().copied()).size().max_element() / count.sqrt();
    // No narrower than the mean edge, so that cutting edges can at most double the runs.
    let widths: f64 = points.windows(2).map(|ends| (ends[1] - ends[0]).abs().min_element()).sum();
    (SPACINGS_PER_RUN * spacing).max(widths / count).max(f64::MIN_POSITIVE)
}

fn runs(shapes: &Shapes) -> Vec<Run> {
    let points = &shapes.points;
    let widest = widest_run(points);
    let mut runs = Vec::with_capacity(points.len() / 4);
    for shape in 0..shapes.count() {
        let mut push = |bounds, first: usize, last: usize| {
            runs.push(Run {
                node: Node { bounds, shape: shape as u32 },
                first: first as u32,
                last: last as u32,
            });
        };
        for ring in shapes.rings(shape) {
            let mut first = ring.start;
            while first + 1 < ring.end {
                let mut last = first + 1;
                let mut bounds = edge_bounds(points[first], points[last]);
                while last + 1 < ring.end && last - first < EDGES_PER_RUN {
                    let grown = union(bounds, edge_bounds(points[last], points[last + 1]));
                    if grown.size().min_element() > widest {
                        break;
                    }
                    (bounds, last) = (grown, last + 1);
                }
                // Only a run of one edge can be too wide. Each part of it gets a box of its own.
                match (bounds.size().min_element() / widest) as usize + 1 {
                    parts if parts > 1 && last == first + 1 => {
                        let cut = |part: usize| points[first].lerp(points[last], part as f64 / parts as f64);
                        (0..parts).for_each(|part| push(edge_bounds(cut(part), cut(part + 1)), first, last));
                    }
                    _ => push(bounds, first, last),
                }
                first = last;
            }
        }
    }
    runs
}

/// A branch splits in the middle of its runs. The node of a fork is kept at that same index.
#[derive(Clone, Copy)]
struct Branch<'a> {
    runs: &'a [Run],
    forks: &'a [Node],
}

impl Branch<'_> {
    fn node(&self) -> &Node {
        if let [run] = self.runs { &run.node } else { &self.forks[self.runs.len() / 2] }
    }

    fn halves(self) -> [Self; 2] {
        let middle = self.runs.len() / 2;
        let (runs, forks) = (self.runs.split_at(middle), self.forks.split_at(middle));
        [Self { runs: runs.0, forks: forks.0 }, Self { runs: runs.1, forks: forks.1 }]
    }
}

#[derive(Clone, Copy)]
struct Nearest {
    squared: f64,
    shapes: Option<[u32; 2]>,
}

fn build_and_search(points: &[DVec2], runs: &mut [Run], forks: &mut [Node], mut nearest: Nearest) -> Nearest {
    if runs.len() < 2 || nearest.squared == 0.0 {
        return nearest;
    }
    let middle = runs.len() / 2;
    let centre = |run: &Run| run.node.bounds.min + run.node.bounds.max;
    let spread = Bounds::of(runs.iter().step_by(runs.len() / 16 + 1).map(centre)).size();
    let axis = usize::from(spread.y > spread.x);
    runs.select_nth_unstable_by(middle, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));

    let ((low_runs, high_runs), (low_forks, high_forks)) =
        (runs.split_at_mut(middle), forks.split_at_mut(middle));
    if middle < RUNS_PER_TASK {
        nearest = build_and_search(points, low_runs, low_forks, nearest);
        nearest = build_and_search(points, high_runs, high_forks, nearest);
    } else {
        let (low, high) = rayon::join(
            || build_and_search(points, low_runs, low_forks, nearest),
            || build_and_search(points, high_runs, high_forks, nearest),
        );
        nearest = if high.squared < low.squared { high } else { low };
    }

    let [low, high] = Branch { runs, forks }.halves();
    search_between(points, low, high, &mut nearest);
    let (low, high) = (*low.node(), *high.node());
    let shape = if low.shape == high.shape { low.shape } else { MIXED };
    forks[middle] = Node { bounds: union(low.bounds, high.bounds), shape };
    nearest
}

fn search_between(points: &[DVec2], a: Branch, b: Branch, nearest: &mut Nearest) {
    let (a_node, b_node) = (a.node(), b.node());
    let one_shape = a_node.shape == b_node.shape && a_node.shape != MIXED;
    if one_shape || squared_between_boxes(a_node.bounds, b_node.bounds) >= nearest.squared {
        return;
    }
    if let ([a], [b]) = (a.runs, b.runs) {
        return search_runs(points, a, b, nearest);
    }
    let (larger, other) = if a.runs.len() >= b.runs.len() { (a, b) } else { (b, a) };
    for half in larger.halves() {
        search_between(points, half, other, nearest);
    }
}

fn search_runs(points: &[DVec2], a: &Run, b: &Run, nearest: &mut Nearest) {
    let edges = |run: &Run| points[run.first as usize..=run.last as usize].windows(2);
    for p in edges(a) {
        let p_bounds = edge_bounds(p[0], p[1]);
        if squared_between_boxes(p_bounds, b.node.bounds) >= nearest.squared {
            continue;
        }
        for q in edges(b) {
            if squared_between_boxes(p_bounds, edge_bounds(q[0], q[1])) < nearest.squared {
                let squared = squared_between_edges([p[0], p[1]], [q[0], q[1]]);
                if squared < nearest.squared {
                    *nearest = Nearest { squared, shapes: Some([a.node.shape, b.node.shape]) };
                }
            }
        }
    }
}

fn edge_bounds(from: DVec2, to: DVec2) -> Bounds {
    Bounds { min: from.min(to), max: from.max(to) }
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    Bounds { min: a.min.min(b.min), max: a.max.max(b.max) }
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
