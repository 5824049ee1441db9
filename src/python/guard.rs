//! Keeps the program that hosts the library, such as Blender, safe from a pack.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Message;

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// How many threads later work gets. 0 is one for each core.
pub fn set_threads(count: usize) {
    THREADS.store(count, Ordering::Relaxed);
}

/// Runs `work` on threads of its own, and turns a panic into a message.
///
/// Rayon's global pool would hang in a process that Python has forked, as `multiprocessing` does.
pub fn run_guarded<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Box<Message>> {
    run_guarded_after(|| (), work)
}

/// As [`run_guarded`], with each thread first calling `start`.
pub fn run_guarded_after<T: Send>(
    start: impl Fn() + Send + Sync + 'static,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Box<Message>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS.load(Ordering::Relaxed));
    let pool = pool.start_handler(move |_| start()).build();
    let pool = pool.map_err(no_threads)?;
    catch_unwind(AssertUnwindSafe(|| pool.install(work))).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let text = text.unwrap_or("no message");
        Message::fault("internal", format!("Skerry stopped on an internal error: {text}. This is a bug"))
            .into()
    })
}

pub fn no_threads(error: impl Display) -> Box<Message> {
    Message::fault("no_threads", format!("Skerry could not start its threads: {error}")).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_on_any_worker_becomes_a_message() {
        let outcome = super::run_guarded(|| rayon::join(|| (), || panic!("row {} is missing", 7)));
        assert!(outcome.is_err_and(|message| message.to_string().contains("row 7 is missing")));
    }

    #[test]
    fn work_gets_the_threads_that_were_set() {
        super::set_threads(3);
        assert_eq!(super::run_guarded(rayon::current_num_threads), Ok(3));
    }
}
