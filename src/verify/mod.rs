//! Checks a layout on exact geometry. It shares no code with the packers.
//!
//! Shapes are apart if no two outlines come near each other and no ring lies inside another shape.

mod edges;
mod gap;
pub mod inside;
pub mod shapes;
#[cfg(test)]
mod tests;

use glam::DVec2;

use crate::geometry::Outline;
use crate::problem::{Frame, Layout, Piece};
use edges::Edges;
use gap::{Gap, least_gap};
use inside::any_holder;
use shapes::Shapes;

/// What is wrong with a layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// A point of this shape is in the border or beyond it, or is not finite.
    Border(usize),
    /// Two outlines are only this far apart.
    Margin([usize; 2], f64),
    /// The first shape holds part of the second.
    Inside([usize; 2]),
}

/// Checks shapes against the frame. Returns their least gap, unless there is only one shape.
///
/// Shapes that touch are a fault even when the margin is 0.
pub fn check(shapes: &Shapes, frame: &Frame) -> Result<Option<f64>, Fault> {
    check_border(shapes, frame)?;
    check_apart(shapes, frame.margin, f64::INFINITY)
}

/// Whether shapes keep the frame's margin and border. At a margin of 0 they may touch, which means
/// overlap by no more than `touch_px`.
pub fn passes(shapes: &Shapes, frame: &Frame, touch_px: f64) -> bool {
    check_border(shapes, frame).is_ok()
        && if frame.margin > 0.0 {
            check_apart(shapes, frame.margin, frame.margin).is_ok()
        } else {
            check_apart(&shapes.inset(touch_px), 0.0, touch_px).is_ok()
        }
}

/// Whether a layout that a search proposes keeps the frame's margin and border.
///
/// Pieces that were placed at exactly the margin pass, whichever way their sums were rounded.
pub fn keeps_margins<'a>(
    pieces: impl IntoIterator<Item = &'a Piece, IntoIter: ExactSizeIterator>,
    obstacles: &[Outline],
    frame: &Frame,
    layout: &Layout,
) -> bool {
    // Far above the rounding of f64, and a sixteenth of the hair that the frame's margin includes.
    let slack = frame.size.max_element() / f64::from(1 << 24);
    let mut shapes = Shapes::default();
    let pieces = pieces.into_iter();
    let is_whole = pieces.len() == layout.placements.len();
    for (piece, placement) in pieces.zip(&layout.placements) {
        let place = |&point: &DVec2| placement.apply(layout.scale, point);
        shapes.push(piece.outline.rings().map(|ring| ring.iter().map(place)));
    }
    shapes.push_obstacles(obstacles.iter().flat_map(Outline::rings).map(|ring| ring.iter().copied()));
    let frame = Frame { size: frame.size, margin: frame.margin - slack, border: frame.border - slack };
    is_whole && passes(&shapes, &frame, slack)
}

fn check_border(shapes: &Shapes, frame: &Frame) -> Result<(), Fault> {
    let (min, max) = (DVec2::splat(frame.border), frame.size - frame.border);
    let is_within = |point: &DVec2| (point.cmpge(min) & point.cmple(max)).all();
    let strays = |&shape: &usize| shapes.rings(shape).any(|ring| !shapes.points[ring].iter().all(is_within));
    (0..shapes.count() - usize::from(shapes.has_obstacles))
        .find(strays)
        .map_or(Ok(()), |shape| Err(Fault::Border(shape)))
}

/// Returns the least gap if it is below `limit`.
fn check_apart(shapes: &Shapes, margin: f64, limit: f64) -> Result<Option<f64>, Fault> {
    if shapes.count() < 2 {
        return Ok(None);
    }
    let edges = Edges::of(shapes);
    let gap = least_gap(&edges, limit);
    if let Some(Gap { distance, shapes }) = gap.filter(|gap| gap.distance < margin || gap.distance == 0.0) {
        return Err(Fault::Margin(shapes, distance));
    }
    // No outlines meet, so a ring is wholly inside another shape or wholly outside it.
    match any_holder(shapes, &edges) {
        Some(pair) => Err(Fault::Inside(pair)),
        None => Ok(gap.map(|gap| gap.distance)),
    }
}
