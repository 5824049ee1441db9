//! The search within one family of angles. Each effort goes on from what the last one learnt.

use super::contest::contest;
use super::crowd::{self, Crowd};
use super::family::Family;
use super::fill::{Filling, fill};
use super::recipe::Recipe;
use super::stock::{Item, typical_scale};
use super::survey::{Survey, survey};
use crate::error::Result;
use crate::model::{Layout, Placement};
use crate::options::Effort;

/// The grids on which dust is tried, for a typical layout, each with its angles in a quarter turn.
const DUST_GRIDS: [(f64, usize); 2] = [(400.0, 1), (1000.0, 4)];
/// A cap is tried while it is below this many times the scale of a typical layout.
const REACHABLE_CAP: f64 = 1.0;
/// The share of the work for each try. When dust finds no room, it joins the core for the next.
const TRIES: [f64; 3] = [1.0, 0.5, 0.25];
/// Free angles come on top of quarter turns, and gain most by squeezing, which is cheap.
const FANNED_SHARE: f64 = 0.7;

enum State {
    Fresh,
    Surveyed(Survey),
    Crowded(Crowd),
    /// No effort can gain anything more.
    Finished,
}

pub struct Search<'a> {
    family: Family<'a>,
    items: &'a [Item<'a>],
    state: State,
}

impl<'a> Search<'a> {
    pub fn new(family: Family<'a>, items: &'a [Item<'a>]) -> Self {
        Self { family, items, state: State::Fresh }
    }

    /// The layout that `effort` finds, if any, with its placements in the items' order.
    pub fn advance(&mut self, effort: Effort) -> Result<Option<Layout>> {
        let (family, items) = (self.family, self.items);
        if let State::Fresh = self.state {
            let mut guess = typical_scale(items, family.frame());
            if !guess.is_normal() {
                self.state = State::Finished;
                return Ok(None);
            }
            if let Some((index, scale, placement)) = family.cap(items, REACHABLE_CAP * guess) {
                if let Some(layout) = self.around_cap(index, scale, placement)? {
                    self.state = State::Finished;
                    return Ok(Some(layout));
                }
                guess = scale;
            }
            self.state = if items.len() > crowd::LEAST_PIECES {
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

    /// Tries the scale at which item `index` just fits.
    fn around_cap(&self, index: usize, scale: f64, placement: Placement) -> Result<Option<Layout>> {
        let others: Vec<&Item> =
            self.items.iter().filter(|item| item.index != self.items[index].index).collect();
        let alone = Layout { scale, placements: vec![placement] };
        let placements = self.dust(&self.items[index..=index], &alone, &others, 1)?;
        Ok(placements.into_iter().collect::<Option<Vec<_>>>().map(|mut placements| {
            placements.insert(index, placement);
            Layout { scale, placements }
        }))
    }

    /// Places `loose` around `placed`, on up to `grids` grids, each finer than the last.
    fn dust(
        &self,
        placed: &[Item],
        layout: &Layout,
        loose: &[&Item],
        grids: usize,
    ) -> Result<Vec<Option<Placement>>> {
        let mut placements = Vec::new();
        for (usual, fan) in DUST_GRIDS.into_iter().take(grids).filter(|_| !loose.is_empty()) {
            let cells = self.family.cells(self.items, layout.scale, usual);
            let region_cells =
                if loose.len() > crowd::LEAST_PIECES { crowd::REGION_CELLS } else { i16::MAX.into() };
            let filling = Filling { cells, region_cells, spread: self.family.spread(fan) };
            placements = fill(self.family.job, placed, layout, loose, filling)?.placements;
            if placements.iter().all(Option::is_some) {
                break;
            }
        }
        Ok(placements)
    }

    fn core_then_dust(&mut self, mut survey: Survey, effort: Effort) -> Result<Option<Layout>> {
        let (family, items) = (self.family, self.items);
        let mut wedged = false;
        for (tried, share) in TRIES.into_iter().enumerate() {
            let (core, dust) = items.split_at(survey.core);
            let scale = family.cap(core, survey.scale).map_or(survey.scale, |(_, scale, _)| scale);
            let mut recipe =
                Recipe::new(effort, share * if family.fanned { FANNED_SHARE } else { 1.0 }, core.len());
            if wedged {
                recipe.lean = 0.0;
            }
            let Some(mut winner) =
                contest(family, core, scale, &recipe, family.random().fork(effort as u64))?
            else {
                if std::mem::replace(&mut wedged, true) {
                    break;
                }
                continue;
            };
            survey.scale = winner.layout.scale;
            let placements =
                self.dust(core, &winner.layout, &dust.iter().collect::<Vec<_>>(), DUST_GRIDS.len())?;
            let Some(last_refused) = placements.iter().rposition(Option::is_none) else {
                winner.layout.placements.extend(placements.into_iter().flatten());
                self.state = if winner.capped { State::Finished } else { State::Surveyed(survey) };
                return Ok(Some(winner.layout));
            };
            let is_last_chance = tried + 2 == TRIES.len();
            survey.core = if is_last_chance {
                items.len()
            } else {
                ((core.len() + last_refused + 1) * 5 / 4).min(items.len())
            };
        }
        self.state = State::Surveyed(survey);
        Ok(None)
    }
}
