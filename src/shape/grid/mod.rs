//! The work done on a grid of cells. Each step has a twin of the same name in `kernels/`.
//!
//! Nothing here knows of pixels, scales or margins. Everything after rasterising is in integers.

pub mod attempt;
pub mod board;
pub mod chain;
pub mod footprint;
pub mod overlap;
pub mod raster;
pub mod repair;
pub mod score;
pub mod sheet;
#[cfg(test)]
pub mod tests;
