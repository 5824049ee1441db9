//! Takes points out of an outline by steps that only add to its shape, the smallest first.
//!
//! ```text
//!  fill a dent:  ──a   c──      ──a───c──      cut out an edge:    b──c            x
//!                   \ /     →                                     /    \    →     / \
//!                    b                                           a      d        a   d
//! ```
//! Each step adds a triangle to the winding, so the result covers the shape even if its rings cross.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::region::squared_distance;

#[derive(Clone, Copy)]
struct Corner {
    point: DVec2,
    before: usize,
    after: usize,
    /// How far the edge that starts here may be from the first outline.
    growth: f64,
    is_gone: bool,
}

/// Takes out a corner. The next one moves to `apex`, if there is one.
struct Step {
    growth: f64,
    apex: Option<DVec2>,
}

/// Simplifies until `rings` have only `points`, or would have to grow by more than `most_growth`.
pub fn simplify_outwards(rings: &mut Vec<Vec<DVec2>>, points: usize, most_growth: f64) {
    let mut corners = Vec::new();
    for ring in rings.iter() {
        let (start, count) = (corners.len(), ring.len());
        corners.extend(ring.iter().enumerate().map(|(at, &point)| Corner {
            point,
            before: start + (at + count - 1) % count,
            after: start + (at + 1) % count,
            growth: 0.0,
            is_gone: false,
        }));
    }
    // The bits of numbers above zero sort as the numbers do.
    let entry = |corners: &[Corner], at: usize| {
        let step = step_at(corners, at).filter(|step| step.growth <= most_growth)?;
        Some(Reverse((step.growth.to_bits(), at)))
    };
    let mut queue: BinaryHeap<_> = (0..corners.len()).filter_map(|at| entry(&corners, at)).collect();
    let mut left = corners.len();
    while left > points
        && let Some(Reverse((bits, at))) = queue.pop()
    {
        let Some(step) = step_at(&corners, at).filter(|step| step.growth.to_bits() == bits) else { continue };
        let Corner { before, after, .. } = corners[at];
        (corners[at].is_gone, corners[before].after, corners[after].before) = (true, after, before);
        corners[before].growth = step.growth;
        if let Some(apex) = step.apex {
            (corners[after].point, corners[after].growth) = (apex, step.growth);
        }
        left -= 1;
        if corners[after].after == before {
            // A hole has closed.
            (corners[before].is_gone, corners[after].is_gone, left) = (true, true, left - 2);
        }
        let changed = [corners[before].before, before, after, corners[after].after];
        queue.extend(changed.into_iter().filter_map(|at| entry(&corners, at)));
    }
    let mut corners = corners.iter();
    for ring in rings.iter_mut() {
        let kept = corners.by_ref().take(ring.len()).filter(|corner| !corner.is_gone);
        *ring = kept.map(|corner| corner.point).collect();
    }
    rings.retain(|ring| !ring.is_empty());
}

fn step_at(corners: &[Corner], at: usize) -> Option<Step> {
    let b = Some(corners[at]).filter(|corner| !corner.is_gone)?;
    let (a, c) = (corners[b.before], corners[b.after]);
    let (into, along, onward) = (b.point - a.point, c.point - b.point, corners[c.after].point - c.point);
    let bend = into.perp_dot(along);
    if bend <= 0.0 {
        let longest = into.length().max(along.length()).max((into + along).length());
        let thickness = bend.abs() / longest.max(f64::MIN_POSITIVE);
        return Some(Step { growth: a.growth.max(b.growth) + thickness, apex: None });
    }
    let (next_bend, both_bends) = (along.perp_dot(onward), into.perp_dot(onward));
    (next_bend > 0.0 && both_bends > 0.0).then(|| {
        let apex = b.point + into * (next_bend / both_bends);
        let growth = b.growth + squared_distance([b.point, c.point], apex).sqrt();
        Step { growth: growth.max(a.growth).max(c.growth), apex: Some(apex) }
    })
}
