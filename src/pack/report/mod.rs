//! What a pack reached, and what the user should know about it.

mod before;
mod figures;
mod offsets;
pub mod overlaps;
mod scale;
mod warnings;

pub use self::before::Before;
pub use self::offsets::offset_into_filled_tile;
use crate::message::Message;

/// The figures and warnings of one pack.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct Report {
    /// The share of the tiles in use that the packed islands cover, from 0 to 1.
    pub coverage: f64,
    /// The same before the pack, for the tiles that the islands were in. It is an estimate.
    pub coverage_before: f64,
    /// How many islands were packed, pinned ones included.
    pub islands: usize,
    /// How many stacks moved as one.
    pub stacks: usize,
    /// How many islands stayed because of a pin.
    pub pinned_islands: usize,
    /// How many islands have other UVs than before.
    pub moved_islands: usize,
    /// How many of the input's islands were cut. `islands` counts their parts.
    pub cut_islands: usize,
    /// The share by which cuts have lengthened all outlines.
    pub new_seams: f64,
    /// The UDIM numbers of the tiles that were filled.
    pub tiles: Vec<u32>,
    /// Pixels for each metre, over all islands. It needs positions.
    pub texel_density: Option<f64>,
    /// The same before the pack. In an update, that of the islands that stay.
    pub texel_density_before: Option<f64>,
    /// The margin that was kept, which mip levels and compression blocks may have raised.
    pub margin_px: f64,
    /// The border that was kept.
    pub border_px: f64,
    /// At a fixed scale, with nothing to pack around: the smallest texture of the same shape that holds
    /// the islands at the same density. Its longer side is a power of two.
    pub smallest_texture_size: Option<[u32; 2]>,
    /// In order of name. Ungrouped islands have none.
    pub groups: Vec<GroupReport>,
    /// "CPU" or "CUDA".
    pub device: &'static str,
    /// The GPU's name, if one did the work.
    pub gpu: Option<String>,
    /// With [`Effort::Max`](crate::Effort::Max), the width of the search and the rounds that it finished.
    /// As options, they make the same layout again.
    pub attempts: u32,
    pub rounds: u32,
    /// The time that the whole call took.
    pub seconds: f64,
    /// The width and height that were packed for, in pixels. Of texture sets, the largest.
    pub texture_size: [u32; 2],
    /// The factor by which every island grew. Where they grew unlike, that of their whole area.
    pub scale: f64,
    /// The least distance between two islands, measured on the new UVs. One island has none.
    pub least_gap_px: Option<f64>,
    /// Whether the UVs are unchanged, because they met every setting and the search found no better.
    pub kept_input: bool,
    /// The island that spans the texture and so keeps the others small, if there is one.
    pub capping_island: Option<usize>,
    /// How many islands lie partly on themselves.
    pub folded_islands: usize,
    /// How many islands are only lines or a point.
    pub zero_area_islands: usize,
    /// How many packed triangles are only a line or a point.
    pub zero_area_triangles: usize,
    /// Sentences for the user.
    pub warnings: Vec<String>,
    /// The same warnings as data, in the same order.
    pub messages: Vec<Message>,
}

/// The figures of one group. They mean what those of the whole [`Report`] do.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct GroupReport {
    pub name: String,
    pub islands: usize,
    pub tiles: Vec<u32>,
    pub texture_size: [u32; 2],
    pub coverage: f64,
    pub scale: f64,
    pub texel_density: Option<f64>,
}
