//! The seam between the modes and the steps around them.

use std::any::Any;

use crate::error::Result;
use crate::options::Effort;
use crate::problem::{Layout, Piece, Placement, Problem};

/// One mode's answers for one bin. Stacks, groups, tiles and fixed scales are steps over these.
pub trait BinPacker: Sync {
    /// All pieces at the largest scale found, from scratch. `None` if the margins alone overflow the bin.
    /// Among obstacles, the problem must have a valid layout to start from, which is the one to beat.
    fn fit(
        &self,
        problem: &Problem,
        budget: Budget,
        listener: Option<&dyn Listener>,
    ) -> Result<Option<Fitted>>;

    /// A placement at `scale` for each piece that finds room among the obstacles.
    fn place(&self, problem: &Problem, scale: f64, budget: Budget) -> Result<Vec<Option<Placement>>>;

    /// The problem's starting layout at the smaller `scale`, if its arrangement can be kept.
    fn lower(&self, problem: &Problem, scale: f64, budget: Budget) -> Result<Option<Layout>>;

    /// The problem's starting layout at the largest scale that sliding allows. It may start with gaps
    /// that are too narrow. A `softness` above 1 lets pieces move further.
    fn grow(&self, problem: &Problem, budget: Budget, softness: f64) -> Option<Layout>;

    /// One more round of a search that goes on from the problem's starting layout, and a better layout if
    /// it finds one. `memory` starts empty, and is for the same pieces in the same bin each time.
    fn improve(&self, _: &Problem, _: Budget, _width: u32, _: &mut Memory) -> Result<Option<Layout>> {
        Ok(None)
    }

    /// As [`Self::fit`] from scratch, but each group stays together. `groups` has a number for each piece,
    /// from 0. `None` if the mode has no way to do that, or found none.
    fn gather(&self, _: &Problem, _groups: &[usize], _: Budget) -> Result<Option<Layout>> {
        Ok(None)
    }

    /// What a piece takes at scale 1, without its margin.
    fn area(&self, piece: &Piece) -> f64;

    /// Above this, more effort finds nothing more.
    fn greatest_effort(&self) -> Effort;

    /// The grains that are worth a full effort each, where a quick `place` leaves pieces out.
    fn grains(&self) -> &[Grain];

    /// How near a search over `place` should come to a scale that failed, as a share of it.
    fn scale_tolerance(&self, effort: Effort) -> f64;

    /// A quicker packer, of the pieces' boxes, unless this is one.
    fn box_packer(&self) -> Option<&dyn BinPacker>;

    /// What a GPU has had to do with the answers so far.
    fn gpu_use(&self) -> GpuUse {
        GpuUse::default()
    }
}

/// What a packer keeps from one round to the next.
pub type Memory = Option<Box<dyn Any + Send>>;

/// How much work one search may do.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// At most [`Effort::Best`]. The rounds beyond that are counted apart.
    pub effort: Effort,
    /// Of that effort's work, where many searches make one layout.
    pub share: f64,
    pub seed: u64,
    pub grain: Grain,
}

impl Budget {
    pub fn new(effort: Effort, share: f64, seed: u64) -> Self {
        Self { effort: effort.min(Effort::Best), share, seed, grain: Grain::Usual }
    }
}

/// How finely `place` looks for room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grain {
    Usual,
    /// For a piece that only just fits its hole.
    Finest,
}

pub struct Fitted {
    pub layout: Layout,
    pub shortfall: Option<Shortfall>,
}

/// Why a layout is poorer than the user would expect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortfall {
    /// The user's own limits on the search left it no better than plain rows.
    TooRestricted,
    /// The chosen method had no room for the margins, so these are plain rows.
    InRows,
    FarBelowRows,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuUse {
    /// The GPU's name, if the layout rests on any of its work.
    pub name: Option<String>,
    /// Why its answers were thrown away, if they were.
    pub failure: Option<String>,
}

/// Follows a search.
pub trait Listener: Sync {
    /// The shares of the work that are done now, and that will be when the present stage ends.
    fn stage(&self, done: f64, next: f64);
    fn better(&self, layout: &Layout);
}
