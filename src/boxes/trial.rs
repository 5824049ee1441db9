//! One packer with one way of turning the pieces, and a trial of it at one scale.

use glam::DVec2;

use super::demand::{Demand, fitting_scale};
use super::poses::{Pose, Stances};
use super::rect_packer::RectPacker;
use super::tighten::{Slot, tighten};
use crate::limits::BOX_SIDE;
use crate::problem::{Frame, Layout};
use crate::rect::search::OrderSearch;
use crate::rect::skyline::{Priority, Skyline, Spot};
use crate::rect::{Size, area};

/// The least number of whole units along the room's shorter side. Units only decide the arrangement,
/// so they can be coarse enough for sizes that differ by float32's noise to come out equal.
const UNITS: f64 = 65_536.0;
/// The least number of units across an average slot.
const UNITS_PER_SLOT: f64 = 1024.0;
/// The share of a unit by which a slot may be understated, so that noise cannot spoil an exact fit.
const SLACK: f64 = 0.05;

/// Every piece's slot, or else an estimate of the scale that would fit.
pub type Trial<'a> = Result<Vec<Slot<'a>>, f64>;

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub packer: RectPacker,
    pub scale_limit: f64,
    preferred: &'a [Pose],
    /// Empty if there is only one stance.
    other: &'a [Pose],
    frame: &'a Frame,
    demand: Demand,
    units_per_px: f64,
    room: Size,
}

impl<'a> Candidate<'a> {
    /// A candidate for each packer in each stance.
    pub fn all(stances: &'a Stances, frame: &'a Frame, packers: &[RectPacker]) -> Vec<Self> {
        let (room, inner) = (frame.inner() + frame.margin, frame.inner());
        let easiest = stances[0].iter().zip(&stances[stances.len() - 1]).map(|(a, b)| {
            if fitting_scale(b.size, inner) > fitting_scale(a.size, inner) { b.size } else { a.size }
        });
        let demand = Demand::new(easiest, frame.margin);
        let units = UNITS.max(UNITS_PER_SLOT * (stances[0].len() as f64).sqrt().ceil());
        let units_per_px = (units / room.min_element()).min(f64::from(BOX_SIDE / 2) / room.max_element());
        let candidate = |stance: usize, packer| Self {
            packer,
            scale_limit: demand.scale_limit(room),
            preferred: &stances[stance],
            other: stances.get(1 - stance).map_or(&[], Vec::as_slice),
            frame,
            demand,
            units_per_px,
            room: whole(room * units_per_px),
        };
        packers
            .iter()
            .flat_map(|&packer| (0..stances.len()).map(move |stance| candidate(stance, packer)))
            .collect()
    }

    pub fn trial(&self, scale: f64) -> Trial<'a> {
        let count = self.preferred.len();
        let sizes = self.slot_sizes(scale);
        let spots = self.packer.run(&sizes, count, self.room);
        let top = |spot: &Spot| spot.y + u64::from(sizes[spot.form as usize][1]);
        let height = spots.iter().map(top).fold(self.room[1].into(), u64::max);
        if spots.len() == count && height == u64::from(self.room[1]) {
            return Ok(self.slots(&spots, &sizes));
        }
        let placed: u128 = spots.iter().map(|spot| area(sizes[spot.form as usize])).sum();
        let wanted: u128 = sizes[..count].iter().map(|&size| area(size)).sum();
        let share = placed as f64 / wanted as f64 * f64::from(self.room[1]) / height as f64;
        Err(self.demand.scale_for(self.demand.area_at(scale) * share).min(scale))
    }

    /// The order in which a skyline with `priority` starts.
    pub fn order(&self, priority: Priority, scale: f64) -> Vec<u32> {
        priority.order(&self.slot_sizes(scale), self.preferred.len())
    }

    /// A trial that goes on changing a skyline's order until all fit, or the search gives up.
    pub fn searched_trial(&self, scale: f64, search: &mut OrderSearch) -> Option<Vec<Slot<'a>>> {
        let sizes = self.slot_sizes(scale);
        let mut skyline = Skyline::new(sizes.clone(), self.preferred.len(), self.room[0]);
        search.fit(&mut skyline, self.room[1].into()).then(|| self.slots(skyline.spots(), &sizes))
    }

    pub fn layout(&self, slots: &[Slot]) -> Option<Layout> {
        tighten(slots, self.frame, self.scale_limit)
    }

    /// The size of each form: every piece in the preferred stance, then in the other.
    fn slot_sizes(&self, scale: f64) -> Vec<Size> {
        let size = |pose: &Pose| whole((pose.size * scale + self.frame.margin) * self.units_per_px);
        self.preferred.iter().chain(self.other).map(size).collect()
    }

    fn slots(&self, spots: &[Spot], sizes: &[Size]) -> Vec<Slot<'a>> {
        let count = self.preferred.len();
        let mut slots: Vec<Slot> =
            self.preferred.iter().map(|pose| Slot { pose, min: [0; 2], max: [0; 2] }).collect();
        for spot in spots {
            let (form, min) = (spot.form as usize, [spot.x, spot.y as u32]);
            let (index, poses) =
                if form < count { (form, self.preferred) } else { (form - count, self.other) };
            slots[index] =
                Slot { pose: &poses[index], min, max: [0, 1].map(|side| min[side] + sizes[form][side]) };
        }
        slots
    }
}

fn whole(units: DVec2) -> Size {
    units.to_array().map(|length| ((length - SLACK + 1.0) as u32).clamp(1, BOX_SIDE))
}
