//! One core as a [`Backend`].

use std::sync::Arc;

use super::device::{Backend, Failure, Result, Wanted, go_on_if};
use crate::shape::grid::attempt::{self, Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::{Stencil, rasterise};
use crate::shape::grid::repair;
use crate::shape::grid::sheet::Sheet;

pub struct Core;

impl Backend for Core {
    fn name(&self) -> &str {
        "CPU"
    }

    fn draw(&mut self, stencils: &[Stencil], wanted: Wanted) -> Result<Vec<Vec<Footprint>>> {
        stencils.iter().map(|stencil| go_on_if(wanted).map(|()| rasterise(stencil))).collect()
    }

    fn attempt(&mut self, sheet: &Arc<Sheet>, attempts: &[Attempt], wanted: Wanted) -> Result<Vec<Outcome>> {
        each(attempts, |one| attempt::run(sheet, one, wanted))
    }

    fn repair(&mut self, course: &Course, chains: &[Chain], wanted: Wanted) -> Result<Vec<Chain>> {
        each(chains, |chain| repair::run(course, chain.clone(), wanted))
    }
}

fn each<Part, Answer>(parts: &[Part], answer: impl Fn(&Part) -> Option<Answer>) -> Result<Vec<Answer>> {
    parts.iter().map(answer).collect::<Option<_>>().ok_or(Failure::Abandoned)
}
