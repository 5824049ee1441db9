//! Runs batches of grid work on all cores or on a GPU. The results are the same bits.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::prelude::*;

use super::cuda::{Failure, Load, Pace, Session};
use crate::error::{Error, Result};
use crate::options::Device;
use crate::problem::Stop;
use crate::shape::grid::attempt::{self, Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::{Stencil, rasterise};
use crate::shape::grid::repair;
use crate::shape::grid::sheet::Sheet;

enum Choice {
    Cpu,
    Gpu,
    /// Whichever is quicker for each batch, and the CPU for good once the GPU has failed.
    Quicker(Pace),
}

struct State {
    choice: Choice,
    session: Option<Session>,
    /// The name of the GPU, once it has finished a batch.
    gpu: Option<String>,
}

pub struct Engine<'a> {
    /// Held while the GPU works. Nothing may use rayon under it, or a stolen job could wait for it too.
    state: Mutex<State>,
    stop: Stop<'a>,
}

impl<'a> Engine<'a> {
    pub fn new(device: Device, stop: Stop<'a>) -> Result<Self> {
        let (choice, session) = match device {
            Device::Cpu => (Choice::Cpu, None),
            Device::Cuda => (Choice::Gpu, Some(Session::open()?)),
            Device::Auto => (Choice::Quicker(Pace::new(rayon::current_num_threads())), None),
        };
        Ok(Self { state: Mutex::new(State { choice, session, gpu: None }), stop })
    }

    /// As for `Device::Auto`, at a pace that a test chooses.
    #[cfg(test)]
    pub fn paced(pace: Pace) -> Self {
        let state = State { choice: Choice::Quicker(pace), session: None, gpu: None };
        Self { state: Mutex::new(state), stop: Stop::default() }
    }

    /// The GPU's name, if it did any of the work.
    pub fn gpu(&self) -> Option<String> {
        self.state().gpu.clone()
    }

    /// Each stencil's footprints.
    pub fn draw(&self, stencils: &[Stencil]) -> Result<Vec<Vec<Footprint>>> {
        let on_cpu = || stencils.par_iter().map(rasterise).collect();
        self.run(Load::drawing(stencils), on_cpu, |gpu| gpu.draw(stencils))
    }

    /// Each attempt's outcome.
    pub fn attempt_all(&self, sheet: &Sheet, attempts: &[Attempt]) -> Result<Vec<Outcome>> {
        let on_cpu = || attempts.par_iter().map(|one| attempt::run(sheet, one)).collect();
        self.run(Load::attempts(sheet, attempts), on_cpu, |gpu| gpu.attempt_all(sheet, attempts))
    }

    /// The first attempt of least rank, by index, and its outcome. There must be one. Once the stop
    /// is due, attempts after the first may be left out.
    pub fn best_attempt(&self, sheet: &Sheet, attempts: &[Attempt]) -> Result<(usize, Outcome)> {
        let on_cpu = || {
            (attempts.par_iter().enumerate())
                .filter(|&(index, _)| index == 0 || !self.stop.is_due())
                .map(|(index, one)| (index, attempt::run(sheet, one)))
                .min_by_key(|(index, outcome)| (outcome.rank(), *index))
                .expect("a round has attempts")
        };
        self.run(Load::attempts(sheet, attempts), on_cpu, |gpu| gpu.best_attempt(sheet, attempts, &self.stop))
    }

    /// Advances each chain by one lap.
    pub fn repair(&self, course: &Course, chains: &mut [Chain]) -> Result<()> {
        let advance = |mut chain: Chain| {
            repair::run(course, &mut chain);
            chain
        };
        let on_cpu = || chains.par_iter().cloned().map(advance).collect();
        let mut advanced =
            self.run(Load::repair(course, chains), on_cpu, |gpu| gpu.repair(course, chains))?;
        chains.swap_with_slice(&mut advanced);
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run<T>(
        &self,
        load: Load,
        on_cpu: impl FnOnce() -> T,
        on_gpu: impl FnOnce(&mut Session) -> std::result::Result<T, Failure>,
    ) -> Result<T> {
        let started = Instant::now();
        let from_gpu = self.state().try_gpu(load, on_gpu)?;
        let device = if from_gpu.is_some() { "CUDA" } else { "CPU" };
        let result = from_gpu.unwrap_or_else(on_cpu);
        log::debug!("Ran {load} on {device} in {:.3} ms", 1e3 * started.elapsed().as_secs_f64());
        Ok(result)
    }
}

impl State {
    /// Nothing, if the CPU is to do the work.
    fn try_gpu<T>(
        &mut self,
        load: Load,
        work: impl FnOnce(&mut Session) -> std::result::Result<T, Failure>,
    ) -> Result<Option<T>> {
        let wanted = match &mut self.choice {
            Choice::Cpu => false,
            Choice::Gpu => true,
            Choice::Quicker(pace) => pace.prefers_gpu(load),
        };
        if !wanted || load.is_empty() {
            return Ok(None);
        }
        let done = self.session.take().map_or_else(Session::open, Ok).and_then(|mut session| {
            let result = session.guarded(work)?;
            self.gpu.get_or_insert_with(|| session.name().into());
            self.session = Some(session);
            Ok(result)
        });
        match done {
            Err(failure) if matches!(self.choice, Choice::Quicker(_)) => {
                // Most machines have no NVIDIA card, which is nothing to warn of.
                let level = if failure.is_absence() { log::Level::Info } else { log::Level::Warn };
                log::log!(level, "The CPU takes over, since CUDA failed: {failure}");
                self.choice = Choice::Cpu;
                Ok(None)
            }
            done => Ok(Some(done?)),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Cuda(format!("{failure}. Set the device to Auto or CPU to pack without it"))
    }
}
