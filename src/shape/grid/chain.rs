//! The state of a repair between laps, and what all repairs of a round share.

use std::sync::Arc;

use glam::IVec2;

use super::overlap::Strips;
use super::sheet::{Sheet, Spot};
use crate::random::Random;

/// The best side of a chain that has solved no board.
pub const UNSOLVED: i32 = i32::MAX;

/// Boards of one shape, named by the cells on their longer side.
#[derive(Clone, Copy, Debug)]
pub struct Proportions {
    /// Each side's share of the longer one, in 65,536ths.
    pub shares: IVec2,
    /// Cells that the shorter side has besides: the half margins that hang over the border.
    pub extra: IVec2,
}

impl Proportions {
    /// `side` must be below 32,768.
    pub fn board(self, side: i32) -> IVec2 {
        (self.shares * side + self.extra) >> 16
    }

    /// The least side whose board holds `size`.
    pub fn side_for(self, size: IVec2) -> i32 {
        ((size.as_dvec2() * 65536.0 - self.extra.as_dvec2()) / self.shares.as_dvec2()).max_element().ceil()
            as i32
    }
}

/// A search that can be paused and resumed.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The smallest board solved so far, and its layout.
    pub best_side: i32,
    pub best: Vec<Spot>,
    /// The board being worked on, and its layout with overlaps. It is the best once it cannot shrink.
    pub side: i32,
    /// One for each piece, and then the walls, which never move. Among walls, a course has only one side.
    pub spots: Vec<Spot>,
    /// The fewest overlapping cells seen on this board.
    pub least_overlap: u64,
    pub random: Random,
}

impl Chain {
    pub fn new(side: i32, spots: Vec<Spot>, random: Random) -> Self {
        Self { best_side: side, best: spots.clone(), side, spots, least_overlap: 0, random }
    }

    /// From spots that may overlap.
    pub fn unsolved(side: i32, spots: Vec<Spot>, random: Random) -> Self {
        Self { best_side: UNSOLVED, least_overlap: u64::MAX, ..Self::new(side, spots, random) }
    }
}

/// What all chains of a round share.
#[derive(Clone)]
pub struct Course {
    pub sheet: Arc<Sheet>,
    pub strips: Arc<Strips>,
    pub proportions: Proportions,
    /// The smallest board on which every piece has a pose.
    pub least_side: i32,
    /// For each chain, in span pairs or their like.
    pub work: u64,
}
