//! Shrinks the board under a finished layout, then removes the overlaps by guided local search.
//!
//! A smaller board is a larger scale. Each overlapping piece moves to where its weighted overlap
//! is least, and a pair that still overlaps weighs more next time, until something gives way.

use glam::IVec2;

use super::chain::{Chain, Course};
use super::footprint::SUBCELLS;
use super::overlap::{Line, Placed, Profile};
use super::sheet::Spot;

/// The weight of a pair that has not overlapped lately.
pub const LEAST_WEIGHT: i32 = 32;
/// Keeps the sums of a line within 32 bits.
pub const MOST_WEIGHT: i32 = 1 << 19;
/// Slides in a row before a descent is cut short.
pub const DESCENT_SLIDES: u32 = 3;
/// How far a slide looks, in 32nds of the piece's width plus height.
pub const REACH: i32 = 4;
/// The reach of a jump.
const WHOLE_BOARD: i32 = 1 << 15;
/// Tries at a nearby angle or line after a descent. They get a piece out of diagonal valleys.
pub const NUDGES: u32 = 2;
pub const NUDGE_CELLS: i32 = 3;
/// Lines across the board that a jump chooses from.
pub const JUMPS: u32 = 6;
/// How many of those pass through the piece itself, so that it can turn where it is.
pub const TURNS_IN_PLACE: u32 = 1;
/// A jump is only a first guess, so it looks at about this many lines of the piece.
pub const JUMP_LINES: i32 = 12;
/// A jump is worth nudging when it overlaps less than this many times what staying does.
pub const PROMISING: i64 = 2;
/// In sixteenths of its weight: what any overlapping pair gains, and what the worst gains besides.
pub const LEAST_GAIN: u32 = 4;
pub const FURTHER_GAIN: u32 = 12;
/// A pair that is apart loses its weight shifted right by this.
pub const DECAY_SHIFT: i32 = 4;

struct Lap<'a> {
    course: &'a Course,
    chain: &'a mut Chain,
    board: IVec2,
    placed: Vec<Placed>,
    /// The cells that each pair shares, both ways round.
    overlaps: Vec<u32>,
    /// Likewise, with zero on the diagonal.
    weights: Vec<i32>,
    /// Each piece's sum of `overlaps`.
    totals: Vec<u32>,
    profile: Profile,
    work: u64,
}

/// A position with its weighted overlap.
type Choice = (i64, Spot);

impl Lap<'_> {
    #[inline(always)]
    fn placed(&self, spot: Spot) -> Placed {
        Placed { spot, end: spot.at + self.course.sheet.footprint(spot.pose).size }
    }

    /// The highest position of `pose`; negative if it does not fit the board.
    #[inline(always)]
    fn last(&self, pose: u32) -> IVec2 {
        self.board - self.course.sheet.footprint(pose).size
    }

    #[inline(always)]
    fn put(&mut self, piece: usize, spot: Spot) {
        let (count, moved) = (self.placed.len(), self.placed(spot));
        self.placed[piece] = moved;
        for (index, other) in self.placed.iter().enumerate() {
            let near =
                index != piece && other.spot.at.cmplt(moved.end).all() && spot.at.cmplt(other.end).all();
            let cells = if near { self.course.strips.shared_cells(spot, other.spot) } else { 0 };
            let before = self.overlaps[piece * count + index];
            if cells != before {
                (self.overlaps[piece * count + index], self.overlaps[index * count + piece]) = (cells, cells);
                for member in [piece, index] {
                    self.totals[member] = self.totals[member] + cells - before;
                }
            }
        }
        self.work += count as u64 + (moved.end.y - spot.at.y) as u64;
    }

    /// The best position within `reach` of `spot` along `axis`.
    #[inline(always)]
    fn slide(&mut self, piece: usize, mut spot: Spot, axis: usize, reach: i32) -> Choice {
        let (count, now) = (self.placed.len(), spot.at[axis]);
        let through = self.placed(spot);
        let stride = if reach == WHOLE_BOARD {
            1 + ((through.end - spot.at)[1 - axis] / JUMP_LINES) as usize
        } else {
            1
        };
        let line = Line {
            through,
            axis,
            stride,
            first: (now - reach).max(0),
            last: (now + reach).min(self.last(spot.pose)[axis]),
        };
        let weights = &self.weights[piece * count..][..count];
        let (cost, at, work) = self.profile.least(&self.course.strips, line, &self.placed, weights);
        spot.at[axis] = at;
        self.work += work;
        (cost * stride as i64, spot)
    }

    /// Slides along each axis in turn while that helps.
    #[inline(always)]
    fn descend(&mut self, piece: usize, mut best: Choice, mut axis: usize) -> Choice {
        let reach = self.reach(best.1.pose);
        for _ in 0..DESCENT_SLIDES {
            if best.0 == 0 {
                break;
            }
            let next = self.slide(piece, best.1, axis, reach);
            if next.0 >= best.0 {
                break;
            }
            (best, axis) = (next, 1 - axis);
        }
        best
    }

    #[inline(always)]
    fn reach(&self, pose: u32) -> i32 {
        2 + self.course.sheet.footprint(pose).size.element_sum() * REACH / 32
    }

    /// `pose` with its centroid where that of `from` is, moved by `nudge`, if it fits the board.
    #[inline(always)]
    fn swapped(&self, from: Spot, pose: u32, nudge: IVec2) -> Option<Spot> {
        let centroid = |pose: u32| self.course.sheet.poses[pose as usize].centroid;
        let at: IVec2 = from.at + ((centroid(from.pose) - centroid(pose) + SUBCELLS / 2) >> 4) + nudge;
        let last = self.last(pose);
        (last.min_element() >= 0).then(|| Spot { pose, at: at.clamp(IVec2::ZERO, last) })
    }

    /// Slides from `start`, then tries nearby angles and diagonal steps.
    #[inline(always)]
    fn settle(&mut self, piece: usize, mut best: Choice, axis: usize) -> Choice {
        best = self.descend(piece, best, axis);
        let many = self.course.sheet.pieces[piece].len() > 8;
        for _ in 0..NUDGES {
            if best.0 == 0 {
                break;
            }
            let bits = self.chain.random.bits();
            let (axis, side) = ((bits & 1) as usize, (bits >> 1 & 1) as usize);
            let (mut pose, mut nudge) = (best.1.pose, IVec2::ZERO);
            if many && bits >> 2 & 3 != 0 {
                pose = self.course.sheet.poses[pose as usize].neighbours[side];
            } else {
                nudge[1 - axis] = (2 * side as i32 - 1) * (1 + (bits >> 8 & 0xFFFF) as i32 % NUDGE_CELLS);
            }
            if let Some(spot) = self.swapped(best.1, pose, nudge) {
                let mut near = self.slide(piece, spot, axis, self.reach(pose));
                if pose != best.1.pose || near.0 < best.0 {
                    near = self.descend(piece, near, 1 - axis);
                }
                if near.0 < best.0 {
                    best = near;
                }
            }
        }
        best
    }

    /// The best of a few lines across the whole board, at any angle, and the axis of that line.
    #[inline(always)]
    fn jump(&mut self, piece: usize) -> Option<(Choice, usize)> {
        let poses = self.course.sheet.pieces[piece].clone();
        let mut best: Option<(Choice, usize)> = None;
        for index in 0..JUMPS {
            let pose = poses.start + self.chain.random.below(poses.len() as u32);
            let Some(mut spot) = self.swapped(self.placed[piece].spot, pose, IVec2::ZERO) else { continue };
            let axis = self.chain.random.below(2) as usize;
            if index >= TURNS_IN_PLACE {
                // A line may start off the board and be pulled back, so walls get their share of tries.
                let last = self.last(pose)[1 - axis];
                let overhang = last / 8;
                spot.at[1 - axis] = (self.chain.random.below((last + 2 * overhang + 1) as u32) as i32
                    - overhang)
                    .clamp(0, last);
            }
            let found = self.slide(piece, spot, axis, WHOLE_BOARD);
            if best.is_none_or(|(best, _)| found.0 < best.0) {
                best = Some((found, axis));
            }
            if found.0 == 0 {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn improve(&mut self, piece: usize) {
        let (from, axis) = (self.placed[piece].spot, self.chain.random.below(2) as usize);
        let first = self.slide(piece, from, axis, self.reach(from.pose));
        let mut best = self.settle(piece, first, 1 - axis);
        if best.0 > 0
            && let Some((far, axis)) = self.jump(piece)
        {
            let far = self.slide(piece, far.1, 1 - axis, self.reach(far.1.pose));
            let mut far = self.descend(piece, far, axis);
            if far.0 < best.0 * PROMISING {
                far = self.settle(piece, far, axis);
            }
            if far.0 < best.0 {
                best = far;
            }
        }
        if best.1 != from {
            self.put(piece, best.1);
        }
    }

    /// Pairs that overlap gain weight, the worst the most, and the rest lose some.
    #[inline(always)]
    fn reweigh(&mut self) {
        let worst = self.overlaps.iter().fold(1, |worst, &cells| worst.max(cells));
        for (weight, &cells) in self.weights.iter_mut().zip(&self.overlaps) {
            if cells > 0 {
                let sixteenths = (LEAST_GAIN + FURTHER_GAIN * cells / worst) as i32;
                *weight = (*weight + ((*weight * sixteenths) >> 4)).min(MOST_WEIGHT);
            } else if *weight > LEAST_WEIGHT {
                *weight -= *weight >> DECAY_SHIFT;
            }
        }
        self.work += self.overlaps.len() as u64 / 4;
    }

    /// Takes a cell off the board. Pieces beyond a random cut move in with the wall.
    #[inline(always)]
    fn shrink(&mut self) {
        self.chain.side -= 1;
        let board = self.course.proportions.board(self.chain.side);
        let lost = std::mem::replace(&mut self.board, board) - board;
        let cut = IVec2::from([board.x, board.y].map(|side| self.chain.random.below(side as u32) as i32));
        for piece in 0..self.placed.len() {
            let Placed { spot, end } = self.placed[piece];
            let nudge = IVec2::select((spot.at + end).cmpgt(2 * cut), -lost, IVec2::ZERO);
            // A piece that has outgrown the board takes the nearest angle that fits.
            let mut poses = [spot.pose; 2];
            let spot = loop {
                if let Some(spot) = poses.iter().find_map(|&pose| self.swapped(spot, pose, nudge)) {
                    break spot;
                }
                poses = [0, 1].map(|side| self.course.sheet.poses[poses[side] as usize].neighbours[side]);
            };
            self.put(piece, spot);
        }
        self.chain.least_overlap = u64::MAX;
    }
}

/// Advances `chain` by the course's budget of work. `None` if that stops being `wanted`.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn run(course: &Course, mut chain: Chain, wanted: &dyn Fn() -> bool) -> Option<Chain> {
    let (count, board, spots) =
        (chain.spots.len(), course.proportions.board(chain.side), chain.spots.clone());
    let (overlaps, totals) = (vec![0; count * count], vec![0; count]);
    let mut lap = Lap {
        course,
        chain: &mut chain,
        board,
        placed: vec![],
        overlaps,
        weights: (0..count * count)
            .map(|pair| if pair % (count + 1) == 0 { 0 } else { LEAST_WEIGHT })
            .collect(),
        totals,
        profile: Profile::new(board),
        work: 0,
    };
    lap.placed = spots.iter().map(|&spot| lap.placed(spot)).collect();
    for (piece, &spot) in spots.iter().enumerate() {
        lap.put(piece, spot);
    }
    let mut queue: Vec<usize> = Vec::new();
    loop {
        let overlap: u64 = lap.totals.iter().map(|&cells| u64::from(cells)).sum();
        lap.chain.least_overlap = lap.chain.least_overlap.min(overlap);
        if overlap == 0 {
            lap.chain.best_side = lap.chain.side;
            lap.chain.best = lap.placed.iter().map(|placed| placed.spot).collect();
            if lap.chain.side <= course.least_side {
                break;
            }
            lap.shrink();
            continue;
        }
        if lap.work >= course.work {
            break;
        }
        if !wanted() {
            return None;
        }
        queue.extend((0..course.sheet.pieces.len()).filter(|&piece| lap.totals[piece] > 0));
        while !queue.is_empty() {
            let piece = queue.swap_remove(lap.chain.random.below(queue.len() as u32) as usize);
            if lap.totals[piece] > 0 {
                lap.improve(piece);
            }
        }
        lap.reweigh();
    }
    lap.chain.spots = lap.placed.iter().map(|placed| placed.spot).collect();
    Some(chain)
}
