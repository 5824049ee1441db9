//! Finds the islands whose texel density stands out.

use std::collections::BTreeMap;

use super::findings::Findings;
use super::survey::Survey;
use crate::options::Options;

/// An island is uneven at this many times the usual density, or this many times less. A curved surface
/// that was unwrapped with care differs by less.
const UNEVEN: f64 = 1.25;

pub fn judge(survey: &Survey, stacks: &[Vec<usize>], options: &Options, findings: &mut Findings) {
    // Each island that has a density, with that which it would have at weight 1.
    let mut groups: BTreeMap<u32, Vec<(usize, f64)>> = BTreeMap::new();
    for (island, facts) in survey.facts.iter().enumerate() {
        if let Some(density) = survey.areas(island).density() {
            let group = if options.shared_scale { 0 } else { survey.groups.of_island[island] };
            groups.entry(group).or_default().push((island, density / f64::from(facts.weight)));
        }
    }
    // For each uneven island, its density over the usual one.
    let mut ratios = vec![None; survey.islands()];
    for mut group in groups.into_values() {
        group.sort_by(|a, b| a.1.total_cmp(&b.1));
        // The median by surface, so that a few odd islands cannot make the rest look odd.
        let mut left = group.iter().map(|&(island, _)| survey.facts[island].world_area).sum::<f64>() / 2.0;
        let middle = group.iter().find(|&&(island, _)| {
            left -= survey.facts[island].world_area;
            left <= 0.0
        });
        let usual = middle.unwrap_or(&group[0]).1;
        for (island, density) in group {
            ratios[island] = Some(density / usual).filter(|ratio| !(1.0 / UNEVEN..=UNEVEN).contains(ratio));
        }
    }
    // Parts of different sizes may share a stack's texels.
    for stack in stacks {
        if stack.iter().any(|&island| ratios[island].is_none()) {
            stack.iter().for_each(|&island| ratios[island] = None);
        }
    }
    let uneven = ratios.into_iter().enumerate().filter_map(|(island, ratio)| Some((island, ratio?)));
    findings.note_uneven(survey, uneven.collect());
}
