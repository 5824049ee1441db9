//! The search that goes on from a layout, round after round, for as long as it is let.
//!
//! Explorers work on a coarse grid from fresh starts, and start again when they stop gaining. Polishers
//! work on a fine grid, from the best layout or from one that the explorers left. Each round squeezes
//! what is new. A core that is too large for repairs gets a new contest in each round instead.

use super::arrange::Arrangement;
use super::contest::{arrangements, contest, squeezed};
use super::refine::Population;
use super::rescale;
use super::survey::survey;
use super::team::Team;
use super::work_split::{REPAIR_STEP_WORK, WorkSplit};
use crate::options::Effort;
use crate::parts;
use crate::problem::Layout;
use crate::random::Random;
use crate::shape::footprints::drawn::{DrawnPieces, Pen};
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::insert::dust::{Completion, best_completed};
use crate::shape::insert::pass;
use crate::shape::items::Item;
use crate::shape::partial::Partial;
use crate::shape::squeeze::Bodies;

/// Of each chain in one round, as a share of the work of `BEST`.
const CHAIN_SHARE: f64 = 1.0 / 120.0;
/// The core over that of a survey, since tighter layouts leave smaller holes.
const CORE_GROWTH: f64 = 1.3;
/// The largest cores that are explored, and polished.
const MOST_EXPLORED: usize = 150;
const MOST_POLISHED: usize = 220;
/// One chain in this many polishes.
const CHAINS_PER_POLISHER: usize = 4;
/// Rounds in vain after which a team starts again.
const EXPLORERS_PATIENCE: u32 = 4;
const POLISHERS_PATIENCE: u32 = 2;
/// The cells for a typical layout, and the angles in each quarter turn.
const COARSE: (f64, usize) = (420.0, 12);
const FINE: (f64, usize) = (800.0, 16);
/// The share of the work of `BEST` whose starts the explorers begin with.
const STARTS_SHARE: f64 = 0.15;
/// A squeezed layout needs a board this much larger, since cells round its gaps up.
const LOOSENING: f64 = 1.006;
/// The explorers' layout is polished if it has this share of the best scale.
const PROMISING: f64 = 0.992;
/// Nothing is left to gain if one piece alone stops the scale below this many times the best.
const CAPPED: f64 = 1.0002;
/// A core that is not repaired is shaken with each of these softnesses in turn.
const SHAKES: [f64; 3] = [1.0, 3.0, 8.0];

/// What lasts from one round to the next.
#[derive(Default)]
pub struct Rounds {
    done: u32,
    /// How many of the items, from the first. It is 0 until the first round.
    core: usize,
    explorers: Option<Team>,
    polishers: Option<Team>,
    /// The best core of explorers that have ended, until it is polished.
    found: Option<Layout>,
}

impl Rounds {
    /// One round of `width` chains. It gives a layout if that is better than `best`.
    pub fn advance(
        &mut self,
        family: Family,
        items: &[Item],
        best: &Layout,
        width: usize,
    ) -> Result<Option<Layout>> {
        if family.cap(items, CAPPED * best.scale).is_some() {
            return Ok(None);
        }
        self.done += 1;
        let random = family.random().fork(u64::from(self.done) << 8);
        if self.core == 0 {
            let core = if items.len() > pass::LEAST_PIECES {
                items.len()
            } else {
                survey(family, items, best.scale)?.core
            };
            self.core = ((core as f64 * CORE_GROWTH) as usize).min(items.len());
        }
        let core = &items[..self.core];
        let is_fresh_turn =
            self.done.is_multiple_of(2) && core.len() <= pass::LEAST_PIECES && family.is_open();
        let mut cores = if core.len() <= MOST_POLISHED {
            self.repair(family, core, best, width, random)?
        } else if is_fresh_turn {
            let split = WorkSplit::new(Effort::Best, false, 2.0 * CHAIN_SHARE * width as f64, core.len());
            contest(family, core, best.scale, &split, random)?.layouts
        } else {
            let shaken = rescale::grown(
                family,
                items,
                best,
                Effort::Best,
                SHAKES[self.done as usize / 2 % SHAKES.len()],
            );
            return Ok(shaken.filter(|shaken| shaken.scale > best.scale));
        };
        cores.retain(|core| core.scale > best.scale);
        cores.sort_by(|a, b| b.scale.total_cmp(&a.scale));
        let Completion { layout, last_refused } = best_completed(family, items, cores)?;
        let layout = layout.filter(|layout| layout.scale > best.scale);
        if let Some(last) = last_refused.filter(|&last| last >= self.core && layout.is_none()) {
            log::debug!("Piece {last} found no room as dust");
            *self = Self { done: self.done, core: (last + last / 4 + 1).min(items.len()), ..Self::default() };
        }
        log::debug!(
            "Round {} of {} pieces gained {:?}",
            self.done,
            self.core,
            layout.as_ref().map(|layout| layout.scale / best.scale)
        );
        Ok(layout)
    }

    /// Gives each team a lap, and returns what they have found, squeezed.
    fn repair(
        &mut self,
        family: Family,
        core: &[Item],
        best: &Layout,
        width: usize,
        random: Random,
    ) -> Result<Vec<Partial>> {
        let (context, frame) = (family.context, family.frame());
        let polishing = if core.len() > MOST_EXPLORED { width } else { width / CHAINS_PER_POLISHER };
        if let Some(ended) = self.explorers.take_if(|team| team.idle_laps >= EXPLORERS_PATIENCE) {
            self.found = ended.best.filter(|found| found.scale > PROMISING * best.scale);
        }
        if self.explorers.is_none() && polishing < width {
            self.explorers = explorers(family, core, best.scale, width - polishing, random.fork(0))?;
        }
        if polishing > 0 && self.polishers.as_ref().is_none_or(|team| team.idle_laps >= POLISHERS_PATIENCE) {
            let found = self.found.take();
            self.polishers =
                Some(polishers(family, core, found.as_ref().unwrap_or(best), polishing, random.fork(1))?);
        }

        let bodies = Bodies::new(core.iter().map(|item| item.piece), frame, best.scale)
            .among(context.problem.obstacles);
        let split = WorkSplit::new(Effort::Best, false, CHAIN_SHARE * width as f64, core.len());
        let (count, soft_steps) = split.squeezes(bodies.corners.len());
        let work = (split.work / width as f64 / REPAIR_STEP_WORK) as u64;
        let lap = |team: &mut Option<Team>| -> Result<Vec<Partial>> {
            let Some(team) = team else { return Ok(Vec::new()) };
            let starts = team.lap(context, core, work, count)?;
            let layouts = squeezed(family, &bodies, &starts, team.cells, (count, soft_steps));
            team.note(&layouts);
            Ok(layouts)
        };
        let found: Result<Vec<_>> = parts::each([&mut self.explorers, &mut self.polishers], lap);
        Ok(found?.concat())
    }
}

fn drawn(
    family: Family,
    core: &[Item],
    scale: f64,
    (usual, fan): (f64, usize),
) -> Result<(DrawnPieces, f64)> {
    let cells = family.cells(core, scale, usual);
    let lean = WorkSplit::new(Effort::Best, family.fanned, 1.0, core.len()).lean(cells);
    Ok((family.draw(core, Pen { lean, ..Pen::new(family.frame(), scale, cells) }, fan)?, cells))
}

fn explorers(
    family: Family,
    core: &[Item],
    scale: f64,
    width: usize,
    mut random: Random,
) -> Result<Option<Team>> {
    let (drawn, cells) = drawn(family, core, scale, varied(COARSE, &mut random))?;
    let split = WorkSplit::new(Effort::Best, false, STARTS_SHARE, core.len());
    let starts = arrangements(family, core, &drawn, cells, &split, random.fork(0))?;
    Ok((!starts.is_empty()).then(|| Team::new(drawn, cells, Population::new(&starts, width, random.fork(1)))))
}

fn polishers(
    family: Family,
    core: &[Item],
    start: &Layout,
    width: usize,
    mut random: Random,
) -> Result<Team> {
    let (drawn, cells) = drawn(family, core, start.scale, varied(FINE, &mut random))?;
    let side = ((drawn.side_at(family.frame(), start.scale) * LOOSENING) as i32 + 2).max(drawn.least_side);
    let spots = drawn.spots(family.frame(), side, &start.placements);
    Ok(Team::new(drawn, cells, Population::unsolved(Arrangement { side, spots }, width, random)))
}

/// Another grid rounds the pieces another way, so that other arrangements fit.
fn varied((cells, fan): (f64, usize), random: &mut Random) -> (f64, usize) {
    (cells * (0.9 + 0.2 * random.unit()), fan)
}
