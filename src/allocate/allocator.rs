//! Puts some of a pack's pieces and one bin to the mode's packer. The other steps build on that.

use std::borrow::Cow;

use glam::DVec2;

use super::space::Bin;
use crate::bin_packer::{BinPacker, Budget, Fitted, Listener, Memory, Shortfall};
use crate::boxes;
use crate::geometry::Bounds;
use crate::options::{Effort, Options};
use crate::problem::{Layout, Piece, Problem};
use crate::refusal::Result;
use crate::stop::Stop;

/// Below this share of a layout's scale, placing the pieces afresh is likely to succeed.
const FAR_LOWER: f64 = 0.85;
/// The scale of pieces that are only points, which fit at any.
pub const ANY_SCALE: f64 = f64::MAX;

/// The layout of one bin.
#[derive(Clone)]
pub struct Part {
    pub bin: Bin,
    pub pieces: Vec<u32>,
    /// In the order of `pieces`.
    pub layout: Layout,
    pub shortfall: Option<Shortfall>,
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

#[derive(Clone, Copy)]
pub struct Allocator<'a> {
    pub pieces: &'a [Piece],
    pub options: &'a Options,
    pub packer: &'a dyn BinPacker,
    pub stop: Stop<'a>,
}

impl<'a> Allocator<'a> {
    /// For the work that finds a first layout, which nothing may cut short.
    pub fn unstoppable(self) -> Self {
        Self { stop: Stop::default(), ..self }
    }

    /// With a packer of the pieces' boxes, which may be the mode's own.
    pub fn by_boxes(self) -> Self {
        Self { packer: self.packer.box_packer().unwrap_or(self.packer), ..self }
    }

    pub fn packs_boxes(&self) -> bool {
        self.packer.box_packer().is_none()
    }

    /// Whether `budget` may find more than the least effort does.
    pub fn can_try_harder(&self, budget: Budget) -> bool {
        budget.effort.min(self.packer.greatest_effort()) > Effort::Fast
    }

    /// The pixels that a piece takes with its margin, as the terms of a polynomial in the scale.
    pub fn room_terms(&self, piece: u32, margin: f64) -> [f64; 3] {
        let piece = &self.pieces[piece as usize];
        [margin * margin, margin * piece.bounds(DVec2::X).size().element_sum(), self.packer.area(piece)]
    }

    pub fn room(&self, piece: u32, scale: f64, margin: f64) -> f64 {
        let [constant, linear, square] = self.room_terms(piece, margin);
        constant + scale * (linear + scale * square)
    }

    pub fn total_room(&self, hand: &[u32], scale: f64, margin: f64) -> f64 {
        hand.iter().map(|&piece| self.room(piece, scale, margin)).sum()
    }

    fn with_problem<T>(
        &self,
        hand: &[u32],
        bin: &Bin,
        start: Option<&Layout>,
        work: impl FnOnce(&Problem) -> T,
    ) -> T {
        let pieces: Cow<[Piece]> = if hand.iter().copied().eq(0..self.pieces.len() as u32) {
            self.pieces.into()
        } else {
            hand.iter().map(|&piece| self.pieces[piece as usize].clone()).collect()
        };
        let empty = Problem::new(&pieces, bin.frame, self.options.turns(), self.stop);
        work(&Problem { obstacles: &bin.obstacles, start, ..empty })
    }

    fn starting_from<T>(&self, part: &Part, work: impl FnOnce(&Problem) -> T) -> T {
        self.with_problem(&part.pieces, &part.bin, Some(&part.layout), work)
    }

    /// Plain rows in an empty bin. `None` if the margins alone overflow it.
    pub fn rows(&self, hand: &[u32], bin: &Bin) -> Option<Part> {
        let layout = self.with_problem(hand, bin, None, boxes::rows)?;
        Some(self.part(hand, bin, Fitted { layout, shortfall: None }))
    }

    /// The largest scale found in an empty bin. `None` if the margins alone overflow it.
    pub fn fit(
        &self,
        hand: &[u32],
        bin: &Bin,
        budget: Budget,
        listener: Option<&dyn Listener>,
    ) -> Result<Option<Part>> {
        let packer = if self.is_sizeless(hand) { self.by_boxes().packer } else { self.packer };
        let found = self.with_problem(hand, bin, None, |problem| packer.fit(problem, budget, listener))?;
        Ok(found.map(|found| self.part(hand, bin, found)))
    }

    /// The same pieces in the same bin, searched for afresh. It is no worse than `part`.
    pub fn refit(&self, part: Part, budget: Budget) -> Result<Part> {
        if !self.can_try_harder(budget) || part.layout.scale == ANY_SCALE {
            return Ok(part);
        }
        let found = self.starting_from(&part, |problem| self.packer.fit(problem, budget, None))?;
        Ok(Part { layout: found.map_or(part.layout, |found| found.layout), ..part })
    }

    /// One round of [`BinPacker::improve`].
    pub fn improve(
        &self,
        part: &Part,
        budget: Budget,
        width: u32,
        memory: &mut Memory,
    ) -> Result<Option<Part>> {
        let found =
            self.starting_from(part, |problem| self.packer.improve(problem, budget, width, memory))?;
        Ok(found.map(|layout| Part { layout, ..part.clone() }))
    }

    /// [`BinPacker::gather`], with a number in `groups` for each of `hand`.
    pub fn gather(&self, hand: &[u32], groups: &[usize], bin: &Bin, budget: Budget) -> Result<Option<Part>> {
        let found =
            self.with_problem(hand, bin, None, |problem| self.packer.gather(problem, groups, budget))?;
        Ok(found.map(|layout| self.part(hand, bin, Fitted { layout, shortfall: None })))
    }

    pub fn is_sizeless(&self, hand: &[u32]) -> bool {
        hand.iter().all(|&piece| self.pieces[piece as usize].is_sizeless())
    }

    fn part(&self, hand: &[u32], bin: &Bin, Fitted { mut layout, shortfall }: Fitted) -> Part {
        if self.is_sizeless(hand) {
            layout.scale = ANY_SCALE;
        }
        Part { bin: bin.clone(), pieces: hand.to_vec(), layout, shortfall }
    }

    /// Those of `hand` that find room at `scale`.
    pub fn place(&self, hand: &[u32], bin: &Bin, scale: f64, budget: Budget) -> Result<Part> {
        let placements = if bin.frame.inner().min_element() < 0.0 {
            Vec::new()
        } else {
            self.with_problem(hand, bin, None, |problem| self.packer.place(problem, scale, budget))?
        };
        let (pieces, placements) =
            hand.iter().zip(placements).filter_map(|(&piece, placement)| Some((piece, placement?))).unzip();
        Ok(Part { bin: bin.clone(), pieces, layout: Layout { scale, placements }, shortfall: None })
    }

    /// The same pieces in the same bin, at a `scale` that is no larger.
    pub fn lower(&self, part: &Part, scale: f64, budget: Budget) -> Result<Option<Part>> {
        let with = |layout| Part { layout, ..part.clone() };
        if part.layout.scale == scale || part.layout.scale == ANY_SCALE {
            return Ok(Some(with(Layout { scale, ..part.layout.clone() })));
        }
        let afresh = |allocator: &Self| -> Result<Option<Part>> {
            let placed = allocator.place(&part.pieces, &part.bin, scale, budget)?;
            Ok((placed.pieces.len() == part.pieces.len()).then_some(placed))
        };
        let is_far = scale < FAR_LOWER * part.layout.scale;
        if is_far && let Some(placed) = afresh(self)? {
            return Ok(Some(placed));
        }
        if let Some(lowered) = self.lower_in_place(part, scale, budget)? {
            return Ok(Some(lowered));
        }
        let placed = if is_far { None } else { afresh(self)? };
        placed.map_or_else(|| afresh(&self.by_boxes()), |placed| Ok(Some(placed)))
    }

    /// The same arrangement at a `scale` that is no larger.
    pub fn lower_in_place(&self, part: &Part, scale: f64, budget: Budget) -> Result<Option<Part>> {
        if part.layout.scale == scale {
            return Ok(Some(part.clone()));
        }
        let layout = self.starting_from(part, |problem| self.packer.lower(problem, scale, budget))?;
        Ok(layout.map(|layout| Part { layout, ..part.clone() }))
    }

    /// The same arrangement at the largest scale that sliding allows. Its gaps may be too narrow.
    pub fn grow(&self, part: &Part, budget: Budget, softness: f64) -> Option<Part> {
        if part.layout.scale == ANY_SCALE {
            return None;
        }
        let layout = self.starting_from(part, |problem| self.packer.grow(problem, budget, softness))?;
        Some(Part { layout, ..part.clone() })
    }
}
