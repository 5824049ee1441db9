//! Decides which triangle each new texel shows, one band of rows at a time.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};

use super::Triangle;
use super::scan::{self, clipped};
use crate::geometry::buckets::Buckets;

/// Taller bands reread fewer source texels at their edges, and fit the cache less well.
pub const BAND_ROWS: usize = 64;
/// A renderer blends texels from this far outside an island, so they are drawn as part of it.
pub const RIM_PX: f64 = 1.5;
/// Overlaps are looked for on a grid of this pitch.
pub const OVERLAP_PITCH: i32 = 4;

/// Texels of one row that show one triangle.
#[derive(Clone, Copy)]
pub struct Run {
    pub triangle: u32,
    pub y: u32,
    pub start: u32,
    pub end: u32,
}

impl Run {
    pub fn range_in_band(&self, width: usize) -> Range<usize> {
        let row = self.y as usize % BAND_ROWS * width;
        row + self.start as usize..row + self.end as usize
    }

    pub fn centre(&self, x: u32) -> DVec2 {
        UVec2::new(x, self.y).as_dvec2() + 0.5
    }
}

#[derive(Clone, Copy)]
pub struct Owner {
    triangle: u32,
    /// 0 inside the triangle.
    squared_distance: f32,
}

const NOBODY: Owner = Owner { triangle: u32::MAX, squared_distance: (RIM_PX * RIM_PX) as f32 };

pub struct Cover<'a> {
    triangles: &'a [Triangle],
    on_outline: &'a [bool],
    by_band: Buckets<u32>,
    size: IVec2,
}

impl<'a> Cover<'a> {
    pub fn new(triangles: &'a [Triangle], on_outline: &'a [bool], size: UVec2) -> Self {
        let pairs = (0..).zip(triangles).flat_map(|(number, triangle)| {
            let rows = clipped(scan::rows(&triangle.new, RIM_PX), 0..size.y as i32);
            let bands = rows.start as u32 / BAND_ROWS as u32..(rows.end as u32).div_ceil(BAND_ROWS as u32);
            bands.map(move |band| (band, number))
        });
        let by_band = Buckets::new((size.y as usize).div_ceil(BAND_ROWS), pairs);
        Self { triangles, on_outline, by_band, size: size.as_ivec2() }
    }

    /// A texel shows the first triangle that covers its centre, or else the nearest within the rim.
    /// `overlap` is told of later triangles that cover it too. `owners` is scratch space.
    pub fn runs(
        &self,
        band: usize,
        owners: &mut Vec<Owner>,
        mut overlap: impl FnMut(u32, u32, DVec2),
    ) -> Vec<Run> {
        let first_row = (band * BAND_ROWS) as i32;
        let rows = first_row..self.size.y.min(first_row + BAND_ROWS as i32);
        owners.clear();
        owners.resize(rows.len() * self.size.x as usize, NOBODY);

        let triangles = self.by_band.get(band).iter().copied();
        self.visit(triangles.clone(), rows.clone(), 0.0, owners, |owner, triangle, at| {
            if owner.squared_distance > 0.0 {
                *owner = Owner { triangle, squared_distance: 0.0 };
            } else if at % OVERLAP_PITCH == IVec2::ZERO {
                overlap(owner.triangle, triangle, at.as_dvec2() + 0.5);
            }
        });
        let outermost = triangles.filter(|&triangle| self.on_outline[triangle as usize]);
        self.visit(outermost, rows, RIM_PX, owners, |owner, triangle, at| {
            if owner.squared_distance > 0.0 {
                let points = &self.triangles[triangle as usize].new;
                let squared_distance = scan::squared_distance_to_edges(points, at.as_dvec2() + 0.5) as f32;
                if squared_distance < owner.squared_distance {
                    *owner = Owner { triangle, squared_distance };
                }
            }
        });

        let mut runs = Vec::new();
        for (y, row) in (first_row as u32..).zip(owners.chunks(self.size.x as usize)) {
            let mut start = 0;
            for alike in row.chunk_by(|a, b| a.triangle == b.triangle) {
                let (triangle, end) = (alike[0].triangle, start + alike.len() as u32);
                if triangle != NOBODY.triangle {
                    runs.push(Run { triangle, y, start, end });
                }
                start = end;
            }
        }
        runs
    }

    /// Calls `visit` for each triangle, at each texel within `reach` of it.
    fn visit(
        &self,
        triangles: impl Iterator<Item = u32>,
        rows: Range<i32>,
        reach: f64,
        owners: &mut [Owner],
        mut visit: impl FnMut(&mut Owner, u32, IVec2),
    ) {
        for triangle in triangles {
            for (y, columns) in scan::texels(&self.triangles[triangle as usize].new, reach, rows.clone()) {
                let columns = clipped(columns, 0..self.size.x);
                let row = &mut owners[((y - rows.start) * self.size.x + columns.start) as usize..];
                columns.zip(row).for_each(|(x, owner)| visit(owner, triangle, IVec2::new(x, y)));
            }
        }
    }
}
