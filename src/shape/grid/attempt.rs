//! One greedy pass: each piece in turn takes the best of its lowest free positions.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::board::{BLOCK_ROWS, Board, SpanOrder, WORD_CELLS, low_bits};
use super::footprint::SUBCELLS;
use super::score::{Terms, measure};
use super::sheet::{Pose, Sheet, Spot};

/// How positions are found and chosen.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Rules {
    pub weights: Terms,
    /// The positions scored for each pose, lowest first.
    pub candidates: u32,
    /// How far above the lowest position the others may be, in sixteenths of the piece's size.
    pub headroom: i32,
    /// How far below the front to look first, in cells.
    pub depth: i32,
    /// X is a multiple of this.
    pub alignment: i32,
}

impl Rules {
    /// For a board among obstacles, which has no front to keep low. The snuggest hole may be anywhere.
    pub fn snug(self) -> Self {
        Self {
            weights: Terms { area: self.weights.area / 16, ..self.weights },
            candidates: 64,
            headroom: 1 << 12,
            ..self
        }
    }
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub size: IVec2,
    /// What is on the board already. It may reach off the board.
    pub obstacles: Vec<Spot>,
    /// For each piece in turn, the poses that it may take.
    pub steps: Vec<Range<u32>>,
    pub rules: Rules,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// One for each step. A piece that found no room has none, and the attempt has then failed.
    pub spots: Vec<Option<Spot>>,
    /// The cells of the first pose of each piece that found no room.
    pub unplaced: u64,
    /// The top of the highest piece placed.
    pub front: i32,
}

impl Outcome {
    /// Lower is better.
    pub fn rank(&self) -> (u64, i32) {
        (self.unplaced, self.front)
    }
}

/// About how many nanoseconds one core takes for these steps on a board of `size`.
pub fn work(sheet: &Sheet, size: IVec2, steps: impl Iterator<Item = Range<u32>>) -> f64 {
    let cells = size.as_dvec2().element_product();
    let each = |poses: Range<u32>| {
        let perimeter = f64::from(sheet.footprint(poses.start).perimeter());
        poses.len() as f64 * (1000.0 + cells / 300.0 + 5.0 * perimeter) + 15.0 * perimeter
    };
    steps.map(each).sum::<f64>() + cells / 10.0
}

/// The lowest row of one 64-cell column where a pose fits, and a bit for each X at which it does.
#[derive(Clone, Copy)]
struct Ledge {
    row: i32,
    bits: u64,
}

const NO_LEDGE: Ledge = Ledge { row: i32::MAX, bits: 0 };

/// One pose's way up the board.
struct Climb<'a> {
    pose: &'a Pose,
    order: SpanOrder,
    /// The highest position on the board.
    last: IVec2,
    next_row: i32,
    /// The centroid's height within the pose, in cells.
    lift: i32,
}

struct Placer<'a> {
    sheet: &'a Sheet,
    rules: Rules,
    board: Board,
    /// For each column, the bits of the aligned positions.
    aligned: Vec<u64>,
    /// For each class, the row below which its last pose found no room.
    floors: Vec<i32>,
    climbs: Vec<Climb<'a>>,
    /// For each climb, a ledge for each column.
    ledges: Vec<Ledge>,
    corners: Vec<(i32, i32)>,
}

impl<'a> Placer<'a> {
    /// Finds every column's ledge for every climb, up to `headroom` above the lowest centroid of
    /// all, and returns that greatest centroid height.
    #[inline(always)]
    fn find_ledges(&mut self, headroom: i32) -> i32 {
        let columns = self.aligned.len();
        self.ledges.clear();
        self.ledges.resize(self.climbs.len() * columns, NO_LEDGE);
        let mut ceiling = self.board.size.y;
        // The pose that is lowest goes next, so that none climbs past a hole that another will find.
        while let Some((index, climb)) = (self.climbs.iter_mut().enumerate())
            .filter(|(_, climb)| climb.next_row <= climb.last.y && climb.next_row <= ceiling - climb.lift)
            .min_by_key(|(_, climb)| climb.next_row + climb.lift)
        {
            let ledges = &mut self.ledges[index * columns..][..=(climb.last.x / WORD_CELLS) as usize];
            for (column, ledge) in ledges.iter_mut().enumerate().filter(|(_, ledge)| ledge.bits == 0) {
                let corner = IVec2::new(column as i32 * WORD_CELLS, climb.next_row);
                let allowed = self.aligned[column] & low_bits(climb.last.x - corner.x + 1);
                if let Some((row, bits)) =
                    self.board.lowest_fit(corner, allowed, climb.pose, &mut climb.order)
                {
                    *ledge = Ledge { row, bits };
                    ceiling = ceiling.min(row + climb.lift + headroom);
                }
            }
            climb.next_row += BLOCK_ROWS as i32;
        }
        ceiling
    }

    /// The best position at or above each pose's `first_row`.
    #[inline(always)]
    fn choose(&mut self, poses: &Range<u32>, first_row: impl Fn(&[i32], &Pose) -> i32) -> Option<Spot> {
        self.climbs.clear();
        for pose in self.sheet.poses_in(poses) {
            let last = self.board.size - pose.footprint.size;
            let next_row = if last.x < 0 { i32::MAX } else { first_row(&self.floors, pose) };
            self.climbs.push(Climb {
                pose,
                order: SpanOrder::new(pose),
                last,
                next_row,
                lift: pose.centroid.y / SUBCELLS,
            });
        }
        let size = self.sheet.footprint(poses.start).area.isqrt() as i32;
        let ceiling = self.find_ledges(size * self.rules.headroom / 16);
        let mut best = (i64::MAX, None);
        for ((pose, climb), ledges) in
            poses.clone().zip(&self.climbs).zip(self.ledges.chunks(self.aligned.len()))
        {
            let top_row = ceiling - climb.lift;
            corners(ledges, top_row, &mut self.corners);
            let floor = &mut self.floors[climb.pose.class as usize];
            *floor = self.corners.first().map_or(top_row.max(*floor), |corner| corner.0);
            for &(y, x) in self.corners.iter().take(self.rules.candidates as usize) {
                let spot = Spot { pose, at: IVec2::new(x, y) };
                let score = measure(&self.board, climb.pose, spot.at).weighted(self.rules.weights);
                if score < best.0 {
                    best = (score, Some(spot));
                }
            }
        }
        best.1
    }
}

/// The (y, x) of both ends of each ledge up to `top_row`, sorted. An end that runs on into a
/// column that is no higher is no corner.
#[inline(always)]
fn corners(ledges: &[Ledge], top_row: i32, found: &mut Vec<(i32, i32)>) {
    found.clear();
    for (column, ledge) in ledges.iter().enumerate().filter(|(_, ledge)| ledge.row <= top_row) {
        let runs_into = |next: usize| ledges.get(next).is_some_and(|next| next.row <= ledge.row);
        let (left, right) = (ledge.bits.trailing_zeros() as i32, ledge.bits.ilog2() as i32);
        let left_is_corner = left > 0 || !runs_into(column.wrapping_sub(1));
        if left_is_corner {
            found.push((ledge.row, column as i32 * WORD_CELLS + left));
        }
        if (right < WORD_CELLS - 1 || !runs_into(column + 1)) && !(left_is_corner && left == right) {
            found.push((ledge.row, column as i32 * WORD_CELLS + right));
        }
    }
    found.sort_unstable();
}

/// For each step, the longest span of that step and of all later ones.
pub fn longest_spans(sheet: &Sheet, steps: &[Range<u32>]) -> Vec<u32> {
    let mut longest = vec![1; steps.len() + 1];
    for (step, poses) in steps.iter().enumerate().rev() {
        let widest =
            sheet.poses_in(poses).iter().map(|pose| pose.footprint.rows[pose.widest as usize].length());
        longest[step] = widest.fold(longest[step + 1], u32::max);
    }
    longest
}

/// `None` if the outcome stops being `wanted`.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512dq+avx2+bmi1+bmi2+lzcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt"
))]
pub fn run(sheet: &Sheet, attempt: &Attempt, wanted: &dyn Fn() -> bool) -> Option<Outcome> {
    let Attempt { size, rules, .. } = *attempt;
    let longest = longest_spans(sheet, &attempt.steps);
    let mut aligned = vec![0; (size.x as usize).div_ceil(WORD_CELLS as usize)];
    for x in (0..size.x).step_by(rules.alignment as usize) {
        aligned[(x / WORD_CELLS) as usize] |= 1 << (x % WORD_CELLS);
    }
    let (board, floors) = (Board::new(size, longest[0]), vec![0; sheet.classes as usize]);
    let mut placer =
        Placer { sheet, rules, board, aligned, floors, climbs: vec![], ledges: vec![], corners: vec![] };
    for obstacle in &attempt.obstacles {
        placer.board.occupy(sheet.footprint(obstacle.pose), obstacle.at);
    }
    let mut outcome = Outcome { spots: Vec::with_capacity(attempt.steps.len()), unplaced: 0, front: 0 };
    for (step, poses) in attempt.steps.iter().enumerate() {
        if !wanted() {
            return None;
        }
        let mut spot = None;
        // Floors and depth only save time, so a piece fails an attempt only after a look without them.
        for hurried in [true, false] {
            let deepest = outcome.front - rules.depth;
            spot = placer.choose(poses, |floors, pose| {
                if hurried { floors[pose.class as usize].max(deepest - pose.footprint.size.y) } else { 0 }
            });
            if spot.is_some() || outcome.unplaced > 0 {
                break;
            }
        }
        placer.board.limit_spans(longest[step + 1]);
        match spot {
            Some(Spot { pose, at }) => {
                placer.board.occupy(sheet.footprint(pose), at);
                outcome.front = outcome.front.max(at.y + sheet.footprint(pose).size.y);
            }
            None => outcome.unplaced += u64::from(sheet.footprint(poses.start).area),
        }
        outcome.spots.push(spot);
    }
    Some(outcome)
}
