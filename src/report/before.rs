//! What the input was like.

use std::collections::BTreeMap;

use glam::DVec2;

use super::overlaps::{covered_share, stacked_pair};
use crate::canvas;
use crate::stacks::{self, Lying};
use crate::task::Task;
use crate::udim;

pub struct Before {
    pub coverage: f64,
    /// Two islands of one group that lay on each other, and are in different pieces.
    pub separated: Option<[usize; 2]>,
    /// Two pinned islands that overlap, and are no stack that is kept.
    pub pinned_overlap: Option<[usize; 2]>,
}

impl Before {
    pub fn of(task: &Task) -> Self {
        let (uv, assembly) = (task.input_uv(), &task.assembly);
        let mut by_tile: BTreeMap<(usize, u32), Vec<u32>> = BTreeMap::new();
        let mut pinned: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (traits, piece) in assembly.traits.iter().zip(0..) {
            let canvas = canvas::of_group(&task.groups, traits.group as usize);
            let tile = udim::number(udim::nearest(task.scene.sources[traits.island as usize].centre_uv));
            by_tile.entry((canvas, tile)).or_default().push(piece);
            if traits.pinned {
                pinned.entry(canvas).or_default().push(piece);
            }
        }
        let shares = by_tile.iter().map(|(&(_, tile), pieces)| {
            covered_share(&task.shapes(pieces, &uv, |uv, _| uv - udim::tile(tile).as_dvec2()))
        });
        let separated = task.canvases.iter().flat_map(|canvas| &canvas.claims).find_map(|claim| {
            let pair = stacked_pair(&task.shapes(&claim.pieces, &uv, |uv, _| uv))?;
            Some(pair.map(|shape| task.island_of(claim.pieces[shape])))
        });
        Self {
            coverage: shares.sum::<f64>() / by_tile.len() as f64,
            separated,
            pinned_overlap: pinned.values().find_map(|pieces| overlapping_pair(task, pieces)),
        }
    }
}

fn overlapping_pair(task: &Task, pieces: &[u32]) -> Option<[usize; 2]> {
    let size_px = DVec2::from(task.options.texture_px().map(f64::from));
    // The scene's own pieces, since nothing that the assembly did to these will be applied.
    let lying = |&piece: &u32| {
        let island = task.island_of(piece);
        Lying {
            piece: &task.scene.pieces[island],
            centre_px: task.scene.sources[island].centre_uv * size_px,
            class: 0,
            tiled: true,
        }
    };
    let stacks = stacks::lying(&pieces.iter().map(lying).collect::<Vec<_>>(), size_px, true);
    stacks.first().map(|stack| [0, 1].map(|member| task.island_of(pieces[stack[member].0])))
}
