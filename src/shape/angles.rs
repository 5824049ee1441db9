//! Which angles of a piece are worth drawing.

use glam::DVec2;

use crate::geometry::{QUARTER_TURNS, degrees_of, levelling_turn, smallest_box_turn, turn_by};
use crate::model::{Piece, Turns};

/// Two angles nearer than this many degrees give nearly the same footprint.
const DISTINCT_DEGREES: f64 = 0.7;
/// Hull edges that are laid level, longest first.
const LEVEL_EDGES: usize = 3;

/// An angle below a quarter turn, and a bit for each allowed number of quarter turns on top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angle {
    pub turn: DVec2,
    pub quarters: u8,
}

impl Angle {
    /// By rising quarter turn.
    pub fn turns(self) -> impl Iterator<Item = DVec2> {
        (0..4)
            .filter(move |quarter| self.quarters >> quarter & 1 == 1)
            .map(move |quarter| QUARTER_TURNS[quarter].rotate(self.turn))
    }
}

/// Which allowed angles to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// Those that are whole quarter turns.
    Upright,
    /// Up to this many in each quarter turn, the most promising first.
    Fan(usize),
}

pub fn angles(piece: &Piece, turns: Turns, spread: Spread) -> Vec<Angle> {
    let Spread::Fan(count) = spread else {
        let quarters =
            (0..4u8).filter(|&quarter| turns.allows(90.0 * f64::from(quarter))).map(|quarter| 1 << quarter);
        return vec![Angle { turn: DVec2::X, quarters: quarters.sum() }];
    };
    let straight = degrees_of(smallest_box_turn(&piece.hull));
    let mut edges: Vec<DVec2> =
        piece.hull.iter().zip(piece.hull.iter().cycle().skip(1)).map(|(&from, &to)| to - from).collect();
    edges.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let level = edges.iter().take(LEVEL_EDGES.min(count / 2)).map(|&edge| degrees_of(levelling_turn(edge)));
    // Bit-reversed, so that any first few are spread evenly.
    let even = (1..4 * count as u32)
        .map(|index| straight + 90.0 * f64::from(index.reverse_bits()) / 4_294_967_296.0);

    let mut found: Vec<(f64, u8)> = Vec::new();
    let mut wishes: Vec<f64> = Vec::new();
    for wish in std::iter::once(straight).chain(level).chain(even) {
        let apart = |other: &f64| 45.0 - ((wish - other).rem_euclid(90.0) - 45.0).abs();
        if wishes.len() == count || wishes.iter().any(|other| apart(other) < DISTINCT_DEGREES) {
            continue;
        }
        wishes.push(wish);
        for quarter in 0..4 {
            let degrees = turns.nearest(wish + 90.0 * f64::from(quarter));
            let quarters = ((degrees + 1e-6) / 90.0).floor();
            let (base, bit) = (degrees - 90.0 * quarters, 1 << quarters as u8);
            match found.iter_mut().find(|(known, _)| (known - base).abs() < 1e-6) {
                Some((_, bits)) => *bits |= bit,
                None => found.push((base, bit)),
            }
        }
    }
    found.into_iter().map(|(degrees, quarters)| Angle { turn: turn_by(degrees), quarters }).collect()
}
