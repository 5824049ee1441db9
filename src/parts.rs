//! Independent parts of a search, run side by side.
//!
//! Where they begin and end is logged. On one thread, that tells a benchmark the longest chain of
//! dependent work, and so what more cores would give.

use rayon::prelude::*;

pub const LOG_TARGET: &str = module_path!();

/// The answer for each part, in order.
pub fn each<Parts: IntoParallelIterator, Answer: Send, All: FromParallelIterator<Answer>>(
    parts: Parts,
    work: impl Fn(Parts::Item) -> Answer + Sync + Send,
) -> All {
    log::trace!(target: LOG_TARGET, "fork");
    let answers =
        parts.into_par_iter().map(work).inspect(|_| log::trace!(target: LOG_TARGET, "part")).collect();
    log::trace!(target: LOG_TARGET, "join");
    answers
}
