//! Skerry packs UV islands into a texture by shape, with margins that are exact in pixels.
//!
//! ```
//! let uv = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [2.0, 0.0], [3.0, 0.0], [2.0, 1.0]];
//! let triangles = [[0, 1, 2], [3, 4, 5]];
//! let mut options = skerry::Options::default();
//! options.effort = skerry::Effort::Fast;
//! options.margin_px = 4.0;
//!
//! let packed = skerry::pack(&[skerry::Mesh::new(&uv, &triangles)], &options)?;
//! assert_eq!(packed.report.islands, 2);
//! assert!(packed.report.least_gap_px >= Some(4.0));
//! # Ok::<(), skerry::Error>(())
//! ```

mod apply;
mod assembly;
mod boxes;
mod buckets;
mod canvas;
#[cfg(feature = "python")]
mod carry;
#[cfg(feature = "python")]
mod check;
mod error;
mod geometry;
mod groups;
#[cfg(any(test, feature = "python"))]
mod guard;
mod input;
mod islands;
mod limits;
mod mesh;
mod model;
mod options;
mod pack;
mod pieces;
#[cfg(feature = "python")]
mod python;
mod random;
mod rect;
mod report;
mod room;
mod run;
mod shape;
mod solve;
mod space;
mod stacks;
mod task;
mod udim;
mod verify;
mod watch;

pub use error::Error;
pub use mesh::{Group, Mesh};
pub use options::{
    Avoid, Device, Effort, GroupBy, GroupLayout, Mode, Options, Orient, Rotation, ScaleMode, Stacks,
    StripMethod,
};
pub use pack::{Packed, pack};
pub use rect::{SpritePacker, StripPacking, pack_strip};
pub use report::{GroupReport, Report};
