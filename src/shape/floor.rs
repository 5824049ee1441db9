//! One bin as runs of cells that know their owners, so that a piece can be taken off again.
//!
//! ```text
//!   cells   a a a . . b b c c . . . .
//!   runs    (0..3 a) (5..7 b) (7..9 c)     gaps  (3..5) (9..13)
//! ```
//!
//! Runs may overlap, since pieces that are exactly the margin apart share cells.

use glam::{DVec2, IVec2};

use super::grid::footprint::{Footprint, Span};

/// The owner of what never moves.
pub const WALL: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Run {
    pub start: i32,
    pub end: i32,
    pub owner: u32,
    /// The greatest end of this run and those before it.
    reach: i32,
}

/// A footprint's rows: the widest, and then the rest in an order that rules places out early.
pub struct Probes {
    pub size: IVec2,
    spans: Vec<Span>,
}

impl Probes {
    pub fn of(Footprint { rows, size, .. }: &Footprint) -> Self {
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&row| row.reverse_bits());
        let widest = rows.iter().max_by_key(|span| span.length());
        Self {
            size: *size,
            spans: widest.into_iter().chain(order.into_iter().map(|row| &rows[row])).copied().collect(),
        }
    }
}

/// A place for a footprint's corner, and what a step away from it along each axis counts for.
#[derive(Clone, Copy)]
pub struct Goal {
    pub at: DVec2,
    pub weights: DVec2,
}

#[derive(Clone, Default)]
struct Line {
    /// By their starts.
    runs: Vec<Run>,
    gaps: Vec<[i32; 2]>,
    widest_gap: i32,
}

impl Line {
    fn refresh(&mut self, length: i32) {
        self.gaps.clear();
        let mut reach = 0;
        for run in &mut self.runs {
            self.gaps.extend((run.start > reach).then_some([reach, run.start]));
            reach = reach.max(run.end);
            run.reach = reach;
        }
        self.gaps.extend((length > reach).then_some([reach, length]));
        self.widest_gap = self.gaps.iter().map(|[start, end]| end - start).max().unwrap_or(0);
    }
}

pub struct Floor {
    pub size: IVec2,
    /// The rows, which run along axis 0, and the columns.
    lines: [Vec<Line>; 2],
}

pub fn spans(footprint: &Footprint, axis: usize) -> &[Span] {
    [&footprint.rows, &footprint.columns][axis]
}

/// The runs of a footprint along `axis` that are on a floor of `size`, each with its line.
fn runs(
    size: IVec2,
    axis: usize,
    (owner, footprint, at): (u32, &Footprint, IVec2),
) -> impl Iterator<Item = (usize, Run)> {
    spans(footprint, axis).iter().filter_map(move |span| {
        let line = at[1 - axis] + i32::from(span.line);
        let [start, end] =
            [span.start, span.end].map(|cell| (at[axis] + i32::from(cell)).clamp(0, size[axis]));
        ((0..size[1 - axis]).contains(&line) && start < end)
            .then_some((line as usize, Run { start, end, owner, reach: end }))
    })
}

fn lines(size: IVec2, axis: usize, placed: &[(u32, &Footprint, IVec2)]) -> Vec<Line> {
    let mut lines = vec![Line::default(); size[1 - axis] as usize];
    for (line, run) in placed.iter().flat_map(|&placed| runs(size, axis, placed)) {
        lines[line].runs.push(run);
    }
    for line in &mut lines {
        line.runs.sort_unstable_by_key(|run| (run.start, run.owner, run.end));
        line.refresh(size[axis]);
    }
    lines
}

impl Floor {
    /// Each footprint comes with its owner and its corner, and may reach off the floor.
    pub fn new(size: IVec2, placed: &[(u32, &Footprint, IVec2)]) -> Self {
        Self { size, lines: rayon::join(|| lines(size, 0, placed), || lines(size, 1, placed)).into() }
    }

    /// One that keeps no columns, which is quicker.
    pub fn of_rows(size: IVec2, placed: &[(u32, &Footprint, IVec2)]) -> Self {
        Self { size, lines: [lines(size, 0, placed), Vec::new()] }
    }

    /// Returns the work done, as do the other functions here.
    pub fn put(&mut self, owner: u32, footprint: &Footprint, at: IVec2) -> u64 {
        self.change((owner, footprint, at), |runs, run| {
            runs.insert(runs.partition_point(|other| other.start <= run.start), run);
        })
    }

    pub fn take(&mut self, owner: u32, footprint: &Footprint, at: IVec2) -> u64 {
        self.change((owner, footprint, at), |runs, _| runs.retain(|run| run.owner != owner))
    }

    fn change(&mut self, placed: (u32, &Footprint, IVec2), edit: impl Fn(&mut Vec<Run>, Run)) -> u64 {
        let mut work = 0;
        for (axis, lines) in self.lines.iter_mut().enumerate().filter(|(_, lines)| !lines.is_empty()) {
            for (line, run) in runs(self.size, axis, placed) {
                let line = &mut lines[line];
                edit(&mut line.runs, run);
                line.refresh(self.size[axis]);
                work += line.runs.len() as u64 / 2 + 2;
            }
        }
        work
    }

    /// The runs of a line that have a cell in `start..end`.
    pub fn meeting(&self, axis: usize, line: i32, start: i32, end: i32) -> impl Iterator<Item = &Run> {
        let runs = self.lines[axis].get(line as usize).map_or(&[][..], |line| &line.runs);
        let from = runs[runs.partition_point(|run| run.reach <= start)..].iter();
        from.take_while(move |run| run.start < end).filter(move |run| run.end > start)
    }

    /// The owners of the cells under a footprint, in order, each with how many.
    pub fn under(&self, footprint: &Footprint, at: IVec2) -> Vec<(u32, u32)> {
        let mut owners: Vec<(u32, u32)> = Vec::new();
        for (line, own) in runs(self.size, 0, (WALL, footprint, at)) {
            for run in self.meeting(0, line as i32, own.start, own.end) {
                let cells = (own.end.min(run.end) - own.start.max(run.start)) as u32;
                match owners.binary_search_by_key(&run.owner, |&(owner, _)| owner) {
                    Ok(known) => owners[known].1 += cells,
                    Err(place) => owners.insert(place, (run.owner, cells)),
                }
            }
        }
        owners
    }

    /// A free corner for a footprint, from `first` to `last`. It is the nearest to `near` if there is one
    /// close by.
    pub fn vacancy(
        &self,
        probes: &Probes,
        near: IVec2,
        [first, last]: [IVec2; 2],
        work: &mut u64,
    ) -> Option<IVec2> {
        let (first, last) = (first.max(IVec2::ZERO), last.min(self.size - probes.size));
        if first.cmpgt(last).any() {
            return None;
        }
        let near = near.clamp(first, last);
        let (mut best, mut farthest, mut ranges) = (None::<IVec2>, last.y - first.y, Default::default());
        for away in 0.. {
            if away > farthest {
                break;
            }
            for y in [near.y - away, near.y + away].into_iter().filter(|y| (first.y..=last.y).contains(y)) {
                let open = self.open(probes, y, [first.x, last.x], &mut ranges, work);
                let places = open.iter().map(|&[first, last]| IVec2::new(near.x.clamp(first, last), y));
                best = best.into_iter().chain(places).min_by_key(|at| at.distance_squared(near));
            }
            if let Some(best) = best {
                farthest = best.distance_squared(near).isqrt().min(probes.size.max_element() / 8);
            }
        }
        best
    }

    /// The free corner for a footprint that is nearest to the goal and that `suits`, with the square of
    /// its distance, if that is below `limit`. It looks only from `first` to `last`.
    pub fn nearest(
        &self,
        probes: &Probes,
        (goal, mut limit): (Goal, f64),
        [first, last]: [IVec2; 2],
        suits: impl Fn(IVec2) -> bool,
        work: &mut u64,
    ) -> Option<(f64, IVec2)> {
        /// A first look at so few rows finds a limit that rules most others out.
        const STRIDE: i32 = 8;
        let (first, last) = (first.max(IVec2::ZERO), last.min(self.size - probes.size));
        if first.cmpgt(last).any() {
            return None;
        }
        let (middle, mut best, mut ranges) =
            ((goal.at.y as i32).clamp(first.y, last.y), None, Default::default());
        let steps = (0..=last.y - first.y)
            .step_by(STRIDE as usize)
            .chain((0..=last.y - first.y).filter(|step| step % STRIDE != 0));
        for y in steps
            .flat_map(|step| [middle - step, middle + 1 + step])
            .filter(|y| (first.y..=last.y).contains(y))
        {
            let rise = goal.weights.y * (f64::from(y) - goal.at.y);
            if rise * rise >= limit {
                continue;
            }
            let reach = (limit - rise * rise).sqrt() / goal.weights.x;
            let within = [
                ((goal.at.x - reach).ceil() as i32).max(first.x),
                ((goal.at.x + reach).floor() as i32).min(last.x),
            ];
            for &[first, last] in self.open(probes, y, within, &mut ranges, work) {
                let x = (goal.at.x.round() as i32).clamp(first, last);
                let run = goal.weights.x * (f64::from(x) - goal.at.x);
                if run * run + rise * rise < limit && suits(IVec2::new(x, y)) {
                    limit = run * run + rise * rise;
                    best = Some((limit, IVec2::new(x, y)));
                }
            }
        }
        best
    }

    /// The ranges of X, `within` the given one, at which a footprint is free with its corner at `y`.
    fn open<'a>(
        &self,
        probes: &Probes,
        y: i32,
        within: [i32; 2],
        [open, narrowed]: &'a mut [Vec<[i32; 2]>; 2],
        work: &mut u64,
    ) -> &'a [[i32; 2]] {
        open.clear();
        open.extend((within[0] <= within[1]).then_some(within));
        for &span in &probes.spans {
            if open.is_empty() {
                break;
            }
            self.narrow(span, y, open, narrowed, work);
            std::mem::swap(open, narrowed);
        }
        open
    }

    /// The parts of the `open` ranges of X at which `span` is free too, with its footprint at `y`.
    fn narrow(&self, span: Span, y: i32, open: &[[i32; 2]], narrowed: &mut Vec<[i32; 2]>, work: &mut u64) {
        let (line, start, end) =
            (&self.lines[0][(y + i32::from(span.line)) as usize], i32::from(span.start), i32::from(span.end));
        narrowed.clear();
        *work += 1;
        for &[first, last] in open.iter().filter(|_| line.widest_gap >= end - start) {
            let gaps = &line.gaps[line.gaps.partition_point(|gap| gap[1] < first + end)..];
            let mut tried = 0;
            for gap in gaps.iter().take_while(|gap| gap[0] <= last + start) {
                let fits = [first.max(gap[0] - start), last.min(gap[1] - end)];
                narrowed.extend((fits[0] <= fits[1]).then_some(fits));
                tried += 1;
            }
            *work += 2 + tried / 4;
        }
    }
}
