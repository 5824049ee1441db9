//! The shape mode as a [`BinPacker`].

use super::backend::Engine;
use super::context::Context;
use super::footprints::family::Family;
use super::gather::gather;
use super::halt::in_time;
use super::items::{self, Item};
use super::search::efforts::FamilySearch;
use super::search::rounds::Rounds;
use super::search::{place, rescale, work_split};
use crate::bin_packer::{BinPacker, Budget, Fitted, GpuUse, Grain, Listener, Memory, Shortfall};
use crate::boxes::{self, BoxPacker};
use crate::error::Result;
use crate::options::{Effort, Options, StripMethod};
use crate::problem::{Layout, Piece, Placement, Problem, Turns};
use crate::verify::keeps_margins;

/// For each effort. Each halving costs one more trial.
const SCALE_TOLERANCES: [f64; 3] = [0.02, 0.006, 0.002];

pub struct ShapePacker<'a> {
    pub options: &'a Options,
    pub engine: &'a Engine<'a>,
}

impl ShapePacker<'_> {
    fn context<'b>(&'b self, problem: &'b Problem, budget: Budget) -> Context<'b> {
        Context { problem, options: self.options, engine: self.engine, budget }
    }
}

impl BinPacker for ShapePacker<'_> {
    /// Each effort first repeats the efforts below it, and flipping repeats all without. Free angles
    /// repeat quarter turns, unless they are far ahead. So none of them covers less.
    fn fit(
        &self,
        problem: &Problem,
        budget: Budget,
        listener: Option<&dyn Listener>,
    ) -> Result<Option<Fitted>> {
        let Some(mut best) = problem.start.cloned().or_else(|| boxes::rows(problem)) else { return Ok(None) };
        if problem.stop.is_due() {
            return Ok(Some(Fitted { layout: best, shortfall: None }));
        }
        let context = self.context(problem, budget);
        let items = items::items(problem, problem.start.map(|start| start.scale));
        let mut searches: Vec<FamilySearch> =
            families(&context).map(|family| FamilySearch::new(family, &items)).collect();
        let efforts = &Effort::ALL[..=budget.effort as usize];
        let work = |effort: Effort| work_split::WORK[effort as usize];
        let total = efforts.iter().map(|&effort| work(effort)).sum::<f64>() * searches.len() as f64;
        let (scale_of_rows, mut done) = (best.scale, 0.0);
        for &effort in efforts {
            let mut order = Vec::from_iter(0..searches.len());
            if effort > Effort::Fast {
                order.reverse();
            }
            for family in order.into_iter().take_while(|_| !problem.stop.is_due()) {
                listener.inspect(|listener| listener.stage(done / total, (done + work(effort)) / total));
                done += work(effort);
                if searches.iter().any(|other| other.outruns(&searches[family])) {
                    continue;
                }
                let found = in_time(searches[family].advance(effort))?.flatten();
                let found = found.filter(|found| found.scale > best.scale);
                if let Some(found) = found.and_then(|found| checked(&context, &items, found)) {
                    best = found;
                    listener.inspect(|listener| listener.better(&best));
                }
            }
        }
        let Options { grid_resolution, search_depth, alignment, .. } = *self.options;
        let is_restricted = grid_resolution > 0 || search_depth > 0 || alignment > 1;
        let has_failed = problem.start.is_none() && best.scale == scale_of_rows && !problem.stop.is_due();
        Ok(Some(Fitted {
            layout: best,
            shortfall: (is_restricted && has_failed).then_some(Shortfall::TooRestricted),
        }))
    }

    fn place(&self, problem: &Problem, scale: f64, budget: Budget) -> Result<Vec<Option<Placement>>> {
        let context = self.context(problem, budget);
        let mut items = items::items(problem, Some(scale));
        items.retain(|item| item.length * scale <= problem.frame.inner().length());
        let mut best = (f64::INFINITY, Vec::new());
        for family in families(&context).filter(|family| family.flips == self.options.allow_flip) {
            let Some(found) = in_time(place::place(family, &items, scale))? else { break };
            let left_out: f64 =
                found.loose().map(|index| items[index].room(scale, problem.frame.margin)).sum();
            if left_out < best.0 {
                best = (left_out, found.placements);
            }
            if left_out == 0.0 {
                break;
            }
        }
        let mut placements = vec![None; problem.pieces.len()];
        items.iter().zip(best.1).for_each(|(item, placement)| placements[item.index] = placement);
        Ok(placements)
    }

    fn lower(&self, problem: &Problem, scale: f64, budget: Budget) -> Result<Option<Layout>> {
        // The whole layout shrinks towards a corner, which obstacles would not follow.
        let Some(start) = problem.start.filter(|_| problem.obstacles.is_empty()) else { return Ok(None) };
        let (context, (items, start)) = (self.context(problem, budget), by_bulk(problem, start, start.scale));
        let lowered = in_time(rescale::lowered(freest(&context), &items, &start, scale))?.flatten();
        Ok(lowered.and_then(|lowered| checked(&context, &items, lowered)))
    }

    fn grow(&self, problem: &Problem, budget: Budget, softness: f64) -> Option<Layout> {
        let start = problem.start?;
        let (context, (items, start)) = (self.context(problem, budget), by_bulk(problem, start, start.scale));
        let grown = rescale::grown(freest(&context), &items, &start, budget.effort, softness)?;
        checked(&context, &items, grown)
    }

    fn improve(
        &self,
        problem: &Problem,
        budget: Budget,
        width: u32,
        memory: &mut Memory,
    ) -> Result<Option<Layout>> {
        let (context, start) = (self.context(problem, budget), problem.start.expect("a round has a start"));
        // The items keep the order of the first round.
        let memory = memory.get_or_insert_with(|| Box::new((start.scale, Rounds::default())));
        let (first_scale, rounds) = memory.downcast_mut::<(f64, Rounds)>().expect("this packer made it");
        let (items, best) = by_bulk(problem, start, *first_scale);
        let found = in_time(rounds.advance(freest(&context), &items, &best, width as usize))?.flatten();
        Ok(found.and_then(|found| checked(&context, &items, found)))
    }

    fn gather(&self, problem: &Problem, groups: &[usize], budget: Budget) -> Result<Option<Layout>> {
        let (context, items) = (self.context(problem, budget), items::items(problem, None));
        let groups: Vec<usize> = items.iter().map(|item| groups[item.index]).collect();
        let mut found = Vec::new();
        for family in families(&context).filter(|family| family.flips == self.options.allow_flip) {
            found.extend(in_time(gather(family, &items, &groups))?.into_iter().flatten());
        }
        found.sort_by(|a, b| b.scale.total_cmp(&a.scale));
        Ok(found.into_iter().find_map(|found| checked(&context, &items, found)))
    }

    fn area(&self, piece: &Piece) -> f64 {
        piece.area
    }

    fn greatest_effort(&self) -> Effort {
        Effort::Best
    }

    fn grains(&self) -> &[Grain] {
        &[Grain::Usual, Grain::Finest]
    }

    fn scale_tolerance(&self, effort: Effort) -> f64 {
        SCALE_TOLERANCES[effort as usize]
    }

    fn box_packer(&self) -> Option<&dyn BinPacker> {
        Some(&BoxPacker::Strip(StripMethod::Best))
    }

    fn gpu_use(&self) -> GpuUse {
        self.engine.gpu_use()
    }
}

/// From the fewest poses to the most.
fn families<'a>(context: &'a Context) -> impl Iterator<Item = Family<'a>> {
    let fans = !matches!(context.problem.turns, Turns::Step(step) if step % 90.0 == 0.0);
    [(false, false), (true, false), (false, true), (true, true)]
        .into_iter()
        .filter(move |&(fanned, flips)| (fans || !fanned) && (context.options.allow_flip || !flips))
        .map(move |(fanned, flips)| Family { context, fanned, flips })
}

fn freest<'a>(context: &'a Context) -> Family<'a> {
    families(context).last().expect("upright pieces are always allowed")
}

/// The items as they rank at `scale`, and `layout` in their order.
fn by_bulk<'a>(problem: &Problem<'a>, layout: &Layout, scale: f64) -> (Vec<Item<'a>>, Layout) {
    let items = items::items(problem, Some(scale));
    let placements = items.iter().map(|item| layout.placements[item.index]).collect();
    (items, Layout { scale: layout.scale, placements })
}

/// A layout of the items in the problem's order, unless it breaks the margins.
fn checked(context: &Context, items: &[Item], found: Layout) -> Option<Layout> {
    let mut layout = found.clone();
    items
        .iter()
        .zip(found.placements)
        .for_each(|(item, placement)| layout.placements[item.index] = placement);
    let is_valid =
        keeps_margins(context.problem.pieces, context.problem.obstacles, &context.problem.frame, &layout);
    if !is_valid {
        // An input that is slid may have one piece inside another, so this need not be a fault.
        log::debug!("A layout broke the margins and was dropped");
    }
    is_valid.then_some(layout)
}
