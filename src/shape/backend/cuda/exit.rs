//! Keeps the card's thread out of the driver while the process ends and the driver is torn down.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use crate::shape::backend::device::{Failure, Result};

/// Longer than a call takes, unless it hangs.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

static CALLS: AtomicUsize = AtomicUsize::new(0);
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// The one that the calls are made in. A fork inherits their count, but not their thread.
static PROCESS: AtomicU32 = AtomicU32::new(0);

pub struct Hold(());

/// Holds off the end of the process while a call lasts, unless that has begun.
pub fn hold() -> Result<Hold> {
    CALLS.fetch_add(1, SeqCst);
    let hold = Hold(());
    if IS_ENDING.load(SeqCst) { Err(Failure::Absent("the process is ending".into())) } else { Ok(hold) }
}

impl Drop for Hold {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}

/// Exit handlers run newest first, so this is called again after each step at which the driver may have
/// added its own. Windows needs none: it ends all threads before it unloads a library.
pub fn wait_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }

    extern "C" fn wait() {
        let started = Instant::now();
        let is_first = !IS_ENDING.swap(true, SeqCst) && PROCESS.load(SeqCst) == std::process::id();
        while is_first && CALLS.load(SeqCst) > 0 && started.elapsed() < LONGEST_WAIT {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    if cfg!(unix) {
        PROCESS.store(std::process::id(), SeqCst);
        atexit(wait);
    }
}
