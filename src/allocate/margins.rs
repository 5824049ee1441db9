//! Whether a texture has room for the margins of so many islands.

use glam::DVec2;

use crate::error::{Error, Result};
use crate::limits;
use crate::options::Options;
use crate::problem::Frame;

/// The hair, as a share of the texture's longer side: 32 times the most that float32 rounds a UV by.
const HAIR: f64 = 1.0 / (1 << 20) as f64;

pub fn hair_px(size_px: DVec2) -> f64 {
    size_px.max_element() * HAIR
}

/// Whether so many islands fit in the target box when each is shrunk to almost a point, in a grid.
fn holds(texture: &Frame, options: &Options, islands: usize) -> bool {
    let ([u0, v0, u1, v1], hair) = (options.target_box, hair_px(texture.size));
    let inner = texture.size * DVec2::new(u1 - u0, v1 - v0) - 2.0 * (texture.border + hair);
    (inner / (texture.margin + hair)).ceil().max(DVec2::ZERO).element_product() >= islands as f64
}

fn texture(size_px: DVec2, options: &Options) -> Frame {
    Frame { size: size_px, margin: options.raised_margin_px(), border: options.raised_border_px() }
}

/// For the islands of one tile.
pub fn check(size_px: DVec2, options: &Options, islands: usize) -> Result<()> {
    if holds(&texture(size_px, options), options, islands) {
        Ok(())
    } else {
        Err(refusal(size_px, options, islands))
    }
}

/// Says which margin, or else which border, and which texture of the same shape would do.
pub fn refusal(size_px: DVec2, options: &Options, islands: usize) -> Error {
    let asked = texture(size_px, options);
    let largest_below = |limit: f64, options_with: &dyn Fn(f64) -> Options| {
        (0..limit.ceil() as u32)
            .rev()
            .find(|&px| holds(&texture(size_px, &options_with(px.into())), options, islands))
    };
    let margin = largest_below(options.margin_px, &|margin_px| Options { margin_px, ..options.clone() });
    let border = || largest_below(options.border_px, &|border_px| Options { border_px, ..options.clone() });
    let levels = || {
        let with = |levels: f64| Options { mip_levels: levels as u32, ..options.clone() };
        largest_below(options.mip_levels.into(), &with)
    };
    let narrower = margin
        .map(|px| format!("a margin of at most {px} px"))
        .or_else(|| border().map(|px| format!("a border of at most {px} px")))
        .or_else(|| levels().map(|levels| format!("mip_levels of at most {levels}")));

    let longer = asked.size.max_element();
    let larger = (longer as u32 + 1..=limits::TEXTURE_PX)
        .map(|side| (asked.size * f64::from(side) / longer).ceil())
        .find(|&size| holds(&Frame { size, ..asked }, options, islands))
        .map(|size| format!("a texture of at least {} x {} px", size.x, size.y));

    let ways: Vec<String> = narrower.into_iter().chain(larger).collect();
    let advice = if ways.is_empty() {
        "Use a smaller margin and a smaller border".into()
    } else {
        format!("Use {}", ways.join(", or "))
    };
    Error::NoRoom { islands, texture_size: asked.size.as_uvec2().into(), advice }
}
