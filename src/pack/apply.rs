//! Turns packings into float32 UVs, and has the verifier check those very values.

use std::collections::BTreeMap;

use glam::{DMat2, DVec2, IVec2, Vec2};
use rayon::prelude::*;

use crate::allocate::space::Space;
use crate::allocate::{Packing, Part};
use crate::error::Error;
use crate::geometry::{Outline, udim};
use crate::prepare::assembly::Link;
use crate::prepare::face_name;
use crate::prepare::islands::{ITEMS_PER_TASK, UNSELECTED};
use crate::prepare::mesh::Mesh;
use crate::prepare::prepared::Prepared;
use crate::problem::{Frame, Placement};
use crate::refusal::Result;
use crate::verify::shapes::Shapes;
use crate::verify::{self, Fault};

pub type Matrix = [[f64; 3]; 2];
pub const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// UVs that have passed their check.
#[derive(Clone)]
pub struct Applied {
    /// By mesh.
    pub uv: Vec<Vec<[f32; 2]>>,
    pub transforms: Vec<Matrix>,
    pub least_gap_px: Option<f64>,
}

/// An island's move in UV space.
#[derive(Clone, Copy)]
struct Move {
    linear: DMat2,
    from: DVec2,
    to: DVec2,
}

impl Move {
    fn new(link: &Link, part: &Part, placement: &Placement, size_px: DVec2) -> Self {
        let to_px = placement.affine(part.layout.scale) * link.to_piece;
        let linear = DMat2::from_cols(to_px.matrix2.x_axis / size_px, to_px.matrix2.y_axis / size_px);
        let to = (to_px.translation + part.bin.corner_px) / size_px + (part.bin.tile + link.tiles).as_dvec2();
        Self { linear, from: link.from_uv, to }
    }

    fn apply(&self, uv: DVec2) -> DVec2 {
        self.linear * (uv - self.from) + self.to
    }

    fn matrix(&self) -> Matrix {
        let shift = self.apply(DVec2::ZERO);
        [0, 1].map(|row| self.linear.row(row).extend(shift[row]).into())
    }
}

pub fn apply(prepared: &Prepared, packings: &[Packing]) -> Result<Applied> {
    let (scene, assembly) = (prepared.scene, &prepared.assembly);
    let mut moves: Vec<Option<Move>> = vec![None; assembly.links.len()];
    for packing in packings {
        for part in packing.parts.iter().flatten() {
            for (&piece, placement) in part.pieces.iter().zip(&part.layout.placements) {
                for &island in prepared.members.get(piece as usize) {
                    let link = &assembly.links[island as usize];
                    moves[island as usize] = Some(Move::new(link, part, placement, packing.size_px));
                }
            }
        }
    }
    let stays = |(link, motion): (&Link, &Option<Move>)| {
        assembly.traits[link.piece as usize].stays == motion.is_none()
    };
    assert!(assembly.links.iter().zip(&moves).all(stays), "a packing places every piece that moves");
    let meshes = scene.meshes.par_iter().zip(&scene.islands);
    let uv: Vec<_> = meshes.map(|(mesh, islands)| moved_uv(mesh, islands, &moves)).collect();
    let least_gap_px = check(
        prepared,
        packings,
        &uv.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        prepared.options.snap_to_pixels,
    )?;
    let transforms = moves.iter().map(|motion| motion.map_or(IDENTITY, |motion| motion.matrix())).collect();
    Ok(Applied { uv, transforms, least_gap_px })
}

/// The input as it is, if it keeps the margins in the tiles that `packings` say that its pieces are in.
pub fn keep(prepared: &Prepared, packings: &[Packing]) -> Option<Applied> {
    let uv = prepared.input_uv();
    let least_gap_px = check(prepared, packings, &uv, true).ok()?;
    let uv = uv.into_iter().map(<[_]>::to_vec).collect();
    Some(Applied { uv, transforms: vec![IDENTITY; prepared.assembly.links.len()], least_gap_px })
}

fn moved_uv(mesh: &Mesh, islands: &[u32], moves: &[Option<Move>]) -> Vec<[f32; 2]> {
    let mut of_corner = vec![UNSELECTED; mesh.uv.len()];
    for (corners, &island) in mesh.triangles.iter().zip(islands) {
        corners.iter().for_each(|&corner| of_corner[corner as usize] = island);
    }
    let moved = |(&uv, island): (&[f32; 2], u32)| match moves.get(island as usize) {
        Some(Some(motion)) => motion.apply(Vec2::from(uv).as_dvec2()).as_vec2().into(),
        _ => uv,
    };
    mesh.uv.par_iter().zip(of_corner).with_min_len(ITEMS_PER_TASK).map(moved).collect()
}

/// Checks each tile alone, and returns the least gap. With `may_touch`, islands may at a margin of 0.
fn check(
    prepared: &Prepared,
    packings: &[Packing],
    uv: &[&[[f32; 2]]],
    may_touch: bool,
) -> Result<Option<f64>> {
    let mut gaps = Vec::new();
    for (canvas, packing) in prepared.canvases.iter().zip(packings) {
        let space = Space::new(canvas, packing.size_px, prepared.options);
        let mut by_tile: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for part in packing.parts.iter().flatten() {
            by_tile.entry(udim::number(part.bin.tile)).or_default().extend(&part.pieces);
        }
        for (tile, pieces) in by_tile {
            let bin = space.asked(udim::tile(tile));
            let to_px = |uv: DVec2, tiles: IVec2| {
                (uv - (bin.tile + tiles).as_dvec2()) * space.size_px - bin.corner_px
            };
            let mut shapes = prepared.shapes(&pieces, uv, to_px);
            shapes.push_obstacles(
                bin.obstacles.iter().flat_map(Outline::rings).map(|ring| ring.iter().copied()),
            );
            let hair = space.hair_in(bin.tile);
            // Whole pixels leave no hair, so float32's rounding must be forgiven.
            let slack = if prepared.options.snap_to_pixels { hair } else { 0.0 };
            let frame = Frame {
                margin: (bin.frame.margin - slack).max(0.0),
                border: bin.frame.border - slack,
                ..bin.frame
            };
            let gap = check_tile(&shapes, &frame, may_touch.then_some(hair));
            gaps.extend(gap.map_err(|fault| Error::Unverified(describe(prepared, &pieces, fault)))?);
        }
    }
    Ok(gaps.into_iter().reduce(f64::min))
}

fn check_tile(
    shapes: &Shapes,
    frame: &Frame,
    touch_px: Option<f64>,
) -> std::result::Result<Option<f64>, Fault> {
    let may_touch = |touch_px| frame.margin == 0.0 && verify::passes(shapes, frame, touch_px);
    verify::check(shapes, frame)
        .or_else(|fault| if touch_px.is_some_and(may_touch) { Ok(Some(0.0)) } else { Err(fault) })
}

fn describe(prepared: &Prepared, pieces: &[u32], fault: Fault) -> String {
    let name = |shape: usize| match pieces.get(shape) {
        Some(&piece) => {
            format!("the island at {}", face_name::of_island(prepared.scene, prepared.island_of(piece)))
        }
        None => "an island that stays".into(),
    };
    match fault {
        Fault::Border(shape) => format!("{} crosses the border", name(shape)),
        Fault::Margin([a, b], px) => format!("{} and {} are {px} px apart", name(a), name(b)),
        Fault::Inside([a, b]) => format!("{} and {} overlap", name(a), name(b)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;
    use crate::prepare::pieces::Scene;
    use crate::problem::Layout;

    #[test]
    fn a_faulty_layout_is_an_error_that_names_its_islands() {
        let uv = [
            [0.0, 0.0],
            [0.1, 0.0],
            [0.0, 0.1],
            [0.5, 0.0],
            [0.6, 0.0],
            [0.5, 0.1],
            [0.5, 0.8],
            [0.6, 0.8],
            [0.5, 0.9],
        ];
        let pinned: Vec<bool> = (0..9).map(|corner| corner == 8).collect();
        let meshes = [Mesh { pinned: Some(&pinned), ..Mesh::new(&uv, &[[0, 1, 2], [3, 4, 5], [6, 7, 8]]) }];
        let options = Options {
            texture_size: [100; 2],
            margin_px: 4.0,
            border_px: 2.0,
            keep_pinned: true,
            ..Options::default()
        };
        let size_px = DVec2::splat(100.0);
        let scene = Scene::new(&meshes, size_px, |_| Ok(())).unwrap();
        let prepared = Prepared::new(&scene, size_px, &options, Default::default()).unwrap();
        let bin = Space::new(&prepared.canvases[0], size_px, &options).bin(IVec2::ZERO);
        let outcome = |x: f64, y: f64| {
            let placements = [(20.0, 50.0), (x, y)].map(|at| Placement::new(DVec2::X, at.into())).into();
            let part = Part {
                bin: bin.clone(),
                pieces: vec![0, 1],
                layout: Layout { scale: 1.0, placements },
                shortfall: None,
            };
            apply(&prepared, &[Packing { size_px, parts: vec![vec![part]] }])
                .map(|_| ())
                .map_err(|error| error.to_string())
        };
        assert_eq!(outcome(34.1, 50.0), Ok(()));
        assert!(outcome(33.9, 50.0).unwrap_err().contains("px apart"));
        assert!(outcome(55.0, 71.1).unwrap_err().contains("an island that stays"));
        assert!(outcome(93.1, 50.0).unwrap_err().contains("face 1 of \"mesh\" crosses the border"));
        assert!(outcome(f64::NAN, 50.0).unwrap_err().contains("crosses the border"));
    }
}
