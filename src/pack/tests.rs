//! Whole packs beside a card that is quick, slow to start, or faulty.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::options::{Device, Effort};
use crate::random::Random;
use crate::shape::cards::{Fault, KNOWN_CALLS, Memory, TestCard, never_ready};

pub fn triangles() -> (Vec<[f32; 2]>, Vec<[u32; 3]>) {
    let mut random = Random::new(1);
    let uv = (0..24).map(|_| [random.unit() as f32, random.unit() as f32]).collect();
    (uv, (0..8).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect())
}

/// On one thread, so that the card's is not kept from a core.
fn packed(device: Device, card: &Arc<Card>, stop: Option<&Request>) -> Result<Packed> {
    let (uv, triangles) = triangles();
    let options = Options { device, effort: Effort::Balanced, ..Options::default() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let never = Request::default();
    pool.install(|| {
        pack_with(&[Mesh::new(&uv, &triangles)], &options, stop.unwrap_or(&never), None, card.clone())
    })
}

/// The CPU's result, and a memory of every answer on the way to it.
static KNOWN: LazyLock<(Packed, Arc<Memory>)> = LazyLock::new(|| {
    let (on_cpu, memory) = (packed(Device::Cpu, &never_ready(), None).unwrap(), Arc::<Memory>::default());
    let on_card = packed(Device::Cuda, &memory.card(None).card, None).unwrap();
    assert_eq!((&on_card.uv, on_card.report.device), (&on_cpu.uv, "CUDA"));
    (on_cpu, memory)
});

/// It is sound for the known answer, and for a few calls more.
fn faulty(fault: Fault) -> TestCard {
    KNOWN.1.card(Some((fault, KNOWN_CALLS + 5))).started()
}

fn assert_is_the_cpus(packed: &Packed, further_warnings: usize) {
    assert_eq!(packed.uv, KNOWN.0.uv);
    assert_eq!(packed.report.warnings.len(), KNOWN.0.report.warnings.len() + further_warnings);
}

#[test]
fn a_quick_card_changes_no_bit_and_is_named() {
    let packed = packed(Device::Auto, &KNOWN.1.card(None).started().card, None).unwrap();
    assert_is_the_cpus(&packed, 0);
    assert_eq!((packed.report.device, packed.report.gpu.as_deref()), ("CUDA", Some("Test card")));
}

#[test]
fn nothing_waits_for_a_card_that_is_still_starting() {
    let packed = packed(Device::Auto, &never_ready(), None).unwrap();
    assert_is_the_cpus(&packed, 0);
    assert_eq!(packed.report.device, "CPU");
}

#[test]
fn the_cores_finish_for_a_card_that_hangs_or_fails() {
    for fault in [Fault::Hangs, Fault::Fails, Fault::Panics] {
        let TestCard { card, calls } = faulty(fault);
        assert_is_the_cpus(&packed(Device::Auto, &card, None).unwrap(), 0);
        assert_eq!(calls.load(Relaxed), KNOWN_CALLS + 6, "{fault:?}");
    }
}

#[test]
fn a_card_that_answers_wrongly_is_named_in_a_warning_and_left_alone() {
    for fault in [Fault::AnswersTooFew, Fault::Overlaps, Fault::Strays] {
        for TestCard { card, calls } in [faulty(fault), KNOWN.1.card(Some((fault, 0)))] {
            let [first, second] = [0; 2].map(|_| {
                let packed = packed(Device::Auto, &card, None).unwrap();
                assert_is_the_cpus(&packed, 1);
                assert_eq!(packed.report.device, "CPU");
                assert!(packed.report.warnings.iter().any(|warning| warning.contains("wrong answer")));
                calls.load(Relaxed)
            });
            assert!(second <= first + 1, "{fault:?}: only a call that was under way may follow");
        }
    }
}

#[test]
fn a_card_that_must_do_the_work_and_cannot_is_an_error() {
    for fault in [Fault::Fails, Fault::Panics, Fault::AnswersTooFew, Fault::Overlaps, Fault::Strays] {
        let outcome = packed(Device::Cuda, &faulty(fault).card, None);
        assert!(matches!(outcome, Err(Refusal { error: Error::Cuda(_), .. })), "{fault:?}");
    }
}

#[test]
fn a_stop_ends_the_wait_for_a_card_that_hangs() {
    let (TestCard { card, calls }, stopped) = (faulty(Fault::Hangs), Request::default());
    std::thread::scope(|scope| {
        let search = scope.spawn(|| packed(Device::Cuda, &card, Some(&stopped)));
        while calls.load(Relaxed) < KNOWN_CALLS + 6 && !search.is_finished() {
            std::thread::yield_now();
        }
        stopped.make();
        assert!(search.join().unwrap().unwrap().report.coverage > 0.0);
    });
    assert_eq!(packed(Device::Cuda, &never_ready(), Some(&stopped)).unwrap().report.device, "CPU");
}
