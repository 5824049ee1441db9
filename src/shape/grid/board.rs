//! The free cells of one attempt, in a form that tests 2,048 positions at once.
//!
//! Bit x of level k says that the 2^k cells from x are all free:
//!
//! ```text
//!   cells     . . . . . # . . .
//!   level 0   1 1 1 1 1 0 1 1 1
//!   level 1   1 1 1 1 0 0 1 1 0
//!   level 2   1 1 0 0 0 0 0 0 0
//! ```
//!
//! So a span of any length is two look-ups. Words of one 64-cell column lie together in memory,
//! which makes a block of 64 × 32 positions a few SIMD registers.

use glam::IVec2;

use super::footprint::{Footprint, Span};
use super::sheet::Pose;

pub const WORD_CELLS: i32 = 64;
pub const BLOCK_ROWS: usize = 32;

/// A block that outlasts this many spans goes on in slices, since only its lowest fit matters.
const BLOCK_SPANS: usize = 4;
const SLICE_ROWS: usize = 8;

/// A bit for each cell, with a word of zeros on either side of every line.
pub struct BitGrid {
    words: Vec<u64>,
    /// The words in a column: the lines, and room for a block to overhang them.
    stride: usize,
    size: IVec2,
}

/// The bits below `count`, which may be out of range.
pub fn low_bits(count: i32) -> u64 {
    if count <= 0 { 0 } else { u64::MAX >> (WORD_CELLS - count).max(0) }
}

impl BitGrid {
    /// Sets the first `length` bits of every line.
    fn new(size: IVec2, length: i32) -> Self {
        let stride = size.y as usize + BLOCK_ROWS;
        let columns = size.x / WORD_CELLS + 3;
        let mut words = Vec::with_capacity(stride * columns as usize);
        for column in 0..columns {
            let bits = if column == 0 { 0 } else { low_bits(length - (column - 1) * WORD_CELLS) };
            words.resize(words.len() + size.y as usize, bits);
            words.resize(words.len() + BLOCK_ROWS, 0);
        }
        Self { words, stride, size }
    }

    #[inline(always)]
    fn index(&self, x: i32, line: i32) -> usize {
        ((x + WORD_CELLS) >> 6) as usize * self.stride + line as usize
    }

    /// The 64 bits of a line from `x`, which may be as low as -64.
    #[inline(always)]
    pub fn window(&self, x: i32, line: i32) -> u64 {
        let index = self.index(x, line);
        funnel(self.words[index], self.words[index + self.stride], x & 63)
    }

    /// Clears the spans, moved by `at` and made `reach` cells longer at their start.
    #[inline(always)]
    fn clear(&mut self, spans: &[Span], at: IVec2, reach: i32) {
        for span in spans {
            let (start, end) = (
                (at.x + i32::from(span.start) - reach).max(0),
                (at.x + i32::from(span.end)).min(self.size.x),
            );
            if start >= end {
                continue;
            }
            let line = at.y + i32::from(span.line);
            let (mut index, last) = (self.index(start, line), self.index(end - 1, line));
            let mut kept = !(u64::MAX << (start & 63));
            while index < last {
                self.words[index] &= kept;
                (index, kept) = (index + self.stride, 0);
            }
            self.words[last] &= kept | (!1 << ((end - 1) & 63));
        }
    }

    /// The spans that lie on the grid's lines when moved up by `lines`.
    fn within<'a>(&self, spans: &'a [Span], lines: i32) -> &'a [Span] {
        let below = |limit: i32| spans.partition_point(|span| i32::from(span.line) + lines < limit);
        &spans[below(0)..below(self.size.y)]
    }

    #[inline(always)]
    fn and_block<const ROWS: usize>(&self, block: &mut [u64; ROWS], x: i32, line: i32) {
        let index = self.index(x, line);
        let (low, high) = (&self.words[index..][..ROWS], &self.words[index + self.stride..][..ROWS]);
        for row in 0..ROWS {
            block[row] &= funnel(low[row], high[row], x & 63);
        }
    }
}

#[inline(always)]
fn funnel(low: u64, high: u64, shift: i32) -> u64 {
    (low >> shift) | ((high << 1) << (63 - shift))
}

pub struct Board {
    pub size: IVec2,
    levels: Vec<BitGrid>,
    /// The free cells again, with columns as lines, for measuring gaps up and down.
    pub free_columns: BitGrid,
}

impl Board {
    /// An empty board for spans of up to `longest` cells.
    pub fn new(size: IVec2, longest: u32) -> Self {
        let levels =
            (0..=longest.ilog2()).map(|level| BitGrid::new(size, size.x + 1 - (1 << level))).collect();
        Self { size, levels, free_columns: BitGrid::new(IVec2::new(size.y, size.x), size.y) }
    }

    pub fn free_rows(&self) -> &BitGrid {
        &self.levels[0]
    }

    /// Stops keeping the levels that spans of up to `longest` cells do not need.
    pub fn limit_spans(&mut self, longest: u32) {
        self.levels.truncate(longest.ilog2() as usize + 1);
    }

    /// The footprint may reach off the board.
    #[inline(always)]
    pub fn occupy(&mut self, footprint: &Footprint, at: IVec2) {
        let rows = self.levels[0].within(&footprint.rows, at.y);
        for (level, grid) in self.levels.iter_mut().enumerate() {
            grid.clear(rows, at, (1 << level) - 1);
        }
        let columns = self.free_columns.within(&footprint.columns, at.x);
        self.free_columns.clear(columns, IVec2::new(at.y, at.x), 0);
    }

    /// Clears the positions of the block at `corner` where `span` does not fit, and tells whether any is left.
    #[inline(always)]
    fn sieve<const ROWS: usize>(&self, block: &mut [u64; ROWS], corner: IVec2, span: Span) -> bool {
        let level = span.length().ilog2();
        let (grid, line) = (&self.levels[level as usize], corner.y + i32::from(span.line));
        grid.and_block(block, corner.x + i32::from(span.start), line);
        grid.and_block(block, corner.x + i32::from(span.end) - (1 << level), line);
        block.iter().fold(0, |any, word| any | word) != 0
    }

    /// The lowest row of the block at `corner` where `pose` fits at one of the `allowed` X, and a
    /// bit for each such X. The pose must be on the board at `corner` itself.
    #[inline(always)]
    pub fn lowest_fit(
        &self,
        corner: IVec2,
        allowed: u64,
        pose: &Pose,
        order: &mut SpanOrder,
    ) -> Option<(i32, u64)> {
        let spans = &pose.footprint.rows;
        let mut block = [allowed; BLOCK_ROWS];
        if !self.sieve(&mut block, corner, spans[pose.widest as usize]) {
            return None;
        }
        let mut index = order.last_to_fail;
        for _ in 0..BLOCK_SPANS {
            if !self.sieve(&mut block, corner, spans[index]) {
                order.last_to_fail = index;
                return None;
            }
            index = order.after(index);
        }
        'slices: for (row, slice) in (corner.y..).step_by(SLICE_ROWS).zip(block.as_chunks::<SLICE_ROWS>().0) {
            let mut slice = *slice;
            if slice.iter().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            for _ in 0..spans.len() {
                if !self.sieve(&mut slice, IVec2::new(corner.x, row), spans[index]) {
                    order.last_to_fail = index;
                    continue 'slices;
                }
                index = order.after(index);
            }
            return (row..).zip(slice).find(|&(_, bits)| bits != 0);
        }
        None
    }
}

/// An order of a pose's spans that rules positions out early. It never changes the result.
pub struct SpanOrder {
    last_to_fail: usize,
    /// Near the golden section of the count and coprime to it, so that tests are spread evenly.
    step: usize,
    count: usize,
}

impl SpanOrder {
    pub fn new(pose: &Pose) -> Self {
        fn coprime(a: usize, b: usize) -> bool {
            if b == 0 { a == 1 } else { coprime(b, a % b) }
        }
        let count = pose.footprint.rows.len();
        let step = (count * 3 / 8..count).find(|&step| coprime(count, step)).unwrap_or(0);
        Self { last_to_fail: 0, step, count }
    }

    #[inline(always)]
    fn after(&self, index: usize) -> usize {
        let next = index + self.step;
        next.min(next.wrapping_sub(self.count))
    }
}
