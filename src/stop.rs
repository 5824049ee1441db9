//! When a pack must end early: at its time limit, or because it was asked to.
//!
//! ```text
//!   searching ──── due ──── finishing what it has ──── overdue ──── only what a first layout needs
//! ```

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// The share of a time limit that is kept for finishing, and the most of it.
const FINISHING_SHARE: f64 = 0.08;
const MOST_FINISHING: Duration = Duration::from_secs(2);
/// The time for finishing after a request to stop.
const GRACE: Duration = Duration::from_millis(80);

/// Lets any thread ask a pack to stop.
#[derive(Debug, Default)]
pub struct Request(OnceLock<Instant>);

impl Request {
    #[cfg(any(test, feature = "python"))]
    pub fn make(&self) {
        self.0.get_or_init(Instant::now);
    }
}

/// The default never comes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stop<'a> {
    /// When it is due, and when it is overdue.
    limits: Option<[Instant; 2]>,
    request: Option<&'a Request>,
}

impl<'a> Stop<'a> {
    /// A limit of 0 seconds is none.
    pub fn new(started: Instant, limit_seconds: f64, request: Option<&'a Request>) -> Self {
        let limit = Duration::from_secs_f64(limit_seconds);
        let searching = limit - limit.mul_f64(FINISHING_SHARE).min(MOST_FINISHING);
        Self { limits: (limit_seconds > 0.0).then(|| [started + searching, started + limit]), request }
    }

    /// Whether to stop searching, and make a layout of what there is.
    pub fn is_due(&self) -> bool {
        self.asked().is_some() || self.limits.is_some_and(|[due, _]| Instant::now() >= due)
    }

    /// Whether to drop all that is under way, and use the last whole layout.
    pub fn is_overdue(&self) -> bool {
        self.asked().is_some_and(|asked| asked.elapsed() >= GRACE)
            || self.limits.is_some_and(|[_, overdue]| Instant::now() >= overdue)
    }

    /// For work in rounds, which has nothing to finish.
    pub fn without_finishing(self) -> Self {
        Self { limits: self.limits.map(|[_, overdue]| [overdue; 2]), ..self }
    }

    fn asked(&self) -> Option<&Instant> {
        self.request?.0.get()
    }
}
