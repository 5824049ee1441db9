//! How a caller follows a pack while it runs, and stops it.

#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::packed::Packed;
use super::pipeline::{Extent, Found, Pipeline};
use super::rounds;
use crate::allocate::space::Bin;
use crate::allocate::{Allocator, Packing, Part, fixed_scale};
use crate::bin_packer::{Budget, Listener};
use crate::boxes::BoxPacker;
use crate::options::{Effort, StripMethod};
use crate::prepare::pieces::Scene;
use crate::problem::Layout;
use crate::refusal::Result;

/// The share of the work that the least effort takes, in a search at a greater one.
const FAST_SHARE: f64 = 0.1;
/// The share of the work that comes before the rounds, at the greatest effort.
const BEFORE_ROUNDS: f64 = 0.1;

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
            let outlines = outlines(self.pipeline.prepared.scene, &packed);
            self.watch.watcher.better(packed, outlines);
        }
        Ok(())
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

    /// Shows each round's progress and result.
    fn go_on(&self, found: Found) -> Result<Found> {
        let (options, started) = (self.pipeline.prepared.options, self.pipeline.started);
        let asked = Extent::asked(options, self.watch.endless);
        let share = |rounds: u32| {
            let by_time = if options.time_limit > 0.0 {
                started.elapsed().as_secs_f64() / options.time_limit
            } else {
                0.0
            };
            (BEFORE_ROUNDS + (1.0 - BEFORE_ROUNDS) * f64::from(rounds) / f64::from(asked.rounds))
                .max(by_time)
                .min(1.0)
        };
        rounds::go_on(self.pipeline, found, asked, |done, better| {
            if !self.watch.endless {
                let now = share(done);
                self.watch.watcher.stage(now, share(done + 1).max(now));
            }
            better.map_or(Ok(()), |better| self.offer(better.clone()))
        })
    }

    /// The share of all the work that the efforts of a fixed length take.
    fn fixed_share(&self) -> f64 {
        if self.pipeline.prepared.options.effort == Effort::Max { BEFORE_ROUNDS } else { 1.0 }
    }
}

impl Listener for Follower<'_> {
    fn stage(&self, done: f64, next: f64) {
        if !self.watch.endless {
            self.watch.watcher.stage(done * self.fixed_share(), next * self.fixed_share());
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

/// The edges of a scene's islands where they were packed, as lines in UV.
pub fn outlines(scene: &Scene, packed: &Packed) -> Vec<[[f32; 2]; 2]> {
    let edges = scene.sources.iter().flat_map(|source| {
        source.rings.iter().flat_map(|ring| {
            let ends = ring.iter().zip(ring.iter().cycle().skip(1));
            ends.map(|(&from, &to)| [from, to].map(|corner| packed.uv[source.mesh][corner as usize]))
        })
    });
    edges.collect()
}

pub fn follow(pipeline: &Pipeline, watch: Watch) -> Result<Found> {
    let follower = Follower { pipeline, watch, only_bin: pipeline.only_bin()?, best: Mutex::new(None) };
    let budget = pipeline.budget();
    let searches = !pipeline.allocator.packs_boxes();
    if watch.endless
        && let Some(input) = pipeline.valid_input()?
    {
        follower.offer(input)?;
    }
    if searches {
        follower.offer_rows()?;
    }
    if watch.endless && searches && fixed_scale(pipeline.prepared.options).is_none() {
        // The present layout may be a poor one, which a short search beats at once.
        for effort in [Effort::Fast, Effort::Balanced] {
            follower.offer(
                pipeline.search(Budget::new(effort, 1.0, budget.seed + (1 << 48)), Some(&follower))?,
            )?;
        }
        let best = follower.best().clone().expect("a layout was just offered").1;
        // Its rounds began from the present layout, so their count would not replay it.
        return Ok(Found { extent: Extent::default(), ..follower.go_on(best)? });
    }
    let mut done = 0.0;
    if pipeline.allocator.can_try_harder(budget)
        && follower.only_bin.is_none()
        && fixed_scale(pipeline.prepared.options).is_none()
    {
        follower.stage(0.0, FAST_SHARE);
        follower.offer(pipeline.search(Budget { effort: Effort::Fast, ..budget }, None)?)?;
        done = FAST_SHARE;
    }
    follower.stage(done, if follower.only_bin.is_some() && searches { 0.0 } else { 1.0 });
    let found = pipeline.search(budget, Some(&follower))?;
    if !(watch.endless || pipeline.allocator.stop.is_due()) {
        return if pipeline.prepared.options.effort == Effort::Max {
            follower.go_on(found)
        } else {
            Ok(found)
        };
    }
    follower.offer(found)?;
    Ok(follower.best().take().expect("a layout was just offered").1)
}
