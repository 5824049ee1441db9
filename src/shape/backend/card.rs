//! The thread that starts a GPU and drives it. No other calls the driver, so no other can hang in it.
//!
//! It may outlive the program that hosts the library, so it never logs. It tells each pack instead.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::batch::Offer;
use super::device::{Backend, Failure, Result, lock};
use super::known_answer;
use super::pace::Pace;

/// A card that has had no pack for this long is given up, with its memory. Sooner costs more starts.
const IDLE: Duration = Duration::from_secs(60);
/// How often a pack that waits for the card looks at its own stop.
const POLL: Duration = Duration::from_millis(10);

/// One pack's use of the card.
pub struct Claim {
    /// Whether the card is to do all of the work, however slowly.
    pub insists: bool,
    /// The driver is not started for this pack before then.
    start_at: Instant,
    /// The card's, once it is ready.
    pub name: OnceLock<String>,
    pub failure: OnceLock<Failure>,
}

#[derive(Default)]
struct State {
    has_thread: bool,
    /// The card's, while it is ready.
    name: Option<String>,
    /// A card that has answered wrongly is used again only by a pack that insists.
    distrust: Option<Failure>,
    claims: Vec<Arc<Claim>>,
    /// Each with whether its pack insists.
    offers: Vec<(Arc<dyn Offer>, bool)>,
}

type Start = dyn Fn() -> Result<Box<dyn Backend>> + Send + Sync;

pub struct Card {
    start: Box<Start>,
    state: Mutex<State>,
    /// Wakes the card's thread.
    asked: Condvar,
    /// Wakes the packs that wait for it.
    answered: Condvar,
}

impl Card {
    pub fn new(start: impl Fn() -> Result<Box<dyn Backend>> + Send + Sync + 'static) -> Arc<Self> {
        let start = Box::new(start);
        Arc::new(Self { start, state: Mutex::default(), asked: Condvar::new(), answered: Condvar::new() })
    }

    /// Has the card started after `delay`, unless it runs already. It returns at once.
    pub fn claim(self: &Arc<Self>, insists: bool, delay: Duration) -> Arc<Claim> {
        let mut state = lock(&self.state);
        let name = state.name.clone().map_or_else(OnceLock::new, OnceLock::from);
        let claim =
            Arc::new(Claim { insists, start_at: Instant::now() + delay, name, failure: OnceLock::new() });
        if let Some(wrong) = state.distrust.clone().filter(|_| !insists) {
            claim.failure.get_or_init(|| wrong);
            return claim;
        }
        state.claims.push(claim.clone());
        if !state.has_thread {
            let card = self.clone();
            match std::thread::Builder::new().name("skerry-gpu".into()).spawn(move || card.live()) {
                Ok(_) => state.has_thread = true,
                Err(error) => {
                    self.fail(&mut state, Failure::Broken(format!("its thread did not start: {error}")))
                }
            }
        }
        self.asked.notify_one();
        claim
    }

    pub fn release(&self, claim: &Arc<Claim>) {
        lock(&self.state).claims.retain(|other| !Arc::ptr_eq(other, claim));
        self.asked.notify_one();
    }

    /// Lets the card take parts of `batch` for as long as `meanwhile` runs.
    pub fn offering(&self, claim: &Claim, batch: Arc<dyn Offer>, meanwhile: impl FnOnce()) {
        let mut state = lock(&self.state);
        if claim.failure.get().is_none() {
            state.offers.push((batch.clone(), claim.insists));
        }
        let is_ready = state.name.is_some();
        drop(state);
        if is_ready {
            self.asked.notify_one();
        }
        meanwhile();
        lock(&self.state).offers.retain(|(other, _)| !Arc::ptr_eq(other, &batch));
    }

    /// Also ends when the card fails.
    pub fn wait_until(&self, claim: &Claim, is_over: impl Fn() -> bool) {
        let mut state = lock(&self.state);
        while !is_over() && claim.failure.get().is_none() {
            state = wait(&self.answered, state, POLL);
        }
    }

    /// Tells every pack that the card has given a wrong answer.
    pub fn distrust(&self, wrong: Failure) {
        self.fail(&mut lock(&self.state), wrong);
    }

    fn fail(&self, state: &mut State, failure: Failure) {
        for claim in state.claims.drain(..) {
            claim.failure.get_or_init(|| failure.clone());
        }
        state.offers.clear();
        if let Failure::Wrong(_) = failure {
            state.distrust = Some(failure);
        }
        self.answered.notify_all();
    }

    fn live(&self) {
        while self.wait_for_start() {
            let served = catch_unwind(AssertUnwindSafe(|| self.serve()));
            let panicked = |_| Err(Failure::Broken("the code that drives the GPU stopped on a bug".into()));
            let mut state = lock(&self.state);
            state.name = None;
            if let Err(failure) = served.unwrap_or_else(panicked) {
                self.fail(&mut state, failure);
            }
        }
    }

    /// False if no pack is left to start for, and the thread is to end.
    fn wait_for_start(&self) -> bool {
        let mut state = lock(&self.state);
        while let Some(start_at) = state.claims.iter().map(|claim| claim.start_at).min() {
            let Some(delay) = start_at.checked_duration_since(Instant::now()) else { return true };
            state = wait(&self.asked, state, delay);
        }
        state.has_thread = false;
        false
    }

    /// From the start of the driver until the card is idle or fails.
    fn serve(&self) -> Result<()> {
        let backend = &mut *(self.start)()?;
        known_answer::check(backend)?;
        let mut state = lock(&self.state);
        state.claims.iter().for_each(|claim| _ = claim.name.set(backend.name().into()));
        state.name = Some(backend.name().into());
        drop(state);
        self.answered.notify_all();
        loop {
            self.serve_packs(backend)?;
            backend.release();
            let waited =
                self.asked.wait_timeout_while(lock(&self.state), IDLE, |state| state.claims.is_empty());
            let (mut state, waited) = waited.unwrap_or_else(PoisonError::into_inner);
            if waited.timed_out() {
                state.name = None;
                return Ok(());
            }
        }
    }

    /// Until there are none.
    fn serve_packs(&self, backend: &mut dyn Backend) -> Result<()> {
        let mut pace = Pace::default();
        while let Some((batch, share)) = self.next_run(&pace) {
            let started = Instant::now();
            let run = batch.run_on_card(backend, share)?;
            pace.learn(batch.kind(), batch.width(), run, started.elapsed(), Instant::now());
            // A pack that has just seen no answer holds the lock until it waits.
            drop(lock(&self.state));
            self.answered.notify_all();
        }
        Ok(())
    }

    /// The batch with most left, and of those the newest, since the cores are furthest from ending it.
    fn next_run(&self, pace: &Pace) -> Option<(Arc<dyn Offer>, f64)> {
        let mut state = lock(&self.state);
        while !state.claims.is_empty() {
            let now = Instant::now();
            let open =
                state.offers.iter().filter(|(batch, _)| batch.left() > 0).filter_map(|(batch, insists)| {
                    let share = if *insists { 1.0 } else { pace.share(batch.kind(), batch.width(), now)? };
                    Some((batch, *insists, share))
                });
            if let Some((batch, _, share)) = open.max_by_key(|(batch, insists, _)| (*insists, batch.left())) {
                return Some((batch.clone(), share));
            }
            state = wait(&self.asked, state, pace.rest_left(now).unwrap_or(IDLE));
        }
        None
    }
}

fn wait<'a>(signal: &Condvar, state: MutexGuard<'a, State>, limit: Duration) -> MutexGuard<'a, State> {
    signal.wait_timeout(state, limit).unwrap_or_else(PoisonError::into_inner).0
}
