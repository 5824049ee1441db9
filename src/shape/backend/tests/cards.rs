//! Cards for tests. They answer from memory, so once they have seen a pack they are far quicker than a core.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rustc_hash::FxBuildHasher;

use crate::shape::backend::cpu::Core;
use crate::shape::backend::device::{Backend, Failure, Result, Wanted, lock};
use crate::shape::backend::{Card, Engine};
use crate::shape::grid::attempt::{Attempt, Outcome};
use crate::shape::grid::chain::{Chain, Course};
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::sheet::Sheet;
use crate::stop::Stop;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Hangs,
    Fails,
    Panics,
    AnswersTooFew,
    /// Its layouts are invalid.
    Overlaps,
    /// Its answers keep every rule, but are not the CPU's.
    Strays,
}

/// The calls that the known answer makes.
pub const KNOWN_CALLS: usize = 2;

#[derive(Default)]
pub struct Memory {
    outcomes: Mutex<HashMap<u64, Outcome>>,
    chains: Mutex<HashMap<u64, Chain>>,
}

pub struct TestCard {
    pub card: Arc<Card>,
    /// For attempts and for repairs.
    pub calls: Arc<AtomicUsize>,
}

impl Memory {
    /// It shows the fault from the call with that number on, counted from 0.
    pub fn card(self: &Arc<Self>, fault: Option<(Fault, usize)>) -> TestCard {
        let (memory, calls) = (self.clone(), Arc::<AtomicUsize>::default());
        let counted = calls.clone();
        let card =
            Card::new(move || Ok(Box::new(Recall { memory: memory.clone(), calls: counted.clone(), fault })));
        TestCard { card, calls }
    }
}

impl TestCard {
    pub fn started(self) -> Self {
        Engine::on_card(self.card.clone(), Stop::default()).unwrap();
        self
    }
}

/// Its start never ends.
pub fn never_ready() -> Arc<Card> {
    Card::new(|| hang())
}

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

struct Recall {
    memory: Arc<Memory>,
    calls: Arc<AtomicUsize>,
    fault: Option<(Fault, usize)>,
}

impl Recall {
    fn spoiled<T>(&self, mut answers: Vec<T>, spoil: impl Fn(usize, &mut T, Fault)) -> Result<Vec<T>> {
        let call = self.calls.fetch_add(1, Relaxed);
        match self.fault.filter(|&(_, from)| call >= from).map(|(fault, _)| fault) {
            None => {}
            Some(Fault::Hangs) => hang(),
            Some(Fault::Fails) => return Err(Failure::Broken("it fell off the bus".into())),
            Some(Fault::Panics) => panic!("as planned"),
            Some(Fault::AnswersTooFew) => _ = answers.pop(),
            Some(fault) => {
                answers.iter_mut().enumerate().for_each(|(part, answer)| spoil(part, answer, fault))
            }
        }
        Ok(answers)
    }
}

fn recalled<T: Clone>(
    memory: &Mutex<HashMap<u64, T>>,
    key: impl Hash,
    find: impl FnOnce() -> Result<Vec<T>>,
) -> T {
    lock(memory).entry(FxBuildHasher.hash_one(key)).or_insert_with(|| find().unwrap().remove(0)).clone()
}

impl Backend for Recall {
    fn name(&self) -> &str {
        "Test card"
    }

    fn draw(&mut self, stencils: &[Stencil], wanted: Wanted) -> Result<Vec<Vec<Footprint>>> {
        Core.draw(stencils, wanted)
    }

    fn attempt(&mut self, sheet: &Arc<Sheet>, attempts: &[Attempt], _: Wanted) -> Result<Vec<Outcome>> {
        let cells: u32 = sheet.poses.iter().map(|pose| pose.footprint.area).sum();
        let outcome = |one: &Attempt| {
            let (rules, obstacles) =
                (bytemuck::bytes_of(&one.rules), bytemuck::cast_slice::<_, u8>(&one.obstacles));
            let find = || Core.attempt(sheet, std::slice::from_ref(one), &|| true);
            recalled(&self.memory.outcomes, (cells, one.size, &one.steps, rules, obstacles), find)
        };
        self.spoiled(attempts.iter().map(outcome).collect(), |part, outcome: &mut Outcome, fault| {
            if fault == Fault::Overlaps {
                outcome.spots.iter_mut().flatten().for_each(|spot| spot.at.x = 0);
            } else {
                let mut other = attempts[part].clone();
                other.rules.alignment = 7;
                *outcome = Core.attempt(sheet, &[other], &|| true).unwrap().remove(0);
            }
        })
    }

    fn repair(&mut self, course: &Course, chains: &[Chain], _: Wanted) -> Result<Vec<Chain>> {
        let advanced = |chain: &Chain| {
            let (random, spots) =
                (bytemuck::bytes_of(&chain.random), bytemuck::cast_slice::<_, u8>(&chain.spots));
            let find = || Core.repair(course, std::slice::from_ref(chain), &|| true);
            recalled(&self.memory.chains, (course.work, chain.side, random, spots), find)
        };
        self.spoiled(chains.iter().map(advanced).collect(), |_, chain: &mut Chain, fault| {
            if fault == Fault::Overlaps {
                (chain.best_side, chain.best) = (chain.side, chain.spots.clone());
            } else {
                chain.random.bits();
            }
        })
    }
}
