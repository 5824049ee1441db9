//! How good a free position is for a piece. Lower is better.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::board::{BitGrid, Board};
use super::footprint::{SUBCELLS, Span};
use super::sheet::Pose;

/// An edge with this many free cells beside it has no contact left.
pub const CONTACT_CELLS: u32 = 3;
/// Large footprints are sampled at about this many spans each way: more is slower and no denser.
pub const SAMPLED_SPANS: usize = 48;

/// The four terms of a score, in subcells, or the whole-number weights that scale them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Terms {
    /// The height of the centroid: how far the piece pushes the front of the packing.
    pub area: i32,
    /// The free cells shut in below the piece, over its size.
    pub waste: i32,
    /// The share of its edges that face open space, times its size.
    pub perimeter: i32,
    /// The share of its edges that touch something, times its size.
    pub contact: i32,
}

impl Terms {
    pub fn weighted(self, weights: Self) -> i64 {
        let product = |term: i32, weight: i32| i64::from(term) * i64::from(weight);
        product(self.area, weights.area)
            + product(self.waste, weights.waste)
            + product(self.perimeter, weights.perimeter)
            - product(self.contact, weights.contact)
    }
}

/// Sums over the sampled spans of the free cells beyond their two ends, up to 64 each.
#[derive(Default)]
struct Gaps {
    spans: u32,
    before: u32,
    open: u32,
    touching: u32,
}

#[inline(always)]
fn gaps(free: &BitGrid, spans: &[Span], at: IVec2, step: usize, open_cells: u32) -> Gaps {
    let mut sums = Gaps::default();
    for span in spans.iter().step_by(step) {
        let line = at.y + i32::from(span.line);
        let before = free.window(at.x + i32::from(span.start) - 64, line).leading_ones();
        let after = free.window(at.x + i32::from(span.end), line).trailing_ones();
        sums.spans += 1;
        sums.before += before;
        sums.open += before.min(open_cells) + after.min(open_cells);
        sums.touching += CONTACT_CELLS.saturating_sub(before) + CONTACT_CELLS.saturating_sub(after);
    }
    sums
}

#[inline(always)]
pub fn measure(board: &Board, pose: &Pose, at: IVec2) -> Terms {
    let footprint = &pose.footprint;
    let size = footprint.area.isqrt();
    let open_cells = (size / 3).clamp(2 * CONTACT_CELLS, 64);
    let step = 1 + footprint.perimeter() as usize / (4 * SAMPLED_SPANS);
    let across = gaps(board.free_rows(), &footprint.rows, at, step, open_cells);
    let upright = gaps(&board.free_columns, &footprint.columns, IVec2::new(at.y, at.x), step, open_cells);
    let ends = 2 * (across.spans + upright.spans);
    let share = |sum: u32, most: u32| {
        (u64::from(sum) * u64::from(size) * SUBCELLS as u64 / u64::from(ends * most)) as i32
    };
    Terms {
        area: at.y * SUBCELLS + pose.centroid.y,
        waste: (upright.before * step as u32 * SUBCELLS as u32 / size) as i32,
        perimeter: share(across.open + upright.open, open_cells),
        contact: share(across.touching + upright.touching, CONTACT_CELLS),
    }
}
