//! Gives each texel that was not drawn the value of the nearest that was, so that mip levels blend
//! an island only with itself for as far as its margin goes.
//!
//! The nearest is found along each column, and then along each row as the lowest of the parabolas
//! that the columns offer.

use std::ops::Range;

use rayon::prelude::*;

pub const NOT_DRAWN: u16 = u16::MAX;

/// Rows whose new values are held at once, before they are written.
const ROWS_AT_ONCE: usize = 256;

/// `rows` holds each drawn texel's own row.
pub fn fill<T: Copy + Send + Sync>(texels: &mut [T], mut rows: Vec<u16>, width: usize) {
    spread_along_columns(&mut rows, width);
    for (batch, rows) in rows.chunks(ROWS_AT_ONCE * width).enumerate() {
        let first_row = batch * ROWS_AT_ONCE;
        let filled = |(nth, nearest): (usize, &[u16])| filled_row(texels, nearest, first_row + nth);
        let filled: Vec<_> = rows.par_chunks(width).enumerate().map(filled).collect();
        let rows = texels[first_row * width..].par_chunks_mut(width);
        rows.zip(filled).for_each(|(row, filled)| row.copy_from_slice(&filled));
    }
}

/// Leaves at each texel the row of the nearest drawn one in its column.
fn spread_along_columns(rows: &mut [u16], width: usize) {
    let height = rows.len() / width;
    let mut offer = |from: usize, to: usize| {
        let [offers, row] = rows
            .get_disjoint_mut([from, to].map(|y| y * width..(y + 1) * width))
            .expect("the rows are neighbours in the image");
        let y = to as u16;
        for (best, &offer) in row.iter_mut().zip(&*offers) {
            *best = if offer.abs_diff(y) < best.abs_diff(y) { offer } else { *best };
        }
    };
    (1..height).for_each(|y| offer(y - 1, y));
    (1..height).rev().for_each(|y| offer(y, y - 1));
}

fn filled_row<T: Copy>(texels: &[T], nearest: &[u16], y: usize) -> Vec<T> {
    let width = nearest.len();
    let mut row = texels[y * width..][..width].to_vec();
    let (mut lowest, mut x) = (Vec::new(), 0);
    while let Some(drawn) = nearest[x..].iter().position(|&row| usize::from(row) != y) {
        let start = x + drawn;
        x = nearest[start..].iter().position(|&row| usize::from(row) == y).map_or(width, |gap| start + gap);
        // Nothing beyond the drawn texels at the gap's ends can be nearer than they are.
        find_lowest(nearest, y, start.saturating_sub(1)..width.min(x + 1), &mut lowest);
        let mut end = x;
        for &(column, from) in lowest.iter().rev() {
            let from = (from.ceil() as usize).clamp(start, end);
            row[from..end].fill(texels[usize::from(nearest[column]) * width + column]);
            end = from;
        }
    }
    row
}

/// Lists the columns that are nearest somewhere, each with the x from which it is.
fn find_lowest(nearest: &[u16], y: usize, columns: Range<usize>, lowest: &mut Vec<(usize, f32)>) {
    let height = |x: usize| (usize::from(nearest[x]).abs_diff(y).pow(2) + x * x) as i64;
    lowest.clear();
    for column in columns.filter(|&x| nearest[x] != NOT_DRAWN) {
        let mut from = f32::NEG_INFINITY;
        while let Some(&(last, last_from)) = lowest.last() {
            from = (height(column) - height(last)) as f32 / (2 * (column - last)) as i32 as f32;
            if from > last_from {
                break;
            }
            lowest.pop();
        }
        lowest.push((column, from));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_texel_takes_a_nearest_drawn_one() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let (width, height) = (random.usize(1..30), random.usize(1..30));
            let drawn: Vec<_> = (0..random.usize(1..40)).map(|_| random.usize(..width * height)).collect();
            let mut rows = vec![NOT_DRAWN; width * height];
            drawn.iter().for_each(|&at| rows[at] = (at / width) as u16);
            let mut texels: Vec<_> = (0..width * height).collect();
            fill(&mut texels, rows, width);

            let apart = |a: usize, b: usize| {
                (a % width).abs_diff(b % width).pow(2) + (a / width).abs_diff(b / width).pow(2)
            };
            for (at, &taken) in texels.iter().enumerate() {
                assert!(drawn.contains(&taken));
                assert_eq!(Some(apart(at, taken)), drawn.iter().map(|&other| apart(at, other)).min());
            }
        }
    }
}
