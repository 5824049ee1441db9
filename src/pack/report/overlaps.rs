//! Quick searches for the overlaps that deserve a warning. They may miss a slight one, and invent none.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DVec2, IVec2, Vec2};

use crate::geometry::Bounds;
use crate::geometry::runs::crossing_x;
use crate::prepare::islands::UNSELECTED;
use crate::prepare::pieces::Scene;
use crate::verify::inside::{Probe, first_holder};
use crate::verify::shapes::Shapes;

/// Other islands tried against each island. More find more stacks among crowded boxes, and cost time.
const PROBES_PER_ISLAND: usize = 256;
/// Samples along each side of the tile. More find smaller overlaps, and cost time and memory.
const SAMPLES: usize = 1024;
/// A face that spans more repeats of an image has met every texel by then.
const MOST_REPEATS: f64 = 3.0;
/// Along a side, for each shape along it.
const SAMPLES_PER_SHAPE: usize = 128;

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
    for x in shapes.edges(shape).filter_map(|edge| crossing_x(edge, y)) {
        (first, second) = (first.min(x), second.min(first.max(x)));
    }
    // A narrower span is a line, or a needle whose middle rounding could put in a neighbour.
    (second - first > (first.abs() + second.abs()) * f64::from(f32::EPSILON))
        .then(|| DVec2::new(first.midpoint(second), y))
}

/// The area that some shape covers.
pub fn covered_area(shapes: &Shapes) -> f64 {
    // A few shapes need fewer samples, and there may be a tile for each.
    let side = (SAMPLES_PER_SHAPE * shapes.count().isqrt()).min(SAMPLES / 2);
    let bounds = Bounds::of(shapes.points.iter().copied());
    let size = bounds.size().max(DVec2::splat(f64::MIN_POSITIVE));
    // Each row holds the changes in winding from one sample to the next.
    let mut changes = vec![0; side * (side + 1)];
    for edge in (0..shapes.count()).flat_map(|shape| shapes.edges(shape)) {
        // In these units sample `n` is at `n + 1`, so a cast rounds up to the next sample.
        let [from, to] = edge.map(|uv| (uv - bounds.min) / size * side as f64 + 0.5);
        let slope = (to.x - from.x) / (to.y - from.y);
        for row in from.y.min(to.y) as usize..(from.y.max(to.y) as usize).min(side) {
            let x = from.x + slope * ((row + 1) as f64 - from.y);
            changes[row * (side + 1) + (x as usize).min(side)] += if to.y < from.y { 1 } else { -1 };
        }
    }
    let covered = changes.chunks(side + 1).map(|row| {
        let mut winding = 0i32;
        let is_covered = |&&change: &&i32| {
            winding += change;
            winding != 0
        };
        row[..side].iter().filter(is_covered).count()
    });
    covered.sum::<usize>() as f64 / (side * side) as f64 * size.element_product()
}

/// The mesh and triangle of a face that stayed, which a moved face of the same material now lies on in
/// `tile`. With `in_repeats`, only its parts in other tiles count, as an image that repeats shows them.
pub fn covered_triangle(
    scene: &Scene,
    uv: &[Vec<[f32; 2]>],
    tile: IVec2,
    in_repeats: bool,
    is_moved: impl Fn(u32) -> bool,
) -> Option<(usize, u32)> {
    let is_moved = |&(mesh, triangle): &(usize, usize)| {
        let island = scene.islands[mesh][triangle];
        island != UNSELECTED && is_moved(island)
    };
    let all = || {
        scene
            .islands
            .iter()
            .enumerate()
            .flat_map(|(mesh, islands)| (0..islands.len()).map(move |at| (mesh, at)))
    };
    let corners = |(mesh, triangle): (usize, usize)| {
        scene.meshes[mesh].triangles[triangle].map(|corner| Vec2::from(uv[mesh][corner as usize]).as_dvec2())
    };
    let tiles_of = |face @ (mesh, triangle): (usize, usize)| -> Vec<IVec2> {
        if !in_repeats {
            return Vec::from_iter((scene.islands[mesh][triangle] == UNSELECTED).then_some(tile));
        }
        let Bounds { min, max } = Bounds::of(corners(face));
        let (first, last) = (min.floor().as_ivec2(), max.min(min + MOST_REPEATS).ceil().as_ivec2());
        let repeats = !scene.meshes[mesh].tiled.is_some_and(|tiled| tiled[triangle]);
        let touched = (first.y..last.y).flat_map(|y| (first.x..last.x).map(move |x| IVec2::new(x, y)));
        touched.filter(|&other| repeats && other != tile).collect()
    };
    let stayed = || {
        all()
            .filter(|face| !is_moved(face))
            .flat_map(|face| tiles_of(face).into_iter().map(move |tile| (face, tile)))
    };
    stayed().next()?;
    let material = |(mesh, triangle): (usize, usize)| scene.meshes[mesh].material(triangle);
    let samples = |face, tile: IVec2| samples_in(corners(face).map(|uv| uv - tile.as_dvec2()));
    // Packed islands do not overlap, so one material for each sample is enough.
    let mut painted = vec![None; SAMPLES * SAMPLES];
    let mut in_use = BTreeSet::new();
    for face in all().filter(is_moved) {
        in_use.insert(material(face));
        samples(face, tile).for_each(|span| painted[span].fill(Some(material(face))));
    }
    stayed()
        .filter(|&(face, _)| in_use.contains(&material(face)))
        .find(|&(face, tile)| samples(face, tile).any(|span| painted[span].contains(&Some(material(face)))))
        .map(|((mesh, triangle), _)| (mesh, triangle as u32))
}

/// The indices of the samples inside a triangle of UVs, row by row.
fn samples_in(triangle: [DVec2; 3]) -> impl Iterator<Item = Range<usize>> {
    // In these units sample `n` is at `n + 1`, so a cast rounds up to the next sample.
    let [a, b, c] = triangle.map(|uv| uv * SAMPLES as f64 + 0.5);
    let next_sample = |at: f64| (at as usize).min(SAMPLES);
    (next_sample(a.y.min(b.y).min(c.y))..next_sample(a.y.max(b.y).max(c.y))).filter_map(move |row| {
        let mut xs =
            [[a, b], [b, c], [c, a]].into_iter().filter_map(|edge| crossing_x(edge, (row + 1) as f64));
        let (one, other) = (xs.next()?, xs.next()?);
        Some(row * SAMPLES + next_sample(one.min(other))..row * SAMPLES + next_sample(one.max(other)))
    })
}
