//! The turns worth trying for each piece, and the boxes that they give.

use glam::{DVec2, Vec2Swizzles};

use crate::geometry::{degrees_of, smallest_box_turn, turn_by};
use crate::model::{Frame, Piece, Placement, Problem, Turns};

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
        Placement { turn: self.turn, offset: corner + frame.border - self.min * scale }
    }
}

/// Ways to turn all the pieces: lying and standing if that is allowed, as given and straightened.
pub fn pose_sets(problem: &Problem) -> Vec<Vec<Pose>> {
    let Problem { pieces, turns, .. } = *problem;
    let given: Vec<Pose> = pieces.iter().map(|piece| Pose::new(piece, DVec2::X)).collect();
    let mut sets = Vec::new();
    let only_quarters = matches!(turns, Turns::Step(step) if step % 90.0 == 0.0);
    if !only_quarters {
        let straight: Vec<_> =
            pieces.iter().zip(&given).map(|(piece, &pose)| straightened(piece, pose, turns)).collect();
        if !turns.allows(90.0) || straight.iter().any(|pair| pair[0].turn != DVec2::X) {
            sets.extend(lying_and_standing(straight.into_iter()));
        }
    }
    if turns.allows(90.0) {
        sets.extend(lying_and_standing(given.iter().map(|&pose| [pose, pose.quarter_turned()])));
    } else if turns.allows(270.0) {
        let turned = pieces.iter().map(|piece| Pose::new(piece, DVec2::NEG_Y));
        sets.extend(lying_and_standing(given.into_iter().zip(turned).map(Into::into)));
    } else {
        sets.push(given);
    }
    sets
}

/// The allowed poses nearest to the smallest box, one along it and one across.
fn straightened(piece: &Piece, given: Pose, turns: Turns) -> [Pose; 2] {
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
fn lying_and_standing(pairs: impl Iterator<Item = [Pose; 2]>) -> [Vec<Pose>; 2] {
    let (lying, standing) = pairs
        .map(|[first, second]| {
            (
                if second.size.y < first.size.y { second } else { first },
                if second.size.x < first.size.x { second } else { first },
            )
        })
        .unzip();
    [lying, standing]
}

/// No larger scale fits: one box would leave the frame, or the slots would outgrow the room's area.
/// It is 1 if every box is a point.
pub fn scale_limit(sizes: impl Iterator<Item = DVec2>, room: DVec2, margin: f64) -> f64 {
    let (mut largest, mut area, mut sides, mut count) = (DVec2::ZERO, 0.0, 0.0, 0.0);
    for size in sizes {
        largest = largest.max(size);
        area += size.element_product();
        sides += size.element_sum() * margin;
        count += 1.0;
    }
    if largest == DVec2::ZERO {
        return 1.0;
    }
    let spare = (room.element_product() - count * margin * margin).max(0.0);
    let by_area = 2.0 * spare / (sides + (sides * sides + 4.0 * area * spare).sqrt());
    by_area.min((room.x - margin) / largest.x).min((room.y - margin) / largest.y)
}
