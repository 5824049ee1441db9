//! What every step of a search shares.

use super::backend::Engine;
use super::grid::attempt::Rules;
use super::grid::score::Terms;
use crate::bin_packer::Budget;
use crate::options::{Effort, Options};
use crate::problem::Problem;

/// Positions scored for each pose. Few poses have more corners than this.
const CANDIDATES: u32 = 8;
/// In sixteenths of a piece's size. More finds snugger positions, and takes longer.
const HEADROOM: i32 = 16;
/// A weight of 1, as a whole number.
const UNIT_WEIGHT: f64 = 1024.0;

pub struct Context<'a> {
    pub problem: &'a Problem<'a>,
    pub options: &'a Options,
    pub engine: &'a Engine<'a>,
    pub budget: Budget,
}

/// A control's value, or `usual` where the effort is left to choose.
pub fn chosen(control: u32, usual: u32) -> u32 {
    if control == 0 { usual } else { control }
}

impl Context<'_> {
    /// The attempts that the user chose for each round, or 0. At the greatest effort they are its width instead.
    pub fn attempts(&self) -> u32 {
        if self.options.effort == Effort::Max { 0 } else { self.options.attempts }
    }

    pub fn rules(&self) -> Rules {
        let options = self.options;
        let whole = |weight: f64| (weight * UNIT_WEIGHT).round() as i32;
        Rules {
            weights: Terms {
                area: whole(options.weight_area),
                waste: whole(options.weight_waste),
                perimeter: whole(options.weight_perimeter),
                contact: whole(options.weight_contact),
            },
            candidates: chosen(options.candidates, CANDIDATES),
            headroom: HEADROOM,
            depth: chosen(options.search_depth, u16::MAX.into()).min(u16::MAX.into()) as i32,
            alignment: options.alignment as i32,
        }
    }
}
