//! The search over the core pieces: arrange, refine, squeeze.

use super::arrange::{Arrangement, arrange};
use super::refine::refine;
use super::work_split::WorkSplit;
use crate::parts;
use crate::problem::Layout;
use crate::random::Random;
use crate::shape::footprints::drawn::{DrawnPieces, Pen};
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::items::Item;
use crate::shape::partial::Partial;
use crate::shape::squeeze::{Bodies, Squeeze, squeeze};

/// In cells. A softer start lets pieces pass each other, but jams them as a wider margin would.
const CUSHION: f64 = 0.5;
/// The pieces are drawn again when the board is outside this range of the expected side, and that
/// makes the drawn margin wrong by more than this many cells.
const TRUSTED_SIDES: std::ops::Range<f64> = 0.85..1.05;
const TRUSTED_MARGIN_CELLS: f64 = 0.2;
/// The soft steps when one piece caps the scale, and little is left to gain.
const CAPPED_STEPS: u32 = 4;

#[derive(Default)]
pub struct Finalists {
    /// The densest first. They lack any pieces that were wedged.
    pub layouts: Vec<Partial>,
    /// Whether one piece alone stops the scale from growing.
    pub capped: bool,
}

/// The best arrangement of each start, the best first.
pub fn arrangements(
    family: Family,
    items: &[Item],
    drawn: &DrawnPieces,
    cells: f64,
    split: &WorkSplit,
    random: Random,
) -> Result<Vec<Arrangement>> {
    let (starts, rounds) = split.starts(family.context.attempts(), drawn.attempt_work(cells as i32));
    let start =
        |index: usize| arrange(family.context, items, drawn, cells as i32, rounds, random.fork(index as u64));
    let found: Result<Vec<Option<Arrangement>>> = parts::each(0..starts, start);
    let mut found: Vec<Arrangement> = found?.into_iter().flatten().collect();
    found.sort_by_key(|found| found.side);
    Ok(found)
}

/// The layouts of `items` that `split` of the work finds, starting near `scale`.
pub fn contest(
    family: Family,
    items: &[Item],
    mut scale: f64,
    split: &WorkSplit,
    random: Random,
) -> Result<Finalists> {
    let (context, frame) = (family.context, family.frame());
    let mut redraws = 2;
    let (drawn, cells, mut found) = loop {
        let cells = family.cells(items, scale, split.cells);
        let drawn = family.draw(
            items,
            Pen { lean: split.lean(cells), ..Pen::new(frame, scale, cells) },
            split.fan,
        )?;
        let found = arrangements(family, items, &drawn, cells, split, random.fork(0))?;
        let Some(best) = found.first() else { return Ok(Finalists::default()) };
        let ratio = f64::from(best.side) / cells;
        let margin_error = frame.margin * cells / frame.size.max_element() * (ratio - 1.0).abs();
        if redraws == 0 || TRUSTED_SIDES.contains(&ratio) || margin_error <= TRUSTED_MARGIN_CELLS {
            break (drawn, cells, found);
        }
        scale = family.rescaled(items, scale, cells, ratio * ratio);
        redraws -= 1;
    };
    let scale_of = |found: &Arrangement| drawn.layout(context.problem, items, found.side, &found.spots).scale;
    log::debug!("Arranged {} pieces on {cells} cells at scale {}", items.len(), scale_of(&found[0]));
    if split.refines && found[0].side > drawn.least_side {
        found = refine(context, &drawn, &found, split.chains(), random.fork(1))?;
        log::debug!("Refined to scale {}", scale_of(&found[0]));
    }

    let capped = found[0].side <= drawn.least_side;
    let bodies =
        Bodies::new(items.iter().map(|item| item.piece), frame, scale).among(context.problem.obstacles);
    let (count, soft_steps) = if capped && !family.turns_freely() {
        (1, CAPPED_STEPS)
    } else {
        split.squeezes(bodies.corners.len())
    };
    let starts: Vec<Layout> = found
        .iter()
        .take(count)
        .map(|found| drawn.layout(context.problem, items, found.side, &found.spots))
        .collect();
    let layouts = squeezed(family, &bodies, &starts, cells, (count, soft_steps));
    log::debug!("Squeezed to scale {}", layouts.first().map_or(0.0, |layout| layout.scale));
    Ok(Finalists { layouts, capped })
}

/// `count` squeezes of `soft_steps` each, of layouts that come from a grid of `cells`. The densest come first.
pub fn squeezed(
    family: Family,
    bodies: &Bodies,
    starts: &[Layout],
    cells: f64,
    (count, soft_steps): (usize, u32),
) -> Vec<Partial> {
    let frame = family.frame();
    let squeezed: Vec<Option<Partial>> = parts::each(0..count.min(2 * starts.len()), |index| {
        // A start that comes round again is softer.
        let cushion = CUSHION * frame.size.max_element() / cells * (1 + index / starts.len()) as f64;
        let plan = Squeeze { cushion, soft_steps, may_turn: family.turns_freely() };
        squeeze(bodies, frame, starts[index % starts.len()].clone(), plan, family.context.problem.stop)
    });
    let mut layouts: Vec<Partial> = squeezed.into_iter().flatten().collect();
    layouts.sort_by(|a, b| b.scale.total_cmp(&a.scale));
    layouts
}
