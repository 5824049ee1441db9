//! Finds a point of one shape that lies inside another.

use glam::DVec2;
use rayon::prelude::*;

use super::shapes::Shapes;
use crate::geometry::Bounds;

/// Fewer shapes than this stay on one thread.
const SHAPES_PER_TASK: usize = 256;

/// A point that belongs to a shape.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub point: DVec2,
    pub shape: usize,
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
        if near.is_empty() {
            return None;
        }
        near.sort_unstable_by(|a, b| a.0.point.y.total_cmp(&b.0.point.y));
        shapes.edges(shape).for_each(|edge| add_winding(edge, near));
        near.iter().find(|&&(_, winding)| winding != 0).map(|(probe, _)| [shape, probe.shape])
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
