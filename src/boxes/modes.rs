//! The strip and sprite modes: the search for the largest scale at which a packer fits all slots.
//!
//! A packer may fail at one scale and succeed at a larger one, so every search keeps its best layout.

use rayon::prelude::*;

use super::poses::{as_given, ways_to_turn};
use super::rect_packer::RectPacker;
use super::trial::{Candidate, Trial};
use crate::options::StripMethod;
use crate::problem::{Layout, Problem};
use crate::random::Random;
use crate::rect::search::OrderSearch;
use crate::rect::skyline::Priority;

/// Up to this many pieces are also packed unturned. It doubles the work, and more boxes gain less.
const UNTURNED_PIECES: usize = 5000;
/// The candidates of one way of turning are searched, the most promising first, until they hold this many pieces.
const SEARCHED_PIECES: usize = 40_000;
/// Bisection ends at this share of the scale. Tightening finds most of the rest.
const TOLERANCE: f64 = 1e-3;
/// Enough trials for a packer that needs a millionth of the scale limit.
const MOST_TRIALS: usize = 40;
/// The most scales tried above the one that bisection found, and the share that each adds.
const LUCKY_TRIALS: usize = 24;
const LUCKY_STEP: f64 = 0.0025;
/// Lucky trials end when they have placed this many pieces, for each candidate.
const LUCKY_PIECES: usize = 4000;
/// The budget of `Best`'s search of orders. More gains little, and the mode would no longer feel instant.
const ORDER_BUDGET: usize = 600_000;
/// The share of scale that the search of orders asks for at a time.
const ORDER_STEP: f64 = 0.003;

/// `None` if `method` cannot fit the margins alone.
pub fn pack_in_strip(problem: &Problem, method: StripMethod) -> Option<Layout> {
    let skylines = Priority::ALL.map(RectPacker::Skyline);
    let many = problem.pieces.len() > SEARCHED_PIECES;
    match method {
        // With so many boxes, tallest first leaves a fraction of a per cent for the others to find.
        StripMethod::Best if many => {
            pack(problem, &[RectPacker::Strip(StripMethod::Ffdh), RectPacker::Skyline(Priority::Height)], 0)
        }
        StripMethod::Skyline if many => pack(problem, &[RectPacker::Skyline(Priority::Height)], 0),
        StripMethod::Best => pack(
            problem,
            &[&StripMethod::CLASSIC.map(RectPacker::Strip)[..], &skylines].concat(),
            ORDER_BUDGET,
        ),
        StripMethod::Skyline => pack(problem, &skylines, 0),
        _ => pack(problem, &[RectPacker::Strip(method)], 0),
    }
}

/// `None` if the packer cannot fit the margins alone.
pub fn pack_as_sprites(problem: &Problem) -> Option<Layout> {
    pack(problem, &[RectPacker::Sprite], 0)
}

fn pack(problem: &Problem, packers: &[RectPacker], order_budget: usize) -> Option<Layout> {
    if problem.frame.inner().min_element() < 0.0 {
        return None;
    }
    let count = problem.pieces.len().max(1);
    let mut ways = ways_to_turn(problem);
    if ways[0].len() > 1 && count <= UNTURNED_PIECES {
        ways.push(vec![as_given(problem.pieces)]);
    }
    let mut candidates: Vec<Vec<Candidate>> =
        ways.iter().map(|stances| Candidate::all(stances, &problem.frame, packers)).collect();
    if count > SEARCHED_PIECES {
        // So many boxes pack nearly full, and the way of turning with the smaller ones wins.
        candidates.sort_by(|a, b| b[0].scale_limit.total_cmp(&a[0].scale_limit));
        candidates.truncate(1);
    }
    // Each way is searched alone, so that allowing another can never make the result worse.
    let found: Vec<Layout> = candidates
        .into_par_iter()
        .filter_map(|candidates| search_plans(candidates, count, order_budget))
        .collect();
    found.into_iter().min_by(|a, b| b.scale.total_cmp(&a.scale))
}

fn search_plans(candidates: Vec<Candidate>, count: usize, order_budget: usize) -> Option<Layout> {
    let mut tried: Vec<(Candidate, Trial)> = candidates
        .into_par_iter()
        .map(|candidate| (candidate, candidate.trial(candidate.scale_limit)))
        .collect();
    let promise =
        |(candidate, trial): &(Candidate, Trial)| *trial.as_ref().err().unwrap_or(&candidate.scale_limit);
    tried.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    tried.truncate((SEARCHED_PIECES / count).max(1));

    let lucky_trials = (LUCKY_PIECES / count).min(LUCKY_TRIALS);
    let mut found: Vec<(Candidate, Layout)> = (tried.into_par_iter())
        .filter_map(|(candidate, trial)| {
            Some((candidate, try_above(&candidate, narrow_in(&candidate, trial)?, lucky_trials)))
        })
        .collect();
    found.sort_by(|a, b| b.1.scale.total_cmp(&a.1.scale));
    let best_skyline = found.iter().find_map(|(candidate, _)| match candidate.packer {
        RectPacker::Skyline(priority) if count <= order_budget / 100 => Some((*candidate, priority)),
        _ => None,
    });
    let (_, best) = found.into_iter().next()?;
    Some(match best_skyline {
        Some((candidate, priority)) => search_orders(&candidate, priority, best, order_budget),
        None => best,
    })
}

/// Steps down from the trial at the scale limit, ever faster, until one fits. Then bisects.
fn narrow_in<'a>(candidate: &Candidate<'a>, at_limit: Trial<'a>) -> Option<Layout> {
    let (mut low, mut high) = (candidate.scale_limit, candidate.scale_limit);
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
        trial = candidate.trial(low);
    };
    while high - low > TOLERANCE * high && trials.next().is_some() {
        let scale = (low + high) / 2.0;
        match candidate.trial(scale) {
            Ok(better) => (low, slots) = (scale, better),
            Err(_) => high = scale,
        }
    }
    candidate.layout(&slots)
}

fn try_above(candidate: &Candidate, mut best: Layout, trials: usize) -> Layout {
    let mut scale = best.scale;
    for _ in 0..trials {
        scale = scale.max(best.scale) * (1.0 + LUCKY_STEP);
        if scale > candidate.scale_limit {
            break;
        }
        best = larger(best, candidate.trial(scale).ok().and_then(|slots| candidate.layout(&slots)));
    }
    best
}

fn search_orders(candidate: &Candidate, priority: Priority, mut best: Layout, budget: usize) -> Layout {
    let mut scale = best.scale;
    let mut search = OrderSearch::new(candidate.order(priority, scale), Random::new(0), budget);
    while scale < candidate.scale_limit * (1.0 - TOLERANCE) {
        scale = (scale * (1.0 + ORDER_STEP)).min(candidate.scale_limit);
        let Some(slots) = candidate.searched_trial(scale, &mut search) else { break };
        best = larger(best, candidate.layout(&slots));
        scale = scale.max(best.scale);
    }
    best
}

fn larger(best: Layout, other: Option<Layout>) -> Layout {
    other.filter(|other| other.scale > best.scale).unwrap_or(best)
}
