//! The three modes behind the questions that all of them answer, for some pieces and one bin.

use std::borrow::Cow;

use glam::DVec2;

use super::space::Bin;
use crate::boxes;
use crate::error::Result;
use crate::geometry::Bounds;
use crate::options::{Mode, Options, StripMethod};
use crate::problem::{Frame, Layout, Listener, Piece, Placement, Problem, Stop};
use crate::shape::{Budget, Grain, Shaper};

/// A box method that covers less than this share of what plain rows do is the wrong one for the job.
const POOR_SHARE_OF_ROWS: f64 = 0.5;
/// Below this share of a layout's scale, placing the pieces afresh is likely to succeed.
const FAR_LOWER: f64 = 0.85;
/// The scale of pieces that are only points, which fit at any.
pub const ANY_SCALE: f64 = f64::MAX;

const TOO_RESTRICTED: &str = "The search did no better than plain rows. \
    Try it without the grid resolution, search depth or alignment that you set";
const IN_ROWS: &str =
    "The chosen method has no room for so many margins, so the islands were laid in plain rows";
const FAR_BELOW_ROWS: &str =
    "The chosen method covers far less than plain rows would. Use Strip mode with the Best method";

/// The layout of one bin.
#[derive(Clone)]
pub struct Part {
    pub bin: Bin,
    pub pieces: Vec<u32>,
    /// In the order of `pieces`.
    pub layout: Layout,
    pub warning: Option<&'static str>,
}

impl Part {
    /// The box around its pieces as they lie in the bin. `pieces` are all those of the pack.
    pub fn bounds(&self, pieces: &[Piece]) -> Bounds {
        let boxes = (self.pieces.iter().zip(&self.layout.placements))
            .map(|(&piece, placement)| pieces[piece as usize].placed_bounds(placement, self.layout.scale));
        Bounds::of(boxes.flat_map(|bounds| [bounds.min, bounds.max]))
    }
}

pub fn least_scale<'a>(parts: impl IntoIterator<Item = &'a Part>) -> f64 {
    parts.into_iter().map(|part| part.layout.scale).fold(ANY_SCALE, f64::min)
}

/// How pieces are placed at a fixed scale.
#[derive(Clone, Copy)]
pub enum Way {
    Boxes,
    Shapes(Budget, Grain),
}

#[derive(Clone, Copy)]
pub struct Allocator<'a> {
    pub pieces: &'a [Piece],
    pub options: &'a Options,
    /// There is none in the box modes.
    pub shaper: Option<&'a Shaper<'a>>,
    pub stop: Stop<'a>,
}

impl<'a> Allocator<'a> {
    /// For the work that finds a first layout, which nothing may cut short.
    pub fn unstoppable(self) -> Self {
        Self { stop: Stop::default(), ..self }
    }

    /// The mode's own way.
    pub fn way(&self, budget: Budget) -> Way {
        self.shaper.map_or(Way::Boxes, |_| Way::Shapes(budget, Grain::Usual))
    }

    /// The pixels that a piece takes with its margin, as the terms of a polynomial in the scale.
    pub fn room_terms(&self, piece: u32, margin: f64) -> [f64; 3] {
        let piece = &self.pieces[piece as usize];
        let size = piece.bounds(DVec2::X).size();
        let area = if self.shaper.is_some() { piece.area } else { size.element_product() };
        [margin * margin, margin * size.element_sum(), area]
    }

    pub fn room(&self, piece: u32, scale: f64, margin: f64) -> f64 {
        let [constant, linear, square] = self.room_terms(piece, margin);
        constant + scale * (linear + scale * square)
    }

    pub fn total_room(&self, hand: &[u32], scale: f64, margin: f64) -> f64 {
        hand.iter().map(|&piece| self.room(piece, scale, margin)).sum()
    }

    fn with_problem<T>(&self, hand: &[u32], frame: Frame, work: impl FnOnce(&Problem) -> T) -> T {
        let pieces: Cow<[Piece]> = if hand.iter().copied().eq(0..self.pieces.len() as u32) {
            self.pieces.into()
        } else {
            hand.iter().map(|&piece| self.pieces[piece as usize].clone()).collect()
        };
        work(&Problem { pieces: &pieces, frame, turns: self.options.turns(), stop: self.stop })
    }

    /// Plain rows in an empty bin. `None` if the margins alone overflow it.
    pub fn rows(&self, hand: &[u32], bin: &Bin) -> Option<Part> {
        let layout = self.with_problem(hand, bin.frame, boxes::start)?;
        Some(self.part(hand, bin, layout, None))
    }

    /// The largest scale found in an empty bin. `None` if the margins alone overflow it.
    pub fn fit(
        &self,
        hand: &[u32],
        bin: &Bin,
        budget: Budget,
        listener: Option<&dyn Listener>,
    ) -> Result<Option<Part>> {
        let found = self.with_problem(hand, bin.frame, |problem| match self.shaper {
            Some(shaper) if !self.is_sizeless(hand) => self.fit_shapes(shaper, problem, budget, listener),
            _ => Ok(self.fit_boxes(problem)),
        })?;
        Ok(found.map(|(layout, warning)| self.part(hand, bin, layout, warning)))
    }

    fn fit_shapes(
        &self,
        shaper: &Shaper,
        problem: &Problem,
        budget: Budget,
        listener: Option<&dyn Listener>,
    ) -> Result<Option<(Layout, Option<&'static str>)>> {
        let Some(start) = boxes::start(problem) else { return Ok(None) };
        let (options, start_scale) = (self.options, start.scale);
        let layout = shaper.fit(problem, budget, start, listener)?;
        let is_restricted = options.grid_resolution > 0 || options.search_depth > 0 || options.alignment > 1;
        let has_failed = layout.scale == start_scale && !problem.stop.is_due();
        Ok(Some((layout, (is_restricted && has_failed).then_some(TOO_RESTRICTED))))
    }

    fn fit_boxes(&self, problem: &Problem) -> Option<(Layout, Option<&'static str>)> {
        let boxed = match self.strip_method() {
            Some(method) => boxes::pack_in_strip(problem, method),
            None => boxes::pack_as_sprites(problem),
        };
        let Some(layout) = boxed else { return Some((boxes::start(problem)?, Some(IN_ROWS))) };
        let warning = is_far_below_rows(problem, &layout).then_some(FAR_BELOW_ROWS);
        Some((layout, warning))
    }

    fn strip_method(&self) -> Option<StripMethod> {
        match self.options.mode {
            Mode::Shape => Some(StripMethod::Best),
            Mode::Strip => Some(self.options.strip_method),
            Mode::Sprite => None,
        }
    }

    pub fn is_sizeless(&self, hand: &[u32]) -> bool {
        hand.iter().all(|&piece| self.pieces[piece as usize].hull.len() < 2)
    }

    fn part(&self, hand: &[u32], bin: &Bin, mut layout: Layout, warning: Option<&'static str>) -> Part {
        if self.is_sizeless(hand) {
            layout.scale = ANY_SCALE;
        }
        Part { bin: bin.clone(), pieces: hand.to_vec(), layout, warning }
    }

    /// Those of `hand` that find room at `scale`.
    pub fn place(&self, hand: &[u32], bin: &Bin, scale: f64, way: Way) -> Result<Part> {
        let placements = self.with_problem(hand, bin.frame, |problem| match (way, self.shaper) {
            _ if bin.frame.inner().min_element() < 0.0 => Ok(Vec::new()),
            (Way::Shapes(budget, grain), Some(shaper)) => {
                shaper.place(problem, &bin.obstacles, scale, budget, grain)
            }
            _ => Ok(boxes::place(problem, &bin.obstacles, scale, self.strip_method())),
        })?;
        let (pieces, placements) =
            hand.iter().zip(placements).filter_map(|(&piece, placement)| Some((piece, placement?))).unzip();
        Ok(Part { bin: bin.clone(), pieces, layout: Layout { scale, placements }, warning: None })
    }

    /// The same pieces in the same bin, at a `scale` that is no larger.
    pub fn lower(&self, part: &Part, scale: f64, budget: Budget) -> Result<Option<Part>> {
        let with = |layout| Part { layout, ..part.clone() };
        if part.layout.scale == scale || part.layout.scale == ANY_SCALE {
            return Ok(Some(with(Layout { scale, ..part.layout.clone() })));
        }
        let afresh = |way| -> Result<Option<Part>> {
            let placed = self.place(&part.pieces, &part.bin, scale, way)?;
            Ok((placed.pieces.len() == part.pieces.len()).then_some(placed))
        };
        let is_far = scale < FAR_LOWER * part.layout.scale;
        if is_far && let Some(placed) = afresh(self.way(budget))? {
            return Ok(Some(placed));
        }
        let Some(shaper) = self.shaper else { return Ok(Some(with(self.shrunk_in_boxes(part, scale)))) };
        if part.bin.obstacles.is_empty()
            && let Some(layout) = self.with_problem(&part.pieces, part.bin.frame, |problem| {
                shaper.lower(problem, &part.layout, scale, budget)
            })?
        {
            return Ok(Some(with(layout)));
        }
        let placed = if is_far { None } else { afresh(self.way(budget))? };
        placed.map_or_else(|| afresh(Way::Boxes), |placed| Ok(Some(placed)))
    }

    /// Each piece shrinks towards its box's lower left corner, and so stays in that box.
    fn shrunk_in_boxes(&self, part: &Part, scale: f64) -> Layout {
        let shrunk = part.pieces.iter().zip(&part.layout.placements).map(|(&piece, placement)| {
            let corner = self.pieces[piece as usize].bounds(placement.turn).min;
            Placement { offset: placement.offset + corner * (part.layout.scale - scale), ..*placement }
        });
        Layout { scale, placements: shrunk.collect() }
    }

    /// The same arrangement at the largest scale that sliding allows. Its gaps may be too narrow.
    pub fn grow(&self, part: &Part, budget: Budget, softness: f64) -> Option<Part> {
        let shaper = self.shaper.filter(|_| part.layout.scale != ANY_SCALE)?;
        let grow =
            |problem: &Problem| shaper.grow(problem, &part.bin.obstacles, &part.layout, budget, softness);
        Some(Part { layout: self.with_problem(&part.pieces, part.bin.frame, grow)?, ..part.clone() })
    }
}

fn is_far_below_rows(problem: &Problem, layout: &Layout) -> bool {
    let boxes = problem.pieces.iter().zip(&layout.placements);
    let area: f64 =
        boxes.map(|(piece, placement)| piece.bounds(placement.turn).size().element_product()).sum();
    let squared = layout.scale * layout.scale;
    // Rows cannot beat a full texture, so most packs need not lay them.
    area * squared < POOR_SHARE_OF_ROWS * problem.frame.size.element_product()
        && boxes::start(problem).is_some_and(|rows| squared < POOR_SHARE_OF_ROWS * rows.scale * rows.scale)
}
