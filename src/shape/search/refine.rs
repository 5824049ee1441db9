//! Races chains of repairs, dropping the worse half now and then.

use std::sync::Arc;

use super::arrange::Arrangement;
use crate::random::Random;
use crate::shape::context::Context;
use crate::shape::footprints::drawn::DrawnPieces;
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::overlap::Strips;
use crate::shape::halt::Result;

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
    context: &Context,
    drawn: &DrawnPieces,
    starts: &[Arrangement],
    race: Race,
    random: Random,
) -> Result<Vec<Arrangement>> {
    let strips = Arc::new(Strips::new(&drawn.sheet));
    let mut chains: Vec<Chain> = (starts.iter().cycle().zip(0..race.chains as u64))
        .map(|(start, index)| Chain::new(start.side, start.spots.clone(), random.fork(index)))
        .collect();
    let heats = race.chains.ilog2().max(1);
    let mut retired = Vec::new();
    for heat in 0..heats {
        let work = race.work / u64::from(heats) / chains.len() as u64;
        let laps = work.div_ceil(LAP_WORK).max(1);
        let course = Course {
            sheet: drawn.sheet.clone(),
            strips: strips.clone(),
            proportions: drawn.proportions,
            least_side: drawn.least_side,
            work: work / laps,
        };
        for _ in 0..laps {
            if context.problem.stop.is_due() || chains.iter().any(|chain| chain.best_side <= drawn.least_side)
            {
                break;
            }
            context.engine.repair(&course, &mut chains, context.problem.stop)?;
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
