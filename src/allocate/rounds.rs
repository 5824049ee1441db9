//! Takes finished packings on, one round at a time. Each round goes to a bin that holds the scale back.

use std::collections::VecDeque;

use super::Packing;
use super::allocator::{ANY_SCALE, Allocator, Part, least_scale};
use crate::bin_packer::{Budget, Memory};
use crate::options::Effort;
use crate::refusal::Result;

/// Bins whose searches are kept between their rounds. Another starts again from its best layout.
const REMEMBERED_BINS: usize = 8;

/// Where a part is in the packings: its canvas, its group, and its place there.
type Place = [usize; 3];

pub struct Rounds {
    /// Valid, with the bins that share a scale at that scale.
    pub packings: Vec<Packing>,
    /// Each bin at the largest scale found for it, in teams that share a scale.
    teams: Vec<Vec<(Place, Part)>>,
    memories: VecDeque<(Place, Memory)>,
    pub done: u32,
}

impl Rounds {
    pub fn new(packings: Vec<Packing>, shares_scale: bool) -> Self {
        let mut teams: Vec<Vec<(Place, Part)>> = Vec::new();
        for (canvas, packing) in packings.iter().enumerate() {
            for (group, parts) in packing.parts.iter().enumerate().filter(|(_, parts)| !parts.is_empty()) {
                let parts = parts.iter().enumerate().map(|(at, part)| ([canvas, group, at], part.clone()));
                match teams.last_mut() {
                    Some(team) if shares_scale => team.extend(parts),
                    _ => teams.push(parts.collect()),
                }
            }
        }
        Self { packings, teams, memories: VecDeque::new(), done: 0 }
    }

    pub fn has_work(&self) -> bool {
        !self.teams.is_empty()
    }

    /// Tells whether the packings are better. A round that the stop has touched changes nothing and is
    /// not counted, so that the count replays the search.
    pub fn advance(&mut self, allocator: &Allocator, budget: Budget, width: u32) -> Result<bool> {
        if self.packings[0].parts.iter().flatten().any(|part| part.bin.is_shared) {
            return self.regather(allocator, budget);
        }
        let turn = self.done as usize % self.teams.len();
        let team = &mut self.teams[turn];
        team.iter_mut()
            .filter(|(_, part)| allocator.is_sizeless(&part.pieces))
            .for_each(|(_, part)| part.layout.scale = ANY_SCALE);
        let (place, part) = team
            .iter_mut()
            .min_by(|a, b| a.1.layout.scale.total_cmp(&b.1.layout.scale))
            .expect("no team is empty");
        let [canvas, group, at] = *place;
        let mut levelled = Vec::new();
        if part.layout.scale < ANY_SCALE {
            let known = self.memories.iter().position(|(known, _)| known == place);
            let mut memory = known.and_then(|known| self.memories.remove(known)?.1);
            let seed =
                if memory.is_some() { budget.seed } else { budget.seed + (u64::from(self.done) << 32) };
            let better = allocator.improve(part, Budget { seed, ..budget }, width, &mut memory)?;
            self.memories.truncate(REMEMBERED_BINS - 1);
            self.memories.push_front((*place, memory));
            let before = self.packings[canvas].parts[group][at].layout.scale;
            if let Some(better) = better {
                *part = better;
                levelled.extend(team.iter().map(|(_, part)| part.clone()));
                let is_better = least_scale(&levelled) > before
                    && allocator.level(&mut levelled.iter_mut().collect::<Vec<_>>(), budget)?
                    && least_scale(&levelled) > before;
                levelled.retain(|_| is_better);
            }
        }
        if allocator.stop.is_due() {
            return Ok(false);
        }
        self.done += 1;
        let is_better = !levelled.is_empty();
        for (&([canvas, group, at], _), part) in team.iter().zip(levelled) {
            self.packings[canvas].parts[group][at] = part;
        }
        Ok(is_better)
    }

    /// Groups that share their bins are searched for together, and afresh.
    fn regather(&mut self, allocator: &Allocator, budget: Budget) -> Result<bool> {
        let parts = &mut self.packings[0].parts;
        let budget = Budget::new(Effort::Balanced, 1.0, budget.seed + (u64::from(self.done + 1) << 32));
        let found = allocator.regathered(parts, budget)?;
        if allocator.stop.is_due() {
            return Ok(false);
        }
        self.done += 1;
        let better =
            found.filter(|found| least_scale(found.iter().flatten()) > least_scale(parts.iter().flatten()));
        Ok(better.map(|better| *parts = better).is_some())
    }
}
