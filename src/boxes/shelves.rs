//! The quickest valid layout: rows of boxes, tallest first.
//!
//! The order does not depend on the scale, so it is sorted once. Any choice of rows has an exact
//! largest scale in closed form, so trial scales only propose rows and need not be close.

use glam::{DVec2, Vec2Swizzles};

use super::ROUNDING;
use super::demand::Demand;
use super::poses::{Pose, Stances, ways_to_turn};
use crate::problem::{Frame, Layout, Placement, Problem};
use crate::rect::max_tree::MaxTree;

/// A next-fit trial costs a binary search for each row, so there can be many.
const NEXT_FIT_TRIALS: u32 = 24;
/// A first-fit trial visits every box. It fills the ends of rows, for a few per cent of scale.
const FIRST_FIT_TRIALS: u32 = 6;
/// First fit goes on to the less promising stances of a way until it has seen this many boxes.
const FIRST_FIT_BOXES: usize = 1000;
/// The width of the room in first fit's whole units.
const ROW_UNITS: u32 = 1 << 31;

/// A valid layout of the pieces' boxes, or `None` if the margins alone overflow the frame.
pub fn rows(problem: &Problem) -> Option<Layout> {
    let frame = &problem.frame;
    if frame.inner().min_element() < 0.0 {
        return None;
    }
    let ways = ways_to_turn(problem);
    // In a square frame, columns of standing boxes are only rows of lying ones, transposed.
    let directions = if frame.size.x == frame.size.y && problem.turns.allows(90.0) { 1 } else { 2 };
    // Each way is judged alone, so that allowing another can never make the result worse.
    let (shelving, rows) = (ways.iter())
        .filter_map(|stances| best_shelving(stances, frame, directions))
        .min_by(|a, b| b.1.scale.total_cmp(&a.1.scale))?;
    (rows.scale > 0.0).then(|| shelving.layout(&rows, frame))
}

fn best_shelving<'a>(stances: &'a Stances, frame: &Frame, directions: usize) -> Option<(Shelving<'a>, Rows)> {
    let mut found: Vec<(Shelving, Rows)> = stances
        .iter()
        .flat_map(|poses| (0..directions).map(|direction| Shelving::new(poses, frame, direction == 1)))
        .map(|shelving| {
            let rows = shelving.by_next_fit();
            (shelving, rows)
        })
        .collect();
    found.sort_by(|a, b| b.1.scale.total_cmp(&a.1.scale));
    found.truncate((FIRST_FIT_BOXES / stances[0].len().max(1)).max(1));
    (found.into_iter())
        .map(|(shelving, rows)| {
            let rows = shelving.improved_by_first_fit(rows);
            (shelving, rows)
        })
        .min_by(|a, b| b.1.scale.total_cmp(&a.1.scale))
}

/// Boxes in order of falling height. When `transposed`, X and Y are swapped throughout.
struct Shelving<'a> {
    poses: &'a [Pose],
    transposed: bool,
    order: Vec<u32>,
    sizes: Vec<DVec2>,
    room: DVec2,
    margin: f64,
    scale_limit: f64,
}

/// The row of each box, and the largest scale at which those rows fit: 0 if there is none.
#[derive(Default)]
struct Rows {
    of_box: Vec<u32>,
    heights: Vec<f64>,
    scale: f64,
}

impl<'a> Shelving<'a> {
    fn new(poses: &'a [Pose], frame: &Frame, transposed: bool) -> Self {
        let facing = |size: DVec2| if transposed { size.yx() } else { size };
        // Sizes are not negative, so their bits sort as they do.
        let mut keys: Vec<u64> = (poses.iter().zip(0..))
            .map(|(pose, index)| u64::from(!(facing(pose.size).y as f32).to_bits()) << 32 | index)
            .collect();
        keys.sort_unstable();
        let order: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let sizes: Vec<DVec2> = order.iter().map(|&index| facing(poses[index as usize].size)).collect();
        let room = facing(frame.inner()) + frame.margin;
        let scale_limit = Demand::new(sizes.iter().copied(), frame.margin).scale_limit(room);
        Self { poses, transposed, order, sizes, room, margin: frame.margin, scale_limit }
    }

    /// Next fit in a fixed order never gets lower as the scale grows, so bisection is sound.
    fn by_next_fit(&self) -> Rows {
        let mut sum = 0.0;
        let widths_through: Vec<f64> = (self.sizes.iter())
            .map(|size| {
                sum += size.x;
                sum
            })
            .collect();
        let (mut low, mut high) = (0.0, self.scale_limit);
        let mut row_ends = Vec::new();
        for trial in 0..NEXT_FIT_TRIALS {
            let scale = if trial == 0 { high * (1.0 - ROUNDING) } else { (low + high) / 2.0 };
            if !self.next_fit(&widths_through, scale, &mut row_ends) {
                high = scale;
                continue;
            }
            low = scale;
            if trial == 0 {
                break;
            }
        }
        if !self.next_fit(&widths_through, low, &mut row_ends) {
            return Rows::default();
        }
        let mut of_box = Vec::with_capacity(self.sizes.len());
        for (&end, row) in row_ends.iter().zip(0..) {
            of_box.resize(end, row);
        }
        self.measured(of_box, row_ends.len())
    }

    /// Whether the rows fit at `scale`. Each ends just before the box named in `row_ends`.
    fn next_fit(&self, widths_through: &[f64], scale: f64, row_ends: &mut Vec<usize>) -> bool {
        row_ends.clear();
        let (mut first, mut top) = (0, 0.0);
        while first < self.sizes.len() {
            top += self.sizes[first].y * scale + self.margin;
            if top > self.room.y {
                return false;
            }
            let before = widths_through[first] - self.sizes[first].x;
            let (mut end, mut unknown) = (first + 1, self.sizes.len() - first - 1);
            while unknown > 0 {
                let last = end + unknown / 2;
                let width = (widths_through[last] - before) * scale + (last - first + 1) as f64 * self.margin;
                (end, unknown) =
                    if width <= self.room.x { (last + 1, (unknown - 1) / 2) } else { (end, unknown / 2) };
            }
            row_ends.push(end);
            first = end;
        }
        true
    }

    fn improved_by_first_fit(&self, mut best: Rows) -> Rows {
        let mut high = self.scale_limit;
        for trial in 0..FIRST_FIT_TRIALS {
            if best.scale >= high * (1.0 - 1e-5) {
                break;
            }
            let scale = if trial == 0 { high } else { (best.scale + high) / 2.0 };
            let rows = self.first_fit(scale);
            if rows.scale < scale {
                high = scale;
            }
            if rows.scale > best.scale {
                best = rows;
            }
        }
        best
    }

    fn first_fit(&self, scale: f64) -> Rows {
        let units_per_px = f64::from(ROW_UNITS) / self.room.x;
        let mut free = MaxTree::new(std::iter::empty());
        let mut count = 0;
        let of_box = (self.sizes.iter())
            .map(|size| {
                let width = (((size.x * scale + self.margin) * units_per_px) as u32).min(ROW_UNITS - 1) + 1;
                let (row, room) = free.first(width).map_or((count, ROW_UNITS), |row| (row, free.get(row)));
                count = count.max(row + 1);
                free.set(row, room - width);
                row as u32
            })
            .collect();
        self.measured(of_box, count)
    }

    fn measured(&self, of_box: Vec<u32>, count: usize) -> Rows {
        let mut heights = vec![0.0_f64; count];
        let mut widths = vec![(0.0, 0); count];
        for (size, &row) in self.sizes.iter().zip(&of_box) {
            heights[row as usize] = heights[row as usize].max(size.y);
            widths[row as usize].0 += size.x;
            widths[row as usize].1 += 1;
        }
        // A length of zero gives infinity, or a NaN that `min` passes over.
        let fitting = |room: f64, (length, slots): (f64, usize)| (room - slots as f64 * self.margin) / length;
        let by_height = fitting(self.room.y, (heights.iter().fold(0.0, |sum, height| sum + height), count));
        let scale = widths
            .into_iter()
            .fold(self.scale_limit.min(by_height), |least, row| least.min(fitting(self.room.x, row)));
        Rows { of_box, heights, scale: scale.max(0.0) }
    }

    fn layout(&self, rows: &Rows, frame: &Frame) -> Layout {
        let scale = rows.scale * (1.0 - ROUNDING);
        let mut top = 0.0;
        let mut cursors: Vec<DVec2> = (rows.heights.iter())
            .map(|height| {
                let floor = top;
                top += height * scale + self.margin;
                DVec2::new(0.0, floor)
            })
            .collect();
        let mut placements = vec![Placement::new(DVec2::X, DVec2::ZERO); self.sizes.len()];
        for ((&index, size), &row) in self.order.iter().zip(&self.sizes).zip(&rows.of_box) {
            let cursor = &mut cursors[row as usize];
            let corner = if self.transposed { cursor.yx() } else { *cursor };
            placements[index as usize] = self.poses[index as usize].place(frame, scale, corner);
            cursor.x += size.x * scale + self.margin;
        }
        Layout { scale, placements }
    }
}
