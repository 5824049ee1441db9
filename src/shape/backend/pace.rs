//! How much of a batch the card takes. It rests only on how its runs have fared against the cores.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// After a run in vain, the card rests this many times as long before it tries its luck again. So it
/// wastes at most a quarter of the time of the thread that drives it.
const REST: u32 = 3;

/// How one run of parts fared.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub taken: usize,
    /// The answers that came first while it lasted.
    pub by_card: usize,
    pub by_cores: usize,
    /// The later runs of a batch are for its last parts, which the cores are about to finish anyway.
    pub is_first: bool,
}

#[derive(Default)]
pub struct Pace {
    /// The card's share of the answers, by the kind of work and the logarithm of the batch's width, since
    /// a GPU takes about as long for a thousand parts as for one.
    shares: BTreeMap<(&'static str, u32), f64>,
    rests_until: Option<Instant>,
}

impl Pace {
    /// The share of a batch's parts to take, where 0 stands for one. `None` while the card rests from
    /// losing at such a batch, or at a wider one.
    pub fn share(&self, kind: &'static str, width: usize, now: Instant) -> Option<f64> {
        let class = (kind, width.ilog2());
        let has_lost =
            self.shares.range(class..=(kind, u32::MAX)).next().is_some_and(|(_, &share)| share == 0.0);
        let rests = has_lost && self.rest_left(now).is_some();
        (!rests).then(|| self.shares.get(&class).copied().unwrap_or(0.0))
    }

    pub fn rest_left(&self, now: Instant) -> Option<Duration> {
        self.rests_until?.checked_duration_since(now)
    }

    pub fn learn(&mut self, kind: &'static str, width: usize, run: Run, took: Duration, now: Instant) {
        if run.by_card == 0 && (run.taken == 0 || !run.is_first) {
            return;
        }
        let share = self.shares.entry((kind, width.ilog2())).or_default();
        if run.by_card > 0 {
            *share = run.by_card as f64 / (run.by_card + run.by_cores) as f64;
            return;
        }
        if run.taken > 1 {
            *share /= 2.0;
        } else {
            *share = 0.0;
        }
        self.rests_until = Some(now + self.rest_left(now).unwrap_or_default() + REST * took);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn first(taken: usize, by_card: usize, by_cores: usize) -> Run {
        Run { taken, by_card, by_cores, is_first: true }
    }

    #[test]
    fn a_card_takes_the_share_that_it_has_answered() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        assert_eq!(pace.share("attempts", 64, now), Some(0.0));
        pace.learn("attempts", 64, first(3, 3, 1), SECOND, now);
        pace.learn("attempts", 64, Run { is_first: false, ..first(1, 0, 4) }, SECOND, now);
        assert_eq!(pace.share("attempts", 64, now), Some(0.75));
        pace.learn("attempts", 64, first(48, 0, 64), SECOND, now);
        assert_eq!(pace.share("attempts", 64, now), Some(0.375));
    }

    #[test]
    fn a_card_that_loses_rests_from_all_but_wider_batches_and_other_kinds() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        pace.learn("attempts", 8, first(1, 0, 8), SECOND, now);
        let is_taken = |kind, width, seconds: u32| pace.share(kind, width, now + seconds * SECOND).is_some();
        assert!(!is_taken("attempts", 8, 2) && !is_taken("attempts", 2, 2));
        assert!(is_taken("attempts", 8, 4) && is_taken("attempts", 16, 0) && is_taken("repairs", 8, 0));
    }
}
