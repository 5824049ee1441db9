use super::*;
use crate::geometry::degrees_of;
use crate::prepare::stacks::similar;
use crate::problem::{Placement, Turns};

fn posed(outline: &Outline, degrees: f64, mirrored: bool) -> Outline {
    let placement = Placement { turn: turn_by(degrees), offset: DVec2::ZERO, mirrored };
    let moved = mapped(outline, |point| placement.apply(1.0, point));
    Outline::from_rings(moved.rings().map(|ring| if mirrored { hole(ring.to_vec()) } else { ring.to_vec() }))
}

/// The same shape with a point in the middle of each edge.
fn subdivided(outline: &Outline) -> Outline {
    Outline::from_rings(outline.rings().map(|ring| {
        (0..ring.len())
            .flat_map(|at| [ring[at], ring[at].midpoint(ring[(at + 1) % ring.len()])])
            .collect::<Vec<_>>()
    }))
}

fn members(pieces: &[Piece], turns: Turns, flips: bool, tolerance: f64) -> Vec<Vec<usize>> {
    let stacks = similar(pieces, &vec![0; pieces.len()], turns, flips, tolerance, Default::default());
    for stack in &stacks {
        for &(member, placement) in stack {
            let laid = mapped(&pieces[member].outline, |point| placement.apply(1.0, point));
            let reach = tolerance.max(1e-4) * pieces[member].area.sqrt();
            assert!(unlikeness(&laid, &pieces[stack[0].0].outline) <= reach);
            assert!(turns.allows(degrees_of(placement.turn).rem_euclid(360.0)) || turns == Turns::Free);
            assert!(flips || !placement.mirrored);
            assert!(!pieces[member].locked || (placement.turn == DVec2::X && !placement.mirrored));
        }
    }
    stacks.iter().map(|stack| stack.iter().map(|&(member, _)| member).collect()).collect()
}

#[test]
fn copies_are_found_in_every_allowed_pose() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let turns = [360.0, 180.0, 90.0, 15.0]
            .map(Turns::Step)
            .get(seed as usize % 5)
            .copied()
            .unwrap_or(Turns::Free);
        let (flips, noise) = (rng.bool(), if rng.bool() { 0.1 } else { 0.0 });
        let shapes: Vec<Outline> = (0..5).map(|_| star(rng, 50.0)).collect();
        let copy = |index: usize| {
            let shape = posed(&shapes[index % 5], turns.nearest(360.0 * rng.f64()), flips && rng.bool());
            let shape = if rng.bool() { subdivided(&shape) } else { shape };
            piece(&mapped(&shape, |point| point + nudge(rng, noise))).0
        };
        let pieces: Vec<Piece> = (0..20).map(copy).collect();
        let expected: Vec<Vec<usize>> = (0..5).map(|first| (first..20).step_by(5).collect()).collect();
        assert_eq!(members(&pieces, turns, flips, noise / 5.0), expected, "seed {seed}");
    }
}

#[test]
fn other_poses_sizes_and_classes_are_left() {
    let shape = star(&mut Rng::with_seed(3), 50.0);
    let larger = mapped(&shape, |point| point * 1.1);
    let outlines = [
        &shape,
        &posed(&shape, 90.0, false),
        &posed(&shape, 0.0, true),
        &posed(&shape, 50.0, false),
        &larger,
    ];
    let pieces = outlines.map(|outline| piece(outline).0);
    assert!(members(&pieces, Turns::Step(180.0), false, 0.02).is_empty());
    assert!(members(&pieces, Turns::Step(50.0), false, 0.02).is_empty());
    assert_eq!(members(&pieces, Turns::Step(90.0), false, 0.02), [[0, 1]]);
    assert_eq!(members(&pieces, Turns::Step(90.0), true, 0.02), [[0, 1, 2]]);
    assert_eq!(members(&pieces, Turns::Free, false, 0.02), [[0, 1, 3]]);
    assert_eq!(members(&pieces, Turns::Free, false, 0.15), [[0, 1, 3, 4]]);
    assert!(similar(&pieces, &[0, 1, 2, 3, 0], Turns::Free, true, 0.02, Default::default()).is_empty());
}

#[test]
fn others_turn_to_a_locked_piece() {
    let shape = star(&mut Rng::with_seed(4), 50.0);
    let mut pieces = [0.0, 90.0, 180.0, 90.0].map(|degrees| piece(&posed(&shape, degrees, false)).0);
    pieces[1..].iter_mut().for_each(|piece| piece.locked = true);
    assert_eq!(members(&pieces, Turns::Free, true, 0.02), [[1, 0, 3]]);
}

#[test]
fn a_nearly_round_copy_lands_exactly() {
    let corner = |at: u32| turn_by(f64::from(at) * 3.6) * if at == 7 { 49.7 } else { 50.0 };
    let disc = Outline::from_rings([(0..100).map(corner)]);
    let pieces = [piece(&disc).0, piece(&posed(&disc, 123.4, false)).0];
    let (_, placement) = similar(&pieces, &[0, 0], Turns::Free, false, 0.02, Default::default())[0][1];
    assert!((degrees_of(placement.turn) + 123.4).abs() < 1e-6);
}

#[test]
fn thin_strips_must_agree_in_width() {
    let pieces =
        [3.0, 4.5, 3.05].map(|width| piece(&Outline::from_rings([rectangle([0.0; 2], [1000.0, width])])).0);
    assert_eq!(members(&pieces, Turns::Step(90.0), false, 0.02), [[0, 2]]);
}
