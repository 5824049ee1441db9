//! A population with the grid that it works on, and what it has found so far.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::arrange::Arrangement;
use super::refine::Population;
use crate::problem::Layout;
use crate::shape::context::Context;
use crate::shape::footprints::drawn::DrawnPieces;
use crate::shape::halt::Result;
use crate::shape::items::Item;
use crate::shape::partial::Partial;

pub struct Team {
    drawn: DrawnPieces,
    pub cells: f64,
    population: Population,
    /// Since its board last shrank.
    pub idle_laps: u32,
    /// The hashes of the arrangements that it has given out.
    given: FxHashSet<u64>,
    /// Once squeezed.
    pub best: Option<Layout>,
}

impl Team {
    pub fn new(drawn: DrawnPieces, cells: f64, population: Population) -> Self {
        Self { drawn, cells, population, idle_laps: 0, given: FxHashSet::default(), best: None }
    }

    /// Gives each chain `work`, and returns up to `count` new layouts from the two smallest boards.
    pub fn lap(&mut self, context: &Context, items: &[Item], work: u64, count: usize) -> Result<Vec<Layout>> {
        let before = self.population.best_side();
        self.population.lap(context, &self.drawn, work)?;
        let side = self.population.best_side();
        self.idle_laps = if side < before { 0 } else { self.idle_laps + 1 };
        let is_new = |found: &&Arrangement| {
            self.given.insert(FxBuildHasher.hash_one(bytemuck::cast_slice::<_, u32>(&found.spots)))
        };
        let found = self.population.solved().take_while(|found| found.side - 1 <= side).filter(is_new);
        Ok(found
            .take(count)
            .map(|found| self.drawn.layout(context.problem, items, found.side, &found.spots))
            .collect())
    }

    /// Keeps the best of these, if it is the team's best.
    pub fn note(&mut self, squeezed: &[Partial]) {
        let all = self.best.take().into_iter().chain(squeezed.iter().filter_map(Partial::whole));
        self.best = all.max_by(|a, b| a.scale.total_cmp(&b.scale));
    }
}
