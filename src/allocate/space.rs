//! The bins of a canvas: the part of each tile that may be filled, and what is in it already.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::margins;
use crate::geometry::{Bounds, Outline, udim};
use crate::options::Options;
use crate::prepare::canvas::Canvas;
use crate::problem::Frame;

/// The share of a bin that is taken to be free, however many obstacles it has.
const LEAST_FREE: f64 = 0.05;

/// A frame within a tile.
#[derive(Clone)]
pub struct Bin {
    pub tile: IVec2,
    /// Where the frame's lower left corner is in the tile.
    pub corner_px: DVec2,
    pub frame: Frame,
    /// In the frame's pixels, and cut off a little beyond it.
    pub obstacles: Arc<[Outline]>,
    /// Other groups lie in it too, so its part cannot change alone.
    pub is_shared: bool,
}

impl Bin {
    /// The part `area` of this frame, with no border.
    pub fn part(&self, area: Bounds) -> Self {
        let frame = Frame { size: area.size(), border: 0.0, ..self.frame };
        Self {
            tile: self.tile,
            corner_px: self.corner_px + area.min,
            frame,
            obstacles: near(&self.obstacles, area, frame.margin).into(),
            is_shared: false,
        }
    }

    pub fn is_full(&self) -> bool {
        !self.obstacles.is_empty() && self.free_area() <= LEAST_FREE * self.frame.extent().element_product()
    }

    /// A rough figure, as obstacles may overlap.
    pub fn free_area(&self) -> f64 {
        let whole = self.frame.extent().max(DVec2::ZERO).element_product();
        let taken = |outline: &Outline| outline.area() + outline.length() * self.frame.margin / 2.0;
        (whole - self.obstacles.iter().map(taken).sum::<f64>()).max(LEAST_FREE * whole)
    }
}

/// The outlines that come within `margin` of `area`, measured from its corner.
fn near(outlines: &[Outline], area: Bounds, margin: f64) -> Vec<Outline> {
    let window = Bounds { min: area.min - margin - 1.0, max: area.max + margin + 1.0 };
    let clipped = outlines.iter().map(|outline| outline.clipped(window));
    clipped
        .filter(|outline| !outline.points.is_empty())
        .map(|outline| outline.mapped(|point| point - area.min))
        .collect()
}

#[derive(Clone)]
pub struct Space {
    pub size_px: DVec2,
    /// The target box, in a tile's pixels.
    pub area: Bounds,
    pub margin: f64,
    pub border: f64,
    /// What keeps float32's rounding from breaking a margin in the first tile.
    pub hair: f64,
    stack_reach: i32,
    /// By tile, in its pixels.
    pub obstacles: FxHashMap<IVec2, Vec<Outline>>,
}

impl Space {
    pub fn new(canvas: &Canvas, size_px: DVec2, options: &Options) -> Self {
        let [u0, v0, u1, v1] = options.target_box;
        let margin = options.raised_margin_px();
        let mut obstacles: FxHashMap<IVec2, Vec<Outline>> = FxHashMap::default();
        for outline in &canvas.obstacles {
            let (bounds, reach) = (outline.bounds(), margin / size_px);
            let (first, last) = (udim::nearest(bounds.min - reach), udim::nearest(bounds.max + reach));
            for tile in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
                obstacles
                    .entry(tile)
                    .or_default()
                    .push(outline.mapped(|uv| (uv - tile.as_dvec2()) * size_px));
            }
        }
        Self {
            size_px,
            area: Bounds { min: DVec2::new(u0, v0) * size_px, max: DVec2::new(u1, v1) * size_px },
            margin,
            border: options.raised_border_px(),
            hair: margins::hair_px(size_px),
            stack_reach: canvas.stack_reach,
            obstacles,
        }
    }

    /// The further from the origin, the more float32 rounds.
    pub fn hair_in(&self, tile: IVec2) -> f64 {
        self.hair * (f64::from(tile.max_element() + self.stack_reach + 1) / 2.0).max(1.0)
    }

    /// The bin that stored UVs must keep to.
    pub fn asked(&self, tile: IVec2) -> Bin {
        self.stricter_by(0.0, tile)
    }

    /// The bin that a search fills. It is a hair stricter, so that rounding never breaks the asked one.
    pub fn bin(&self, tile: IVec2) -> Bin {
        self.stricter_by(self.hair_in(tile), tile)
    }

    pub fn bins(&self, tiles: &[IVec2]) -> Vec<Bin> {
        tiles.iter().map(|&tile| self.bin(tile)).collect()
    }

    fn stricter_by(&self, hair: f64, tile: IVec2) -> Bin {
        let frame = Frame { size: self.area.size(), margin: self.margin + hair, border: self.border + hair };
        let obstacles =
            self.obstacles.get(&tile).map_or(Vec::new(), |outlines| near(outlines, self.area, frame.margin));
        Bin { tile, corner_px: self.area.min, frame, obstacles: obstacles.into(), is_shared: false }
    }
}
