//! Small cases with known answers.

use super::ALL_METHODS;
use crate::limits::{BOX_SIDE, BOXES};
use crate::options::StripMethod::{self, AdSas, Ffdh, Nfdh, Sas, Sleator, Split};
use crate::rect::{Size, SpritePacker, pack_strip};

fn pairs(text: &str) -> Vec<Size> {
    let pair =
        |word: &str| word.split_once(['x', ',']).map(<[&str; 2]>::from).unwrap().map(|n| n.parse().unwrap());
    text.split(' ').map(pair).collect()
}

fn check(width: u32, sizes: &str, answers: &[(StripMethod, u64, &str)]) {
    for &(method, height, positions) in answers {
        let packing = pack_strip(&pairs(sizes), width, method).unwrap();
        let positions: Vec<_> = pairs(positions).into_iter().map(|at| at.map(u64::from)).collect();
        assert_eq!((packing.height, packing.positions), (height, positions), "{method:?}");
    }
}

#[test]
fn mixed_boxes() {
    let answers = [
        (Nfdh, 20, "0,0 0,12 0,7 4,17 4,12 1,0 7,17 0,17 4,0"),
        (Ffdh, 16, "0,0 6,0 0,7 7,7 0,12 1,0 9,12 5,12 4,0"),
        (Sleator, 18, "0,5 6,5 0,0 0,15 5,11 1,5 3,15 0,12 4,5"),
        (Split, 19, "3,12 5,5 0,0 0,12 0,5 5,10 4,12 0,9 8,10"),
        (Sas, 24, "0,0 0,19 1,0 2,16 3,7 0,7 4,19 2,13 0,13"),
        (AdSas, 21, "0,0 0,13 1,0 0,18 3,7 0,7 8,13 4,13 8,7"),
    ];
    check(10, "1x7 4x5 7x5 3x3 5x4 3x6 1x3 4x3 2x6", &answers);
}

#[test]
fn odd_width_ties_and_steps() {
    let answers = [
        (Nfdh, 22, "0,0 7,15 7,18 3,18 5,21 5,18 0,18 0,12 0,15 0,21 6,18 0,6"),
        (Ffdh, 19, "0,0 0,15 0,18 8,15 10,15 12,0 5,15 0,12 5,6 5,18 12,6 0,6"),
        (Sleator, 19, "0,0 5,12 0,18 6,15 11,18 8,15 10,12 0,6 0,9 6,18 9,15 0,12"),
        (Split, 19, "0,3 0,12 0,15 3,16 12,15 5,16 0,16 0,0 0,9 7,15 6,16 7,9"),
        (Sas, 21, "0,9 5,3 0,15 10,3 0,20 12,9 0,17 0,6 5,0 0,16 12,12 0,0"),
        (AdSas, 19, "0,9 5,3 0,15 10,3 12,0 12,9 0,16 0,6 5,0 5,15 12,12 0,0"),
    ];
    check(13, "12x6 5x3 5x1 2x3 1x1 1x3 3x3 13x3 7x3 5x1 1x3 5x6", &answers);
}

#[test]
fn narrow_boxes_go_on_the_last_stack() {
    check(10, "2x9 5x2 3x4", &[(Sas, 9, "0,0 2,0 2,2"), (AdSas, 9, "0,0 2,0 2,2")]);
}

#[test]
fn only_sas_stacks_equal_squares() {
    for method in StripMethod::CLASSIC {
        let expected: Vec<_> =
            (0..10).map(|i| if method == Sas { [0, 10 * i] } else { [10 * i, 0] }).collect();
        assert_eq!(pack_strip(&[[10, 10]; 10], 100, method).unwrap().positions, expected, "{method:?}");
    }
}

#[test]
fn known_bad_cases() {
    let thirds = [[51, 1], [26, 1], [23, 1]].repeat(40);
    assert_eq!(pack_strip(&thirds, 100, Sleator).unwrap().height, 70);
    assert_eq!(pack_strip(&thirds, 100, StripMethod::Best).unwrap().height, 40);
    let stairs: Vec<Size> = (1..=10).map(|i| [21 - i, i]).collect();
    assert_eq!(pack_strip(&stairs, 200, AdSas).unwrap().height, 55);
}

#[test]
fn no_boxes_and_huge_boxes() {
    for method in ALL_METHODS {
        assert_eq!(pack_strip(&[], 1, method).unwrap().height, 0);
        for (side, count) in [(65_536, 65_537), (BOX_SIDE, 9)] {
            let packing = pack_strip(&vec![[side; 2]; count], side, method).unwrap();
            assert_eq!(packing.height, u64::from(side) * count as u64);
        }
    }
}

#[test]
fn errors_name_the_box() {
    let message = |sizes: &[Size], width| pack_strip(sizes, width, Nfdh).unwrap_err().to_string();
    assert!(message(&[[1, 1], [0, 1]], 5).contains("width of box 1 is 0"));
    assert!(message(&[[1, 1], [1, 1], [1, u32::MAX]], 5).contains("height of box 2"));
    assert!(message(&[[1, 1], [6, 1]], 5).contains("box 1, which is 6 wide"));
    assert!(message(&[], 0).contains("strip's width"));
    assert!(message(&vec![[0; 2]; BOXES + 1], 5).contains("boxes: 10000001"));
    assert!(SpritePacker::new(0, 1).is_err());
    assert!(SpritePacker::new(1, 1).unwrap().alloc(1, 0).is_err());
}

#[test]
fn three_sprites() {
    let mut atlas = SpritePacker::new(256, 256).unwrap();
    let found = pairs("100x100 80x60 100x80").into_iter().map(|[w, h]| atlas.alloc(w, h).unwrap().unwrap());
    assert_eq!(found.collect::<Vec<_>>(), pairs("0,0 0,100 0,160"));
    assert_eq!(atlas.free_regions(), [[100, 0, 156, 256], [0, 240, 100, 16], [80, 100, 20, 60]]);
}

#[test]
fn a_larger_atlas_may_hold_less() {
    let placed = |side| SpritePacker::pack_batch(&pairs("7x6 4x4 6x2 1x6 1x2"), [side; 2]);
    let found: Vec<Size> = placed(10).iter().map(|spot| [spot.x, spot.y as u32]).collect();
    assert_eq!(found, pairs("0,0 0,6 4,6 7,0 8,0"));
    assert_eq!([placed(11).len(), placed(12).len()], [4, 5]);
}
