//! The edges of all shapes in a tree.

use glam::DVec2;

use super::shapes::Shapes;
use crate::geometry::runs::{Edge, greatest_bend, runs};
use crate::geometry::tree::Tree;

pub struct Edges<'a> {
    points: &'a [DVec2],
    /// The first and the last point of each run.
    runs: Vec<[u32; 2]>,
    /// Of the runs.
    pub tree: Tree,
    /// For each node of the tree, the shape that all its runs belong to, if there is one.
    pub shapes: Vec<u32>,
}

impl<'a> Edges<'a> {
    pub fn of(shapes: &'a Shapes) -> Self {
        let bend = greatest_bend((0..shapes.count()).flat_map(|shape| shapes.edges(shape)));
        let rings = (0..shapes.count()).flat_map(|shape| shapes.rings(shape).map(move |ring| (shape, ring)));
        let (runs, owners, boxes): (_, Vec<u32>, _) = rings
            .flat_map(|(shape, ring)| {
                runs(&shapes.points[ring.clone()], bend).map(move |(edges, slant)| {
                    ([edges.start, edges.end].map(|at| (ring.start + at) as u32), shape as u32, slant)
                })
            })
            .collect();
        let tree = Tree::new(boxes);
        Self { points: &shapes.points, runs, shapes: tree.kinds(owners), tree }
    }

    pub fn of_run(&self, run: usize) -> impl Iterator<Item = Edge> {
        let [first, last] = self.runs[run];
        self.points[first as usize..=last as usize].windows(2).map(|ends| [ends[0], ends[1]])
    }
}
