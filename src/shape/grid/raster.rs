//! Grows an outline by a radius and finds every cell that it touches.
//!
//! Only IEEE addition, multiplication, division and square roots are used, in a fixed order, so
//! the GPU gives the same cells.

use glam::{IVec2, Vec2};

use super::footprint::{Footprint, Span};

/// The request for one outline's footprints.
#[derive(Clone, Copy, Debug)]
pub struct Stencil<'a> {
    pub edges: &'a [[Vec2; 2]],
    /// The turn to apply to the edges, which are in cells.
    pub transform: Vec2,
    /// In cells.
    pub radius: f32,
    /// For a piece that is already placed: the part of a cell by which its origin is off the grid.
    /// Without it, the grown outline is pushed into the footprint's lower left corner.
    pub anchor: Option<Vec2>,
    /// Bit q asks for the footprint after q further quarter turns.
    pub quarters: u8,
}

impl Stencil<'_> {
    fn transformed(&self, point: Vec2) -> Vec2 {
        let by = self.transform;
        Vec2::new(by.x * point.x - by.y * point.y, by.y * point.x + by.x * point.y)
    }

    /// The footprint's origin and size.
    fn bounds(&self) -> (Vec2, IVec2) {
        let corners = self.edges.iter().map(|edge| self.transformed(edge[0]));
        let (min, max) =
            corners.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)));
        let tight = self.radius - min;
        let origin = self.anchor.map_or(tight, |anchor| (tight - anchor).ceil() + anchor);
        (origin, (max + origin + self.radius).ceil().as_ivec2().max(IVec2::ONE))
    }
}

/// The cells of one row that a run of edges touches, and how it changes the winding number.
#[derive(Clone, Copy)]
struct Stroke {
    start: i32,
    end: i32,
    winding: i32,
    earlier_in_row: u32,
}

const NO_STROKE: u32 = u32::MAX;

/// An edge grown by the radius. `low` is not above `high`.
struct Capsule {
    low: Vec2,
    high: Vec2,
    radius: f32,
    /// From the edge to the capsule's right side.
    offset: Vec2,
    slope: f32,
}

impl Capsule {
    fn new(low: Vec2, high: Vec2, radius: f32) -> Self {
        let along = high - low;
        let length = (along.x * along.x + along.y * along.y).sqrt();
        let (offset, slope) = if along.y > 0.0 && length > 0.0 {
            (Vec2::new(along.y, -along.x) * (radius / length), along.x / along.y)
        } else {
            (Vec2::new(0.0, if along.x > 0.0 { -radius } else { radius }), 0.0)
        };
        Self { low, high, radius, offset, slope }
    }

    fn mirrored(&self) -> Self {
        let mirror = Vec2::new(-1.0, 1.0);
        Self {
            low: self.low * mirror,
            high: self.high * mirror,
            offset: -self.offset * mirror,
            slope: -self.slope,
            ..*self
        }
    }

    /// The greatest x between `bottom` and `bottom + 1`. It is level with the rightmost end, or
    /// as near to that as the row allows.
    #[inline(always)]
    fn right_end(&self, bottom: f32) -> f32 {
        let (tip, tail) =
            if self.high.x > self.low.x { (self.high, self.low) } else { (self.low, self.high) };
        let y = tip.y.clamp(bottom, bottom + 1.0);
        let round = |centre: Vec2| {
            centre.x + (self.radius * self.radius - (y - centre.y) * (y - centre.y)).max(0.0).sqrt()
        };
        let on_edge = y - self.offset.y;
        if y == tip.y {
            tip.x + self.radius
        } else if self.low.y == self.high.y {
            round(tip)
        } else if on_edge <= self.low.y {
            round(self.low)
        } else if on_edge >= self.high.y {
            round(self.high)
        } else {
            (self.low.x + (on_edge - self.low.y) * self.slope).max(tail.x).min(tip.x) + self.offset.x
        }
    }
}

fn floor(value: f32) -> i32 {
    value.floor() as i32
}

fn ceil(value: f32) -> i32 {
    value.ceil() as i32
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn row_spans(stencil: &Stencil, origin: Vec2, size: IVec2) -> Vec<Span> {
    let mut strokes: Vec<Stroke> = Vec::with_capacity(3 * size.y as usize);
    let mut latest = vec![NO_STROKE; size.y as usize];
    for edge in stencil.edges {
        let [from, to] = edge.map(|point| stencil.transformed(point) + origin);
        let (low, high, direction) = if from.y <= to.y { (from, to, 1) } else { (to, from, -1) };
        let right = Capsule::new(low, high, stencil.radius);
        let left = right.mirrored();
        let first_row = floor(low.y - stencil.radius).clamp(0, size.y - 1);
        for row in first_row..ceil(high.y + stencil.radius).clamp(first_row + 1, size.y) {
            let (bottom, middle) = (row as f32, row as f32 + 0.5);
            let start = floor(-left.right_end(bottom)).max(0).min(size.x - 1);
            let end = ceil(right.right_end(bottom)).max(start + 1).min(size.x);
            let winding = if low.y <= middle && middle < high.y { direction } else { 0 };
            let latest = &mut latest[row as usize];
            match strokes.get_mut(*latest as usize) {
                Some(last) if start <= last.end && last.start <= end => {
                    (last.start, last.end) = (last.start.min(start), last.end.max(end));
                    last.winding += winding;
                }
                _ => {
                    strokes.push(Stroke { start, end, winding, earlier_in_row: *latest });
                    *latest = strokes.len() as u32 - 1;
                }
            }
        }
    }

    let mut spans: Vec<Span> = Vec::with_capacity(size.y as usize);
    let mut row: Vec<Stroke> = Vec::new();
    for (line, &last) in latest.iter().enumerate() {
        row.clear();
        row.extend(std::iter::successors(strokes.get(last as usize), |stroke| {
            strokes.get(stroke.earlier_in_row as usize)
        }));
        row.sort_unstable_by_key(|stroke| stroke.start);
        let mut winding = 0;
        for (index, stroke) in row.iter().enumerate() {
            let (start, end) = (stroke.start as u16, stroke.end as u16);
            match spans.last_mut() {
                Some(span) if index > 0 && (winding != 0 || start <= span.end) => {
                    span.end = span.end.max(end)
                }
                _ => spans.push(Span { line: line as u16, start, end }),
            }
            winding += stroke.winding;
        }
    }
    spans
}

/// The footprints that `stencil` asks for, by rising quarter turn.
pub fn rasterise(stencil: &Stencil) -> Vec<Footprint> {
    let (origin, size) = stencil.bounds();
    let upright = Footprint::from_rows(size, origin, row_spans(stencil, origin, size));
    let mut footprints = Vec::with_capacity(stencil.quarters.count_ones() as usize);
    let mut next = Some(upright);
    let mut wanted = stencil.quarters;
    while let Some(footprint) = next {
        next = (wanted > 1).then(|| footprint.turned());
        if wanted & 1 == 1 {
            footprints.push(footprint);
        }
        wanted >>= 1;
    }
    footprints
}
