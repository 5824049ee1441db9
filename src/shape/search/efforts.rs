//! The search within one family of angles. Each effort goes on from what the last one learnt.

use super::contest::{Finalists, contest};
use super::crowd::Crowd;
use super::refill::refill;
use super::rescale;
use super::survey::{Survey, survey};
use super::work_split::WorkSplit;
use crate::options::Effort;
use crate::problem::{Layout, Placement};
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::insert::dust::{COARSE, Completion, best_completed, sifted};
use crate::shape::insert::pass;
use crate::shape::items::{Item, typical_scale};
use crate::shape::partial::Partial;

/// The share of the work for each try. When dust finds no room, it joins the core for the next.
const TRIES: [f64; 3] = [1.0, 0.5, 0.25];
/// The core grows by this factor with each effort, since tighter layouts leave smaller holes.
const CORE_GROWTH: f64 = 1.15;

/// In scale, what other angles must lead quarter turns by, at the least effort and at their best.
const FIRST_LEAD: f64 = 1.005;
const LEAD: f64 = 1.015;

/// Among obstacles, the first scale to try is this much above that of the start.
const HOPED_GAIN: f64 = 1.02;
/// The share of the work there, since pouring has had some.
const OBSTACLE_SHARE: f64 = 0.4;
/// A refill is tried if the start has less than this of the present size.
const REFILL_WORTH: f64 = 0.98;

enum State {
    Fresh,
    Surveyed(Survey),
    Crowded(Crowd),
    /// No effort can gain anything more.
    Finished,
}

pub struct FamilySearch<'a> {
    family: Family<'a>,
    items: &'a [Item<'a>],
    state: State,
    /// The scale that the least effort found, and the best since. They are 0 until there is one.
    first: f64,
    best: f64,
}

impl<'a> FamilySearch<'a> {
    pub fn new(family: Family<'a>, items: &'a [Item<'a>]) -> Self {
        Self { family, items, state: State::Fresh, first: 0.0, best: 0.0 }
    }

    /// Whether more effort with the `upright` family would be wasted, since other angles suit the pieces better.
    pub fn outruns(&self, upright: &Self) -> bool {
        let is_its_rival =
            self.family.fanned && !upright.family.fanned && self.family.flips == upright.family.flips;
        is_its_rival
            && upright.first > 0.0
            && self.first > FIRST_LEAD * upright.first
            && self.best > LEAD * upright.best
    }

    /// The layout that `effort` finds, if any, with its placements in the items' order.
    pub fn advance(&mut self, effort: Effort) -> Result<Option<Layout>> {
        let Some(found) = self.search(effort)? else { return Ok(None) };
        self.best = self.best.max(found.scale);
        if effort == Effort::Fast {
            self.first = found.scale;
        }
        let (freer, problem) = (Family { fanned: true, ..self.family }, self.family.context.problem);
        if effort == Effort::Fast || self.family.fanned || !freer.turns_freely() {
            return Ok(Some(found));
        }
        let is_better = |turned: &Layout| {
            turned.scale > found.scale && Partial::from(turned.clone()).keeps_margins(self.items, problem)
        };
        Ok(rescale::grown(freer, self.items, &found, effort, 1.0).filter(is_better).or(Some(found)))
    }

    fn search(&mut self, effort: Effort) -> Result<Option<Layout>> {
        let (family, items) = (self.family, self.items);
        if !family.is_open() {
            return self.among_obstacles(effort);
        }
        if let State::Fresh = self.state {
            let mut guess = typical_scale(items, family.frame());
            if !guess.is_normal() {
                self.state = State::Finished;
                return Ok(None);
            }
            if let Some((index, scale, placement)) = family.cap(items, guess) {
                if let Some(layout) = self.around_cap(index, scale, placement)? {
                    self.state = State::Finished;
                    return Ok(Some(layout));
                }
                guess = scale;
            }
            self.state = if items.len() > pass::LEAST_PIECES {
                State::Crowded(Crowd::new(guess))
            } else {
                State::Surveyed(survey(family, items, guess)?)
            };
        }
        match &mut self.state {
            State::Fresh | State::Finished => Ok(None),
            State::Crowded(crowd) => crowd.advance(family, items, effort),
            &mut State::Surveyed(survey) => self.core_then_dust(survey, effort),
        }
    }

    /// The problem has a start, which attempts alone have found. So only a refill or repairs can beat it.
    fn among_obstacles(&mut self, effort: Effort) -> Result<Option<Layout>> {
        let (family, items, problem) = (self.family, self.items, self.family.context.problem);
        let start = problem.start.expect("among obstacles there is a layout to beat").scale;
        if effort == Effort::Fast || items.len() > pass::LEAST_PIECES || matches!(self.state, State::Finished)
        {
            return Ok(None);
        }
        if start < REFILL_WORTH
            && !family.fanned
            && let Some(layout) = refill(family, items, effort)?
        {
            self.state = State::Finished;
            return Ok(Some(layout));
        }
        let Survey { core, scale } = survey(family, items, HOPED_GAIN * start)?;
        let split = WorkSplit::new(effort, family.fanned, OBSTACLE_SHARE * family.context.budget.share, core);
        if !split.refines {
            return Ok(None);
        }
        let found = contest(family, &items[..core], scale, &split, family.random().fork(effort as u64))?;
        Ok(best_completed(family, items, found.layouts)?.layout)
    }

    /// Tries the scale at which item `index` just fits.
    fn around_cap(&self, index: usize, scale: f64, placement: Placement) -> Result<Option<Layout>> {
        let mut alone = Partial::empty(scale, self.items.len());
        alone.placements[index] = Some(placement);
        Ok(sifted(self.family, self.items, &alone, COARSE)?.whole())
    }

    fn core_then_dust(&mut self, mut survey: Survey, effort: Effort) -> Result<Option<Layout>> {
        let (family, items) = (self.family, self.items);
        if effort > Effort::Fast {
            survey.core = ((survey.core as f64 * CORE_GROWTH) as usize).min(items.len());
        }
        let mut may_lean = true;
        for (tried, share) in
            TRIES.into_iter().enumerate().take_while(|_| !family.context.problem.stop.is_due())
        {
            let core = &items[..survey.core];
            let scale = family.cap(core, survey.scale).map_or(survey.scale, |(_, scale, _)| scale);
            let mut split =
                WorkSplit::new(effort, family.fanned, share * family.context.budget.share, core.len());
            split.may_lean = may_lean;
            let Finalists { layouts, capped } =
                contest(family, core, scale, &split, family.random().fork(effort as u64))?;
            survey.scale = layouts.first().map_or(survey.scale, |layout| layout.scale);
            may_lean &= layouts.first().is_some_and(|layout| layout.loose().next().is_none());

            let Completion { layout, last_refused } = best_completed(family, items, layouts)?;
            if let Some(last) = last_refused {
                log::debug!("Piece {last} found no room as dust");
                survey.core = (last + last / 4 + 1).clamp(core.len(), items.len());
            }
            if layout.is_some() {
                self.state =
                    if capped && last_refused.is_none() { State::Finished } else { State::Surveyed(survey) };
                return Ok(layout);
            }

            // The last try takes no risks.
            if tried + 2 == TRIES.len() {
                (survey.core, may_lean) = (items.len(), false);
            }
        }
        self.state = State::Surveyed(survey);
        Ok(None)
    }
}
