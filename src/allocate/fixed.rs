//! Packs canvases at a fixed scale, and finds the smallest texture that holds one.

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Packing;
use super::allocator::{Allocator, Part};
use super::regions::with_room;
use super::space::{Bin, Space};
use super::spread::{Care, bins_used};
use super::tiles::{given_tiles, open_tiles, take_homes};
use crate::bin_packer::Budget;
use crate::limits::TEXTURE_PX;
use crate::prepare::canvas::{Canvas, Claim};
use crate::refusal::Result;

/// Each group's parts, or else the index of the first group that does not fit.
pub type Outcome = std::result::Result<Vec<Vec<Part>>, usize>;

/// One try at a canvas.
#[derive(Clone, Copy)]
pub struct Terms {
    pub scale: f64,
    /// As the option.
    pub tiles: u32,
    pub budget: Budget,
    pub care: Care,
}

impl Allocator<'_> {
    /// Refuses what does not fit, with the settings that would do.
    pub fn at_fixed_scale(&self, canvases: &[Canvas], scale: f64, budget: Budget) -> Result<Vec<Packing>> {
        let terms =
            self.terms(scale, Budget { share: budget.share / (canvases.len() as f64).sqrt(), ..budget });
        let pack = |canvas: &Canvas| {
            if canvas.is_sized_to_fit
                && let Some(packing) = self.smallest(canvas, terms, None)?
            {
                return Ok(Ok(packing));
            }
            let size_px =
                if canvas.is_sized_to_fit { DVec2::splat(TEXTURE_PX.into()) } else { canvas.size_px };
            Ok(self.try_canvas(canvas, size_px, terms)?.map(|parts| Packing { size_px, parts }))
        };
        let found: Vec<std::result::Result<Packing, usize>> =
            canvases.par_iter().map(pack).collect::<Result<_>>()?;
        if let Some((canvas, &claim)) =
            found.iter().enumerate().find_map(|(index, found)| Some((index, found.as_ref().err()?)))
        {
            return Err(self.refusal(canvases, canvas, claim, terms)?);
        }
        Ok(found.into_iter().flatten().collect())
    }

    pub fn terms(&self, scale: f64, budget: Budget) -> Terms {
        Terms { scale, tiles: self.options.tiles, budget, care: Care::Full }
    }

    /// The smallest texture of a canvas's shape that holds it, with a power of two for its longer side.
    /// `known` is a packing of it that need not be found again.
    pub fn smallest(
        &self,
        canvas: &Canvas,
        terms: Terms,
        known: Option<&Packing>,
    ) -> Result<Option<Packing>> {
        // With as many tiles as it likes, any texture would do that holds the largest piece.
        let used = known.map_or(1, |known| tile_count(&known.parts));
        let terms = Terms { tiles: if terms.tiles == 0 { used } else { terms.tiles }, ..terms };
        let shape = canvas.size_px / canvas.size_px.max_element();
        let sizes = (0..=TEXTURE_PX.ilog2()).map(|power| (shape * f64::from(1 << power)).ceil());
        for size_px in sizes {
            if let Some(known) = known.filter(|known| known.size_px == size_px) {
                return Ok(Some(known.clone()));
            }
            // With a layout in hand, a smaller size is only a figure for the report.
            let care = if known.is_some() && self.stop.is_overdue() { Care::Boxes } else { terms.care };
            if let Ok(parts) = self.try_canvas(canvas, size_px, Terms { care, ..terms })? {
                return Ok(Some(Packing { size_px, parts }));
            }
        }
        Ok(None)
    }

    pub(super) fn try_canvas(&self, canvas: &Canvas, size_px: DVec2, terms: Terms) -> Result<Outcome> {
        let space = Space::new(canvas, size_px, self.options);
        if self.options.snap_to_pixels {
            self.try_snapped(canvas, &space, terms)
        } else {
            self.try_space(canvas, &space, terms)
        }
    }

    pub(super) fn try_space(&self, canvas: &Canvas, space: &Space, terms: Terms) -> Result<Outcome> {
        let mut open = open_tiles(canvas, terms.tiles, self.options)?;
        if canvas.has_regions {
            return self.try_regions(canvas, &with_room(space.bins(&open)), terms);
        }
        let homes = take_homes(canvas, &mut open);
        let needs_tile = |index: usize| canvas.claims[index].tiles.is_empty() && homes[index].is_none();
        let mut waiting = (0..homes.len()).filter(|&index| needs_tile(index)).count();
        let mut open = &space.bins(&open)[..];
        let mut found = Vec::new();
        for (index, claim) in canvas.claims.iter().enumerate() {
            waiting -= usize::from(needs_tile(index));
            let mut bins =
                space.bins(if claim.tiles.is_empty() { homes[index].as_slice() } else { &claim.tiles });
            let own = bins.len();
            if claim.tiles.is_empty() {
                bins.extend_from_slice(&open[..open.len() - waiting]);
            }
            let Some(parts) = self.at_scale(&claim.pieces, &bins, terms.scale, terms.budget, terms.care)?
            else {
                return Ok(Err(index));
            };
            open = &open[bins_used(&bins, &parts).max(1).saturating_sub(own)..];
            found.push(parts);
        }
        Ok(Ok(found))
    }

    fn try_regions(&self, canvas: &Canvas, tiles: &[Bin], terms: Terms) -> Result<Outcome> {
        let Terms { scale, budget, care, .. } = terms;
        let pieces = canvas.claims.iter().flat_map(|claim| &claim.pieces);
        let area: f64 = pieces.map(|&piece| self.pieces[piece as usize].area * scale * scale).sum();
        let given = given_tiles(canvas).len().min(tiles.len());
        let most =
            tiles.len().min(given + canvas.claims.iter().filter(|claim| claim.tiles.is_empty()).count());
        let fewest = ((area / tiles[0].frame.extent().element_product()).ceil() as usize).max(given).max(1);
        let counts = std::iter::successors(Some(fewest), |&count| {
            (count < most).then(|| (count + 1 + count / 8).min(most))
        });
        let mut outcome = Err(0);
        for count in counts.take_while(|&count| count <= most && tiles[0].frame.inner().min_element() >= 0.0)
        {
            let regions =
                self.regions(canvas, &tiles[..count], |hand, bin| self.fit_roughly(hand, bin, budget))?;
            let fit =
                |(claim, bins): (&Claim, &Vec<Bin>)| self.at_scale(&claim.pieces, bins, scale, budget, care);
            let found: Vec<Option<Vec<Part>>> =
                canvas.claims.par_iter().zip(&regions).map(fit).collect::<Result<_>>()?;
            outcome = found.into_iter().enumerate().map(|(index, parts)| parts.ok_or(index)).collect();
            if outcome.is_err()
                && care == Care::Full
                && self.may_cluster(canvas)
                && !self.options.snap_to_pixels
            {
                let tables = self.tables(canvas, &tiles[..count]);
                outcome =
                    self.clusters(&tables, canvas.claims.len(), Some(scale), budget)?.map_or(outcome, Ok);
            }
            if outcome.is_ok() {
                break;
            }
        }
        Ok(outcome)
    }
}

pub fn tile_count(parts: &[Vec<Part>]) -> u32 {
    parts.iter().flatten().map(|part| part.bin.tile).collect::<FxHashSet<_>>().len() as u32
}
