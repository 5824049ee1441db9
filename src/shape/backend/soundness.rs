//! Whether a card's answer keeps the rules. It costs a small share of finding the answer.

use std::ops::Range;

use glam::IVec2;

use crate::shape::grid::attempt::{Attempt, Outcome};
use crate::shape::grid::board::{WORD_CELLS, low_bits};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::sheet::{Sheet, Spot};

pub fn is_outcome_of(sheet: &Sheet, attempt: &Attempt, outcome: &Outcome) -> bool {
    let (mut unplaced, mut front) = (0, 0);
    for (poses, spot) in attempt.steps.iter().zip(&outcome.spots) {
        match *spot {
            Some(spot) if !is_on_board(sheet, poses, spot, attempt.size) => return false,
            Some(spot) => front = front.max(spot.at.y + sheet.footprint(spot.pose).size.y),
            None => unplaced += u64::from(sheet.footprint(poses.start).area),
        }
    }
    outcome.spots.len() == attempt.steps.len()
        && outcome.rank() == (unplaced, front)
        && are_apart(sheet, attempt.size, &attempt.obstacles, outcome.spots.iter().flatten())
}

/// Whether a lap could have taken the chain from `before` to `after`.
pub fn follows_from(course: &Course, before: &Chain, after: &Chain) -> bool {
    let (sheet, count) = (&*course.sheet, before.spots.len());
    let are_on_board = |spots: &[Spot], side: i32| {
        let board = course.proportions.board(side);
        spots.len() == count
            && spots[sheet.pieces.len()..] == before.spots[sheet.pieces.len()..]
            && sheet.pieces.iter().zip(spots).all(|(poses, &spot)| is_on_board(sheet, poses, spot, board))
    };
    let is_solved = || {
        are_on_board(&after.best, after.best_side)
            && are_apart(sheet, course.proportions.board(after.best_side), &[], after.best.iter())
    };
    [course.least_side.min(before.side), after.side, after.best_side, before.best_side].is_sorted()
        && are_on_board(&after.spots, after.side)
        && ((after.best_side, &after.best) == (before.best_side, &before.best) || is_solved())
}

fn is_on_board(sheet: &Sheet, poses: &Range<u32>, spot: Spot, board: IVec2) -> bool {
    poses.contains(&spot.pose)
        && (spot.at.cmpge(IVec2::ZERO) & spot.at.cmple(board - sheet.footprint(spot.pose).size)).all()
}

/// Whether no spot shares a cell with another, or with an obstacle.
fn are_apart<'a>(
    sheet: &Sheet,
    board: IVec2,
    obstacles: &[Spot],
    mut spots: impl Iterator<Item = &'a Spot>,
) -> bool {
    let row_words = (board.x / WORD_CELLS + 1) as usize;
    let mut taken = vec![0u64; row_words * board.y as usize];
    let mut take = |spot: &Spot| {
        let mut shared = 0;
        for span in &sheet.footprint(spot.pose).rows {
            let row = spot.at.y + i32::from(span.line);
            let [start, end] = [span.start, span.end].map(|x| (spot.at.x + i32::from(x)).clamp(0, board.x));
            for word in (start / WORD_CELLS..=end / WORD_CELLS).filter(|_| (0..board.y).contains(&row)) {
                let bits = low_bits(end - word * WORD_CELLS) & !low_bits(start - word * WORD_CELLS);
                let cells = &mut taken[row as usize * row_words + word as usize];
                shared |= *cells & bits;
                *cells |= bits;
            }
        }
        shared == 0
    };
    obstacles.iter().for_each(|obstacle| _ = take(obstacle));
    spots.all(take)
}
