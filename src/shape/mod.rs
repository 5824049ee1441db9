//! Packing by shape.

mod backend;
mod context;
mod floor;
mod footprints;
mod gather;
mod grid;
mod halt;
mod insert;
mod items;
mod mend;
mod packer;
mod partial;
mod search;
mod squeeze;

#[cfg(feature = "python")]
pub use self::backend::gpu_name;
#[cfg(test)]
pub use self::backend::tests::cards;
pub use self::backend::{Card, Engine, first_card};
pub use self::mend::{Mending, Moves, Stuck, Tenant};
pub use self::packer::ShapePacker;
