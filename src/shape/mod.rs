//! Packing by shape.

use crate::error::Result;
use crate::model::{Layout, Problem};
use crate::options::Options;

/// The best layout found, and what found it.
pub struct Found {
    pub layout: Layout,
    /// The GPU's name, if one did the work.
    pub gpu: Option<String>,
}

/// Searches for a layout at a larger scale than the valid layout `start`, which is kept otherwise.
pub fn pack(_problem: &Problem, _options: &Options, start: Layout) -> Result<Found> {
    Ok(Found { layout: start, gpu: None })
}
