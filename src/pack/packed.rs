//! What a pack returns.

use super::report::Report;
use crate::prepare::cuts::Split;
use crate::prepare::islands::UNSELECTED;

/// The result of [`pack`](crate::pack()).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Packed {
    /// For each mesh, the UV of each corner. Corners of no packed island keep their bits.
    pub uv: Vec<Vec<[f32; 2]>>,
    /// For each mesh, the island of each triangle: an index of `transforms`, or [`Packed::UNSELECTED`].
    pub islands: Vec<Vec<u32>>,
    /// For each island, the two rows of the matrix that takes an old `[u, v, 1]` to the new UV.
    pub transforms: Vec<[[f64; 3]; 2]>,
    /// For each mesh, its new corners, if a cut ran between triangles that shared some. They follow the
    /// others in `uv`.
    pub splits: Vec<Option<Split>>,
    /// Figures and warnings.
    pub report: Report,
    /// For each island, its index of the report's groups, if there are any.
    pub(crate) groups: Vec<u32>,
}

impl Packed {
    /// Stands in `islands` for a triangle whose island was not selected.
    pub const UNSELECTED: u32 = UNSELECTED;
}
