//! An NVIDIA GPU as a [`Backend`]: the host's side of the kernels in `kernels/`.
//!
//! Each `repr(C)` struct here mirrors the struct of the same name there, with addresses for pointers.

mod attempts;
mod context;
mod draw;
mod driver;
mod exit;
mod launches;
mod memory;
mod repair;
mod sheet;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::{Arc, Weak};

use self::context::Context;
use self::memory::Gpu;
use self::sheet::Resident;
use super::device::{Backend, Result, Wanted};
use crate::shape::grid::attempt::{Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::sheet::Sheet;

#[cfg(feature = "python")]
pub fn name() -> Result<String> {
    context::first_device().map(|(_, name)| name)
}

pub fn start() -> Result<Box<dyn Backend>> {
    Ok(Box::new(Cuda { gpu: Gpu::new(Context::new()?), sheets: Vec::new() }))
}

struct Cuda {
    gpu: Rc<Gpu>,
    sheets: Vec<(Weak<Sheet>, Rc<Resident>)>,
}

impl Cuda {
    /// The GPU's copy of `sheet`, which is uploaded on first use and kept for as long as the sheet lives.
    fn resident(&mut self, sheet: &Arc<Sheet>) -> Result<Rc<Resident>> {
        self.sheets.retain(|(known, _)| known.strong_count() > 0);
        if let Some((_, resident)) =
            self.sheets.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(sheet))
        {
            return Ok(resident.clone());
        }
        let resident = Rc::new(Resident::upload(&self.gpu, sheet)?);
        self.sheets.push((Arc::downgrade(sheet), resident.clone()));
        Ok(resident)
    }
}

impl Backend for Cuda {
    fn name(&self) -> &str {
        &self.gpu.context.name
    }

    fn draw(&mut self, stencils: &[Stencil], wanted: Wanted) -> Result<Vec<Vec<Footprint>>> {
        draw::run(&self.gpu, stencils, wanted)
    }

    fn attempt(&mut self, sheet: &Arc<Sheet>, attempts: &[Attempt], wanted: Wanted) -> Result<Vec<Outcome>> {
        let resident = self.resident(sheet)?;
        attempts::run(&self.gpu, &resident, attempts, wanted)
    }

    fn repair(&mut self, course: &Course, chains: &[Chain], wanted: Wanted) -> Result<Vec<Chain>> {
        let resident = self.resident(&course.sheet)?;
        repair::run(&self.gpu, &resident, course, chains, wanted)
    }

    fn release(&mut self) {
        self.sheets.clear();
        self.gpu.free_spare();
    }
}
