//! Plane geometry and spatial indexes, which know nothing of meshes or packing.

mod bounds;
pub mod buckets;
mod hull;
mod outline;
mod rings;
pub mod runs;
pub mod sets;
pub mod slant;
pub mod tree;
mod turns;
pub mod udim;

pub use self::bounds::Bounds;
pub use self::hull::{convex_hull, smallest_box_turn};
pub use self::outline::Outline;
pub use self::rings::{orientation, perimeter, signed_area};
pub use self::turns::{QUARTER_TURNS, degrees_of, levelling_turn, mirror_if, turn_by};
