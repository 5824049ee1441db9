//! Puts pieces into the room that a layout has left, at its scale.

pub mod dust;
pub mod fill;
pub mod pass;
pub mod sample;
