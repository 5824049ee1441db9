//! The search for very many pieces, in time that grows in step with their count.
//!
//! A sample tells the scale. At that scale the few large pieces are placed first, and the rest
//! fill the board region by region, holes included.

use crate::options::Effort;
use crate::problem::Layout;
use crate::shape::footprints::family::Family;
use crate::shape::halt::Result;
use crate::shape::insert::pass::{LARGE_CELLS, cells, place_all, with_overflow};
use crate::shape::insert::sample::{Sampled, sampled};
use crate::shape::items::{Item, scale_to_fill};
use crate::shape::squeeze::{Bodies, MOST_SQUEEZED_CORNERS, Squeeze, squeeze};

/// After a pass fails, the next expects at least this much more of the frame to be needed.
const RETREAT: f64 = 0.005;
/// For each effort, the gain in scale that is worth another pass.
const WORTHWHILE_GAIN: [f64; 3] = [0.015, 0.004, 0.002];
/// With fewer pieces than this, less gain is worth a pass, in proportion.
const COSTLY_PASS: f64 = 50_000.0;
/// Large pieces swell most, and jam before the small ones gain. So the least effort squeezes no more than
/// that many pieces if the bulkiest is this many times as long as a usual one.
const LONGEST_ALIKE: f64 = 20.0;
const MOST_MIXED: usize = 9000;
/// For each effort.
const SOFT_STEPS: [u32; 3] = [3, 8, 40];
/// Beyond this many passes over all pieces, the search gives up.
const MOST_PASSES: usize = 12;

pub struct Crowd {
    /// The scale to expect.
    scale: f64,
}

impl Crowd {
    pub fn new(scale: f64) -> Self {
        Self { scale }
    }

    pub fn advance(&mut self, family: Family, items: &[Item], effort: Effort) -> Result<Option<Layout>> {
        let (context, frame) = (family.context, family.frame());
        let cells = cells(family, items, self.scale, effort);
        self.scale = family.drawable_scale(items, self.scale, cells);
        let capped = |scale: f64| {
            family.cap(items, scale).map_or(scale, |(_, cap, _)| cap * (1.0 - 4.0 / cells.min(LARGE_CELLS)))
        };

        let Sampled { mut lean, gap } = sampled(family, items, self.scale, cells)?;
        let mut scale =
            capped(gap.map_or(self.scale, |gap| scale_to_fill(items, gap, frame.extent().element_product())));
        let mut best: Option<Layout> = None;
        let mut least_failed = f64::INFINITY;
        for pass in 0..MOST_PASSES {
            if context.problem.stop.is_due() || !scale.is_normal() {
                break;
            }
            let (layout, spare) = place_all(family, items, scale, (cells, lean), true)?;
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
                lean *= if pass > 0 { 0.5 } else { 1.0 };
            }
            best = [best, layout].into_iter().flatten().max_by(|a, b| a.scale.total_cmp(&b.scale));
            scale = capped(family.rescaled(items, scale, cells, used));
            if let Some(best) = &best {
                scale = scale.min(best.scale.midpoint(least_failed));
            }
            let worthwhile = WORTHWHILE_GAIN[effort as usize]
                * (1 + pass) as f64
                * (items.len() as f64 / COSTLY_PASS).min(1.0);
            if best.as_ref().is_some_and(|best| scale < best.scale * (1.0 + worthwhile)) {
                break;
            }
        }
        let Some(best) = best else { return Ok(None) };
        self.scale = best.scale;
        let corners: usize = items.iter().map(|item| item.piece.outline.points.len()).sum();
        let usual_px = (frame.extent().element_product() / items.len() as f64).sqrt();
        let is_mixed = items[0].length * best.scale > LONGEST_ALIKE * usual_px;
        if corners > MOST_SQUEEZED_CORNERS || (effort == Effort::Fast && is_mixed && items.len() > MOST_MIXED)
        {
            return Ok(Some(best));
        }
        let cushion = frame.size.max_element() / cells / 2.0;
        let plan =
            Squeeze { cushion, soft_steps: SOFT_STEPS[effort as usize], may_turn: family.turns_freely() };
        let bodies = Bodies::new(items.iter().map(|item| item.piece), frame, best.scale);
        Ok(squeeze(&bodies, frame, best.clone(), plan, context.problem.stop)
            .and_then(|squeezed| squeezed.whole())
            .filter(|squeezed| squeezed.scale > best.scale)
            .or(Some(best)))
    }
}
