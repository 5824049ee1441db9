//! The faults: islands that overlap, that are too near each other or a tile's edge, or that cross it.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use super::findings::{Clash, Findings};
use super::piles::{Members, Piles};
use super::survey::Survey;
use crate::geometry::sets::Sets;
use crate::limits::slack_px;
use crate::options::Options;
use crate::prepare::stacks::{Lying, Neighbours, Pile};

/// Far from the origin float32 is coarse, and lengths may be shorter still by up to this.
const MOST_ROUNDING_PX: f64 = 0.25;

/// How the islands fill their tiles.
pub struct Spread {
    pub coverage: f64,
    pub least_gap_px: Option<f64>,
}

/// The clashes of all texture sets, and what they add to the [`Spread`].
#[derive(Default)]
struct Tally {
    overlaps: Clash,
    gaps: Clash,
    /// Some of the overlaps are islands that match.
    has_stacks: bool,
    /// Some are islands that do not.
    has_unlike: bool,
    /// In tiles.
    covered: f64,
    tiles: usize,
    least_gap_px: Option<f64>,
}

pub fn judge(survey: &Survey, piles: &Piles, options: &Options, findings: &mut Findings) -> Spread {
    let mut tally = Tally::default();
    for members in &piles.of_set {
        Set::new(survey, members).judge(options.raised_margin_px(), &mut tally);
    }
    findings.note_overlaps(survey, tally.overlaps, tally.has_stacks, tally.has_unlike);
    findings.note_gaps(survey, tally.gaps, options.raised_margin_px());

    let (mut crossing, mut near) = (Vec::new(), Vec::new());
    for island in 0..survey.islands() {
        let (lying, size_px) = (survey.lying(island), survey.size_px(island));
        let bounds = lying.piece.bounds(DVec2::X);
        let centre = lying.centre_px - lying.tile(size_px).as_dvec2() * size_px;
        let room = (centre + bounds.min).min(size_px - centre - bounds.max).min_element();
        let slack = slack_px(size_px) + rounding_px(&lying);
        if room < -slack {
            crossing.push(island);
        } else if room < options.raised_border_px() - slack {
            near.push((island, room.max(0.0)));
        }
    }
    findings.note_borders(survey, near, options.raised_border_px());
    findings.note_crossing(survey, crossing);
    Spread { coverage: (tally.covered / tally.tiles as f64).min(1.0), least_gap_px: tally.least_gap_px }
}

fn rounding_px(island: &Lying) -> f64 {
    island.rounding().min(MOST_ROUNDING_PX)
}

/// One texture set, with a shape for each of its piles.
struct Set<'a> {
    survey: &'a Survey<'a>,
    members: &'a [Members],
    size_px: DVec2,
    shapes: Vec<Pile<'a>>,
    /// Each pile's half of the slack between two.
    slacks: Vec<f64>,
}

impl<'a> Set<'a> {
    fn new(survey: &'a Survey, members: &'a [Members]) -> Self {
        let size_px = survey.size_px(members[0].islands[0]);
        let islands = |pile: &'a Members| pile.islands.iter().map(|&island| survey.lying(island));
        let slack =
            |pile| slack_px(size_px) / 2.0 + islands(pile).map(|at| rounding_px(&at)).fold(0.0, f64::max);
        let shapes = members.iter().map(|pile| Pile::of(islands(pile))).collect();
        Self { survey, members, size_px, shapes, slacks: members.iter().map(slack).collect() }
    }

    fn judge(&self, margin_px: f64, tally: &mut Tally) {
        for (pile, members) in self.members.iter().enumerate() {
            if members.stack.is_none() && members.islands.len() > 1 {
                tally.least_gap_px = Some(0.0);
                if self.shapes[pile].area() > 0.0 {
                    tally.has_stacks = true;
                    self.note(&mut tally.overlaps, [pile; 2], 0.0);
                } else if margin_px > 0.0 {
                    self.note(&mut tally.gaps, [pile; 2], 0.0);
                }
            }
        }
        let mut heaps = self.find_overlaps(tally);
        let mut tiles: BTreeMap<[i32; 2], Vec<usize>> = BTreeMap::new();
        self.members
            .iter()
            .enumerate()
            .for_each(|(at, pile)| tiles.entry(pile.tile.into()).or_default().push(at));
        tiles.values().for_each(|piles| self.find_gaps(piles, &mut heaps, margin_px, tally));
        self.add_coverage(heaps, tally);
    }

    fn note(&self, clash: &mut Clash, [a, b]: [usize; 2], gap_px: f64) {
        let (a, b) = (&self.members[a].islands, &self.members[b].islands);
        clash.pairs.push(([a[0], b[b.len() - 1]], gap_px));
        for islands in [a, b] {
            if clash.islands.insert(islands[0]) {
                clash.islands.extend(islands);
            }
        }
    }

    /// Returns the *heaps*: the sets of piles that overlap. Every pile that overlaps any other is
    /// joined to one, so it is found without trying all pairs.
    fn find_overlaps(&self, tally: &mut Tally) -> Sets {
        let mut heaps = Sets::new(self.members.len());
        Neighbours::of(&self.shapes).join(0.0, &mut heaps, |a, b| {
            let may_clash = self.members[a].stack.is_none() || self.members[a].stack != self.members[b].stack;
            let overlaps =
                may_clash && self.shapes[a].overlaps(&self.shapes[b], self.slacks[a] + self.slacks[b]);
            if overlaps {
                tally.has_unlike = true;
                tally.least_gap_px = Some(0.0);
                self.note(&mut tally.overlaps, [a, b], 0.0);
            }
            overlaps
        });
        heaps
    }

    /// Among the `piles` of one tile. Those of one heap are at fault already.
    fn find_gaps(&self, piles: &[usize], heaps: &mut Sets, margin_px: f64, tally: &mut Tally) {
        let neighbours = Neighbours::of(piles.iter().map(|&pile| &self.shapes[pile]));
        let gap = |a: usize, b: usize, limit| self.shapes[piles[a]].gap(&self.shapes[piles[b]], limit);
        let mut least = tally.least_gap_px.unwrap_or(f64::INFINITY);
        neighbours.lower(&mut least, gap);
        tally.least_gap_px = least.is_finite().then_some(least);
        if least >= margin_px - slack_px(self.size_px) {
            return;
        }
        let (mut sets, mut firsts) = (Sets::new(piles.len()), BTreeMap::new());
        for (&pile, at) in piles.iter().zip(0..) {
            sets.join(*firsts.entry(heaps.root(pile as u32)).or_insert(at), at);
        }
        neighbours.join(margin_px, &mut sets, |a, b| {
            let limit = margin_px - self.slacks[piles[a]] - self.slacks[piles[b]];
            gap(a, b, limit).map(|px| self.note(&mut tally.gaps, [piles[a], piles[b]], px)).is_some()
        });
    }

    fn add_coverage(&self, mut heaps: Sets, tally: &mut Tally) {
        let mut firsts = BTreeMap::new();
        for (pile, at) in self.members.iter().zip(0..).filter(|(pile, _)| pile.stack.is_some()) {
            heaps.join(*firsts.entry((pile.stack, pile.home.to_array())).or_insert(at), at);
        }
        let heaps = heaps.into_roots();
        let mut order: Vec<usize> = (0..heaps.len()).collect();
        order.sort_by_key(|&pile| heaps[pile]);
        let at_home = |&pile: &usize| {
            let Members { islands, tile, home, .. } = &self.members[pile];
            let shift = (*home - *tile).as_dvec2() * self.size_px;
            let islands = islands.iter().map(|&island| self.survey.lying(island));
            islands.map(move |island| Lying { centre_px: island.centre_px + shift, ..island })
        };
        let area = |heap: &[usize]| match heap {
            [alone] => self.shapes[*alone].area(),
            _ => Pile::of(heap.iter().flat_map(at_home)).area(),
        };
        let covered_px: f64 = order.chunk_by(|&a, &b| heaps[a] == heaps[b]).map(area).sum();
        tally.covered += covered_px / self.size_px.element_product();
        tally.tiles += self.members.iter().map(|pile| pile.home.to_array()).collect::<BTreeSet<_>>().len();
    }
}
