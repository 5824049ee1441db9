//! Turns a layout into float32 UVs, and has the verifier check those very values.

use glam::{DMat2, DVec2, Vec2};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::islands::{ITEMS_PER_TASK, UNSELECTED};
use crate::mesh::Mesh;
use crate::model::{Frame, Layout, Placement};
use crate::pieces::Scene;
use crate::report::FaceName;
use crate::verify::shapes::Shapes;
use crate::verify::{self, Fault};

type Matrix = [[f64; 3]; 2];

/// UVs that have passed their check.
pub struct Applied {
    /// By mesh.
    pub uv: Vec<Vec<[f32; 2]>>,
    pub transforms: Vec<Matrix>,
    pub least_gap_px: Option<f64>,
}

/// An island's move in UV space. Working from its centre keeps the precision of far, small islands.
struct Move {
    linear: DMat2,
    from: DVec2,
    to: DVec2,
}

impl Move {
    fn new(centre_uv: DVec2, placement: &Placement, scale: f64, size_px: DVec2) -> Self {
        let column = |axis: DVec2| placement.turn.rotate(axis * size_px) / size_px * scale;
        let linear = DMat2::from_cols(column(DVec2::X), column(DVec2::Y));
        Self { linear, from: centre_uv, to: placement.offset / size_px }
    }

    fn apply(&self, uv: DVec2) -> DVec2 {
        self.linear * (uv - self.from) + self.to
    }

    fn matrix(&self) -> Matrix {
        let shift = self.apply(DVec2::ZERO);
        [0, 1].map(|row| self.linear.row(row).extend(shift[row]).into())
    }
}

pub fn apply(scene: &Scene, asked: &Frame, layout: &Layout) -> Result<Applied> {
    assert_eq!(layout.placements.len(), scene.sources.len(), "a layout places every piece");
    let moves: Vec<Move> = (scene.sources.iter().zip(&layout.placements))
        .map(|(source, placement)| Move::new(source.centre_uv, placement, layout.scale, asked.size))
        .collect();
    let meshes = scene.meshes.par_iter().zip(&scene.islands);
    let uv: Vec<_> = meshes.map(|(mesh, islands)| moved_uv(mesh, islands, &moves)).collect();
    let least_gap_px = verify::check(&outlines_px(scene, |mesh| &uv[mesh], asked.size), asked)
        .map_err(|fault| Error::Unverified(describe(scene, fault)))?;
    Ok(Applied { uv, transforms: moves.iter().map(Move::matrix).collect(), least_gap_px })
}

fn moved_uv(mesh: &Mesh, islands: &[u32], moves: &[Move]) -> Vec<[f32; 2]> {
    let mut of_corner = vec![UNSELECTED; mesh.uv.len()];
    for (corners, &island) in mesh.triangles.iter().zip(islands) {
        corners.iter().for_each(|&corner| of_corner[corner as usize] = island);
    }
    let moved = |(&uv, island): (&[f32; 2], u32)| match moves.get(island as usize) {
        Some(motion) => motion.apply(Vec2::from(uv).as_dvec2()).as_vec2().into(),
        None => uv,
    };
    mesh.uv.par_iter().zip(of_corner).with_min_len(ITEMS_PER_TASK).map(moved).collect()
}

/// The islands' outlines in pixels, read from the float32 UVs of each mesh.
pub fn outlines_px<'a>(scene: &Scene, uv_of: impl Fn(usize) -> &'a [[f32; 2]], size_px: DVec2) -> Shapes {
    let mut shapes = Shapes::default();
    shapes.points.reserve_exact(scene.sources.iter().map(|source| source.rings.closed_length()).sum());
    for source in &scene.sources {
        let uv = uv_of(source.mesh);
        let point = |&corner: &u32| Vec2::from(uv[corner as usize]).as_dvec2() * size_px;
        shapes.push(source.rings.iter().map(|ring| ring.iter().map(point)));
    }
    shapes
}

fn describe(scene: &Scene, fault: Fault) -> String {
    let name = |island| FaceName::of_island(scene, island);
    match fault {
        Fault::Border(island) => format!("the island at {} crosses the border", name(island)),
        Fault::Margin([a, b], px) => format!("the islands at {} and {} are {px} px apart", name(a), name(b)),
        Fault::Inside([a, b]) => format!("the islands at {} and {} overlap", name(a), name(b)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_layout_is_an_error_that_names_its_islands() {
        let uv = [[0.0, 0.0], [0.1, 0.0], [0.0, 0.1], [0.5, 0.0], [0.6, 0.0], [0.5, 0.1]];
        let meshes = [Mesh::new(&uv, &[[0, 1, 2], [3, 4, 5]])];
        let frame = Frame { size: DVec2::splat(100.0), margin: 4.0, border: 2.0 };
        let scene = Scene::new(&meshes, frame.size, |_| Ok(())).unwrap();
        let outcome = |second_x: f64| {
            let at = |x| Placement::new(DVec2::X, DVec2::new(x, 50.0));
            let layout = Layout { scale: 1.0, placements: vec![at(20.0), at(second_x)] };
            apply(&scene, &frame, &layout).map(|_| ()).map_err(|error| error.to_string())
        };
        assert_eq!(outcome(34.1), Ok(()));
        assert!(outcome(33.9).unwrap_err().contains("px apart"));
        assert!(outcome(93.1).unwrap_err().contains("face 1 of \"mesh\" crosses the border"));
        assert!(outcome(f64::NAN).unwrap_err().contains("crosses the border"));
    }
}
