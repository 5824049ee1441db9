//! The ignored tests need a driver. tests/cuda runs them with the emulated one:
//!
//! ```text
//! python3 scripts/emulate_cuda.py cargo test --lib shape::cuda -- --ignored
//! ```

mod faults;
mod parity;

use std::ffi::{CString, c_char};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::IVec2;

use super::{Load, Pace, runs_within};
use crate::options::Device;
use crate::problem::Stop;
use crate::random::Random;
use crate::shape::backend::engine::Engine;
use crate::shape::grid::tests::samples;

fn engine(device: Device) -> Engine<'static> {
    Engine::new(device, Stop::default()).unwrap()
}

/// A test's turn with the driver. The emulator's settings are put back afterwards.
struct Turn {
    changed: Vec<(&'static str, i64)>,
    _alone: MutexGuard<'static, ()>,
}

impl Turn {
    fn take() -> Self {
        static DRIVER: Mutex<()> = Mutex::new(());
        Self { changed: Vec::new(), _alone: DRIVER.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    /// Changes one of the emulator's settings, and returns its old value.
    fn set(&mut self, name: &'static str, value: i64) -> i64 {
        let old = emulator_set(name, value);
        self.changed.push((name, old));
        old
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        for &(name, old) in self.changed.iter().rev() {
            emulator_set(name, old);
        }
    }
}

fn emulator_set(name: &str, value: i64) -> i64 {
    let name = CString::new(name).unwrap();
    // SAFETY: this is the function's signature in the emulator's driver.cpp.
    unsafe {
        let set =
            cudarc::driver::sys::culib().get::<extern "C" fn(*const c_char, i64) -> i64>(b"emulator_set");
        set.expect("this test needs the emulated driver")(name.as_ptr(), value)
    }
}

#[test]
fn runs_stay_within_their_limit_and_lose_nothing() {
    let runs: Vec<_> = runs_within(&[3, 2, 9, 1, 4, 1], 5, |&cost| cost).collect();
    assert_eq!(runs, [&[3, 2][..], &[9], &[1, 4], &[1]]);
}

#[test]
fn the_gpu_starts_only_once_it_would_have_paid_for_itself() {
    let mut random = Random::new(0);
    let sheet = samples::sheet(&mut random, 40, 60.0);
    let attempts = vec![samples::attempt(&mut random, &sheet, IVec2::splat(400)); 16_384];
    let load = |count: usize| Load::attempts(&sheet, &attempts[..count]);
    let batches_on_cpu = |threads, count, started| {
        let mut pace = Pace::new(threads);
        (0..10_000).position(|_| pace.prefers(load(count), started))
    };
    assert_eq!(batches_on_cpu(4, 4, None), None);
    assert_eq!(batches_on_cpu(4, 4, Some(132)), None);
    assert_eq!(batches_on_cpu(4, 16_384, None), Some(0));
    assert!(batches_on_cpu(4, 128, None) > Some(3));
    assert_eq!(batches_on_cpu(4, 128, Some(28)), Some(0));
    assert_eq!(batches_on_cpu(128, 16_384, Some(8)), None);
}
