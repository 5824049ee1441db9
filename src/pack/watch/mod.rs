//! How a caller follows a pack while it runs, and stops it.

#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::packed::Packed;
use super::pipeline::{Found, Pipeline};
use crate::allocate::space::Bin;
use crate::allocate::{Allocator, Packing, Part, fixed_scale, only_part};
use crate::bin_packer::{Budget, Listener};
use crate::boxes::BoxPacker;
use crate::options::{Effort, StripMethod};
use crate::problem::Layout;
use crate::refusal::Result;

/// The share of the work that the least effort takes, in a search at a greater one.
const FAST_SHARE: f64 = 0.1;
/// Between two endless searches, the best layout is shaken with each of these softnesses.
const SHAKES: [f64; 3] = [1.0, 3.0, 8.0];

pub trait Watcher: Sync {
    /// The shares of all the work that are done now, and that will be when the present stage ends.
    fn stage(&self, done: f64, next: f64);
    /// A whole, verified result that is better than the last, and its islands' outlines as lines in UV.
    fn better(&self, packed: Packed, outlines: Vec<[[f32; 2]; 2]>);
}

#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub watcher: &'a dyn Watcher,
    /// Starts from the present layout, and goes on until it is stopped.
    pub endless: bool,
}

/// Shows the watcher each layout that covers more than the last.
struct Follower<'a> {
    pipeline: &'a Pipeline<'a>,
    watch: Watch<'a>,
    only_bin: Option<Bin>,
    /// With its coverage.
    best: Mutex<Option<(f64, Found)>>,
}

impl Follower<'_> {
    fn best(&self) -> MutexGuard<'_, Option<(f64, Found)>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn offer(&self, found: Found) -> Result<()> {
        let packed = self.pipeline.packed(found.clone())?;
        let coverage = packed.report.coverage;
        if self.best().as_ref().is_none_or(|&(best, _)| coverage > best) {
            *self.best() = Some((coverage, found));
            let outlines = self.outlines(&packed);
            self.watch.watcher.better(packed, outlines);
        }
        Ok(())
    }

    fn outlines(&self, packed: &Packed) -> Vec<[[f32; 2]; 2]> {
        let edges = self.pipeline.prepared.scene.sources.iter().flat_map(|source| {
            source.rings.iter().flat_map(|ring| {
                let ends = ring.iter().zip(ring.iter().cycle().skip(1));
                ends.map(|(&from, &to)| [from, to].map(|corner| packed.uv[source.mesh][corner as usize]))
            })
        });
        edges.collect()
    }

    fn alone(&self, part: Part) -> Vec<Packing> {
        vec![Packing { size_px: self.pipeline.prepared.canvases[0].size_px, parts: vec![vec![part]] }]
    }

    /// Boxes in rows, which take no time. Where they do not fit, a search may yet.
    fn offer_rows(&self) -> Result<()> {
        let (pipeline, prepared) = (self.pipeline, self.pipeline.prepared);
        let allocator = Allocator { packer: &BoxPacker::Strip(StripMethod::Ffdh), ..pipeline.allocator };
        let rows = match &self.only_bin {
            Some(bin) => {
                allocator.rows(&prepared.canvases[0].claims[0].pieces, bin).map(|part| self.alone(part))
            }
            None => pipeline.solve(allocator, pipeline.budget(), None).ok(),
        };
        rows.map_or(Ok(()), |rows| self.offer(pipeline.or_input(rows)?))
    }

    /// Slides the best layout's pieces, and starts afresh with new seeds, in turn.
    fn go_on(&self) -> Result<Found> {
        let pipeline = self.pipeline;
        for round in 0.. {
            let effort = [Effort::Fast, Effort::Balanced].get(round).copied().unwrap_or(Effort::Best);
            // The seed of the options is the one that most likely made the present layout.
            let budget = Budget::new(effort, 1.0, pipeline.budget().seed + ((round as u64 + 1) << 48));
            for softness in SHAKES {
                let mut packings = self.best().as_ref().map_or(Vec::new(), |(_, best)| best.packings.clone());
                if let Some(part) = only_part(&mut packings)
                    && let Some(grown) = pipeline.allocator.grow(part, budget, softness)
                {
                    *part = grown;
                    self.offer(packings.into())?;
                }
            }
            if pipeline.allocator.stop.is_due() && self.best().is_some() {
                break;
            }
            self.offer(pipeline.search(budget, Some(self))?)?;
        }
        Ok(self.best().take().expect("the rounds end only with a layout").1)
    }
}

impl Listener for Follower<'_> {
    fn stage(&self, done: f64, next: f64) {
        if !self.watch.endless {
            self.watch.watcher.stage(done, next);
        }
    }

    fn better(&self, layout: &Layout) {
        let bin = self.only_bin.clone().expect("only the search of one bin has a listener");
        let pieces = self.pipeline.prepared.canvases[0].claims[0].pieces.clone();
        let packings = self.alone(Part { bin, pieces, layout: layout.clone(), shortfall: None });
        if let Err(error) = self.pipeline.or_input(packings).and_then(|found| self.offer(found)) {
            log::warn!("A preview was dropped: {error}");
        }
    }
}

pub fn follow(pipeline: &Pipeline, watch: Watch) -> Result<Found> {
    let follower = Follower { pipeline, watch, only_bin: pipeline.only_bin()?, best: Mutex::new(None) };
    let budget = pipeline.budget();
    let searches = !pipeline.allocator.packs_boxes();
    // Box packers and fixed scales leave nothing to search for.
    let endless = watch.endless && searches && fixed_scale(pipeline.prepared.options).is_none();
    if watch.endless
        && let Some(input) = pipeline.valid_input()?
    {
        follower.offer(input)?;
    }
    if searches {
        follower.offer_rows()?;
    }
    if endless {
        return follower.go_on();
    }
    let mut done = 0.0;
    if pipeline.allocator.can_try_harder(budget)
        && follower.only_bin.is_none()
        && fixed_scale(pipeline.prepared.options).is_none()
    {
        watch.watcher.stage(0.0, FAST_SHARE);
        follower.offer(pipeline.search(Budget { effort: Effort::Fast, ..budget }, None)?)?;
        done = FAST_SHARE;
    }
    watch.watcher.stage(done, if follower.only_bin.is_some() && searches { 0.0 } else { 1.0 });
    let found = pipeline.search(budget, Some(&follower))?;
    if !(watch.endless || pipeline.allocator.stop.is_due()) {
        return Ok(found);
    }
    follower.offer(found)?;
    Ok(follower.best().take().expect("a layout was just offered").1)
}
