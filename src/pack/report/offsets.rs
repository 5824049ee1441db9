//! Finds what the islands that are offset from their stacks have landed on.

use glam::{DVec2, IVec2, Vec2};

use crate::allocate::Packing;
use crate::geometry::{Outline, udim};
use crate::pack::apply::Applied;
use crate::prepare::canvas;
use crate::prepare::prepared::Prepared;
use crate::problem::Frame;
use crate::verify;
use crate::verify::shapes::Shapes;

/// The islands that are offset from their stacks on a canvas where some of them lie on obstacles.
pub fn offset_onto_obstacles(prepared: &Prepared, applied: &Applied) -> Option<Vec<usize>> {
    let assembly = &prepared.assembly;
    let mut with_both = prepared
        .canvases
        .iter()
        .enumerate()
        .filter(|(_, canvas)| canvas.stack_reach > 0 && !canvas.obstacles.is_empty());
    with_both.find_map(|(index, canvas)| {
        let offset = (0..assembly.links.len()).filter(|&island| {
            let link = &assembly.links[island];
            let traits = assembly.traits[link.piece as usize];
            link.tiles != IVec2::ZERO
                && !traits.stays
                && canvas::of_group(&prepared.groups, traits.group as usize) == index
        });
        let mut shapes = Shapes::default();
        shapes.push(offset.clone().flat_map(|island| {
            let source = &prepared.scene.sources[island];
            let point = |&corner: &u32| Vec2::from(applied.uv[source.mesh][corner as usize]).as_dvec2();
            source.rings.iter().map(move |ring| ring.iter().map(point))
        }));
        shapes.push_obstacles(
            canvas.obstacles.iter().flat_map(Outline::rings).map(|ring| ring.iter().copied()),
        );
        let anywhere = Frame { size: DVec2::ZERO, margin: 0.0, border: f64::NEG_INFINITY };
        verify::check(&shapes, &anywhere).is_err().then(|| offset.collect())
    })
}

/// An island that is offset from its stack into a tile that was filled, and that tile's number.
pub fn offset_into_filled_tile(prepared: &Prepared, packings: &[Packing]) -> Option<(usize, u32)> {
    prepared.canvases.iter().zip(packings).filter(|(canvas, _)| canvas.stack_reach > 0).find_map(
        |(_, packing)| {
            let filled: Vec<IVec2> = packing.parts.iter().flatten().map(|part| part.bin.tile).collect();
            packing.parts.iter().flatten().find_map(|part| {
                part.pieces.iter().flat_map(|&piece| prepared.members.get(piece as usize)).find_map(
                    |&island| {
                        let tiles = prepared.assembly.links[island as usize].tiles;
                        let tile = part.bin.tile + tiles;
                        (tiles != IVec2::ZERO && filled.contains(&tile))
                            .then(|| (island as usize, udim::number(tile)))
                    },
                )
            })
        },
    )
}
