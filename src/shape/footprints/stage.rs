//! One board of a search, with the obstacles on it as a few walls.
//!
//! The pieces' footprints never change, so on a smaller board it is the obstacles that are drawn smaller.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use crate::shape::grid::footprint::{Footprint, Span};
use crate::shape::grid::sheet::{Sheet, Spot};

/// Along each side. Fewer make a repair look at more spans, and more at more walls.
const BLOCKS: i32 = 6;

pub struct Stage {
    pub side: i32,
    pub size: IVec2,
    pub sheet: Arc<Sheet>,
    /// They lie on the board, and share no cell.
    pub walls: Vec<Spot>,
}

impl Stage {
    /// The `obstacles` may overlap, and reach off the board.
    pub fn new(side: i32, size: IVec2, sheet: &Arc<Sheet>, obstacles: &[(IVec2, Footprint)]) -> Self {
        let (mut sheet, block) = (sheet.clone(), (size + BLOCKS - 1) / BLOCKS);
        let mut blocks = vec![Vec::new(); (BLOCKS * BLOCKS) as usize];
        for [line, start, end] in merged_rows(size, obstacles) {
            for column in start / block.x..=(end - 1) / block.x {
                let part = [line, start.max(column * block.x), end.min((column + 1) * block.x)];
                blocks[(line / block.y * BLOCKS + column) as usize].push(part);
            }
        }
        let wall = |rows: Vec<[i32; 3]>| {
            let at = rows.iter().map(|&[line, start, _]| IVec2::new(start, line)).reduce(IVec2::min)?;
            let end = rows.iter().map(|&[line, _, end]| IVec2::new(end, line + 1)).reduce(IVec2::max)?;
            let span = |&[line, start, end]: &[i32; 3]| Span {
                line: (line - at.y) as u16,
                start: (start - at.x) as u16,
                end: (end - at.x) as u16,
            };
            let footprint = Footprint::from_rows(end - at, Vec2::ZERO, rows.iter().map(span).collect());
            Some(Spot { pose: Arc::make_mut(&mut sheet).add_obstacle(footprint), at })
        };
        let walls = blocks.into_iter().filter_map(wall).collect();
        Self { side, size, sheet, walls }
    }
}

/// The line, start and end of each run of cells that some obstacle takes, in order.
fn merged_rows(size: IVec2, obstacles: &[(IVec2, Footprint)]) -> Vec<[i32; 3]> {
    let rows = obstacles.iter().flat_map(|(at, footprint)| {
        footprint.rows.iter().map(move |span| {
            let [start, end] = [span.start, span.end].map(|x| (at.x + i32::from(x)).clamp(0, size.x));
            [at.y + i32::from(span.line), start, end]
        })
    });
    let mut rows: Vec<_> =
        rows.filter(|&[line, start, end]| (0..size.y).contains(&line) && start < end).collect();
    rows.sort_unstable();
    rows.dedup_by(|next, run| {
        let touches = next[0] == run[0] && next[1] <= run[2];
        if touches {
            run[2] = run[2].max(next[2]);
        }
        touches
    });
    rows
}
