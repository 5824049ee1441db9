//! A sheet in device memory, as `kernels/sheet.cu` reads it.

use std::cell::OnceCell;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::launches::append;
use super::memory::{Address, Array, Gpu};
use crate::shape::backend::device::Result;
use crate::shape::grid::footprint::{SUBCELLS, Span};
use crate::shape::grid::overlap::{Strip, Strips};
use crate::shape::grid::sheet;

const _: () = assert!(SUBCELLS == 16, "kernels/sheet.cu has this unit too");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pose {
    size: IVec2,
    centroid: IVec2,
    rows: [u32; 2],
    columns: [u32; 2],
    area: u32,
    root_area: u32,
    widest: u32,
    size_class: u32,
    neighbours: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sheet {
    poses: Address,
    spans: Address,
    pieces: Address,
}

pub struct Resident {
    poses: Array<Pose>,
    spans: Array<Span>,
    pieces: Array<[u32; 2]>,
    pub classes: u32,
    strips: OnceCell<ResidentStrips>,
}

struct ResidentStrips {
    ends: Array<[i16; 2]>,
    strips: Array<Strip>,
    starts: Array<u32>,
}

impl Resident {
    pub fn upload(gpu: &Rc<Gpu>, sheet: &sheet::Sheet) -> Result<Self> {
        let mut spans = Vec::new();
        let poses: Vec<Pose> = (sheet.poses.iter())
            .map(|pose| Pose {
                size: pose.footprint.size,
                centroid: pose.centroid,
                rows: append(&mut spans, pose.footprint.rows.iter().copied()),
                columns: append(&mut spans, pose.footprint.columns.iter().copied()),
                area: pose.footprint.area,
                root_area: pose.footprint.area.isqrt(),
                widest: pose.widest,
                size_class: pose.class,
                neighbours: pose.neighbours,
            })
            .collect();
        let pieces: Vec<_> = sheet.pieces.iter().map(|poses| [poses.start, poses.end]).collect();
        Ok(Self {
            poses: gpu.upload(&poses)?,
            spans: gpu.upload(&spans)?,
            pieces: gpu.upload(&pieces)?,
            classes: sheet.classes,
            strips: OnceCell::new(),
        })
    }

    /// The addresses of this sheet's `strips`, which are uploaded on first use.
    pub fn strips(&self, gpu: &Rc<Gpu>, strips: &Strips) -> Result<[Address; 3]> {
        let resident = match self.strips.get() {
            Some(resident) => resident,
            None => {
                let (ends, starts) = (gpu.upload(&strips.ends)?, gpu.upload(&strips.starts)?);
                let strips = gpu.upload(&strips.strips)?;
                self.strips.get_or_init(|| ResidentStrips { ends, strips, starts })
            }
        };
        Ok([resident.ends.address(), resident.strips.address(), resident.starts.address()])
    }

    pub fn addresses(&self) -> Sheet {
        Sheet { poses: self.poses.address(), spans: self.spans.address(), pieces: self.pieces.address() }
    }
}
