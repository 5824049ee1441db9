//! Draws the runs of a band, a small block of one island at a time.

use glam::{DMat2, DVec2, Vec4};

use super::cover::{BAND_ROWS, OVERLAP_PITCH, RIM_PX, Run};
use super::filter::{self, Filter};
use super::islands::{Islands, Motion};
use super::tangents::Frames;
use super::texels::{self, Sample};
use super::window::{Decoding, FRAME, Window};
use super::{Redraw, Triangle, scan};

/// Wider blocks share more source texels, and waste more at an angle.
const BLOCK_COLUMNS: u32 = BAND_ROWS as u32;
/// A block that reads further than this across its source is halved, to stay in the cache.
const WIDEST_WINDOW: f64 = 192.0;
/// Stacked islands whose stored values differ by less are taken to have the same paint.
const SAME_PAINT: f32 = 0.05;

pub struct Painter<'a> {
    pub redraw: &'a Redraw<'a>,
    pub triangles: &'a [Triangle],
    pub islands: &'a Islands,
    /// For each triangle of the redraw.
    pub frames: Option<&'a [Frames]>,
}

impl Painter<'_> {
    pub fn draw_band<T: Sample>(&self, runs: Vec<Run>, window: &mut Window, band: &mut [[T; 4]]) {
        let mut blocks = vec![Vec::new(); self.redraw.size.x.div_ceil(BLOCK_COLUMNS) as usize];
        for run in runs {
            for block in run.start / BLOCK_COLUMNS..run.end.div_ceil(BLOCK_COLUMNS) {
                let left = block * BLOCK_COLUMNS;
                let (start, end) = (run.start.max(left), run.end.min(left + BLOCK_COLUMNS));
                blocks[block as usize].push(Run { start, end, ..run });
            }
        }
        let motion_of = |run: &Run| self.islands.motion_of[run.triangle as usize];
        for mut block in blocks {
            block.sort_by_key(motion_of);
            for runs in block.chunk_by(|a, b| motion_of(a) == motion_of(b)) {
                self.draw(self.islands.motion(runs[0].triangle), runs, window, band);
            }
        }
    }

    fn draw<T: Sample>(&self, motion: &Motion, runs: &[Run], window: &mut Window, band: &mut [[T; 4]]) {
        let island = &self.islands.all[motion.island as usize];
        let source = &self.redraw.sources[island.source as usize];
        let step = filter::step(motion.to_source.matrix2);
        let copies = motion.exact || source.closest;
        let filter = if copies { Filter::Nearest } else { Filter::smooth(step) };
        // From the island's outline to the furthest texel that is read for its rim.
        let reach = f64::from(filter.radius()) + RIM_PX * f64::from(step.max_element());

        let ends = || runs.iter().flat_map(|run| [run.centre(run.start), run.centre(run.end - 1)]);
        let [low, high] = scan::bounds(ends().map(|end| motion.to_source.transform_point2(end)));
        if (high - low).max_element() > WIDEST_WINDOW.max(2.0 * reach) {
            for half in halves(runs, scan::bounds(ends())) {
                self.draw(motion, &half, window, band);
            }
            return;
        }

        // An island that stayed keeps its tangents, and the very texels that were read beside it.
        let stays = motion.exact
            && motion.to_source.matrix2 == DMat2::IDENTITY
            && motion.to_source.translation % self.redraw.size.as_dvec2() == DVec2::ZERO;
        // Stored values pass through untouched if nothing has to be computed from them.
        let untouched = copies && source.srgb == self.redraw.srgb && (stays || source.green.is_none());
        let decoding = Decoding { srgb: source.srgb && !untouched, weighted: source.straight && !copies };
        let apron = reach.ceil() as i32 + FRAME + 1;
        let (origin, end) = (low.floor().as_ivec2() - apron, high.ceil().as_ivec2() + apron);
        window.load(source, island.stride, origin, end - origin, decoding);
        if !stays {
            // Layers grow along the axes, so a diagonal takes more of them.
            window.isolate(
                island,
                &self.islands.taken[island.source as usize],
                (2.0 * reach) as u16 + 1,
                !copies,
            );
        }

        let mut colours = [Vec4::ZERO; BLOCK_COLUMNS as usize];
        for run in runs {
            let colours = &mut colours[..(run.end - run.start) as usize];
            let start = motion.to_source.transform_point2(run.centre(run.start)) - origin.as_dvec2();
            filter.sample(window, start.as_vec2(), motion.to_source.matrix2.x_axis.as_vec2(), colours);
            decoding.unweight(colours);
            if !stays {
                self.turn(run.triangle, run.centre(run.start), colours);
            }
            let row = &mut band[run.range_in_band(self.redraw.size.x as usize)];
            texels::encode(colours, self.redraw.srgb && !untouched, row);
        }
    }

    /// Turns a row of texels to a triangle's new tangents, if they are a normal map's.
    fn turn(&self, triangle: u32, start: DVec2, texels: &mut [Vec4]) {
        let triangle = &self.triangles[triangle as usize];
        if let (Some(green), Some(frames)) =
            (self.redraw.sources[triangle.source as usize].green, self.frames)
        {
            frames[triangle.number as usize].turn(&triangle.new, start, green, texels);
        }
    }

    /// The texels that a point stands for, if two triangles over it want different paint there.
    pub fn clashes(&self, first: u32, second: u32, at: DVec2) -> usize {
        let [a, mut b] = [first, second].map(|triangle| {
            let motion = self.islands.motion(triangle);
            let island = &self.islands.all[motion.island as usize];
            let source = &self.redraw.sources[island.source as usize];
            let texel = (motion.to_source.transform_point2(at) * island.stride as f64).floor().as_i64vec2();
            let mut paint = [Vec4::ZERO];
            source.read(texel, 1, false, &mut paint);
            (island.source, source.folded(texel), paint[0])
        });
        if a.0 == b.0 && (a.1 - b.1).abs().max_element() <= 1 {
            b.2 = a.2; // the same place, but for rounding
        }
        // Faces of different shapes turn one normal in different ways.
        let [a, b] = [(first, a.2), (second, b.2)].map(|(triangle, paint)| {
            let mut turned = [paint];
            self.turn(triangle, at, &mut turned);
            turned[0]
        });
        if a.abs_diff_eq(b, SAME_PAINT) { 0 } else { OVERLAP_PITCH.pow(2) as usize }
    }
}

/// Cuts runs across the longer side of the box round their centres.
fn halves(runs: &[Run], [low, high]: [DVec2; 2]) -> [Vec<Run>; 2] {
    let (size, cut) = (high - low, ((low + high) / 2.0).round().as_uvec2());
    if size.y >= size.x {
        return <(_, _)>::into(runs.iter().partition(|run| run.y < cut.y));
    }
    [(0, cut.x), (cut.x, u32::MAX)].map(|(start, end)| {
        let parts = runs.iter().map(|&run| Run { start: run.start.max(start), end: run.end.min(end), ..run });
        parts.filter(|run| run.start < run.end).collect()
    })
}
