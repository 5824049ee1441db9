//! Chooses cuts within a budget, those first that save most for their length.
//!
//! Parts and their cuts form a tree, which grows as plans look into it, and which all plans share.

use glam::DVec2;
use rayon::prelude::*;

use super::fabric::triangles_by_island;
use super::measure::{Room, Taste, Waste};
use super::part::{Graph, Line};
use super::split::Cuts;
use super::stock::{Stock, stocked};
use super::sweep::{Worth, promising};
use crate::prepare::prepared::Prepared;
use crate::problem::{Frame, Turns};
use crate::random::Random;
use crate::stop::Stop;

/// Only this many of the bulkiest pieces are cut, besides those that do not fit.
const MOST_PIECES: usize = 96;
/// No part is smaller than a square of this many margins on a side, or than this share of the tile.
const CRUMB_MARGINS: f64 = 5.0;
const CRUMB_SHARE: f64 = 4e-4;
/// An island that hides more of itself shares texels on purpose, and is left to `cut_folds`.
const MOST_HIDDEN: f64 = 0.02;
/// Where the scale is free, a piece is too large above this share of the tile: it would leave no choice.
const EASY_SHARE: f64 = 0.97;
/// A cut must save this share of the tile, besides its margins.
const CUT_SHARE: f64 = 5e-5;
/// Following a cut takes time and memory for each face of its part. So a part has only this many followed,
/// or more while they come to no more than that many faces.
const LEAST_FOLLOWED: usize = 2;
const FOLLOWED_FACES: usize = 20_000;
const MOST_CUTS: usize = 400;

/// What the cuts are for.
pub struct Aim {
    /// For each group that moves: its frame, and the scale to expect there.
    pub places: Vec<Option<(Frame, f64)>>,
    /// Whether those scales are certain.
    pub is_fixed: bool,
    /// Whether only the pieces that may not fit are to be cut.
    pub only_fits: bool,
}

struct Part {
    stock: usize,
    /// Of the stock's first island.
    faces: Vec<u32>,
    graph: Graph,
    /// Found when first needed.
    cuts: Option<Vec<Cut>>,
    followed: usize,
}

struct Cut {
    line: Line,
    worth: Worth,
    /// Once it has been followed along the edges: the parts that it leaves, and what it adds to all outlines.
    made: Option<(Vec<usize>, f64)>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Plan {
    /// Each is a part, and one of its cuts.
    steps: Vec<(usize, usize)>,
    /// The parts that are left.
    parts: Vec<usize>,
    pub seam_length: f64,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn has_same_cuts(&self, other: &Self) -> bool {
        self.steps.len() == other.steps.len() && self.steps.iter().all(|step| other.steps.contains(step))
    }
}

pub struct Planner<'a> {
    earlier: Cuts,
    stocks: Vec<Stock>,
    /// The first are the stocks, whole.
    parts: Vec<Part>,
    stop: Stop<'a>,
}

impl<'a> Planner<'a> {
    /// `earlier` are the cuts that made these islands.
    pub fn new(
        prepared: &Prepared,
        base_px: DVec2,
        earlier: Option<Cuts>,
        aim: &Aim,
        stop: Stop<'a>,
    ) -> Self {
        let Aim { places, is_fixed, only_fits } = aim;
        let (scene, assembly) = (prepared.scene, &prepared.assembly);
        let room = |piece: usize| {
            let (frame, scale) = places[assembly.traits[piece].group as usize].expect("it has a place");
            let turns = assembly.pieces[piece].allowed(prepared.options.turns());
            Room {
                size: frame.inner() / scale * if *is_fixed { 1.0 - 1e-4 } else { EASY_SHARE },
                margin: frame.margin / scale,
                turns_quarters: turns.allows(90.0),
                turns_freely: turns == Turns::Free || turns.allows(45.0),
            }
        };
        let is_cuttable = |&piece: &usize| {
            let is_flat = |&island: &u32| {
                let piece = &scene.pieces[island as usize];
                piece.area > (1.0 - MOST_HIDDEN) * piece.outline.area()
            };
            let traits = assembly.traits[piece];
            !traits.stays
                && places[traits.group as usize].is_some()
                && prepared.members.get(piece).iter().all(is_flat)
        };
        let size = |piece: usize| assembly.pieces[piece].bounds(DVec2::X).size() / room(piece).size;
        let mut pieces: Vec<(usize, DVec2)> =
            (0..assembly.pieces.len()).filter(is_cuttable).map(|piece| (piece, size(piece))).collect();
        pieces.sort_by(|a, b| b.1.length_squared().total_cmp(&a.1.length_squared()));
        let count = if *only_fits { 0 } else { MOST_PIECES }
            .max(pieces.partition_point(|(_, size)| size.length() > 1.0).min(MOST_CUTS));
        let pieces: Vec<(usize, Room)> =
            pieces.iter().take(count).map(|&(piece, _)| (piece, room(piece))).collect();

        let by_island = triangles_by_island(scene);
        let stocked = |&(piece, room): &(usize, Room)| {
            (!stop.is_due()).then(|| stocked(prepared, piece, room, &by_island, base_px))?
        };
        let (stocks, graphs): (Vec<Stock>, Vec<Graph>) = pieces.par_iter().filter_map(stocked).unzip();
        let whole = |(stock, graph): (usize, Graph)| Part {
            stock,
            faces: (0..graph.len() as u32).collect(),
            graph,
            cuts: None,
            followed: 0,
        };
        let earlier = earlier.unwrap_or_else(|| Cuts::none(scene, &by_island, base_px));
        Self { earlier, stocks, parts: graphs.into_iter().enumerate().map(whole).collect(), stop }
    }

    /// Before any cut, in the scene's pixels.
    pub fn outline_length(&self) -> f64 {
        self.earlier.outline_length
    }

    /// The cuts that make every part fit its tile, as far as a seam of this length goes.
    pub fn fitting(&mut self, budget: f64) -> Plan {
        let whole = Plan { parts: (0..self.stocks.len()).collect(), ..Plan::default() };
        self.extended(whole, budget, |_, saved| saved.excess, Random::new(0), 0.0)
    }

    pub fn all_fit(&self, plan: &Plan) -> bool {
        plan.parts.iter().all(|&part| self.waste(part).excess == 0.0)
    }

    /// `plan` with further cuts to `taste`. Luck changes each one's worth by up to the share `luck`.
    pub fn gaining(&mut self, plan: Plan, budget: f64, taste: Taste, random: Random, luck: f64) -> Plan {
        self.extended(plan, budget, |cost, saved| taste.weigh(saved) + saved.excess - cost, random, luck)
    }

    /// `plan` with only those cuts that are to be `kept`, and whose part is still made.
    pub fn thinned(&self, plan: &Plan, mut is_kept: impl FnMut() -> bool) -> Plan {
        let mut thinned = Plan { parts: (0..self.stocks.len()).collect(), ..Plan::default() };
        for &(part, cut) in &plan.steps {
            let is_needed = self.cut(part, cut).worth.saved.excess > 0.0;
            if thinned.parts.contains(&part) && (is_needed || is_kept()) {
                self.take(&mut thinned, part, cut);
            }
        }
        thinned
    }

    /// With the earlier ones.
    pub fn cuts(&self, plan: &Plan) -> Cuts {
        let mut cuts = self.earlier.clone();
        for (index, stock) in self.stocks.iter().enumerate().filter(|(index, _)| !plan.parts.contains(index))
        {
            let mut labels = vec![0; stock.islands[0].0.faces];
            let parts = plan.parts.iter().map(|&part| &self.parts[part]).filter(|part| part.stock == index);
            (0..)
                .zip(parts)
                .for_each(|(label, part)| part.faces.iter().for_each(|&face| labels[face as usize] = label));
            let of_twins = |twins: &[u32]| twins.iter().map(|&twin| labels[twin as usize]).collect();
            cuts.add(stock.islands.iter().map(|(fabric, twins)| (fabric, of_twins(twins))), true);
        }
        cuts
    }

    /// `gain` is given the area that a cut costs, and the waste that it saves.
    fn extended(
        &mut self,
        mut plan: Plan,
        budget: f64,
        gain: impl Fn(f64, Waste) -> f64,
        random: Random,
        luck: f64,
    ) -> Plan {
        while plan.steps.len() < MOST_CUTS && !self.stop.is_due() {
            self.look_into(&plan.parts);
            let spare = budget - plan.seam_length;
            let merit = |&(part, index): &(usize, usize)| {
                let (cut, Stock { islands, room }) =
                    (self.cut(part, index), &self.stocks[self.parts[part].stock]);
                let length = cut.made.as_ref().map_or(islands.len() as f64 * cut.worth.cost, |made| made.1);
                let chance = random.fork(part as u64).fork(index as u64).unit();
                let cost = islands.len() as f64 * (cut.worth.cost + crumb_area(room).sqrt());
                let merit = gain(
                    cut.worth.cost * room.margin + CUT_SHARE * room.size.element_product(),
                    cut.worth.saved,
                ) / cost
                    * (1.0 + luck * chance);
                let Part { followed, graph, .. } = &self.parts[part];
                let may_follow = *followed < (FOLLOWED_FACES / graph.len()).max(LEAST_FOLLOWED);
                (merit > 0.0 && length <= spare && (cut.made.is_some() || may_follow))
                    .then_some((merit, part, index))
            };
            let cuts = |&part: &usize| {
                (0..self.parts[part].cuts.as_ref().map_or(0, Vec::len)).map(move |cut| (part, cut))
            };
            let best = plan
                .parts
                .iter()
                .flat_map(cuts)
                .filter_map(|cut| merit(&cut))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, part, cut)) = best else { break };
            // A cut that has just been followed may turn out worse than another.
            if self.cut(part, cut).made.is_some() {
                self.take(&mut plan, part, cut)
            } else {
                self.follow(part, cut)
            }
        }
        plan
    }

    fn cut(&self, part: usize, cut: usize) -> &Cut {
        &self.parts[part].cuts.as_ref().expect("it has been looked into")[cut]
    }

    fn waste(&self, part: usize) -> Waste {
        self.stocks[self.parts[part].stock].room.waste(&self.parts[part].graph.whole())
    }

    fn look_into(&mut self, parts: &[usize]) {
        let fresh = parts.iter().copied().filter(|&part| self.parts[part].cuts.is_none());
        let found: Vec<_> = (fresh.collect::<Vec<_>>().into_par_iter())
            .map(|part| {
                let room = &self.stocks[self.parts[part].stock].room;
                (part, promising(&self.parts[part].graph, room, crumb_area(room)))
            })
            .collect();
        for (part, cuts) in found {
            self.parts[part].cuts =
                Some(cuts.into_iter().map(|(line, worth)| Cut { line, worth, made: None }).collect());
        }
    }

    fn take(&self, plan: &mut Plan, part: usize, cut: usize) {
        let (parts, length) = self.cut(part, cut).made.as_ref().expect("it has been followed");
        plan.parts.retain(|&other| other != part);
        plan.parts.extend(parts);
        plan.steps.push((part, cut));
        plan.seam_length += length;
    }

    /// Makes a cut's parts, and puts its true worth in place of the estimate.
    fn follow(&mut self, part: usize, cut: usize) {
        let (Part { stock, faces, graph, .. }, first) = (&self.parts[part], self.parts.len());
        let Stock { islands, room } = &self.stocks[*stock];
        let made = graph.cut(self.cut(part, cut).line, crumb_area(room));
        let mut labels = vec![0; graph.len()];
        (0..)
            .zip(&made)
            .for_each(|(label, nodes)| nodes.iter().for_each(|&node| labels[node as usize] = label));
        let parting = (0..graph.len()).flat_map(|node| {
            let labels = &labels;
            graph.links.get(node).iter().filter(move |link| labels[link.to as usize] != labels[node])
        });
        let (cost, length) = parting.fold((0.0, 0.0), |(cost, length), link| {
            (cost + f64::from(link.cost) / 2.0, length + f64::from(link.length))
        });
        let length = length * islands.len() as f64;
        let child = |nodes: &Vec<u32>| Part {
            stock: *stock,
            faces: nodes.iter().map(|&node| faces[node as usize]).collect(),
            graph: graph.within(nodes),
            cuts: None,
            followed: 0,
        };
        let children: Vec<Part> = made.iter().filter(|_| made.len() > 1).map(child).collect();
        self.parts.extend(children);
        self.parts[part].followed += 1;
        let parts: Vec<usize> = (first..self.parts.len()).collect();
        let before = if parts.is_empty() { Waste::default() } else { self.waste(part) };
        let saved = parts.iter().fold(before, |saved, &child| saved.less(self.waste(child)));
        let cut = &mut self.parts[part].cuts.as_mut().expect("it has been looked into")[cut];
        (cut.worth, cut.made) = (Worth { saved, cost }, Some((parts, length)));
    }
}

fn crumb_area(room: &Room) -> f64 {
    (CRUMB_MARGINS * room.margin * CRUMB_MARGINS * room.margin).max(CRUMB_SHARE * room.size.element_product())
}
