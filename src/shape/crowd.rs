//! The search for very many pieces, in time that grows in step with their count.
//!
//! A sample tells the scale. At that scale the few large pieces are placed first, and the rest
//! fill the board region by region, holes included.

use glam::DVec2;

use super::arrange::arrange;
use super::draft::Pen;
use super::family::Family;
use super::fill::{Filling, ONE_REGION, fill};
use super::job::chosen;
use super::partial::Partial;
use super::plan::Rounds;
use super::squeeze::{Bodies, Squeeze, squeeze};
use super::stock::{Item, scale_to_fill};
use crate::error::Result;
use crate::geometry::Bounds;
use crate::model::{Frame, Layout};
use crate::options::Effort;

/// Above this count, one attempt on the whole board takes too long.
pub const LEAST_PIECES: usize = 6000;
/// Smaller regions are quicker, and lose more along their edges.
pub const REGION_CELLS: i32 = 1536;
/// Cells across a piece of the mean area, for each effort.
const FAST_PIECE_CELLS: f64 = 30.0;
const BALANCED_PIECE_CELLS: f64 = 50.0;
const BEST_PIECE_CELLS: f64 = 80.0;
/// Slender pieces need more: this many times those, for a typical length of outlines.
const OUTLINE_CELLS: f64 = 14.0;
/// Footprints count cells in 16 bits.
const MOST_CELLS: f64 = 60_000.0;
/// A piece longer than this share of a region is placed before the regions are filled.
const LARGE: f64 = 0.4;
/// The large pieces' grid has at most this many cells.
const LARGE_CELLS: f64 = 4096.0;

/// The pieces in the sample. More tell the scale better, and take longer.
const SAMPLE_PIECES: usize = 1500;
/// Pieces longer than this share of the sample's board are left out of it: a few would decide its size.
const SAMPLE_LENGTH: f64 = 0.15;
/// A pass is drawn with margins wide enough to shrink by this share, to open strips for what is left over.
const OVERFLOW: f64 = 0.02;
/// The strips' area over that of the pieces left over, at the first try.
const OVERFLOW_ROOM: f64 = 1.25;
/// After a pass fails, the next expects at least this much more of the frame to be needed.
const RETREAT: f64 = 0.005;
/// For each effort, the gain in scale that is worth another pass.
const WORTHWHILE_GAIN: [f64; 3] = [0.015, 0.004, 0.002];
/// Beyond this many passes over all pieces, the search gives up.
const MOST_PASSES: usize = 12;
/// Squeezing needs about a kilobyte for each corner.
pub const MOST_SQUEEZED_CORNERS: usize = 1_500_000;

pub struct Crowd {
    /// The scale to expect.
    scale: f64,
}

impl Crowd {
    pub fn new(scale: f64) -> Self {
        Self { scale }
    }

    pub fn advance(&mut self, family: Family, items: &[Item], effort: Effort) -> Result<Option<Layout>> {
        let (job, frame) = (family.job, family.frame());
        let cells = cells(family, items, self.scale, effort);
        let capped = |scale: f64| {
            family.cap(items, scale).map_or(scale, |(_, cap, _)| cap * (1.0 - 4.0 / cells.min(LARGE_CELLS)))
        };

        let mut scale = capped(sampled_scale(family, items, self.scale, cells)?);
        let mut best: Option<Layout> = None;
        let mut least_failed = f64::INFINITY;
        for pass in 0..MOST_PASSES {
            if job.problem.stop.is_due() || !scale.is_normal() {
                break;
            }
            let (layout, spare) = place_all(family, items, scale, cells, true)?;
            let room = |item: &Item| item.room(scale, frame.margin);
            let shortfall = layout.loose().map(|index| room(&items[index])).sum::<f64>()
                / items.iter().map(room).sum::<f64>();
            let layout = layout
                .whole()
                .map_or_else(|| with_overflow(family, items, &layout, cells), |whole| Ok(Some(whole)))?;
            log::debug!(
                "A pass left out {shortfall:.4} of the room, with {spare:.4} spare, at scale {scale}"
            );
            let used = match &layout {
                Some(_) if shortfall > 0.0 => 1.0 + shortfall,
                Some(_) => 1.0 - spare,
                None => 1.0 + shortfall.min(0.1) + RETREAT * (1 + pass * pass) as f64,
            };
            if layout.is_none() {
                least_failed = scale;
            }
            best = [best, layout].into_iter().flatten().max_by(|a, b| a.scale.total_cmp(&b.scale));
            scale = capped(family.rescaled(items, scale, cells, used));
            if let Some(best) = &best {
                scale = scale.min(best.scale.midpoint(least_failed));
            }
            let worthwhile = WORTHWHILE_GAIN[effort as usize] * (1 + pass) as f64;
            if best.as_ref().is_some_and(|best| scale < best.scale * (1.0 + worthwhile)) {
                break;
            }
        }
        let Some(best) = best else { return Ok(None) };
        self.scale = best.scale;
        let corners: usize = items.iter().map(|item| item.piece.outline.points.len()).sum();
        if effort == Effort::Fast || corners > MOST_SQUEEZED_CORNERS {
            return Ok(Some(best));
        }
        let cushion = frame.size.max_element() / cells / 2.0;
        let plan = Squeeze {
            cushion,
            soft_steps: if effort == Effort::Best { 40 } else { 8 },
            may_turn: family.turns_freely(),
        };
        let bodies = Bodies::new(items.iter().map(|item| item.piece), frame, best.scale);
        Ok(squeeze(&bodies, frame, best.clone(), plan, job.problem.stop)
            .and_then(|squeezed| squeezed.whole())
            .filter(|squeezed| squeezed.scale > best.scale)
            .or(Some(best)))
    }
}

/// Along the frame's longer side.
pub fn cells(family: Family, items: &[Item], scale: f64, effort: Effort) -> f64 {
    let extent = family.frame().extent();
    let piece_px = (extent.element_product() / items.len() as f64).sqrt();
    let piece_cells = [FAST_PIECE_CELLS, BALANCED_PIECE_CELLS, BEST_PIECE_CELLS][effort as usize];
    let cells = (extent.max_element() / piece_px * piece_cells).min(MOST_CELLS).max(family.suitable_cells(
        items,
        scale,
        OUTLINE_CELLS * piece_cells,
    ));
    chosen(family.job.options.grid_resolution, cells as u32).into()
}

fn is_large(family: Family, item: &Item, scale: f64, cells: f64) -> bool {
    let cell_px = family.frame().extent().max_element() / cells;
    let region_px = (f64::from(REGION_CELLS) * cell_px).min(family.frame().inner().min_element());
    item.length * scale > LARGE * region_px
}

/// The scale at which all items would fill the frame as densely as a sample of the small ones does.
fn sampled_scale(family: Family, items: &[Item], scale: f64, cells: f64) -> Result<f64> {
    let (job, frame) = (family.job, family.frame());

    let stride = items.len() / SAMPLE_PIECES;
    let longest = SAMPLE_LENGTH * (frame.extent().element_product() / stride as f64).sqrt() / scale;
    let sample: Vec<Item> =
        items.iter().filter(|item| item.length < longest).step_by(stride).copied().collect();
    if sample.is_empty() {
        return Ok(scale);
    }

    let draft = family.draft(&sample, Pen::new(frame, scale, cells), 1)?;
    let cell_px = frame.extent().max_element() / cells;
    let room = |items: &[Item], gap: f64| items.iter().map(|item| item.room(scale, gap)).sum::<f64>();
    let usual_gap = frame.margin + 3.0 * cell_px;
    let side = cells * (room(&sample, usual_gap) / frame.extent().element_product()).sqrt();
    let found = arrange(job, &draft, side as i32, Rounds { count: 2, attempts: 2 }, family.random())?;
    let Some(found) = found.filter(|found| found.side > draft.least_side) else { return Ok(scale) };
    // Waste lies along outlines. So the gap that explains the sample's board holds for larger pieces too.
    let taken = draft.proportions.board(found.side).as_dvec2().element_product() * cell_px * cell_px;
    let gap = (0..20).fold(usual_gap, |gap, _| {
        gap * ((taken - room(&sample, 0.0)) / (room(&sample, gap) - room(&sample, 0.0))).sqrt()
    });
    Ok(scale_to_fill(items, gap, frame.extent().element_product()))
}

/// One pass at `scale`, and the share of the board that it leaves spare. With `all_or_none`, it ends
/// when a large item finds no room.
pub fn place_all(
    family: Family,
    items: &[Item],
    scale: f64,
    cells: f64,
    all_or_none: bool,
) -> Result<(Partial, f64)> {
    let (large, small): (Vec<usize>, _) =
        (0..items.len()).partition(|&index| is_large(family, &items[index], scale, cells));
    let mut layout = Partial::empty(scale, items.len());
    let roomy = Frame { margin: family.frame().margin / (1.0 - OVERFLOW), ..*family.frame() };
    let coarse = Filling::of(&roomy, cells.min(LARGE_CELLS), ONE_REGION, family.spread(2));
    let spare = fill(family.job, items, &mut layout, large.clone(), coarse)?;
    if small.is_empty() || (all_or_none && large.iter().any(|&index| layout.placements[index].is_none())) {
        return Ok((layout, spare));
    }
    let spare = fill(
        family.job,
        items,
        &mut layout,
        small,
        Filling::of(&roomy, cells, REGION_CELLS, family.spread(1)),
    )?;
    Ok((layout, spare))
}

/// `layout`, shrunk until its loose items fit in strips along the top and the right.
fn with_overflow(family: Family, items: &[Item], layout: &Partial, cells: f64) -> Result<Option<Layout>> {
    let frame = family.frame();
    let whole = Filling::of(frame, cells, REGION_CELLS, family.spread(1));
    let gap = frame.margin + whole.cell_px;
    let loose: Vec<Item> = layout.loose().map(|index| items[index]).collect();
    let room: f64 = loose.iter().map(|item| item.room(layout.scale, gap)).sum();
    let thickest = loose.iter().map(|item| item.thickness).fold(0.0, f64::max) * layout.scale + 2.0 * gap;
    let mut share = (OVERFLOW_ROOM * room / frame.inner().element_product() / 2.0)
        .max(thickest / frame.inner().max_element());
    while share <= OVERFLOW {
        let mut shrunk = layout.clone();
        shrunk.shrink(frame, 1.0 - share);
        let corner = frame.inner() * (1.0 - share) + frame.border;
        let top = Bounds { min: whole.area.min.with_y(corner.y + frame.margin), ..whole.area };
        let right = Bounds {
            min: DVec2::new(corner.x + frame.margin, frame.border),
            max: whole.area.max.with_y(corner.y),
        };
        let mut rest = Partial::empty(shrunk.scale, loose.len());
        for area in [top, right] {
            // Each strip is a problem of its own, so that the other's pieces are not drawn as obstacles.
            let mut strip = Partial::empty(rest.scale, loose.len());
            fill(family.job, &loose, &mut strip, rest.loose().collect(), Filling { area, ..whole })?;
            strip.placed().for_each(|(index, placement)| rest.placements[index] = Some(placement));
        }
        for (index, placement) in layout.loose().zip(rest.placements) {
            shrunk.placements[index] = placement;
        }
        if let Some(layout) = shrunk.whole() {
            return Ok(Some(layout));
        }
        share *= 1.2;
    }
    Ok(None)
}
