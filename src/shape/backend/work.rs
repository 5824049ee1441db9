//! The three kinds of work. Each owns what it reads, since a card that hangs outlives its batch.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use super::device::{Backend, Result, Wanted};
use super::soundness;
use crate::shape::grid::attempt::{Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::{Stencil, rasterise};
use crate::shape::grid::sheet::Sheet;

/// Parts that any device can answer, in any order.
pub trait Work: Send + Sync + 'static {
    type Answer: Clone + PartialEq + Send + Sync;
    /// Its parts, in the plural.
    const KIND: &'static str;

    fn parts(&self) -> usize;

    fn run(
        &self,
        backend: &mut dyn Backend,
        parts: Range<usize>,
        wanted: Wanted,
    ) -> Result<Vec<Self::Answer>>;

    /// Whether the search can build a valid layout on this answer, whatever it holds.
    fn is_sound(&self, part: usize, answer: &Self::Answer) -> bool;
}

pub struct Drawings {
    /// Each without its edges, which the angles of one outline share.
    stencils: Vec<(Stencil<'static>, Arc<[[Vec2; 2]]>)>,
}

impl Drawings {
    pub fn copy_of(given: &[Stencil]) -> Self {
        let mut stencils = Vec::with_capacity(given.len());
        for angles in given.chunk_by(|a, b| std::ptr::eq(a.edges, b.edges)) {
            let edges: Arc<[_]> = angles[0].edges.into();
            stencils.extend(angles.iter().map(|&Stencil { transform, radius, anchor, quarters, .. }| {
                (Stencil { edges: &[], transform, radius, anchor, quarters }, edges.clone())
            }));
        }
        Self { stencils }
    }

    fn stencil(&self, part: usize) -> Stencil<'_> {
        let (stencil, edges) = &self.stencils[part];
        Stencil { edges, ..*stencil }
    }
}

impl Work for Drawings {
    type Answer = Vec<Footprint>;
    const KIND: &'static str = "footprints";

    fn parts(&self) -> usize {
        self.stencils.len()
    }

    fn run(
        &self,
        backend: &mut dyn Backend,
        parts: Range<usize>,
        wanted: Wanted,
    ) -> Result<Vec<Self::Answer>> {
        backend.draw(&parts.map(|part| self.stencil(part)).collect::<Vec<_>>(), wanted)
    }

    fn is_sound(&self, part: usize, answer: &Self::Answer) -> bool {
        *answer == rasterise(&self.stencil(part))
    }
}

pub struct Attempts {
    pub sheet: Arc<Sheet>,
    pub attempts: Vec<Attempt>,
}

impl Work for Attempts {
    type Answer = Outcome;
    const KIND: &'static str = "attempts";

    fn parts(&self) -> usize {
        self.attempts.len()
    }

    fn run(&self, backend: &mut dyn Backend, parts: Range<usize>, wanted: Wanted) -> Result<Vec<Outcome>> {
        backend.attempt(&self.sheet, &self.attempts[parts], wanted)
    }

    fn is_sound(&self, part: usize, answer: &Outcome) -> bool {
        soundness::is_outcome_of(&self.sheet, &self.attempts[part], answer)
    }
}

pub struct Repairs {
    pub course: Course,
    pub chains: Vec<Chain>,
}

impl Work for Repairs {
    type Answer = Chain;
    const KIND: &'static str = "repairs";

    fn parts(&self) -> usize {
        self.chains.len()
    }

    fn run(&self, backend: &mut dyn Backend, parts: Range<usize>, wanted: Wanted) -> Result<Vec<Chain>> {
        backend.repair(&self.course, &self.chains[parts], wanted)
    }

    fn is_sound(&self, part: usize, answer: &Chain) -> bool {
        soundness::follows_from(&self.course, &self.chains[part], answer)
    }
}
