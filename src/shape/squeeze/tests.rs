use glam::DVec2;

use super::*;
use crate::geometry::{Outline, turn_by};
use crate::problem::{Piece, Placement};
use crate::random::Random;
use crate::verify::keeps_margins;

const FRAME: Frame = Frame { size: DVec2::splat(200.0), margin: 4.0, border: 2.0 };

fn corners(width: f64, height: f64) -> Vec<DVec2> {
    [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
        .map(|(x, y)| DVec2::new(x * width, y * height))
        .to_vec()
}

fn rectangle(width: f64, height: f64) -> Piece {
    Piece::new(Outline::from_rings([corners(width, height)]), width * height)
}

fn at(x: f64, y: f64, degrees: f64) -> Placement {
    Placement::new(turn_by(degrees), DVec2::new(x, y))
}

fn squeezed(pieces: &[Piece], frame: &Frame, placements: Vec<Placement>, may_turn: bool) -> Partial {
    let plan = Squeeze { cushion: 1.0, soft_steps: 200, may_turn };
    squeeze(
        &Bodies::new(pieces.iter(), frame, 1.0),
        frame,
        Layout { scale: 1.0, placements },
        plan,
        Stop::default(),
    )
    .unwrap()
}

#[test]
fn four_loose_squares_grow_to_the_exact_grid() {
    for (may_turn, degrees) in [(false, 0.0), (true, 3.0)] {
        let start = vec![
            at(50.0, 50.0, degrees),
            at(145.0, 52.0, 0.0),
            at(55.0, 150.0, 0.0),
            at(150.0, 148.0, -degrees),
        ];
        let side = 80.0 * squeezed(&vec![rectangle(80.0, 80.0); 4], &FRAME, start, may_turn).scale;
        assert!((95.95..=96.0).contains(&side), "{side}");
    }
}

#[test]
fn pieces_turn_only_if_they_may() {
    let grown = |may_turn| squeezed(&[rectangle(180.0, 4.0)], &FRAME, vec![at(100.0, 100.0, 10.0)], may_turn);
    assert_eq!(grown(false).placements[0].unwrap().turn, turn_by(10.0));
    assert!(grown(true).scale > 1.3 * grown(false).scale);
}

#[test]
fn a_piece_wedged_in_a_hole_is_left_out() {
    let hole = corners(50.0, 50.0).into_iter().rev().collect();
    let ring = Piece::new(Outline::from_rings([corners(196.0, 196.0), hole]), 196.0 * 196.0 - 2500.0);
    let layout = squeezed(&[ring, rectangle(43.0, 43.0)], &FRAME, vec![at(100.0, 100.0, 0.0); 2], false);
    assert_eq!(layout.loose().collect::<Vec<_>>(), [1]);
}

#[test]
fn thin_pieces_never_pass_through_each_other() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let frame = Frame { margin: [0.001, 1.0][seed as usize % 2], ..FRAME };
        let pieces: Vec<Piece> = (0..36)
            .map(|_| rectangle(10.0 + 18.0 * random.unit(), 6.0 * random.unit() * random.unit()))
            .collect();
        let slot = |index: u32| {
            at(
                f64::from(20 + index % 6 * 32),
                f64::from(20 + index / 6 * 32),
                90.0 * f64::from(random.below(2)),
            )
        };
        let layout = squeezed(&pieces, &frame, (0..36).map(slot).collect(), seed % 4 < 2).whole().unwrap();
        assert!(layout.scale > 1.05 && keeps_margins(&pieces, &[], &frame, &layout), "seed {seed}");
    }
}
