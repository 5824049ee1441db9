//! Runs batches of grid work on a device.

pub mod cuda;
pub mod engine;
