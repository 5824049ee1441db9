//! The seam between the search and the devices.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::shape::grid::attempt::{Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::sheet::Sheet;

/// Whether anybody still waits for the answers. A device asks now and then.
pub type Wanted<'a> = &'a dyn Fn() -> bool;

/// One device. It gives one answer for each part, in order, and every device gives the same bits.
pub trait Backend {
    fn name(&self) -> &str;

    fn draw(&mut self, stencils: &[Stencil], wanted: Wanted) -> Result<Vec<Vec<Footprint>>>;

    fn attempt(&mut self, sheet: &Arc<Sheet>, attempts: &[Attempt], wanted: Wanted) -> Result<Vec<Outcome>>;

    /// The chains after one lap.
    fn repair(&mut self, course: &Course, chains: &[Chain], wanted: Wanted) -> Result<Vec<Chain>>;

    /// Frees what was kept from one batch to the next.
    fn release(&mut self) {}
}

/// Why a device gave no answer that can be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("the work was no longer wanted")]
    Abandoned,
    /// There is simply no such device.
    #[error("{0}")]
    Absent(String),
    #[error("{0}")]
    Broken(String),
    /// It gave a wrong answer, so its earlier ones are in doubt too.
    #[error("the GPU gave a wrong answer for {0}")]
    Wrong(&'static str),
}

pub type Result<T> = std::result::Result<T, Failure>;

pub fn go_on_if(wanted: Wanted) -> Result<()> {
    if wanted() { Ok(()) } else { Err(Failure::Abandoned) }
}

/// Nothing that is locked in this folder is left half changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
