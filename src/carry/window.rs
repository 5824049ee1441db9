//! A small piece of a source, decoded, in which one island stands alone.
//!
//! The texels round the island are replaced by a continuation of its own, so a filter needs no
//! test to keep out a neighbour or the background. Only padding is kept: a texel that a renderer
//! blends into the island's edge, that is no island's own, and that goes on as the paint does.

use glam::{IVec2, Vec4};

use super::islands::Island;
use super::source::Source;
use super::spans::Spans;

/// Added to straight alpha before colours are weighted by it, so that the colour under fully
/// transparent texels survives where nothing opaque is near.
const ALPHA_FLOOR: f32 = 1.0 / 65536.0;
/// So many layers go on along the island's slope, which matches a smooth picture far better than
/// repeating its edge. Further layers repeat.
const SLOPED_LAYERS: u16 = 2;
/// Texels at each edge that are read but never replaced, so that no neighbour is out of bounds.
pub const FRAME: i32 = 3;

const UNKNOWN: u16 = u16::MAX;

/// What the texels of a window hold.
#[derive(Clone, Copy)]
pub struct Decoding {
    pub srgb: bool,
    /// Whether colours are multiplied by alpha.
    pub weighted: bool,
}

impl Decoding {
    pub fn unweight(self, texels: &mut [Vec4]) {
        if self.weighted {
            for texel in texels {
                *texel = (*texel / texel.w.max(ALPHA_FLOOR)).with_w(texel.w - ALPHA_FLOOR);
            }
        }
    }
}

/// What an island's paint would be at a texel outside it.
struct Guess {
    value: Vec4,
    /// How much the paint varies on its way there.
    doubt: Vec4,
    /// From how many sides it was predicted.
    sides: f32,
}

#[derive(Default)]
pub struct Window {
    pub origin: IVec2,
    pub width: usize,
    pub texels: Vec<Vec4>,
    /// How many steps each texel is from the island's own.
    layers: Vec<u16>,
    front: Vec<usize>,
    next_front: Vec<usize>,
}

impl Window {
    pub fn load(&mut self, source: &Source, stride: i64, origin: IVec2, size: IVec2, decoding: Decoding) {
        (self.origin, self.width) = (origin, size.x as usize);
        self.texels.resize(size.element_product() as usize, Vec4::ZERO);
        for (y, row) in (origin.y..).zip(self.texels.chunks_mut(self.width)) {
            source.read(origin.with_y(y).as_i64vec2() * stride + stride / 2, stride, decoding.srgb, row);
        }
        if decoding.weighted {
            self.texels.iter_mut().for_each(|texel| *texel = texel.with_w(1.0) * (texel.w + ALPHA_FLOOR));
        }
    }

    /// Replaces the texels within `depth` steps of the island. With `blend`, by new values.
    /// `taken` are the texels of all islands.
    pub fn isolate(&mut self, island: &Island, taken: &Spans, depth: u16, blend: bool) {
        if self.mark_own(&island.own) == self.texels.len() {
            return;
        }
        let (width, frame) = (self.width, FRAME as usize);
        let (columns, rows) = (frame..width - frame, frame..self.texels.len() / width - frame);
        let steps = [-1, 1, -(width as isize), width as isize];

        self.front.clear();
        for y in rows.clone() {
            let [below, row, above] = [y - 1, y, y + 1].map(|y| &self.layers[y * width..][..width]);
            let touches =
                |&x: &usize| row[x] == UNKNOWN && row[x - 1] & row[x + 1] & below[x] & above[x] == 0;
            self.front.extend(columns.clone().filter(touches).map(|x| y * width + x));
        }
        self.front.iter().for_each(|&at| self.layers[at] = 1);
        for layer in 1..=depth {
            self.next_front.clear();
            for &at in &self.front {
                let guess = self.continued(at, layer, steps, blend);
                let place = self.origin + IVec2::new((at % width) as i32, (at / width) as i32);
                let is_next_to_own = layer == 1 || (layer == 2 && guess.sides > 1.0);
                let may_be_padding = is_next_to_own && !taken.contains(place);
                let goes_on = (self.texels[at] - guess.value).abs().cmple(guess.doubt);
                let padding = Vec4::select(goes_on, self.texels[at], guess.value);
                self.texels[at] = if may_be_padding { padding } else { guess.value };
                for next in steps.map(|step| at.wrapping_add_signed(step)) {
                    let unknown = self.layers[next] == UNKNOWN;
                    if unknown && columns.contains(&(next % width)) && rows.contains(&(next / width)) {
                        self.layers[next] = layer + 1;
                        self.next_front.push(next);
                    }
                }
            }
            std::mem::swap(&mut self.front, &mut self.next_front);
        }
    }

    /// Puts the island's own texels in layer 0, and counts them.
    fn mark_own(&mut self, own: &Spans) -> usize {
        self.layers.clear();
        self.layers.resize(self.texels.len(), UNKNOWN);
        let (left, mut count) = (self.origin.x, 0);
        for (y, row) in (self.origin.y..).zip(self.layers.chunks_mut(self.width)) {
            for columns in own.in_row(y, left..left + self.width as i32) {
                row[(columns.start - left) as usize..(columns.end - left) as usize].fill(0);
                count += columns.len();
            }
        }
        count
    }

    /// The mean of what the earlier layers predict from each side.
    fn continued(&self, at: usize, layer: u16, steps: [isize; 4], blend: bool) -> Guess {
        let (mut sum, mut doubt, mut sides) = (Vec4::ZERO, Vec4::ZERO, 0.0);
        for step in steps {
            let known = |times: isize| {
                let place = at.wrapping_add_signed(step * times);
                (self.layers[place] < layer).then(|| self.texels[place])
            };
            let Some(near) = known(1) else { continue };
            if !blend {
                return Guess { value: near, doubt, sides };
            }
            sum += near;
            sides += 1.0;
            if layer <= SLOPED_LAYERS
                && let (Some(middle), Some(far)) = (known(2), known(3))
            {
                // The gentler of two slopes, and none if they disagree, as at a sharp edge.
                let (a, b) = (near - middle, middle - far);
                sum += a.min(b).max(Vec4::ZERO) + a.max(b).min(Vec4::ZERO);
                doubt = doubt.max(a.abs() + b.abs());
            }
        }
        Guess { value: sum / sides, doubt, sides }
    }
}
