//! The search for the largest scale at which a trial fits.

use crate::refusal::Result;

/// Enough to come down to a millionth of the first guess, and then to narrow in.
const MOST_TRIALS: usize = 40;
/// The first step from a guess, as a share of it. Each step in the same direction is twice the last.
const FIRST_STEP: f64 = 0.03;

pub enum Trial<T> {
    Fits(T),
    /// This share of the room found no place.
    LeavesOut(f64),
    Stopped,
}

/// Steps from `guess` until one scale fits and another does not, then halves the range between them.
pub fn largest_scale<T>(
    mut best: Option<(f64, T)>,
    guess: f64,
    limit: f64,
    tolerance: f64,
    mut trial: impl FnMut(f64) -> Result<Trial<T>>,
) -> Result<Option<(f64, T)>> {
    let (mut scale, mut failed, mut step) = (guess.min(limit), None, FIRST_STEP.min(4.0 * tolerance));
    for _ in 0..MOST_TRIALS {
        if !(scale.is_normal() && scale > 0.0) {
            break;
        }
        let mut shortfall = 0.0;
        match trial(scale)? {
            Trial::Fits(found) => best = Some((scale, found)),
            Trial::LeavesOut(share) => (failed, shortfall) = (Some(scale), share),
            Trial::Stopped => break,
        }
        scale = match (&best, failed) {
            (Some((low, _)), high) if high.unwrap_or(limit) <= low * (1.0 + tolerance) => break,
            (Some((low, _)), Some(high)) => low.midpoint(high),
            (Some((low, _)), None) => (low * (1.0 + step)).min(limit),
            (None, _) => scale * (1.0 - step) * (1.0 - shortfall).sqrt().max(0.8),
        };
        step = (2.0 * step).min(0.5);
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_ends_just_below_the_threshold_from_any_guess() {
        for guess in [1e-2, 0.9, 1.0, 1.1, 1e4] {
            let trial = |scale: f64| Ok(if scale <= 1.0 { Trial::Fits(()) } else { Trial::LeavesOut(0.01) });
            let (scale, ()) = largest_scale(None, guess, 1e5, 0.01, trial).unwrap().unwrap();
            assert!((0.99..=1.0).contains(&scale), "{scale} from {guess}");
        }
    }
}
