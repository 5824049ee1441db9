//! Measures texel density, and finds the islands whose density stands out.

use std::collections::BTreeMap;

use super::findings::Findings;
use super::survey::Survey;
use crate::options::Options;

/// An island is uneven at this many times the usual density, or this many times less. A curved surface
/// that was unwrapped with care differs by less.
const UNEVEN: f64 = 1.25;

/// Returns the density of all islands together, in pixels per metre.
pub fn judge(
    survey: &Survey,
    stacks: &[Vec<usize>],
    options: &Options,
    findings: &mut Findings,
) -> Option<f64> {
    let islands = &survey.islands;
    let density = |at: usize| (islands[at].area_px / islands[at].area_m).sqrt() / islands[at].weight;
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let measured = (0..islands.len()).filter(|&at| density(at).is_normal());
    for at in measured.clone() {
        groups.entry(if options.shared_scale { 0 } else { islands[at].group }).or_default().push(at);
    }
    // For each uneven island, its density over the usual one.
    let mut ratios = vec![None; islands.len()];
    for group in groups.values_mut() {
        group.sort_by(|&a, &b| density(a).total_cmp(&density(b)));
        // The median by surface, so that a few odd islands cannot make the rest look odd.
        let mut left = group.iter().map(|&at| islands[at].area_m).sum::<f64>() / 2.0;
        let middle = group.iter().find(|&&at| {
            left -= islands[at].area_m;
            left <= 0.0
        });
        let usual = density(*middle.unwrap_or(&group[0]));
        for &at in group.iter() {
            ratios[at] = Some(density(at) / usual).filter(|ratio| !(1.0 / UNEVEN..=UNEVEN).contains(ratio));
        }
    }
    // Parts of different sizes may share a stack's texels.
    for stack in stacks {
        if stack.iter().any(|&at| ratios[at].is_none()) {
            stack.iter().for_each(|&at| ratios[at] = None);
        }
    }
    findings.note_uneven(
        survey,
        ratios.into_iter().enumerate().filter_map(|(at, ratio)| Some((at, ratio?))).collect(),
    );

    let area_px: f64 = measured.clone().map(|at| islands[at].area_px).sum();
    let area_m: f64 = measured.map(|at| islands[at].area_m).sum();
    Some((area_px / area_m).sqrt()).filter(|density| density.is_normal())
}
