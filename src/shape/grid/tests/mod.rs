//! Worked examples for the grid, and a naive twin for each clever structure.

mod attempts;
mod footprints;
mod repairs;
pub mod samples;

use std::collections::BTreeSet;

use glam::{IVec2, Vec2};

use super::footprint::{Footprint, Span};
use super::raster::{Stencil, rasterise};

type Cells = BTreeSet<(i32, i32)>;

fn spread_out(spans: &[Span]) -> impl Iterator<Item = (i32, i32)> {
    spans.iter().flat_map(|&span| (span.start..span.end).map(move |along| (along.into(), span.line.into())))
}

fn cells(footprint: &Footprint, at: IVec2) -> Cells {
    spread_out(&footprint.rows).map(|(x, y)| (x + at.x, y + at.y)).collect()
}

fn drawn(rings: &[&[(f32, f32)]], radius: f32) -> Footprint {
    let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let edges: Vec<[Vec2; 2]> = edges.map(|(&from, &to)| [from.into(), to.into()]).collect();
    rasterise(&Stencil { edges: &edges, transform: Vec2::X, radius, anchor: None, quarters: 1 }).remove(0)
}

fn rectangle(width: f32, height: f32) -> Footprint {
    drawn(&[&[(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)]], 0.0)
}

/// A square ring of exactly these cells.
fn ring(side: f32, wall: f32) -> Footprint {
    let (near, far) = (wall - 0.01, side - wall + 0.01);
    let outside = [(0.0, 0.0), (side, 0.0), (side, side), (0.0, side)];
    drawn(&[&outside, &[(near, near), (near, far), (far, far), (far, near)]], 0.0)
}
