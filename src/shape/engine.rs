//! Runs batches of grid work on all cores.

use rayon::prelude::*;

use super::grid::attempt::{self, Attempt, Outcome};
use super::grid::footprint::Footprint;
use super::grid::raster::{Stencil, rasterise};
use super::grid::repair::{self, Chain, Course};
use super::grid::sheet::Sheet;
use crate::error::Result;

pub struct Engine;

impl Engine {
    /// Each stencil's footprints.
    pub fn draw(&self, stencils: &[Stencil]) -> Result<Vec<Vec<Footprint>>> {
        Ok(stencils.par_iter().map(rasterise).collect())
    }

    /// Each attempt's outcome.
    pub fn attempt_all(&self, sheet: &Sheet, attempts: &[Attempt]) -> Result<Vec<Outcome>> {
        Ok(attempts.par_iter().map(|one| attempt::run(sheet, one)).collect())
    }

    /// The first attempt of least rank, by index, and its outcome. There must be one.
    pub fn best_attempt(&self, sheet: &Sheet, attempts: &[Attempt]) -> Result<(usize, Outcome)> {
        let outcomes = attempts.par_iter().map(|one| attempt::run(sheet, one)).enumerate();
        Ok(outcomes.min_by_key(|(index, outcome)| (outcome.rank(), *index)).expect("a round has attempts"))
    }

    pub fn repair(&self, course: &Course, chains: &mut [Chain]) -> Result<()> {
        chains.par_iter_mut().for_each(|chain| repair::run(course, chain));
        Ok(())
    }
}
