//! The host's side of the kernels in `kernels/`.
//!
//! Each `repr(C)` struct here mirrors the struct of the same name there, with addresses for pointers.

mod attempts;
mod draw;
mod driver;
mod memory;
mod pace;
mod repair;
mod sheet;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Weak};

pub use self::driver::Failure;
use self::driver::{Gpu, Result, catching};
pub use self::pace::{Load, Pace};
use self::sheet::Resident;
use crate::shape::grid::sheet::Sheet;

/// After this many clock cycles, about 30 ms, a block ends at its next chance and the host launches
/// again. A display on the same card freezes that long, and Windows resets it after 2 s.
const LAUNCH_CYCLES: u64 = 50_000_000;

#[cfg(feature = "python")]
pub fn gpu_name() -> Result<String> {
    catching(driver::first_device).map(|(_, name)| name)
}

/// One search's use of the GPU. Its device memory is freed when it ends.
pub struct Session {
    gpu: &'static Gpu,
    sheets: Vec<(Weak<()>, Arc<Resident>)>,
}

impl Session {
    pub fn open() -> Result<Self> {
        Ok(Self { gpu: Gpu::get()?, sheets: Vec::new() })
    }

    pub fn name(&self) -> &str {
        &self.gpu.name
    }

    /// Runs `work` from any thread, and turns a panic into a failure.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        catching(|| {
            self.gpu.bind()?;
            self.sheets.retain(|(identity, _)| identity.strong_count() > 0);
            work(self)
        })
    }

    /// The GPU's copy of `sheet`, which is uploaded on first use.
    fn resident(&mut self, sheet: &Sheet) -> Result<Arc<Resident>> {
        let identity = Arc::downgrade(&sheet.identity);
        if let Some((_, resident)) = self.sheets.iter().find(|(known, _)| known.ptr_eq(&identity)) {
            return Ok(resident.clone());
        }
        let resident = Arc::new(Resident::upload(self.gpu, sheet)?);
        self.sheets.push((identity, resident.clone()));
        Ok(resident)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.sheets.clear();
        self.gpu.free_spare();
    }
}

/// Cuts `items` into runs whose `cost` is within `limit`. An item over the limit is a run of its own.
fn runs_within<T>(mut items: &[T], limit: usize, cost: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fitting = items.iter().take_while(|item| {
            total += cost(item);
            total <= limit
        });
        let count = fitting.count().max(1);
        items.split_off(..count)
    })
}

/// Appends `more`, and tells where it lies as a kernel's `Range`.
fn append<T>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> [u32; 2] {
    let start = all.len();
    all.extend(more);
    [start, all.len()].map(|index| u32::try_from(index).expect("a batch has fewer than 2^32 entries"))
}
