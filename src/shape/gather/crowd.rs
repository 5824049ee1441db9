//! The pieces that are to be gathered, and their groups.

use crate::shape::floor::Probes;
use crate::shape::footprints::drawn::DrawnPieces;

pub struct Crowd<'a> {
    pub drawn: &'a DrawnPieces,
    pub groups: &'a [usize],
    pub group_cells: Vec<f64>,
    /// By pose.
    pub probes: Vec<Probes>,
}

impl<'a> Crowd<'a> {
    pub fn new(drawn: &'a DrawnPieces, groups: &'a [usize]) -> Self {
        let mut group_cells = vec![0.0; groups.iter().max().map_or(0, |last| last + 1)];
        for (&group, poses) in groups.iter().zip(&drawn.sheet.pieces) {
            group_cells[group] += f64::from(drawn.sheet.footprint(poses.start).area);
        }
        let probes = drawn.sheet.poses.iter().map(|pose| Probes::of(&pose.footprint)).collect();
        Self { drawn, groups, group_cells, probes }
    }
}
