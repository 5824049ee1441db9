//! One batch as a queue with two ends. The first answer to each part counts.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::cpu::Core;
use super::device::{Backend, Failure, Result, lock};
use super::pace::Run;
use super::work::Work;
use crate::parts;

pub struct Answered<A> {
    pub part: usize,
    pub answer: A,
    pub by_card: bool,
}

struct Slot<A> {
    /// It stays set when the answer is taken out, or nobody wants it any more.
    is_settled: AtomicBool,
    answered: Mutex<Option<Answered<A>>>,
}

pub struct Batch<W: Work> {
    pub work: W,
    slots: Vec<Slot<W::Answer>>,
    /// The next part for a core.
    front: AtomicUsize,
    /// The card has taken the parts from here on.
    back: AtomicUsize,
    by_cores: AtomicUsize,
    by_card: AtomicUsize,
}

impl<W: Work> Batch<W> {
    pub fn new(work: W) -> Self {
        let slot = |_| Slot { is_settled: AtomicBool::new(false), answered: Mutex::new(None) };
        let slots = (0..work.parts()).map(slot).collect();
        Self {
            slots,
            front: 0.into(),
            back: work.parts().into(),
            by_cores: 0.into(),
            by_card: 0.into(),
            work,
        }
    }

    pub fn is_answered(&self) -> bool {
        self.by_cores.load(Acquire) + self.by_card.load(Acquire) == self.slots.len()
    }

    /// Returns once each part is answered, by either device, or is not `wanted`.
    pub fn run_on_cores(&self, wanted: impl Fn(usize) -> bool + Sync) {
        parts::each(0..self.slots.len(), |_| {
            let part = self.front.fetch_add(1, Relaxed);
            let is_wanted = || self.is_open(part) && wanted(part);
            if is_wanted()
                && let Ok(answers) = self.work.run(&mut Core, part..part + 1, &is_wanted)
            {
                self.settle(part, answers, false);
            }
        })
    }

    /// The answers that there are, in order. Any that comes later is dropped.
    pub fn close(&self) -> Vec<Answered<W::Answer>> {
        let take = |slot: &Slot<W::Answer>| {
            let mut answered = lock(&slot.answered);
            slot.is_settled.store(true, Relaxed);
            answered.take()
        };
        self.slots.iter().filter_map(take).collect()
    }

    fn is_open(&self, part: usize) -> bool {
        !self.slots[part].is_settled.load(Relaxed)
    }

    /// Takes the answers to the parts from `first`, and returns how many came in time.
    fn settle(&self, first: usize, answers: Vec<W::Answer>, by_card: bool) -> usize {
        let mut in_time = 0;
        for (part, answer) in (first..).zip(answers) {
            let mut answered = lock(&self.slots[part].answered);
            if !self.slots[part].is_settled.swap(true, Relaxed) {
                *answered = Some(Answered { part, answer, by_card });
                in_time += 1;
            }
        }
        (if by_card { &self.by_card } else { &self.by_cores }).fetch_add(in_time, Release);
        in_time
    }

    /// The last `count` parts that the card has not taken, less those at either end that are answered.
    fn take_from_back(&self, count: usize) -> Range<usize> {
        let mut open = (0..self.back.load(Relaxed)).rev().filter(|&part| self.is_open(part)).take(count);
        let parts = open.next().map_or(0..0, |last| open.last().unwrap_or(last)..last + 1);
        self.back.store(parts.start, Relaxed);
        parts
    }
}

/// A batch of any kind, as the card's thread sees it.
pub trait Offer: Send + Sync {
    fn kind(&self) -> &'static str;

    fn width(&self) -> usize;

    /// About how many parts are neither answered nor taken by the card.
    fn left(&self) -> usize;

    /// Has `backend` answer `share` of the parts that are left, and at least one.
    fn run_on_card(&self, backend: &mut dyn Backend, share: f64) -> Result<Run>;
}

impl<W: Work> Offer for Batch<W> {
    fn kind(&self) -> &'static str {
        W::KIND
    }

    fn width(&self) -> usize {
        self.slots.len()
    }

    fn left(&self) -> usize {
        self.back.load(Relaxed).saturating_sub(self.by_cores.load(Relaxed))
    }

    fn run_on_card(&self, backend: &mut dyn Backend, share: f64) -> Result<Run> {
        let (before, is_first) = (self.by_cores.load(Relaxed), self.back.load(Relaxed) == self.width());
        let parts = self.take_from_back(((share * self.left() as f64).ceil() as usize).max(1));
        let is_wanted = || parts.clone().rev().any(|part| self.is_open(part));
        let answers =
            if parts.is_empty() { Ok(Vec::new()) } else { self.work.run(backend, parts.clone(), &is_wanted) };
        let by_card = match answers {
            Ok(answers) if answers.len() == parts.len() => self.settle(parts.start, answers, true),
            Ok(_) => return Err(Failure::Wrong(W::KIND)),
            Err(Failure::Abandoned) => 0,
            Err(failure) => return Err(failure),
        };
        Ok(Run { taken: parts.len(), by_card, by_cores: self.by_cores.load(Relaxed) - before, is_first })
    }
}
