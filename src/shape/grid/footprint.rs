//! A piece's cells at one angle and scale, kept as spans along rows and along columns.
//!
//! ```text
//!   2  # # . . #      rows:    (0: 0..5) (1: 0..2) (1: 4..5) (2: 0..2) (2: 4..5)
//!   1  # # . . #      columns: (0: 0..3) (1: 0..3) (2: 0..1) (3: 0..1) (4: 0..3)
//!   0  # # # # #
//! ```

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

/// Centroids and scores count in this many parts of a cell.
pub const SUBCELLS: i32 = 16;

/// The cells `start..end` of row or column `line`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub line: u16,
    pub start: u16,
    pub end: u16,
}

impl Span {
    pub fn length(self) -> u32 {
        u32::from(self.end - self.start)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    pub size: IVec2,
    /// Where the piece's own origin lies, in cells from the footprint's lower left corner.
    pub origin: Vec2,
    /// Sorted by line, then by start. Spans of one line never touch.
    pub rows: Vec<Span>,
    pub columns: Vec<Span>,
    pub area: u32,
    /// Twice the sum of the cells' centres, which a turn keeps exact.
    pub moments: [u64; 2],
}

impl Footprint {
    pub fn from_rows(size: IVec2, origin: Vec2, rows: Vec<Span>) -> Self {
        let (mut area, mut moments) = (0, [0, 0]);
        for span in &rows {
            let length = u64::from(span.length());
            area += span.length();
            moments[0] += length * (u64::from(span.start) + u64::from(span.end));
            moments[1] += length * (2 * u64::from(span.line) + 1);
        }
        Self { size, origin, columns: transposed(&rows, size), rows, area, moments }
    }

    /// The count of cell edges between the footprint and its outside: each span has two ends.
    pub fn perimeter(&self) -> u32 {
        2 * (self.rows.len() + self.columns.len()) as u32
    }

    /// In subcells from the lower left corner.
    pub fn centroid(&self) -> IVec2 {
        IVec2::from(self.moments.map(|moment| (moment * (SUBCELLS as u64 / 2) / u64::from(self.area)) as i32))
    }

    /// The same cells a quarter turn anticlockwise: the point (x, y) goes to (height − y, x).
    pub fn turned(&self) -> Self {
        let height = self.size.y as u16;
        let mut rows = Vec::with_capacity(self.columns.len());
        for line in self.columns.chunk_by(|a, b| a.line == b.line) {
            rows.extend(line.iter().rev().map(|&span| Span {
                start: height - span.end,
                end: height - span.start,
                ..span
            }));
        }
        let mut columns = Vec::with_capacity(self.rows.len());
        for line in self.rows.chunk_by(|a, b| a.line == b.line).rev() {
            columns.extend(line.iter().map(|&span| Span { line: height - 1 - span.line, ..span }));
        }
        Self {
            size: IVec2::new(self.size.y, self.size.x),
            origin: Vec2::new(self.size.y as f32 - self.origin.y, self.origin.x),
            rows,
            columns,
            area: self.area,
            moments: [2 * u64::from(height) * u64::from(self.area) - self.moments[1], self.moments[0]],
        }
    }
}

/// The column spans of the cells in `rows`, in time proportional to their perimeter.
fn transposed(rows: &[Span], size: IVec2) -> Vec<Span> {
    // A column span starts or ends wherever a row differs from the one below it.
    let mut changes: Vec<Span> = Vec::with_capacity(2 * rows.len() + 2);
    let mut ends: Vec<u16> = Vec::new();
    let (mut below, mut rest) = (&rows[..0], rows);
    for line in 0..=size.y as u16 {
        let row;
        (row, rest) = rest.split_at(rest.iter().take_while(|span| span.line == line).count());
        ends.clear();
        ends.extend(below.iter().chain(row).flat_map(|span| [span.start, span.end]));
        ends.sort_unstable();
        let differing = ends.chunks_exact(2).filter(|pair| pair[0] < pair[1]);
        changes.extend(differing.map(|pair| Span { line, start: pair[0], end: pair[1] }));
        below = row;
    }
    let mut next = vec![0; size.x as usize + 1];
    for change in &changes {
        next[change.start as usize + 1..=change.end as usize].iter_mut().for_each(|count| *count += 1);
    }
    for column in 1..next.len() {
        next[column] += next[column - 1];
    }
    let mut columns = vec![Span::default(); next[size.x as usize] / 2];
    for change in &changes {
        for line in change.start..change.end {
            let slot = &mut next[line as usize];
            let span = &mut columns[*slot / 2];
            *span = Span { line, start: span.end, end: change.line };
            *slot += 1;
        }
    }
    columns
}
