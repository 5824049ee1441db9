//! One pack's devices: it deals each batch to them, and checks what a card answers.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::batch::{Answered, Batch};
use super::card::{Card, Claim};
use super::cpu::Core;
use super::device::{Failure, lock};
use super::work::{Attempts, Drawings, Repairs, Work};
use crate::bin_packer::GpuUse;
use crate::error::{self, Error};
use crate::parts;
use crate::shape::grid::attempt::{Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::{Stencil, rasterise};
use crate::shape::grid::sheet::Sheet;
use crate::shape::halt::{Halt, Result};
use crate::stop::Stop;

/// A core repeats one of the card's answers in one of this many batches, and at the end. That finds a
/// card whose answers keep the rules but are not the CPU's. Each audit holds up its batch.
const BATCHES_PER_AUDIT: usize = 32;
const STENCILS_PER_PART: usize = 8;
/// A stop ends the wait for a card's start only after this long, so that a missing driver is still an error.
const START_GRACE: Duration = Duration::from_millis(100);

/// Repeats an answer of the card's on a core, and tells whether they agree.
type Audit = Box<dyn FnOnce() -> bool + Send>;

#[derive(Default)]
pub struct Engine<'a> {
    card: Option<(Arc<Card>, Arc<Claim>)>,
    stop: Stop<'a>,
    parts: AtomicUsize,
    parts_by_card: AtomicUsize,
    batches_by_card: AtomicUsize,
    /// For the card's last answer of each kind.
    audits: Mutex<BTreeMap<&'static str, Audit>>,
    /// It outranks any earlier failure of the card's, which left its answers standing.
    has_been_wrong: OnceLock<Failure>,
    has_logged_failure: AtomicBool,
}

impl<'a> Engine<'a> {
    pub fn on_cores(stop: Stop<'a>) -> Self {
        let mut engine = Self::default();
        engine.stop = stop;
        engine
    }

    /// For searching again on the cores alone, after a wrong answer.
    pub fn without_card(&self) -> Self {
        let mut engine = Self::on_cores(self.stop);
        engine.has_been_wrong = self.failure().cloned().map_or_else(OnceLock::new, OnceLock::from);
        engine
    }

    /// The card helps once it is ready. If it does not run yet, it is started after `delay`.
    pub fn sharing(card: Arc<Card>, delay: Duration, stop: Stop<'a>) -> Self {
        Self::with(card, false, delay, stop)
    }

    /// The card does all the work. The cores only finish what a stop still needs.
    pub fn on_card(card: Arc<Card>, stop: Stop<'a>) -> error::Result<Self> {
        let (engine, asked) = (Self::with(card, true, Duration::ZERO, stop), Instant::now());
        if let Some((card, claim)) = &engine.card {
            let is_stopped = || stop.is_due() && asked.elapsed() > START_GRACE;
            card.wait_until(claim, || claim.name.get().is_some() || is_stopped());
        }
        engine.check().map(|()| engine)
    }

    fn with(card: Arc<Card>, insists: bool, delay: Duration, stop: Stop<'a>) -> Self {
        let (mut engine, claim) = (Self::on_cores(stop), card.claim(insists, delay));
        engine.card = Some((card, claim));
        engine
    }

    /// Each stencil's footprints. Like all work, it is dropped when `until` is overdue.
    pub fn draw(&self, stencils: &[Stencil], until: Stop) -> Result<Vec<Vec<Footprint>>> {
        // A footprint is checked only by drawing it again, so a card's would save no time.
        if self.claim().is_some_and(|claim| claim.insists) {
            return self.all(Drawings::copy_of(stencils), until);
        }
        let drawn = |stencil| if until.is_overdue() { Err(Halt::Overdue) } else { Ok(rasterise(stencil)) };
        let runs: Result<Vec<Vec<_>>> =
            parts::each(stencils.par_chunks(STENCILS_PER_PART), |run| run.iter().map(drawn).collect());
        Ok(runs?.into_iter().flatten().collect())
    }

    /// Each attempt's outcome.
    pub fn attempt_all(
        &self,
        sheet: &Arc<Sheet>,
        attempts: Vec<Attempt>,
        until: Stop,
    ) -> Result<Vec<Outcome>> {
        self.all(Attempts { sheet: sheet.clone(), attempts }, until)
    }

    /// The first attempt of least rank, by index, and its outcome. There must be one. Once the stop
    /// is due, attempts after the first may be left out.
    pub fn best_attempt(
        &self,
        sheet: &Arc<Sheet>,
        attempts: Vec<Attempt>,
        until: Stop,
    ) -> Result<(usize, Outcome)> {
        let best =
            |all: Vec<Answered<Outcome>>| Vec::from_iter(all.into_iter().min_by_key(|one| one.answer.rank()));
        let best = self.run(Attempts { sheet: sheet.clone(), attempts }, 1, until, best)?.pop();
        Ok(best.map(|best| (best.part, best.answer)).expect("a round has attempts"))
    }

    /// Advances each chain by one lap. Once the stop is due, chains may stay as they are.
    pub fn repair(&self, course: &Course, chains: &mut [Chain], until: Stop) -> Result<()> {
        let advanced =
            self.run(Repairs { course: course.clone(), chains: chains.to_vec() }, 0, until, |all| all)?;
        advanced.into_iter().for_each(|one| chains[one.part] = one.answer);
        Ok(())
    }

    /// Ends the search. An error means that its result cannot be trusted, or that a card that had to
    /// do the work did not.
    pub fn finish(&self) -> error::Result<()> {
        let audits = std::mem::take(&mut *lock(&self.audits));
        // A search that was stopped has no one right result, and its layout is verified like any other.
        for (kind, audit) in audits.into_iter().take_while(|_| !self.stop.is_due()) {
            self.trust_if(audit(), kind);
        }
        log::debug!("The GPU answered {:?} of {:?} parts", self.parts_by_card, self.parts);
        self.check()
    }

    pub fn gpu_use(&self) -> GpuUse {
        let wrong = self.failure().filter(|failure| matches!(failure, Failure::Wrong(_)));
        GpuUse {
            name: self.claim().and_then(|claim| claim.name.get()).filter(|_| self.rests_on_card()).cloned(),
            failure: wrong.map(Failure::to_string),
        }
    }

    fn claim(&self) -> Option<&Claim> {
        self.card.as_ref().map(|(_, claim)| &**claim)
    }

    fn failure(&self) -> Option<&Failure> {
        self.has_been_wrong.get().or_else(|| self.claim()?.failure.get())
    }

    fn rests_on_card(&self) -> bool {
        self.parts_by_card.load(Relaxed) > 0
    }

    fn all<W: Work>(&self, work: W, until: Stop) -> Result<Vec<W::Answer>> {
        Ok(self.run(work, usize::MAX, until, |all| all)?.into_iter().map(|one| one.answer).collect())
    }

    /// The answers that `choose` keeps. The parts after the first `needed` end when `until` is due.
    fn run<W: Work>(
        &self,
        work: W,
        needed: usize,
        until: Stop,
        choose: impl FnOnce(Vec<Answered<W::Answer>>) -> Vec<Answered<W::Answer>>,
    ) -> Result<Vec<Answered<W::Answer>>> {
        let batch = Arc::new(Batch::new(work));
        let on_cores =
            || batch.run_on_cores(|part| !if part < needed { until.is_overdue() } else { until.is_due() });
        match &self.card {
            None => on_cores(),
            Some((card, claim)) => card.offering(claim, batch.clone(), || {
                if claim.insists {
                    card.wait_until(claim, || batch.is_answered() || self.stop.is_due());
                }
                if !(claim.insists && claim.failure.get().is_some()) {
                    on_cores();
                }
            }),
        }
        let answers = batch.close();
        if answers.iter().take_while(|one| one.part < needed).count() < needed.min(batch.work.parts()) {
            self.check()?;
            return Err(Halt::Overdue);
        }
        let by_card = answers.iter().filter(|one| one.by_card).count();
        self.parts.fetch_add(answers.len(), Relaxed);
        if by_card == 0 {
            return Ok(self.check().map(|()| choose(answers))?);
        }
        self.parts_by_card.fetch_add(by_card, Relaxed);
        self.audit_one(&batch, answers.iter().filter(|one| one.by_card).collect());
        let chosen = choose(answers);
        let is_sound = |one: &Answered<W::Answer>| !one.by_card || batch.work.is_sound(one.part, &one.answer);
        let is_sound = chosen.par_iter().all(is_sound);
        self.trust_if(is_sound, W::KIND);
        Ok(self.check().map(|()| chosen)?)
    }

    /// Audits one of the card's answers, now or perhaps at the end.
    fn audit_one<W: Work>(&self, batch: &Arc<Batch<W>>, by_card: Vec<&Answered<W::Answer>>) {
        let turn = self.batches_by_card.fetch_add(1, Relaxed);
        let Answered { part, answer, .. } = by_card[turn % by_card.len()];
        let (batch, parts, given) = (batch.clone(), *part..part + 1, vec![answer.clone()]);
        let audit = move || batch.work.run(&mut Core, parts, &|| true) == Ok(given);
        if turn.is_multiple_of(BATCHES_PER_AUDIT) && !self.stop.is_due() {
            self.trust_if(audit(), W::KIND);
        } else {
            lock(&self.audits).insert(W::KIND, Box::new(audit));
        }
    }

    fn trust_if(&self, is_right: bool, kind: &'static str) {
        if let Some((card, _)) = self.card.as_ref().filter(|_| !is_right) {
            self.has_been_wrong.get_or_init(|| Failure::Wrong(kind));
            card.distrust(Failure::Wrong(kind));
        }
    }

    /// Whether the search can go on. It can on the cores alone, unless it has used a wrong card's answers.
    fn check(&self) -> error::Result<()> {
        let Some((claim, failure)) = self.claim().zip(self.failure()) else { return Ok(()) };
        if !claim.insists && !self.has_logged_failure.swap(true, Relaxed) {
            // Most machines have no NVIDIA card, which is nothing to warn of.
            let level = if let Failure::Absent(_) = failure { log::Level::Info } else { log::Level::Warn };
            log::log!(level, "The CPU takes over, since CUDA failed: {failure}");
        }
        let is_tainted = matches!(failure, Failure::Wrong(_)) && self.rests_on_card();
        if claim.insists || is_tainted { Err(Error::Cuda(failure.to_string())) } else { Ok(()) }
    }
}

impl Drop for Engine<'_> {
    fn drop(&mut self) {
        self.card.iter().for_each(|(card, claim)| card.release(claim));
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::random::Random;
    use crate::shape::backend::tests::cards::Memory;
    use crate::shape::grid::tests::samples;

    #[test]
    fn a_quick_card_does_most_of_the_work_in_narrow_batches_and_in_wide() {
        let (mut random, card) = (Random::new(0), Arc::<Memory>::default().card(None).card);
        let sheet = samples::sheet(&mut random, 150, 60.0);
        let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(500), 32);
        let known = Engine::on_card(card.clone(), Stop::default())
            .unwrap()
            .attempt_all(&sheet, attempts.clone(), Stop::default())
            .unwrap();
        for (threads, width) in [(1, 32), (16, 2), (16, 32)] {
            let engine = Engine::sharing(card.clone(), Duration::ZERO, Stop::default());
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                for _ in 0..40 {
                    assert_eq!(
                        engine.attempt_all(&sheet, attempts[..width].to_vec(), Stop::default()).unwrap(),
                        known[..width]
                    );
                }
            });
            let by_card = engine.parts_by_card.load(Relaxed);
            assert!(2 * by_card > 40 * width, "{by_card} of 40 x {width} on {threads} threads");
        }
    }
}
