//! Keeps the program that hosts the library, such as Blender, safe from a pack.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work` on threads of its own, and turns a panic into a message.
///
/// Rayon's global pool would hang in a process that Python has forked, as `multiprocessing` does.
pub fn run_guarded<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| format!("Skerry could not start its threads: {error}"))?;
    catch_unwind(AssertUnwindSafe(|| pool.install(work))).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("Skerry stopped on an internal error: {}. This is a bug", text.unwrap_or("no message"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_on_any_worker_becomes_a_message() {
        let outcome = super::run_guarded(|| rayon::join(|| (), || panic!("row {} is missing", 7)));
        assert!(outcome.is_err_and(|message: String| message.contains("row 7 is missing")));
    }
}
