//! Places for a loose tenant: a vacancy, or the cheapest of some places that others hold.

use glam::{DVec2, IVec2};

use super::poses::{Drawings, Place};
use super::state::State;
use super::sweep::{BARRED, Line, Price, Sweep};
use crate::random::Random;
use crate::shape::floor::spans;

/// A jump is only a first guess, so it looks at about this many of a footprint's spans.
const JUMP_SPANS: usize = 12;
/// The best of so many jumps is worth sliding from.
const JUMPS_PER_DESCENT: usize = 6;
/// Slides in a row before a descent is cut short.
const SLIDES: usize = 5;

/// The cells of one bin from `low` to `high`.
#[derive(Clone, Copy)]
pub struct Window {
    pub bin: usize,
    pub low: IVec2,
    pub high: IVec2,
}

/// Where to start looking for the cheapest place.
#[derive(Clone, Copy)]
pub struct Starts {
    /// The place that the tenant was pushed out of, or else [`Place::Home`], even if it has none.
    pub from: Place,
    /// How many starts are at that place or just beside it. With none, its home is not tried either.
    pub near: usize,
    /// How many are anywhere.
    pub jumps: usize,
}

/// Its home if that is free, or else a free place near `offset`. With a `window`, only one that reaches into it.
pub fn vacancy(state: &mut State, tenant: usize, offset: DVec2, window: Option<Window>) -> Option<Place> {
    let drawings = state.drawings;
    if state.home_is_free(tenant) {
        return Some(Place::Home);
    }
    let bins = drawings.bins(tenant).into_iter().filter(|&bin| window.is_none_or(|window| window.bin == bin));
    let poses = drawings.poses(tenant).iter().enumerate();
    bins.flat_map(|bin| poses.clone().map(move |pose| (bin, pose))).find_map(|(bin, (index, pose))| {
        let corners = window.map_or([IVec2::ZERO, IVec2::MAX], |it| [it.low - pose.footprint.size, it.high]);
        let near = drawings.grid.nearest(&pose.footprint, offset);
        let at = state.floors[bin].vacancy(&pose.probes, near, corners, &mut state.work)?;
        Some(Place::Moved { bin, pose: index, at })
    })
}

/// One tenant's look for its cheapest place.
pub struct Seeker<'a, P> {
    pub state: &'a State<'a>,
    pub sweep: &'a mut Sweep,
    pub random: &'a mut Random,
    pub tenant: usize,
    /// Of lying on another tenant.
    pub price: P,
}

impl<P: Fn(u32) -> Price> Seeker<'_, P> {
    /// `None` if all places tried are on walls. Staying at home saves it `home_saving`.
    pub fn cheapest(&mut self, Starts { from, near, jumps }: Starts, home_saving: i64) -> Option<Place> {
        let Drawings { grid, mending, .. } = self.state.drawings;
        let (given, poses) = (&mending.tenants[self.tenant], self.state.drawings.poses(self.tenant));
        let mut choices = Vec::new();
        if given.has_home && (near > 0 || poses.is_empty()) {
            let cost = |(other, cells): (u32, u32)| (self.price)(other).of(cells);
            let under = self.state.under(self.tenant, Place::Home);
            choices.push((under.into_iter().map(cost).sum::<i64>() - home_saving, Place::Home));
        }
        if !poses.is_empty() {
            let (bin, pose, offset) = match from {
                Place::Moved { bin, pose, at } => (bin, pose, grid.placement(&poses[pose], at).offset),
                _ => (given.bin, 0, given.offset),
            };
            for nth in 0..near {
                let reach = if nth == 0 { 0 } else { 2 + poses[pose].footprint.size.element_sum() / 32 };
                let nudge =
                    IVec2::from([0; 2].map(|_| self.random.below(2 * reach as u32 + 1) as i32 - reach));
                choices.push(self.descend(bin, pose, self.corner(pose, offset, nudge)));
            }
            let bins = self.state.drawings.bins(self.tenant);
            // The first jump turns it where it is.
            let mut jumped: Vec<_> =
                (0..jumps).map(|nth| self.jump(&bins, (nth == 0).then_some((bin, offset)))).collect();
            jumped.sort_by_key(|&(cost, ..)| cost);
            for (guess, bin, pose, at) in jumped.into_iter().take(jumps.div_ceil(JUMPS_PER_DESCENT)) {
                if choices.iter().all(|&(cost, _)| guess / 2 < cost) {
                    choices.push(self.descend(bin, pose, at));
                }
            }
        }
        choices
            .into_iter()
            .filter(|&(cost, _)| cost < BARRED)
            .min_by_key(|&(cost, _)| cost)
            .map(|(_, place)| place)
    }

    /// The corner on the floor that is nearest to putting a pose at `offset`, and then moving it by `nudge`.
    fn corner(&self, pose: usize, offset: DVec2, nudge: IVec2) -> IVec2 {
        let (grid, footprint) =
            (self.state.drawings.grid, &self.state.drawings.poses(self.tenant)[pose].footprint);
        (grid.nearest(footprint, offset) + nudge).clamp(IVec2::ZERO, grid.size - footprint.size)
    }

    /// A random pose, roughly placed on a line across a floor: its cost, bin, pose and corner.
    fn jump(&mut self, bins: &[usize], through: Option<(usize, DVec2)>) -> (i64, usize, usize, IVec2) {
        let (size, poses) = (self.state.drawings.grid.size, self.state.drawings.poses(self.tenant));
        let (pose, axis) = (self.random.below(poses.len() as u32) as usize, self.random.below(2) as usize);
        let footprint = &poses[pose].footprint;
        let (bin, through) = match through {
            Some((bin, offset)) => (bin, self.corner(pose, offset, IVec2::ZERO)),
            None => {
                let bin = bins[self.random.below(bins.len() as u32) as usize];
                // A line may start off the floor and be pulled back, so its edges get their share of tries.
                let anywhere = |last: i32| {
                    (self.random.below((last + last / 8 + 1) as u32) as i32 - last / 16).clamp(0, last)
                };
                (bin, (size - footprint.size).to_array().map(anywhere).into())
            }
        };
        let rough = |through, axis: usize, reach| Line {
            through,
            axis,
            reach,
            stride: 1 + spans(footprint, axis).len() / JUMP_SPANS,
        };
        let (_, through) = self.slide(bin, pose, rough(through, axis, size[axis]));
        let (cost, at) = self.slide(bin, pose, rough(through, 1 - axis, footprint.size[1 - axis]));
        (cost, bin, pose, at)
    }

    /// Slides along each axis in turn while that helps.
    fn descend(&mut self, bin: usize, pose: usize, mut through: IVec2) -> (i64, Place) {
        let reach = 4 + self.state.drawings.poses(self.tenant)[pose].footprint.size.element_sum() / 8;
        let (mut cost, first_axis) = (i64::MAX, self.random.below(2) as usize);
        for slide in 0..SLIDES {
            let found =
                self.slide(bin, pose, Line { through, axis: (first_axis + slide) % 2, reach, stride: 1 });
            if found.0 >= cost {
                break;
            }
            (cost, through) = found;
        }
        (cost, Place::Moved { bin, pose, at: through })
    }

    fn slide(&mut self, bin: usize, pose: usize, line: Line) -> (i64, IVec2) {
        let footprint = &self.state.drawings.poses(self.tenant)[pose].footprint;
        self.sweep.cheapest(&self.state.floors[bin], footprint, line, &self.price)
    }
}
