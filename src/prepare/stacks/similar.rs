//! Finds pieces of one shape and size, wherever they lie and however they are meshed.

use std::cell::OnceCell;
use std::f64::consts::{FRAC_2_PI, TAU};

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::pool::{Measures, Pool, Verdict};
use super::region::Region;
use super::{AREA_DOUBT, by_class, root_areas, size_of};
use crate::geometry::{Bounds, QUARTER_TURNS, degrees_of, mirror_if, perimeter, turn_by};
use crate::problem::{Piece, Placement, Turns};
use crate::stop::Stop;

/// The least tolerance. Copies of a small island differ by up to this share once stored as float32.
const ROUNDING_SHARE: f64 = 1e-4;
/// A fit within this share is looked for first, so that a nearly symmetric copy lands the right way round.
const EXACT_SHARE: f64 = 1e-3;
/// How far a shape's middle can move for each pixel that its outline does: 4/π, rounded up.
const MIDDLE_DOUBT: f64 = 1.3;
/// Corners tried as the twin of a piece's farthest. Only a round piece has so many.
const MOST_CORNERS: usize = 512;
/// Comparing two outlines at one turn costs about as much as this many comparisons of their measures.
const OUTLINE_COST: usize = 8;

/// The stacks of two or more pieces of one class, shape and size. Pieces without area are in none.
///
/// Each placement, at scale 1, lays its piece on the stack's first. It turns as `turns` allows and mirrors
/// only if `flips`, and does neither to a locked piece. `tolerance` is a share of a piece's size.
/// Once `stop` is due, the pieces that are left stay apart.
pub fn similar(
    pieces: &[Piece],
    classes: &[u32],
    turns: Turns,
    flips: bool,
    tolerance: f64,
    stop: Stop,
) -> Vec<Vec<(usize, Placement)>> {
    // The stack is turned again when it is packed. The sum is only allowed if the steps close the circle.
    let turns = match turns {
        Turns::Step(step) if ((360.0 / step).round() * step - 360.0).abs() > 1e-4 => Turns::Step(360.0),
        _ => turns,
    };
    let quarters = (0..4u8).filter(|&quarter| turns.allows(90.0 * f64::from(quarter)));
    let quarters = quarters.map(|quarter| QUARTER_TURNS[usize::from(quarter)]).collect();
    let matcher = Matcher { turns, quarters, flips, tolerance: tolerance.max(ROUNDING_SHARE) };
    let with_area = (0..pieces.len()).filter(|&piece| pieces[piece].area > 0.0);
    let classes = by_class(with_area, |piece| classes[piece]);
    let mut stacks: Vec<_> =
        classes.into_par_iter().flat_map_iter(|class| matcher.stacks(pieces, class, stop)).collect();
    stacks.sort_unstable_by_key(|stack| stack[0].0);
    stacks
}

/// A piece, and what does not change when it is turned.
struct Shape<'a> {
    piece: &'a Piece,
    size: f64,
    bounds: Bounds,
    /// The Steiner point of the hull. Unlike a centroid, it moves hardly more than the outline does.
    middle: DVec2,
    /// From the middle to the farthest corner.
    arm: DVec2,
    region: OnceCell<Region>,
}

impl<'a> Shape<'a> {
    fn of(piece: &'a Piece) -> Self {
        let hull = &piece.hull;
        let corner = |at: usize| hull[at % hull.len()];
        let weighted = (0..hull.len()).map(|at| {
            let (before, after) = (corner(at + 1) - corner(at), corner(at + 2) - corner(at + 1));
            corner(at + 1) * libm::atan2(before.perp_dot(after).abs(), before.dot(after))
        });
        let middle = weighted.sum::<DVec2>() / TAU;
        let arms = hull.iter().map(|&point| point - middle);
        let arm = arms.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        let bounds = piece.bounds(DVec2::X);
        Self { piece, size: size_of(hull, piece.area), bounds, middle, arm, region: OnceCell::new() }
    }

    fn region(&self) -> &Region {
        self.region.get_or_init(|| Region::new(&self.piece.outline, DVec2::ZERO))
    }
}

/// How far a hull's reach swings, `count` times in a full turn: a Fourier term of its support function.
fn lobes(hull: &[DVec2], count: u32) -> f64 {
    let edges = hull.iter().zip(hull.iter().cycle().skip(1)).map(|(&from, &to)| to - from);
    let terms = edges.map(|edge| (1..count).fold(edge, |term, _| edge.normalize_or_zero().rotate(term)));
    terms.sum::<DVec2>().length() / (TAU * f64::from(count * count - 1))
}

struct Matcher {
    turns: Turns,
    /// The quarter turns among them.
    quarters: Vec<DVec2>,
    flips: bool,
    tolerance: f64,
}

impl Matcher {
    fn stacks(&self, pieces: &[Piece], mut class: Vec<usize>, stop: Stop) -> Vec<Vec<(usize, Placement)>> {
        // Others can turn to lie on a locked piece, and it cannot turn to lie on them.
        class.sort_by_key(|&piece| !pieces[piece].locked);
        let mut shapes: Vec<Shape> = class.iter().map(|&piece| Shape::of(&pieces[piece])).collect();
        let mut pool = Pool::new(shapes.iter().map(|shape| self.measures(shape, 0.0, 0.0)).collect());
        let mut stacks = Vec::new();
        for first in (0..class.len()).take_while(|_| !stop.is_due()) {
            if !pool.take(first) {
                continue;
            }
            let in_place = Placement::new(DVec2::X, DVec2::ZERO);
            let mut stack = vec![(class[first], in_place)];
            // Exact copies come first, as the wider search may give up in a crowd of near misses.
            for (share, doubt) in [(ROUNDING_SHARE, 0.0), (self.tolerance, AREA_DOUBT)] {
                let wanted = self.measures(&shapes[first], share * shapes[first].size, doubt);
                pool.take_all(&wanted, |other| {
                    if stop.is_due() {
                        return Verdict::Unlike(usize::MAX);
                    }
                    let mut tries = 0;
                    let placement = self.fit(&shapes[other], &shapes[first], &mut tries);
                    if placement.is_some() {
                        shapes[other].region.take();
                    }
                    stack.extend(placement.map(|placement| (class[other], placement)));
                    if placement.is_some() {
                        Verdict::Alike
                    } else {
                        Verdict::Unlike(1 + OUTLINE_COST * tries)
                    }
                });
            }
            shapes[first].region.take();
            stack[1..].sort_unstable_by_key(|&(piece, _)| piece);
            stacks.extend((stack.len() > 1).then_some(stack));
        }
        stacks
    }

    /// What a shape can measure that lies within `reach` of this one after an allowed turn.
    fn measures(&self, shape: &Shape, reach: f64, area_doubt: f64) -> Measures<9> {
        let piece = shape.piece;
        let sides = shape.bounds.size();
        let sides = match self.turns {
            Turns::Step(180.0 | 360.0) => sides,
            Turns::Step(90.0) => DVec2::new(sides.min_element(), sides.max_element()),
            _ => DVec2::ZERO,
        };
        let about = |value: f64, doubt: f64| [value - doubt * reach, value + doubt * reach];
        Measures([
            root_areas(&piece.outline, piece.area, reach, area_doubt),
            about(perimeter(&piece.hull) / TAU, 1.0),
            about(shape.arm.length(), 1.0 + MIDDLE_DOUBT),
            about(sides.x, 2.0),
            about(sides.y, 2.0),
            about(lobes(&piece.hull, 2), FRAC_2_PI),
            about(lobes(&piece.hull, 3), FRAC_2_PI),
            about(lobes(&piece.hull, 4), FRAC_2_PI),
            about(lobes(&piece.hull, 5), FRAC_2_PI),
        ])
    }

    /// The placement that lays `shape` on `first`. No turn and no mirroring are preferred. It counts
    /// the `tries` that compare the outlines.
    fn fit(&self, shape: &Shape, first: &Shape, tries: &mut usize) -> Option<Placement> {
        let size = shape.size.min(first.size);
        let mirrorings: &[bool] = if self.flips && !shape.piece.locked { &[false, true] } else { &[false] };
        let mut within = |reach: f64| {
            let mut poses = mirrorings.iter().flat_map(|&mirrored| {
                self.turns_to_try(shape, first, mirrored, reach).into_iter().map(move |turn| (turn, mirrored))
            });
            poses.find_map(|(turn, mirrored)| lay(shape, first, turn, mirrored, reach, tries))
        };
        let loose = within(self.tolerance * size)?;
        (self.tolerance > EXACT_SHARE).then(|| within(EXACT_SHARE * size)).flatten().or(Some(loose))
    }

    fn turns_to_try(&self, shape: &Shape, first: &Shape, mirrored: bool, reach: f64) -> Vec<DVec2> {
        if shape.piece.locked {
            return vec![DVec2::X];
        }
        let mut turns = self.quarters.clone();
        if matches!(self.turns, Turns::Step(90.0 | 180.0 | 360.0)) {
            return turns;
        }
        // The farthest corner of the first must meet a corner that is about as far out.
        let length = first.arm.length();
        let arms = shape.piece.hull.iter().map(|&corner| mirror_if(mirrored, corner - shape.middle));
        let mut arms: Vec<(f64, DVec2)> = arms.map(|arm| ((arm.length() - length).abs(), arm)).collect();
        arms.retain(|&(misfit, _)| misfit <= (1.0 + MIDDLE_DOUBT) * reach);
        arms.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, arm) in arms.into_iter().take(MOST_CORNERS) {
            let turn = DVec2::new(arm.dot(first.arm), arm.perp_dot(first.arm)).normalize_or(DVec2::X);
            turns.push(match self.turns {
                Turns::Free => turn,
                Turns::Step(_) => turn_by(self.turns.nearest(degrees_of(turn))),
            });
        }
        turns
    }
}

/// Turns `shape` and centres it on `first`, if their outlines are then within `reach`.
fn lay(
    shape: &Shape,
    first: &Shape,
    turn: DVec2,
    mirrored: bool,
    reach: f64,
    tries: &mut usize,
) -> Option<Placement> {
    let posed = |point: DVec2| turn.rotate(mirror_if(mirrored, point));
    let (own, wanted) = (Bounds::of(shape.piece.hull.iter().map(|&at| posed(at))), first.bounds);
    let offset = wanted.centre() - own.centre();
    let is_centred = (posed(shape.middle) + offset).distance(first.middle) <= MIDDLE_DOUBT * reach;
    let motion = DAffine2::from_cols(posed(DVec2::X), posed(DVec2::Y), offset);
    if !is_centred || (own.size() - wanted.size()).abs().max_element() > 2.0 * reach {
        return None;
    }
    *tries += 1;
    shape.region().agrees(motion, first.region(), reach).then_some(Placement { turn, offset, mirrored })
}
