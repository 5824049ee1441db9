//! Packs the same meshes with different cuts, and keeps the best result.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::DVec2;

use super::places::aim;
use crate::error::Error;
use crate::message::{self, Message};
use crate::options::Options;
use crate::pack::job::Job;
use crate::pack::packed::Packed;
use crate::pack::watch::{Watch, Watcher, outlines};
use crate::prepare::cuts::{Cuts, Planner, Split};
use crate::prepare::pieces::Scene;
use crate::prepare::prepared::Prepared;
use crate::refusal::{Refusal, Result};
use crate::stop::Stop;

/// The coverage that doubling all outlines would have to gain. A cut that gains less does not pay.
const SEAM_PRICE: f64 = 0.01;
/// Cuts count as this share at least, so that even one of no length must gain something.
const LEAST_SPENT: f64 = 1e-3;

#[derive(Default)]
struct Standing {
    /// With its merit.
    best: Option<(f64, Packed)>,
    /// That of the last pack with no cuts of the budget's.
    refusal: Option<Refusal>,
    shown: f64,
    /// How many triangles are in stacks, with no cuts of the budget's.
    stacked: usize,
    /// Whether that pack separated no stack.
    was_unstacked: bool,
}

pub struct Contest<'a> {
    pub job: &'a Job<'a>,
    whole: &'a Scene<'a>,
    base_px: DVec2,
    watch: Option<Watch<'a>>,
    standing: Mutex<Standing>,
}

/// One pack of the contest, which tells the caller's watcher what concerns it.
struct Entry<'a> {
    contest: &'a Contest<'a>,
    splits: Vec<Option<Split>>,
    new_seams: f64,
    price: f64,
    /// The shares of all the work before and after it.
    span: [f64; 2],
}

impl<'a> Contest<'a> {
    pub fn new(job: &'a Job, whole: &'a Scene, base_px: DVec2, watch: Option<Watch<'a>>) -> Self {
        Self { job, whole, base_px, watch, standing: Mutex::default() }
    }

    /// Before any cut.
    pub fn islands(&self) -> usize {
        self.whole.sources.len()
    }

    /// For the islands that the `earlier` cuts make.
    pub fn planner<'s>(
        &self,
        earlier: Option<&Cuts>,
        options: &Options,
        stop: Stop<'s>,
    ) -> Result<Planner<'s>> {
        self.prepare(earlier, options, |prepared, _| {
            Ok(Planner::new(prepared, self.base_px, earlier.cloned(), &aim(prepared, false)?, stop))
        })
    }

    /// Gives `work` the islands that `cuts` make, and each mesh's new corners.
    fn prepare<T>(
        &self,
        cuts: Option<&Cuts>,
        options: &Options,
        work: impl FnOnce(&Prepared, Vec<Option<Split>>) -> Result<T>,
    ) -> Result<T> {
        let Some(cuts) = cuts else {
            let prepared = Prepared::new(self.whole, self.base_px, options, self.job.stop)?;
            return work(&prepared, vec![None; self.whole.meshes.len()]);
        };
        let cut = cuts.cut_meshes(self.whole);
        let meshes = cuts.meshes(self.whole, &cut);
        let scene = Scene::of_parts(&meshes, self.whole, &cuts.stack_classes, self.base_px)?;
        let prepared = Prepared::new(&scene, self.base_px, options, self.job.stop)?;
        work(&prepared, cut.iter().map(|mesh| mesh.split.clone()).collect())
    }

    /// The merit of a pack and its count of tiles, unless it does not fit. `spent` is the share of the
    /// outlines that the cuts take of the budget, if any. Only a pack with a `span` of the work is watched as it runs.
    pub fn enter(
        &self,
        cuts: Option<&Cuts>,
        spent: Option<f64>,
        options: &Options,
        span: Option<[f64; 2]>,
    ) -> Result<Option<(f64, usize)>> {
        let run = |prepared: &Prepared, splits| {
            if spent.is_some() && !self.keeps_stacks(prepared) {
                return Ok(None);
            }
            if spent.is_none() {
                self.standing().stacked = stacked_triangles(prepared);
            }
            let new_seams =
                cuts.map_or(0.0, |cuts| cuts.seam_length / cuts.outline_length.max(f64::MIN_POSITIVE));
            let entry = Entry {
                contest: self,
                splits,
                new_seams,
                price: SEAM_PRICE * spent.map_or(0.0, |spent| spent.max(LEAST_SPENT)),
                span: span.unwrap_or_default(),
            };
            let watch = self.watch.filter(|_| span.is_some()).map(|watch| Watch { watcher: &entry, ..watch });
            let packed = self.job.run(prepared, watch)?;
            if self.watch.is_some() {
                entry.better(packed.clone(), outlines(prepared.scene, &packed));
            }
            Ok(Some((entry.merit(&packed), entry.finished(packed))))
        };
        let outcome = self.prepare(cuts, options, run);
        let mut standing = self.standing();
        match outcome {
            Ok(Some((merit, packed))) => {
                if spent.is_none() {
                    standing.was_unstacked = !packed.report.messages.iter().any(is_about_stacks);
                }
                let tiles = packed.report.tiles.len();
                if standing.best.as_ref().is_none_or(|&(best, _)| merit >= best) {
                    standing.best = Some((merit, packed));
                }
                Ok(Some((merit, tiles)))
            }
            Err(refusal @ Refusal { error: Error::DoesNotFit { .. }, .. }) if spent.is_none() => {
                standing.refusal = Some(refusal);
                Ok(None)
            }
            Err(refusal) if spent.is_none() || matches!(refusal.error, Error::Cuda(_)) => Err(refusal),
            // More islands may be too many for the margins.
            Ok(None) | Err(_) => Ok(None),
        }
    }

    pub fn stage(&self, done: f64, next: f64) {
        self.watch.inspect(|watch| watch.watcher.stage(done, next));
    }

    pub fn winner(self) -> Result<Packed> {
        let Standing { best, refusal, .. } = std::mem::take(&mut *self.standing());
        best.map(|(_, packed)| packed).ok_or_else(|| refusal.expect("a pack with no cuts was entered"))
    }

    fn standing(&self) -> MutexGuard<'_, Standing> {
        self.standing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether every face that lay in a stack still does.
    fn keeps_stacks(&self, prepared: &Prepared) -> bool {
        stacked_triangles(prepared) >= self.standing().stacked
    }
}

fn is_about_stacks(message: &Message) -> bool {
    message.kind == "stacks_separated"
}

fn stacked_triangles(prepared: &Prepared) -> usize {
    let is_stacked =
        |island: usize| prepared.members.get(prepared.assembly.links[island].piece as usize).len() > 1;
    prepared.scene.triangles().filter(|&(_, _, island)| is_stacked(island)).count()
}

impl Entry<'_> {
    fn merit(&self, packed: &Packed) -> f64 {
        packed.report.coverage - self.price
    }

    fn finished(&self, mut packed: Packed) -> Packed {
        (packed.splits, packed.report.new_seams) = (self.splits.clone(), self.new_seams);
        // The parts of a slightly folded island lay on each other, but were no stack.
        if self.price > 0.0 && self.contest.standing().was_unstacked {
            packed.report.messages.retain(|message| !is_about_stacks(message));
            packed.report.warnings = message::sentences(&packed.report.messages, false);
        }
        packed
    }
}

impl Watcher for Entry<'_> {
    fn stage(&self, done: f64, next: f64) {
        let [done, next] = [done, next].map(|share| self.span[0] + share * (self.span[1] - self.span[0]));
        self.contest.stage(done, next);
    }

    fn better(&self, packed: Packed, outlines: Vec<[[f32; 2]; 2]>) {
        let (merit, packed) = (self.merit(&packed), self.finished(packed));
        let mut standing = self.contest.standing();
        if let Some(watch) = self.contest.watch.filter(|_| merit > standing.shown) {
            standing.shown = merit;
            watch.watcher.better(packed, outlines);
        }
    }
}
