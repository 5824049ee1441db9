//! Whether a texture has room for the margins of so many islands.

use glam::DVec2;

use super::ways::{Way, advised};
use crate::limits;
use crate::message::{Sentence, sentence};
use crate::options::{Options, setting};
use crate::prepare::canvas::Claim;
use crate::problem::Frame;
use crate::refusal::{Refusal, Result};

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

/// The islands whose margins need room.
#[derive(Clone, Copy)]
pub struct Crowd<'a> {
    islands: usize,
    tiles: usize,
    claim: Option<&'a Claim>,
}

impl<'a> Crowd<'a> {
    pub fn in_one_tile(islands: usize) -> Self {
        Self { islands, tiles: 1, claim: None }
    }

    pub fn of(claim: &'a Claim, tiles: usize) -> Self {
        Self { islands: claim.pieces.len(), tiles, claim: Some(claim) }
    }

    fn in_each_tile(self) -> usize {
        self.islands.div_ceil(self.tiles)
    }

    fn group(self) -> Option<&'a Claim> {
        self.claim.filter(|claim| !claim.name.is_empty())
    }
}

pub fn check(size_px: DVec2, options: &Options, crowd: Crowd) -> Result<()> {
    if holds(&texture(size_px, options), options, crowd.in_each_tile()) {
        Ok(())
    } else {
        Err(refusal(size_px, options, crowd))
    }
}

/// Says which margin, or else which border, and which texture of the same shape would do.
pub fn refusal(size_px: DVec2, options: &Options, crowd: Crowd) -> Refusal {
    let islands = crowd.in_each_tile();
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
        .map(|px| Way::of(format!("a margin of at most {px} px"), setting!(margin_px = px.into())))
        .or_else(|| {
            border()
                .map(|px| Way::of(format!("a border of at most {px} px"), setting!(border_px = px.into())))
        })
        .or_else(|| {
            levels().map(|most| Way::of(format!("mip_levels of at most {most}"), setting!(mip_levels = most)))
        });

    let longer = asked.size.max_element();
    let larger = (longer as u32 + 1..=limits::TEXTURE_PX)
        .map(|side| (asked.size * f64::from(side) / longer).ceil())
        .find(|&size| holds(&Frame { size, ..asked }, options, islands))
        .map(|size| {
            let phrase = format!("a texture of at least {} x {} px", size.x, size.y);
            Way::of(phrase, setting!(texture_size = size.as_uvec2().into()))
        });

    let mut ways: Vec<Way> = narrower.into_iter().chain(larger).collect();
    if ways.is_empty() {
        let (margin, border) =
            (Sentence::name_as("margin", "margin_px"), Sentence::name_as("border", "border_px"));
        let words = sentence!["a smaller ", margin, " and a smaller ", border];
        ways.push(Way { words, settings: Vec::new() });
    }
    ways.extend((crowd.tiles > 1).then(|| more_tiles(&asked, options, crowd)));
    let whose = crowd.group().map(|claim| format!(", for {}", claim.islands()));
    advised(ways, |advice| Refusal::no_room(crowd.islands, size_px.as_uvec2().into(), advice.then(whose)))
}

/// A group gets only some of the tiles, so no count is certain to do for it.
fn more_tiles(texture: &Frame, options: &Options, crowd: Crowd) -> Way {
    let phrase = format!("more than {} tiles", crowd.tiles);
    let enough = (crowd.tiles..=limits::TILES as usize)
        .skip(1)
        .find(|&tiles| holds(texture, options, Crowd { tiles, ..crowd }.in_each_tile()));
    match enough.filter(|_| crowd.group().is_none()) {
        Some(tiles) => Way::of(phrase, setting!(tiles = tiles as u32)),
        None => Way::without_settings(phrase),
    }
}
