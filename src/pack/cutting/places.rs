//! Tells a planner the tile that each group will lie in, and the scale to expect there.

use crate::allocate::space::Space;
use crate::allocate::{Allocator, fixed_scale};
use crate::boxes::BoxPacker;
use crate::options::Mode;
use crate::prepare::cuts::Aim;
use crate::prepare::prepared::Prepared;
use crate::refusal::Result;
use crate::shape::{Engine, ShapePacker};
use crate::stop::Stop;

pub fn aim(prepared: &Prepared, only_fits: bool) -> Result<Aim> {
    let (options, stop) = (prepared.options, Stop::default());
    let (shapes, boxes) = (ShapePacker { options, engine: &Engine::on_cores(stop) }, BoxPacker::Sprite);
    let allocator = Allocator {
        pieces: &prepared.assembly.pieces,
        options,
        packer: if options.mode == Mode::Shape { &shapes } else { &boxes },
        stop,
    };
    let mut places = vec![None; prepared.groups.list.len()];
    for canvas in &prepared.canvases {
        let space = Space::new(canvas, canvas.size_px, options);
        let everything: Vec<u32> =
            canvas.claims.iter().flat_map(|claim| claim.pieces.iter().copied()).collect();
        for (claim, tiles) in canvas.claims.iter().zip(allocator.tiles_of(canvas)?) {
            let bins = space.bins(&tiles);
            let hand = if canvas.has_regions { &everything } else { &claim.pieces };
            let scale = || fixed_scale(options).unwrap_or_else(|| allocator.typical_scale(hand, &bins));
            places[claim.group] =
                bins.first().map(|bin| (bin.frame, scale())).filter(|(_, scale)| scale.is_normal());
        }
    }
    Ok(Aim { places, is_fixed: fixed_scale(options).is_some(), only_fits })
}
