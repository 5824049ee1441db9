//! One pass over very many pieces at a given scale: the few large ones first, then the rest region by
//! region, and what is left over in strips along two edges.

use glam::DVec2;

use super::fill::{Filling, ONE_REGION, fill};
use crate::geometry::Bounds;
use crate::options::Effort;
use crate::problem::{Frame, Layout};
use crate::shape::context::chosen;
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::items::Item;
use crate::shape::partial::Partial;

/// Above this count, one attempt on the whole board takes too long.
pub const LEAST_PIECES: usize = 6000;
/// Smaller regions are quicker, and lose more along their edges.
pub const REGION_CELLS: i32 = 1280;
/// Cells across a piece of the mean area, for each effort.
const FAST_PIECE_CELLS: f64 = 31.0;
const BALANCED_PIECE_CELLS: f64 = 50.0;
const BEST_PIECE_CELLS: f64 = 80.0;
/// Slender pieces need more: this many times those, for a typical length of outlines.
const OUTLINE_CELLS: f64 = 14.0;
/// Footprints count cells in 16 bits.
const MOST_CELLS: f64 = 60_000.0;
/// A piece longer than this share of a region is placed before the regions are filled.
const LARGE: f64 = 0.4;
/// So are up to this many that are longer than that share, since regions would refuse them often.
const MOST_MIDDLING: usize = 1000;
const MIDDLING: f64 = 0.12;
/// The large pieces' grid has at most this many cells.
pub const LARGE_CELLS: f64 = 4096.0;
/// A pass is drawn with margins wide enough to shrink by this share, to open strips for what is left over.
const OVERFLOW: f64 = 0.02;
/// The strips' area over that of the pieces left over, at the first try.
const OVERFLOW_ROOM: f64 = 1.25;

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
    chosen(family.context.options.grid_resolution, cells as u32).into()
}

/// Which items are placed before the regions are filled, and which in them.
fn large_and_small(family: Family, items: &[Item], scale: f64, cells: f64) -> (Vec<usize>, Vec<usize>) {
    let cell_px = family.frame().extent().max_element() / cells;
    let region_px = (f64::from(REGION_CELLS) * cell_px).min(family.frame().inner().min_element());
    (0..items.len()).partition(|&index| {
        let share = if index < MOST_MIDDLING { MIDDLING } else { LARGE };
        items[index].length * scale > share * region_px
    })
}

/// One pass at `scale` on a grid of `cells`, with a `lean`, and the share of the board that it leaves spare. With `all_or_none`, it ends
/// when a large item finds no room.
pub fn place_all(
    family: Family,
    items: &[Item],
    scale: f64,
    (cells, lean): (f64, f64),
    all_or_none: bool,
) -> Result<(Partial, f64)> {
    let (large, small) = large_and_small(family, items, scale, cells);
    let mut layout = Partial::empty(scale, items.len());
    let roomy = Frame { margin: family.frame().margin / (1.0 - OVERFLOW), ..*family.frame() };
    let coarse = Filling::of(&roomy, cells.min(LARGE_CELLS), ONE_REGION, family.spread(2));
    let spare =
        fill(family.context, items, &mut layout, large.clone(), Filling { lean: lean / 2.0, ..coarse })?;
    if small.is_empty() || (all_or_none && large.iter().any(|&index| layout.placements[index].is_none())) {
        return Ok((layout, spare));
    }
    let spare = fill(
        family.context,
        items,
        &mut layout,
        small,
        Filling { lean, ..Filling::of(&roomy, cells, REGION_CELLS, family.spread(1)) },
    )?;
    Ok((layout, spare))
}

/// `layout`, shrunk until its loose items fit in strips along the top and the right.
pub fn with_overflow(family: Family, items: &[Item], layout: &Partial, cells: f64) -> Result<Option<Layout>> {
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
        for area in [top, right] {
            let loose = shrunk.loose().collect();
            fill(family.context, items, &mut shrunk, loose, Filling { area, ..whole })?;
        }
        if let Some(layout) = shrunk.whole() {
            return Ok(Some(layout));
        }
        share *= 1.2;
    }
    Ok(None)
}
