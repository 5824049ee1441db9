use glam::DVec2;

use super::inside::{Probe, first_holder};
use super::*;
use crate::geometry::{Outline, QUARTER_TURNS, turn_by};
use crate::problem::Placement;
use crate::random::Random;

const FRAME: Frame = Frame { size: DVec2::splat(100.0), margin: 4.0, border: 2.0 };

fn shapes_of(all: &[Vec<Vec<DVec2>>]) -> Shapes {
    let mut shapes = Shapes::default();
    all.iter().for_each(|rings| shapes.push(rings.iter().cloned()));
    shapes
}

fn rectangle(x: f64, y: f64, width: f64, height: f64) -> Vec<DVec2> {
    [(x, y), (x + width, y), (x + width, y + height), (x, y + height)].map(DVec2::from).into()
}

/// Stars, lines and points, from specks to a few that span many others.
fn scatter(seed: u64, count: usize, side: f64) -> Shapes {
    let mut random = Random::new(seed);
    let star = |_| {
        let centre = DVec2::new(random.unit(), random.unit()) * side;
        let radius = 0.02 / (random.unit() + 0.002);
        let (points, phase) = (1 + random.below(14), 360.0 * random.unit());
        let tip = |at: u32| turn_by(phase + f64::from(360 * at / points)) * radius * (0.3 + random.unit());
        vec![(0..points).map(tip).map(|tip| centre + tip).collect()]
    };
    shapes_of(&(0..count).map(star).collect::<Vec<_>>())
}

fn naive_distance([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> f64 {
    let meeting = DVec2::new((c - a).perp_dot(d - c), (c - a).perp_dot(b - a)) / (b - a).perp_dot(d - c);
    if meeting.cmpge(DVec2::ZERO).all() && meeting.cmple(DVec2::ONE).all() {
        return 0.0;
    }
    let to_edge = |point: DVec2, from: DVec2, to: DVec2| {
        let beside = (point - from).dot(to - from) > 0.0 && (point - to).dot(from - to) > 0.0;
        let to_line = (to - from).normalize_or_zero().perp_dot(point - from).abs();
        if beside { to_line } else { point.distance(from).min(point.distance(to)) }
    };
    to_edge(a, c, d).min(to_edge(b, c, d)).min(to_edge(c, a, b)).min(to_edge(d, a, b))
}

fn naive_gap(shapes: &Shapes) -> f64 {
    let edges: Vec<_> =
        (0..shapes.count()).flat_map(|shape| shapes.edges(shape).map(move |edge| (shape, edge))).collect();
    let pairs =
        edges.iter().flat_map(|a| edges.iter().take_while(move |b| b.0 < a.0).map(move |b| (a.1, b.1)));
    pairs.map(|(a, b)| naive_distance(a, b)).fold(f64::INFINITY, f64::min)
}

/// By the angles that the edges sweep around the point.
fn naive_holds(shapes: &Shapes, shape: usize, point: DVec2) -> bool {
    shapes.edges(shape).map(|[from, to]| (from - point).angle_to(to - point)).sum::<f64>().abs() > 3.0
}

#[test]
fn the_least_gap_matches_a_search_of_all_pairs() {
    let mut apart = 0;
    for seed in 0..200 {
        let count = if seed % 50 == 0 { 600 } else { 2 + seed as usize % 40 };
        let shapes = scatter(seed, count, count as f64 / if seed % 2 == 0 { 1.0 } else { 8.0 });
        let edges = Edges::of(&shapes);
        let (found, expected) = (least_gap(&edges, f64::INFINITY).unwrap().distance, naive_gap(&shapes));
        assert!((found - expected).abs() < 1e-9, "seed {seed}: {found} for {expected}");
        assert!(least_gap(&edges, 0.999 * expected).is_none());
        apart += usize::from(expected > 0.0);
    }
    assert!((50..190).contains(&apart), "{apart} cases were apart, so one outcome is hardly tried");
}

#[test]
fn containment_matches_a_search_of_all_pairs() {
    let mut held = 0;
    for seed in 0..200 {
        let shapes = scatter(seed, 2 + seed as usize % 80, 20.0);
        let all = 0..shapes.count();
        let point = |shape: usize| shapes.edges(shape).next().unwrap()[0];
        let holds = |shape: usize, other: usize| shape != other && naive_holds(&shapes, shape, point(other));
        let probes = all.clone().map(|shape| Probe { point: point(shape), shape }).collect();
        let found = first_holder(&shapes, probes, usize::MAX);
        let expected = all.clone().find(|&shape| all.clone().any(|other| holds(shape, other)));
        assert_eq!(found.map(|[holder, _]| holder), expected, "seed {seed}");
        assert!(found.is_none_or(|[holder, other]| holds(holder, other)));
        held += usize::from(found.is_some());
    }
    assert!((20..180).contains(&held), "{held} cases held a shape, so one outcome is hardly tried");
}

/// Rings around a few centres, on whole numbers, so that corners are often level. Some are holes.
#[test]
fn one_test_for_each_ring_finds_what_all_pairs_do() {
    let mut held = 0;
    for seed in 0..400 {
        let (mut random, mut all) = (Random::new(seed), vec![Vec::new(); 6]);
        for centre in [DVec2::ZERO, DVec2::X * 50.0, DVec2::Y * 50.0] {
            let mut radii = (1..=2 * (1 + random.below(4))).rev().map(|step| f64::from(2 * step));
            while let Some([outer, inner]) = radii.next().zip(radii.next()).map(<[f64; 2]>::from) {
                let ring = |radius: f64| QUARTER_TURNS.map(|turn| centre + turn * radius);
                let shape = &mut all[random.below(6) as usize];
                shape.push(ring(outer).into());
                shape.extend((random.below(6) > 0).then(|| ring(inner).into_iter().rev().collect()));
            }
        }
        all.retain(|rings| !rings.is_empty());
        let shapes = shapes_of(&all);
        let holds = |a: usize, b: usize| a != b && all[b].iter().any(|ring| naive_holds(&shapes, a, ring[0]));
        let found = any_holder(&shapes, &Edges::of(&shapes));
        assert_eq!(
            found.is_some(),
            (0..all.len()).any(|a| (0..all.len()).any(|b| holds(a, b))),
            "seed {seed}"
        );
        assert!(found.is_none_or(|[holder, other]| holds(holder, other)));
        held += usize::from(found.is_some());
    }
    assert!((50..350).contains(&held), "{held} cases held a shape, so one outcome is hardly tried");
}

#[test]
fn a_shape_may_lie_in_a_hole_but_not_in_the_solid() {
    let outer = rectangle(10.0, 10.0, 80.0, 80.0);
    let hole = rectangle(30.0, 30.0, 40.0, 40.0).into_iter().rev().collect();
    let small = vec![rectangle(35.0, 40.0, 10.0, 10.0)];
    assert_eq!(check(&shapes_of(&[vec![outer.clone(), hole], small.clone()]), &FRAME), Ok(Some(5.0)));
    assert_eq!(check(&shapes_of(&[vec![outer], small]), &FRAME), Err(Fault::Inside([0, 1])));
}

#[test]
fn a_fold_is_solid() {
    let twice = vec![rectangle(10.0, 10.0, 80.0, 80.0), rectangle(20.0, 20.0, 60.0, 60.0)];
    let point = vec![vec![DVec2::splat(50.0)]];
    assert_eq!(check(&shapes_of(&[twice, point]), &FRAME), Err(Fault::Inside([0, 1])));
}

#[test]
fn the_margin_and_border_are_exact() {
    let pair = |x, gap| shapes_of(&[x, x + 10.0 + gap].map(|x| vec![rectangle(x, 2.0, 10.0, 96.0)]));
    assert_eq!(check(&pair(2.0, 4.0), &FRAME), Ok(Some(4.0)));
    assert!(matches!(check(&pair(2.0, 3.9999), &FRAME), Err(Fault::Margin(..))));
    assert_eq!(check(&pair(1.9999, 5.0), &FRAME), Err(Fault::Border(0)));
    assert_eq!(check(&pair(73.0001, 5.0), &FRAME), Err(Fault::Border(1)));
}

#[test]
fn at_margin_zero_an_input_may_touch_but_not_overlap() {
    let frame = Frame { margin: 0.0, ..FRAME };
    let pair = |x| shapes_of(&[10.0, x].map(|x| vec![rectangle(x, 10.0, 10.0, 10.0)]));
    assert!(passes(&pair(20.0), &frame, 1e-4));
    assert!(check(&pair(20.0), &frame).is_err());
    for x in [19.99, 12.0, 10.0] {
        assert!(!passes(&pair(x), &frame, 1e-4), "at {x}");
    }
}

#[test]
fn a_proposed_layout_is_judged_at_its_scale_and_turns() {
    let pieces = vec![Piece::new(Outline::from_rings([rectangle(-5.0, -1.0, 10.0, 2.0)]), 20.0); 2];
    let keeps = |scale: f64, turn: DVec2, step: f64| {
        let placements = [20.1, 20.1 + step].map(|x| Placement::new(turn, DVec2::new(x, 50.0))).into();
        keeps_margins(&pieces, &[], &FRAME, &Layout { scale, placements })
    };
    assert!(keeps(1.1, DVec2::X, 15.0));
    assert!(!keeps(1.1, DVec2::X, 14.999));
    assert!(keeps(3.0, DVec2::Y, 10.0));
    assert!(!keeps(9.7, DVec2::Y, 30.0));
}
