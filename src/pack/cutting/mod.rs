//! A pack that may cut islands, and the advice to let it.

mod contest;
mod places;
mod trials;

use glam::DVec2;

use self::contest::Contest;
use super::job::Job;
use super::packed::Packed;
use super::watch::Watch;
use crate::allocate::fixed_scale;
use crate::error::Error;
use crate::message::{Sentence, sentence};
use crate::options::{Effort, Options, setting};
use crate::prepare::cuts::{Planner, unfolding};
use crate::prepare::pieces::Scene;
use crate::prepare::prepared::Prepared;
use crate::refusal::{Refusal, Result};

/// The budget that is advised is a whole number of per cent, and at most this.
const MOST_ADVISED: f64 = 4.0;
/// A warning's advice is tried on a job of up to this many triangles. Few edges leave cuts little choice, so
/// they often gain nothing there. On a larger job a try would take many times as long as the pack.
const MOST_TRIED: usize = 1000;
/// Untried, no more than this is advised. It is also the advice for a capping island that has too many
/// triangles to plan for.
const AMPLE: f64 = 0.25;
const MOST_PLANNED: usize = 5000;

pub fn pack(
    job: &Job,
    scene: &Scene,
    base_px: DVec2,
    options: &Options,
    watch: Option<Watch>,
) -> Result<Packed> {
    let whole = Prepared::new(scene, base_px, options, job.stop)?;
    let tried = |budget: f64| {
        let options = Options { max_new_seams: budget, effort: Effort::Fast, rounds: 0, ..options.clone() };
        pack_prepared(job, &Prepared::new(scene, base_px, &options, job.stop)?, base_px, None)
    };
    let is_more = |budget: &f64| *budget > options.max_new_seams;
    match pack_prepared(job, &whole, base_px, watch) {
        Ok(mut packed) => {
            let capping = packed.report.capping_island.filter(|_| packed.report.cut_islands == 0);
            let warning = packed.report.messages.iter_mut().find(|message| message.kind == "capped");
            if let Some((island, warning)) = capping.zip(warning) {
                let is_dense = scene.triangles().filter(|&(_, _, of)| of == island).count() > MOST_PLANNED;
                let budget = if is_dense { Some(AMPLE) } else { budget_to_fit(job, &whole, base_px) };
                let works = |&budget: &f64| match scene.triangles().count() {
                    ..=MOST_TRIED => tried(budget).is_ok_and(|cut| cut.report.capping_island.is_none()),
                    _ => budget <= AMPLE,
                };
                let budget = budget.filter(is_more).filter(works);
                warning.remedies.extend(budget.map(|budget| [setting!(max_new_seams = budget)].into()));
            }
            Ok(packed)
        }
        Err(refusal @ Refusal { error: Error::DoesNotFit { .. }, .. }) if fixed_scale(options).is_some() => {
            let budget = budget_to_fit(job, &whole, base_px).filter(is_more);
            let Some(budget) = budget.filter(|&budget| tried(budget).is_ok()) else { return Err(refusal) };
            let budget = setting!(max_new_seams = budget);
            let advice =
                sentence![". They also fit if they are cut, with ", Sentence::setting(budget.clone())];
            Err(refusal.advising(advice).remedy([budget]))
        }
        refused => refused,
    }
}

fn pack_prepared(job: &Job, whole: &Prepared, base_px: DVec2, watch: Option<Watch>) -> Result<Packed> {
    let (scene, options) = (whole.scene, whole.options);
    let has_folds = options.cut_folds && scene.sources.iter().any(|source| source.folded);
    let folds = has_folds.then(|| unfolding(whole, base_px)).filter(|cuts| !cuts.is_empty());
    let has_budget = options.max_new_seams > 0.0 && !watch.is_some_and(|watch| watch.endless);
    if folds.is_none() && !has_budget {
        return job.run(whole, watch);
    }
    let contest = Contest::new(job, scene, base_px, watch);
    if has_budget {
        trials::spend(&contest, folds.as_ref(), options)?;
    } else {
        contest.enter(folds.as_ref(), None, options, Some([0.0, 1.0]))?;
    }
    contest.winner()
}

/// The least budget that cuts every island to fit its tile, if some do not and any does.
fn budget_to_fit(job: &Job, prepared: &Prepared, base_px: DVec2) -> Option<f64> {
    let mut planner = Planner::new(prepared, base_px, None, &places::aim(prepared, true).ok()?, job.stop);
    let length = planner.outline_length();
    let plan = planner.fitting(MOST_ADVISED * length);
    let budget = (100.0 * plan.seam_length / length + 1.0).floor() / 100.0;
    (!plan.is_empty() && planner.all_fit(&plan) && budget <= MOST_ADVISED).then_some(budget)
}
