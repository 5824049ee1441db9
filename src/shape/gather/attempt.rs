//! One greedy pass: each piece in turn takes the free place that is nearest to its group's anchor.

use glam::{DVec2, IVec2};

use super::crowd::Crowd;
use super::plan::{Anchor, Plan};
use crate::shape::floor::{Floor, Goal, WALL};
use crate::shape::footprints::stage::Stage;
use crate::shape::grid::footprint::SUBCELLS;
use crate::shape::grid::sheet::{Pose, Spot};
use crate::stop::Stop;

/// A piece is with its group if some of that is within this share of the board's side of its box.
const TOGETHER: f64 = 0.04;
/// How far the goal is drawn from the anchor to the middle of what is placed. More leaves corners empty.
const COHESION: f64 = 0.2;

pub struct Outcome {
    /// By piece.
    pub spots: Vec<Option<Spot>>,
    /// The cells of the pieces that found no room.
    pub unplaced: u64,
    pub work: u64,
}

impl Crowd<'_> {
    /// It ends early once more than `to_beat` is unplaced.
    pub fn attempt(&self, plan: &Plan, stage: &Stage, to_beat: u64, stop: Stop) -> Outcome {
        let sheet = &self.drawn.sheet;
        let walls: Vec<_> =
            stage.walls.iter().map(|wall| (WALL, stage.sheet.footprint(wall.pose), wall.at)).collect();
        let mut floor = Floor::of_rows(stage.size, &walls);
        let mut clusters = vec![Cluster::NONE; self.group_cells.len()];
        let mut outcome =
            Outcome { spots: vec![None; plan.order.len()], unplaced: 0, work: 4 * stage.side as u64 };
        for &piece in &plan.order {
            let (group, poses) = (self.groups[piece], sheet.pieces[piece].clone());
            let goal = clusters[group].goal(plan.anchors[group], stage.size);
            let mut nearest =
                |poses| self.nearest(&floor, poses, (group, &clusters[group]), goal, &mut outcome.work);
            let favourite = plan.favourites[piece].and_then(|pose| nearest(pose..pose + 1));
            outcome.spots[piece] = favourite.or_else(|| nearest(poses.clone()));
            match outcome.spots[piece] {
                Some(Spot { pose, at }) => {
                    outcome.work += floor.put(group as u32, sheet.footprint(pose), at);
                    clusters[group].add(&sheet.poses[pose as usize], at);
                }
                None => outcome.unplaced += u64::from(sheet.footprint(poses.start).area),
            }
            if outcome.unplaced > to_beat {
                break;
            }
            if stop.is_due() {
                return Outcome { unplaced: u64::MAX, ..outcome };
            }
        }
        outcome
    }

    /// The spot by its group whose centroid is nearest to the goal.
    fn nearest(
        &self,
        floor: &Floor,
        poses: std::ops::Range<u32>,
        (group, cluster): (usize, &Cluster),
        goal: Goal,
        work: &mut u64,
    ) -> Option<Spot> {
        let reach = (TOGETHER * f64::from(floor.size.max_element())) as i32 + 1;
        let (mut best, mut limit) = (None, f64::INFINITY);
        for pose in poses {
            let (drawn, probes) = (&self.drawn.sheet.poses[pose as usize], &self.probes[pose as usize]);
            let goal = Goal { at: goal.at - centroid(drawn), ..goal };
            let is_by_group = |at: IVec2| {
                let (low, high) = (at - reach, at + probes.size + reach);
                let has_kin =
                    |line| floor.meeting(0, line, low.x, high.x).any(|run| run.owner == group as u32);
                let lines = low.y.max(cluster.low.y)..high.y.min(cluster.high.y);
                cluster.cells == 0.0 || lines.step_by(2).any(has_kin)
            };
            let within = match cluster.cells {
                0.0 => [IVec2::ZERO, IVec2::MAX],
                _ => [cluster.low - probes.size - reach, cluster.high + reach],
            };
            if let Some((distance, at)) = floor.nearest(probes, (goal, limit), within, is_by_group, work) {
                (best, limit) = (Some(Spot { pose, at }), distance);
            }
        }
        best
    }
}

fn centroid(pose: &Pose) -> DVec2 {
    pose.centroid.as_dvec2() / f64::from(SUBCELLS)
}

/// What is placed of one group.
#[derive(Clone)]
struct Cluster {
    low: IVec2,
    high: IVec2,
    cells: f64,
    /// The sum of those cells' places.
    moment: DVec2,
}

impl Cluster {
    const NONE: Self = Self { low: IVec2::MAX, high: IVec2::MIN, cells: 0.0, moment: DVec2::ZERO };

    fn add(&mut self, pose: &Pose, at: IVec2) {
        let cells = f64::from(pose.footprint.area);
        (self.low, self.high) = (self.low.min(at), self.high.max(at + pose.footprint.size));
        (self.cells, self.moment) =
            (self.cells + cells, self.moment + cells * (at.as_dvec2() + centroid(pose)));
    }

    fn goal(&self, anchor: Anchor, board: IVec2) -> Goal {
        let at = anchor.at * board.as_dvec2();
        Goal {
            at: if self.cells > 0.0 { at.lerp(self.moment / self.cells, COHESION) } else { at },
            weights: anchor.weights,
        }
    }
}
