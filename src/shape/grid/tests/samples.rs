//! Seeded outlines, sheets and work.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};

use crate::random::Random;
use crate::shape::grid::attempt::{Attempt, Rules};
use crate::shape::grid::chain::{Chain, Course, Proportions};
use crate::shape::grid::overlap::Strips;
use crate::shape::grid::raster::{Stencil, rasterise};
use crate::shape::grid::score::Terms;
use crate::shape::grid::sheet::{Sheet, Spot};

fn direction(angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle))
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len() as u32) as usize]
}

/// A star, a frame on whole cells, a tangle, a line or a point, up to `size` across.
pub fn outline(random: &mut Random, size: f64) -> Vec<[Vec2; 2]> {
    let half = DVec2::new(0.1 + random.unit(), 0.1 + random.unit()) * size / 2.2;
    let anywhere = |random: &mut Random| (DVec2::new(random.unit(), random.unit()) * 2.0 - 1.0) * half;
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(DVec2::from);
    let rings: Vec<Vec<DVec2>> = match random.below(8) {
        0 | 1 => vec![
            corners.iter().map(|&corner| corner * half.ceil()).collect(),
            corners.iter().rev().map(|&corner| corner * (0.8 * half).floor()).collect(),
        ],
        2 => vec![(0..12).map(|_| anywhere(random)).collect()],
        3 => (0..2).map(|_| (0..1 + random.below(2)).map(|_| anywhere(random)).collect()).collect(),
        _ => {
            let count = pick(random, &[3, 5, 9, 300]);
            let turn = |index: i32| direction(std::f64::consts::TAU * f64::from(index) / f64::from(count));
            vec![(0..count).map(|index| turn(index) * half * (0.5 + 0.5 * random.unit())).collect()]
        }
    };
    let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    edges.map(|(from, to)| [from.as_vec2(), to.as_vec2()]).collect()
}

pub fn stencil<'a>(random: &mut Random, edges: &'a [[Vec2; 2]]) -> Stencil<'a> {
    let turn = direction(7.0 * random.unit()).as_vec2();
    Stencil {
        edges,
        transform: pick(random, &[Vec2::X, Vec2::NEG_Y, turn, turn]),
        radius: pick(random, &[1.0 / 128.0, 0.37, 1.0, 2.6, 11.3]),
        anchor: (random.below(3) == 0).then(|| Vec2::new(random.unit() as f32, random.unit() as f32)),
        quarters: 1 + random.below(15) as u8,
    }
}

/// Pieces of falling size, with up to twelve poses each.
pub fn sheet(random: &mut Random, pieces: u32, size: f64) -> Arc<Sheet> {
    let piece = |index: u32| {
        let edges = outline(random, size / (1.0 + 3.0 * f64::from(index) / f64::from(pieces)));
        let quarters = pick(random, &[0b0001, 0b0101, 0b1111, 0b1111]);
        let mut poses = Vec::new();
        for angle in 0..1 + random.below(3) {
            let turn = direction(0.4 * f64::from(angle));
            let stencil =
                Stencil { edges: &edges, transform: turn.as_vec2(), radius: 0.6, anchor: None, quarters };
            poses.extend(rasterise(&stencil).into_iter().map(|footprint| (turn, false, footprint)));
        }
        poses
    };
    Sheet::new((0..pieces).map(piece), 2).into()
}

/// Every piece in turn, under any rules, among obstacles that may reach off the board.
pub fn attempt(random: &mut Random, sheet: &Sheet, size: IVec2) -> Attempt {
    let obstacle = |random: &mut Random| {
        let pose = random.below(sheet.poses.len() as u32);
        let reach = sheet.footprint(pose).size + 2;
        Spot { pose, at: (size + reach + 2).map(|side| random.below(side as u32) as i32) - reach }
    };
    let [area, waste, perimeter, contact] = [0; 4].map(|_| pick(random, &[0, 300, 1024, 10_240]));
    Attempt {
        size,
        obstacles: (0..pick(random, &[0, 0, 3, 12])).map(|_| obstacle(random)).collect(),
        steps: sheet.pieces.clone(),
        rules: Rules {
            weights: Terms { area, waste, perimeter, contact },
            candidates: pick(random, &[1, 3, 8, 64]),
            headroom: pick(random, &[0, 5, 16]),
            depth: pick(random, &[1, 25, 65_535, 65_535]),
            alignment: pick(random, &[1, 1, 1, 3, 8, 100]),
        },
    }
}

pub fn attempts(random: &mut Random, sheet: &Sheet, size: IVec2, count: usize) -> Vec<Attempt> {
    let varied = |_| {
        let size = size - IVec2::new(random.below(4) as i32, random.below(4) as i32);
        attempt(random, sheet, size)
    };
    (0..count).map(varied).collect()
}

/// A course on boards twice as wide as high, and chains whose pieces start anywhere on one of `side`.
pub fn race(random: &mut Random, sheet: &Arc<Sheet>, side: i32, work: u64) -> (Course, Vec<Chain>) {
    let proportions = Proportions { shares: IVec2::new(1 << 16, 1 << 15), extra: IVec2::new(0, 70_000) };
    let fitting = |poses: &std::ops::Range<u32>, side: i32| {
        poses.clone().find(|&pose| sheet.footprint(pose).size.cmple(proportions.board(side)).all())
    };
    let least_side =
        (1..).find(|&side| sheet.pieces.iter().all(|poses| fitting(poses, side).is_some())).unwrap();
    let side = side.max(least_side + 3);
    let mut chain = |index: u64| {
        let spot = |poses| {
            let pose = fitting(poses, side).unwrap();
            let last = proportions.board(side) - sheet.footprint(pose).size;
            Spot { pose, at: last.map(|last| random.below(last as u32 + 1) as i32) }
        };
        let spots = sheet.pieces.iter().map(spot).collect();
        Chain::new(side, spots, random.fork(index))
    };
    (
        Course { sheet: sheet.clone(), strips: Strips::new(sheet).into(), proportions, least_side, work },
        (0..3).map(&mut chain).collect(),
    )
}
