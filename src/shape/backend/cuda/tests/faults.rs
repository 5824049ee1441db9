//! Each call to the driver fails in turn.

use super::Turn;
use crate::shape::backend::cuda::start;
use crate::shape::backend::device::{Failure, Result};
use crate::shape::backend::known_answer;

/// It makes every kind of call, and launches every kernel.
fn start_and_check() -> Result<()> {
    known_answer::check(&mut *start()?)
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_failures_name_their_step_and_leave_nothing_behind() {
    let mut turn = Turn::take();
    turn.set("calls", 0);
    assert_eq!(start_and_check(), Ok(()));
    let mut causes = String::new();
    for call in 1..=turn.set("calls", 0) {
        turn.set("fail", call);
        turn.set("calls", 0);
        match start_and_check() {
            Err(Failure::Broken(cause)) => causes += &cause,
            other => panic!("call {call} failed, yet the result is {other:?}"),
        }
        assert_eq!(turn.set("calls", 0), call, "the GPU should be left alone after it fails");
        assert_eq!([turn.set("allocations", 0), turn.set("contexts", 0)], [0, 0]);
    }
    assert!(causes.contains("out of memory while allocating"));
    for kernel in
        ["find_bounds", "rasterise", "measure_footprints", "turn_footprints", "run_attempts", "repair"]
    {
        assert!(causes.contains(&format!("launch failure while running {kernel} ")), "{kernel}");
    }
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_statuses_of_any_number_are_errors_that_name_it() {
    let mut turn = Turn::take();
    for status in [36, 46, 225, 810, 915, 123_456, -1] {
        turn.set("status", status);
        for call in [1, 5, 30] {
            turn.set("fail", call);
            turn.set("calls", 0);
            let cause = start_and_check().unwrap_err().to_string();
            assert!(cause.ends_with(&format!("(CUDA error {status})")), "{cause}");
        }
    }
}
