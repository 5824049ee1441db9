//! The faults: islands that overlap, that are too near each other or a tile's edge, or that cross it.

use std::collections::BTreeMap;

use glam::DVec2;

use super::findings::{Clash, Findings};
use super::piles::{Members, Piles};
use super::slack_px;
use super::survey::Survey;
use crate::islands::Sets;
use crate::options::Options;
use crate::stacks::{Lying, Pile};
use crate::verify::least_gap;
use crate::verify::shapes::Shapes;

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
    findings.note_overlaps(survey, tally.overlaps, tally.has_stacks);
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
        let size_px = survey.size_px(members[0].islands[0].0);
        let slack = |pile: &Members| {
            let roundings = pile.islands.iter().map(|&(island, _)| rounding_px(&survey.lying(island)));
            slack_px(size_px) / 2.0 + roundings.fold(0.0, f64::max)
        };
        let mut set = Self {
            survey,
            members,
            size_px,
            shapes: Vec::new(),
            slacks: members.iter().map(slack).collect(),
        };
        set.shapes = (0..members.len()).map(|pile| set.shape_of(&[pile])).collect();
        set
    }

    fn shape_of(&self, piles: &[usize]) -> Pile<'a> {
        let islands = piles.iter().map(|&pile| &self.members[pile]).flat_map(|pile| {
            pile.islands.iter().map(|&(island, tile)| {
                let lying = self.survey.lying(island);
                Lying { centre_px: lying.centre_px + (pile.tile - tile).as_dvec2() * self.size_px, ..lying }
            })
        });
        Pile::of(islands)
    }

    fn judge(&self, margin_px: f64, tally: &mut Tally) {
        let (members, shapes) = (self.members, &self.shapes);
        let note = |clash: &mut Clash, [a, b]: [usize; 2], gap_px: f64| {
            clash.pairs.push((
                [members[a].islands[0].0, members[b].islands[members[b].islands.len() - 1].0],
                gap_px,
            ));
        };
        let may_clash =
            |a: usize, b: usize| members[a].stack.is_none() || members[a].stack != members[b].stack;
        let (mut overlapping, mut close) = (vec![false; members.len()], vec![false; members.len()]);
        let mut touches = false;
        for pile in
            (0..members.len()).filter(|&at| members[at].stack.is_none() && members[at].islands.len() > 1)
        {
            touches = true;
            if shapes[pile].area() > 0.0 {
                (overlapping[pile], tally.has_stacks) = (true, true);
                note(&mut tally.overlaps, [pile; 2], 0.0);
            } else if margin_px > 0.0 {
                close[pile] = true;
                note(&mut tally.gaps, [pile; 2], 0.0);
            }
        }

        // Each pile that clashes with any other is joined to one, so it is found without trying all pairs.
        let (tree, mut sets) = (Pile::tree(shapes), Sets::new(members.len()));
        tree.join_near(0.0, &mut sets, |a, b| {
            let overlaps = may_clash(a, b) && shapes[a].overlaps(&shapes[b], self.slacks[a] + self.slacks[b]);
            if overlaps {
                (overlapping[a], overlapping[b], touches) = (true, true, true);
                note(&mut tally.overlaps, [a, b], 0.0);
            }
            overlaps
        });
        let heaps: Vec<u32> = (0..members.len() as u32).map(|pile| sets.root(pile)).collect();
        tree.join_near(margin_px, &mut sets, |a, b| {
            let limit = margin_px - self.slacks[a] - self.slacks[b];
            let can_be_close = limit > 0.0 && members[a].tile == members[b].tile;
            let gap = can_be_close.then(|| shapes[a].gap(&shapes[b], limit)).flatten();
            if let Some(gap) = gap {
                (close[a], close[b], touches) = (true, true, touches || gap == 0.0);
                note(&mut tally.gaps, [a, b], gap);
            }
            gap.is_some()
        });
        for (clash, flags) in [(&mut tally.overlaps, overlapping), (&mut tally.gaps, close)] {
            let flagged = members.iter().zip(flags).filter(|&(_, flag)| flag);
            clash.islands.extend(flagged.flat_map(|(pile, _)| &pile.islands).map(|&(island, _)| island));
        }
        self.measure(&heaps, touches, tally);
    }

    /// `heaps` names for each pile the set of those that it overlaps.
    fn measure(&self, heaps: &[u32], touches: bool, tally: &mut Tally) {
        let mut tiles: BTreeMap<[i32; 2], Shapes> = BTreeMap::new();
        let mut of_heap: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for (pile, &heap) in heaps.iter().enumerate() {
            tiles.entry(self.members[pile].tile.into()).or_default().push(self.shapes[pile].rings());
            of_heap.entry(heap).or_default().push(pile);
        }
        let area = |piles: &Vec<usize>| match piles[..] {
            [alone] => self.shapes[alone].area(),
            _ => self.shape_of(piles).area(),
        };
        tally.covered += of_heap.values().map(area).sum::<f64>() / self.size_px.element_product();
        tally.tiles += tiles.len();
        let gaps = tiles.values().filter_map(|shapes| Some(least_gap(shapes, f64::INFINITY)?.distance));
        let gap = if touches { Some(0.0) } else { gaps.reduce(f64::min) };
        tally.least_gap_px = gap.into_iter().chain(tally.least_gap_px).reduce(f64::min);
    }
}
