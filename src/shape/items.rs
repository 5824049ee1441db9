//! What the search needs to know of all pieces, worked out once.

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use crate::geometry::{Outline, mirror_if, smallest_box_turn};
use crate::problem::{Frame, Piece, Problem};

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub piece: &'a Piece,
    /// Its index in the problem.
    pub index: usize,
    pub perimeter: f64,
    /// The sides of its smallest box.
    pub length: f64,
    pub thickness: f64,
    /// √(√(area × box area³) × longest side), grown by the margin. It puts long and curved pieces early.
    pub bulk: f64,
}

impl Item<'_> {
    /// The pixels that it takes at `scale`, with half of a `gap` all round.
    pub fn room(&self, scale: f64, gap: f64) -> f64 {
        self.piece.area * scale * scale + self.perimeter * scale * gap / 2.0 + 0.8 * gap * gap
    }
}

/// An outline as the rasteriser takes it.
pub fn edges(outline: &Outline, scale: f64, mirrored: bool) -> Vec<[Vec2; 2]> {
    outline.edges().map(|edge| edge.map(|point| (mirror_if(mirrored, point) * scale).as_vec2())).collect()
}

/// The share of the frame that a typical layout takes, margins and all.
const TYPICAL_SHARE: f64 = 0.82;

/// The pieces, bulkiest first at `scale`, or else at that of a typical layout.
pub fn items<'a>(problem: &Problem<'a>, scale: Option<f64>) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = (problem.pieces.par_iter().enumerate())
        .map(|(index, piece)| {
            let size = piece.bounds(smallest_box_turn(&piece.hull)).size();
            let perimeter = piece.outline.length();
            Item {
                piece,
                index,
                perimeter,
                length: size.max_element(),
                thickness: size.min_element(),
                bulk: 0.0,
            }
        })
        .collect();
    let margin = problem.frame.margin;
    let longest = items.iter().map(|item| item.length).fold(0.0, f64::max);
    let scale = scale.unwrap_or_else(|| {
        typical_scale(&items, &problem.frame).min(problem.frame.inner().length() / longest)
    });
    for item in &mut items {
        let grown = DVec2::new(item.length, item.thickness) * scale + margin;
        let boxed = grown.element_product();
        item.bulk = ((item.room(scale, margin) * boxed * boxed * boxed).sqrt() * grown.x).sqrt();
    }
    items.par_sort_by(|a, b| b.bulk.total_cmp(&a.bulk));
    items
}

/// The scale of a typical layout. It is not a normal number when the margins alone take that much.
pub fn typical_scale(items: &[Item], frame: &Frame) -> f64 {
    scale_to_fill(items, frame.margin, TYPICAL_SHARE * frame.extent().element_product())
}

/// The scale at which the items, `gap` apart, take `room` pixels.
pub fn scale_to_fill(items: &[Item], gap: f64, room: f64) -> f64 {
    let sums: DVec2 = items.iter().map(|item| DVec2::new(item.piece.area, item.perimeter * gap / 2.0)).sum();
    let room = (room - 0.8 * gap * gap * items.len() as f64).max(0.0);
    2.0 * room / (sums.y + (sums.y * sums.y + 4.0 * sums.x * room).sqrt())
}
