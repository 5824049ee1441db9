//! Packs groups into one bin so that each stays together, in a cluster of any shape.
//!
//! Every group has an anchor. An attempt takes all pieces, bulkiest first, and puts each as near to its
//! group's anchor as it can, so the clusters grow until they meet. A piece that would lie apart from its
//! group finds no room. The search varies the anchors and the order, and each success shrinks the board.

mod attempt;
mod crowd;
mod descent;
mod plan;

use rayon::prelude::*;

use self::crowd::Crowd;
use self::descent::Descent;
use super::footprints::drawn::Pen;
use super::footprints::family::Family;
use super::halt::Result;
use super::items::{Item, typical_scale};
use super::squeeze::{Bodies, MOST_SQUEEZED_CORNERS, Squeeze, squeeze};
use crate::problem::Layout;

/// With more pieces an attempt takes too long, and rectangles lose little.
const MOST_PIECES: usize = 6000;
/// For each effort: the cells for a typical layout, the descents that start, the work of each heat in
/// looks at a row, and the steps of squeezing. After each heat, the better half goes on.
const CELLS: [f64; 3] = [220.0, 280.0, 380.0];
const DESCENTS: [u64; 3] = [4, 8, 16];
const HEAT_WORK: [f64; 3] = [1.6e7, 1.3e8, 6e8];
const SOFT_STEPS: [u32; 3] = [8, 40, 120];
/// The work is for this many pieces, and goes by their square root, up to so many times.
const TYPICAL_PIECES: f64 = 60.0;
const MOST_GROWTH: f64 = 3.0;
/// Clusters seldom reach the scale of a typical layout.
const EXPECTED_SHARE: f64 = 0.95;
/// Angles in each quarter turn.
const FAN: usize = 2;

/// Some layouts of the items. `groups` has a number for each item, from 0.
pub fn gather(family: Family, items: &[Item], groups: &[usize]) -> Result<Vec<Layout>> {
    let (context, frame) = (family.context, family.frame());
    let corners: usize = items.iter().map(|item| item.piece.outline.points.len()).sum();
    let guess = EXPECTED_SHARE * typical_scale(items, frame);
    if items.len() > MOST_PIECES || corners > MOST_SQUEEZED_CORNERS || !guess.is_normal() {
        return Ok(Vec::new());
    }
    let effort = context.budget.effort as usize;
    let guess = family.cap(items, guess).map_or(guess, |(_, scale, _)| scale);
    let cells = family.cells(items, guess, CELLS[effort]);
    let guess = family.drawable_scale(items, guess, cells);
    let drawn = family.draw(items, Pen::new(frame, guess, cells), FAN)?;
    let crowd = Crowd::new(&drawn, groups);

    let size = items.len() as f64 / TYPICAL_PIECES;
    let work = context.budget.share * HEAT_WORK[effort] * size.min(size.sqrt()).min(MOST_GROWTH);
    let start = |index| Descent::new(context, &crowd, cells as i32, work / 2.0, family.random().fork(index));
    let mut descents: Vec<Descent> = (0..DESCENTS[effort]).map(start).collect::<Result<_>>()?;
    loop {
        let (count, is_last) = (descents.len(), descents.len() <= 2);
        descents.par_iter_mut().try_for_each(|descent| descent.advance(work / count as f64, is_last))?;
        if is_last {
            break;
        }
        descents.sort_by(|a, b| a.promise().total_cmp(&b.promise()));
        descents.truncate(count / 2);
    }

    let bodies =
        Bodies::new(items.iter().map(|item| item.piece), frame, guess).among(context.problem.obstacles);
    let plan = Squeeze {
        cushion: frame.size.max_element() / cells / 2.0,
        soft_steps: SOFT_STEPS[effort],
        may_turn: family.turns_freely(),
    };
    let squeezed = |descent: &Descent| {
        let (side, spots) = descent.best.as_ref()?;
        let start = drawn.layout(context.problem, items, *side, spots);
        log::debug!("Gathered {} pieces on {side} of {cells} cells at scale {}", items.len(), start.scale);
        squeeze(&bodies, frame, start, plan, context.problem.stop)?.whole()
    };
    Ok(descents.par_iter().filter_map(squeezed).collect())
}
