//! Drives `kernels/raster.cu` and `kernels/footprint.cu`, and does the prefix sums between them.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::context::{Argument, LANES, Shape};
use super::launches::{append, runs_within};
use super::memory::{Address, Gpu};
use crate::shape::backend::device::{Result, Wanted, go_on_if};
use crate::shape::grid::footprint::{self, Span};
use crate::shape::grid::raster;

/// The most edges and canvases of one launch. Its time grows with these bytes, so they keep it short.
const LAUNCH_BYTES: usize = 64 << 20;
/// The most rows that one block strokes, and that all blocks of a launch do.
const BLOCK_STROKES: usize = 1 << 22;
const LAUNCH_STROKES: usize = 1 << 26;
const MOST_WARPS: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stencil {
    edges: [u32; 2],
    transform: Vec2,
    radius: f32,
    is_anchored: u32,
    anchor: Vec2,
    quarters: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bounds {
    origin: Vec2,
    size: IVec2,
}

impl Bounds {
    /// The words of the bitmaps, and the windings, that a block of `warps` needs.
    fn canvas(&self, warps: usize) -> [usize; 2] {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        [width.div_ceil(64) * height + height.div_ceil(64) * width, width * height.min(warps * LANES)]
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Drawing {
    edges: Address,
    stencils: Address,
    bounds: Address,
    canvases: Address,
    words: Address,
    windings: Address,
}

// SAFETY: it mirrors `Drawing` in raster.cu.
unsafe impl Argument for Drawing {
    const KERNELS: &[&str] = &["find_bounds", "rasterise"];
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Footprint {
    size: IVec2,
    origin: Vec2,
    moments: [u64; 2],
    area: u64,
    spans: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tracing {
    drawing: Drawing,
    footprints: Address,
    first_spans: Address,
    spans: Address,
}

// SAFETY: it mirrors `Tracing` in footprint.cu.
unsafe impl Argument for Tracing {
    const KERNELS: &[&str] = &["measure_footprints", "turn_footprints"];
}

type Drawn = Vec<Vec<footprint::Footprint>>;

/// Enough warps to give each thread a few of `most` things.
fn warps_for(most: Option<usize>) -> usize {
    (most.unwrap_or(0) / (4 * LANES)).clamp(1, MOST_WARPS)
}

/// Adds `count` to `total`, and returns the total before.
fn claim(total: &mut usize, count: usize) -> u64 {
    std::mem::replace(total, *total + count) as u64
}

/// At most this many rows are stroked for a stencil, or looked at for an edge that is in another band.
fn strokes(stencil: &raster::Stencil) -> usize {
    let reach = stencil.edges.iter().map(|[from, _]| from.length()).fold(0.0, f32::max) + stencil.radius;
    let each = 2.0 * (stencil.radius + reach / LANES as f32) + 3.0;
    stencil.edges.iter().map(|[from, to]| (from.distance(*to) + each) as usize).sum()
}

pub fn run(gpu: &Rc<Gpu>, stencils: &[raster::Stencil], wanted: Wanted) -> Result<Drawn> {
    // The edges, the canvases and the spans each get a part.
    let limit = (gpu.budget()? / 4).min(LAUNCH_BYTES);
    let bytes = |stencil: &raster::Stencil| {
        size_of_val(stencil.edges) + size_of::<(Stencil, Bounds, [Footprint; 4])>()
    };
    let is_too_long = |stencil: &raster::Stencil| strokes(stencil) > BLOCK_STROKES;
    let mut drawn = Vec::with_capacity(stencils.len());
    for alike in stencils.chunk_by(|a, b| is_too_long(a) == is_too_long(b)) {
        for group in
            runs_within(alike, LAUNCH_STROKES, strokes).flat_map(|run| runs_within(run, limit, bytes))
        {
            go_on_if(wanted)?;
            // These kernels cannot pause, so the host draws a tangle that would freeze the display.
            if is_too_long(&group[0]) {
                drawn.extend(group.iter().map(raster::rasterise));
            } else {
                draw_group(gpu, group, limit, &mut drawn)?;
            }
        }
    }
    Ok(drawn)
}

fn draw_group(gpu: &Rc<Gpu>, group: &[raster::Stencil], limit: usize, drawn: &mut Drawn) -> Result<()> {
    let (mut edges, mut stencils) = (Vec::new(), Vec::with_capacity(group.len()));
    for angles in group.chunk_by(|a, b| std::ptr::eq(a.edges, b.edges)) {
        let edges = append(&mut edges, angles[0].edges.iter().copied());
        assert!(edges[0] < edges[1], "an outline has edges");
        stencils.extend(angles.iter().map(|stencil| Stencil {
            edges,
            transform: stencil.transform,
            radius: stencil.radius,
            is_anchored: stencil.anchor.is_some().into(),
            anchor: stencil.anchor.unwrap_or_default(),
            quarters: stencil.quarters.into(),
        }));
    }
    let (edges, uploaded) = (gpu.upload(&edges)?, gpu.upload(&stencils)?);
    let bounds = gpu.array::<Bounds>(group.len())?;
    let starting_at = |first: usize| Drawing {
        edges: edges.address(),
        stencils: uploaded.address_of(first),
        bounds: bounds.address_of(first),
        ..Drawing::zeroed()
    };
    let warps = warps_for(group.iter().map(|stencil| stencil.edges.len()).max());
    // SAFETY: this kernel uses only the three arrays above.
    unsafe { gpu.context.launch("find_bounds", Shape::new(group.len(), warps), starting_at(0))? };

    let found = bounds.read_all()?;
    let warps = warps.max(warps_for(found.iter().map(|bounds| bounds.size.max_element() as usize).max()));
    let bytes = |bounds: &Bounds| {
        let [words, windings] = bounds.canvas(warps);
        size_of::<u64>() * words + size_of::<i32>() * windings
    };
    let mut first = 0;
    for run in runs_within(&found, limit, bytes) {
        drawn.extend(trace(gpu, starting_at(first), &stencils[first..][..run.len()], run, warps)?);
        first += run.len();
    }
    Ok(())
}

/// The footprints of stencils whose bounds are known. `drawing` has their addresses.
fn trace(
    gpu: &Rc<Gpu>,
    drawing: Drawing,
    stencils: &[Stencil],
    bounds: &[Bounds],
    warps: usize,
) -> Result<Drawn> {
    let shape = Shape::new(stencils.len(), warps);
    let mut totals = [0; 2];
    let canvases: Vec<[u64; 2]> = (bounds.iter())
        .map(|bounds| [0, 1].map(|part| claim(&mut totals[part], bounds.canvas(warps)[part])))
        .collect();
    let (canvases, footprints) = (gpu.upload(&canvases)?, gpu.array::<[Footprint; 4]>(stencils.len())?);
    let (words, windings) = (gpu.array::<u64>(totals[0])?, gpu.array::<i32>(totals[1])?);
    let drawing = Drawing {
        canvases: canvases.address(),
        words: words.address(),
        windings: windings.address(),
        ..drawing
    };
    let tracing = Tracing { drawing, footprints: footprints.address(), ..Tracing::zeroed() };
    // SAFETY: each canvas has the size that its bounds ask for, and neither kernel writes spans.
    unsafe {
        gpu.context.launch("rasterise", shape, drawing)?;
        gpu.context.launch("measure_footprints", shape, tracing)?;
    }

    let measured = footprints.read_all()?;
    let mut total = 0;
    let first_spans: Vec<u64> = (stencils.iter().zip(&measured))
        .map(|(stencil, [upright, ..])| {
            let each = upright.spans[0] as usize + upright.spans[1] as usize;
            claim(&mut total, stencil.quarters.count_ones() as usize * each)
        })
        .collect();
    let (first_spans, spans) = (gpu.upload(&first_spans)?, gpu.array::<Span>(total)?);
    let tracing = Tracing { first_spans: first_spans.address(), spans: spans.address(), ..tracing };
    // SAFETY: there is room for every span that was counted.
    unsafe { gpu.context.launch("turn_footprints", shape, tracing)? };

    let spans = spans.read_all()?;
    let mut rest = spans.as_slice();
    let mut assemble = |&Footprint { size, origin, moments, area, spans }: &Footprint| {
        let [rows, columns] =
            spans.map(|count| rest.split_off(..count as usize).unwrap_or_default().to_vec());
        footprint::Footprint { size, origin, rows, columns, area: area as u32, moments }
    };
    let asked = |(stencil, turns): (&Stencil, &[Footprint; 4])| {
        let quarters = (0..4).filter(|quarter| stencil.quarters >> quarter & 1 == 1);
        quarters.map(|quarter| assemble(&turns[quarter])).collect()
    };
    Ok(stencils.iter().zip(&measured).map(asked).collect())
}
