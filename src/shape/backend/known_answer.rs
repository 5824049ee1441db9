//! A little work of each kind, which a card must answer as a core does before it gets any other.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};

use super::cpu::Core;
use super::device::{Backend, Failure, Result};
use super::work::{Attempts, Drawings, Repairs, Work};
use crate::random::Random;
use crate::shape::grid::attempt::{Attempt, Rules};
use crate::shape::grid::chain::{Chain, Course, Proportions};
use crate::shape::grid::overlap::Strips;
use crate::shape::grid::raster::Stencil;
use crate::shape::grid::score::Terms;
use crate::shape::grid::sheet::{Sheet, Spot};

/// In cells. It has a notch, and slopes whose ends depend on how floats are rounded.
const ARROW: [[f32; 2]; 5] = [[0.0, 0.0], [9.3, 2.1], [17.9, -0.7], [11.2, 13.6], [1.4, 7.7]];
/// Wider than a word, with room for all the arrows.
const SIDE: i32 = 70;
const REPAIR_WORK: u64 = 10_000;

pub fn check(backend: &mut dyn Backend) -> Result<()> {
    let arrow =
        |size: f32| [0, 1, 2, 3, 4].map(|at| [at, (at + 1) % 5].map(|end| Vec2::from(ARROW[end]) * size));
    let (outlines, turn) = ([1.7, 1.4, 1.2, 1.0, 0.6].map(arrow), DVec2::new(0.8, 0.6));
    let stencil =
        |edges| Stencil { edges, transform: turn.as_vec2(), radius: 0.7, anchor: None, quarters: 0b1011 };
    let drawn = agreed(backend, Drawings::copy_of(&outlines.each_ref().map(|edges| stencil(&edges[..]))))?;

    let poses =
        |footprints: Vec<_>| footprints.into_iter().map(|footprint| (turn, false, footprint)).collect();
    let sheet = Arc::new(Sheet::new(drawn.into_iter().map(poses), 2));
    let proportions = Proportions { shares: IVec2::new(1 << 16, 3 << 14), extra: IVec2::ZERO };
    let weights = Terms { area: 1024, waste: 700, perimeter: 300, contact: 500 };
    let roomy = Attempt {
        size: proportions.board(SIDE),
        obstacles: vec![Spot { pose: 0, at: IVec2::new(-9, -5) }],
        steps: sheet.pieces.clone(),
        rules: Rules { weights, candidates: 4, headroom: 16, depth: SIDE, alignment: 1 },
    };
    let attempts = vec![Attempt { size: roomy.size / 2, ..roomy.clone() }, roomy];
    let outcomes = agreed(backend, Attempts { sheet: sheet.clone(), attempts })?;

    let spots = outcomes[1].spots.iter().map(|spot| spot.expect("the board is roomy")).collect();
    let strips = Arc::new(Strips::new(&sheet));
    let course = Course { sheet, strips, proportions, least_side: SIDE * 2 / 3, work: REPAIR_WORK };
    agreed(backend, Repairs { course, chains: vec![Chain::new(SIDE, spots, Random::new(0))] }).map(drop)
}

fn agreed<W: Work>(backend: &mut dyn Backend, work: W) -> Result<Vec<W::Answer>> {
    let answer = |backend: &mut dyn Backend| work.run(backend, 0..work.parts(), &|| true);
    let (known, given) = (answer(&mut Core)?, answer(backend)?);
    if given == known { Ok(known) } else { Err(Failure::Wrong(W::KIND)) }
}
