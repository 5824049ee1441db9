//! The overlap of one piece with the rest, at every position along a line at once.
//!
//! As one span slides past another, their overlap is a trapezoid. Its second difference is just
//! four points, so all the trapezoids are added as points and integrated twice:
//!
//! ```text
//!   overlap        __/‾‾‾\__
//!   second diff.    +1 −1 −1 +1
//! ```

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::footprint::Span;
use super::sheet::{Sheet, Spot};

/// One span on each of a run of lines, so that two strips meet in one tight loop.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Strip {
    pub first_line: i32,
    pub lines: i32,
    /// Its first entry in `Strips::ends`.
    pub first_span: u32,
}

/// Every pose's spans as strips.
#[derive(Debug, Default)]
pub struct Strips {
    pub ends: Vec<[i16; 2]>,
    pub strips: Vec<Strip>,
    /// Entry 2 × pose + axis is the first strip of the pose's rows (axis 0) or columns (axis 1).
    pub starts: Vec<u32>,
}

impl Strips {
    pub fn new(sheet: &Sheet) -> Self {
        let mut all = Self { starts: vec![0], ..Self::default() };
        for pose in &sheet.poses {
            all.add(&pose.footprint.rows);
            all.add(&pose.footprint.columns);
        }
        all
    }

    /// Peels off the first span of each line, then the second, and so on.
    fn add(&mut self, spans: &[Span]) {
        let mut lines: Vec<&[Span]> = spans.chunk_by(|a, b| a.line == b.line).collect();
        while !lines.is_empty() {
            for run in lines.chunk_by(|a, b| a[0].line + 1 == b[0].line) {
                let first_span = self.ends.len() as u32;
                self.strips.push(Strip {
                    first_line: run[0][0].line.into(),
                    lines: run.len() as i32,
                    first_span,
                });
                self.ends.extend(run.iter().map(|line| [line[0].start as i16, line[0].end as i16]));
            }
            lines.retain_mut(|line| {
                *line = &line[1..];
                !line.is_empty()
            });
        }
        self.starts.push(self.strips.len() as u32);
    }

    #[inline(always)]
    fn of(&self, pose: u32, axis: usize) -> &[Strip] {
        let index = 2 * pose as usize + axis;
        &self.strips[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// Visits the spans of poses `a` and `b` that share a line, when `b` is `shift` lines further.
    #[inline(always)]
    fn meet(&self, a: u32, b: u32, axis: usize, shift: i32, mut visit: impl FnMut(&[[i16; 2]], &[[i16; 2]])) {
        for ours in self.of(a, axis) {
            for theirs in self.of(b, axis) {
                let their_first = theirs.first_line + shift;
                let first = ours.first_line.max(their_first);
                let lines = (ours.first_line + ours.lines).min(their_first + theirs.lines) - first;
                if lines > 0 {
                    let spans = |strip: &Strip, skipped: i32| {
                        &self.ends[strip.first_span as usize + skipped as usize..][..lines as usize]
                    };
                    visit(spans(ours, first - ours.first_line), spans(theirs, first - their_first));
                }
            }
        }
    }

    /// The cells that two placed poses share.
    #[inline(always)]
    pub fn shared_cells(&self, a: Spot, b: Spot) -> u32 {
        let shift = b.at - a.at;
        let mut cells = 0;
        self.meet(a.pose, b.pose, 0, shift.y, |ours, theirs| {
            for (ours, theirs) in ours.iter().zip(theirs) {
                let start = i32::from(ours[0]).max(i32::from(theirs[0]) + shift.x);
                cells += (i32::from(ours[1]).min(i32::from(theirs[1]) + shift.x) - start).max(0) as u32;
            }
        });
        cells
    }
}

/// A placed piece and the corner opposite its spot.
#[derive(Clone, Copy)]
pub struct Placed {
    pub spot: Spot,
    pub end: IVec2,
}

/// Positions of a pose along one axis.
#[derive(Clone, Copy)]
pub struct Line {
    /// The coordinate along the axis only breaks ties: the nearest position wins.
    pub through: Placed,
    pub axis: usize,
    pub first: i32,
    pub last: i32,
    /// Above 1, only one line of the pose in this many is looked at.
    pub stride: usize,
}

/// The weighted overlap along a line.
pub struct Profile {
    /// Second differences, all zero between uses. A power of two long, so indices just wrap.
    bends: Vec<i32>,
}

impl Profile {
    pub fn new(board: IVec2) -> Self {
        Self { bends: vec![0; (2 * board.max_element() as usize + 2).next_power_of_two()] }
    }

    /// The least weighted overlap on `line`, its position, and the work done. A weight of zero
    /// leaves a piece out.
    #[inline(always)]
    pub fn least(
        &mut self,
        strips: &Strips,
        line: Line,
        others: &[Placed],
        weights: &[i32],
    ) -> (i64, i32, u64) {
        let Line { through, axis, first, last, stride } = line;
        let (across, length) = (1 - axis, through.end[axis] - through.spot.at[axis]);
        let bends = self.bends.as_mut_slice();
        let mask = bends.len() - 1;
        assert!(mask < bends.len());
        let (mut lowest, mut highest, mut work) = (first, last, 0);
        for (other, &weight) in others.iter().zip(weights) {
            let beside =
                (other.spot.at[across] < through.end[across]) & (through.spot.at[across] < other.end[across]);
            if !(beside & (other.spot.at[axis] < last + length) & (first < other.end[axis]) & (weight != 0)) {
                continue;
            }
            let (base, shift) = (other.spot.at[axis], other.spot.at[across] - through.spot.at[across]);
            (lowest, highest) = (lowest.min(base - length), highest.max(other.end[axis]));
            strips.meet(through.spot.pose, other.spot.pose, axis, shift, |ours, theirs| {
                work += (ours.len() / stride) as u64 + 8;
                let mut index = 0;
                while let (Some(ours), Some(theirs)) = (ours.get(index), theirs.get(index)) {
                    index += stride;
                    let (start, end) = (base + i32::from(theirs[0]), base + i32::from(theirs[1]));
                    let (back, front) = (i32::from(ours[0]), i32::from(ours[1]));
                    if start - front >= last || end - back <= first {
                        continue;
                    }
                    for (at, bend) in [
                        (start - front, weight),
                        (start - back, -weight),
                        (end - front, -weight),
                        (end - back, weight),
                    ] {
                        let slot = &mut bends[at as usize & mask];
                        *slot = slot.wrapping_add(bend);
                    }
                }
            });
        }
        let (mut slope, mut cost) = (0i64, 0i64);
        let mut step = |at: i32| {
            let here = cost;
            slope += i64::from(std::mem::take(&mut bends[at as usize & mask]));
            cost += slope;
            here
        };
        for at in lowest..first {
            step(at);
        }
        // One key holds the cost, then the distance from the present position, then its side.
        let now = through.spot.at[axis];
        let mut best = i64::MAX;
        for at in first..=last {
            best = best.min((step(at) << 16) | i64::from(2 * (at - now).abs() + i32::from(at > now)));
        }
        for at in last + 1..=highest {
            bends[at as usize & mask] = 0;
        }
        let distance = (best & 0xFFFF) as i32 / 2;
        let at = if best & 1 == 1 { now + distance } else { now - distance };
        (best >> 16, at, work + (highest - lowest) as u64 / 3 + others.len() as u64 / 2 + 16)
    }
}
