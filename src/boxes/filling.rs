//! Fills the free rectangles between obstacles, largest first.

use glam::{IVec2, UVec2};

use super::free::{Free, Rectangle};
use super::rect_packer::{RectPacker, fits};
use crate::geometry::buckets::Buckets;
use crate::rect::skyline::Spot;
use crate::rect::{Size, area};

/// A rectangle is offered boxes of up to this many times its area. More choice fills it better.
const OFFERED: u128 = 4;
/// The gaps between up to this many boxes of one rectangle stay free for others.
const MOST_SINGLE_SLOTS: usize = 256;
/// About how many boxes a window holds. All its free rectangles can then be kept.
const WINDOW_BOXES: usize = 300;
/// A window is offered this many of the largest boxes, and about as many of the rest.
const WINDOW_OFFER: usize = 300;

/// Adds to `spots` the boxes that find room in `room` among those `taken`, one window after another.
/// Windows overlap by half, so that a gap on the edge of one is inside another.
pub fn fill_windows(
    packer: RectPacker,
    sizes: &[Size],
    count: usize,
    (room, mut taken): (Rectangle, Vec<Rectangle>),
    spots: &mut Vec<Spot>,
) {
    let slot = |spot: &Spot| {
        let min = UVec2::new(spot.x, spot.y as u32).as_ivec2();
        Rectangle { min, max: min + UVec2::from(sizes[spot.form as usize]).as_ivec2() }
    };
    let mut is_placed = vec![false; count];
    spots.iter().for_each(|spot| is_placed[spot.form as usize % count] = true);
    let mut loose: Vec<usize> = (0..count).filter(|&piece| !is_placed[piece]).collect();
    loose.sort_by_key(|&piece| std::cmp::Reverse(area(sizes[piece])));
    let least_side = sizes.iter().flatten().min().map_or(1, |&side| side as i32);
    let across = ((taken.len() + count) / WINDOW_BOXES).isqrt() as i32 + 1;
    let (side, mut known) = (room.size() / across + 1, 0);

    for shift in [IVec2::ZERO, IVec2::ONE, IVec2::X, IVec2::Y].map(|half| half * side / 2) {
        taken.extend(spots[known..].iter().map(slot));
        known = spots.len();
        let window_of = |point: IVec2| ((point + shift) / side).clamp(IVec2::ZERO, IVec2::splat(across));
        let entries = (0..).zip(&taken).flat_map(|(index, slot): (u32, _)| {
            let (first, last) = (window_of(slot.min), window_of(slot.max));
            (first.y..=last.y)
                .flat_map(move |y| (first.x..=last.x).map(move |x| ((y * (across + 1) + x) as u32, index)))
        });
        let windows = ((across + 1) * (across + 1)) as usize;
        let near = Buckets::new(windows, entries);
        for window in 0..windows {
            if loose.is_empty() {
                return;
            }
            let min = IVec2::new(window as i32 % (across + 1), window as i32 / (across + 1)) * side - shift;
            let inside = Rectangle { min: min.max(room.min), max: (min + side).min(room.max) };
            let near: Vec<Rectangle> = near.get(window).iter().map(|&index| taken[index as usize]).collect();
            let (largest, rest) = loose.split_at(loose.len().min(WINDOW_OFFER));
            let offer =
                largest.iter().chain(rest.iter().step_by(1 + rest.len() / WINDOW_OFFER)).copied().collect();
            let found = fill(packer, sizes, count, offer, &mut Free::among(inside, &near, least_side));
            found.iter().for_each(|spot| is_placed[spot.form as usize % count] = true);
            loose.retain(|&piece| !is_placed[piece]);
            spots.extend(found);
        }
    }
}

/// A spot for each of the `loose` boxes that finds room. Box `i` has every `count`th of the `sizes` from `i`.
pub fn fill(
    packer: RectPacker,
    sizes: &[Size],
    count: usize,
    mut loose: Vec<usize>,
    free: &mut Free,
) -> Vec<Spot> {
    let forms = |piece: usize| (piece..sizes.len()).step_by(count);
    let fits_in = |piece: usize, room: Rectangle| {
        room.size().min_element() > 0
            && forms(piece).any(|form| fits(sizes[form], room.size().as_uvec2().into()))
    };
    loose.sort_by_key(|&piece| std::cmp::Reverse(area(sizes[piece])));
    let (mut found, mut is_placed) = (Vec::new(), vec![false; count]);
    // From the small end, where a box that fits is soonest found.
    while let Some(rectangle) = free.largest(|room| loose.iter().rev().any(|&piece| fits_in(piece, room))) {
        let room: Size = rectangle.size().as_uvec2().into();
        let mut offered = 0;
        let mut hand: Vec<usize> = (loose.iter().copied().filter(|&piece| fits_in(piece, rectangle)))
            .take_while(|&piece| {
                offered += area(sizes[piece]);
                offered - area(sizes[piece]) < OFFERED * area(room)
            })
            .collect();
        hand.sort_unstable();
        let hand_forms: Vec<usize> = (0..sizes.len())
            .step_by(count)
            .flat_map(|first| hand.iter().map(move |piece| first + piece))
            .collect();
        let hand_sizes: Vec<Size> = hand_forms.iter().map(|&form| sizes[form]).collect();
        let mut spots = packer.run(&hand_sizes, hand.len(), room);
        spots.retain(|spot| spot.y + u64::from(hand_sizes[spot.form as usize][1]) <= room[1].into());

        let mut taken = Vec::new();
        for spot in spots {
            let (form, min) = (
                hand_forms[spot.form as usize],
                rectangle.min + UVec2::new(spot.x, spot.y as u32).as_ivec2(),
            );
            taken.push(Rectangle { min, max: min + UVec2::from(sizes[form]).as_ivec2() });
            found.push(Spot { form: form as u32, x: min.x as u32, y: min.y as u64 });
            is_placed[form % count] = true;
        }
        loose.retain(|&piece| !is_placed[piece]);
        if loose.is_empty() {
            break;
        }
        let around = taken.iter().map(|slot| slot.max).reduce(|a, b| a.max(b)).unwrap_or(rectangle.max);
        if taken.is_empty() || taken.len() > MOST_SINGLE_SLOTS {
            taken = vec![Rectangle { max: around, ..rectangle }];
        }
        taken.into_iter().for_each(|slot| free.occupy(slot));
    }
    found
}
