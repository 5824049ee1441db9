//! Chooses angles and grids, draws pieces on them, and turns cells back into pixels.

pub mod angles;
pub mod drawn;
pub mod family;
pub mod stage;
