//! The refusal of what does not fit at a fixed scale. Each setting that it advises has been tried.

use glam::{DVec2, IVec2};

use super::allocator::Allocator;
use super::fixed::Terms;
use super::scale::{Trial, largest_scale};
use super::space::Space;
use super::spread::{Care, MANY_PIECES};
use super::tiles::open_tiles;
use super::ways::{Way, advised};
use crate::limits::TEXTURE_PX;
use crate::message::{Sentence, Setting, sentence};
use crate::options::{Avoid, GroupBy, Options, ScaleMode, setting};
use crate::prepare::assembly::density::UNIT_DENSITY;
use crate::prepare::canvas::{Canvas, Claim};
use crate::refusal::{Refusal, Result};

/// How near the advised scale comes to one that failed.
const TOLERANCE: f64 = 0.02;
/// The shapes of many pieces are tried only once, at this share of the typical scale.
const LIKELY_SHARE: f64 = 0.93;

impl Allocator<'_> {
    /// For group `claim` of canvas `failed`.
    pub(super) fn refusal(
        &self,
        canvases: &[Canvas],
        failed: usize,
        claim: usize,
        terms: Terms,
    ) -> Result<Refusal> {
        let (canvas, options) = (&canvases[failed], self.options);
        let (claim, size) = (&canvas.claims[claim], canvas.size_px);
        let is_hasty = self.pieces.len() > MANY_PIECES || self.stop.is_due();
        let quick = Terms { care: if is_hasty { Care::Boxes } else { Care::Quick }, ..terms };
        let is_set = options.scale_mode == ScaleMode::Density;

        let open = open_tiles(canvas, terms.tiles, options)?.len();
        let tiles = if claim.tiles.is_empty() { open } else { claim.tiles.len() };
        let margins = if canvas.is_sized_to_fit { Ok(()) } else { self.check_margins(claim, size, tiles) };
        let at = if is_set {
            format!("At {} px/m", options.texel_density)
        } else {
            "At their present size".into()
        };
        let whose = if canvas.has_regions { "the regions".into() } else { claim.islands() };
        let space = match (canvas.is_sized_to_fit, tiles) {
            (true, _) => format!("any texture up to {TEXTURE_PX} px"),
            (_, 1) => format!("a tile of {} x {} px", size.x, size.y),
            _ if terms.tiles == 0 => format!("tiles of {} x {} px", size.x, size.y),
            _ => format!("{tiles} tiles of {} x {} px", size.x, size.y),
        };
        let part =
            if options.target_box == Options::default().target_box { "" } else { "the target box of " };
        let around = if canvas.obstacles.is_empty() { "" } else { ", around the pinned and avoided ones" };
        let was_cut_short = self.stop.is_due() && self.can_try_harder(terms.budget);
        let so_far = if was_cut_short { ", as far as the search got before it was stopped" } else { "" };
        let problem = format!("{at}, {whose} do not fit in {part}{space}{around}{so_far}");

        let unit = if is_set { UNIT_DENSITY } else { 100.0 };
        let scale = if margins.is_ok() { self.fitting_scale(canvases, quick, unit)? } else { None };
        let scale = scale.map(|figure| match is_set {
            true => Way::of(format!("a texel density of {figure} px/m"), setting!(texel_density = figure)),
            false => fitted(options, figure),
        });
        // A kept size is a share of the texture, so a larger texture would not hold more.
        let larger =
            if is_set && !canvas.is_sized_to_fit { self.smallest_for_all(canvases, quick)? } else { None };
        let larger = larger.map(|size| {
            let phrase = format!("a texture of {} x {} px", size.x, size.y);
            Way::of(phrase, setting!(texture_size = size.as_uvec2().into()))
        });
        let more = self.tiles_needed(canvases, canvas, claim, quick)?;
        let ways: Vec<Way> = [more, larger, scale].into_iter().flatten().collect();
        let refusal = if ways.is_empty() {
            margins?;
            letting_more_move(
                problem,
                sentence!["a smaller ", Sentence::name_as("margin", "margin_px")],
                options,
            )
        } else {
            advised(ways, |advice| Refusal::does_not_fit(problem, advice))
        };
        let refusal = refusal.figure("texture_size", size.as_uvec2().to_array()).figure("tiles", tiles);
        Ok(if is_set { refusal.figure("texel_density", options.texel_density) } else { refusal })
    }

    /// The largest scale found for all canvases, times `unit`, with three figures.
    fn fitting_scale(&self, canvases: &[Canvas], terms: Terms, unit: f64) -> Result<Option<f64>> {
        let rounded = |scale: f64| format!("{:.2e}", scale * unit).parse::<f64>().expect("it was a number");
        let size = |canvas: &Canvas| {
            if canvas.is_sized_to_fit { DVec2::splat(TEXTURE_PX.into()) } else { canvas.size_px }
        };
        let unsnapped = Options { snap_to_pixels: false, ..self.options.clone() };
        let allocator = Allocator { options: &unsnapped, ..*self };
        let trial = |scale: f64, terms: Terms| {
            // Once time is up, only boxes are tried.
            let terms = if self.stop.is_due() { Terms { care: Care::Boxes, ..terms } } else { terms };
            for canvas in canvases {
                if allocator
                    .try_canvas(canvas, size(canvas), Terms { scale: rounded(scale) / unit, ..terms })?
                    .is_err()
                {
                    return Ok(Trial::LeavesOut(0.1));
                }
            }
            Ok(Trial::Fits(rounded(scale)))
        };
        let mut guess = terms.scale;
        for canvas in canvases {
            let (space, tiles) = (Space::new(canvas, size(canvas), self.options), self.tiles_of(canvas)?);
            for (claim, tiles) in
                canvas.claims.iter().zip(tiles).filter(|(claim, _)| !self.is_sizeless(&claim.pieces))
            {
                guess = guess.min(self.expected_scale(&claim.pieces, &space.bins(&tiles)).0);
            }
        }
        let limit = terms.scale * (1.0 - TOLERANCE / 2.0);
        if terms.care == Care::Boxes
            && let Trial::Fits(figure) = trial(LIKELY_SHARE * guess, Terms { care: Care::Quick, ..terms })?
        {
            return Ok(Some(figure));
        }
        Ok(largest_scale(None, guess, limit, TOLERANCE, |scale| trial(scale, terms))?
            .map(|(_, figure)| figure))
    }

    /// The size that holds every canvas.
    fn smallest_for_all(&self, canvases: &[Canvas], terms: Terms) -> Result<Option<DVec2>> {
        let mut largest = DVec2::ZERO;
        for canvas in canvases {
            let Some(packing) = self.smallest(canvas, terms, None)? else {
                return Ok(None);
            };
            largest = largest.max(packing.size_px);
        }
        Ok(Some(largest))
    }

    fn tiles_needed(
        &self,
        canvases: &[Canvas],
        canvas: &Canvas,
        claim: &Claim,
        terms: Terms,
    ) -> Result<Option<Way>> {
        if canvas.is_sized_to_fit || terms.tiles == 0 {
            return Ok(None);
        }
        // Up to the last tile used, since some before it may be full already.
        let needed = |canvas: &Canvas| -> Result<Option<usize>> {
            let open = open_tiles(canvas, 0, self.options)?;
            let given: usize = canvas.claims.iter().map(|claim| claim.tiles.len()).sum();
            let Ok(parts) = self.try_canvas(canvas, canvas.size_px, Terms { tiles: 0, ..terms })? else {
                return Ok(None);
            };
            let is_used = |tile: &IVec2| parts.iter().flatten().any(|part| part.bin.tile == *tile);
            let idle = canvas.claims.iter().rev().take_while(|claim| claim.pieces.is_empty()).count();
            Ok(Some(given + idle + open.iter().rposition(is_used).map_or(0, |last| last + 1)))
        };
        if !claim.tiles.is_empty() {
            if matches!(self.options.group_by, GroupBy::Auto | GroupBy::Tile) {
                return Ok(None);
            }
            let alone = Canvas {
                claims: vec![Claim { tiles: Vec::new(), ..claim.clone() }],
                obstacles: Vec::new(),
                ..*canvas
            };
            let count = needed(&alone)?.filter(|&count| count > claim.tiles.len());
            return Ok(count.map(|count| Way::without_settings(format!("{count} tiles for that group"))));
        }
        let counts = canvases
            .iter()
            .filter(|canvas| !canvas.is_sized_to_fit)
            .map(needed)
            .collect::<Result<Option<Vec<usize>>>>()?;
        Ok(counts.and_then(|counts| counts.into_iter().max()).map(|count| {
            let columns = count.min(self.options.tiles_per_row as usize);
            let collides =
                canvas.stack_reach > 0 && (1..columns).contains(&(self.options.stack_offset as usize));
            let tiles = Way::of(format!("{count} tiles"), setting!(tiles = count as u32));
            if collides {
                let phrase = format!("a stack_offset of {columns}");
                tiles.and(" with ", Way::of(phrase, setting!(stack_offset = columns as u32)))
            } else {
                tiles
            }
        }))
    }
}

/// Gives up a kept size, and the settings that need one.
fn fitted(options: &Options, percent: f64) -> Way {
    let plain = |setting: Setting| Way { words: Sentence::setting(setting.clone()), settings: vec![setting] };
    let mut way = plain(setting!(scale_mode = ScaleMode::Fit));
    if options.tiles == 0 {
        way = way.and(" and ", plain(setting!(tiles = 1)));
    }
    if options.snap_to_pixels {
        let settings = vec![setting!(snap_to_pixels = false)];
        way = way.and(" without ", Way { words: Sentence::name("snap_to_pixels"), settings });
    }
    // The share was found for as many tiles as there are, not for one.
    let share = (options.tiles > 0).then(|| format!(", as they fit at {percent}% of their size"));
    Way { words: way.words.then(share), ..way }
}

/// For where no figure is known to do. `roomier` names the settings to try.
pub(super) fn letting_more_move(problem: String, roomier: Sentence, options: &Options) -> Refusal {
    let fit = setting!(scale_mode = ScaleMode::Fit);
    let freed =
        (options.scale_mode != ScaleMode::Fit).then(|| sentence![", with ", Sentence::setting(fit.clone())]);
    Refusal::does_not_fit(problem, sentence!["Use ", roomier, ", or let more islands move"].then(freed))
        .remedy([setting!(keep_pinned = false), setting!(avoid = Avoid::None), fit])
}
