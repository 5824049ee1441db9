//! Packing by shape.

mod angles;
mod arrange;
mod contest;
mod crowd;
mod cuda;
mod draft;
mod dust;
mod engine;
mod family;
mod fill;
mod grid;
mod job;
mod partial;
mod recipe;
mod refine;
mod search;
mod squeeze;
mod stock;
mod survey;

#[cfg(feature = "python")]
pub use self::cuda::gpu_name;
use self::engine::Engine;
use self::family::Family;
use self::job::Job;
use self::search::Search;
use crate::error::Result;
use crate::model::{Layout, Problem, Turns};
use crate::options::{Effort, Options};
use crate::verify::keeps_margins;

const TOO_RESTRICTED: &str = "The search did no better than plain rows. \
    Try it without the grid resolution, search depth or alignment that you set";

/// The best layout found, and what found it.
pub struct Found {
    pub layout: Layout,
    /// The GPU's name, if one did the work.
    pub gpu: Option<String>,
    pub warning: Option<&'static str>,
}

/// Searches for a layout at a larger scale than the valid layout `start`, which is kept otherwise.
///
/// Each effort first repeats the efforts below it, and free angles first repeat quarter turns. So
/// neither can ever cover less.
pub fn pack(problem: &Problem, options: &Options, start: Layout) -> Result<Found> {
    let engine = Engine::new(options.device, problem.stop)?;
    let job = Job { problem, options, engine: &engine };
    let items = stock::items(problem);
    let mut searches = vec![Search::new(Family { job: &job, fanned: false }, &items)];
    if !matches!(problem.turns, Turns::Step(step) if step % 90.0 == 0.0) {
        searches.push(Search::new(Family { job: &job, fanned: true }, &items));
    }
    let (start_scale, mut best) = (start.scale, start);
    for effort in
        [Effort::Fast, Effort::Balanced, Effort::Best].into_iter().filter(|&effort| effort <= options.effort)
    {
        for search in searches.iter_mut().take_while(|_| !problem.stop.is_due()) {
            if let Some(found) = search.advance(effort)?.filter(|found| found.scale > best.scale) {
                let mut layout = found.clone();
                for (item, &placement) in items.iter().zip(&found.placements) {
                    layout.placements[item.index] = placement;
                }
                if keeps_margins(problem.pieces, &problem.frame, &layout) {
                    best = layout;
                } else {
                    log::warn!("A layout of the search broke the margins and was dropped");
                }
            }
        }
    }
    let is_restricted = options.grid_resolution > 0 || options.search_depth > 0 || options.alignment > 1;
    let has_failed = best.scale == start_scale && !problem.stop.is_due();
    let warning = (is_restricted && has_failed).then_some(TOO_RESTRICTED);
    Ok(Found { layout: best, gpu: job.engine.gpu(), warning })
}
