//! Packs pieces by their upright boxes, at the largest scale found.
//!
//! A *slot* is a piece's box at some scale, with one margin added to each of its two sizes. The
//! *room* is the frame inside its border, with one margin added likewise. Slots that do not
//! overlap inside the room keep both the margin and the border.

mod poses;
mod shelves;
#[cfg(test)]
mod tests;

pub use shelves::start;
