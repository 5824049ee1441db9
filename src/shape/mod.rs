//! Packing by shape.

mod backend;
mod context;
mod footprints;
mod grid;
mod insert;
mod items;
mod partial;
mod search;
mod squeeze;

#[cfg(feature = "python")]
pub use self::backend::cuda::gpu_name;
use self::backend::engine::Engine;
pub use self::context::Budget;
use self::context::Context;
use self::footprints::family::Family;
use self::items::Item;
use self::search::efforts::FamilySearch;
pub use self::search::place::Grain;
use self::search::{place, rescale, work_split};
use crate::error::Result;
use crate::geometry::Outline;
use crate::options::{Effort, Options};
use crate::problem::{Layout, Listener, Placement, Problem, Stop, Turns};
use crate::verify::keeps_margins;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Balanced, Effort::Best];

/// The shape mode, on one device for as many problems as a pack has.
pub struct Shaper<'a> {
    options: &'a Options,
    engine: Engine<'a>,
}

impl<'a> Shaper<'a> {
    pub fn new(options: &'a Options, stop: Stop<'a>) -> Result<Self> {
        Ok(Self { options, engine: Engine::new(options.device, stop)? })
    }

    /// The GPU's name, if one did any of the work.
    pub fn gpu(&self) -> Option<String> {
        self.engine.gpu()
    }

    /// Searches for a layout at a larger scale than the valid layout `start`, which is kept otherwise.
    ///
    /// Each effort first repeats the efforts below it, free angles first repeat quarter turns, and
    /// flipping first repeats both without. So none of them can ever cover less.
    pub fn fit(
        &self,
        problem: &Problem,
        budget: Budget,
        start: Layout,
        listener: Option<&dyn Listener>,
    ) -> Result<Layout> {
        let context = self.context(problem, &[], budget);
        let items = items::items(problem, None);
        let mut searches: Vec<FamilySearch> =
            families(&context).map(|family| FamilySearch::new(family, &items)).collect();
        let efforts = &EFFORTS[..=budget.effort as usize];
        let work = |effort: Effort| work_split::WORK[effort as usize];
        let total = efforts.iter().map(|&effort| work(effort)).sum::<f64>() * searches.len() as f64;
        let (mut best, mut done) = (start, 0.0);
        for &effort in efforts {
            for search in searches.iter_mut().take_while(|_| !problem.stop.is_due()) {
                listener.inspect(|listener| listener.stage(done / total, (done + work(effort)) / total));
                done += work(effort);
                let found = search.advance(effort)?.filter(|found| found.scale > best.scale);
                if let Some(found) = found.and_then(|found| checked(&context, &items, found)) {
                    best = found;
                    listener.inspect(|listener| listener.better(&best));
                }
            }
        }
        Ok(best)
    }

    /// A placement at `scale` for each piece that finds room among the obstacles.
    pub fn place(
        &self,
        problem: &Problem,
        obstacles: &[Outline],
        scale: f64,
        budget: Budget,
        grain: Grain,
    ) -> Result<Vec<Option<Placement>>> {
        let context = self.context(problem, obstacles, budget);
        let mut items = items::items(problem, Some(scale));
        items.retain(|item| item.length * scale <= problem.frame.inner().length());
        let mut best = (f64::INFINITY, Vec::new());
        for family in families(&context).filter(|family| family.flips == self.options.allow_flip) {
            let found = place::place(family, &items, scale, grain)?;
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

    /// The arrangement of `layout` at the smaller `scale`, if its gaps can be kept.
    pub fn lower(
        &self,
        problem: &Problem,
        layout: &Layout,
        scale: f64,
        budget: Budget,
    ) -> Result<Option<Layout>> {
        let context = self.context(problem, &[], budget);
        let (items, layout) = by_bulk(problem, layout);
        let lowered = rescale::lowered(freest(&context), &items, &layout, scale)?;
        Ok(lowered.and_then(|lowered| checked(&context, &items, lowered)))
    }

    /// The arrangement of `layout` at the largest scale that sliding allows. Its gaps may be too narrow.
    pub fn grow(
        &self,
        problem: &Problem,
        obstacles: &[Outline],
        layout: &Layout,
        budget: Budget,
        softness: f64,
    ) -> Option<Layout> {
        let context = self.context(problem, obstacles, budget);
        let (items, layout) = by_bulk(problem, layout);
        let grown = rescale::grown(freest(&context), &items, &layout, softness)?;
        checked(&context, &items, grown)
    }

    fn context<'b>(&'b self, problem: &'b Problem, obstacles: &'b [Outline], budget: Budget) -> Context<'b> {
        Context { problem, options: self.options, engine: &self.engine, budget, obstacles }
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

/// The items, and `layout` in their order.
fn by_bulk<'a>(problem: &Problem<'a>, layout: &Layout) -> (Vec<Item<'a>>, Layout) {
    let items = items::items(problem, Some(layout.scale));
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
    let is_valid = keeps_margins(context.problem.pieces, context.obstacles, &context.problem.frame, &layout);
    if !is_valid {
        // An input that is slid may have one piece inside another, so this need not be a fault.
        log::debug!("A layout broke the margins and was dropped");
    }
    is_valid.then_some(layout)
}
