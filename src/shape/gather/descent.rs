//! One line of plans, each a variation of the last that did no worse, on ever smaller boards.

use super::attempt::Outcome;
use super::crowd::Crowd;
use super::plan::Plan;
use crate::random::Random;
use crate::shape::context::Context;
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::sheet::Spot;
use crate::shape::halt::Result;

/// The first step by which the board changes, as a share of its side.
const FIRST_STEP: f64 = 0.03;
/// A board is given up after so many attempts in vain, or when it has had one of so many shares of the work.
const PATIENCE: u32 = 60;
const BOARDS: f64 = 8.0;
/// A board of this many times the first side that still has no room never will.
const MOST_GROWTH: f64 = 3.0;

pub struct Descent<'a> {
    context: &'a Context<'a>,
    crowd: &'a Crowd<'a>,
    /// The side of the smallest board that was filled, and each piece's spot on it.
    pub best: Option<(i32, Vec<Spot>)>,
    stage: Stage,
    most_side: i32,
    plan: Plan,
    /// What that plan leaves out on this board: the pieces, and their cells. `u64::MAX` until it is tried.
    missed: Vec<usize>,
    unplaced: u64,
    step: f64,
    in_vain: u32,
    /// The work that this board has had, and that each may.
    board_work: f64,
    most_board_work: f64,
    random: Random,
}

impl<'a> Descent<'a> {
    /// `work` is about what it will get in all.
    pub fn new(
        context: &'a Context,
        crowd: &'a Crowd,
        side: i32,
        work: f64,
        mut random: Random,
    ) -> Result<Self> {
        let stage = crowd.drawn.stage(context, side.max(crowd.drawn.least_side))?;
        Ok(Self {
            context,
            crowd,
            best: None,
            most_side: (MOST_GROWTH * f64::from(stage.side)) as i32,
            stage,
            plan: Plan::first(crowd, &mut random),
            missed: Vec::new(),
            unplaced: u64::MAX,
            step: FIRST_STEP,
            in_vain: 0,
            board_work: 0.0,
            most_board_work: work / BOARDS,
            random,
        })
    }

    /// About the side that it needs.
    pub fn promise(&self) -> f64 {
        let needed = f64::from(self.stage.side) * (1.0 + self.lacking());
        self.best.as_ref().map_or(needed, |&(side, _)| needed.min(side.into()))
    }

    /// As a share of the board.
    fn lacking(&self) -> f64 {
        self.unplaced as f64 / self.stage.size.as_dvec2().element_product()
    }

    /// With `needs_layout`, it goes on past its work until it has one.
    pub fn advance(&mut self, mut work: f64, needs_layout: bool) -> Result<()> {
        let (stop, least_side) = (self.context.problem.stop, self.crowd.drawn.least_side);
        while (work > 0.0 || self.unplaced == u64::MAX || (needs_layout && self.best.is_none()))
            && self.best.as_ref().is_none_or(|&(side, _)| side > least_side)
            && self.stage.side <= self.most_side
            && !stop.is_due()
        {
            work -= self.attempt();
            let side = self.next_side(work <= 0.0).max(least_side);
            if side != self.stage.side {
                self.stage = self.crowd.drawn.stage(self.context, side)?;
                (self.unplaced, self.in_vain, self.board_work) = (u64::MAX, 0, 0.0);
            }
        }
        Ok(())
    }

    /// Returns its work.
    fn attempt(&mut self) -> f64 {
        let plan = match self.unplaced {
            u64::MAX => self.plan.clone(),
            _ => self.plan.varied(self.crowd, &self.missed, &mut self.random),
        };
        let Outcome { spots, unplaced, work } =
            self.crowd.attempt(&plan, &self.stage, self.unplaced, self.context.problem.stop);
        self.in_vain = if unplaced < self.unplaced { 0 } else { self.in_vain + 1 };
        self.board_work += work as f64;
        if unplaced <= self.unplaced {
            self.missed = plan.order.iter().copied().filter(|&piece| spots[piece].is_none()).collect();
            (self.plan, self.unplaced) = (plan, unplaced);
        }
        if unplaced == 0 {
            self.best = Some((self.stage.side, spots.into_iter().flatten().collect()));
        }
        work as f64
    }

    fn next_side(&mut self, is_late: bool) -> i32 {
        let cells = |side: i32, step: f64| ((step * f64::from(side)) as i32).max(1);
        let is_spent = self.in_vain >= PATIENCE || self.board_work >= self.most_board_work;
        match self.best {
            Some((side, _)) if self.unplaced == 0 || is_spent => {
                self.step /= if is_spent { 2.0 } else { 1.0 };
                side - cells(side, self.step)
            }
            None if is_spent => {
                self.step = (self.lacking() / 2.0)
                    .clamp(FIRST_STEP / 2.0, FIRST_STEP * if is_late { 2.0 } else { 1.0 });
                self.stage.side + cells(self.stage.side, self.step)
            }
            _ => self.stage.side,
        }
    }
}
