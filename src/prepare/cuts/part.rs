//! Some connected faces of an island, and what a cut makes of them.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::fabric::{Link, components};
use super::measure::{AXES, Patch};
use super::narrowest::narrowest;
use crate::geometry::buckets::Buckets;

/// The faces of a part, or clusters of them.
pub struct Graph {
    pub patches: Vec<Patch>,
    pub centres: Vec<DVec2>,
    pub links: Buckets<Link>,
}

/// A straight cut: it takes off the faces before `limit` along a direction that are connected to `seed`.
#[derive(Clone, Copy)]
pub struct Line {
    pub direction: usize,
    pub limit: f64,
    pub seed: usize,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.patches.len()
    }

    pub fn whole(&self) -> Patch {
        self.patches.iter().fold(Patch::EMPTY, Patch::with)
    }

    /// Only these nodes, which are in order.
    pub fn within(&self, nodes: &[u32]) -> Self {
        let mut places = vec![u32::MAX; self.len()];
        (0..).zip(nodes).for_each(|(place, &node)| places[node as usize] = place);
        let links = (0..).zip(nodes).flat_map(|(from, &node)| {
            let links = self.links.get(node as usize).iter();
            let renumbered = links.map(|link| Link { to: places[link.to as usize], ..*link });
            renumbered.filter(|link| link.to != u32::MAX).map(move |link| (from, link))
        });
        Self {
            patches: nodes.iter().map(|&node| self.patches[node as usize]).collect(),
            centres: nodes.iter().map(|&node| self.centres[node as usize]).collect(),
            links: Buckets::new(nodes.len(), links),
        }
    }

    /// The nodes of each part that a cut near `line` leaves. Crumbs under `least_area` stay on their
    /// neighbours, so there may be only one.
    pub fn cut(&self, line: Line, least_area: f64) -> Vec<Vec<u32>> {
        let is_before =
            |node: usize| node == line.seed || self.centres[node].dot(AXES[line.direction]) < line.limit;
        let roots = components(self.len(), &self.links, |a, b| is_before(a) && is_before(b));
        let mut sides: Vec<bool> = roots.iter().map(|&root| root == roots[line.seed]).collect();
        self.absorb_crumbs(&mut sides, least_area);
        narrowest(&self.links, &mut sides);
        self.absorb_crumbs(&mut sides, least_area);
        let roots = self.parts(&sides);
        let mut nodes: Vec<u32> = (0..self.len() as u32).collect();
        nodes.sort_by_key(|&node| roots[node as usize]);
        nodes.chunk_by(|&a, &b| roots[a as usize] == roots[b as usize]).map(<[_]>::to_vec).collect()
    }

    fn parts(&self, sides: &[bool]) -> Vec<u32> {
        components(self.len(), &self.links, |a, b| sides[a] == sides[b])
    }

    fn absorb_crumbs(&self, sides: &mut [bool], least_area: f64) {
        for side in [false, true] {
            let (roots, mut parts) = (self.parts(sides), FxHashMap::default());
            for (&root, patch) in
                roots.iter().zip(&self.patches).filter(|(root, _)| sides[**root as usize] == side)
            {
                parts.entry(root).and_modify(|part: &mut Patch| *part = part.with(patch)).or_insert(*patch);
            }
            parts.retain(|_, part| part.is_crumb(least_area));
            for (own, root) in sides.iter_mut().zip(roots) {
                *own ^= *own == side && parts.contains_key(&root);
            }
        }
    }
}
