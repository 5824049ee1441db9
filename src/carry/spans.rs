//! A set of a source's texels, as runs along its rows.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::scan;

pub struct Spans {
    /// Each is a row, its first column and the column after its last. Sorted, and apart.
    runs: Vec<[i32; 3]>,
    /// The set repeats at this pitch. It is 0 along an axis where it does not.
    period: IVec2,
}

fn wrapped(at: i32, period: i32) -> i32 {
    at.checked_rem_euclid(period).unwrap_or(at)
}

impl Spans {
    /// The texels whose centres are within `reach` of any of the triangles.
    pub fn near(triangles: impl Iterator<Item = [DVec2; 3]>, reach: f64) -> Self {
        let mut runs = Vec::new();
        for points in triangles {
            let rows = scan::texels(&points, reach, i32::MIN..i32::MAX);
            runs.extend(rows.map(|(y, columns)| [y, columns.start, columns.end]));
        }
        Self::tidied(runs, IVec2::ZERO)
    }

    pub fn union<'a>(sets: impl Iterator<Item = &'a Self>, period: IVec2) -> Self {
        let mut runs = Vec::new();
        for &[y, start, end] in sets.flat_map(|set| &set.runs) {
            let (y, from) = (wrapped(y, period.y), wrapped(start, period.x));
            let to = from + (end - start);
            runs.push([y, from, to]);
            if period.x > 0 {
                runs.push([y, 0, to - period.x]);
            }
        }
        Self::tidied(runs, period)
    }

    fn tidied(mut runs: Vec<[i32; 3]>, period: IVec2) -> Self {
        runs.retain(|&[_, start, end]| start < end);
        runs.sort_unstable_by_key(|&[y, start, _]| (i64::from(y) << 32) + i64::from(start));
        runs.dedup_by(|next, kept| {
            let joins = next[0] == kept[0] && next[1] <= kept[2];
            if joins {
                kept[2] = kept[2].max(next[2]);
            }
            joins
        });
        runs.shrink_to_fit();
        Self { runs, period }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn contains(&self, at: IVec2) -> bool {
        let x = wrapped(at.x, self.period.x);
        self.in_row(wrapped(at.y, self.period.y), x..x + 1).next().is_some()
    }

    /// The parts of row `y` that lie among the columns, without regard to the period.
    pub fn in_row(&self, y: i32, columns: Range<i32>) -> impl Iterator<Item = Range<i32>> {
        let Range { start: left, end: right } = columns;
        let first = self.runs.partition_point(|&[row, _, end]| (row, end) <= (y, left));
        let runs = self.runs[first..].iter().take_while(move |&&[row, start, _]| row == y && start < right);
        runs.map(move |&[_, start, end]| start.max(left)..end.min(right))
    }
}
