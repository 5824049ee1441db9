//! Boxes at a fixed scale: a packer fills the free rectangles between the obstacles, largest first.

use glam::{DVec2, IVec2, UVec2};

use super::filling::{fill, fill_windows};
use super::free::{Free, Rectangle};
use super::poses::{Pose, ways_to_turn};
use super::rect_packer::RectPacker;
use crate::geometry::{Bounds, Outline};
use crate::options::StripMethod;
use crate::problem::{Frame, Placement, Problem};
use crate::rect::skyline::{Priority, Spot};
use crate::rect::{Size, area};

/// Whole units in a pixel. A power of two, so that boxes of whole pixels fit exactly.
const UNITS: f64 = 8192.0;
/// The share of a unit that rounding in f64 may have added to a length.
const NOISE: f64 = 1e-4;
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
    let (room, taken) = (room(frame), taken(frame, problem.obstacles));
    let free = Free::among(room, &taken, least_side as i32);

    // The last way of turning has the smallest boxes.
    let stances =
        || ways.iter().rev().flat_map(|stances| (0..stances.len()).map(move |first| (stances, first)));
    let trials = packers.iter().flat_map(|&packer| stances().map(move |stance| (packer, stance)));
    let mut best = (0, vec![None; count]);
    for (packer, (stances, first)) in trials.take((TRIED_BOXES / count.max(1)).max(1)) {
        let poses: Vec<&Pose> = stances[first..].iter().chain(&stances[..first]).flatten().collect();
        let sizes: Vec<Size> = poses.iter().map(|pose| size(pose)).collect();
        let mut rest = free.clone();
        let mut spots = fill(packer, &sizes, count, (0..count).collect(), &mut rest);
        if rest.has_forgotten {
            fill_windows(packer, &sizes, count, (room, taken.clone()), &mut spots);
        }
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
        Free::among(room(frame), &taken(frame, obstacles), (frame.margin * UNITS) as i32 + 1)
            .largest(|_| true)?;
    Some(Bounds {
        min: min.as_dvec2() / UNITS + frame.border,
        max: max.as_dvec2() / UNITS + frame.border - frame.margin,
    })
}

fn room(frame: &Frame) -> Rectangle {
    Rectangle { min: IVec2::ZERO, max: (frame.extent() * UNITS + NOISE).as_ivec2() }
}

fn taken(frame: &Frame, obstacles: &[Outline]) -> Vec<Rectangle> {
    let slot = |bounds: Bounds| Rectangle {
        min: ((bounds.min - frame.border) * UNITS + NOISE).floor().as_ivec2(),
        max: ((bounds.max - frame.border + frame.margin) * UNITS - NOISE).ceil().as_ivec2(),
    };
    obstacles.iter().map(Outline::bounds).map(slot).collect()
}
