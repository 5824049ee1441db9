//! The grid of a mending, and tenants drawn on it so that they move by whole pixels.

use std::sync::OnceLock;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::{Mending, Tenant};
use crate::geometry::{Outline, mirror_if};
use crate::problem::{Placement, Turns};
use crate::shape::floor::Probes;
use crate::shape::footprints::angles::{Spread, angles};
use crate::shape::footprints::drawn::ROUNDING_CELLS;
use crate::shape::grid::footprint::Footprint;
use crate::shape::grid::raster::{Stencil, rasterise};
use crate::shape::items::edges;

/// Along the frame's longer side, or down to half as many where that makes a cell whole pixels.
const USUAL_CELLS: f64 = 2048.0;
/// Across a tenant of the mean size, where there are so many that they need more.
const TENANT_CELLS: f64 = 32.0;
const MOST_CELLS: f64 = 8192.0;
/// Angles in each quarter turn, where any are allowed.
const FAN: usize = 4;

/// It lies over the frame's inside, and half a margin beyond.
#[derive(Clone, Copy)]
pub struct Grid {
    pub cell_px: f64,
    pub size: IVec2,
    corner_px: DVec2,
    /// In cells.
    radius: f64,
}

/// A tenant at one angle.
pub struct Pose {
    pub footprint: Footprint,
    pub probes: Probes,
    turn: DVec2,
    mirrored: bool,
}

impl Grid {
    pub fn of(mending: &Mending) -> Self {
        let in_each_bin = mending.tenants.len() as f64 / mending.obstacles.len() as f64;
        let cells = (TENANT_CELLS * in_each_bin.sqrt()).clamp(USUAL_CELLS, MOST_CELLS);
        let cell_px = mending.frame.size.max_element().max(mending.frame.margin) / cells;
        let is_whole = cell_px >= 0.5 || mending.whole_pixels;
        Self::new(mending, if is_whole { cell_px.ceil() } else { cell_px })
    }

    pub fn finer(self, mending: &Mending) -> Option<Self> {
        let cell_px = if mending.whole_pixels { (self.cell_px / 2.0).ceil() } else { self.cell_px / 2.0 };
        Some(Self::new(mending, cell_px))
            .filter(|finer| cell_px < self.cell_px && f64::from(finer.size.max_element()) <= MOST_CELLS)
    }

    fn new(Mending { frame, whole_pixels, .. }: &Mending, cell_px: f64) -> Self {
        Self {
            cell_px,
            size: (frame.extent() / cell_px + 1e-9).as_ivec2().max(IVec2::ZERO),
            corner_px: DVec2::splat(frame.border - frame.margin / 2.0),
            radius: frame.margin / 2.0 / cell_px + if *whole_pixels { 0.0 } else { ROUNDING_CELLS },
        }
    }

    /// The footprint of an outline at a placement, and the cell of its corner.
    pub fn draw(&self, outline: &Outline, placement: Placement) -> (Footprint, IVec2) {
        let stencil = Stencil {
            edges: &edges(outline, 1.0 / self.cell_px, placement.mirrored),
            transform: placement.turn.as_vec2(),
            radius: self.radius as f32,
            anchor: Some(((placement.offset - self.corner_px) / self.cell_px).fract_gl().as_vec2()),
            quarters: 1,
        };
        let footprint = rasterise(&stencil).swap_remove(0);
        let at = self.nearest(&footprint, placement.offset);
        (footprint, at)
    }

    /// The cell of a footprint's corner that puts its origin nearest to `offset`.
    pub fn nearest(&self, footprint: &Footprint, offset: DVec2) -> IVec2 {
        ((offset - self.corner_px) / self.cell_px - footprint.origin.as_dvec2()).round().as_ivec2()
    }

    /// Those that the grid can hold, from the one that changes least.
    fn poses(&self, mending: &Mending, tenant: &Tenant) -> Vec<Pose> {
        let fans = !matches!(mending.turns, Turns::Step(step) if step % 90.0 == 0.0);
        let spreads = [None].into_iter().chain(fans.then_some(Some(FAN)));
        let angles =
            spreads.flat_map(|fan| angles(tenant.piece, mending.turns, Spread { fan, flips: mending.flips }));
        let mut poses: Vec<Pose> = Vec::new();
        for (turn, mirrored) in angles.flat_map(|angle| angle.turns().map(move |turn| (turn, angle.mirrored)))
        {
            let mut placement = Placement { turn, offset: DVec2::ZERO, mirrored };
            if tenant
                .piece
                .placed_bounds(&placement, 1.0)
                .size()
                .cmpgt(mending.frame.inner() + self.cell_px)
                .any()
            {
                continue;
            }
            let own_corner = mirror_if(mirrored, mending.pixel_corner - tenant.offset);
            placement.offset = mending.pixel_corner - turn.rotate(own_corner);
            let (footprint, _) = self.draw(&tenant.piece.outline, placement);
            if footprint.size.cmple(self.size).all()
                && poses.iter().all(|pose| pose.footprint.rows != footprint.rows)
            {
                poses.push(Pose { probes: Probes::of(&footprint), footprint, turn, mirrored });
            }
        }
        poses
    }

    pub fn placement(&self, pose: &Pose, at: IVec2) -> Placement {
        let offset = (at.as_dvec2() + pose.footprint.origin.as_dvec2()) * self.cell_px + self.corner_px;
        Placement { turn: pose.turn, offset, mirrored: pose.mirrored }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Loose,
    Home,
    Moved { bin: usize, pose: usize, at: IVec2 },
}

/// The footprints of a mending. Poses are drawn when they are first needed.
pub struct Drawings<'a> {
    pub mending: &'a Mending<'a>,
    pub grid: Grid,
    /// By bin: whether some loose tenant may take it. Nothing changes in the others.
    pub is_open: Vec<bool>,
    /// Each tenant's footprint where it lies, and the cell of its corner.
    homes: Vec<Option<(Footprint, IVec2)>>,
    poses: Vec<OnceLock<Vec<Pose>>>,
}

impl<'a> Drawings<'a> {
    pub fn new(mending: &'a Mending, grid: Grid) -> Self {
        let mut is_open = vec![false; mending.obstacles.len()];
        let loose = mending.tenants.iter().filter(|tenant| tenant.is_loose);
        loose.flat_map(|tenant| tenant.bins).for_each(|&bin| is_open[bin] = true);
        let home = |tenant: &Tenant| {
            let lying = Placement::new(DVec2::X, tenant.offset);
            (tenant.has_home && is_open[tenant.bin]).then(|| grid.draw(&tenant.piece.outline, lying))
        };
        let homes = mending.tenants.par_iter().map(home).collect();
        Self {
            mending,
            grid,
            is_open,
            homes,
            poses: mending.tenants.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// A measure of the layout's size and intricacy.
    pub fn spans(&self) -> usize {
        self.homes.iter().flatten().map(|(footprint, _)| footprint.rows.len()).sum()
    }

    pub fn poses(&self, tenant: usize) -> &[Pose] {
        self.poses[tenant].get_or_init(|| self.grid.poses(self.mending, &self.mending.tenants[tenant]))
    }

    /// The open bins that a tenant may take, from its own.
    pub fn bins(&self, tenant: usize) -> Vec<usize> {
        let Tenant { bins, bin: own, .. } = self.mending.tenants[tenant];
        let mut bins: Vec<usize> = bins.iter().copied().filter(|&bin| self.is_open[bin]).collect();
        bins.sort_by_key(|&bin| bin != own);
        bins
    }

    /// The bin, the footprint and its corner. A tenant may have no home.
    pub fn at(&self, tenant: usize, place: Place) -> Option<(usize, &Footprint, IVec2)> {
        match place {
            Place::Loose => None,
            Place::Home => self.homes[tenant]
                .as_ref()
                .map(|(footprint, at)| (self.mending.tenants[tenant].bin, footprint, *at)),
            Place::Moved { bin, pose, at } => Some((bin, &self.poses(tenant)[pose].footprint, at)),
        }
    }

    /// False if the tenants cover more than the open bins, or one is too large for them.
    pub fn might_fit(&self) -> bool {
        let Mending { tenants, frame, .. } = self.mending;
        let present = tenants.iter().filter(|tenant| tenant.is_loose || self.is_open[tenant.bin]);
        let bins = self.is_open.iter().filter(|&&is_open| is_open).count();
        let has_place = |(index, tenant): (usize, &Tenant)| tenant.has_home || !self.poses(index).is_empty();
        present.map(|tenant| tenant.piece.area).sum::<f64>() <= bins as f64 * frame.inner().element_product()
            && tenants.iter().enumerate().all(has_place)
    }
}
