//! The largest job that Skerry accepts. Anything larger is refused before memory is spent on it.

/// In all meshes together. Three edges for each must be numbered in 32 bits.
pub const TRIANGLES: usize = 50_000_000;
/// In all meshes together. It also bounds the vertices of a mesh.
pub const CORNERS: usize = 3 * TRIANGLES;
pub const ISLANDS: usize = 5_000_000;
/// On either side. A float32 UV still resolves 1/500 of a pixel here.
pub const TEXTURE_PX: u32 = 32_768;
/// UDIM numbers run along rows of ten tiles. Blender's images have none above the last.
pub const FIRST_TILE: u32 = 1001;
pub const LAST_TILE: u32 = 2000;
pub const TILE_COLUMNS: u32 = 10;
pub const TILES: u32 = LAST_TILE - FIRST_TILE + 1;
/// The least and the greatest weight of an island.
pub const WEIGHTS: std::ops::RangeInclusive<f32> = 0.01..=100.0;
/// In one strip.
pub const BOXES: usize = 10_000_000;
/// Of a box, a strip or a sprite atlas. Two sides must add up within 32 bits.
pub const BOX_SIDE: u32 = i32::MAX as u32;
/// Of the search at the greatest effort.
pub const ROUNDS: u32 = 1_000_000;
/// Lengths in a finished layout may be short by this share of the texture's longer side. Six decimals, as
/// in an OBJ file, move two points apart by up to 1.42e-6.
pub const SLACK: f64 = 2e-6;

pub fn slack_px(size_px: glam::DVec2) -> f64 {
    SLACK * size_px.max_element()
}
