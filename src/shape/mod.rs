//! Packing by shape.

mod backend;
mod context;
mod footprints;
mod grid;
mod insert;
mod items;
mod packer;
mod partial;
mod search;
mod squeeze;

#[cfg(feature = "python")]
pub use self::backend::cuda::gpu_name;
pub use self::packer::ShapePacker;
