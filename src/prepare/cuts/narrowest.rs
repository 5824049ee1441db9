//! Moves a cut to the cheapest edges nearby, as a least cut in a flow network.

use std::collections::VecDeque;

use super::fabric::Link;
use crate::geometry::buckets::Buckets;

/// How many faces to either side a cut may move. More find shorter cuts, further from what was meant.
const BAND: u32 = 4;
const UNREACHED: u32 = u32::MAX;

/// `sides` tells which side of the cut each face is on.
pub fn narrowest(links: &Buckets<Link>, sides: &mut [bool]) {
    let band = band(links, sides);
    let mut network = Network::of(links, sides, &band);
    while network.augment() {}
    band.iter().zip(&network.arrivals[2..]).for_each(|(&face, &arrival)| sides[face] = arrival != UNREACHED);
}

/// The faces that may change sides. At least the further half of each side stays.
fn band(links: &Buckets<Link>, sides: &[bool]) -> Vec<usize> {
    let is_at_cut = |&face: &usize| links.get(face).iter().any(|link| sides[link.to as usize] != sides[face]);
    let (mut depths, mut deepest) = (vec![UNREACHED; sides.len()], [0; 2]);
    let mut reached: Vec<usize> = (0..sides.len()).filter(is_at_cut).collect();
    reached.iter().for_each(|&face| depths[face] = 0);
    let mut next = 0;
    while let Some(&face) = reached.get(next).filter(|&&face| depths[face] <= 2 * BAND) {
        deepest[usize::from(sides[face])] = depths[face];
        for link in links.get(face) {
            if depths[link.to as usize] == UNREACHED {
                depths[link.to as usize] = depths[face] + 1;
                reached.push(link.to as usize);
            }
        }
        next += 1;
    }
    reached.retain(|&face| 2 * depths[face] < deepest[usize::from(sides[face])]);
    reached
}

const SOURCE: usize = 0;
const SINK: usize = 1;

/// Arcs come in pairs, one each way, so that `arc ^ 1` is the way back.
struct Network {
    heads: Vec<u32>,
    capacities: Vec<f32>,
    leaving: Buckets<u32>,
    /// The arc by which the last search reached each node.
    arrivals: Vec<u32>,
}

impl Network {
    fn of(links: &Buckets<Link>, sides: &[bool], band: &[usize]) -> Self {
        let mut nodes: Vec<u32> = sides.iter().map(|&side| if side { SOURCE } else { SINK } as u32).collect();
        band.iter().zip(2..).for_each(|(&face, node)| nodes[face] = node);
        let (mut heads, mut capacities) = (Vec::new(), Vec::new());
        for &face in band {
            for link in links.get(face).iter().filter(|link| nodes[link.to as usize] < nodes[face]) {
                heads.extend([nodes[link.to as usize], nodes[face]]);
                capacities.extend([link.cost; 2]);
            }
        }
        let leaving =
            Buckets::new(band.len() + 2, (0..heads.len() as u32).map(|arc| (heads[arc as usize ^ 1], arc)));
        Self { heads, capacities, leaving, arrivals: vec![UNREACHED; band.len() + 2] }
    }

    /// Sends flow along the shortest paths that have room, and tells whether there were any.
    fn augment(&mut self) -> bool {
        self.arrivals.fill(UNREACHED);
        let (mut queue, mut last_arcs) = (VecDeque::from([SOURCE]), Vec::new());
        while let Some(node) = queue.pop_front() {
            for &arc in self.leaving.get(node).iter().filter(|&&arc| self.capacities[arc as usize] > 0.0) {
                match self.heads[arc as usize] as usize {
                    SINK => last_arcs.push(arc),
                    head if head != SOURCE && self.arrivals[head] == UNREACHED => {
                        self.arrivals[head] = arc;
                        queue.push_back(head);
                    }
                    _ => {}
                }
            }
        }
        for &last in &last_arcs {
            let before = |&arc: &u32| {
                Some(self.arrivals[self.heads[arc as usize ^ 1] as usize]).filter(|&arc| arc != UNREACHED)
            };
            let path = || std::iter::successors(Some(last), before).map(|arc| arc as usize);
            let flow = path().map(|arc| self.capacities[arc]).fold(f32::INFINITY, f32::min);
            for arc in path() {
                self.capacities[arc] -= flow;
                self.capacities[arc ^ 1] += flow;
            }
        }
        !last_arcs.is_empty()
    }
}
