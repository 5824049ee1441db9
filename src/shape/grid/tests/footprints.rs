use glam::{DVec2, IVec2};

use super::*;
use crate::random::Random;

#[test]
fn the_radius_grows_the_shape_and_not_just_its_box() {
    assert_eq!(rectangle(4.0, 4.0).area, 16);
    assert_eq!(drawn(&[&[(0.0, 0.0), (4.0, 0.0), (4.0, 4.0), (0.0, 4.0)]], 2.0).area, 64);
}

#[test]
fn a_sliver_has_every_cell_that_it_touches() {
    assert_eq!(drawn(&[&[(0.0, 0.1), (10.0, 0.1), (10.0, 0.4)]], 0.0).area, 10);
}

#[test]
fn the_perimeter_counts_cell_edges() {
    assert_eq!(rectangle(40.0, 1.0).perimeter(), 82);
    assert_eq!((ring(3.0, 1.0).area, ring(3.0, 1.0).perimeter()), (8, 16));
}

#[test]
fn a_quarter_turn_moves_cells_and_origin_together() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let edges = samples::outline(&mut random, 30.0);
        let before = rasterise(&samples::stencil(&mut random, &edges)).remove(0);
        let after = before.turned();
        let expected = cells(&before, IVec2::ZERO).into_iter().map(|(x, y)| (before.size.y - 1 - y, x));
        assert_eq!(cells(&after, IVec2::ZERO), expected.collect());
        assert_eq!(after, Footprint::from_rows(after.size, after.origin, after.rows.clone()));
        let centre = |footprint: &Footprint| footprint.size.as_vec2() / 2.0 - footprint.origin;
        assert!(centre(&after).distance(centre(&before).perp()) < 1e-4);
        let by_column: Cells = spread_out(&after.columns).map(|(y, x)| (x, y)).collect();
        assert_eq!(by_column, cells(&after, IVec2::ZERO));
    }
}

/// The distance from `point` to the shape that `edges` fill.
fn distance(edges: &[[DVec2; 2]], point: DVec2) -> f64 {
    let (mut nearest, mut winding) = (f64::INFINITY, 0);
    for &[from, to] in edges {
        let (along, offset) = (to - from, point - from);
        let share = (offset.dot(along) / along.length_squared().max(1e-30)).clamp(0.0, 1.0);
        nearest = nearest.min(offset.distance(along * share));
        if (from.y <= point.y) != (to.y <= point.y) && along.perp_dot(offset) * along.y > 0.0 {
            winding += along.y.signum() as i32;
        }
    }
    if winding == 0 { nearest } else { 0.0 }
}

#[test]
fn a_footprint_is_the_cells_within_the_radius() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let edges = samples::outline(&mut random, 14.0);
        let stencil = Stencil { quarters: 1, ..samples::stencil(&mut random, &edges) };
        let footprint = rasterise(&stencil).remove(0);
        let placed = |point: Vec2| (stencil.transform.rotate(point) + footprint.origin).as_dvec2();
        let edges: Vec<_> = edges.iter().map(|edge| edge.map(placed)).collect();
        let (taken, radius) = (cells(&footprint, IVec2::ZERO), f64::from(stencil.radius));
        for (x, y) in (-1..=footprint.size.x).flat_map(|x| (-1..=footprint.size.y).map(move |y| (x, y))) {
            let probes =
                (0..25).map(|probe| IVec2::new(4 * x + probe % 5, 4 * y + probe / 5).as_dvec2() / 4.0);
            let nearest = probes.map(|probe| distance(&edges, probe)).fold(f64::INFINITY, f64::min);
            // No point of a cell is further than 0.18 from a probe.
            let is_right =
                if taken.contains(&(x, y)) { nearest <= radius + 0.18 } else { nearest >= radius - 1e-4 };
            assert!(is_right, "seed {seed}: cell ({x}, {y}) is {nearest} away, with a radius of {radius}");
        }
    }
}
