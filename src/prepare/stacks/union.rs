//! Makes one outline of several. Polygons are merged on whole numbers, so every machine gets the same bits.

use std::collections::BTreeMap;

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::Overlay;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use rustc_hash::FxHashSet;

use super::region::Region;
use super::simplify::simplify_outwards;
use super::size_of;
use crate::geometry::{Bounds, Outline, convex_hull, perimeter, signed_area};

/// Steps of the grid along the longer side of the whole.
const STEPS: f64 = (1u64 << 40) as f64;
/// An edge that is this many steps outside the merged polygons was lost to the grid.
const LOST_STEPS: f64 = 4096.0;
/// A simpler outline may be wider by this share of the smallest member's size.
const SIMPLIFY_SHARE: f64 = 0.05;
/// Crossing needles multiply the points. A merge is simplified at once if it has this many times a member's.
const TANGLE: usize = 64;
/// Lines whose ends are in the same cells, of this many along the longer side, are covered as one bundle.
const BUNDLE_CELLS: f64 = 64.0;
/// Fewer lines than this stay as they are.
const LEAST_BUNDLE: usize = 3;
/// Fewer outlines than this stay on one thread.
const OUTLINES_PER_TASK: usize = 64;

/// Points on the grid. They are whole numbers until they are simplified.
type Rings = Vec<Vec<DVec2>>;

/// One outline that covers all of these, lines and points too, and the area that they cover.
///
/// Where they are nearly equal, it has about as many points as one of them. It is not recentred.
pub fn union(outlines: Vec<Outline>) -> (Outline, f64) {
    unite(outlines, true)
}

/// Like [`union`], but no wider than the outlines themselves unless they are a tangle of needles.
pub fn exact_union(outlines: Vec<Outline>) -> (Outline, f64) {
    unite(outlines, false)
}

fn unite(mut outlines: Vec<Outline>, simplify: bool) -> (Outline, f64) {
    let mut seen = FxHashSet::default();
    outlines.retain(|outline| {
        let bits: Vec<u64> = bytemuck::cast_slice(&outline.points).to_vec();
        !bits.is_empty() && seen.insert((bits, outline.ring_ends.clone()))
    });
    let bounds = Bounds::of(outlines.iter().flat_map(|outline| outline.points.iter().copied()));
    let (origin, step) = (bounds.centre(), bounds.size().max_element() / STEPS);
    if !step.is_normal() {
        return (outlines.into_iter().next().unwrap_or_default(), 0.0);
    }
    let on_grid = |outline: &Outline| -> Rings {
        outline.rings().map(|ring| ring.iter().map(|&point| (point - origin) / step).collect()).collect()
    };
    let members: Vec<Rings> = outlines.iter().map(on_grid).collect();
    let sizes = members.iter().map(|rings| (convex_hull(&rings.concat()), area_of(rings).abs()));
    let sizes = sizes.filter(|(hull, area)| *area > LOST_STEPS * perimeter(hull));
    let merger = Merger {
        points: outlines.iter().map(|outline| outline.points.len()).max().unwrap_or(0),
        growth: SIMPLIFY_SHARE
            * sizes.map(|(hull, area)| size_of(&hull, area)).reduce(f64::min).unwrap_or(0.0),
    };
    let mut rings = merger.merge(&members);
    let area = area_of(&rings) * step * step;
    // One outline is its own union, unless it is mirrored and so has its inside on the right.
    if outlines.len() == 1 && (area == 0.0 || outlines[0].area() > 0.0) {
        return (outlines.swap_remove(0), area);
    }
    if simplify {
        simplify_outwards(&mut rings, merger.points, merger.growth);
    }
    rings.extend(lost_lines(&members, &rings));
    (Outline::from_rings(rings).mapped(|point| origin + point * step), area)
}

struct Merger {
    /// Of the member that has most.
    points: usize,
    growth: f64,
}

impl Merger {
    /// Merges by halves, so that the edges inside a pile are gone before they can cross all the others.
    fn merge(&self, members: &[Rings]) -> Rings {
        let (low, high) = members.split_at(members.len() / 2);
        let merged;
        let (low, high) = match members {
            [alone] => (alone, &Rings::new()),
            [low, high] => (low, high),
            _ => {
                merged = if members.len() < OUTLINES_PER_TASK {
                    (self.merge(low), self.merge(high))
                } else {
                    rayon::join(|| self.merge(low), || self.merge(high))
                };
                (&merged.0, &merged.1)
            }
        };
        let mut rings = overlay(low, high);
        let count = |rings: &Rings| rings.iter().map(Vec::len).sum::<usize>();
        if count(&rings) > (TANGLE * self.points).max(count(low) + count(high)) {
            simplify_outwards(&mut rings, TANGLE * self.points / 2, self.growth);
            rings = overlay(&rings, &Rings::new());
        }
        rings
    }
}

fn overlay(a: &Rings, b: &Rings) -> Rings {
    let whole = |point: &DVec2| IntPoint::new(point.x.round() as i64, point.y.round() as i64);
    let [a, b] = [a, b].map(|rings| -> Vec<Vec<_>> {
        rings.iter().filter(|ring| ring.len() > 2).map(|ring| ring.iter().map(whole).collect()).collect()
    });
    let shapes = Overlay::from_subj_and_clip(&a, &b).overlay(OverlayRule::Union, FillRule::NonZero);
    let point = |point: IntPoint<i64>| DVec2::new(point.x as f64, point.y as f64);
    shapes.into_iter().flatten().map(|ring| ring.into_iter().map(point).collect()).collect()
}

/// Rings that cover the lines, points and needles of `members` that `merged` does not.
fn lost_lines(members: &[Rings], merged: &Rings) -> Rings {
    let region = (!merged.is_empty()).then(|| Region::new(&Outline::from_rings(merged.clone()), DVec2::ZERO));
    let cell = |point: DVec2| (point * (BUNDLE_CELLS / STEPS)).round().as_ivec2().to_array();
    let mut bundles: BTreeMap<_, Vec<[DVec2; 2]>> = BTreeMap::new();
    for ring in members.iter().flatten() {
        for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            if !region.as_ref().is_some_and(|region| region.covers([from, to], LOST_STEPS)) {
                let line = if from.to_array() <= to.to_array() { [from, to] } else { [to, from] };
                let lines = bundles.entry((cell(from).min(cell(to)), cell(from).max(cell(to)))).or_default();
                if !lines.iter().take(LEAST_BUNDLE).any(|known| *known == line) {
                    lines.push(line);
                }
            }
        }
    }
    let cover = |lines: Vec<[DVec2; 2]>| -> Rings {
        let together = if lines.len() < LEAST_BUNDLE { 1 } else { lines.len() };
        lines.chunks(together).map(|lines| convex_hull(lines.as_flattened())).collect()
    };
    bundles.into_values().flat_map(cover).collect()
}

fn area_of(rings: &Rings) -> f64 {
    rings.iter().fold(0.0, |area, ring| area + signed_area(ring))
}
