//! Which angles of a piece are worth drawing.

use glam::DVec2;

use crate::geometry::{QUARTER_TURNS, degrees_of, levelling_turn, mirror_if, smallest_box_turn, turn_by};
use crate::problem::{Piece, Turns};

/// Two angles nearer than this many degrees give nearly the same footprint.
const DISTINCT_DEGREES: f64 = 0.7;
/// Hull edges that are laid level, longest first.
const LEVEL_EDGES: usize = 3;

/// An angle below a quarter turn, and a bit for each allowed number of quarter turns on top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angle {
    pub turn: DVec2,
    pub quarters: u8,
    /// The piece is mirrored before it is turned.
    pub mirrored: bool,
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
pub struct Spread {
    /// Up to this many in each quarter turn, the most promising first. Without it, whole quarter turns.
    pub fan: Option<usize>,
    /// Whether the mirror image is drawn as well.
    pub flips: bool,
}

pub fn angles(piece: &Piece, turns: Turns, spread: Spread) -> Vec<Angle> {
    let turns = piece.allowed(turns);
    let plain = of_hull(&piece.hull, turns, spread.fan, false);
    if !spread.flips || piece.locked || piece.keeps_winding {
        return plain;
    }
    let image: Vec<DVec2> = piece.hull.iter().rev().map(|&point| mirror_if(true, point)).collect();
    let mirrored = of_hull(&image, turns, spread.fan, true);
    // In turn, so that the most promising of both come first.
    let both = |index: usize| [plain.get(index), mirrored.get(index)];
    (0..plain.len().max(mirrored.len())).flat_map(both).flatten().copied().collect()
}

fn of_hull(hull: &[DVec2], turns: Turns, fan: Option<usize>, mirrored: bool) -> Vec<Angle> {
    let Some(count) = fan else {
        let quarters =
            (0..4u8).filter(|&quarter| turns.allows(90.0 * f64::from(quarter))).map(|quarter| 1 << quarter);
        return vec![Angle { turn: DVec2::X, quarters: quarters.sum(), mirrored }];
    };
    let straight = degrees_of(smallest_box_turn(hull));
    let mut edges: Vec<DVec2> =
        hull.iter().zip(hull.iter().cycle().skip(1)).map(|(&from, &to)| to - from).collect();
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
    found
        .into_iter()
        .map(|(degrees, quarters)| Angle { turn: turn_by(degrees), quarters, mirrored })
        .collect()
}
