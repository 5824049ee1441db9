//! The frame that the options ask for, and whether it has room for so many islands.

use glam::{DVec2, UVec2};

use crate::error::{Error, Result};
use crate::limits;
use crate::model::Frame;
use crate::options::Options;

/// The hair, as a share of the texture's longer side: 32 times the most that float32 rounds a UV by.
const HAIR: f64 = 1.0 / (1 << 20) as f64;

/// The frame that stored UVs must keep to.
pub fn asked_frame(options: &Options) -> Frame {
    let size = UVec2::from(options.texture_px()).as_dvec2();
    Frame { size, margin: options.margin_px, border: options.border_px }
}

pub fn hair_px(frame: &Frame) -> f64 {
    frame.size.max_element() * HAIR
}

/// The frame that a search fills. It is a hair stricter, so that rounding never breaks the asked one.
pub fn search_frame(asked: &Frame) -> Frame {
    Frame { size: asked.size, margin: asked.margin + hair_px(asked), border: asked.border + hair_px(asked) }
}

/// Whether so many islands fit when each is shrunk to almost a point, in a grid.
fn holds(asked: &Frame, islands: usize) -> bool {
    let frame = search_frame(asked);
    let points = (frame.inner() / frame.margin).ceil().max(DVec2::ZERO);
    points.element_product() >= islands as f64
}

pub fn check(asked: &Frame, islands: usize) -> Result<()> {
    if holds(asked, islands) { Ok(()) } else { Err(refusal(asked, islands)) }
}

/// Says which margin, or else which border, and which texture of the same shape would do.
pub fn refusal(asked: &Frame, islands: usize) -> Error {
    let largest_below = |limit: f64, frame_with: &dyn Fn(f64) -> Frame| {
        (0..limit.ceil() as u32).rev().find(|&px| holds(&frame_with(px.into()), islands))
    };
    let margin = largest_below(asked.margin, &|margin| Frame { margin, ..*asked });
    let border = || largest_below(asked.border, &|border| Frame { border, ..*asked });
    let narrower = margin
        .map(|px| format!("a margin of at most {px} px"))
        .or_else(|| border().map(|px| format!("a border of at most {px} px")));

    let longer = asked.size.max_element();
    let larger = (longer as u32 + 1..=limits::TEXTURE_PX)
        .map(|side| (asked.size * f64::from(side) / longer).ceil())
        .find(|&size| holds(&Frame { size, ..*asked }, islands))
        .map(|size| format!("a texture of at least {} x {} px", size.x, size.y));

    let ways: Vec<String> = narrower.into_iter().chain(larger).collect();
    let advice = if ways.is_empty() {
        "Use a smaller margin and a smaller border".into()
    } else {
        format!("Use {}", ways.join(", or "))
    };
    Error::NoRoom { islands, texture_size: asked.size.as_uvec2().into(), advice }
}
