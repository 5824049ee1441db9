//! Finds the islands whose texel density stands out.

use std::collections::BTreeMap;

use super::findings::Findings;
use super::survey::Survey;
use crate::options::Options;
use crate::prepare::assembly::fitness::{median, oddness};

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
    for group in groups.into_values() {
        // By surface, so that a few odd islands cannot make the rest look odd.
        let weighted = group.iter().map(|&(island, density)| (density, survey.facts[island].world_area));
        let usual = median(weighted.collect()).expect("a group has an island");
        for (island, density) in group {
            ratios[island] = Some(density / usual).filter(|&ratio| oddness(ratio) > 0);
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
