//! The strip and sprite modes: the search for the largest scale at which a packer fits all slots.
//!
//! A packer may fail at one scale and succeed at a larger one, so every search keeps its best layout.

use rayon::prelude::*;

use super::packer::Packer;
use super::poses::{as_given, ways_to_turn};
use super::trial::{Plan, Trial};
use crate::options::StripMethod;
use crate::problem::{Layout, Problem};
use crate::random::Random;
use crate::rect::search::Search;
use crate::rect::skyline::Priority;

/// Up to this many pieces are also packed unturned. It doubles the work, and more boxes gain less.
const UNTURNED_PIECES: usize = 5000;
/// The plans of one way of turning are searched, the most promising first, until they hold this many pieces.
const SEARCHED_PIECES: usize = 40_000;
/// Bisection ends at this share of the scale. Tightening finds most of the rest.
const TOLERANCE: f64 = 1e-3;
/// Enough trials for a packer that needs a millionth of the scale limit.
const MOST_TRIALS: usize = 40;
/// The most scales tried above the one that bisection found, and the share that each adds.
const LUCKY_TRIALS: usize = 24;
const LUCKY_STEP: f64 = 0.0025;
/// Lucky trials end when they have placed this many pieces, for each plan.
const LUCKY_PIECES: usize = 4000;
/// The budget of `Best`'s search of orders. More gains little, and the mode would no longer feel instant.
const ORDER_BUDGET: usize = 600_000;
/// The share of scale that the search of orders asks for at a time.
const ORDER_STEP: f64 = 0.003;

/// `None` if `method` cannot fit the margins alone.
pub fn pack_in_strip(problem: &Problem, method: StripMethod) -> Option<Layout> {
    let skylines = Priority::ALL.map(Packer::Skyline);
    let many = problem.pieces.len() > SEARCHED_PIECES;
    match method {
        // With so many boxes, tallest first leaves a fraction of a per cent for the others to find.
        StripMethod::Best if many => {
            pack(problem, &[Packer::Strip(StripMethod::Ffdh), Packer::Skyline(Priority::Height)], 0)
        }
        StripMethod::Skyline if many => pack(problem, &[Packer::Skyline(Priority::Height)], 0),
        StripMethod::Best => {
            pack(problem, &[&StripMethod::CLASSIC.map(Packer::Strip)[..], &skylines].concat(), ORDER_BUDGET)
        }
        StripMethod::Skyline => pack(problem, &skylines, 0),
        _ => pack(problem, &[Packer::Strip(method)], 0),
    }
}

/// `None` if the packer cannot fit the margins alone.
pub fn pack_as_sprites(problem: &Problem) -> Option<Layout> {
    pack(problem, &[Packer::Sprite], 0)
}

fn pack(problem: &Problem, packers: &[Packer], order_budget: usize) -> Option<Layout> {
    if problem.frame.inner().min_element() < 0.0 {
        return None;
    }
    let count = problem.pieces.len().max(1);
    let mut ways = ways_to_turn(problem);
    if ways[0].len() > 1 && count <= UNTURNED_PIECES {
        ways.push(vec![as_given(problem.pieces)]);
    }
    let mut plans: Vec<Vec<Plan>> =
        ways.iter().map(|stances| Plan::all(stances, &problem.frame, packers)).collect();
    if count > SEARCHED_PIECES {
        // So many boxes pack nearly full, and the way of turning with the smaller ones wins.
        plans.sort_by(|a, b| b[0].scale_limit.total_cmp(&a[0].scale_limit));
        plans.truncate(1);
    }
    // Each way is searched alone, so that allowing another can never make the result worse.
    let found: Vec<Layout> =
        plans.into_par_iter().filter_map(|plans| search_plans(plans, count, order_budget)).collect();
    found.into_iter().min_by(|a, b| b.scale.total_cmp(&a.scale))
}

fn search_plans(plans: Vec<Plan>, count: usize, order_budget: usize) -> Option<Layout> {
    let mut tried: Vec<(Plan, Trial)> =
        plans.into_par_iter().map(|plan| (plan, plan.trial(plan.scale_limit))).collect();
    let promise = |(plan, trial): &(Plan, Trial)| *trial.as_ref().err().unwrap_or(&plan.scale_limit);
    tried.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    tried.truncate((SEARCHED_PIECES / count).max(1));

    let lucky_trials = (LUCKY_PIECES / count).min(LUCKY_TRIALS);
    let mut found: Vec<(Plan, Layout)> = (tried.into_par_iter())
        .filter_map(|(plan, trial)| Some((plan, try_above(&plan, narrow_in(&plan, trial)?, lucky_trials))))
        .collect();
    found.sort_by(|a, b| b.1.scale.total_cmp(&a.1.scale));
    let best_skyline = found.iter().find_map(|(plan, _)| match plan.packer {
        Packer::Skyline(priority) if count <= order_budget / 100 => Some((*plan, priority)),
        _ => None,
    });
    let (_, best) = found.into_iter().next()?;
    Some(match best_skyline {
        Some((plan, priority)) => search_orders(&plan, priority, best, order_budget),
        None => best,
    })
}

/// Steps down from the trial at the scale limit, ever faster, until one fits. Then bisects.
fn narrow_in<'a>(plan: &Plan<'a>, at_limit: Trial<'a>) -> Option<Layout> {
    let (mut low, mut high) = (plan.scale_limit, plan.scale_limit);
    let (mut trial, mut caution) = (at_limit, 4.0 * TOLERANCE);
    let mut trials = 0..MOST_TRIALS;
    let mut slots = loop {
        match trial {
            Ok(slots) => break slots,
            Err(_) if low == 0.0 => return None,
            Err(estimate) => (low, high) = (estimate * (1.0 - caution), low),
        }
        trials.next()?;
        caution = (2.0 * caution).min(0.5);
        trial = plan.trial(low);
    };
    while high - low > TOLERANCE * high && trials.next().is_some() {
        let scale = (low + high) / 2.0;
        match plan.trial(scale) {
            Ok(better) => (low, slots) = (scale, better),
            Err(_) => high = scale,
        }
    }
    plan.layout(&slots)
}

fn try_above(plan: &Plan, mut best: Layout, trials: usize) -> Layout {
    let mut scale = best.scale;
    for _ in 0..trials {
        scale = scale.max(best.scale) * (1.0 + LUCKY_STEP);
        if scale > plan.scale_limit {
            break;
        }
        best = larger(best, plan.trial(scale).ok().and_then(|slots| plan.layout(&slots)));
    }
    best
}

fn search_orders(plan: &Plan, priority: Priority, mut best: Layout, budget: usize) -> Layout {
    let mut scale = best.scale;
    let mut search = Search::new(plan.order(priority, scale), Random::new(0), budget);
    while scale < plan.scale_limit * (1.0 - TOLERANCE) {
        scale = (scale * (1.0 + ORDER_STEP)).min(plan.scale_limit);
        let Some(slots) = plan.searched_trial(scale, &mut search) else { break };
        best = larger(best, plan.layout(&slots));
        scale = scale.max(best.scale);
    }
    best
}

fn larger(best: Layout, other: Option<Layout>) -> Layout {
    other.filter(|other| other.scale > best.scale).unwrap_or(best)
}
