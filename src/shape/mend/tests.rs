//! The floor and the sweep against counting cells one by one.

use std::collections::BTreeSet;

use glam::{DVec2, IVec2, Vec2};

use super::sweep::{BARRED, Line, Price, Sweep};
use crate::shape::floor::{Floor, Goal, Probes, WALL};
use crate::shape::grid::footprint::{Footprint, Span};

const SIZE: IVec2 = IVec2::new(40, 30);

/// Rows of one or two spans.
fn ragged(random: &mut fastrand::Rng) -> Footprint {
    let (height, mut rows) = (random.u16(1..7), Vec::new());
    for line in 0..height {
        let start = random.u16(..3);
        let end = start + random.u16(1..4);
        rows.push(Span { line, start, end });
        rows.extend(random.bool().then_some(Span { line, start: end + 2, end: 9 }));
    }
    Footprint::from_rows(IVec2::new(9, height.into()), Vec2::ZERO, rows)
}

fn cells(footprint: &Footprint, at: IVec2) -> BTreeSet<[i32; 2]> {
    let row = |&Span { line, start, end }: &Span| {
        (start..end).map(move |x| (at + IVec2::new(x.into(), line.into())).into())
    };
    footprint.rows.iter().flat_map(row).collect()
}

/// Owner 0 is the walls. The floor has had one more put on it and taken off again.
fn crowded(random: &mut fastrand::Rng) -> (Floor, Vec<BTreeSet<[i32; 2]>>) {
    let mut anywhere = || (ragged(random), IVec2::new(random.i32(-4..SIZE.x), random.i32(-4..SIZE.y)));
    let placed: Vec<_> = (0..24).map(|_| anywhere()).collect();
    let owned: Vec<_> = (0..)
        .zip(&placed)
        .map(|(owner, (it, at))| (if owner == 0 { WALL } else { owner }, it, *at))
        .collect();
    let mut floor = Floor::new(SIZE, &owned[..12]);
    owned[12..].iter().for_each(|&(owner, footprint, at)| _ = floor.put(owner, footprint, at));
    floor.take(owned[23].0, owned[23].1, owned[23].2);
    (floor, placed[..23].iter().map(|(footprint, at)| cells(footprint, *at)).collect())
}

#[test]
fn a_vacancy_is_free_and_is_found_if_there_is_one() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let ((floor, taken), footprint) = (crowded(&mut random), ragged(&mut random));
        let is_free = |at: IVec2| taken.iter().all(|other| other.is_disjoint(&cells(&footprint, at)));
        let (first, last) = (IVec2::new(random.i32(0..20), 8), SIZE - footprint.size);
        let any = (first.y..=last.y).any(|y| (first.x..=last.x).any(|x| is_free(IVec2::new(x, y))));
        let probes = Probes::of(&footprint);
        let found = floor.vacancy(&probes, IVec2::new(20, 15), [first, IVec2::MAX], &mut 0);
        assert_eq!(found.is_some(), any);
        assert!(found.is_none_or(|at| is_free(at) && at.clamp(first, last) == at));

        let goal = Goal { at: DVec2::new(random.f64() * 50.0 - 5.0, 7.25), weights: DVec2::new(0.5, 2.0) };
        let free =
            (0..=last.y).flat_map(|y| (0..=last.x).map(move |x| IVec2::new(x, y))).filter(|&at| is_free(at));
        let least =
            free.map(|at| ((at.as_dvec2() - goal.at) * goal.weights).length_squared()).reduce(f64::min);
        assert_eq!(
            floor
                .nearest(&probes, (goal, f64::INFINITY), [IVec2::ZERO, IVec2::MAX], |_| true, &mut 0)
                .map(|(distance, _)| distance),
            least
        );
    }
}

#[test]
fn a_sweep_finds_the_cheapest_place_on_its_line() {
    let (mut random, mut sweep) = (fastrand::Rng::with_seed(2), Sweep::new(24));
    let price = |owner: u32| Price { fee: 10 * i64::from(owner), rate: i64::from(owner % 3) };
    for _ in 0..200 {
        let ((floor, taken), footprint) = (crowded(&mut random), ragged(&mut random));
        let cost = |at: IVec2| {
            let own = cells(&footprint, at);
            let shared = taken.iter().map(|other| other.intersection(&own).count() as u32);
            let each = |(owner, cells)| if owner == 0 { BARRED } else { price(owner).of(cells) };
            (0..).zip(shared).filter(|&(_, cells)| cells > 0).map(each).sum::<i64>()
        };
        let (last, axis, reach) = (SIZE - footprint.size, random.usize(..2), random.i32(1..12));
        let through = IVec2::new(random.i32(0..=last.x), random.i32(0..=last.y));
        let places =
            (-reach..=reach).map(|step| (through + IVec2::AXES[axis] * step).clamp(IVec2::ZERO, last));
        let expected = places.map(|at| (cost(at), at)).min_by_key(|&(cost, _)| cost);
        assert_eq!(
            Some(sweep.cheapest(&floor, &footprint, Line { through, axis, reach, stride: 1 }, price)),
            expected
        );
    }
}
