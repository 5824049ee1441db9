//! One family of angles, and the grids that suit pieces at a scale.

use glam::DVec2;

use super::angles::{Spread, angles};
use super::drawn::{DrawnPieces, Pen};
use crate::geometry::{Outline, QUARTER_TURNS, degrees_of, turn_by};
use crate::problem::{Frame, Placement, Turns};
use crate::random::Random;
use crate::shape::context::{Context, chosen};
use crate::shape::halt::Result;
use crate::shape::items::{Item, scale_to_fill};

/// The length of all outlines in a typical layout, in sides of the frame.
const TYPICAL_OUTLINE: f64 = 25.0;
/// Longer outlines lose more to rounding and get more cells, but not in proportion, as time grows too.
const GRID_POWER: f64 = 0.6;
/// The most cells along all outlines, and more for each piece, for each cell of a typical grid. Only
/// very many slivers have more, and their footprints would take gigabytes.
const MOST_DRAWN: f64 = 1500.0;
const MOST_DRAWN_EACH: f64 = 0.24;
const LEAST_CELLS: f64 = 200.0;
const MOST_CELLS: f64 = 8192.0;
/// Angles in each quarter turn, for each cell of a piece's length. Small pieces need few.
const FAN_PER_CELL: f64 = 0.2;
/// Tight classes miss few holes, and save less time.
const CLASS_BITS: u32 = 3;
/// A slanted sliver is about this many cells wide, however thin.
const THIN_GAP_CELLS: f64 = 2.0;
/// The survey corrects a guess that needs up to this many boards.
const OVERFLOW: f64 = 1.3;
/// What rounding to cells adds to the gap between two pieces, on average.
pub const ROUNDING_GAP_CELLS: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Family<'a> {
    pub context: &'a Context<'a>,
    /// Whether pieces take angles besides whole quarter turns.
    pub fanned: bool,
    /// Whether pieces may be mirrored.
    pub flips: bool,
}

impl<'a> Family<'a> {
    pub fn frame(self) -> &'a Frame {
        &self.context.problem.frame
    }

    pub fn is_open(self) -> bool {
        self.context.problem.obstacles.is_empty()
    }

    pub fn random(self) -> Random {
        Random::new(self.context.budget.seed).fork(u64::from(self.fanned) + 2 * u64::from(self.flips))
    }

    pub fn turns_freely(self) -> bool {
        self.fanned && self.context.problem.turns == Turns::Free
    }

    pub fn spread(self, fan: usize) -> Spread {
        Spread { fan: self.fanned.then_some(fan), flips: self.flips }
    }

    /// The grid resolution that the user chose, or else one that suits.
    pub fn cells(self, items: &[Item], scale: f64, usual: f64) -> f64 {
        chosen(self.context.options.grid_resolution, self.suitable_cells(items, scale, usual) as u32).into()
    }

    /// Cells along the frame's longer side, where `usual` would suit a typical layout.
    pub fn suitable_cells(self, items: &[Item], scale: f64, usual: f64) -> f64 {
        let frame = self.frame();
        let side = frame.extent().element_product().sqrt();
        let outline: f64 = items.iter().map(|item| item.perimeter * scale + 3.0 * frame.margin).sum();
        let outline = outline + self.context.problem.obstacles.iter().map(Outline::length).sum::<f64>();
        let cells = usual * libm::pow(outline / side / TYPICAL_OUTLINE, GRID_POWER);
        let drawn = usual * (MOST_DRAWN + MOST_DRAWN_EACH * items.len() as f64);
        let cells = cells.min((drawn * side / outline).max((2.0 * drawn).sqrt()));
        (cells.max(LEAST_CELLS) * frame.extent().max_element() / side).min(MOST_CELLS).floor()
    }

    /// `scale`, or less where the items are so thin that their cells alone would overflow a grid.
    pub fn drawable_scale(self, items: &[Item], scale: f64, cells: f64) -> f64 {
        let extent = self.frame().extent();
        let gap = self.frame().margin + THIN_GAP_CELLS * extent.max_element() / cells;
        let most = scale_to_fill(items, gap, OVERFLOW * extent.element_product());
        if most.is_normal() { scale.min(most) } else { scale }
    }

    /// The items drawn by `pen`, with up to `fan` angles in each quarter turn.
    pub fn draw(self, items: &[Item], pen: Pen, fan: usize) -> Result<DrawnPieces> {
        let spread =
            |item: &Item| self.spread(((item.length * pen.scale * FAN_PER_CELL) as usize).clamp(1, fan));
        DrawnPieces::new(self.context, items, pen, CLASS_BITS, spread)
    }

    /// The scale that would fill the frame, given that `scale` takes `used` of it on a grid of `cells`.
    pub fn rescaled(self, items: &[Item], scale: f64, cells: f64, used: f64) -> f64 {
        let frame = self.frame();
        let gap = frame.margin + ROUNDING_GAP_CELLS * frame.extent().max_element() / cells;
        let room: f64 = items.iter().map(|item| item.room(scale, gap)).sum();
        scale_to_fill(items, gap, room / used)
    }

    /// The item that stops the scale first, if any does so below `limit`: its index, that scale,
    /// and its placement then.
    pub fn cap(self, items: &[Item], limit: f64) -> Option<(usize, f64, Placement)> {
        let frame = self.frame();
        let mut cap = None;
        let mut least = limit;
        for (index, item) in items.iter().enumerate() {
            if DVec2::new(item.length, item.thickness).length() * least > frame.inner().min_element() {
                let turn = self.roomiest_turn(item);
                let bounds = item.piece.bounds(turn);
                let scale = (frame.inner() / bounds.size()).min_element() * (1.0 - 1e-9);
                if scale < least {
                    least = scale;
                    cap = Some((index, scale, Placement::new(turn, frame.border - bounds.min * scale)));
                }
            }
        }
        cap
    }

    /// The allowed turn at which `item` alone can be largest.
    fn roomiest_turn(self, item: &Item) -> DVec2 {
        const FAN: usize = 32;
        let problem = self.context.problem;
        let fit = |turn: DVec2| (problem.frame.inner() / item.piece.bounds(turn).size()).min_element();
        let better = |best: DVec2, turn: DVec2| if fit(turn) > fit(best) { turn } else { best };
        let listed = angles(item.piece, problem.turns, Spread { flips: false, ..self.spread(FAN) });
        let mut best = listed.iter().flat_map(|angle| angle.turns()).fold(QUARTER_TURNS[0], better);
        for halving in (1..16).filter(|_| self.fanned) {
            let step = 90.0 / FAN as f64 / f64::from(1 << halving);
            best = [step, -step]
                .map(|step| turn_by(item.piece.allowed(problem.turns).nearest(degrees_of(best) + step)))
                .into_iter()
                .fold(best, better);
        }
        best
    }
}
