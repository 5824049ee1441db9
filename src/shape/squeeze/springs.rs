//! Moves the pieces to where one-sided springs in their gaps balance a pressure on the scale.
//!
//! The energy is convex and piecewise quadratic. It is minimised by conjugate gradients.

use glam::Vec4;

use super::contacts::Contact;

/// Holds back pieces that nothing presses, and keeps the solution unique.
const DRAG: f32 = 1e-4;
/// Sums run in this many lanes, in a fixed order, so that they vectorise and never change.
const LANES: usize = 8;

pub struct Load {
    /// A spring pushes while its gap has less slack than this.
    pub cushion: f32,
    /// The force on the scale.
    pub pressure: f32,
    /// How far a piece may move, or its rim turn, before the contacts are out of date.
    pub leash: f32,
    /// The same for the scale. With 0 it is fixed.
    pub growth_leash: f32,
    pub may_turn: bool,
    pub iterations: u32,
}

pub struct Balance {
    /// For each piece: x, y and the turn of its rim, in pixels.
    pub moves: Vec<Vec4>,
    /// Pixels over the frame's longer side.
    pub growth: f32,
    /// Each contact's slack afterwards, less the cushion.
    pub gaps: Vec<f32>,
}

/// The unknowns: a vector for each piece, then one for the border, which stays zero but for its
/// last lane. That holds the growth.
type State = Vec<Vec4>;

struct Row {
    ends: [Vec4; 2],
    pieces: [u32; 2],
    swell: f32,
}

/// The slope and curvature of the springs' energy, `step` along `rates`.
#[inline(always)]
fn bend(gaps: &[f32], rates: &[f32], step: f32) -> (f32, f32) {
    let (mut slope, mut curve) = ([0.0; LANES], [0.0; LANES]);
    for (gaps, rates) in gaps.chunks_exact(LANES).zip(rates.chunks_exact(LANES)) {
        for lane in 0..LANES {
            let gap = gaps[lane] + step * rates[lane];
            let rate = if gap < 0.0 { rates[lane] } else { 0.0 };
            slope[lane] += gap * rate;
            curve[lane] += rate * rate;
        }
    }
    (slope.iter().sum(), curve.iter().sum())
}

fn sum(lanes: Vec4) -> f32 {
    (lanes.x + lanes.y) + (lanes.z + lanes.w)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn balance(contacts: &[Contact], pieces: usize, load: &Load) -> Balance {
    let turning = f32::from(u8::from(load.may_turn));
    let rows: Vec<Row> = (contacts.iter())
        .map(|contact| {
            let end = |side: usize, sign: f32| {
                let moves = contact.pieces[side] as usize != pieces;
                if moves {
                    (contact.normal * sign).extend(contact.levers[side] * turning).extend(0.0)
                } else {
                    Vec4::ZERO
                }
            };
            Row { ends: [end(0, 1.0), end(1, -1.0)], pieces: contact.pieces, swell: contact.swell }
        })
        .collect();
    let mut gaps: Vec<f32> = contacts.iter().map(|contact| contact.slack - load.cushion).collect();
    gaps.resize(contacts.len().next_multiple_of(LANES), 1.0);
    let mut rates = vec![0.0; gaps.len()];

    let zeros = || -> State { vec![Vec4::ZERO; pieces + 1] };
    let (mut state, mut gradient, mut scaled, mut direction, mut softness) =
        (zeros(), zeros(), zeros(), zeros(), zeros());
    let leash = Vec4::new(load.leash, load.leash, load.leash, load.growth_leash);
    let beyond_leash = |at: Vec4| at - at.clamp(-leash, leash);
    // Each unknown is scaled by the stiffness of the springs that press it or soon may.
    for (row, &gap) in rows.iter().zip(&gaps).filter(|(_, gap)| **gap < load.cushion) {
        let share = if gap < 0.0 { 1.0 } else { 0.5 };
        for side in 0..2 {
            softness[row.pieces[side] as usize] += Vec4::splat(share * 0.5);
        }
        softness[pieces].w +=
            share * row.swell * row.swell - if row.pieces[1] as usize == pieces { share * 0.5 } else { 0.0 };
    }
    let growth_softness = f32::from(load.growth_leash > 0.0) / (softness[pieces].w.max(0.0) + 0.1);
    softness.iter_mut().for_each(|stiffness| *stiffness = 1.0 / (*stiffness + 1.0));
    softness[pieces] = Vec4::W * growth_softness;

    let (mut last_norm, mut step) = (0.0, 0.0);
    let mut pressed = vec![0u32; rows.len() + 1];
    for _ in 0..load.iterations {
        for (gradient, &at) in gradient.iter_mut().zip(&state) {
            *gradient = at * DRAG + beyond_leash(at);
        }
        let mut count = 0;
        for (index, &gap) in gaps[..rows.len()].iter().enumerate() {
            pressed[count] = index as u32;
            count += usize::from(gap < 0.0);
        }
        let mut on_growth = -load.pressure;
        for &index in &pressed[..count] {
            let (row, gap) = (&rows[index as usize], gaps[index as usize]);
            gradient[row.pieces[0] as usize] += row.ends[0] * gap;
            gradient[row.pieces[1] as usize] += row.ends[1] * gap;
            on_growth += row.swell * gap;
        }
        gradient[pieces].w += on_growth;

        let (mut norm, mut kept) = (Vec4::ZERO, Vec4::ZERO);
        for ((&gradient, scaled), &softness) in gradient.iter().zip(&mut scaled).zip(&softness) {
            kept += gradient * *scaled;
            *scaled = gradient * softness;
            norm += gradient * *scaled;
        }
        let norm = sum(norm);
        if norm <= 1e-8 * load.cushion * load.cushion {
            break;
        }
        let momentum = if last_norm > 0.0 { ((norm - sum(kept)) / last_norm).max(0.0) } else { 0.0 };
        last_norm = norm;
        for (direction, &scaled) in direction.iter_mut().zip(&scaled) {
            *direction = *direction * momentum - scaled;
        }
        let growth_rate = direction[pieces].w;
        for (rate, row) in rates.iter_mut().zip(&rows) {
            let moved = row.ends[0] * direction[row.pieces[0] as usize]
                + row.ends[1] * direction[row.pieces[1] as usize];
            *rate = moved.x + moved.y + moved.z + row.swell * growth_rate;
        }

        // Newton's method along the direction, inside a bracket that it cannot leave.
        let (mut low, mut high) = (0.0, f32::INFINITY);
        let first_slope =
            gradient.iter().zip(&direction).fold(Vec4::ZERO, |sum, (&gradient, &way)| sum + gradient * way);
        let first_slope = sum(first_slope);
        if first_slope >= 0.0 {
            last_norm = 0.0;
            continue;
        }
        for round in 0..12 {
            let (mut slope, mut curve) = (Vec4::ZERO, Vec4::ZERO);
            for (&at, &way) in state.iter().zip(&direction) {
                let at = at + way * step;
                let beyond = beyond_leash(at);
                slope += (at * DRAG + beyond) * way;
                curve += way
                    * way
                    * Vec4::select(beyond.cmpeq(Vec4::ZERO), Vec4::splat(DRAG), Vec4::splat(1.0 + DRAG));
            }
            let springs = bend(&gaps, &rates, step);
            let slope = sum(slope) + springs.0 - load.pressure * growth_rate;
            if slope.abs() < -0.05 * first_slope {
                break;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = step;
            let newton = step - slope / (sum(curve) + springs.1);
            step = if round == 11 {
                low
            } else if low < newton && newton < high {
                newton
            } else if high.is_finite() {
                (low + high) / 2.0
            } else {
                low
            };
        }
        for (at, &way) in state.iter_mut().zip(&direction) {
            *at += way * step;
        }
        for (gap, rate) in gaps.iter_mut().zip(&rates) {
            *gap += rate * step;
        }
    }
    gaps.truncate(rows.len());
    let growth = state[pieces].w;
    state.truncate(pieces);
    Balance { moves: state, growth, gaps }
}
