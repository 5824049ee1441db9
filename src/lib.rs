//! Skerry packs UV islands into a texture.

pub mod boxes;
pub mod error;
pub mod geometry;
pub mod model;
pub mod options;
pub mod random;
pub mod rect;
pub mod shape;
