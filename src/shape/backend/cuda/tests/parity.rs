//! Each step gives the CPU's bits. Those that set nothing in the emulator also run on a real GPU.

use std::time::Instant;

use glam::IVec2;
use rayon::prelude::*;

use super::{Turn, engine, samples};
use crate::options::Device;
use crate::problem::Stop;
use crate::random::Random;
use crate::shape::backend::engine::Engine;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::overlap::Strips;
use crate::shape::grid::sheet::Sheet;

pub fn check_drawing(gpu: &Engine, seed: u64, count: usize, size: f64) {
    let mut random = Random::new(seed);
    let outlines: Vec<_> = (0..count).map(|_| samples::outline(&mut random, size)).collect();
    let stencils: Vec<_> =
        outlines.iter().flat_map(|edges| [0; 2].map(|_| samples::stencil(&mut random, edges))).collect();
    let (found, wanted) = (gpu.draw(&stencils).unwrap(), engine(Device::Cpu).draw(&stencils).unwrap());
    assert_eq!(found.len(), wanted.len());
    for ((found, wanted), stencil) in found.iter().zip(&wanted).zip(&stencils) {
        assert_eq!(found, wanted, "{stencil:?}");
    }
}

/// Returns how many of the attempts left a piece out.
pub fn check_attempts(gpu: &Engine, sheet: &Sheet, attempts: &[Attempt]) -> usize {
    let cpu = engine(Device::Cpu);
    let wanted = cpu.attempt_all(sheet, attempts).unwrap();
    assert_eq!(gpu.attempt_all(sheet, attempts).unwrap(), wanted);
    assert_eq!(gpu.best_attempt(sheet, attempts).unwrap(), cpu.best_attempt(sheet, attempts).unwrap());
    wanted.iter().filter(|outcome| outcome.unplaced > 0).count()
}

/// Runs a few laps, and returns the cells by which the best chain's board shrank.
fn check_repair(gpu: &Engine, seed: u64, pieces: u32, size: f64, side: i32) -> i32 {
    let mut random = Random::new(seed);
    let sheet = samples::sheet(&mut random, pieces, size);
    let strips = Strips::new(&sheet);
    let (course, mut found) = samples::race(&mut random, &sheet, &strips, side, 60_000);
    let (mut wanted, side) = (found.clone(), found[0].side);
    for _ in 0..3 {
        gpu.repair(&course, &mut found).unwrap();
        engine(Device::Cpu).repair(&course, &mut wanted).unwrap();
        assert_eq!(found, wanted);
    }
    wanted.iter().map(|chain| side - chain.best_side).max().unwrap()
}

#[test]
#[ignore = "needs a driver"]
fn repairs_match() {
    let (_turn, gpu) = (Turn::take(), engine(Device::Cuda));
    let cases =
        [(1, 30.0, 80), (3, 30.0, 80), (12, 30.0, 80), (40, 25.0, 110), (70, 12.0, 50), (6, 2500.0, 4200)];
    let shrunk: Vec<i32> = (0..)
        .zip(cases)
        .map(|(seed, (pieces, size, side))| check_repair(&gpu, seed, pieces, size, side))
        .collect();
    assert!(shrunk.contains(&0) && shrunk[2] > 0, "some boards should be solved, and some not: {shrunk:?}");
}

#[test]
#[ignore = "needs a driver"]
fn footprints_match() {
    let (_turn, gpu) = (Turn::take(), engine(Device::Cuda));
    for (seed, (count, size)) in (0..).zip([(0, 1.0), (100, 0.5), (300, 20.0), (60, 200.0), (6, 1500.0)]) {
        check_drawing(&gpu, seed, count, size);
    }
}

#[test]
#[ignore = "needs a driver"]
fn attempts_match_on_boards_of_every_shape() {
    let (_turn, gpu) = (Turn::take(), engine(Device::Cuda));
    let cases = [
        (30, 8.0, [33, 40], 24),
        (25, 40.0, [129, 130], 16),
        (20, 70.0, [100, 100], 8),
        (10, 300.0, [520, 400], 4),
        (30, 60.0, [40, 16_000], 2),
        (12, 50.0, [8192, 64], 2),
        (0, 1.0, [64, 64], 0),
    ];
    let (mut failed, mut all) = (0, 0);
    for (seed, (pieces, size, board, count)) in (0..).zip(cases) {
        let mut random = Random::new(seed);
        let sheet = samples::sheet(&mut random, pieces + 1, size);
        let mut attempts = samples::attempts(&mut random, &sheet, board.into(), count + 1);
        attempts[count].steps.clear();
        // The attempt without steps would win, so the others also run without it.
        check_attempts(&gpu, &sheet, &attempts[count..]);
        if count > 0 {
            failed += check_attempts(&gpu, &sheet, &attempts[..count]);
        }
        all += count;
    }
    assert!(0 < failed && failed < all, "{failed} of {all} attempts failed");
}

#[test]
#[ignore = "needs a driver"]
fn the_first_of_equal_attempts_wins() {
    let (_turn, mut random) = (Turn::take(), Random::new(1));
    let sheet = samples::sheet(&mut random, 2, 10.0);
    let good =
        Attempt { obstacles: Vec::new(), ..samples::attempt(&mut random, &sheet, IVec2::new(200, 40)) };
    let mut attempts = vec![Attempt { size: IVec2::ONE, ..good.clone() }; 300];
    for index in [170, 171, 298] {
        attempts[index] = good.clone();
    }
    assert_eq!(engine(Device::Cuda).best_attempt(&sheet, &attempts).unwrap().0, 170);
}

#[test]
#[ignore = "needs a driver"]
fn threads_may_share_an_engine_or_have_their_own() {
    let (_turn, shared) = (Turn::take(), engine(Device::Cuda));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let check = |seed: u64| {
        let (own, mut random) = (engine(Device::Cuda), Random::new(seed));
        let gpu = if seed.is_multiple_of(3) { &own } else { &shared };
        let sheet = samples::sheet(&mut random, 6, 20.0);
        check_drawing(gpu, seed, 5, 30.0);
        check_attempts(gpu, &sheet, &samples::attempts(&mut random, &sheet, IVec2::splat(70), 2));
    };
    pool.install(|| (0..12).into_par_iter().for_each(check));
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_short_launches_change_nothing() {
    let (mut turn, mut random) = (Turn::take(), Random::new(2));
    let sheet = samples::sheet(&mut random, 10, 25.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(70), 40);
    turn.set("cycles", 1 << 30);
    turn.set("launches", 0);
    check_attempts(&engine(Device::Cuda), &sheet, &attempts);
    assert!(turn.set("launches", 0) > 2 * 30, "a launch should have ended after each piece");

    check_repair(&engine(Device::Cuda), 2, 12, 30.0, 80);
    assert!(turn.set("launches", 0) > 30);

    let stopped = Engine::new(Device::Cuda, Stop { deadline: Some(Instant::now()), asked: None }).unwrap();
    let (index, outcome) = stopped.best_attempt(&sheet, &attempts).unwrap();
    assert_eq!(turn.set("launches", 0), 10 + 1, "only the attempts already begun should finish");
    assert_eq!(outcome, engine(Device::Cpu).attempt_all(&sheet, &attempts).unwrap()[index]);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_low_memory_splits_batches() {
    let (mut turn, mut random) = (Turn::take(), Random::new(3));
    let sheet = samples::sheet(&mut random, 8, 12.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(40), 80);
    turn.set("memory", 32_000);
    turn.set("launches", 0);
    check_attempts(&engine(Device::Cuda), &sheet, &attempts);
    assert!(turn.set("launches", 0) >= 3 * 3);
    turn.set("memory", 200_000);
    check_drawing(&engine(Device::Cuda), 3, 100, 30.0);
    assert!(turn.set("launches", 0) > 10 * 4);
    turn.set("memory", 160_000);
    check_repair(&engine(Device::Cuda), 4, 70, 6.0, 50);
    assert!(turn.set("launches", 0) >= 3 * 3);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_rounds_reuse_the_sheet_and_their_memory() {
    let (mut turn, mut random) = (Turn::take(), Random::new(4));
    let sheet = samples::sheet(&mut random, 4, 12.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(40), 3);
    let gpu = engine(Device::Cuda);
    let [first, second, third] = [0; 3].map(|_| {
        turn.set("calls", 0);
        gpu.best_attempt(&sheet, &attempts).unwrap();
        turn.set("calls", 0)
    });
    assert!(2 * second <= first && third == second, "{first}, {second} and {third} calls");
    drop(gpu);
    assert_eq!(turn.set("allocations", 0), 0);
}
