//! Quick searches for the overlaps that deserve a warning. They may miss a slight one, and invent none.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DVec2, IVec2, Vec2};

use crate::prepare::islands::UNSELECTED;
use crate::prepare::pieces::Scene;
use crate::verify::inside::{Probe, first_holder};
use crate::verify::shapes::Shapes;

/// Other islands tried against each island. More find more stacks among crowded boxes, and cost time.
const PROBES_PER_ISLAND: usize = 256;
/// Samples along each side of the tile. More find smaller overlaps, and cost time and memory.
const SAMPLES: usize = 1024;

/// Two islands that lay on each other in the input, whose outlines are `input`.
pub fn stacked_pair(input: &Shapes) -> Option<[usize; 2]> {
    let probes =
        (0..input.count()).filter_map(|shape| Some(Probe { point: inner_point(input, shape)?, shape }));
    first_holder(input, probes.collect(), PROBES_PER_ISLAND)
}

/// A point well inside a shape: the middle of the first span on a line across it.
fn inner_point(shapes: &Shapes, shape: usize) -> Option<DVec2> {
    let rise = |[from, to]: &[DVec2; 2]| (to.y - from.y).abs();
    let [from, to] = shapes.edges(shape).max_by(|a, b| rise(a).total_cmp(&rise(b)))?;
    let y = from.y.midpoint(to.y);
    let (mut first, mut second) = (f64::INFINITY, f64::INFINITY);
    for x in shapes.edges(shape).filter_map(|edge| crossing(edge, y)) {
        (first, second) = (first.min(x), second.min(first.max(x)));
    }
    // A narrower span is a line, or a needle whose middle rounding could put in a neighbour.
    (second - first > (first.abs() + second.abs()) * f64::from(f32::EPSILON))
        .then(|| DVec2::new(first.midpoint(second), y))
}

fn crossing([from, to]: [DVec2; 2], y: f64) -> Option<f64> {
    let (low, high) = if from.y < to.y { (from, to) } else { (to, from) };
    (low.y..high.y).contains(&y).then(|| low.x + (high.x - low.x) * (y - low.y) / (high.y - low.y))
}

/// The share of the unit square that some shape covers.
pub fn covered_share(shapes: &Shapes) -> f64 {
    const SIDE: usize = SAMPLES / 2;
    // Each row holds the changes in winding from one sample to the next.
    let mut changes = vec![0; SIDE * (SIDE + 1)];
    for edge in (0..shapes.count()).flat_map(|shape| shapes.edges(shape)) {
        // In these units sample `n` is at `n + 1`, so a cast rounds up to the next sample.
        let [from, to] = edge.map(|uv| uv * SIDE as f64 + 0.5);
        let slope = (to.x - from.x) / (to.y - from.y);
        for row in from.y.min(to.y) as usize..(from.y.max(to.y) as usize).min(SIDE) {
            let x = from.x + slope * ((row + 1) as f64 - from.y);
            changes[row * (SIDE + 1) + (x as usize).min(SIDE)] += if to.y < from.y { 1 } else { -1 };
        }
    }
    let covered = changes.chunks(SIDE + 1).map(|row| {
        let mut winding = 0i32;
        let is_covered = |&&change: &&i32| {
            winding += change;
            winding != 0
        };
        row[..SIDE].iter().filter(is_covered).count()
    });
    covered.sum::<usize>() as f64 / (SIDE * SIDE) as f64
}

/// The mesh and triangle of an unselected face in `tile` that a moved face of the same material now lies on.
pub fn covered_triangle(
    scene: &Scene,
    uv: &[Vec<[f32; 2]>],
    tile: IVec2,
    is_moved: impl Fn(u32) -> bool,
) -> Option<(usize, u32)> {
    let triangles = |packed: bool| {
        scene.islands.iter().enumerate().flat_map(move |(mesh, islands)| {
            let wanted = (0..islands.len()).filter(move |&at| (islands[at] != UNSELECTED) == packed);
            wanted.map(move |triangle| (mesh, triangle))
        })
    };
    triangles(false).next()?;
    let material = |(mesh, triangle): (usize, usize)| scene.meshes[mesh].material(triangle);
    let samples = |(mesh, triangle): (usize, usize)| {
        let corners = scene.meshes[mesh].triangles[triangle];
        samples_in(corners.map(|corner| Vec2::from(uv[mesh][corner as usize]).as_dvec2() - tile.as_dvec2()))
    };
    // Packed islands do not overlap, so one material for each sample is enough.
    let mut painted = vec![None; SAMPLES * SAMPLES];
    let mut in_use = BTreeSet::new();
    for triangle in triangles(true).filter(|&(mesh, triangle)| is_moved(scene.islands[mesh][triangle])) {
        in_use.insert(material(triangle));
        samples(triangle).for_each(|span| painted[span].fill(Some(material(triangle))));
    }
    triangles(false)
        .filter(|&triangle| in_use.contains(&material(triangle)))
        .find(|&triangle| samples(triangle).any(|span| painted[span].contains(&Some(material(triangle)))))
        .map(|(mesh, triangle)| (mesh, triangle as u32))
}

/// The indices of the samples inside a triangle of UVs, row by row.
fn samples_in(triangle: [DVec2; 3]) -> impl Iterator<Item = Range<usize>> {
    // In these units sample `n` is at `n + 1`, so a cast rounds up to the next sample.
    let [a, b, c] = triangle.map(|uv| uv * SAMPLES as f64 + 0.5);
    let next_sample = |at: f64| (at as usize).min(SAMPLES);
    (next_sample(a.y.min(b.y).min(c.y))..next_sample(a.y.max(b.y).max(c.y))).filter_map(move |row| {
        let mut xs = [[a, b], [b, c], [c, a]].into_iter().filter_map(|edge| crossing(edge, (row + 1) as f64));
        let (one, other) = (xs.next()?, xs.next()?);
        Some(row * SAMPLES + next_sample(one.min(other))..row * SAMPLES + next_sample(one.max(other)))
    })
}
