//! Keeps each group together in a cluster of any shape, where rectangles would waste too much.

use rayon::prelude::*;

use super::allocator::{Allocator, Part, least_scale};
use super::space::Bin;
use crate::bin_packer::Budget;
use crate::problem::Layout;
use crate::refusal::Result;

/// When a tile cannot be lowered to the common scale, that drops by these shares in turn.
const RETREATS: [f64; 4] = [0.0, 0.002, 0.01, 0.03];

/// A tile, and the groups that share it: each one's index and its pieces.
pub type Table<'a> = (Bin, Vec<(usize, &'a [u32])>);

impl Allocator<'_> {
    /// A part for each of so many `groups` that is at a table, all at one scale: the largest found, or
    /// the one `asked`. `None` if the mode makes no clusters, or they do not fit.
    pub fn clusters(
        &self,
        tables: &[Table],
        groups: usize,
        asked: Option<f64>,
        budget: Budget,
    ) -> Result<Option<Vec<Vec<Part>>>> {
        let budget = Budget { share: budget.share / (tables.len() as f64).sqrt(), ..budget };
        let gather = |(bin, seated): &Table| {
            let members = seated
                .iter()
                .enumerate()
                .flat_map(|(nth, (_, hand))| hand.iter().map(move |&piece| (piece, nth)));
            let (hand, labels): (Vec<u32>, Vec<usize>) = members.unzip();
            match seated[..] {
                _ if self.is_sizeless(&hand) => Ok(None),
                [_] => Ok(self
                    .fit_over(&hand, std::slice::from_ref(bin), budget)?
                    .and_then(|mut parts| parts.pop())),
                _ => self.gather(&hand, &labels, bin, budget),
            }
        };
        let found: Option<Vec<Part>> =
            tables.par_iter().map(gather).collect::<Result<Vec<_>>>()?.into_iter().collect();
        let Some(found) = found.filter(|found| asked.is_none_or(|asked| least_scale(found) >= asked)) else {
            return Ok(None);
        };
        let scales = RETREATS.map(|retreat| least_scale(&found) * (1.0 - retreat));
        for &scale in asked.as_ref().map_or(&scales[..], std::slice::from_ref) {
            let lower = |part: &Part| self.unstoppable().lower_in_place(part, scale, budget);
            let lowered = found.iter().map(lower).collect::<Result<Option<Vec<Part>>>>()?;
            if let Some(lowered) = lowered {
                return Ok(Some(by_group(tables, &lowered, groups)));
            }
        }
        Ok(None)
    }

    /// The groups of `parts` in their tiles, gathered afresh.
    pub fn regathered(&self, parts: &[Vec<Part>], budget: Budget) -> Result<Option<Vec<Vec<Part>>>> {
        let mut tables: Vec<Table> = Vec::new();
        for (group, part) in
            parts.iter().enumerate().filter_map(|(group, parts)| Some((group, parts.first()?)))
        {
            match tables.iter_mut().find(|(bin, _)| bin.tile == part.bin.tile) {
                Some((_, seated)) => seated.push((group, &part.pieces)),
                None => tables.push((part.bin.clone(), vec![(group, &part.pieces)])),
            }
        }
        self.clusters(&tables, parts.len(), None, budget)
    }
}

fn by_group(tables: &[Table], whole: &[Part], groups: usize) -> Vec<Vec<Part>> {
    let mut parts = vec![Vec::new(); groups];
    for ((bin, seated), whole) in tables.iter().zip(whole) {
        let mut placed: Vec<_> =
            whole.pieces.iter().copied().zip(whole.layout.placements.iter().copied()).collect();
        placed.sort_by_key(|&(piece, _)| piece);
        let placement = |&piece: &u32| placed[placed.partition_point(|other| other.0 < piece)].1;
        for &(group, hand) in seated {
            let layout =
                Layout { scale: whole.layout.scale, placements: hand.iter().map(placement).collect() };
            let bin = Bin { is_shared: true, ..bin.clone() };
            parts[group].push(Part { bin, pieces: hand.to_vec(), layout, shortfall: None });
        }
    }
    parts
}
