//! Packers of upright boxes with whole-number sizes.
//!
//! A size is `[width, height]`, and a position is the `[x, y]` of the corner with the least of both.

mod best;
mod ffdh;
mod free_list;
mod item;
pub(crate) mod max_tree;
mod nfdh;
mod sas;
pub(crate) mod search;
pub(crate) mod skyline;
mod sleator;
mod split;
mod sprite;
mod stock;
mod strip;
#[cfg(test)]
mod tests;

pub use sprite::SpritePacker;
pub use strip::{StripPacking, pack_strip};

use crate::error::{Error, Result};
use crate::limits::BOX_SIDE;

pub(crate) type Size = [u32; 2];

pub(crate) fn area([width, height]: Size) -> u128 {
    u128::from(u64::from(width) * u64::from(height))
}

/// Checks a length that a caller gave. `name` says which one it is.
fn check_side(side: u32, name: impl FnOnce() -> String) -> Result<()> {
    if (1..=BOX_SIDE).contains(&side) {
        Ok(())
    } else {
        Err(Error::InvalidSide { name: name(), value: side.to_string() })
    }
}
