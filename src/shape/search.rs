//! The search for one family of angles: survey, arrange, refine, squeeze, fill.
//!
//! Only the *core* pieces, which decide the scale, are searched over. The rest are *dust*: they
//! go into the holes afterwards.

use rayon::prelude::*;

use super::angles::{Spread, angles};
use super::arrange::{Arrangement, Rounds, arrange};
use super::draft::{Draft, Pen};
use super::fill::{Filling, fill};
use super::grid::attempt::Attempt;
use super::job::{Job, chosen};
use super::refine::{Race, refine};
use super::squeeze::{Bodies, Squeeze, squeeze};
use super::stock::{Item, TYPICAL_SHARE, scale_to_fill};
use crate::error::Result;
use crate::geometry::QUARTER_TURNS;
use crate::model::{Layout, Placement, Turns};
use crate::options::Effort;
use crate::random::Random;

const FAST_WORK: f64 = 90.0;
const BALANCED_WORK: f64 = 1200.0;
const BEST_WORK: f64 = 12000.0;
const WORK_POWER: f64 = 0.5;
const GRID: f64 = 300.0;
const GRID_POWER: f64 = 0.6;
const GRID_WORK_POWER: f64 = 0.1;
const SURVEY_GRID: f64 = 300.0;
const GREEDY_GRID: f64 = 1.5;
const FILL_GRID: f64 = 400.0;
const DUST_HEIGHT: f64 = 0.5;
const DUST_ROOM: f64 = 0.002;
const REFINE_MOST: usize = 100;
const ARRANGE_SHARE: f64 = 0.3;
const SQUEEZE_SHARE: f64 = 0.2;
const CHAIN_WORK: f64 = 5.0;
const MOST_CHAINS: usize = 32;
const STARTS: usize = 1;
const CUSHION: f64 = 0.5;
const MOST_SOFT_STEPS: f64 = 200.0;
const FAN_PER_CELL: f64 = 0.2;
const FAN_MOST: usize = 16;
const LEAN: f64 = 0.0;
const CLASS_BITS: u32 = 3;

pub struct Search<'a> {
    job: &'a Job<'a>,
    items: &'a [Item<'a>],
    /// Whether pieces take angles besides quarter turns.
    fanned: bool,
    /// The scale that the next draft should expect.
    scale: f64,
    /// How many of the items are core, once surveyed.
    core: Option<usize>,
    /// Whether one piece alone stops the scale from growing.
    capped: bool,
    /// Its placements are in the items' order.
    pub best: Option<Layout>,
}

impl<'a> Search<'a> {
    pub fn new(job: &'a Job<'a>, items: &'a [Item<'a>], fanned: bool) -> Self {
        let frame = &job.problem.frame;
        let scale = scale_to_fill(items, frame, frame.margin, TYPICAL_SHARE);
        Self { job, items, fanned, scale, core: None, capped: false, best: None }
    }

    fn spread(&self, count: usize) -> Spread {
        if self.fanned { Spread::Fan(count) } else { Spread::Upright }
    }

    /// Cells along the frame's longer side, where `usual` suits a typical layout.
    fn cells(&self, items: &[Item], usual: f64) -> f64 {
        let frame = &self.job.problem.frame;
        let extent = frame.inner() + frame.margin;
        let side = extent.element_product().sqrt();
        let outline: f64 = items.iter().map(|item| item.perimeter * self.scale + 3.0 * frame.margin).sum();
        let cells = usual * libm::pow(outline / side / 25.0, GRID_POWER) * extent.max_element() / side;
        f64::from(chosen(self.job.options.grid_resolution, cells.clamp(96.0, 8192.0) as u32))
    }

    fn draft(&self, items: &'a [Item<'a>], cells: f64, fan: usize, lean: f64) -> Result<Draft<'a>> {
        let frame = &self.job.problem.frame;
        let cell_px = (frame.inner().max_element() + frame.margin) / cells;
        let pen = Pen { scale: self.scale / cell_px, radius: (frame.margin / 2.0 / cell_px - lean).max(0.0) };
        let spread =
            |item: &Item| self.spread(((item.length * pen.scale * FAN_PER_CELL) as usize).clamp(1, fan));
        Draft::new(self.job, items, pen, CLASS_BITS, spread)
    }

    /// The largest scale at which `item` alone fits, and its placement in the corner then.
    fn cap(&self, item: &Item) -> (f64, Placement) {
        let problem = self.job.problem;
        let mut best = (0.0, Placement { turn: QUARTER_TURNS[0], offset: problem.frame.size / 2.0 });
        for angle in angles(item.piece, problem.turns, self.spread(64)) {
            for quarter in (0..4).filter(|quarter| angle.quarters >> quarter & 1 == 1) {
                let turn = QUARTER_TURNS[quarter].rotate(angle.turn);
                let bounds = item.piece.bounds(turn);
                let scale = (problem.frame.inner() / bounds.size()).min_element() * (1.0 - 1e-9);
                if scale > best.0 {
                    best =
                        (scale, Placement { turn, offset: problem.frame.border + 1e-9 - bounds.min * scale });
                }
            }
        }
        best
    }

    fn survey(&mut self) -> Result<usize> {
        let frame = &self.job.problem.frame;
        let near_cap = |item: &&Item| item.length * self.scale * 1.6 > frame.inner().min_element();
        let cap =
            self.items.iter().filter(near_cap).map(|item| self.cap(item).0).fold(f64::INFINITY, f64::min);
        self.scale = self.scale.min(cap);
        let cells = self.cells(self.items, SURVEY_GRID);
        let draft = self.draft(self.items, cells, 1, 0.0)?;
        let mut size = draft.proportions.board((cells as i32).max(draft.least_side));
        let height = size.y;
        size.y *= 2;
        let attempt = Attempt {
            size,
            obstacles: Vec::new(),
            steps: draft.sheet.pieces.clone(),
            rules: self.job.rules(),
        };
        let (_, outcome) = self.job.engine.best_attempt(&draft.sheet, &[attempt])?;
        let front = outcome.front.max(height);
        let limit = DUST_ROOM * frame.size.element_product();
        let is_core = |(item, spot): (&Item, &Option<super::grid::sheet::Spot>)| {
            item.room(self.scale, frame.margin) > limit
                || spot.is_none_or(|spot| f64::from(spot.at.y) > DUST_HEIGHT * f64::from(front))
        };
        let core = self.items.iter().zip(&outcome.spots).rposition(is_core).map_or(1, |last| last + 1);
        self.scale =
            (self.scale * (f64::from(height) / f64::from(outcome.front.max(1))).sqrt() * 1.03).min(cap);
        Ok(core)
    }

    pub fn advance(&mut self, effort: Effort) -> Result<()> {
        if self.capped {
            return Ok(());
        }
        let mut core = match self.core {
            Some(core) => core,
            None => self.survey()?,
        };
        let random =
            Random::new(self.job.options.seed.into()).fork(2 * effort as u64 + u64::from(self.fanned));
        let work = [FAST_WORK, BALANCED_WORK, BEST_WORK][effort as usize];
        for retry in 0..3 {
            let layouts = self.arrange_core(core, work * [1.0, 0.5, 0.25][retry], random)?;
            let Some(mut layout) = layouts.into_iter().next() else { break };
            self.scale = layout.scale;
            let (big, dust) = self.items.split_at(core);
            let mut missed = None;
            if !dust.is_empty() {
                for fineness in [1.0, 2.5] {
                    let filling = Filling {
                        cells: self.cells(self.items, FILL_GRID * fineness),
                        region_cells: i32::from(i16::MAX),
                        spread: self.spread(if fineness > 1.0 { 4 } else { 1 }),
                    };
                    let placements = fill(self.job, big, &layout, dust, filling)?.placements;
                    missed = placements.iter().rposition(Option::is_none);
                    if missed.is_none() {
                        layout.placements.extend(placements.into_iter().flatten());
                        break;
                    }
                }
            }
            let Some(missed) = missed else {
                if self.best.as_ref().is_none_or(|best| layout.scale > best.scale) {
                    self.best = Some(layout);
                }
                break;
            };
            self.capped = false;
            core = if retry == 1 {
                self.items.len()
            } else {
                ((core + missed + 1) * 5 / 4).min(self.items.len())
            };
        }
        self.core = Some(core);
        Ok(())
    }

    fn arrange_core(&mut self, core: usize, effort: f64, random: Random) -> Result<Vec<Layout>> {
        let (job, items) = (self.job, &self.items[..core]);
        let frame = &job.problem.frame;
        let work = 1e6 * effort * libm::pow(core as f64 / 30.0, WORK_POWER).min(3.0);
        let refines = core <= REFINE_MOST;
        let usual =
            GRID * libm::pow(effort / 90.0, GRID_WORK_POWER) * if refines { 1.0 } else { GREEDY_GRID };
        let cells = self.cells(items, usual);
        let draft =
            self.draft(items, cells, if refines { FAN_MOST } else { 2 }, if refines { 0.0 } else { LEAN })?;
        let share = if refines { ARRANGE_SHARE } else { 1.0 - SQUEEZE_SHARE };
        let total = (work * share / draft.attempt_work(cells as i32)) as u32;
        let starts = if refines { STARTS } else { 1 };
        let total = total / starts as u32;
        let attempts = 2 * (total.isqrt() / 6).clamp(1, 16);
        let rounds =
            Rounds { count: (total / attempts).max(3), attempts: chosen(job.options.attempts, attempts) };
        let mut found: Vec<Arrangement> = Vec::new();
        for start in 0..starts {
            found.extend(arrange(job, &draft, cells as i32, rounds, random.fork(start as u64))?.pop());
        }
        found.sort_by_key(|found| found.side);
        if found.is_empty() {
            return Ok(Vec::new());
        }
        if refines && found[0].side > draft.least_side {
            let work = work * (1.0 - share - SQUEEZE_SHARE);
            let chains = ((work / 1e6 / CHAIN_WORK / core as f64 * 2.0) as usize)
                .next_power_of_two()
                .clamp(2, MOST_CHAINS);
            found =
                refine(job, &draft, &found, Race { chains, work: (work / 3.0) as u64 }, random.fork(1000))?;
        }
        self.capped = found[0].side <= draft.least_side;
        let bodies = Bodies::new(items.iter().map(|item| item.piece));
        let steps = work * SQUEEZE_SHARE / (bodies.corners.len() as f64 * 150.0 + 20000.0);
        let count = if self.capped {
            1
        } else {
            ((steps / MOST_SOFT_STEPS * 2.0) as usize & !1).max(2).min(found.len())
        };
        let plan = Squeeze {
            cushion: CUSHION * frame.size.max_element() / cells,
            soft_steps: if self.capped {
                4
            } else {
                (steps / count as f64).clamp(4.0, MOST_SOFT_STEPS * 2.0) as u32
            },
            may_turn: self.fanned && job.problem.turns == Turns::Free,
        };
        let mut layouts: Vec<Layout> = (found[..count].par_iter())
            .filter_map(|found| {
                squeeze(&bodies, frame, draft.layout(frame, &found.spots), plan, job.problem.stop)
            })
            .collect();
        layouts.sort_by(|a, b| b.scale.total_cmp(&a.scale));
        Ok(layouts)
    }
}
