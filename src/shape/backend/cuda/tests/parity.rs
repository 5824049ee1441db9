//! Each step gives the CPU's bits. Those that set nothing in the emulator also run on a real GPU.

use std::cell::Cell;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::{ALWAYS, Turn, gpu, samples};
use crate::random::Random;
use crate::shape::backend::cpu::Core;
use crate::shape::backend::device::{Backend, Failure};
use crate::shape::backend::known_answer;
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::attempt::Attempt;
use crate::shape::grid::chain::Chain;
use crate::shape::grid::overlap::Strips;
use crate::shape::grid::sheet::{Sheet, Spot};

fn check_drawing(gpu: &mut dyn Backend, seed: u64, count: usize, size: f64) {
    let mut random = Random::new(seed);
    let outlines: Vec<_> = (0..count).map(|_| samples::outline(&mut random, size)).collect();
    let stencils: Vec<_> =
        outlines.iter().flat_map(|edges| [0; 2].map(|_| samples::stencil(&mut random, edges))).collect();
    let (found, wanted) = (gpu.draw(&stencils, ALWAYS).unwrap(), Core.draw(&stencils, ALWAYS).unwrap());
    assert_eq!(found.len(), wanted.len());
    for ((found, wanted), stencil) in found.iter().zip(&wanted).zip(&stencils) {
        assert_eq!(found, wanted, "{stencil:?}");
    }
}

/// Returns how many of the attempts left a piece out.
fn check_attempts(gpu: &mut dyn Backend, sheet: &Arc<Sheet>, attempts: &[Attempt]) -> usize {
    let wanted = Core.attempt(sheet, attempts, ALWAYS).unwrap();
    assert_eq!(gpu.attempt(sheet, attempts, ALWAYS).unwrap(), wanted);
    wanted.iter().filter(|outcome| outcome.unplaced > 0).count()
}

/// Runs a few laps, and returns the cells by which the best chain's board shrank.
fn check_repair(gpu: &mut dyn Backend, seed: u64, pieces: u32, size: f64, side: i32) -> i32 {
    let mut random = Random::new(seed);
    let sheet = samples::sheet(&mut random, pieces, size);
    let (course, mut found) = samples::race(&mut random, &sheet, side, 60_000);
    let (mut wanted, side) = (found.clone(), found[0].side);
    for _ in 0..3 {
        found = gpu.repair(&course, &found, ALWAYS).unwrap();
        wanted = Core.repair(&course, &wanted, ALWAYS).unwrap();
        assert_eq!(found, wanted);
    }
    wanted.iter().map(|chain| side - chain.best_side).max().unwrap()
}

#[test]
#[ignore = "needs a driver"]
fn repairs_match() {
    let (_turn, gpu) = (Turn::take(), &mut *gpu());
    let cases =
        [(1, 30.0, 80), (3, 30.0, 80), (12, 30.0, 80), (40, 25.0, 110), (70, 12.0, 50), (6, 2500.0, 4200)];
    let shrunk: Vec<i32> = (0..)
        .zip(cases)
        .map(|(seed, (pieces, size, side))| check_repair(gpu, seed, pieces, size, side))
        .collect();
    assert!(shrunk.contains(&0) && shrunk[2] > 0, "some boards should be solved, and some not: {shrunk:?}");
}

#[test]
#[ignore = "needs a driver"]
fn repairs_match_among_walls() {
    let (_turn, gpu, mut random) = (Turn::take(), &mut *gpu(), Random::new(4));
    let sheet = samples::sheet(&mut random, 12, 30.0);
    let (mut course, mut chains) = samples::race(&mut random, &sheet, 80, 60_000);
    let side = chains[0].side;
    let obstacles = [IVec2::new(-5, 10), IVec2::splat(35)].map(|at| (at, sheet.footprint(0).clone()));
    let stage = Stage::new(side, course.proportions.board(side), &sheet, &obstacles);
    (course.strips, course.sheet, course.least_side) = (Strips::new(&stage.sheet).into(), stage.sheet, side);
    for chain in &mut chains {
        *chain = Chain::unsolved(side, [&chain.spots[..], &stage.walls].concat(), chain.random);
    }
    let found = gpu.repair(&course, &chains, ALWAYS).unwrap();
    assert_eq!(found, Core.repair(&course, &chains, ALWAYS).unwrap());
    assert!(stage.walls.len() > 2 && found.iter().all(|chain| chain.spots.ends_with(&stage.walls)));
    assert_ne!(found[0].spots, chains[0].spots);
}

#[test]
#[ignore = "needs a driver"]
fn footprints_match() {
    let (_turn, gpu) = (Turn::take(), &mut *gpu());
    for (seed, (count, size)) in (0..).zip([(0, 1.0), (100, 0.5), (300, 20.0), (60, 200.0), (6, 1500.0)]) {
        check_drawing(gpu, seed, count, size);
    }
}

#[test]
#[ignore = "needs a driver"]
fn attempts_match_on_boards_of_every_shape() {
    let (_turn, gpu) = (Turn::take(), &mut *gpu());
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
        failed += check_attempts(gpu, &sheet, &attempts);
        all += count;
    }
    assert!(0 < failed && failed < all, "{failed} of {all} attempts failed");
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_short_launches_change_nothing() {
    let (mut turn, mut random) = (Turn::take(), Random::new(2));
    let sheet = samples::sheet(&mut random, 10, 25.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(70), 40);
    turn.set("cycles", 1 << 30);
    turn.set("launches", 0);
    check_attempts(&mut *gpu(), &sheet, &attempts);
    assert!(turn.set("launches", 0) > 30, "a launch should have ended after each piece");

    check_repair(&mut *gpu(), 2, 12, 30.0, 80);
    assert!(turn.set("launches", 0) > 30);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_low_memory_splits_batches() {
    let (mut turn, mut random) = (Turn::take(), Random::new(3));
    let sheet = samples::sheet(&mut random, 8, 12.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(40), 80);
    turn.set("memory", 32_000);
    turn.set("launches", 0);
    check_attempts(&mut *gpu(), &sheet, &attempts);
    assert!(turn.set("launches", 0) >= 3);
    turn.set("memory", 200_000);
    check_drawing(&mut *gpu(), 3, 100, 30.0);
    assert!(turn.set("launches", 0) > 10 * 4);
    turn.set("memory", 160_000);
    check_repair(&mut *gpu(), 4, 70, 6.0, 50);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_laps_take_as_many_calls_however_wide_they_are() {
    let (mut turn, mut random) = (Turn::take(), Random::new(7));
    let sheet = samples::sheet(&mut random, 4, 8.0);
    let (course, chains) = samples::race(&mut random, &sheet, 30, 300);
    let [narrow, wide] = [2, 200].map(|width| {
        let chain = |index| Chain { random: random.fork(index), ..chains[0].clone() };
        let (chains, mut gpu) = (Vec::from_iter((0..width).map(chain)), gpu());
        turn.set("calls", 0);
        assert_eq!(gpu.repair(&course, &chains, ALWAYS), Core.repair(&course, &chains, ALWAYS));
        turn.set("calls", 0)
    });
    assert_eq!(narrow, wide);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_rounds_reuse_the_sheet_and_their_memory() {
    let (mut turn, mut random) = (Turn::take(), Random::new(4));
    let sheet = samples::sheet(&mut random, 4, 12.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(40), 3);
    let mut gpu = gpu();
    let [first, second, third] = [0; 3].map(|_| {
        turn.set("calls", 0);
        gpu.attempt(&sheet, &attempts, ALWAYS).unwrap();
        turn.set("calls", 0)
    });
    assert!(2 * second <= first && third == second, "{first}, {second} and {third} calls");
    gpu.release();
    assert_eq!(turn.set("allocations", 0), 0);
}

#[test]
#[ignore = "needs a driver"]
fn the_known_answer_matches() {
    let _turn = Turn::take();
    assert_eq!(known_answer::check(&mut *gpu()), Ok(()));
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_obstacles_are_stamped_over_many_launches() {
    let (mut turn, mut random) = (Turn::take(), Random::new(5));
    let sheet = samples::sheet(&mut random, 2, 6.0);
    let obstacle = |_| Spot { pose: 0, at: IVec2::splat(300).map(|side| random.below(side as u32) as i32) };
    let obstacles = (0..500).map(obstacle).collect();
    let attempt = Attempt { obstacles, ..samples::attempt(&mut random, &sheet, IVec2::splat(300)) };
    turn.set("cycles", 1 << 30);
    turn.set("launches", 0);
    check_attempts(&mut *gpu(), &sheet, &[attempt]);
    assert!(turn.set("launches", 0) >= 500 / 2);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_tangles_are_drawn_with_no_launch() {
    let (mut turn, mut random) = (Turn::take(), Random::new(6));
    let zigzag = |index: u16| Vec2::new(f32::from(index % 3), f32::from(index % 2) * 3000.0);
    let edges: Vec<_> = (0..1800).map(|index| [zigzag(index), zigzag(index + 1)]).collect();
    let stencils = [samples::stencil(&mut random, &edges)];
    turn.set("launches", 0);
    assert_eq!(gpu().draw(&stencils, ALWAYS), Core.draw(&stencils, ALWAYS));
    assert_eq!(turn.set("launches", 0), 0);
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_work_that_is_no_longer_wanted_ends_with_its_launch() {
    let (mut turn, mut random) = (Turn::take(), Random::new(2));
    let sheet = samples::sheet(&mut random, 12, 30.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(70), 4);
    let (course, chains) = samples::race(&mut random, &sheet, 80, 60_000);
    let (mut gpu, is_first) = (gpu(), Cell::new(true));
    turn.set("cycles", 1 << 30);
    turn.set("launches", 0);
    assert_eq!(gpu.attempt(&sheet, &attempts, &|| is_first.take()), Err(Failure::Abandoned));
    is_first.set(true);
    assert_eq!(gpu.repair(&course, &chains, &|| is_first.take()), Err(Failure::Abandoned));
    assert_eq!(turn.set("launches", 0), 2);
}
