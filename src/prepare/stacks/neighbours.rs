//! Finds the piles that may meet, without trying all pairs.
//!
//! A solid pile is one box in a tree. A hollow one is the edges of its outline, or rings that lie in
//! one another would all be neighbours.

use std::collections::BTreeMap;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::pile::Pile;
use crate::geometry::runs::{Edge, crossing_x};
use crate::geometry::sets::Sets;
use crate::geometry::slant::Slant;
use crate::geometry::tree::Tree;

/// So few hollow piles are as quick to try against all in their boxes.
const FEW_HOLLOW: usize = 16;

pub struct Neighbours {
    tree: Tree,
    /// The pile of each item of the tree.
    owners: Vec<u32>,
    /// The first items of the tree, in a tree of their own.
    hollow: Option<(Vec<Edge>, Tree)>,
    /// From left to right.
    probes: Vec<Probe>,
}

/// A point of a pile, and the next hollow pile to its left. If the point is inside a hollow pile, that
/// is this one, or one that overlaps it.
struct Probe {
    point: DVec2,
    pile: usize,
    beside: usize,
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
        let hollow = (!edges.is_empty()).then(|| (edges, Tree::new(boxes.clone())));
        let mut probes = Vec::new();
        if let Some((edges, tree)) = &hollow {
            let kinds = tree.kinds(owners.clone());
            for (pile, shape) in piles.iter().enumerate() {
                probes.extend(shape.ring_points().filter_map(|point| {
                    let distance = |edge: usize| leftwards(point, edges[edge]);
                    let edge = tree.first_leftwards(point, |node| kinds[node] == pile as u32, distance)?;
                    Some(Probe { point, pile, beside: owners[edge] as usize })
                }));
            }
            probes.sort_by(|a, b| a.point.x.total_cmp(&b.point.x));
        }
        owners.extend(solid.iter().map(|&at| at as u32));
        boxes.extend(solid.iter().map(|&at| piles[at].slant()));
        Self { tree: Tree::new(boxes), owners, hollow, probes }
    }

    /// Joins the sets of each two piles that may be within `gap`, and for which `test` holds.
    pub fn join(&self, gap: f64, sets: &mut Sets, mut test: impl FnMut(usize, usize) -> bool) {
        let mut is_new = self.first_meeting();
        let mut test = |a: usize, b: usize| is_new(a, b) && test(a, b);
        self.tree.join_near(&self.owners, gap, sets, &mut test);
        let mut in_company = FxHashSet::default();
        for &pile in self.owners.iter().filter(|_| self.hollow.is_some()) {
            in_company
                .extend((sets.root(pile) != pile).then(|| [pile, sets.root(pile)]).into_iter().flatten());
        }
        for &Probe { point, pile, beside } in &self.probes {
            let is_joined = sets.root(pile as u32) == sets.root(beside as u32);
            let others = if in_company.contains(&(beside as u32)) && !is_joined {
                self.holders(point)
            } else {
                vec![beside]
            };
            for other in others {
                if sets.root(pile as u32) != sets.root(other as u32) && test(pile.min(other), pile.max(other))
                {
                    sets.join(pile as u32, other as u32);
                    in_company.extend([pile as u32, other as u32]);
                }
            }
        }
    }

    /// The hollow piles that wind around `point`.
    fn holders(&self, point: DVec2) -> Vec<usize> {
        let (edges, tree) = self.hollow.as_ref().expect("only hollow piles have probes beside them");
        let mut windings = BTreeMap::new();
        let length = point.x - tree.root().centre().x + tree.root().reach(DVec2::X);
        tree.any_near(&Slant::of_level_edge(point, length), 0.0, |edge| {
            let [from, to] = edges[edge];
            if leftwards(point, [from, to]).is_some() {
                *windings.entry(self.owners[edge] as usize).or_insert(0) +=
                    if from.y < to.y { 1 } else { -1 };
            }
            false
        });
        windings.into_iter().filter_map(|(pile, winding)| (winding != 0).then_some(pile)).collect()
    }

    /// Lowers `least` to the least distance between two piles. `gap` gives that of a pair, if it is
    /// below the limit that it is passed.
    pub fn lower(&self, least: &mut f64, gap: impl Fn(usize, usize, f64) -> Option<f64>) {
        let (kinds, mut is_new) = (self.tree.kinds(self.owners.clone()), self.first_meeting());
        let mut gap = |a: usize, b: usize, limit| is_new(a.min(b), a.max(b)).then(|| gap(a, b, limit))?;
        for forks in self.tree.runs_of_forks() {
            self.tree
                .lower(forks, &kinds, least, |a, b, limit| gap(kinds[a] as usize, kinds[b] as usize, limit));
        }
        for probe in &self.probes {
            *least = gap(probe.pile, probe.beside, *least).unwrap_or(*least);
        }
    }

    /// Tells whether a pair is asked about for the first time. Only hollow piles meet again.
    fn first_meeting(&self) -> impl FnMut(usize, usize) -> bool {
        let (mut met, meets_once) = (FxHashSet::default(), self.hollow.is_none());
        move |a, b| meets_once || met.insert([a, b])
    }
}

/// How far to the left of `point` the edge is, if it is there.
fn leftwards(point: DVec2, edge: Edge) -> Option<f64> {
    crossing_x(edge, point.y).map(|x| point.x - x).filter(|&apart| apart >= 0.0)
}
