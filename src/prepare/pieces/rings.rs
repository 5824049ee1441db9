//! Chains an island's outer edges into rings of corners, with the inside on the left.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geometry::convex_hull;
use crate::prepare::islands::Edge;
use crate::prepare::mesh::Mesh;

/// How many ways on from one point are compared. More would only make a huge fan quadratic.
const WAYS_COMPARED: usize = 8;

/// Like [`crate::geometry::Outline`], but of corners, so it can be read from old UVs and new alike.
#[derive(Debug, Default)]
pub struct Rings {
    corners: Vec<u32>,
    ends: Vec<u32>,
}

impl Rings {
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.corners[start as usize..end as usize])
    }

    /// The number of corners, with the first of each ring counted again at its end.
    pub fn closed_length(&self) -> usize {
        self.corners.len() + self.ends.len()
    }

    /// One ring, around them all.
    pub fn hull(&self, mesh: &Mesh) -> Self {
        let key = |point: DVec2| (point + 0.0).to_array().map(f64::to_bits);
        let points: Vec<DVec2> = self.corners.iter().map(|&corner| mesh.point(corner)).collect();
        let corners: FxHashMap<_, u32> =
            points.iter().map(|&point| key(point)).zip(self.corners.iter().copied()).collect();
        let mut hull = Self::default();
        hull.push(convex_hull(&points).into_iter().map(|point| corners[&key(point)]));
        hull
    }

    fn push(&mut self, ring: impl IntoIterator<Item = u32>) {
        self.corners.extend(ring);
        self.ends.push(self.corners.len() as u32);
    }
}

/// An edge with the [`Mesh::uv_key`] of each end.
#[derive(Clone, Copy)]
struct Keyed {
    keys: [u64; 2],
    edge: Edge,
}

impl Keyed {
    fn reversed(self) -> Self {
        let ([from_key, to_key], [from, to]) = (self.keys, self.edge.corners);
        Self { keys: [to_key, from_key], edge: Edge { corners: [to, from], weight: -self.edge.weight } }
    }
}

/// The state of a point, kept at the index of the first step that leaves it.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The steps already taken from here. They are moved to the front of the point's steps.
    taken: u32,
    /// Where the point is on the path.
    on_path: Option<u32>,
}

/// Working memory, reused from island to island.
#[derive(Default)]
pub struct Tracer {
    undirected: Vec<Keyed>,
    /// The edges that remain, once for each unit of weight, sorted by where they start.
    steps: Vec<Keyed>,
    visits: Vec<Visit>,
    /// Points, each with its corner.
    path: Vec<(usize, u32)>,
}

impl Tracer {
    /// The rings of an island. If it is a single point, that is `any_corner`.
    pub fn trace(&mut self, mesh: &Mesh, edges: &[Edge], any_corner: u32) -> Rings {
        let mut rings = Rings { corners: Vec::with_capacity(edges.len()), ends: Vec::new() };
        let lines = self.cancel(mesh, edges);
        self.visits.clear();
        self.visits.resize(self.steps.len(), Visit::default());
        for point in 0..self.steps.len() {
            if point == 0 || self.steps[point - 1].keys[0] != self.steps[point].keys[0] {
                self.walk_from(mesh, point, &mut rings);
            }
        }
        lines.into_iter().for_each(|line| rings.push(line));
        if rings.ends.is_empty() {
            rings.push([any_corner]);
        }
        rings
    }

    /// Sums edges with equal UVs into `steps`. Returns the lines that no such edge covers.
    fn cancel(&mut self, mesh: &Mesh, edges: &[Edge]) -> Vec<[u32; 2]> {
        self.undirected.clear();
        self.undirected.extend(edges.iter().map(|&edge| {
            let keyed = Keyed { keys: edge.corners.map(|corner| mesh.uv_key(corner)), edge };
            if keyed.keys[0] < keyed.keys[1] { keyed } else { keyed.reversed() }
        }));
        self.undirected.sort_unstable_by_key(|keyed| keyed.keys);
        self.steps.clear();
        let mut lines = Vec::new();
        for equal in self.undirected.chunk_by(|a, b| a.keys == b.keys) {
            let weight: i32 = equal.iter().map(|keyed| keyed.edge.weight).sum();
            let step = if weight > 0 { equal[0] } else { equal[0].reversed() };
            self.steps.extend(std::iter::repeat_n(step, weight.unsigned_abs() as usize));
            if equal.iter().all(|keyed| keyed.edge.weight == 0) {
                lines.push(equal[0].edge.corners);
            }
        }
        self.steps.sort_unstable_by_key(|step| step.keys);
        lines
    }

    /// Walks until no step leaves `point`, cutting off a ring whenever the path meets itself.
    /// As many steps leave each point as arrive, so the walk can only end where it began.
    fn walk_from(&mut self, mesh: &Mesh, mut point: usize, rings: &mut Rings) {
        let mut arrival = None;
        while let Some(step) = self.take_step(mesh, point, arrival) {
            self.visits[point].on_path = Some(self.path.len() as u32);
            self.path.push((point, step.edge.corners[0]));
            point = self.steps.partition_point(|next| next.keys[0] < step.keys[1]);
            arrival = Some(step);
            if let Some(start) = self.visits[point].on_path {
                rings.push(self.path.drain(start as usize..).map(|(passed, corner)| {
                    self.visits[passed].on_path = None;
                    corner
                }));
            }
        }
        debug_assert!(self.path.is_empty());
    }

    /// Takes the step that turns furthest left, which keeps to the part of the shape at hand.
    fn take_step(&mut self, mesh: &Mesh, point: usize, arrival: Option<Keyed>) -> Option<Keyed> {
        let key = self.steps[point].keys[0];
        let rest = &mut self.steps[point + self.visits[point].taken as usize..];
        let ways = rest.iter().take(WAYS_COMPARED).take_while(|step| step.keys[0] == key).count();
        if let Some(arrival) = arrival.filter(|_| ways > 1) {
            let along = |step: Keyed| mesh.point(step.edge.corners[1]) - mesh.point(step.edge.corners[0]);
            let turn = |way: usize| leftness(along(arrival), along(rest[way]));
            let leftmost = (0..ways).max_by(|&a, &b| turn(a).total_cmp(&turn(b)))?;
            rest.swap(0, leftmost);
        }
        let step = *rest[..ways].first()?;
        self.visits[point].taken += 1;
        Some(step)
    }
}

/// Grows with the angle from `before` to `after`, from a half turn right to a half turn left.
fn leftness(before: DVec2, after: DVec2) -> f64 {
    let (ahead, left) = (before.dot(after), before.perp_dot(after));
    (1.0 - ahead / (ahead.abs() + left.abs())).copysign(left)
}
