//! Finds a point of one shape that lies inside another.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use super::edges::Edges;
use super::shapes::Shapes;
use crate::geometry::Bounds;
use crate::geometry::runs::crossing_x;

/// Fewer shapes than this stay on one thread.
const SHAPES_PER_TASK: usize = 256;

/// A point that belongs to a shape.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub point: DVec2,
    pub shape: usize,
}

/// A shape that holds a ring of another, and that other. No two shapes' outlines may meet.
///
/// Each ring is tested against one shape: the next to its left. If a ring is inside some shape, and the
/// next outline is another's, that is inside the same shape and further left. So some test finds it.
pub fn any_holder(shapes: &Shapes, edges: &Edges) -> Option<[usize; 2]> {
    let beside = |shape: usize, ring: Range<usize>| {
        let point = *shapes.points[ring].iter().min_by(|a, b| a.x.total_cmp(&b.x))?;
        let is_own = |node: usize| edges.shapes[node] as usize == shape;
        let run = edges.tree.first_leftwards(point, is_own, |run| {
            let crossings = edges.of_run(run).filter_map(|edge| crossing_x(edge, point.y));
            crossings.filter(|&x| x <= point.x).map(|x| point.x - x).reduce(f64::min)
        })?;
        Some((edges.shapes[run] as usize, Probe { point, shape }))
    };
    let all = (0..shapes.count()).into_par_iter().with_min_len(SHAPES_PER_TASK);
    let mut tests: Vec<(usize, Probe)> =
        all.flat_map_iter(|shape| shapes.rings(shape).filter_map(move |ring| beside(shape, ring))).collect();
    tests.par_sort_by_key(|&(holder, _)| holder);
    let test = |tests: &[(usize, Probe)]| {
        first_held(shapes, tests[0].0, &mut tests.iter().map(|&(_, probe)| (probe, 0)).collect::<Vec<_>>())
    };
    tests.par_chunk_by(|a, b| a.0 == b.0).find_map_first(test)
}

/// `shape`, and that of the first probe that it holds. Each probe comes with a winding of 0.
fn first_held(shapes: &Shapes, shape: usize, probes: &mut [(Probe, i32)]) -> Option<[usize; 2]> {
    probes.sort_unstable_by(|a, b| a.0.point.y.total_cmp(&b.0.point.y));
    shapes.edges(shape).for_each(|edge| add_winding(edge, probes));
    probes.iter().find(|&&(_, winding)| winding != 0).map(|(probe, _)| [shape, probe.shape])
}

/// The first shape that holds another's probe, and that other shape.
///
/// Each shape is tested against at most `most_each` of the probes in its box.
pub fn first_holder(shapes: &Shapes, probes: Vec<Probe>, most_each: usize) -> Option<[usize; 2]> {
    let rows = Rows::new(probes);
    let search = |near: &mut Vec<(Probe, i32)>, shape: usize| {
        let bounds = Bounds::of(shapes.rings(shape).flat_map(|ring| &shapes.points[ring]).copied());
        near.clear();
        let others = rows.within(bounds).filter(|probe| probe.shape != shape);
        near.extend(others.take(most_each).map(|&probe| (probe, 0)));
        (!near.is_empty()).then(|| first_held(shapes, shape, near))?
    };
    let all = (0..shapes.count()).into_par_iter().with_min_len(SHAPES_PER_TASK);
    all.map_init(Vec::new, search).find_map_first(|found| found)
}

/// Counts the edge for each probe that is level with it and to its left. `probes` are sorted by Y.
fn add_winding([from, to]: [DVec2; 2], probes: &mut [(Probe, i32)]) {
    let (low, high, change) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
    let first = probes.partition_point(|(probe, _)| probe.point.y < low.y);
    for (probe, winding) in probes[first..].iter_mut().take_while(|(probe, _)| probe.point.y < high.y) {
        if (high - low).perp_dot(probe.point - low) > 0.0 {
            *winding += change;
        }
    }
}

/// Probes in rows of equal count, each sorted by X. Unlike a grid, it is not spoilt by a far outlier.
struct Rows {
    probes: Vec<Probe>,
    row_length: usize,
    /// The least and greatest Y of each row.
    spans: Vec<[f64; 2]>,
}

impl Rows {
    fn new(mut probes: Vec<Probe>) -> Self {
        let row_length = 2 * probes.len().isqrt() + 1;
        probes.par_sort_by(|a, b| a.point.y.total_cmp(&b.point.y));
        let sort_row = |row: &mut [Probe]| {
            let span = [row[0].point.y, row[row.len() - 1].point.y];
            row.sort_unstable_by(|a, b| a.point.x.total_cmp(&b.point.x));
            span
        };
        let spans = probes.chunks_mut(row_length).map(sort_row).collect();
        Self { probes, row_length, spans }
    }

    fn within(&self, Bounds { min, max }: Bounds) -> impl Iterator<Item = &Probe> {
        let first = self.spans.partition_point(|&[_, top]| top < min.y);
        let rows = self.probes.chunks(self.row_length).zip(&self.spans).skip(first);
        rows.take_while(move |&(_, &[bottom, _])| bottom <= max.y)
            .flat_map(move |(row, _)| {
                let first = row.partition_point(|probe| probe.point.x < min.x);
                row[first..].iter().take_while(move |probe| probe.point.x <= max.x)
            })
            .filter(move |probe| (min.y..=max.y).contains(&probe.point.y))
    }
}
