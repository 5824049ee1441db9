//! Packs pieces by their upright boxes, at the largest scale found or at a given one.
//!
//! A *slot* is a piece's box at some scale, with one margin added to each of its two sizes. The
//! *room* is the frame inside its border, with one margin added likewise. Slots that do not
//! overlap inside the room keep both the margin and the border.

mod demand;
mod filling;
mod free;
mod modes;
mod packer;
mod place;
mod poses;
mod rect_packer;
mod shelves;
#[cfg(test)]
mod tests;
mod tighten;
mod trial;

pub use modes::pack_in_strip;
pub use packer::BoxPacker;
pub use place::largest_free;
pub use shelves::rows;

/// The share of the scale given up to rounding in sums of up to a million lengths.
const ROUNDING: f64 = 1e-10;
