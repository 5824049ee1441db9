//! Finds the islands, how each one moved, and which source texels are its own.

use std::num::Wrapping;

use glam::{DAffine2, DMat2, DVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::spans::Spans;
use super::{Redraw, Triangle, scan};
use crate::geometry::buckets::Buckets;
use crate::geometry::sets::Sets;
use crate::random::Random;

/// How far a corner may be from where a motion puts it. Float32 UVs round by a tenth of this.
const TOLERANCE_PX: f64 = 0.02;
/// An island whose mean width is less may miss every texel centre for long stretches.
const THIN_PX: f64 = 0.5;
/// The most source texels along one axis that are filtered into one. Beyond it, some are skipped.
pub const WIDEST_STEP: f64 = 64.0;
/// Source texels to read for each new one, if islands cover their sources many times over.
/// More would alias less on a pattern that repeats, and take longer.
const READS_PER_TEXEL: f64 = 16.0;

pub struct Island {
    pub source: u32,
    /// Only every so many source texels are read. Those are the units of `own` and of motions.
    pub stride: i64,
    pub own: Spans,
}

/// Where the texels of a whole island come from, or those of one triangle if the island was bent.
#[derive(Clone, Copy)]
pub struct Motion {
    pub island: u32,
    pub to_source: DAffine2,
    /// Whether texel centres land on texel centres, one to one.
    pub exact: bool,
}

pub struct Islands {
    pub all: Vec<Island>,
    pub motions: Vec<Motion>,
    /// An index of `motions` for each triangle.
    pub motion_of: Vec<u32>,
    /// Whether each triangle touches its island's outline.
    pub on_outline: Vec<bool>,
    /// For each source, the texels that any island owns.
    pub taken: Vec<Spans>,
}

impl Islands {
    pub fn find(redraw: &Redraw, triangles: &[Triangle]) -> Self {
        let vertices = weld(triangles);
        let (count, members) = connect(&vertices);
        let wanted_stride = wanted_stride(redraw, triangles);
        let study = |number: usize| {
            let members: Vec<_> = members.get(number).iter().map(|&at| &triangles[at as usize]).collect();
            let (source, stride) = (members[0].source, stride(redraw, &members, wanted_stride));
            let own = own_texels(&members, stride, redraw.sources[source as usize].closest);
            (Island { source, stride: stride as i64, own }, motions(number as u32, &members, stride))
        };
        let (all, by_island): (Vec<_>, Vec<_>) = (0..count).into_par_iter().map(study).unzip();

        let (mut motions, mut motion_of) = (Vec::new(), vec![0; triangles.len()]);
        for (number, found) in by_island.into_iter().enumerate() {
            for (nth, &triangle) in members.get(number).iter().enumerate() {
                motion_of[triangle as usize] = (motions.len() + nth.min(found.len() - 1)) as u32;
            }
            motions.extend(found);
        }
        let taken = (0..).zip(redraw.sources).map(|(number, source)| {
            let owners = all.iter().filter(|island| island.source == number && island.stride == 1);
            Spans::union(owners.map(|island| &island.own), source.period())
        });
        Self { taken: taken.collect(), on_outline: on_outline(triangles, &vertices), all, motions, motion_of }
    }

    pub fn motion(&self, triangle: u32) -> &Motion {
        &self.motions[self.motion_of[triangle as usize] as usize]
    }
}

/// Names each corner by the first of its source that lies where it does, both before and after.
fn weld(triangles: &[Triangle]) -> Vec<[u32; 3]> {
    let mut seen = FxHashMap::default();
    let vertices = (0..).step_by(3).zip(triangles).map(|(first, triangle): (u32, _)| {
        std::array::from_fn(|nth| {
            let (old, new) = (triangle.old[nth], triangle.new[nth]);
            let place = [old.x, old.y, new.x, new.y].map(|value| (value as f32 + 0.0).to_bits());
            *seen.entry((triangle.source, place)).or_insert(first + nth as u32)
        })
    });
    vertices.collect()
}

/// Round an inner vertex, each neighbour ends one triangle and starts the next, so their names cancel.
fn on_outline(triangles: &[Triangle], vertices: &[[u32; 3]]) -> Vec<bool> {
    let name = |vertex: u32| Random::new(vertex.into()).bits();
    let mut sums = vec![Wrapping(0); 3 * vertices.len()];
    for (triangle, &[a, b, c]) in triangles.iter().zip(vertices) {
        let [first, second, third] = triangle.new;
        let area = (second - first).perp_dot(third - first);
        let [a, b] = if area < 0.0 { [b, a] } else { [a, b] };
        for [at, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
            sums[at as usize] +=
                Wrapping(name(next)) - Wrapping(name(last)) + Wrapping(u64::from(area == 0.0));
        }
    }
    vertices.iter().map(|corners| corners.iter().any(|&at| sums[at as usize].0 != 0)).collect()
}

/// The number of islands, and the triangles of each.
fn connect(vertices: &[[u32; 3]]) -> (usize, Buckets<u32>) {
    let mut sets = Sets::new(vertices.len());
    for (number, corners) in (0..).zip(vertices) {
        corners.iter().for_each(|vertex| sets.join(number, vertex / 3));
    }
    let (mut islands, mut count) = (sets.into_roots(), 0);
    for at in 0..islands.len() {
        let root = islands[at] as usize;
        islands[at] = if root == at { count } else { islands[root] };
        count += u32::from(root == at);
    }
    (count as usize, Buckets::new(count as usize, islands.iter().copied().zip(0..)))
}

fn old_area(triangle: &Triangle) -> f64 {
    let [a, b, c] = triangle.old;
    (b - a).perp_dot(c - a).abs() / 2.0
}

fn diagonal(points: impl IntoIterator<Item = DVec2>) -> f64 {
    let [low, high] = scan::bounds(points);
    low.distance(high)
}

/// The stride at which all reading would fit its budget. It is 1 unless islands overlap in their source.
fn wanted_stride(redraw: &Redraw, triangles: &[Triangle]) -> f64 {
    let tiles = redraw.sources.iter().flat_map(|source| &source.tiles);
    let stored: f64 = tiles.map(|(_, tile)| tile.size.as_dvec2().element_product()).sum();
    let budget = 2.0 * stored + READS_PER_TEXEL * redraw.size.as_dvec2().element_product();
    (triangles.iter().map(old_area).sum::<f64>() / budget).sqrt()
}

/// Odd, so that the texel that is read lies at the centre of those it stands for.
fn stride(redraw: &Redraw, members: &[&Triangle], wanted: f64) -> f64 {
    let new = diagonal(members.iter().flat_map(|it| it.new)).clamp(1.0, redraw.size.as_dvec2().length());
    let step = diagonal(members.iter().flat_map(|it| it.old)) / new;
    let stride = wanted.min(step / 4.0).max(step / WIDEST_STEP);
    2.0 * ((stride - 1.0) / 2.0).ceil().max(0.0) + 1.0
}

/// An island owns the texels whose centres it covers. If it is thin, or its texels are copied, it
/// owns all that a renderer reads for it.
fn own_texels(members: &[&Triangle], stride: f64, closest: bool) -> Spans {
    let within = |reach| Spans::near(members.iter().map(|it| it.old.map(|point| point / stride)), reach);
    let area: f64 = members.iter().copied().map(old_area).sum();
    let thin = area <= THIN_PX * stride * diagonal(members.iter().flat_map(|it| it.old));
    let as_rendered = if closest { 0.5 } else { 1.0 } - TOLERANCE_PX;
    let covered = (!thin && !closest).then(|| within(0.0)).filter(|own| !own.is_empty());
    covered.unwrap_or_else(|| within(as_rendered))
}

/// One motion for all, or else one each.
fn motions(island: u32, members: &[&Triangle], stride: f64) -> Vec<Motion> {
    let motion = |to_source: DAffine2, exact: bool| {
        let to_source = DAffine2::from_scale(DVec2::splat(1.0 / stride)) * to_source;
        Motion { island, to_source, exact }
    };
    let misses = |map: &DAffine2, tolerance: f64| {
        pairs(members).any(|(new, old)| map.transform_point2(new).distance(old) > tolerance)
    };
    let whole = fit(members);
    let (some_new, some_old) = (members[0].new[0], members[0].old[0]);
    let turn = DMat2::from_cols(whole.matrix2.x_axis.round(), whole.matrix2.y_axis.round());
    let snapped = DAffine2::from_mat2_translation(turn, (some_old - turn * some_new).round());
    let step = whole.matrix2.x_axis.length().max(whole.matrix2.y_axis.length());
    if turn * turn.transpose() == DMat2::IDENTITY && !misses(&snapped, TOLERANCE_PX) {
        vec![motion(snapped, true)]
    } else if !misses(&whole, TOLERANCE_PX * step.max(1.0)) {
        vec![motion(whole, false)]
    } else {
        members.iter().map(|&triangle| motion(fit(&[triangle]), false)).collect()
    }
}

fn pairs<'a>(members: &'a [&Triangle]) -> impl Iterator<Item = (DVec2, DVec2)> + 'a {
    members.iter().flat_map(|triangle| triangle.new.into_iter().zip(triangle.old))
}

/// The map from new pixels to old, by least squares. It is constant across a line or a point.
fn fit(members: &[&Triangle]) -> DAffine2 {
    /// A spread under this, in square pixels, is rounding noise.
    const NOISE: f64 = 1e-6;
    let count = 3.0 * members.len() as f64;
    let new_mean = pairs(members).map(|(new, _)| new).sum::<DVec2>() / count;
    let old_mean = pairs(members).map(|(_, old)| old).sum::<DVec2>() / count;
    let outer = |a: DVec2, b: DVec2| DMat2::from_cols(a * b.x, a * b.y);
    let (mut spread, mut joint) = (DMat2::ZERO, DMat2::ZERO);
    for (new, old) in pairs(members) {
        spread += outer(new - new_mean, new - new_mean);
        joint += outer(old - old_mean, new - new_mean);
    }
    let floor = NOISE * count + 1e-12 * (spread.x_axis.x + spread.y_axis.y);
    let linear = joint * (spread + DMat2::IDENTITY * floor).inverse();
    DAffine2::from_mat2_translation(linear, old_mean - linear * new_mean)
}
