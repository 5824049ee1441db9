//! Completes a layout of the core with the pieces that it lacks.

use glam::DVec2;

use super::fill::{Filling, ONE_REGION, fill};
use super::pass;
use crate::problem::{Frame, Layout, Placement};
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::items::Item;
use crate::shape::partial::Partial;
use crate::shape::squeeze::{Bodies, Squeeze, squeeze};

/// A grid for dust: its cells for a typical layout, and its angles in each quarter turn.
#[derive(Clone, Copy)]
pub struct Sieve(f64, usize);

pub const COARSE: Sieve = Sieve(400.0, 1);
pub const FINE: Sieve = Sieve(1000.0, 4);
/// Among obstacles no strip can be opened, and holes may be exact.
const FINEST: Sieve = Sieve(3000.0, 4);
/// The widest strip that is opened for refused pieces, as a share of the frame's side. Beyond
/// this, a new search with them in the core loses less.
const WIDEST_STRIP: f64 = 0.02;
/// A strip up to this share of the side costs too little to look for a better way.
const NARROW_STRIP: f64 = 0.005;
/// How often a piece that needs a wider strip may push out lesser ones instead.
const DISPLACEMENTS: u32 = 3;
/// The layouts of the core that are tried in turn, when dust keeps the first from its scale.
const COMPLETIONS: usize = 4;
/// The strips' area over that of the pieces that they are opened for.
const STRIP_ROOM: f64 = 2.0;

/// `layout` with those of its loose items added that find room.
pub fn sifted(family: Family, items: &[Item], layout: &Partial, Sieve(usual, fan): Sieve) -> Result<Partial> {
    let loose: Vec<usize> = layout.loose().collect();
    let region_cells = if loose.len() > pass::LEAST_PIECES { pass::REGION_CELLS } else { ONE_REGION };
    let cells = family.cells(items, layout.scale, usual);
    let cells = if usual > FINE.0 { cells.min(pass::LARGE_CELLS) } else { cells };
    let mut filled = layout.clone();
    fill(
        family.context,
        items,
        &mut filled,
        loose,
        Filling::of(family.frame(), cells, region_cells, family.spread(fan)),
    )?;
    Ok(filled)
}

pub struct Completion {
    pub layout: Option<Layout>,
    /// The last item that found no room at the scale of the core.
    pub last_refused: Option<usize>,
}

/// The densest of the first few `cores` once completed. They come densest first.
pub fn best_completed(family: Family, items: &[Item], cores: Vec<Partial>) -> Result<Completion> {
    let mut best = Completion { layout: None, last_refused: None };
    for mut core in cores.into_iter().take(COMPLETIONS) {
        let to_beat = best.layout.as_ref().map_or(0.0, |layout| layout.scale);
        core.placements.resize(items.len(), None);
        if core.scale > to_beat && core.keeps_margins(items, family.context.problem) {
            let Completion { layout, last_refused } = complete(family, items, &core)?;
            best.last_refused = best.last_refused.max(last_refused);
            best.layout = layout.filter(|layout| layout.scale > to_beat).or(best.layout);
        }
    }
    Ok(best)
}

fn complete(family: Family, items: &[Item], core: &Partial) -> Result<Completion> {
    let mut filled = sifted(family, items, core, COARSE)?;
    if filled.loose().next().is_some() {
        filled = sifted(family, items, core, FINE)?;
    }
    if filled.loose().next().is_some() && !family.is_open() {
        filled = sifted(family, items, core, FINEST)?;
    }
    let last_refused = filled.loose().next_back();
    let mut strip = strip_share(family, items, &filled);
    let mut displaced = filled.clone();
    for _ in 0..DISPLACEMENTS {
        if strip <= NARROW_STRIP {
            break;
        }
        displaced = sifted(family, items, &displacing(family, items, &displaced)?, FINE)?;
        let needed = strip_share(family, items, &displaced);
        if needed < strip {
            (filled, strip) = (displaced.clone(), needed);
        }
    }
    if strip > 0.0
        && let Some(opened) = with_strips(family, items, &filled, strip)
    {
        filled = sifted(family, items, &opened, FINE)?;
    }
    Ok(Completion { layout: filled.whole(), last_refused })
}

/// `filled` with its loose items put in as if lesser ones were not there, and those in their way taken out.
fn displacing(family: Family, items: &[Item], filled: &Partial) -> Result<Partial> {
    let loose: Vec<usize> = filled.loose().collect();
    let before = |lesser: usize| {
        sifted(
            family,
            items,
            &Partial { scale: filled.scale, placements: filled.placements[..lesser].to_vec() },
            FINE,
        )
    };
    let mut layout = before((loose[0] + items.len()).div_ceil(2))?;
    if layout.placements[loose[0]].is_none() {
        layout = before(loose[0] + 1)?;
    }
    let lesser = layout.placements.len();
    let reach = |index: usize, placement: Placement| {
        let bounds = items[index].piece.placed_bounds(&placement, filled.scale);
        (bounds.centre(), (bounds.size() + family.frame().margin) / 2.0)
    };
    let newcomers: Vec<_> =
        loose.iter().filter_map(|&index| Some(reach(index, (*layout.placements.get(index)?)?))).collect();
    layout.placements.extend((lesser..items.len()).map(|index| {
        filled.placements[index].filter(|&placement| {
            let (centre, half) = reach(index, placement);
            newcomers.iter().all(|&(other, other_half)| (centre - other).abs().cmpgt(half + other_half).any())
        })
    }));
    Ok(layout)
}

/// How wide strips must be for the items that `filled` lacks, as a share of the frame.
fn strip_share(family: Family, items: &[Item], filled: &Partial) -> f64 {
    let (frame, scale) = (family.frame(), filled.scale);
    let refused = || filled.loose().map(|index| &items[index]);
    let thickness = |item: &Item| {
        if family.turns_freely() { item.thickness } else { item.piece.bounds(DVec2::X).size().min_element() }
    };
    let rounding = 3.0 * frame.extent().max_element() / family.cells(items, scale, FINE.0);
    let thickest =
        refused().map(|item| thickness(item) * scale + frame.margin + rounding).fold(0.0, f64::max);
    let room: f64 = refused().map(|item| item.room(scale, frame.margin + rounding)).sum();
    thickest.max(STRIP_ROOM * room / frame.inner().element_sum()) / frame.inner().min_element()
}

/// `layout`, shrunk by the share `strip` to open strips along the top and the right.
fn with_strips(family: Family, items: &[Item], layout: &Partial, strip: f64) -> Option<Partial> {
    let frame = family.frame();
    if strip > WIDEST_STRIP || !family.is_open() {
        return None;
    }

    let mut shrunk = layout.clone();
    shrunk.shrink(frame, 1.0 - strip);
    let (indices, placements): (Vec<usize>, Vec<_>) = shrunk.placed().unzip();
    // The gaps have shrunk with the rest, and must be opened again.
    let scale = shrunk.scale;
    let smaller = Frame { size: frame.size - frame.inner() * strip, ..*frame };
    let bodies = Bodies::new(indices.iter().map(|&index| items[index].piece), frame, scale);
    let plan = Squeeze { cushion: 0.0, soft_steps: 0, may_turn: false };
    let squeezed =
        squeeze(&bodies, &smaller, Layout { scale, placements }, plan, family.context.problem.stop)?;
    let mut opened = Partial::empty(squeezed.scale, items.len());
    for (index, placement) in indices.into_iter().zip(squeezed.placements) {
        opened.placements[index] = placement;
    }
    opened.keeps_margins(items, family.context.problem).then_some(opened)
}
