//! Changes the scale of a finished layout, and keeps its arrangement.

use crate::options::Effort;
use crate::problem::{Frame, Layout};
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::insert::dust::{FINE, sifted};
use crate::shape::items::Item;
use crate::shape::partial::Partial;
use crate::shape::squeeze::{Bodies, MOST_SQUEEZED_CORNERS, Squeeze, squeeze};

/// Squeezing may raise the scale, and then the gaps must be opened again, up to this often.
const OPENINGS: u32 = 3;
/// The share by which gaps are opened beyond the need, so that once is usually enough.
const SPARE_GAP: f64 = 0.005;
/// The cushion for growing, as a share of the frame's side.
const CUSHION: f64 = 1e-3;
/// For each effort. More let pieces slide further.
const SOFT_STEPS: [u32; 3] = [4, 40, 200];

fn bodies(family: Family, items: &[Item], scale: f64) -> Option<Bodies> {
    let corners: usize = items.iter().map(|item| item.piece.outline.points.len()).sum();
    let pieces = items.iter().map(|item| item.piece);
    (corners <= MOST_SQUEEZED_CORNERS)
        .then(|| Bodies::new(pieces, family.frame(), scale).among(family.context.problem.obstacles))
}

/// `layout` at the smaller `scale`. Shrinking narrows the gaps, so they are first opened to match.
pub fn lowered(family: Family, items: &[Item], layout: &Layout, scale: f64) -> Result<Option<Layout>> {
    let frame = family.frame();
    let Some(bodies) = bodies(family, items, layout.scale) else { return Ok(None) };
    let mut from = layout.scale;
    for _ in 0..OPENINGS {
        let widening = from / scale * (1.0 + SPARE_GAP.min(from / scale - 1.0));
        let wide = Frame { margin: frame.margin * widening, ..*frame };
        let plan = Squeeze { cushion: 0.0, soft_steps: 0, may_turn: false };
        let opened = squeeze(&bodies, &wide, layout.clone(), plan, family.context.problem.stop);
        let Some(mut opened): Option<Partial> = opened.filter(|opened| opened.scale >= scale) else { break };
        from = opened.scale;
        if from <= scale * widening {
            opened.shrink(frame, scale / from);
            opened.scale = scale;
            return Ok(sifted(family, items, &opened, FINE)?.whole());
        }
    }
    Ok(None)
}

/// `layout`, with its pieces swollen until they jam. A `softness` above 1 lets them move further first.
pub fn grown(
    family: Family,
    items: &[Item],
    layout: &Layout,
    effort: Effort,
    softness: f64,
) -> Option<Layout> {
    let (context, frame) = (family.context, family.frame());
    let plan = Squeeze {
        cushion: CUSHION * softness * frame.size.max_element(),
        soft_steps: SOFT_STEPS[effort as usize],
        may_turn: family.turns_freely(),
    };
    squeeze(&bodies(family, items, layout.scale)?, frame, layout.clone(), plan, context.problem.stop)?.whole()
}
