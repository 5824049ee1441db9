//! Finds the piles that may meet, without trying all pairs.
//!
//! A solid pile is one box in a tree. A hollow one is the edges of its outline, or rings that lie in
//! one another would all be neighbours.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::pile::Pile;
use crate::geometry::runs::crossing_x;
use crate::geometry::sets::Sets;
use crate::geometry::slant::Slant;
use crate::geometry::tree::Tree;

/// So few hollow piles are as quick to try against all in their boxes.
const FEW_HOLLOW: usize = 16;

pub struct Neighbours {
    tree: Tree,
    /// The pile of each item of the tree.
    owners: Vec<u32>,
    has_edges: bool,
    /// Pairs of which one may lie wholly in the other's solid part.
    nested: Vec<[usize; 2]>,
}

impl Neighbours {
    pub fn of<'a: 'b, 'b>(piles: impl IntoIterator<Item = &'b Pile<'a>>) -> Self {
        let piles: Vec<&Pile> = piles.into_iter().collect();
        let (mut hollow, mut solid): (Vec<usize>, Vec<usize>) =
            (0..piles.len()).partition(|&at| piles[at].is_hollow());
        if hollow.len() <= FEW_HOLLOW {
            (hollow, solid) = (Vec::new(), (0..piles.len()).collect());
        }
        let edges = hollow.iter().flat_map(|&at| {
            piles[at].region().edges().iter().map(move |&edge| (at as u32, edge, Slant::of_edge(edge)))
        });
        let (mut owners, edges, mut boxes): (Vec<_>, Vec<_>, Vec<_>) = edges.collect();
        let mut nested = Vec::new();
        if !hollow.is_empty() {
            // A ring that is inside a pile has that pile's outline to its left, or one that overlaps it too.
            let tree = Tree::new(boxes.clone());
            let kinds = tree.kinds(owners.clone());
            for (at, pile) in piles.iter().enumerate() {
                let beside = |point: DVec2| {
                    let distance = |edge: usize| {
                        crossing_x(edges[edge], point.y).map(|x| point.x - x).filter(|&apart| apart >= 0.0)
                    };
                    let other = owners
                        [tree.first_leftwards(point, |node| kinds[node] == at as u32, distance)?]
                        as usize;
                    Some([at.min(other), at.max(other)])
                };
                nested.extend(pile.ring_points().filter_map(beside));
            }
        }
        owners.extend(solid.iter().map(|&at| at as u32));
        boxes.extend(solid.iter().map(|&at| piles[at].slant()));
        Self { tree: Tree::new(boxes), owners, has_edges: !hollow.is_empty(), nested }
    }

    /// Joins the sets of each two piles that may be within `gap`, and for which `test` holds.
    pub fn join(&self, gap: f64, sets: &mut Sets, mut test: impl FnMut(usize, usize) -> bool) {
        let mut is_new = self.first_meeting();
        let mut test = |a, b| is_new(a, b) && test(a, b);
        self.tree.join_near(&self.owners, gap, sets, &mut test);
        for &[a, b] in &self.nested {
            if sets.root(a as u32) != sets.root(b as u32) && test(a, b) {
                sets.join(a as u32, b as u32);
            }
        }
    }

    /// Lowers `least` to the least distance between two piles. `gap` gives that of a pair, if it is
    /// below the limit that it is passed.
    pub fn lower(&self, least: &mut f64, gap: impl Fn(usize, usize, f64) -> Option<f64>) {
        let (kinds, mut is_new) = (self.tree.kinds(self.owners.clone()), self.first_meeting());
        let mut gap = |a: usize, b: usize, limit| is_new(a.min(b), a.max(b)).then(|| gap(a, b, limit))?;
        for &[a, b] in &self.nested {
            *least = gap(a, b, *least).unwrap_or(*least);
        }
        for forks in self.tree.runs_of_forks() {
            self.tree
                .lower(forks, &kinds, least, |a, b, limit| gap(kinds[a] as usize, kinds[b] as usize, limit));
        }
    }

    /// Tells whether a pair is asked about for the first time. Only hollow piles meet again.
    fn first_meeting(&self) -> impl FnMut(usize, usize) -> bool {
        let (mut met, meets_once) = (FxHashSet::default(), !self.has_edges);
        move |a, b| meets_once || met.insert([a, b])
    }
}
