//! An outline that can be asked what lies in it or near it, and how it lies to another.

use std::cell::Cell;
use std::ops::Range;

use glam::{DAffine2, DVec2};

use crate::geometry::runs::{Edge, greatest_bend, runs};
use crate::geometry::slant::Slant;
use crate::geometry::tree::Tree;
use crate::geometry::{Bounds, Outline, orientation};

pub struct Region {
    edges: Vec<Edge>,
    runs: Vec<Range<usize>>,
    /// Of the runs.
    tree: Tree,
    right: f64,
    ring_starts: Vec<DVec2>,
    /// The edge that last failed to follow another outline. It will likely fail the next try too.
    witness: Cell<usize>,
}

impl Region {
    /// `outline`, which must have a point, moved by `offset`.
    pub fn new(outline: &Outline, offset: DVec2) -> Self {
        let edges: Vec<Edge> = outline.edges().map(|edge| edge.map(|end| end + offset)).collect();
        let (bend, mut before) = (greatest_bend(edges.iter().copied()), 0);
        let (mut all, mut boxes, mut closed) = (Vec::new(), Vec::new(), Vec::new());
        for ring in outline.rings() {
            closed.clear();
            closed.extend(ring.iter().chain(&ring[..1]).map(|&point| point + offset));
            for (run, slant) in runs(&closed, bend) {
                all.push(before + run.start..before + run.end);
                boxes.push(slant);
            }
            before += ring.len();
        }
        let right = Bounds::of(edges.iter().map(|edge| edge[0])).max.x;
        let ring_starts = outline.rings().map(|ring| ring[0] + offset).collect();
        Self { tree: Tree::new(boxes), runs: all, edges, right, ring_starts, witness: Cell::new(0) }
    }

    /// A box around it.
    pub fn slant(&self) -> &Slant {
        self.tree.root()
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Whether `test` holds for an edge. All that are within `gap` of `place` are tried.
    fn any_edge(&self, place: &Slant, gap: f64, mut test: impl FnMut(Edge) -> bool) -> bool {
        self.tree
            .any_near(place, gap, |run| self.edges[self.runs[run].clone()].iter().any(|&edge| test(edge)))
    }

    fn holds(&self, point: DVec2) -> bool {
        self.winding(point) != 0
    }

    /// How many layers of the shape lie on `point`.
    pub fn winding(&self, point: DVec2) -> i32 {
        let ray = Slant::of_edge([point, point.with_x(self.right.max(point.x))]);
        let mut winding = 0;
        self.any_edge(&ray, 0.0, |[from, to]| {
            let (low, high, change) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
            if (low.y..high.y).contains(&point.y) && orientation(low, high, point).is_gt() {
                winding += change;
            }
            false
        });
        winding
    }

    fn has_edge_within(&self, reach: f64, point: DVec2) -> bool {
        self.any_edge(&Slant::of_edge([point; 2]), reach, |edge| {
            squared_distance(edge, point) <= reach * reach
        })
    }

    /// Whether `test` holds for the middle of each part of `edge` that is beyond `reach` of the outline.
    fn all_strays(&self, edge: Edge, reach: f64, mut test: impl FnMut(DVec2) -> bool) -> bool {
        let place = Slant::of_edge(edge);
        let is_along = |own: Edge| edge.iter().all(|&end| squared_distance(own, end) <= reach * reach);
        if self.any_edge(&place, reach, is_along) {
            return true;
        }
        if edge[0] == edge[1] {
            return test(edge[0]);
        }
        let mut spans = vec![[1.0, 1.0]];
        self.any_edge(&place, reach, |own| {
            spans.extend(spans_within(edge, own, reach));
            false
        });
        spans.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let mut done = 0.0_f64;
        spans.into_iter().all(|[start, end]| {
            let passes = start <= done || test(edge[0].lerp(edge[1], done.midpoint(start)));
            done = done.max(end);
            passes
        })
    }

    /// Whether all of `edge` is inside, or within `reach` of the outline.
    pub fn covers(&self, edge: Edge, reach: f64) -> bool {
        self.all_strays(edge, reach, |point| self.holds(point))
    }

    /// Whether the outlines are within `reach` of each other everywhere, once `motion` has moved this one.
    ///
    /// Edges inside both shapes do not count: a fold or a slit comes and goes with rounding.
    pub fn agrees(&self, motion: DAffine2, other: &Self, reach: f64) -> bool {
        let back = motion.inverse();
        let follows = |own: &Self, index: usize, there: DAffine2, other: &Self, back: DAffine2| {
            let [from, to] = own.edges[index];
            // Slanted, so that it leaves a slit from its end as well as from its side.
            let aside = DVec2::ONE.rotate(to - from).normalize_or(DVec2::X) * reach;
            let follows =
                other.all_strays([from, to].map(|end| there.transform_point2(end)), reach, |stray| {
                    let home = back.transform_point2(stray);
                    other.holds(stray) && own.holds(home + aside) && own.holds(home - aside)
                });
            if !follows {
                own.witness.set(index);
            }
            follows
        };
        let forth = |index| follows(self, index, motion, other, back);
        let home = |index| follows(other, index, back, self, motion);
        forth(self.witness.get())
            && home(other.witness.get())
            && (0..self.edges.len()).all(forth)
            && (0..other.edges.len()).all(home)
    }

    /// Whether one reaches more than `depth` into the other. That must be above zero.
    pub fn overlaps(&self, other: &Self, depth: f64) -> bool {
        let (simpler, other) =
            if self.edges.len() <= other.edges.len() { (self, other) } else { (other, self) };
        simpler.enters(other, depth) || other.enters(simpler, depth)
    }

    /// Whether the line `depth` inside this outline is anywhere in both shapes.
    fn enters(&self, other: &Self, depth: f64) -> bool {
        let mut runs = Vec::new();
        self.tree.any_near(other.tree.root(), depth, |run| {
            runs.push(run);
            false
        });
        runs.sort_unstable();
        // The end of the last edge, if that is outside `other` and clear of it. Finding out again takes
        // a ray, which crosses every tooth of a comb.
        let (mut outside, mut cuts) = (None, Vec::new());
        runs.into_iter().flat_map(|run| &self.edges[self.runs[run].clone()]).any(|&edge| {
            let [from, to] = edge;
            let is_close = |theirs| distance(edge, theirs) <= 2.0 * depth;
            if !other.any_edge(&Slant::of_edge(edge), 2.0 * depth, is_close)
                && (outside == Some(from) || !other.holds(from))
            {
                outside = Some(to);
                return false;
            }
            outside = None;
            let inward = (to - from).perp().normalize_or_zero() * depth;
            let inset = [from + inward, to + inward];
            cuts.clear();
            cuts.extend([0.0, 1.0]);
            other.any_edge(&Slant::of_edge(inset), 0.0, |edge| {
                cuts.extend(crossing(inset, edge));
                false
            });
            cuts.sort_unstable_by(f64::total_cmp);
            cuts.windows(2).any(|part| {
                let point = inset[0].lerp(inset[1], part[0].midpoint(part[1]));
                other.holds(point) && self.holds(point) && !self.has_edge_within(depth / 2.0, point)
            })
        })
    }

    /// The distance between the two shapes, if it is below `limit`.
    pub fn gap(&self, other: &Self, limit: f64) -> Option<f64> {
        let mut least = limit;
        self.any_edge(other.tree.root(), limit, |own| {
            other.any_edge(&Slant::of_edge(own), least, |edge| {
                least = least.min(distance(own, edge));
                least == 0.0
            })
        });
        // Outlines that do not meet may still lie one inside the other.
        let holds = |a: &Self, b: &Self| b.ring_starts.iter().any(|&point| a.holds(point));
        if least > 0.0 && (holds(self, other) || holds(other, self)) {
            least = 0.0;
        }
        (least < limit).then_some(least)
    }
}

/// A tight box around some edges.
pub fn slant_around(edges: impl Iterator<Item = Edge> + Clone) -> Slant {
    let steps = edges.clone().map(|[from, to]| to - from);
    let longest = steps.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    Slant::around(edges.flatten(), longest.unwrap_or_default())
}

pub fn squared_distance([from, to]: Edge, point: DVec2) -> f64 {
    let (along, offset) = (to - from, point - from);
    let share = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    (offset - along * share.clamp(0.0, 1.0)).length_squared()
}

fn distance(a: Edge, b: Edge) -> f64 {
    if crossing(a, b).is_some() {
        return 0.0;
    }
    let ends = a.map(|end| (b, end)).into_iter().chain(b.map(|end| (a, end)));
    ends.map(|(edge, end)| squared_distance(edge, end)).fold(f64::INFINITY, f64::min).sqrt()
}

/// How far along `edge`, from 0 to 1, `other` crosses it.
fn crossing([from, to]: Edge, other: Edge) -> Option<f64> {
    let [first, second] = other.map(|end| (to - from).perp_dot(end - from));
    if (first < 0.0) == (second < 0.0) {
        return None;
    }
    let point = other[0].lerp(other[1], first / (first - second));
    Some((point - from).dot(to - from) / from.distance_squared(to))
        .filter(|share| (0.0..=1.0).contains(share))
}

/// The spans of `edge`, from 0 to 1, that are within `reach` of the start or the side of `other`.
/// The end of `other` is the start of the next edge.
fn spans_within([from, to]: Edge, other: Edge, reach: f64) -> impl Iterator<Item = [f64; 2]> {
    let (length, axis) = (from.distance(to), (to - from).normalize());
    let (ahead, aside) = (axis.dot(other[0] - from), axis.perp_dot(other[0] - from));
    let by_start = (aside.abs() <= reach).then(|| {
        let half = (reach * reach - aside * aside).sqrt();
        [(ahead - half) / length, (ahead + half) / length]
    });
    let by_side = (other[1] - other[0]).try_normalize().map(|along| {
        let between = |direction: DVec2, low: f64, high: f64| {
            let (start, rate) = (direction.dot(from - other[0]), direction.dot(to - from));
            match rate {
                0.0 if (low..=high).contains(&start) => [0.0, 1.0],
                0.0 => [1.0, 0.0],
                _ if rate > 0.0 => [(low - start) / rate, (high - start) / rate],
                _ => [(high - start) / rate, (low - start) / rate],
            }
        };
        let (a, b) = (between(along, 0.0, other[0].distance(other[1])), between(along.perp(), -reach, reach));
        [a[0].max(b[0]), a[1].min(b[1])]
    });
    let spans = by_start.into_iter().chain(by_side).map(|[start, end]| [start.max(0.0), end.min(1.0)]);
    spans.filter(|[start, end]| start <= end)
}
