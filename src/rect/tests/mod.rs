mod golden;
mod plain;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Size, SpritePacker, area, pack_strip};
use crate::limits::BOX_SIDE;
use crate::options::StripMethod::{self, AdSas, Best, Ffdh, Nfdh, Sas, Skyline, Sleator, Split};
use crate::random::Random;

const ALL_METHODS: [StripMethod; 8] = [Nfdh, Ffdh, Sleator, Split, Sas, AdSas, Skyline, Best];

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Small sides give many ties, and the largest would show an overflow.
fn strips(most: usize) -> impl Strategy<Value = (u32, Vec<Size>)> {
    let side = || prop_oneof![1..20_u32, 20..300_u32, Just(BOX_SIDE)];
    (side(), side(), 1..8_u32).prop_flat_map(move |(width, tallest, across)| {
        (Just(width), prop::collection::vec([1..=width.div_ceil(across), 1..=tallest], 0..most))
    })
}

/// Cuts a rectangle into about `count` boxes, so that the least height is known.
fn cutting(whole: Size, count: usize, random: &mut Random) -> Vec<Size> {
    let mut sizes = vec![whole];
    for _ in 1..count {
        let index = (0..sizes.len()).max_by_key(|&index| area(sizes[index])).unwrap();
        let (mut part, side) = (sizes[index], random.below(2) as usize);
        if part[side] > 1 {
            part[side] = 1 + random.below(part[side] - 1);
            sizes[index][side] -= part[side];
            sizes.push(part);
        }
    }
    sizes
}

fn assert_apart(boxes: &[([u64; 2], Size)], limit: [u64; 2]) {
    let end = |(at, size): &([u64; 2], Size), side: usize| at[side] + u64::from(size[side]);
    for (index, a) in boxes.iter().enumerate() {
        assert!((0..2).all(|side| end(a, side) <= limit[side]), "{a:?} is outside");
        for b in &boxes[..index] {
            assert!(
                (0..2).any(|side| end(a, side) <= b.0[side] || end(b, side) <= a.0[side]),
                "{a:?} overlaps {b:?}"
            );
        }
    }
}

fn valid_height(sizes: &[Size], width: u32, method: StripMethod) -> u128 {
    let packing = pack_strip(sizes, width, method).unwrap();
    assert_eq!(packing.positions.len(), sizes.len());
    let boxes: Vec<_> = packing.positions.into_iter().zip(sizes.iter().copied()).collect();
    assert_apart(&boxes, [width.into(), packing.height]);
    assert_eq!(packing.height, boxes.iter().map(|(at, size)| at[1] + u64::from(size[1])).max().unwrap_or(0));
    packing.height.into()
}

fn heights(sizes: &[Size]) -> impl Iterator<Item = u128> {
    sizes.iter().map(|size| size[1].into())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn quick_forms_match_the_definitions((width, sizes) in strips(150)) {
        for method in StripMethod::CLASSIC {
            prop_assert_eq!(method.pack(&sizes, width).positions, plain::pack(&sizes, width, method), "{:?}", method);
        }
    }

    #[test]
    fn packings_are_valid_and_within_their_bounds((width, sizes) in strips(80)) {
        let height = |method| valid_height(&sizes, width, method);
        let (wide, tallest) = (u128::from(width), heights(&sizes).max().unwrap_or(0));
        let total: u128 = sizes.iter().map(|&size| area(size)).sum();
        for method in [Nfdh, Split] {
            prop_assert!(height(method) * wide <= 2 * total + tallest * wide);
        }
        prop_assert!(height(Ffdh) <= height(Nfdh));
        let stacked: u128 = sizes.iter().filter(|size| size[0] > width / 2).map(|size| u128::from(size[1])).sum();
        prop_assert!(height(Sleator) <= stacked + tallest || 2 * height(Sleator) * wide <= 4 * total + tallest * wide);
        for method in [Sas, AdSas, Skyline] {
            prop_assert!(height(method) <= heights(&sizes).sum());
        }
    }

    #[test]
    fn ffdh_is_within_its_bound_of_the_optimum(whole in [1..200_u32, 1..2000_u32], count in 1..80_usize, seed: u64) {
        let sizes = cutting(whole, count, &mut Random::new(seed));
        let bound = 17 * u128::from(whole[1]) + 10 * heights(&sizes).max().unwrap();
        prop_assert!(10 * valid_height(&sizes, whole[0], Ffdh) <= bound);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn best_is_valid_and_never_taller((width, sizes) in strips(60)) {
        let best = valid_height(&sizes, width, Best);
        for method in StripMethod::CLASSIC.into_iter().chain([Skyline]) {
            prop_assert!(best <= valid_height(&sizes, width, method));
        }
    }

    /// There are enough sprites for the free list to grow three levels.
    #[test]
    fn sprites_match_the_definition_and_tile_the_atlas(
        atlas in [1..1500_u32, 1..1500_u32],
        sizes in prop::collection::vec([1..40_u32, 1..40_u32], 2000),
    ) {
        let mut packer = SpritePacker::new(atlas[0], atlas[1]).unwrap();
        let mut free = vec![[0, 0, atlas[0], atlas[1]]];
        let mut boxes = Vec::new();
        for size in sizes {
            let found = packer.alloc(size[0], size[1]).unwrap();
            prop_assert_eq!(found, plain::alloc_sprite(&mut free, size));
            boxes.extend(found.map(|at| (at.map(u64::from), size)));
        }
        prop_assert_eq!(&packer.free_regions(), &free);
        boxes.extend(free.iter().map(|&[x, y, width, height]| ([x.into(), y.into()], [width, height])));
        assert_apart(&boxes, atlas.map(u64::from));
        prop_assert_eq!(boxes.iter().map(|(_, size)| area(*size)).sum::<u128>(), area(atlas));
    }
}

#[test]
fn best_repeats_itself_and_nearly_mends_a_cutting() {
    let sizes = cutting([100, 100], 30, &mut Random::new(5));
    let packing = Best.pack(&sizes, 100);
    assert!(packing.height <= 103 && packing.height < Skyline.pack(&sizes, 100).height);
    assert_eq!(packing, Best.pack(&sizes, 100));
}
