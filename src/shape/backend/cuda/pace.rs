//! Guesses whether the CPU or the GPU will finish a batch sooner. A wrong guess costs only time.
//!
//! The GPU's constants are estimates, not measurements. `scripts/check_gpu.py` times what they stand for.

use std::fmt;

use super::driver::Gpu;
use crate::shape::grid::attempt::{self, Attempt};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::sheet::Sheet;

/// Loading the driver, making a context and loading the kernels.
const START_SECONDS: f64 = 0.5;
/// The copies and launches of any batch.
const BATCH_SECONDS: f64 = 0.0005;
/// Until a GPU is started, it is taken for a modest one.
const USUAL_MULTIPROCESSORS: usize = 28;

/// One kind of work, and how a GPU compares with a core at it.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    /// How many times longer than a core a block takes for one part.
    slowness: f64,
    /// The cores that a full multiprocessor is worth.
    cores: f64,
}

const DRAWING: Kind = Kind { name: "stencils", slowness: 10.0, cores: 0.02 };
const ATTEMPTS: Kind = Kind { name: "attempts", slowness: 3.0, cores: 0.5 };
const REPAIR: Kind = Kind { name: "chains", slowness: 10.0, cores: 0.5 };

/// A batch of parts that can run side by side.
#[derive(Clone, Copy)]
pub struct Load {
    kind: Kind,
    parts: usize,
    /// For a typical part, on one core.
    seconds: f64,
}

impl Load {
    /// Takes the mean of `nanoseconds` over a few of the parts.
    fn of<T>(kind: Kind, parts: &[T], nanoseconds: impl Fn(&T) -> f64) -> Self {
        let sample = parts.iter().step_by(1 + parts.len() / 8);
        let count = sample.len().max(1) as f64;
        Self { kind, parts: parts.len(), seconds: 1e-9 * sample.map(nanoseconds).sum::<f64>() / count }
    }

    pub fn drawing(stencils: &[Stencil]) -> Self {
        Self::of(DRAWING, stencils, |stencil| 5000.0 + 50.0 * stencil.edges.len() as f64)
    }

    pub fn attempts(sheet: &Sheet, attempts: &[Attempt]) -> Self {
        Self::of(ATTEMPTS, attempts, |each| attempt::work(sheet, each.size, each.steps.iter().cloned()))
    }

    pub fn repair(course: &Course, chains: &[Chain]) -> Self {
        Self::of(REPAIR, chains, |_| 3.0 * course.work as f64)
    }

    pub fn is_empty(self) -> bool {
        self.parts == 0
    }

    fn cpu_seconds(self, threads: usize) -> f64 {
        self.seconds * self.parts.div_ceil(threads) as f64
    }

    fn gpu_seconds(self, multiprocessors: usize) -> f64 {
        let crowded = self.parts as f64 / (self.kind.cores * multiprocessors as f64);
        BATCH_SECONDS + self.seconds * (self.kind.slowness + crowded)
    }
}

impl fmt::Display for Load {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} of about {:.4} ms", self.parts, self.kind.name, 1e3 * self.seconds)
    }
}

pub struct Pace {
    threads: usize,
    /// What the GPU would have saved so far, had it been running.
    missed_seconds: f64,
    /// Tests send every batch to the GPU.
    #[cfg(test)]
    pub eager: bool,
}

impl Pace {
    pub fn new(threads: usize) -> Self {
        Self {
            threads,
            missed_seconds: 0.0,
            #[cfg(test)]
            eager: false,
        }
    }

    pub fn prefers_gpu(&mut self, load: Load) -> bool {
        #[cfg(test)]
        if self.eager {
            return true;
        }
        self.prefers(load, Gpu::started().map(|gpu| gpu.multiprocessors))
    }

    /// How many batches will follow is unknown, so the GPU is started once it would have paid for
    /// its start. That loses at most the time of one start.
    pub(super) fn prefers(&mut self, load: Load, started: Option<usize>) -> bool {
        let multiprocessors = started.unwrap_or(USUAL_MULTIPROCESSORS);
        let saved = load.cpu_seconds(self.threads) - load.gpu_seconds(multiprocessors);
        self.missed_seconds += saved.max(0.0);
        saved > 0.0 && (started.is_some() || self.missed_seconds > START_SECONDS)
    }
}
