//! The turns worth trying for each piece, and the boxes that they give.

use glam::{DVec2, Vec2Swizzles};

use crate::geometry::{degrees_of, smallest_box_turn, turn_by};
use crate::problem::{Frame, Piece, Placement, Problem, Turns};

/// Straightening must save this share of a box's area, so that noise turns nothing.
const LEAST_SAVING: f64 = 1e-6;

/// A piece's box at one turn and scale 1.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub turn: DVec2,
    pub min: DVec2,
    pub size: DVec2,
}

impl Pose {
    fn new(piece: &Piece, turn: DVec2) -> Self {
        let bounds = piece.bounds(turn);
        Self { turn, min: bounds.min, size: bounds.size() }
    }

    fn quarter_turned(self) -> Self {
        Self {
            turn: self.turn.perp(),
            min: DVec2::new(-self.min.y - self.size.y, self.min.x),
            size: self.size.yx(),
        }
    }

    fn area(&self) -> f64 {
        self.size.element_product()
    }

    /// Puts the piece's slot at `corner` of the room.
    pub fn place(&self, frame: &Frame, scale: f64, corner: DVec2) -> Placement {
        Placement::new(self.turn, corner + frame.border - self.min * scale)
    }
}

/// A pose for every piece in each *stance*: lying and then standing, or the only one allowed.
pub type Stances = Vec<Vec<Pose>>;

/// Every piece at the angle that it has.
pub fn as_given(pieces: &[Piece]) -> Vec<Pose> {
    pieces.iter().map(|piece| Pose::new(piece, DVec2::X)).collect()
}

/// The stances of the pieces as given, and straightened if that is allowed and changes any.
pub fn ways_to_turn(problem: &Problem) -> Vec<Stances> {
    let Problem { pieces, turns, .. } = *problem;
    let given = as_given(pieces);
    let only_quarters = matches!(turns, Turns::Step(step) if step % 90.0 == 0.0);
    let straight = (!only_quarters)
        .then(|| {
            pieces
                .iter()
                .zip(&given)
                .map(|(piece, &pose)| straightened(piece, pose, turns))
                .collect::<Vec<_>>()
        })
        .filter(|pairs| !turns.allows(90.0) || pairs.iter().any(|pair| pair[0].turn != DVec2::X))
        .map(|pairs| lying_and_standing(pairs.into_iter()));
    let upright = if turns.allows(90.0) {
        lying_and_standing(
            pieces
                .iter()
                .zip(given)
                .map(|(piece, pose)| [pose, if piece.locked { pose } else { pose.quarter_turned() }]),
        )
    } else if turns.allows(270.0) {
        let turned =
            pieces.iter().map(|piece| Pose::new(piece, if piece.locked { DVec2::X } else { DVec2::NEG_Y }));
        lying_and_standing(given.into_iter().zip(turned).map(Into::into))
    } else {
        vec![given]
    };
    std::iter::once(upright).chain(straight).collect()
}

/// The allowed poses nearest to the smallest box, one along it and one across.
fn straightened(piece: &Piece, given: Pose, turns: Turns) -> [Pose; 2] {
    if piece.locked {
        return [given; 2];
    }
    let smaller =
        |old: Pose, new: Pose| if new.area() < old.area() * (1.0 - LEAST_SAVING) { new } else { old };
    let ideal = smallest_box_turn(&piece.hull);
    let nearest = |extra: f64| Pose::new(piece, turn_by(turns.nearest(degrees_of(ideal) + extra)));
    let along = match turns {
        Turns::Free => smaller(given, Pose::new(piece, ideal)),
        Turns::Step(step) if 90.0 % step == 0.0 => smaller(given, nearest(0.0)),
        Turns::Step(_) => {
            return [0.0, 90.0].map(|extra| smaller(nearest(extra), nearest(extra + 180.0)));
        }
    };
    [along, along.quarter_turned()]
}

/// Parts each pair into its flatter and its taller pose. A square keeps the first in both.
fn lying_and_standing(pairs: impl Iterator<Item = [Pose; 2]>) -> Stances {
    let (lying, standing) = pairs
        .map(|[first, second]| {
            (
                if second.size.y < first.size.y { second } else { first },
                if second.size.x < first.size.x { second } else { first },
            )
        })
        .unzip();
    vec![lying, standing]
}
