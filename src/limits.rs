//! The largest job that Skerry accepts. Anything larger is refused before memory is spent on it.

use crate::error::{Error, Result};

/// In all meshes together. Three edges for each must be numbered in 32 bits.
pub const TRIANGLES: usize = 50_000_000;
/// In all meshes together. It also bounds the vertices of a mesh.
pub const CORNERS: usize = 3 * TRIANGLES;
pub const ISLANDS: usize = 5_000_000;
/// On either side. A float32 UV still resolves 1/500 of a pixel here.
pub const TEXTURE_PX: u32 = 32_768;
/// In one strip.
pub const BOXES: usize = 10_000_000;
/// Of a box, a strip or a sprite atlas. Two sides must add up within 32 bits.
pub const BOX_SIDE: u32 = i32::MAX as u32;

pub fn check(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}
