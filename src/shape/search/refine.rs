//! Races chains of repairs, dropping the worse half now and then.

use super::arrange::Arrangement;
use crate::error::Result;
use crate::random::Random;
use crate::shape::context::Job;
use crate::shape::footprints::drawn::Draft;
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::overlap::Strips;

#[derive(Clone, Copy, Debug)]
pub struct Race {
    pub chains: usize,
    /// For all chains together.
    pub work: u64,
}

/// The most work that a chain does between two looks at the clock.
const LAP_WORK: u64 = 5_000_000;

/// The chains' best arrangements, the best first. `starts` has the best first too.
pub fn refine(
    job: &Job,
    draft: &Draft,
    starts: &[Arrangement],
    race: Race,
    random: Random,
) -> Result<Vec<Arrangement>> {
    let strips = Strips::new(&draft.sheet);
    let mut chains: Vec<Chain> = (starts.iter().cycle().zip(0..race.chains as u64))
        .map(|(start, index)| Chain::new(start.side, start.spots.clone(), random.fork(index)))
        .collect();
    let heats = race.chains.ilog2().max(1);
    let mut retired = Vec::new();
    for heat in 0..heats {
        let work = race.work / u64::from(heats) / chains.len() as u64;
        let laps = work.div_ceil(LAP_WORK).max(1);
        let course = Course {
            sheet: &draft.sheet,
            strips: &strips,
            proportions: draft.proportions,
            least_side: draft.least_side,
            work: work / laps,
        };
        for _ in 0..laps {
            if job.problem.stop.is_due() || chains.iter().any(|chain| chain.best_side <= draft.least_side) {
                break;
            }
            job.engine.repair(&course, &mut chains)?;
        }
        chains.sort_by_key(Chain::rank);
        log::trace!("Chains after heat {heat}: {:?}", chains.iter().map(Chain::rank).collect::<Vec<_>>());
        if heat + 1 < heats {
            retired.splice(0..0, chains.split_off(chains.len() / 2));
        }
    }
    Ok(chains
        .into_iter()
        .chain(retired)
        .map(|chain| Arrangement { side: chain.best_side, spots: chain.best })
        .collect())
}
