//! A pack that may cut islands. Quick packs judge the plans, and the best gets the whole effort.

mod contest;
mod places;

use glam::DVec2;

use self::contest::Contest;
use self::places::planner;
use super::job::Job;
use super::packed::Packed;
use super::watch::Watch;
use crate::allocate::fixed_scale;
use crate::options::{Effort, Options, setting};
use crate::prepare::cuts::{Cuts, Plan, Planner, Taste, unfolding};
use crate::prepare::pieces::Scene;
use crate::prepare::prepared::Prepared;
use crate::random::Random;
use crate::refusal::Result;

/// For each effort, the plans that get a quick pack.
const TRIALS: [usize; 4] = [1, 6, 40, 120];
/// Quick packs of more islands than this take longer, so there are fewer, by the square root.
const USUAL_ISLANDS: f64 = 100.0;
/// The chance that a varied plan keeps each cut of the best.
const KEPT: f64 = 0.7;
/// How much chance may add to a cut's worth in such a plan.
const LUCK: f64 = 0.6;
/// Plans that gain less coverage than this try smaller budgets.
const PAYING: f64 = 0.01;
/// The shares of the work that are done after the trials, and after the first pack at the whole effort.
const STAGES: [f64; 2] = [0.5, 0.75];
/// The budget that is advised is a whole number of these, and at most that.
const ADVISED_STEP: f64 = 0.01;
const MOST_ADVISED: f64 = 1.0;

pub fn pack(
    job: &Job,
    scene: &Scene,
    base_px: DVec2,
    options: &Options,
    watch: Option<Watch>,
) -> Result<Packed> {
    let whole = Prepared::new(scene, base_px, options, job.stop)?;
    let has_folds = options.cut_folds && scene.sources.iter().any(|source| source.folded);
    let folds = has_folds.then(|| unfolding(&whole, base_px)).filter(|cuts| !cuts.is_empty());
    let has_budget = options.max_new_seams > 0.0 && !watch.is_some_and(|watch| watch.endless);
    if folds.is_none() && !has_budget {
        return job.run(&whole, watch).map(|packed| advised(packed, &whole, base_px, job));
    }
    let contest = Contest::new(job, scene, base_px, watch);
    if !has_budget {
        contest.enter(folds.as_ref(), 0.0, options, Some([0.0, 1.0]))?;
        return contest.winner();
    }
    let mut planner = match &folds {
        None => planner(&whole, base_px, None, job.stop)?,
        Some(folds) => contest.prepare(folds, options, |unfolded, _| {
            planner(unfolded, base_px, Some(folds.clone()), job.stop)
        })?,
    };
    search(&contest, &mut planner, folds.as_ref(), options, scene.sources.len())?;
    contest.winner()
}

fn search(
    contest: &Contest,
    planner: &mut Planner,
    folds: Option<&Cuts>,
    options: &Options,
    islands: usize,
) -> Result<()> {
    let is_fast = options.effort == Effort::Fast || !options.applies("effort");
    let quick = Options {
        effort: Effort::Fast,
        rounds: 0,
        attempts: if is_fast { options.attempts } else { 0 },
        ..options.clone()
    };
    let (length, stop) = (planner.outline_length(), contest.job.stop);
    let budget = options.max_new_seams * length;
    let uncut = contest.enter(folds, 0.0, &quick, Some([0.0, 0.0]))?;
    // At a fixed scale, cuts gain nothing but a place for each island, or a tile.
    let has_room = fixed_scale(options).is_some() && uncut.is_some_and(|(_, tiles)| tiles == 1);

    let fitting = planner.fitting(budget);
    let effort = if is_fast { Effort::Fast } else { options.effort };
    let share = (USUAL_ISLANDS / islands as f64).sqrt().min(1.0);
    let trials = ((TRIALS[effort as usize] as f64 * share) as usize).max(TRIALS[0]);
    let (mut tried, mut best): (Vec<Plan>, Option<(f64, Plan, Taste)>) = (Vec::new(), None);
    for trial in (0..trials).take_while(|_| !has_room && !stop.is_due()) {
        let mut random = Random::new(options.seed.into()).fork(trial as u64);
        let (start, taste, luck) = match (&best, Taste::USUAL.get(trial)) {
            (_, Some(&taste)) => (fitting.clone(), taste, 0.0),
            (Some((_, plan, taste)), _) => {
                (planner.thinned(plan, || random.unit() < KEPT), taste.varied(&mut random), LUCK)
            }
            _ => (fitting.clone(), Taste::USUAL[trial % Taste::USUAL.len()].varied(&mut random), LUCK),
        };
        // Where cuts pay little, fewer may pay more.
        let is_paying = best.as_ref().is_none_or(|best| uncut.is_none_or(|uncut| best.0 > uncut.0 + PAYING));
        let spent = if is_paying { budget } else { budget * random.unit() };
        let plan = planner.gaining(start, spent, taste, random, luck);
        if plan.is_empty() || tried.iter().any(|earlier| earlier.has_same_cuts(&plan)) {
            continue;
        }
        let done = |trial: usize| STAGES[0] * trial as f64 / trials as f64;
        contest.stage(done(trial), done(trial + 1));
        let merit = contest.enter(Some(&planner.cuts(&plan)), plan.seam_length / length, &quick, None)?;
        log::debug!("Cuts of {:.3} to {taste:.2?} have a merit of {merit:.4?}", plan.seam_length / length);
        if let Some((merit, _)) = merit.filter(|&(merit, _)| best.as_ref().is_none_or(|best| merit > best.0))
        {
            best = Some((merit, plan.clone(), taste));
        }
        tried.push(plan);
    }
    if is_fast {
        return Ok(());
    }

    let best = best.filter(|best| uncut.is_none_or(|uncut| best.0 > uncut.0));
    // A limit leaves time for one search only, and its report must replay it.
    let is_once = options.time_limit > 0.0 || options.rounds > 0;
    let second = if is_once { 1.0 } else { STAGES[1] };
    if let Some((_, plan, _)) = best.as_ref().filter(|_| !stop.is_due()) {
        contest.enter(
            Some(&planner.cuts(plan)),
            plan.seam_length / length,
            options,
            Some([STAGES[0], second]),
        )?;
    }
    if (best.is_none() || !is_once) && !stop.is_due() {
        contest.enter(folds, 0.0, options, Some([if best.is_some() { second } else { STAGES[0] }, 1.0]))?;
    }
    Ok(())
}

/// Gives the warning about a capping island the budget that cuts it, if any does.
fn advised(mut packed: Packed, prepared: &Prepared, base_px: DVec2, job: &Job) -> Packed {
    let capped = packed.report.messages.iter_mut().find(|message| message.kind == "capped");
    if let Some(capped) = capped
        && let Ok(mut planner) = planner(prepared, base_px, None, job.stop)
    {
        let length = planner.outline_length();
        let plan = planner.fitting(MOST_ADVISED * length);
        if !plan.is_empty() && planner.all_fit(&plan) {
            let budget = (plan.seam_length / length / ADVISED_STEP + 1.0).floor() / ADVISED_STEP.recip();
            capped.remedies.push([setting!(max_new_seams = budget)].into());
        }
    }
    packed
}
