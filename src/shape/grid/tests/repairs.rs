use glam::IVec2;

use super::*;
use crate::random::Random;
use crate::shape::grid::chain::{Chain, Course, Proportions};
use crate::shape::grid::overlap::{Line, Placed, Profile, Strips};
use crate::shape::grid::repair;
use crate::shape::grid::sheet::{Sheet, Spot};

fn shared(sheet: &Sheet, a: Spot, b: Spot) -> i64 {
    cells(sheet.footprint(a.pose), a.at).intersection(&cells(sheet.footprint(b.pose), b.at)).count() as i64
}

#[test]
fn a_line_finds_what_counting_cells_finds() {
    let board = IVec2::new(50, 44);
    let mut profile = Profile::new(board);
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let sheet = samples::sheet(&mut random, 12, 30.0);
        let strips = Strips::new(&sheet);
        let placed: Vec<Placed> = (sheet.pieces.iter())
            .map(|poses| {
                let (pose, size) = (poses.end - 1, sheet.footprint(poses.end - 1).size);
                let at =
                    IVec2::from((board - size).to_array().map(|last| random.below(last as u32 + 1) as i32));
                Placed { spot: Spot { pose, at }, end: at + size }
            })
            .collect();
        let weights: Vec<i32> = (0..placed.len() as i32).map(|piece| 7 * piece).collect();
        let (mover, axis) = (placed[0], seed as usize % 2);
        for other in &placed {
            assert_eq!(
                i64::from(strips.shared_cells(mover.spot, other.spot)),
                shared(&sheet, mover.spot, other.spot)
            );
        }
        let cost = |along: i32| -> i64 {
            let mut spot = mover.spot;
            spot.at[axis] = along;
            placed
                .iter()
                .zip(&weights)
                .map(|(other, &weight)| i64::from(weight) * shared(&sheet, spot, other.spot))
                .sum()
        };
        let last = (board - mover.end + mover.spot.at)[axis];
        let first = random.below(last as u32 / 2 + 1) as i32;
        let (least, at, _) =
            profile.least(&strips, Line { through: mover, axis, first, last, stride: 1 }, &placed, &weights);
        assert_eq!(Some(least), (first..=last).map(cost).min());
        assert_eq!(cost(at), least);
    }
}

#[test]
fn a_chain_shrinks_the_board_and_ends_without_overlap() {
    let sheet = samples::sheet(&mut Random::new(3), 9, 30.0);
    let grid = (0..)
        .zip(&sheet.pieces)
        .map(|(index, poses)| Spot { pose: poses.start, at: 40 * IVec2::new(index % 3, index / 3) });
    let chain = Chain::new(120, grid.collect(), Random::new(0));
    let proportions = Proportions { shares: IVec2::splat(1 << 16), extra: IVec2::ZERO };
    let strips = Strips::new(&sheet).into();
    let course = Course { sheet: sheet.clone(), strips, proportions, least_side: 36, work: 2_000_000 };
    let chain = repair::run(&course, chain, &|| true).unwrap();
    assert!(chain.best_side < 50, "{}", chain.best_side);
    for (index, &spot) in chain.best.iter().enumerate() {
        assert!(sheet.pieces[index].contains(&spot.pose));
        assert!(
            spot.at.min_element() >= 0
                && (spot.at + sheet.footprint(spot.pose).size).max_element() <= chain.best_side
        );
        assert!(chain.best[..index].iter().all(|&other| shared(&sheet, spot, other) == 0));
    }
}
