//! Pieces, the bin that they go in, and their layout. All lengths are in texture pixels.

use glam::{DAffine2, DVec2};

use crate::geometry::{Bounds, Outline, convex_hull, mirror_if, perimeter};
use crate::stop::Stop;

/// What moves as one, at scale 1, with the centre of its box at the origin.
#[derive(Clone, Debug)]
pub struct Piece {
    pub outline: Outline,
    pub hull: Vec<DVec2>,
    /// What the outline fills, with folded parts counted once.
    pub area: f64,
    /// It may be neither turned nor mirrored.
    pub locked: bool,
    /// It may be turned, but not mirrored.
    pub keeps_winding: bool,
}

impl Piece {
    pub fn new(outline: Outline, area: f64) -> Self {
        Self { hull: convex_hull(&outline.points), outline, area, locked: false, keeps_winding: false }
    }

    /// Those of `turns` that this piece may take.
    pub fn allowed(&self, turns: Turns) -> Turns {
        if self.locked { Turns::Step(360.0) } else { turns }
    }

    /// Whether it is only a point, which fits at any scale.
    pub fn is_sizeless(&self) -> bool {
        self.hull.len() < 2
    }

    /// The length of its outline over that of its hull.
    pub fn intricacy(&self) -> f64 {
        self.outline.length() / perimeter(&self.hull)
    }

    pub fn placed_bounds(&self, placement: &Placement, scale: f64) -> Bounds {
        Bounds::of(self.hull.iter().map(|&point| placement.apply(scale, point)))
    }

    /// A mirrored one has its inside on the right.
    pub fn placed_outline(&self, placement: &Placement, scale: f64) -> Outline {
        self.outline.mapped(|point| placement.apply(scale, point))
    }

    pub fn bounds(&self, turn: DVec2) -> Bounds {
        Bounds::of_turned(&self.hull, turn)
    }
}

/// The space to fill. The margin is above zero: it includes a hair for rounding to float32.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub size: DVec2,
    pub margin: f64,
    pub border: f64,
}

impl Frame {
    /// The size of the part inside the border.
    pub fn inner(&self) -> DVec2 {
        self.size - 2.0 * self.border
    }

    /// The size of the part open to pieces that are grown by half the margin.
    pub fn extent(&self) -> DVec2 {
        self.inner() + self.margin
    }
}

/// The angles that a piece may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turns {
    /// Whole multiples of this many degrees, below 360. A step of 360 turns nothing.
    Step(f64),
    Free,
}

impl Turns {
    /// The allowed angle nearest to `degrees`, from 0 to below 360.
    pub fn nearest(self, degrees: f64) -> f64 {
        let degrees = degrees.rem_euclid(360.0);
        let allowed = match self {
            Self::Step(step) => (degrees / step).round() * step,
            Self::Free => degrees,
        };
        if allowed > 360.0 - 1e-4 { 0.0 } else { allowed }
    }

    pub fn allows(self, degrees: f64) -> bool {
        (self.nearest(degrees) - degrees).abs() < 1e-4
    }
}

/// Where a piece goes: it is mirrored in X if `mirrored`, scaled, turned about its origin, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub turn: DVec2,
    pub offset: DVec2,
    pub mirrored: bool,
}

impl Placement {
    pub fn new(turn: DVec2, offset: DVec2) -> Self {
        Self { turn, offset, mirrored: false }
    }

    /// The same map as [`Self::apply`].
    pub fn affine(&self, scale: f64) -> DAffine2 {
        let column = |axis: DVec2| self.turn.rotate(mirror_if(self.mirrored, axis)) * scale;
        DAffine2::from_cols(column(DVec2::X), column(DVec2::Y), self.offset)
    }

    pub fn apply(&self, scale: f64, point: DVec2) -> DVec2 {
        self.offset + self.turn.rotate(mirror_if(self.mirrored, point)) * scale
    }
}

/// One placement for each piece, and the scale that they share.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub scale: f64,
    pub placements: Vec<Placement>,
}

/// What a mode is asked: the largest scale at which all pieces fit the frame, or which fit at a given one.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    pub pieces: &'a [Piece],
    pub frame: Frame,
    /// What is in the frame already.
    pub obstacles: &'a [Outline],
    /// A layout of the pieces, whose scale is to be changed.
    pub start: Option<&'a Layout>,
    pub turns: Turns,
    pub stop: Stop<'a>,
}

impl<'a> Problem<'a> {
    /// For an empty frame, from scratch.
    pub fn new(pieces: &'a [Piece], frame: Frame, turns: Turns, stop: Stop<'a>) -> Self {
        Self { pieces, frame, obstacles: &[], start: None, turns, stop }
    }
}
