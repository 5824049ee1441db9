//! Boxes at a fixed scale: a packer fills the free rectangles between the obstacles, largest first.

use glam::{DVec2, UVec2};

use super::free::{Free, Rectangle};
use super::poses::{Pose, ways_to_turn};
use super::rect_packer::{RectPacker, fits};
use crate::geometry::{Bounds, Outline};
use crate::options::StripMethod;
use crate::problem::{Frame, Placement, Problem};
use crate::rect::skyline::{Priority, Spot};
use crate::rect::{Size, area};

/// Whole units in a pixel. A power of two, so that boxes of whole pixels fit exactly.
const UNITS: f64 = 8192.0;
/// The share of a unit that rounding in f64 may have added to a length.
const NOISE: f64 = 1e-4;
/// A rectangle is offered boxes of up to this many times its area. More choice fills it better.
const OFFERED: u128 = 4;
/// The gaps between up to this many boxes of one rectangle stay free for others.
const MOST_SINGLE_SLOTS: usize = 256;
/// Further packers and stances are tried until they have seen this many boxes.
const TRIED_BOXES: usize = 40_000;

/// A placement for each piece that finds room. Without a strip `method`, the sprite packer places them.
pub fn place(problem: &Problem, scale: f64, method: Option<StripMethod>) -> Vec<Option<Placement>> {
    let frame = &problem.frame;
    let skylines = Priority::ALL.map(RectPacker::Skyline);
    let packers = match method {
        None => vec![RectPacker::Sprite],
        Some(StripMethod::Skyline) => skylines.to_vec(),
        Some(StripMethod::Best) => [&skylines[..], &[RectPacker::Strip(StripMethod::Ffdh)]].concat(),
        Some(method) => vec![RectPacker::Strip(method)],
    };
    let size = |pose: &Pose| -> Size {
        ((pose.size * scale + frame.margin) * UNITS - NOISE)
            .ceil()
            .as_uvec2()
            .max(UVec2::ONE)
            .min(UVec2::splat(1 << 30))
            .into()
    };
    let (count, ways) = (problem.pieces.len(), ways_to_turn(problem));
    let least_side = ways.iter().flatten().flatten().flat_map(size).min().unwrap_or(1);
    let free = free_room(frame, problem.obstacles, least_side as i32);

    // The last way of turning has the smallest boxes.
    let stances =
        || ways.iter().rev().flat_map(|stances| (0..stances.len()).map(move |first| (stances, first)));
    let trials = packers.iter().flat_map(|&packer| stances().map(move |stance| (packer, stance)));
    let mut best = (0, vec![None; count]);
    for (packer, (stances, first)) in trials.take((TRIED_BOXES / count.max(1)).max(1)) {
        let poses: Vec<&Pose> = stances[first..].iter().chain(&stances[..first]).flatten().collect();
        let sizes: Vec<Size> = poses.iter().map(|pose| size(pose)).collect();
        let spots = fill(packer, &sizes, count, free.clone());
        let placed: u128 = spots.iter().map(|spot| area(sizes[spot.form as usize])).sum();
        if placed > best.0 || spots.len() == count {
            best = (placed, vec![None; count]);
            for &Spot { form, x, y } in &spots {
                let corner = DVec2::new(x.into(), y as f64) / UNITS;
                best.1[form as usize % count] = Some(poses[form as usize].place(frame, scale, corner));
            }
        }
        if spots.len() == count {
            break;
        }
    }
    best.1
}

/// The largest rectangle in which pieces keep their margin from all obstacles.
pub fn largest_free(frame: &Frame, obstacles: &[Outline]) -> Option<Bounds> {
    let Rectangle { min, max } =
        free_room(frame, obstacles, (frame.margin * UNITS) as i32 + 1).largest(|_| true)?;
    Some(Bounds {
        min: min.as_dvec2() / UNITS + frame.border,
        max: max.as_dvec2() / UNITS + frame.border - frame.margin,
    })
}

fn free_room(frame: &Frame, obstacles: &[Outline], least_side: i32) -> Free {
    let mut free = Free::new((frame.extent() * UNITS + NOISE).as_ivec2(), least_side);
    for bounds in obstacles.iter().map(Outline::bounds) {
        let min = ((bounds.min - frame.border) * UNITS + NOISE).floor().as_ivec2();
        let max = ((bounds.max - frame.border + frame.margin) * UNITS - NOISE).ceil().as_ivec2();
        free.occupy(Rectangle { min, max });
    }
    free
}

fn fill(packer: RectPacker, sizes: &[Size], count: usize, mut free: Free) -> Vec<Spot> {
    let forms = |piece: usize| (piece..sizes.len()).step_by(count);
    let fits_in = |piece: usize, room: Rectangle| {
        room.size().min_element() > 0
            && forms(piece).any(|form| fits(sizes[form], room.size().as_uvec2().into()))
    };
    let mut loose: Vec<usize> = (0..count).collect();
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
