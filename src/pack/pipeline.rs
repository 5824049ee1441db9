//! One pack under way: its search, the choice between that and the input, and its result.

use std::time::Instant;

use glam::DVec2;
use rayon::prelude::*;

use super::apply::{self, Applied};
use super::input;
use super::packed::Packed;
use super::report::{Before, Report, offset_into_filled_tile};
use crate::allocate::margins::Crowd;
use crate::allocate::space::{Bin, Space};
use crate::allocate::{Allocator, Packing, Part, fixed_scale, least_scale, margins, only_part, tile_count};
use crate::bin_packer::{Budget, Listener};
use crate::error::Error;
use crate::message::{Sentence, sentence};
use crate::options::{GroupBy, Mode, Orient, setting};
use crate::prepare::canvas::Canvas;
use crate::prepare::prepared::Prepared;
use crate::refusal::{Refusal, Result};
use crate::update::Updated;

#[derive(Clone)]
pub struct Found {
    pub packings: Vec<Packing>,
    /// The input's own UVs, if those are what the packings describe.
    pub kept: Option<Applied>,
    pub extent: Extent,
    /// The islands that an update moved to make room for others.
    pub made_way: Vec<usize>,
}

/// What a search did, or is to do, beyond its last fixed effort.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub attempts: u32,
    pub rounds: u32,
}

impl From<Vec<Packing>> for Found {
    fn from(packings: Vec<Packing>) -> Self {
        Self { packings, kept: None, extent: Extent::default(), made_way: Vec::new() }
    }
}

pub struct Pipeline<'a> {
    pub prepared: &'a Prepared<'a>,
    pub allocator: Allocator<'a>,
    before: Before,
    pub started: Instant,
}

impl<'a> Pipeline<'a> {
    pub fn new(prepared: &'a Prepared<'a>, allocator: Allocator<'a>, started: Instant) -> Self {
        Self { prepared, allocator, before: Before::of(prepared), started }
    }

    pub fn budget(&self) -> Budget {
        // An island's parts would otherwise get more work than it did.
        let kin = &self.prepared.scene.kin;
        let whole = (0..).zip(kin).filter(|(island, kin)| island == *kin).count();
        let share = (whole as f64 / kin.len() as f64).sqrt();
        Budget::new(self.prepared.options.effort, share, self.prepared.options.seed.into())
    }

    /// The bin, if the pack is to fill just one that is empty. Only such a search has a listener.
    pub fn only_bin(&self) -> Result<Option<Bin>> {
        let options = self.prepared.options;
        let [canvas] = &self.prepared.canvases[..] else { return Ok(None) };
        if canvas.is_sized_to_fit || canvas.has_regions || fixed_scale(options).is_some() {
            return Ok(None);
        }
        let (&[tile], [claim]) = (&self.allocator.tiles_of(canvas)?.concat()[..], &canvas.claims[..]) else {
            return Ok(None);
        };
        let bin = Space::new(canvas, canvas.size_px, options).bin(tile);
        Ok((bin.obstacles.is_empty() && !self.allocator.is_sizeless(&claim.pieces)).then_some(bin))
    }

    /// The search's layout, or the input if that is valid and better.
    pub fn search(&self, budget: Budget, listener: Option<&dyn Listener>) -> Result<Found> {
        match self.solve(self.allocator, budget, listener) {
            Ok(packings) => self.or_input(packings),
            Err(refusal @ Refusal { error: Error::DoesNotFit { .. }, .. }) => {
                self.valid_input()?.ok_or(refusal)
            }
            Err(refusal) => Err(refusal),
        }
    }

    pub fn solve(
        &self,
        allocator: Allocator,
        budget: Budget,
        listener: Option<&dyn Listener>,
    ) -> Result<Vec<Packing>> {
        let (canvases, options) = (&self.prepared.canvases, self.prepared.options);
        let packings = match (self.only_bin()?, fixed_scale(options)) {
            (Some(bin), _) => {
                let (size_px, pieces) = (canvases[0].size_px, &canvases[0].claims[0].pieces);
                let part = allocator.fit(pieces, &bin, budget, listener)?;
                let part =
                    part.ok_or_else(|| margins::refusal(size_px, options, Crowd::in_one_tile(pieces.len())))?;
                vec![Packing { size_px, parts: vec![vec![part]] }]
            }
            (None, Some(scale)) => allocator.at_fixed_scale(canvases, scale, budget)?,
            (None, None) => {
                self.slid_among_obstacles(allocator, allocator.fill(canvases, budget)?, budget)?
            }
        };
        match offset_into_filled_tile(self.prepared, &packings).filter(|_| options.stack_offset > 0) {
            Some((_, tile)) => Err(offset_refusal(tile, columns(&packings))),
            None => Ok(packings),
        }
    }

    /// Among obstacles, a search seldom finds the very holes that the pieces lie in now. So the input
    /// is slid to its largest scale as well as the search's layout.
    fn slid_among_obstacles(
        &self,
        allocator: Allocator,
        mut packings: Vec<Packing>,
        budget: Budget,
    ) -> Result<Vec<Packing>> {
        let Some(part) = only_part(&mut packings).filter(|part| !part.bin.obstacles.is_empty()) else {
            return Ok(packings);
        };
        let may_stay = self.before.separated.is_none() && self.prepared.options.orient == Orient::None;
        let mut input = if may_stay { input::packings(self.prepared, &allocator)? } else { None };
        let starts: Vec<&Part> =
            [Some(&*part), input.as_deref_mut().and_then(only_part).map(|input| &*input)]
                .into_iter()
                .flatten()
                .collect();
        let grown: Vec<Part> =
            starts.par_iter().filter_map(|start| allocator.grow(start, budget, 1.0)).collect();
        for grown in grown {
            if grown.layout.scale > part.layout.scale {
                *part = grown;
            }
        }
        Ok(packings)
    }

    /// The input, if it is valid and better: no group of `packings` is larger, or at a fixed scale, it
    /// takes fewer tiles.
    pub fn or_input(&self, packings: Vec<Packing>) -> Result<Found> {
        let options = self.prepared.options;
        // The other settings ask for an arrangement, which a fuller input does not make up for.
        if options.mode != Mode::Shape || options.orient != Orient::None {
            return Ok(packings.into());
        }
        let tiles =
            |packings: &[Packing]| packings.iter().map(|packing| tile_count(&packing.parts)).sum::<u32>();
        let groups = || packings.iter().flat_map(|packing| &packing.parts).filter(|parts| !parts.is_empty());
        let input = match fixed_scale(options) {
            // Among islands that stay, moving others gains nothing unless it frees a tile.
            Some(_) if self.prepared.canvases.iter().any(|canvas| !canvas.obstacles.is_empty()) => {
                self.valid_input()?.filter(|input| (1..=tiles(&packings)).contains(&tiles(&input.packings)))
            }
            Some(_) if tiles(&packings) > 1 => {
                self.valid_input()?.filter(|input| tiles(&input.packings) < tiles(&packings))
            }
            None if groups().next().is_some() && groups().all(|parts| least_scale(parts) < 1.0) => {
                self.valid_input()?
            }
            _ => None,
        };
        Ok(input.unwrap_or_else(|| packings.into()))
    }

    pub fn valid_input(&self) -> Result<Option<Found>> {
        if self.before.separated.is_some() {
            return Ok(None);
        }
        let Some(packings) = input::packings(self.prepared, &self.allocator)? else { return Ok(None) };
        Ok(apply::keep(self.prepared, &packings).map(|kept| Found { kept: Some(kept), ..packings.into() }))
    }

    pub fn updated(&self, Updated { packings, made_way }: Updated) -> Result<Packed> {
        let moves = packings.iter().any(|packing| tile_count(&packing.parts) > 0);
        let kept = if moves { None } else { apply::keep(self.prepared, &packings) };
        self.packed(Found { kept, made_way, ..packings.into() })
    }

    /// At a fixed scale, the smallest texture that holds every canvas.
    pub fn smallest_size(&self, found: &Found) -> Result<Option<[u32; 2]>> {
        let canvases = &self.prepared.canvases;
        let is_open = canvases.iter().all(|canvas| canvas.obstacles.is_empty());
        let Some(scale) = fixed_scale(self.prepared.options).filter(|_| is_open) else { return Ok(None) };
        let budget = Budget { share: 1.0 / (canvases.len() as f64).sqrt(), ..self.budget() };
        let size = |(canvas, packing): (&Canvas, &Packing)| {
            if canvas.is_sized_to_fit {
                return Ok(Some(packing.size_px));
            }
            Ok(self
                .allocator
                .smallest(canvas, self.allocator.terms(scale, budget), Some(packing))?
                .map(|smallest| smallest.size_px))
        };
        let sizes: Vec<Option<DVec2>> =
            canvases.par_iter().zip(&found.packings).map(size).collect::<Result<_>>()?;
        Ok(sizes
            .into_iter()
            .try_fold(DVec2::ZERO, |most, size| Some(most.max(size?)))
            .map(|size| size.as_uvec2().into()))
    }

    pub fn packed(&self, Found { packings, kept, extent, made_way }: Found) -> Result<Packed> {
        let (prepared, kept_input) = (self.prepared, kept.is_some());
        let applied = kept.map_or_else(|| apply::apply(prepared, &packings), Ok)?;
        let mut report = Report::of(prepared, &self.before, &packings, &applied, kept_input);
        let gpu = self.allocator.packer.gpu_use();
        report.add_warnings(prepared, &self.before, &packings, &applied, &made_way, gpu.failure.as_deref());
        if let Some(name) = gpu.name {
            (report.device, report.gpu) = ("CUDA", Some(name));
        }
        (report.attempts, report.rounds) = (extent.attempts.max(prepared.options.attempts), extent.rounds);
        report.seconds = self.started.elapsed().as_secs_f64();
        let groups =
            if prepared.groups.by == GroupBy::None { Vec::new() } else { prepared.groups.of_island.clone() };
        Ok(Packed {
            uv: applied.uv,
            islands: prepared.scene.islands.clone(),
            transforms: applied.transforms,
            splits: vec![None; prepared.scene.meshes.len()],
            report,
            groups,
        })
    }
}

fn offset_refusal(tile: u32, enough: u32) -> Refusal {
    let offset = setting!(stack_offset = enough);
    let reason = sentence![
        format!("offset islands would land on others in tile {tile}. Use "),
        Sentence::setting_as(format!("an offset of {enough}"), offset.clone())
    ];
    Refusal::conflict(sentence![Sentence::name("stack_offset"), " and the tiles to fill"], reason)
        .figure("tile", tile)
        .remedy([offset])
}

/// How many columns of tiles there are from the first that was filled to the last.
fn columns(packings: &[Packing]) -> u32 {
    let columns =
        || packings.iter().flat_map(|packing| packing.parts.iter().flatten()).map(|part| part.bin.tile.x);
    columns().max().unwrap_or(0).abs_diff(columns().min().unwrap_or(0)) + 1
}
