//! Turns an arrangement in whole units into the exact layout with the largest scale that it allows.
//!
//! On each axis, a slot must start after every slot that ended at or before its start. That keeps
//! apart what was apart, and keeps rows straight. The longest chain of such slots sets the scale.

use glam::DVec2;

use super::ROUNDING;
use super::poses::Pose;
use crate::problem::{Frame, Layout};

/// A piece's slot in an arrangement, from `min` to just before `max`.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub pose: &'a Pose,
    pub min: [u32; 2],
    pub max: [u32; 2],
}

/// `None` if the arrangement has no room for its margins.
pub fn tighten(slots: &[Slot], frame: &Frame, scale_limit: f64) -> Option<Layout> {
    let room = frame.inner() + frame.margin;
    let mut axes = [0, 1].map(|axis| Axis::new(slots, axis, frame.margin));
    let mut scale = scale_limit;
    for (axis, room) in axes.iter_mut().zip(room.to_array()) {
        // Newton's method: the extent is convex in the scale, so each step stays above the answer.
        loop {
            let longest = axis.spread(scale);
            let fitting = (room - longest.slots * frame.margin) / longest.length;
            if fitting <= 0.0 {
                return None;
            }
            if fitting >= scale || fitting.is_nan() {
                break;
            }
            scale = fitting;
        }
    }
    scale *= 1.0 - ROUNDING;
    for axis in &mut axes {
        axis.spread(scale);
    }
    let placements = slots.iter().enumerate().map(|(index, slot)| {
        let corner = axes.each_ref().map(|axis| axis.before[index].extent(scale, frame.margin));
        slot.pose.place(frame, scale, DVec2::from(corner))
    });
    (scale > 0.0).then(|| Layout { scale, placements: placements.collect() })
}

/// Some slots end to end: the sum of their boxes' lengths at scale 1, and their number.
#[derive(Clone, Copy, Default)]
struct Chain {
    length: f64,
    slots: f64,
}

impl Chain {
    fn extent(self, scale: f64, margin: f64) -> f64 {
        self.length * scale + self.slots * margin
    }
}

struct Axis {
    /// Each slot's start and end, in order: the coordinate, a bit set for a start, and the index.
    events: Vec<u64>,
    lengths: Vec<f64>,
    /// The longest chain that each slot must follow.
    before: Vec<Chain>,
    margin: f64,
}

const IS_START: u64 = 1 << 31;

impl Axis {
    fn new(slots: &[Slot], axis: usize, margin: f64) -> Self {
        let mut events: Vec<u64> = (slots.iter().zip(0..))
            .flat_map(|(slot, index)| {
                [u64::from(slot.min[axis]) << 32 | IS_START | index, u64::from(slot.max[axis]) << 32 | index]
            })
            .collect();
        events.sort_unstable();
        let lengths = slots.iter().map(|slot| slot.pose.size[axis]).collect();
        Self { events, lengths, before: vec![Chain::default(); slots.len()], margin }
    }

    /// Moves every slot as low as it may go at `scale`, and returns the longest chain.
    fn spread(&mut self, scale: f64) -> Chain {
        let mut longest = Chain::default();
        for &event in &self.events {
            let index = (event % IS_START) as usize;
            if event & IS_START != 0 {
                self.before[index] = longest;
                continue;
            }
            let before = self.before[index];
            let chain = Chain { length: before.length + self.lengths[index], slots: before.slots + 1.0 };
            if chain.extent(scale, self.margin) > longest.extent(scale, self.margin) {
                longest = chain;
            }
        }
        longest
    }
}
