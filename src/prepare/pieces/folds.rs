//! Measures how much of an island lies on itself, along evenly spaced scanlines.

use crate::geometry::{Bounds, Outline};

/// Scanlines that look for a fold in a single ring. More find smaller folds, at a cost to every island.
const MOST_SEARCH_LINES: usize = 64;
/// Scanlines for each edge that measure a likely fold, and the most in all.
const MEASURE_LINES_PER_EDGE: usize = 16;
const MOST_MEASURE_LINES: usize = 512;
/// An outline that each line crosses thousands of times gets fewer lines, to bound time and memory.
const MOST_CROSSINGS: f64 = 1e6;

/// Working memory, reused from island to island.
#[derive(Default)]
pub struct Scanner {
    /// For each line, where edges cross it and how each changes the winding.
    lines: Vec<Vec<(f64, i32)>>,
}

impl Scanner {
    /// The share of the triangles' total area that other triangles already cover.
    ///
    /// `creased` says that two triangles lie on the same side of one edge, so a fold is certain.
    pub fn hidden_share(&mut self, outline: &Outline, creased: bool) -> f64 {
        let edges = outline.points.len();
        let several_rings = outline.ring_ends.len() > 1;
        // A single ring needs five edges to wind twice round anything.
        if creased || several_rings || (edges > 4 && self.scan(outline, edges.min(MOST_SEARCH_LINES)) > 0.0) {
            self.scan(outline, (edges * MEASURE_LINES_PER_EDGE).min(MOST_MEASURE_LINES))
        } else {
            0.0
        }
    }

    fn scan(&mut self, outline: &Outline, most_lines: usize) -> f64 {
        let bounds = Bounds::of(outline.points.iter().copied());
        let per_line = outline.edges().map(|[from, to]| (to.y - from.y).abs()).sum::<f64>() / bounds.size().y;
        let count = ((MOST_CROSSINGS / per_line) as usize).clamp(1, most_lines);
        let lines_per_px = count as f64 / bounds.size().y;
        if !lines_per_px.is_finite() {
            return 0.0;
        }
        self.lines.resize_with(count.max(self.lines.len()), Vec::new);
        for [from, to] in outline.edges() {
            let (low, high, change) = if from.y < to.y { (from, to, -1) } else { (to, from, 1) };
            // In these units line `n` is at `n + 1`, so a cast rounds each end to the next line up.
            let [bottom, top] = [low, high].map(|end| (end.y - bounds.min.y) * lines_per_px + 0.5);
            for line in bottom as usize..top as usize {
                let along = ((line + 1) as f64 - bottom) / (top - bottom);
                self.lines[line].push((low.x + (high.x - low.x) * along, change));
            }
        }
        let (mut total, mut hidden) = (0.0, 0.0);
        for crossings in &mut self.lines[..count] {
            crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut winding = 0;
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                total += (pair[1].0 - pair[0].0) * f64::from(winding.max(0));
                hidden += (pair[1].0 - pair[0].0) * f64::from((winding - 1).max(0));
            }
            crossings.clear();
        }
        if hidden > 0.0 { hidden / total } else { 0.0 }
    }
}
