//! A population of chains that repair ever smaller boards. After each lap the worse start again from
//! the better, so it never dwindles.

use std::sync::Arc;

use super::arrange::Arrangement;
use crate::random::Random;
use crate::shape::context::Context;
use crate::shape::footprints::drawn::DrawnPieces;
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::chain::{Chain, Course, UNSOLVED};
use crate::shape::grid::overlap::Strips;
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;

/// Among obstacles, the first step as a share of the side, and the laps in vain before it is halved.
const FIRST_STEP: f64 = 0.01;
const PATIENCE: u32 = 2;
/// Among obstacles, a lap takes one step at most.
const OBSTACLE_LAPS: u64 = 12;

/// A chain between laps, without the walls.
#[derive(Clone)]
struct Member {
    /// It may overlap.
    now: Arrangement,
    /// Its side is [`UNSOLVED`] until there is one.
    best: Arrangement,
    least_overlap: u64,
}

pub struct Population {
    /// The best first.
    members: Vec<Member>,
    random: Random,
    laps: u64,
    course: Option<(Stage, Arc<Strips>)>,
    /// Among obstacles all work on one board, this many cells below the best.
    step: i32,
    failures: u32,
}

impl Population {
    /// `width` chains, from these starts in turn.
    pub fn new(starts: &[Arrangement], width: usize, random: Random) -> Self {
        let member =
            |start: &Arrangement| Member { now: start.clone(), best: start.clone(), least_overlap: 0 };
        let members = starts.iter().cycle().take(width).map(member).collect();
        let step = (FIRST_STEP * f64::from(starts[0].side)).ceil() as i32;
        Self { members, random, laps: 0, course: None, step, failures: 0 }
    }

    /// The same, from one start that may overlap.
    pub fn unsolved(start: Arrangement, width: usize, random: Random) -> Self {
        let mut population = Self::new(&[start], width, random);
        population.members.iter_mut().for_each(|member| member.best.side = UNSOLVED);
        population
    }

    pub fn best_side(&self) -> i32 {
        self.members.iter().map(|member| member.best.side).min().unwrap_or(UNSOLVED)
    }

    /// The different arrangements that have been solved, the best first.
    pub fn solved(&self) -> impl Iterator<Item = &Arrangement> {
        let mut seen = rustc_hash::FxHashSet::default();
        let solved = self.members.iter().map(|member| &member.best).filter(|best| best.side != UNSOLVED);
        solved.filter(move |best| seen.insert(bytemuck::cast_slice::<_, u32>(&best.spots)))
    }

    /// Gives each chain `work`.
    pub fn lap(&mut self, context: &Context, drawn: &DrawnPieces, work: u64) -> Result<()> {
        let (is_open, before) = (context.problem.obstacles.is_empty(), self.best_side());
        let random = self.random.fork(self.laps);
        if self.laps > 0 {
            self.select();
        }
        self.laps += 1;
        let side = if before == UNSOLVED { self.members[0].now.side } else { before - self.step }
            .max(drawn.least_side);
        if self.course.as_ref().is_none_or(|(stage, _)| !is_open && stage.side != side) {
            let stage = drawn.stage(context, side)?;
            let strips = Arc::new(Strips::new(&stage.sheet));
            self.course = Some((stage, strips));
        }
        let (stage, strips) = self.course.as_ref().expect("it was just made");
        let least_side = if is_open { drawn.least_side } else { side };
        let course = Course {
            sheet: stage.sheet.clone(),
            strips: strips.clone(),
            proportions: drawn.proportions,
            least_side,
            work,
        };

        let chain = |(index, member): (usize, &Member)| {
            let Arrangement { side, mut spots } =
                if is_open { member.now.clone() } else { moved(drawn, &member.now, side) };
            spots.extend(&stage.walls);
            Chain::unsolved(side, spots, random.fork(1 + index as u64))
        };
        let mut chains: Vec<Chain> = self.members.iter().enumerate().map(chain).collect();
        context.engine.repair(&course, &mut chains, context.problem.stop)?;
        for (member, mut chain) in self.members.iter_mut().zip(chains) {
            [&mut chain.spots, &mut chain.best].into_iter().for_each(|spots| spots.truncate(drawn.count()));
            if chain.best_side < member.best.side {
                member.best = Arrangement { side: chain.best_side, spots: chain.best };
            }
            (member.now, member.least_overlap) =
                (Arrangement { side: chain.side, spots: chain.spots }, chain.least_overlap);
        }
        self.members.sort_by_key(|member| (member.best.side, member.least_overlap));
        self.failures = if self.best_side() < before { 0 } else { self.failures + 1 };
        match self.failures {
            0 => self.step += (self.step + 1) / 2,
            failures if failures.is_multiple_of(PATIENCE) => self.step = (self.step / 3).max(1),
            _ => {}
        }
        Ok(())
    }

    /// The worse half starts again from the better.
    fn select(&mut self) {
        let count = self.members.len();
        for worse in 0..count / 2 {
            self.members[count - 1 - worse] = self.members[worse].clone();
        }
    }
}

fn centre(drawn: &DrawnPieces, spot: Spot) -> glam::DVec2 {
    spot.at.as_dvec2() + drawn.sheet.footprint(spot.pose).size.as_dvec2() / 2.0
}

/// `pose` must fit a board of `side`.
fn centred(drawn: &DrawnPieces, pose: u32, centre: glam::DVec2, side: i32) -> Spot {
    let size = drawn.sheet.footprint(pose).size;
    let at = (centre - size.as_dvec2() / 2.0).round().as_ivec2();
    Spot { pose, at: at.clamp(glam::IVec2::ZERO, drawn.proportions.board(side) - size) }
}

/// The arrangement on a board of `side`, with each piece at the same place among the obstacles.
fn moved(drawn: &DrawnPieces, from: &Arrangement, side: i32) -> Arrangement {
    let factor = f64::from(side) / f64::from(from.side);
    let spots = from.spots.iter().enumerate().map(|(piece, &spot)| {
        let pose = drawn.fitting_poses(piece, side).min_by_key(|pose| pose.abs_diff(spot.pose));
        let pose = pose.expect("the side is not below the least");
        centred(drawn, pose, centre(drawn, spot) * factor, side)
    });
    Arrangement { side, spots: spots.collect() }
}

/// The best arrangements that `width` chains find from `starts`, with `work` for each. The best come first.
pub fn refine(
    context: &Context,
    drawn: &DrawnPieces,
    starts: &[Arrangement],
    (width, work): (usize, u64),
    random: Random,
) -> Result<Vec<Arrangement>> {
    let mut population = Population::new(starts, width, random);
    let laps =
        if context.problem.obstacles.is_empty() { 2 * u64::from(width.ilog2()) - 1 } else { OBSTACLE_LAPS };
    for _ in 0..laps {
        if context.problem.stop.is_due() || population.best_side() <= drawn.least_side {
            break;
        }
        population.lap(context, drawn, work / laps)?;
    }
    Ok(population.solved().cloned().collect())
}
