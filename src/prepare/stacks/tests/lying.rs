use glam::IVec2;

use super::*;
use crate::geometry::sets::Sets;
use crate::prepare::stacks::{Lying, lying, size_of};

const TILE: DVec2 = DVec2::new(2048.0, 1024.0);

fn find(
    outlines: &[Outline],
    overlapping: bool,
    change: impl Fn(usize, &mut Lying),
) -> Vec<Vec<(usize, IVec2)>> {
    let pieces: Vec<_> = outlines.iter().map(piece).collect();
    let mut islands: Vec<_> = pieces
        .iter()
        .map(|(piece, centre)| Lying { piece, centre_px: *centre, class: 0, tiled: false })
        .collect();
    islands.iter_mut().enumerate().for_each(|(index, island)| change(index, island));
    lying(&islands, TILE, overlapping)
}

fn members(outlines: &[Outline], overlapping: bool) -> Vec<Vec<usize>> {
    let stacks = find(outlines, overlapping, |_, _| ());
    stacks.iter().map(|stack| stack.iter().map(|&(island, _)| island).collect()).collect()
}

fn block(min: [f64; 2], max: [f64; 2]) -> Outline {
    Outline::from_rings([rectangle(min, max)])
}

fn stored(outline: &Outline, tiles: IVec2) -> Outline {
    mapped(outline, |point| (point / TILE + tiles.as_dvec2()).as_vec2().as_dvec2() * TILE)
}

#[test]
fn matches_are_those_of_comparing_each_with_each() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let mut outlines = Vec::new();
        for _ in 0..6 {
            let (radius, centre) = (5.0 + 60.0 * rng.f64(), 500.0 + nudge(rng, 1.0));
            let shape = star(rng, radius);
            outlines.extend((0..5).map(|_| mapped(&shape, |point| point + centre + nudge(rng, 0.22))));
        }
        rng.shuffle(&mut outlines);
        let size = |island: usize| size_of(&piece(&outlines[island]).0.hull, outlines[island].area());
        let mut left: Vec<usize> = (0..outlines.len()).collect();
        let mut expected = Vec::new();
        while let Some(&first) = left.first() {
            let reach = |other| (0.03 * size(first).min(size(other))).min(0.5);
            let stack: Vec<usize>;
            (stack, left) = left
                .iter()
                .partition(|&&other| unlikeness(&outlines[first], &outlines[other]) <= reach(other));
            expected.extend((stack.len() > 1).then_some(stack));
        }
        assert!(!expected.is_empty());
        assert_eq!(members(&outlines, false), expected, "seed {seed}");
    }
}

#[test]
fn overlaps_are_those_of_comparing_cells() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let turn = turn_by(if seed % 2 == 0 { 0.0 } else { 360.0 * rng.f64() });
        let frames: Vec<Outline> = (0..14)
            .map(|_| {
                let min = [(); 2].map(|()| f64::from(rng.u8(0..20)));
                let max = min.map(|side| side + f64::from(rng.u8(1..8)));
                let inner = (min.map(|side| side + 1.0), max.map(|side| side - 1.0));
                let has_hole = inner.0[0] < inner.1[0] && inner.0[1] < inner.1[1];
                Outline::from_rings(
                    [rectangle(min, max)]
                        .into_iter()
                        .chain(has_hole.then(|| hole(rectangle(inner.0, inner.1)))),
                )
            })
            .collect();
        let mut sets = Sets::new(frames.len());
        for cell in 0..28 * 28 {
            let point = DVec2::new(f64::from(cell % 28), f64::from(cell / 28)) + 0.5;
            let holders: Vec<u32> = (0..14).filter(|&frame| holds(&frames[frame as usize], point)).collect();
            holders.windows(2).for_each(|pair| sets.join(pair[0], pair[1]));
        }
        let roots = sets.into_roots();
        let expected = (0..14).map(|root| (0..14).filter(|&frame| roots[frame] == root).collect::<Vec<_>>());
        let place = |frame| stored(&mapped(frame, |point| turn.rotate(point) * 9.7 + 500.0), IVec2::ZERO);
        let found = members(&frames.iter().map(place).collect::<Vec<_>>(), true);
        assert_eq!(found, expected.filter(|stack| stack.len() > 1).collect::<Vec<_>>(), "seed {seed}");
    }
}

#[test]
fn half_a_texel_is_the_limit() {
    let at = |x: f64| block([100.0 + x, 100.0], [300.0 + x, 200.0]);
    assert_eq!(members(&[at(0.0), at(0.49), at(0.51), at(0.95)], false), [[0, 1], [2, 3]]);
}

#[test]
fn a_hole_tells_shapes_apart_and_a_slit_or_a_fold_does_not() {
    let with = |ring| Outline::from_rings([rectangle([0.0; 2], [100.0; 2]), ring]);
    let outlines = [
        block([0.0; 2], [100.0; 2]),
        with(hole(rectangle([40.0; 2], [43.0; 2]))),
        with(hole(rectangle([20.0, 50.0], [80.0, 50.001]))),
        with(rectangle([20.0, 50.0], [80.0, 50.1])),
    ];
    assert_eq!(members(&outlines, false), [[0, 2, 3]]);
}

#[test]
fn whole_tiles_are_kept_through_rounding_and_at_a_tiles_edge() {
    let rng = &mut Rng::with_seed(1);
    for (radius, centre) in [(80.0, 300.0), (80.0, 0.0), (0.002, 7.0)] {
        let shape = mapped(&piece(&star(rng, radius)).0.outline, |point| point + centre);
        let tiles = [IVec2::new(3, 0), IVec2::ZERO, IVec2::new(1, 0), IVec2::new(-20, 7)];
        let outlines = tiles.map(|tiles| stored(&shape, tiles));
        for overlapping in [false, true] {
            let [stack] = &find(&outlines, overlapping, |_, _| ())[..] else { panic!("not one stack") };
            assert_eq!(stack.len(), 4);
            assert!(stack.iter().all(|&(island, away)| away == tiles[island] - tiles[stack[0].0]));
            assert!(centre == 0.0 || stack[0].0 == 1);
        }
    }
}

#[test]
fn classes_and_udim_tiles_do_not_mix() {
    let shape = block([10.0; 2], [90.0; 2]);
    let outlines = [IVec2::ZERO, IVec2::X, IVec2::ZERO].map(|tiles| stored(&shape, tiles));
    for overlapping in [false, true] {
        let tiled = find(&outlines, overlapping, |index, island| island.tiled = index == 1);
        assert_eq!(tiled, [[(0, IVec2::ZERO), (2, IVec2::ZERO)]]);
        let classed = find(&outlines, overlapping, |index, island| island.class = u32::from(index == 2));
        assert_eq!(classed, [[(0, IVec2::ZERO), (1, IVec2::X)]]);
    }
}

#[test]
fn an_island_that_overlaps_an_offset_copy_is_offset_with_it() {
    let (shape, other) = (block([10.0; 2], [90.0; 2]), block([50.0; 2], [200.0; 2]));
    let outlines = [stored(&other, IVec2::X), stored(&shape, IVec2::X), shape];
    assert_eq!(find(&outlines, true, |_, _| ()), [[(2, IVec2::ZERO), (0, IVec2::X), (1, IVec2::X)]]);
}

#[test]
fn a_tiny_layout_has_the_stacks_of_a_large_one() {
    let strip = |row: u32| block([0.0, f64::from(row) * 3.0], [1000.0, f64::from(row + 1) * 3.0]);
    let line = Outline::from_rings([[DVec2::ZERO, DVec2::new(-50.0, -9.0)]]);
    let point = Outline::from_rings([[DVec2::NEG_ONE]]);
    let outlines = [strip(0), strip(1), strip(2), strip(1), line.clone(), line, point.clone(), point];
    for (scale, overlapping) in [(1.0, false), (1e-4, false), (1e-4, true)] {
        let scaled = outlines.each_ref().map(|outline| mapped(outline, |point| point * scale));
        assert_eq!(members(&scaled, overlapping), [[1, 3], [4, 5], [6, 7]]);
    }
}
