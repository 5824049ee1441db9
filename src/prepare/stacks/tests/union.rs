use super::*;
use crate::prepare::stacks::union;
use crate::prepare::stacks::union::exact_union;

fn assert_covers(whole: &Outline, outlines: &[Outline]) {
    let bounds = Bounds::of(whole.points.iter().copied());
    let is_covered =
        |point| holds(whole, point) || to_edges(whole, point) <= 1e-8 * bounds.size().max_element();
    assert!(outlines.iter().flat_map(along_edges).all(is_covered));
}

#[test]
fn the_union_holds_what_any_member_holds() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let scale = [1e-6, 1.0, 1e6][seed as usize % 3];
        let member = |_| {
            let centre = nudge(rng, 30.0);
            mapped(&star(rng, 30.0), |point| (point + centre) * scale)
        };
        let outlines: Vec<Outline> = (0..1 + seed % 7).map(member).collect();
        let ((simple, covered), (exact, _)) = (union(outlines.clone()), exact_union(outlines.clone()));
        assert_covers(&simple, &outlines);
        assert!((exact.area() / covered - 1.0).abs() < 1e-9);
        assert!(simple.area() < 1.1 * covered);
        for _ in 0..300 {
            let point = nudge(rng, 60.0 * scale);
            let is_held = outlines.iter().any(|outline| holds(outline, point));
            assert_eq!(holds(&exact, point), is_held);
            assert!(holds(&simple, point) || !is_held);
        }
    }
}

#[test]
fn a_thousand_near_copies_are_as_simple_as_one() {
    let rng = &mut Rng::with_seed(2);
    let shape = star(rng, 100.0);
    for (noise, shift) in [(1e-5, 0.0), (0.3, 0.0), (0.0, 0.5)] {
        let copy = |_| {
            let shift = nudge(rng, shift);
            mapped(&shape, |point| point + shift + nudge(rng, noise))
        };
        let outlines: Vec<Outline> = (0..1000).map(copy).collect();
        let (whole, covered) = union(outlines.clone());
        assert!(whole.points.len() <= shape.points.len() * 3 / 2, "{} points", whole.points.len());
        assert!(whole.area() < 1.01 * covered);
        assert_covers(&whole, &outlines);
    }
}

#[test]
fn equal_copies_give_the_very_outline() {
    let shape = star(&mut Rng::with_seed(5), 100.0);
    assert_eq!(union(vec![shape.clone(); 50]).0, shape);
}

#[test]
fn lines_points_and_needles_stay_covered() {
    let at = DVec2::new;
    let outlines = [
        Outline::from_rings([rectangle([0.0; 2], [10.0; 2]), vec![at(5.0, 5.0), at(40.0, 7.0)]]),
        Outline::from_rings([[at(-9.0, -9.0)]]),
        Outline::from_rings([[at(0.0, 20.0), at(30.0, 20.0), at(30.0, 20.0 + 1e-13)]]),
        Outline::from_rings([[
            at(1.0, 1.0),
            at(9.0, 1.0),
            at(5.0, 5.0),
            at(5.0 + 1e-13, 60.0),
            at(5.0, 5.0 - 1e-13),
        ]]),
    ];
    for members in [&outlines[..], &outlines[1..2], &outlines[1..3]] {
        assert_covers(&union(members.to_vec()).0, members);
    }
    assert!((union(outlines.to_vec()).1 - 100.0).abs() < 1e-6);
    assert_eq!(union(Vec::new()), (Outline::default(), 0.0));
}

#[test]
fn a_thousand_crossing_lines_or_needles_stay_simple() {
    let rng = &mut Rng::with_seed(6);
    let line = vec![DVec2::ZERO, DVec2::new(100.0, 30.0)];
    let spiked =
        [[0.0, 0.0], [50.0, 0.0], [50.0, 25.0], [150.0, 25.0], [50.0, 25.0001], [50.0, 50.0], [0.0, 50.0]];
    for ring in [line, spiked.map(DVec2::from).to_vec()] {
        let shape = Outline::from_rings([ring]);
        let copy = |_| {
            let (turn, shift) = (turn_by(rng.f64() / 5.0), nudge(rng, 0.2));
            mapped(&shape, |point| turn.rotate(point) + shift)
        };
        let outlines: Vec<Outline> = (0..1000).map(copy).collect();
        let (whole, _) = union(outlines.clone());
        assert!(whole.points.len() < 60, "{} points", whole.points.len());
        assert_covers(&whole, &outlines);
    }
}
