//! Matches the faces of a stack's islands, so that all can be cut alike.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

/// Twin faces' middles are within this share of a usual face's side.
const TOLERANCE: f64 = 0.35;

/// For each of the faces whose middles are `theirs`, its twin among `ours`, unless some have none.
/// `area` is that of the island.
pub fn twins(ours: &[DVec2], theirs: &[DVec2], area: f64) -> Option<Vec<u32>> {
    if ours.len() != theirs.len() {
        return None;
    }
    let reach = TOLERANCE * (area / ours.len() as f64).sqrt();
    let cell = |point: DVec2| (point / reach).floor().as_i64vec2();
    let mut cells: FxHashMap<I64Vec2, Vec<u32>> = FxHashMap::default();
    (0..).zip(ours).for_each(|(face, &middle)| cells.entry(cell(middle)).or_default().push(face));
    let nearest = |&middle: &DVec2| {
        let around = (0..9).map(|at| cell(middle) + I64Vec2::new(at % 3 - 1, at / 3 - 1));
        let distance = |face: &u32| ours[*face as usize].distance(middle);
        let near = around.filter_map(|cell| cells.get(&cell)).flatten().copied();
        near.min_by(|a, b| distance(a).total_cmp(&distance(b))).filter(|face| distance(face) <= reach)
    };
    theirs.iter().map(nearest).collect()
}
