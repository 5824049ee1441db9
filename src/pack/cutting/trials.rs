//! Spends a budget of seams. Quick packs judge the plans, and the best gets the whole effort.

use super::contest::Contest;
use crate::allocate::fixed_scale;
use crate::options::{Effort, Mode, Options};
use crate::prepare::cuts::{Cuts, Plan, Planner, Taste};
use crate::random::Random;
use crate::refusal::Result;
use crate::stop::Stop;

/// For each effort, the plans that get a quick pack.
const TRIALS: [usize; 4] = [1, 6, 40, 40];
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

/// `folds` are the cuts that every pack has.
pub fn spend(contest: &Contest, folds: Option<&Cuts>, options: &Options) -> Result<()> {
    let effort = if options.mode == Mode::Shape { options.effort } else { Effort::Fast };
    let attempts = if effort == Effort::Fast { options.attempts } else { 0 };
    let quick = Options { effort: Effort::Fast, rounds: 0, attempts, ..options.clone() };
    let uncut = contest.enter(folds, None, &quick, Some([0.0, 0.0]))?;
    // At a fixed scale, cuts gain nothing but a place for each island, or a tile.
    let has_room = fixed_scale(options).is_some() && uncut.is_some_and(|(_, tiles)| tiles == 1);
    // With no layout yet, cuts are work that a first one needs.
    let stop = if uncut.is_some() { contest.job.stop } else { Stop::default() };
    let mut best = None;
    if !(has_room || stop.is_due()) {
        let mut planner = contest.planner(folds, options, stop)?;
        let plan = best_plan(contest, &mut planner, &quick, effort, uncut.map(|(merit, _)| merit))?;
        best = plan.map(|plan| (planner.cuts(&plan), plan.seam_length / planner.outline_length()));
    }
    if effort == Effort::Fast {
        return Ok(());
    }

    // A limit leaves time for one search only, and its report must replay it.
    let is_once = options.time_limit > 0.0 || options.rounds > 0;
    let (stop, second) = (contest.job.stop, if is_once { 1.0 } else { STAGES[1] });
    if let Some((cuts, spent)) = best.as_ref().filter(|_| !stop.is_due()) {
        contest.enter(Some(cuts), Some(*spent), options, Some([STAGES[0], second]))?;
    }
    if (best.is_none() || !is_once) && !stop.is_due() {
        contest.enter(folds, None, options, Some([if best.is_some() { second } else { STAGES[0] }, 1.0]))?;
    }
    Ok(())
}

/// The plan whose `quick` pack has the most merit, if that is more than with no cuts.
fn best_plan(
    contest: &Contest,
    planner: &mut Planner,
    quick: &Options,
    effort: Effort,
    uncut: Option<f64>,
) -> Result<Option<Plan>> {
    let (length, job) = (planner.outline_length(), contest.job);
    let budget = quick.max_new_seams * length;
    let share = (USUAL_ISLANDS / contest.islands() as f64).sqrt().min(1.0);
    let trials = ((TRIALS[effort as usize] as f64 * share) as usize).max(1);
    let is_late = || {
        job.stop.is_due()
            || (quick.time_limit > 0.0 && job.started.elapsed().as_secs_f64() > STAGES[0] * quick.time_limit)
    };
    let fitting = planner.fitting(budget);
    let (mut tried, mut best): (Vec<Plan>, Option<(f64, Plan, Taste)>) = (Vec::new(), None);
    for trial in (0..trials).take_while(|&trial| trial == 0 || !is_late()) {
        let mut random = Random::new(quick.seed.into()).fork(trial as u64);
        let (start, taste, luck) = match (&best, Taste::USUAL.get(trial)) {
            (_, Some(&taste)) => (fitting.clone(), taste, 0.0),
            (Some((_, plan, taste)), _) => {
                (planner.thinned(plan, || random.unit() < KEPT), taste.varied(&mut random), LUCK)
            }
            _ => (fitting.clone(), Taste::USUAL[trial % Taste::USUAL.len()].varied(&mut random), LUCK),
        };
        // Where cuts pay little, fewer may pay more.
        let is_paying = best.as_ref().zip(uncut).is_none_or(|(best, uncut)| best.0 > uncut + PAYING);
        let spent = if is_paying { budget } else { budget * random.unit() };
        let plan = planner.gaining(start, spent, taste, random, luck);
        let is_known = plan.is_empty() || tried.iter().any(|earlier| earlier.has_same_cuts(&plan));
        if is_known || (uncut.is_some() && job.stop.is_due()) {
            continue;
        }
        let done = |trial: usize| STAGES[0] * trial as f64 / trials as f64;
        contest.stage(done(trial), done(trial + 1));
        let merit =
            contest.enter(Some(&planner.cuts(&plan)), Some(plan.seam_length / length), quick, None)?;
        log::debug!("Cuts of {:.3} to {taste:.2?} have a merit of {merit:.4?}", plan.seam_length / length);
        if let Some((merit, _)) = merit.filter(|&(merit, _)| best.as_ref().is_none_or(|best| merit > best.0))
        {
            best = Some((merit, plan.clone(), taste));
        }
        tried.push(plan);
    }
    Ok(best.filter(|best| uncut.is_none_or(|uncut| best.0 > uncut)).map(|(_, plan, _)| plan))
}
