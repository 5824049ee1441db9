//! The ignored tests need a driver. tests/cuda runs them with the emulated one:
//!
//! ```text
//! python3 scripts/emulate_cuda.py cargo test --lib backend::cuda -- --ignored
//! ```

mod faults;
mod parity;

use std::ffi::{CString, c_char};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::launches::runs_within;
use crate::shape::backend::device::{Backend, Wanted};
use crate::shape::grid::tests::samples;

const ALWAYS: Wanted = &|| true;

fn gpu() -> Box<dyn Backend> {
    super::start().unwrap()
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
