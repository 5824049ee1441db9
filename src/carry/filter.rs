//! Reads a window between its texels.
//!
//! A renderer blurs what it reads by one texel's tent, so it blurs a redrawn image twice. At equal
//! density the Catmull-Rom filter adds no blur of its own. As the new texels get finer, the first
//! blur has to be drawn in, and the filter fades to that tent. As they get coarser, it widens.
//! The result is held between the nearest texels, so edges never ring.

use glam::{DMat2, DVec2, Vec2, Vec4};

use super::islands::WIDEST_STEP;
use super::window::Window;

/// Source texels per new texel up to which four taps do. Widening sooner costs much and gains little.
const NARROW_STEP: f32 = 1.2;

#[derive(Clone, Copy)]
pub enum Filter {
    Nearest,
    /// The weights of four taps, as the coefficients of a cubic, for each axis.
    Narrow([[Vec4; 4]; 2]),
    /// How many times as wide it is along each axis.
    Wide(Vec2),
}

/// How many source texels one new texel spans, along each axis of the source.
pub fn step(to_source: DMat2) -> Vec2 {
    DVec2::new(to_source.row(0).length(), to_source.row(1).length()).min(DVec2::splat(WIDEST_STEP)).as_vec2()
}

impl Filter {
    pub fn smooth(step: Vec2) -> Self {
        const TENT: [[f32; 4]; 4] = [[0.0, 1.0, 0.0, 0.0], [0.0, -1.0, 1.0, 0.0], [0.0; 4], [0.0; 4]];
        const CATMULL_ROM: [[f32; 4]; 4] =
            [[0.0, 1.0, 0.0, 0.0], [-0.5, 0.0, 0.5, 0.0], [1.0, -2.5, 2.0, -0.5], [-0.5, 1.5, -1.5, 0.5]];
        if step.max_element() > NARROW_STEP {
            return Self::Wide(step.max(Vec2::ONE));
        }
        Self::Narrow(step.to_array().map(|step| {
            let sharpness = (step * step).min(1.0);
            std::array::from_fn(|power| {
                Vec4::from(TENT[power]) * (1.0 - sharpness) + Vec4::from(CATMULL_ROM[power]) * sharpness
            })
        }))
    }

    /// How far it reads, in source texels.
    pub fn radius(&self) -> f32 {
        match self {
            Self::Nearest => 0.5,
            Self::Narrow(_) => 2.0,
            Self::Wide(width) => 2.0 * width.max_element(),
        }
    }

    /// Fills `out` from the points `start`, `start + step` and so on, in the window's texels.
    pub fn sample(&self, window: &Window, start: Vec2, step: Vec2, out: &mut [Vec4]) {
        let points = out.iter_mut().zip((0..).map(|nth: i32| start + step * nth as f32));
        match self {
            Self::Nearest => points.for_each(|(texel, at)| {
                *texel = window.texels[at.y as i32 as usize * window.width + at.x as i32 as usize];
            }),
            Self::Narrow(cubics) => narrow(window, cubics, start - 0.5, step, out),
            Self::Wide(width) => {
                let mut weights = Vec::new();
                points.for_each(|(texel, at)| *texel = wide(window, *width, at - 0.5, &mut weights));
            }
        }
    }
}

/// Here and in `wide`, texel centres are whole numbers.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn narrow(window: &Window, cubics: &[[Vec4; 4]; 2], start: Vec2, step: Vec2, out: &mut [Vec4]) {
    let width = window.width;
    for (texel, nth) in out.iter_mut().zip(0..) {
        let at = start + step * nth as f32;
        let floor = Vec2::new(at.x.floor(), at.y.floor());
        let weights = |[a, b, c, d]: &[Vec4; 4], t: f32| ((d * t + c) * t + b) * t + a;
        let (across, up) = (weights(&cubics[0], at.x - floor.x), weights(&cubics[1], at.y - floor.y));
        let first = whole(floor.y - 1.0) * width + whole(floor.x - 1.0);
        let row = |y: usize| -> &[Vec4; 4] {
            window.texels[first + y * width..].first_chunk().expect("the window has an apron")
        };
        let rows = [row(0), row(1), row(2), row(3)];
        let blend = |[a, b, c, d]: [Vec4; 4], by: Vec4| (a * by.x + b * by.y) + (c * by.z + d * by.w);
        let column = |x: usize| blend([rows[0][x], rows[1][x], rows[2][x], rows[3][x]], up);
        let least = rows[1][1].min(rows[1][2]).min(rows[2][1].min(rows[2][2]));
        let most = rows[1][1].max(rows[1][2]).max(rows[2][1].max(rows[2][2]));
        *texel = blend([column(0), column(1), column(2), column(3)], across).max(least).min(most);
    }
}

/// A small whole number, from the low bits of a float whose last bit is 1. A cast would check its range.
fn whole(value: f32) -> usize {
    usize::from((value + (1 << 23) as f32).to_bits() as u16)
}

fn wide(window: &Window, width: Vec2, at: Vec2, weights: &mut Vec<f32>) -> Vec4 {
    let (first, last) = ((at - 2.0 * width).as_ivec2() + 1, (at + 2.0 * width).as_ivec2());
    let per_texel = width.recip();
    weights.clear();
    weights.extend((first.x..last.x + 1).map(|x| catmull_rom((x as f32 - at.x) * per_texel.x)));
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for y in first.y..last.y + 1 {
        let row = &window.texels[y as usize * window.width + first.x as usize..];
        let weight = catmull_rom((y as f32 - at.y) * per_texel.y);
        sum += row.iter().zip(&*weights).map(|(texel, weight)| texel * weight).sum::<Vec4>() * weight;
        total += weight;
    }

    let (first, last) = ((at - width).as_ivec2() + 1, (at + width).as_ivec2());
    let (mut least, mut most) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
    for y in first.y..last.y + 1 {
        for &texel in &window.texels[y as usize * window.width..][first.x as usize..=last.x as usize] {
            (least, most) = (least.min(texel), most.max(texel));
        }
    }
    (sum / (total * weights.iter().sum::<f32>())).max(least).min(most)
}

fn catmull_rom(offset: f32) -> f32 {
    let t = offset.abs();
    if t < 1.0 { (1.5 * t - 2.5) * t * t + 1.0 } else { ((2.5 - 0.5 * t) * t - 4.0) * t + 2.0 }
}
