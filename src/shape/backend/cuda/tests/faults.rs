//! Each call to the driver fails in turn.

use glam::IVec2;

use super::{Turn, engine, samples};
use crate::error::{Error, Result};
use crate::options::Device;
use crate::random::Random;
use crate::shape::backend::cuda::Pace;
use crate::shape::backend::engine::Engine;
use crate::shape::grid::overlap::Strips;

/// As `Device::Auto`, but it always finds the GPU quicker.
fn eager() -> Engine<'static> {
    let mut pace = Pace::new(1);
    pace.eager = true;
    Engine::paced(pace)
}

fn fail_every_call<T: PartialEq + std::fmt::Debug>(kernels: &[&str], step: impl Fn(&Engine) -> Result<T>) {
    let mut turn = Turn::take();
    let (wanted, sound) = (step(&engine(Device::Cpu)).unwrap(), engine(Device::Cuda));
    turn.set("calls", 0);
    assert_eq!(step(&sound).unwrap(), wanted);
    assert_eq!(sound.gpu().as_deref(), Some("Emulated GPU"));
    drop(sound);
    let mut messages = String::new();
    for call in 1..=turn.set("calls", 0) {
        turn.set("fail", call);
        turn.set("calls", 0);
        match step(&engine(Device::Cuda)) {
            Err(Error::Cuda(message)) => messages += &message,
            other => panic!("call {call} failed, yet the result is {other:?}"),
        }
        turn.set("calls", 0);
        let auto = eager();
        for _ in 0..2 {
            assert_eq!(step(&auto).unwrap(), wanted);
        }
        assert_eq!(turn.set("calls", 0), call, "the GPU should be left alone after it fails");
        assert_eq!((auto.gpu(), turn.set("allocations", 0)), (None, 0));
    }
    assert!(messages.contains("out of memory while allocating"));
    for kernel in kernels {
        assert!(messages.contains(&format!("launch failure while running {kernel} ")), "{kernel}");
    }
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_failures_while_drawing() {
    let mut random = Random::new(0);
    let edges = samples::outline(&mut random, 10.0);
    let stencils = [0; 3].map(|_| samples::stencil(&mut random, &edges));
    let kernels = ["find_bounds", "rasterise", "measure_footprints", "turn_footprints"];
    fail_every_call(&kernels, |engine| engine.draw(&stencils));
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_failures_in_attempts() {
    let mut random = Random::new(0);
    let sheet = samples::sheet(&mut random, 3, 10.0);
    let attempts = samples::attempts(&mut random, &sheet, IVec2::splat(30), 2);
    fail_every_call(&["run_attempts"], |engine| engine.attempt_all(&sheet, &attempts));
    fail_every_call(&["run_attempts", "find_best_attempt"], |engine| engine.best_attempt(&sheet, &attempts));
}

#[test]
#[ignore = "needs the emulated driver"]
fn emulated_failures_in_repairs() {
    let mut random = Random::new(0);
    let sheet = samples::sheet(&mut random, 5, 10.0);
    let strips = Strips::new(&sheet);
    let (course, chains) = samples::race(&mut random, &sheet, &strips, 20, 1000);
    fail_every_call(&["repair"], |engine| {
        let mut chains = chains.clone();
        engine.repair(&course, &mut chains).map(|()| chains)
    });
}
