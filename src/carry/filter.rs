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
            Self::Narrow(cubics) => points.for_each(|(texel, at)| *texel = narrow(window, cubics, at - 0.5)),
            Self::Wide(width) => {
                let mut weights = Vec::new();
                points.for_each(|(texel, at)| *texel = wide(window, *width, at - 0.5, &mut weights));
            }
        }
    }
}

/// Here and in `wide`, texel centres are whole numbers.
#[inline]
fn narrow(window: &Window, cubics: &[[Vec4; 4]; 2], at: Vec2) -> Vec4 {
    let whole = at.as_ivec2();
    let part = at - whole.as_vec2();
    let weights = |[a, b, c, d]: [Vec4; 4], t: f32| ((d * t + c) * t + b) * t + a;
    let (across, up) = (weights(cubics[0], part.x), weights(cubics[1], part.y));
    let width = window.width;
    let block = &window.texels[(whole.y - 1) as usize * width + (whole.x - 1) as usize..][..3 * width + 4];
    let row = |y: usize| -> &[Vec4; 4] { block[y * width..].first_chunk().expect("the block has four rows") };
    let blend = |[a, b, c, d]: &[Vec4; 4], by: Vec4| (a * by.x + b * by.y) + (c * by.z + d * by.w);
    let (lower, upper) = (row(1), row(2));
    let rows = [blend(row(0), across), blend(lower, across), blend(upper, across), blend(row(3), across)];
    let least = lower[1].min(lower[2]).min(upper[1].min(upper[2]));
    let most = lower[1].max(lower[2]).max(upper[1].max(upper[2]));
    blend(&rows, up).max(least).min(most)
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
