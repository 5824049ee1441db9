//! Finds what keeps the islands small.

use glam::DVec2;

use crate::allocate::Part;
use crate::options::GroupLayout;
use crate::prepare::prepared::Prepared;

/// An island that spans this share of the frame leaves the scale no room to grow.
const CAPPING_SPAN: f64 = 0.995;

/// The size of each piece's box where it lies.
fn boxes<'a>(prepared: &'a Prepared, part: &'a Part) -> impl Iterator<Item = (u32, DVec2)> + Clone {
    part.pieces.iter().zip(&part.layout.placements).map(|(&piece, placement)| {
        (piece, prepared.assembly.pieces[piece as usize].placed_bounds(placement, part.layout.scale).size())
    })
}

/// The share of a bin that the border and the margins around the pieces' boxes take.
pub fn margin_share(prepared: &Prepared, part: &Part) -> f64 {
    let frame = part.bin.frame;
    let margins = boxes(prepared, part).map(|(_, size)| frame.margin * (frame.margin + size.element_sum()));
    1.0 + (margins.sum::<f64>() - frame.extent().element_product()) / frame.size.element_product()
}

/// The first island that spans its tile, unless they all do, as then none holds the others back.
pub fn spanning_island<'a>(
    prepared: &Prepared,
    parts: impl Iterator<Item = &'a Part> + Clone,
) -> Option<usize> {
    let mut spans = parts.filter(|_| prepared.groups.layout != GroupLayout::Regions).flat_map(|part| {
        boxes(prepared, part)
            .map(|(piece, size)| (piece, (size / part.bin.frame.inner()).max_element() >= CAPPING_SPAN))
    });
    let (piece, _) = spans.clone().find(|&(_, spans)| spans)?;
    (!spans.all(|(_, spans)| spans)).then(|| prepared.island_of(piece))
}
