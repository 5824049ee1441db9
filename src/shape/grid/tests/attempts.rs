use glam::{DVec2, IVec2};

use super::*;
use crate::random::Random;
use crate::shape::grid::attempt::{self, Attempt, Outcome, Rules};
use crate::shape::grid::board::{BLOCK_ROWS, Board, SpanOrder, low_bits};
use crate::shape::grid::score::{Terms, measure};
use crate::shape::grid::sheet::Sheet;

const RULES: Rules = Rules {
    weights: Terms { area: 1024, waste: 512, perimeter: 512, contact: 512 },
    candidates: 8,
    headroom: 16,
    depth: u16::MAX as i32,
    alignment: 1,
};

fn sheet_of(footprints: impl IntoIterator<Item = Footprint>) -> Sheet {
    Sheet::new(footprints.into_iter().map(|footprint| vec![(DVec2::X, false, footprint)]), 3)
}

fn run(sheet: &Sheet, size: (i32, i32), rules: Rules) -> Outcome {
    attempt::run(
        sheet,
        &Attempt { size: size.into(), obstacles: vec![], steps: sheet.pieces.clone(), rules },
        &|| true,
    )
    .unwrap()
}

#[test]
fn a_small_piece_goes_into_a_closed_hole_unless_that_is_too_deep() {
    let sheet = sheet_of([ring(20.0, 4.0), rectangle(20.0, 30.0), rectangle(8.0, 8.0)]);
    let last_row = |depth| run(&sheet, (20, 100), Rules { depth, ..RULES }).spots[2].unwrap().at.y;
    assert_eq!((last_row(1000), last_row(10)), (4, 50));
    let with_no_other_room = run(&sheet, (20, 50), Rules { depth: 10, ..RULES });
    assert_eq!(with_no_other_room.spots[2].unwrap().at.y, 4);
}

#[test]
fn sixteen_squares_make_a_square_and_a_seventeenth_fails_the_attempt() {
    let outcome = run(&sheet_of(vec![rectangle(8.0, 8.0); 17]), (32, 32), RULES);
    assert!(outcome.spots[..16].iter().all(Option::is_some));
    assert_eq!((outcome.spots[16], outcome.rank()), (None, (64, 32)));
}

#[test]
fn an_aligned_span_may_cross_a_word() {
    let mut board = Board::new(IVec2::new(128, 1), 32);
    board.occupy(&rectangle(32.0, 1.0), IVec2::new(40, 0));
    let taken = [0, 64].map(|x| !board.free_rows().window(x, 0));
    assert_eq!(taken, [0xFFFF_FF00_0000_0000, 0xFF]);
}

#[test]
fn the_sieve_finds_what_testing_each_position_finds() {
    let (size, mut fits) = (IVec2::new(150, 70), 0);
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let sheet = samples::sheet(&mut random, 12, 50.0);
        let (mut board, mut taken) = (Board::new(size, 64), Cells::new());
        for poses in &sheet.pieces {
            let at = IVec2::new(random.below(170) as i32, random.below(90) as i32) - 20;
            board.occupy(sheet.footprint(poses.start), at);
            taken.extend(cells(sheet.footprint(poses.start), at));
        }
        for pose in sheet.poses.iter().step_by(5) {
            let (last, own) = (size - pose.footprint.size, cells(&pose.footprint, IVec2::ZERO));
            for corner in
                [IVec2::ZERO, IVec2::new(64, 9)].into_iter().filter(|corner| corner.cmple(last).all())
            {
                let is_free = |x: i32, y: i32| {
                    x <= last.x && own.iter().all(|cell| !taken.contains(&(cell.0 + x, cell.1 + y)))
                };
                let bits = |y| (0..64).filter(|bit| is_free(corner.x + bit, y)).map(|bit| 1u64 << bit).sum();
                let expected =
                    (corner.y..=last.y).take(BLOCK_ROWS).map(|y| (y, bits(y))).find(|row| row.1 != 0);
                let allowed = low_bits(last.x - corner.x + 1);
                assert_eq!(board.lowest_fit(corner, allowed, pose, &mut SpanOrder::new(pose)), expected);
                fits += usize::from(expected.is_some());
            }
        }
    }
    assert!(fits > 20);
}

#[test]
fn pieces_are_aligned_on_the_board_and_apart() {
    for (seed, alignment) in (0..).zip([1, 3, 4, 8, 70]) {
        let sheet = samples::sheet(&mut Random::new(seed), 40, 50.0);
        let outcome = run(&sheet, (200, 400), Rules { alignment, ..RULES });
        let mut taken = Cells::new();
        for spot in outcome.spots.into_iter().map(Option::unwrap) {
            assert_eq!(spot.at.x % alignment, 0);
            for cell in cells(sheet.footprint(spot.pose), spot.at) {
                assert!((0..200).contains(&cell.0) && (0..400).contains(&cell.1) && taken.insert(cell));
            }
        }
    }
}

/// The sum of `term` when each piece of some layouts is placed again, after those before it, with `weights`.
fn total(weights: Terms, term: fn(&mut Terms) -> &mut i32) -> i32 {
    let (size, mut sum) = (IVec2::new(200, 600), 0);
    for seed in 0..3 {
        let sheet = samples::sheet(&mut Random::new(seed), 40, 60.0);
        let usual: Vec<_> = run(&sheet, size.into(), RULES).spots.into_iter().map(Option::unwrap).collect();
        let mut board = Board::new(size, 1);
        for (piece, poses) in sheet.pieces.iter().enumerate() {
            let next = Attempt {
                size,
                obstacles: usual[..piece].to_vec(),
                steps: vec![poses.clone()],
                rules: Rules { weights, ..RULES },
            };
            let spot = attempt::run(&sheet, &next, &|| true).unwrap().spots[0].unwrap();
            sum += *term(&mut measure(&board, &sheet.poses[spot.pose as usize], spot.at));
            board.occupy(sheet.footprint(usual[piece].pose), usual[piece].at);
        }
    }
    sum
}

#[test]
fn each_weight_moves_its_own_term_the_right_way() {
    let totals = |term: fn(&mut Terms) -> &mut i32| {
        [0, 1024, 8192].map(|weight| {
            let mut weights = RULES.weights;
            *term(&mut weights) = weight;
            total(weights, term)
        })
    };
    assert!(totals(|terms| &mut terms.area).is_sorted_by(|a, b| a > b));
    assert!(totals(|terms| &mut terms.waste).is_sorted_by(|a, b| a > b));
    assert!(totals(|terms| &mut terms.perimeter).is_sorted_by(|a, b| a > b));
    assert!(totals(|terms| &mut terms.contact).is_sorted_by(|a, b| a < b));
}
