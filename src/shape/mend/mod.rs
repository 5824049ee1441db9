//! Fits a few pieces into a finished layout at its scale, and moves as little else as it can.
//!
//! ```text
//! poses, state:  the pieces' footprints, and where on the floors each one is
//! seek, sweep:   a vacancy for a loose piece, or else the place where least is in its way
//! search:        chains in which each piece pushes out others, until none is left loose
//! ```

mod poses;
mod search;
mod seek;
mod state;
mod sweep;
#[cfg(test)]
mod tests;

use glam::DVec2;

use self::poses::{Drawings, Grid};
use crate::bin_packer::Budget;
use crate::geometry::Outline;
use crate::problem::{Frame, Piece, Placement, Turns};
use crate::stop::Stop;

/// The share of the work that is done on the first grid, where there is a finer one.
const FIRST_SHARE: f64 = 0.015;

/// A piece of the layout, or one that is to join it.
#[derive(Clone)]
pub struct Tenant<'a> {
    pub piece: &'a Piece,
    /// The bins that it may move to.
    pub bins: &'a [usize],
    /// Where its origin lies now. It is placed near there if it can be.
    pub bin: usize,
    pub offset: DVec2,
    /// Whether it could stay there, if the tenants that it `clashes` with did not.
    pub has_home: bool,
    pub clashes: &'a [u32],
    /// It is loose at the start. No two of the others clash.
    pub is_loose: bool,
}

/// Bins of one frame, and all that lies in them. Lengths are in pixels.
#[derive(Clone, Copy)]
pub struct Mending<'a> {
    pub tenants: &'a [Tenant<'a>],
    pub frame: Frame,
    /// For each bin, what never moves.
    pub obstacles: &'a [&'a [Outline]],
    /// Where some pixel's corner is in the frame.
    pub pixel_corner: DVec2,
    /// Moves must be by whole pixels, and may leave exactly the margin.
    pub whole_pixels: bool,
    pub turns: Turns,
    pub flips: bool,
    pub stop: Stop<'a>,
}

/// For each tenant that moves, its bin and its placement.
pub type Moves = Vec<Option<(usize, Placement)>>;

/// The largest loose tenant that found no vacancy, and those under its cheapest place.
#[derive(Debug)]
pub struct Stuck {
    pub tenant: usize,
    pub in_the_way: Vec<usize>,
}

impl Mending<'_> {
    /// The first grid moves pieces by whole pixels where it can, which keeps their paint sharp. A tight
    /// layout needs the finer one, since every piece that moves loses part of a cell.
    pub fn solve(&self, budget: Budget) -> Result<Moves, Stuck> {
        let grid = Grid::of(self);
        let on = |grid: Grid, share: f64| {
            search::run(&Drawings::new(self, grid), Budget { share: share * budget.share, ..budget })
        };
        match grid.finer(self) {
            Some(finer) => on(grid, FIRST_SHARE).or_else(|_| on(finer, 1.0)),
            None => on(grid, 1.0),
        }
    }
}
