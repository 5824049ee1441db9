//! The whole path: meshes, pieces, a search, new UVs, their check and the report.

use std::time::{Duration, Instant};

use glam::{DMat2, DVec2, Vec2};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::islands::{ITEMS_PER_TASK, UNSELECTED};
use crate::mesh::Mesh;
use crate::model::{Frame, Layout, Placement, Problem, Stop};
use crate::options::{Mode, Options, Orient};
use crate::orient::Oriented;
use crate::pieces::Scene;
use crate::report::{FaceName, Report, overlaps};
use crate::verify::shapes::Shapes;
use crate::verify::{self, Fault};
use crate::{boxes, room, shape};

/// The result of [`pack`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Packed {
    /// For each mesh, the UV of each corner. Corners of no packed island keep their bits.
    pub uv: Vec<Vec<[f32; 2]>>,
    /// For each mesh, the island of each triangle: an index of `transforms`, or [`Packed::UNSELECTED`].
    pub islands: Vec<Vec<u32>>,
    /// For each island, the two rows of the matrix that takes an old `[u, v, 1]` to the new UV.
    pub transforms: Vec<[[f64; 3]; 2]>,
    /// Figures and warnings.
    pub report: Report,
}

impl Packed {
    /// Stands in `islands` for a triangle whose island was not selected.
    pub const UNSELECTED: u32 = UNSELECTED;
}

/// Packs the selected islands of all `meshes` into one texture, at one scale.
///
/// The new UVs are checked on exact geometry before they are returned. The work runs on rayon's
/// current thread pool, and the result does not depend on the number of threads.
///
/// # Errors
/// An [`Error`] says which option or mesh is at fault, or which limit the job is beyond.
pub fn pack(meshes: &[Mesh], options: &Options) -> Result<Packed> {
    let started = Instant::now();
    options.check()?;
    let asked = room::asked_frame(options);
    let scene = Scene::new(meshes, asked.size, |islands| room::check(&asked, islands))?;
    log::debug!("Found {} islands after {:.1?}", scene.pieces.len(), started.elapsed());

    let deadline = (options.time_limit > 0.0).then(|| started + Duration::from_secs_f64(options.time_limit));
    let frame = room::search_frame(&asked);
    let oriented = Oriented::new(&scene.pieces, options.orient);
    let problem =
        Problem { pieces: oriented.pieces(), frame, turns: options.turns(), stop: Stop { deadline } };
    let found = search(&problem, options, &asked)?;
    let layout = oriented.for_given_pieces(found.layout);
    log::debug!("Finished the search after {:.1?}", started.elapsed());

    // The other settings ask for an arrangement, which a fuller input does not make up for.
    let may_keep_input = options.mode == Mode::Shape && options.orient == Orient::None;
    let mut packed = finish(scene, &asked, &layout, may_keep_input)?;
    let report = &mut packed.report;
    report.warnings.extend(found.warning.map(String::from));
    if found.gpu.is_some() {
        (report.device, report.gpu) = ("CUDA", found.gpu);
    }
    report.seconds = started.elapsed().as_secs_f64();
    log::info!(
        "Packed {} islands to {:.1}% coverage in {:.3} s on {}",
        report.islands,
        100.0 * report.coverage,
        report.seconds,
        report.device
    );
    Ok(packed)
}

struct Found {
    layout: Layout,
    gpu: Option<String>,
    warning: Option<&'static str>,
}

fn search(problem: &Problem, options: &Options, asked: &Frame) -> Result<Found> {
    let start = || boxes::start(problem).ok_or_else(|| room::refusal(asked, problem.pieces.len()));
    let boxed = match options.mode {
        Mode::Shape => {
            let found = shape::pack(problem, options, start()?)?;
            return Ok(Found { layout: found.layout, gpu: found.gpu, warning: None });
        }
        Mode::Strip => boxes::pack_in_strip(problem, options.strip_method),
        Mode::Sprite => boxes::pack_as_sprites(problem),
    };
    let warning = "The chosen method has no room for so many margins, so the islands were laid in plain rows";
    Ok(Found {
        warning: boxed.is_none().then_some(warning),
        layout: boxed.map_or_else(start, Ok)?,
        gpu: None,
    })
}

/// Applies the layout, unless the input may be kept, is valid and covers more.
fn finish(scene: Scene, asked: &Frame, layout: &Layout, may_keep_input: bool) -> Result<Packed> {
    let old_uv: Vec<&[[f32; 2]]> = scene.meshes.iter().map(|mesh| mesh.uv).collect();
    let input = outlines_px(&scene, &old_uv, asked.size);
    if may_keep_input && layout.scale < 1.0 && verify::passes(&input, asked, room::hair_px(asked)) {
        return Ok(keep_input(scene, asked, &input));
    }
    let (stacked, applied) =
        rayon::join(move || overlaps::stacked_pair(&input), || apply(&scene, asked, layout));
    let (uv, transforms, least_gap_px) = applied?;

    let mut report = Report { least_gap_px, ..Report::of(&scene, asked, layout) };
    if let Some(pair) = stacked {
        let [one, other] = pair.map(|island| FaceName::of_island(&scene, island));
        report.warnings.push(format!("Stacked islands were separated, such as those at {one} and {other}"));
    }
    Ok(packed(scene, uv, transforms, report))
}

fn keep_input(scene: Scene, asked: &Frame, input: &Shapes) -> Packed {
    let in_place =
        |source: &crate::pieces::Source| Placement { turn: DVec2::X, offset: source.centre_uv * asked.size };
    let layout = Layout { scale: 1.0, placements: scene.sources.iter().map(in_place).collect() };
    // The input has passed, so a fault here can only be islands that touch at a margin of 0.
    let least_gap_px = verify::check(input, asked).unwrap_or(Some(0.0));
    let mut report = Report { least_gap_px, kept_input: true, ..Report::of(&scene, asked, &layout) };
    let kept =
        "The UVs were kept as they were: they meet every setting, and the search found no fuller layout";
    report.warnings.insert(0, kept.into());
    let uv = scene.meshes.iter().map(|mesh| mesh.uv.to_vec()).collect();
    let transforms = vec![[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]; scene.pieces.len()];
    packed(scene, uv, transforms, report)
}

fn packed(scene: Scene, uv: MeshUvs, transforms: Vec<Matrix>, mut report: Report) -> Packed {
    if let Some((mesh, triangle)) = overlaps::covered_triangle(&scene, &uv) {
        let face = FaceName::of_triangle(&scene, mesh, triangle);
        report
            .warnings
            .push(format!("Packed islands overlap unselected ones of the same material, as at {face}"));
    }
    Packed { uv, islands: scene.islands, transforms, report }
}

type MeshUvs = Vec<Vec<[f32; 2]>>;
type Matrix = [[f64; 3]; 2];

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

/// The new UVs, the matrices and the least gap, if the UVs pass their check.
fn apply(scene: &Scene, asked: &Frame, layout: &Layout) -> Result<(MeshUvs, Vec<Matrix>, Option<f64>)> {
    assert_eq!(layout.placements.len(), scene.sources.len(), "a layout places every piece");
    let moves: Vec<Move> = (scene.sources.iter().zip(&layout.placements))
        .map(|(source, placement)| Move::new(source.centre_uv, placement, layout.scale, asked.size))
        .collect();
    let meshes = scene.meshes.par_iter().zip(&scene.islands);
    let uv: MeshUvs = meshes.map(|(mesh, islands)| moved_uv(mesh, islands, &moves)).collect();
    let least_gap_px = verify::check(&outlines_px(scene, &uv, asked.size), asked)
        .map_err(|fault| Error::Unverified(describe(scene, fault)))?;
    Ok((uv, moves.iter().map(Move::matrix).collect(), least_gap_px))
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

/// The islands' outlines in pixels, read from the float32 `uv` of each mesh.
fn outlines_px(scene: &Scene, uv: &[impl AsRef<[[f32; 2]]>], size_px: DVec2) -> Shapes {
    let mut shapes = Shapes::default();
    for source in &scene.sources {
        let uv = uv[source.mesh].as_ref();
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
