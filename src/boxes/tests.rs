use glam::DVec2;

use super::modes::pack_as_sprites;
use super::*;
use crate::geometry::{Bounds, Outline, degrees_of, turn_by};
use crate::options::StripMethod;
use crate::problem::{Frame, Layout, Piece, Problem, Turns};
use crate::random::Random;
use crate::stop::Stop;

const QUARTER: Turns = Turns::Step(90.0);

fn rectangle(width: f64, height: f64, degrees: f64) -> Piece {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let ring = corners.map(|(x, y)| turn_by(degrees).rotate(DVec2::new(x * width, y * height)));
    Piece::new(Outline::from_rings([ring]), width * height)
}

fn problem(pieces: &[Piece], size: [f64; 2], margin: f64, turns: Turns) -> Problem<'_> {
    Problem::new(pieces, Frame { size: size.into(), margin, border: margin / 2.0 }, turns, Stop::default())
}

fn assert_valid(problem: &Problem, layout: &Layout) {
    let Frame { size, margin, border } = problem.frame;
    assert!(layout.scale > 0.0 && layout.scale.is_finite());
    assert_eq!(layout.placements.len(), problem.pieces.len());
    let boxes: Vec<Bounds> = (problem.pieces.iter().zip(&layout.placements))
        .map(|(piece, placement)| {
            let degrees = degrees_of(placement.turn).rem_euclid(360.0);
            assert!(problem.turns.allows(degrees) || degrees > 359.999, "turned by {degrees}");
            Bounds::of(piece.hull.iter().map(|&point| placement.apply(layout.scale, point)))
        })
        .collect();
    for (index, a) in boxes.iter().enumerate() {
        assert!(a.min.min(size - a.max).min_element() > border - 1e-9, "{a:?} crosses the border");
        for b in &boxes[..index] {
            assert!((a.min - b.max).max(b.min - a.max).max_element() > margin - 1e-9, "{a:?} is near {b:?}");
        }
    }
}

fn scale_of_rows(problem: &Problem) -> f64 {
    let layout = rows(problem).expect("the margins fit");
    assert_valid(problem, &layout);
    layout.scale
}

/// Boxes at any angle, with some points, lines and slivers.
fn mixed_pieces(random: &mut Random, count: u32, unit: f64) -> Vec<Piece> {
    (0..count)
        .map(|_| {
            let (width, height) = (unit * random.unit(), unit * random.unit());
            let degrees = 360.0 * random.unit();
            match random.below(20) {
                0 => rectangle(0.0, 0.0, 0.0),
                1 => rectangle(width, 0.0, 90.0 * f64::from(random.below(2))),
                2 if count.is_multiple_of(4) => rectangle(100.0 * unit, 0.01 * height, degrees),
                _ => rectangle(width, height, degrees),
            }
        })
        .collect()
}

fn nearly_equal_squares(count: u32) -> Vec<Piece> {
    let mut random = Random::new(1);
    (0..count).map(|_| rectangle(1.0 + 1e-6 * random.unit(), 1.0 + 1e-6 * random.unit(), 0.0)).collect()
}

const GRIDS: [(u32, f64); 5] = [(1, 1.0), (4, 2.0), (255, 16.0), (256, 16.0), (257, 17.0)];
const ALL_TURNS: [Turns; 8] = [
    Turns::Step(360.0),
    Turns::Step(180.0),
    QUARTER,
    Turns::Step(270.0),
    Turns::Step(120.0),
    Turns::Step(15.0),
    Turns::Step(7.0),
    Turns::Free,
];
const FRAMES: [[f64; 2]; 3] = [[2048.0, 2048.0], [4096.0, 512.0], [256.0, 1024.0]];

#[test]
fn rows_give_equal_squares_the_plain_grid() {
    for (count, columns) in GRIDS {
        for margin in [1e-4, 8.0] {
            for turns in ALL_TURNS {
                let scale = scale_of_rows(&problem(&nearly_equal_squares(count), [2048.0; 2], margin, turns));
                assert!(scale > (2048.0 / columns - margin) * (1.0 - 1e-5), "{count} squares at {scale}");
            }
        }
    }
}

#[test]
fn rows_are_valid_and_gain_from_finer_turns() {
    for seed in 0..120 {
        let mut random = Random::new(seed);
        let count = 1 + random.below(80);
        let pieces = mixed_pieces(&mut random, count, [1e-12, 1.0, 1e12][seed as usize / 3 % 3]);
        let margin = [1e-4, 4.0, 16.0][random.below(3) as usize];
        let scales =
            ALL_TURNS.map(|turns| scale_of_rows(&problem(&pieces, FRAMES[seed as usize % 3], margin, turns)));
        assert!(scales[5] >= scales[2] && scales[7] >= scales[2], "seed {seed}: {scales:?}");
    }
}

#[test]
fn rows_reach_the_scale_that_a_sliver_caps() {
    let mut pieces = nearly_equal_squares(50);
    pieces.push(rectangle(0.1, 100.0, 0.0));
    for (size, turns, longest) in
        [(FRAMES[0], QUARTER, 2044.0), (FRAMES[1], QUARTER, 4092.0), (FRAMES[1], ALL_TURNS[0], 508.0)]
    {
        assert!((scale_of_rows(&problem(&pieces, size, 4.0, turns)) * 100.0 - longest).abs() < 1e-3);
    }
}

#[test]
fn rows_fail_only_when_the_margins_overflow() {
    // 6 x 3 points fit at a pitch of 10.
    let pieces = mixed_pieces(&mut Random::new(3), 19, 1.0);
    for turns in ALL_TURNS {
        scale_of_rows(&problem(&pieces[..18], [60.001, 30.001], 10.0, turns));
        assert!(rows(&problem(&pieces, [69.0, 39.0], 10.0, turns)).is_none());
    }
    scale_of_rows(&problem(&vec![rectangle(0.0, 0.0, 0.0); 18], [60.0, 30.0], 10.0, QUARTER));
    scale_of_rows(&problem(&[], [60.0, 30.0], 10.0, QUARTER));
}

/// The sprite mode's scale, or a strip method's.
fn packed(problem: &Problem, method: Option<StripMethod>) -> f64 {
    let layout = match method {
        Some(method) => pack_in_strip(problem, method),
        None => pack_as_sprites(problem),
    };
    let layout = layout.expect("the margins fit");
    assert_valid(problem, &layout);
    layout.scale
}

#[test]
fn modes_give_equal_squares_the_plain_grid() {
    for (count, columns) in GRIDS {
        for margin in [1e-4, 8.0] {
            for method in [None, Some(StripMethod::Ffdh), Some(StripMethod::Skyline), Some(StripMethod::Best)]
            {
                let scale =
                    packed(&problem(&nearly_equal_squares(count), [2048.0; 2], margin, QUARTER), method);
                assert!(
                    scale > (2048.0 / columns - margin) * (1.0 - 1e-5),
                    "{method:?}: {count} squares at {scale}"
                );
            }
        }
    }
}

#[test]
fn modes_are_valid_and_best_is_best() {
    for seed in 0..24 {
        let mut random = Random::new(seed);
        let count = 1 + random.below(60);
        let pieces = mixed_pieces(&mut random, count, [1e-12, 1.0, 1e12][seed as usize / 3 % 3]);
        let margin = [1e-4, 4.0][random.below(2) as usize];
        let problem = problem(&pieces, FRAMES[seed as usize % 3], margin, ALL_TURNS[seed as usize % 8]);
        packed(&problem, None);
        let best = packed(&problem, Some(StripMethod::Best));
        for method in StripMethod::CLASSIC.into_iter().chain([StripMethod::Skyline]) {
            assert!(best >= packed(&problem, Some(method)), "seed {seed}, {method:?}");
        }
    }
}

#[test]
fn modes_turn_a_sliver_to_fit_the_long_side() {
    let mut pieces = nearly_equal_squares(10);
    pieces.push(rectangle(0.1, 100.0, 0.0));
    for size in [[4096.0, 512.0], [512.0, 4096.0]] {
        for method in [None, Some(StripMethod::Ffdh), Some(StripMethod::Best)] {
            assert!((packed(&problem(&pieces, size, 4.0, QUARTER), method) * 100.0 - 4092.0).abs() < 1e-3);
        }
    }
}

#[test]
fn modes_fail_when_the_margins_overflow() {
    let pieces = nearly_equal_squares(19);
    for method in [None, Some(StripMethod::Best)] {
        packed(&problem(&pieces[..18], [60.1, 30.1], 10.0, QUARTER), method);
    }
    let crowded = problem(&pieces, [69.0, 39.0], 10.0, QUARTER);
    assert!(pack_as_sprites(&crowded).is_none() && pack_in_strip(&crowded, StripMethod::Best).is_none());
}

#[test]
fn modes_never_lose_by_more_turns() {
    for seed in 0..6 {
        let pieces = mixed_pieces(&mut Random::new(seed), 5 + 2 * seed as u32, 1.0);
        let methods = StripMethod::CLASSIC.into_iter().chain([StripMethod::Skyline, StripMethod::Best]);
        for method in methods.map(Some).chain([None]) {
            let scales = [Turns::Step(360.0), QUARTER, Turns::Free]
                .map(|turns| packed(&problem(&pieces, FRAMES[seed as usize % 3], 4.0, turns), method));
            assert!(scales.is_sorted(), "seed {seed}, {method:?}: {scales:?}");
        }
    }
}
