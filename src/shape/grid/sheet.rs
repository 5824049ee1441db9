//! The footprints that a search chooses from, with what its inner loops need to know of each.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2};

use super::footprint::Footprint;
use crate::problem::Placement;

/// A piece's turn, whether it was mirrored first, and its footprint then.
pub type Drawn = (DVec2, bool, Footprint);

/// One piece at one angle.
#[derive(Clone, Debug)]
pub struct Pose {
    pub footprint: Footprint,
    pub turn: DVec2,
    pub mirrored: bool,
    /// In subcells.
    pub centroid: IVec2,
    /// The index of the longest row span.
    pub widest: u32,
    /// Poses of one class are alike enough that a hole too small for one is taken to be too
    /// small for the next.
    pub class: u32,
    /// The same piece's poses at the next angle each way.
    pub neighbours: [u32; 2],
}

impl Pose {
    /// In cells, with the footprint's lower left corner at `at`.
    pub fn placement(&self, at: IVec2) -> Placement {
        let offset = at.as_dvec2() + self.footprint.origin.as_dvec2();
        Placement { turn: self.turn, offset, mirrored: self.mirrored }
    }
}

/// A pose with its lower left corner at a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Spot {
    pub pose: u32,
    pub at: IVec2,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub poses: Vec<Pose>,
    /// Each piece's range of `poses`.
    pub pieces: Vec<Range<u32>>,
    pub classes: u32,
}

impl Sheet {
    /// Takes each piece's turns and footprints. Sizes that agree in their first `class_bits`
    /// binary digits share a class.
    pub fn new(pieces: impl Iterator<Item = Vec<Drawn>>, class_bits: u32) -> Self {
        let mut sheet = Self::default();
        let mut classes = HashMap::new();
        for turned in pieces {
            let first = sheet.poses.len();
            for (turn, mirrored, footprint) in turned {
                // A symmetric piece has the same cells at several angles.
                if sheet.poses[first..].iter().any(|pose| pose.footprint.rows == footprint.rows) {
                    continue;
                }
                let centroid = footprint.centroid();
                let unused = classes.len() as u32;
                let class = *classes.entry(class_key(&footprint, centroid, class_bits)).or_insert(unused);
                let spans = (0..).zip(&footprint.rows);
                let widest = spans.max_by_key(|(_, span)| span.length()).map_or(0, |(index, _)| index);
                sheet.poses.push(Pose {
                    footprint,
                    turn,
                    mirrored,
                    centroid,
                    widest,
                    class,
                    neighbours: [0; 2],
                });
            }
            sheet.pieces.push(first as u32..sheet.poses.len() as u32);
            link_neighbours(&mut sheet.poses[first..], first as u32);
        }
        sheet.classes = classes.len() as u32;
        sheet
    }

    /// Adds a footprint that belongs to no piece, for an obstacle, and returns its pose.
    pub fn add_obstacle(&mut self, footprint: Footprint) -> u32 {
        let pose = self.poses.len() as u32;
        let (turn, centroid) = (DVec2::X, IVec2::ZERO);
        self.poses.push(Pose {
            footprint,
            turn,
            mirrored: false,
            centroid,
            widest: 0,
            class: 0,
            neighbours: [pose; 2],
        });
        pose
    }

    pub fn footprint(&self, pose: u32) -> &Footprint {
        &self.poses[pose as usize].footprint
    }

    pub fn poses_in(&self, range: &Range<u32>) -> &[Pose] {
        &self.poses[range.start as usize..range.end as usize]
    }
}

fn class_key(footprint: &Footprint, centroid: IVec2, bits: u32) -> (u32, u32, u32, IVec2) {
    let rounded = |value: u32| value & (u32::MAX << (value.ilog2() + 1).saturating_sub(bits));
    let size = footprint.size;
    let fill = (u64::from(footprint.area) << bits) / (size.x as u64 * size.y as u64 + 1);
    // Which way the piece leans: left, neither or right, and the same upwards.
    let lean = (centroid / size).map(|sixteenths| i32::from(sixteenths > 8) - i32::from(sixteenths < 7));
    (rounded(size.x as u32), rounded(size.y as u32), fill as u32, lean)
}

fn link_neighbours(poses: &mut [Pose], first: u32) {
    // Rises with the angle, without the cost of one. Mirror images come last.
    let winding = |&Pose { turn, mirrored, .. }: &Pose| {
        (if turn.y >= 0.0 { -turn.x } else { 2.0 + turn.x }) + if mirrored { 8.0 } else { 0.0 }
    };
    let mut ring: Vec<usize> = (0..poses.len()).collect();
    ring.sort_by(|&a, &b| winding(&poses[a]).total_cmp(&winding(&poses[b])));
    for (place, &pose) in ring.iter().enumerate() {
        poses[pose].neighbours =
            [ring.len() - 1, 1].map(|step| first + ring[(place + step) % ring.len()] as u32);
    }
}
