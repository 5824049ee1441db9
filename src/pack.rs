//! The whole path: meshes, pieces, a search, new UVs, their check and the report.

use std::time::{Duration, Instant};

use glam::DVec2;

use crate::apply::{Applied, apply, outlines_px};
use crate::error::Result;
use crate::islands::UNSELECTED;
use crate::mesh::Mesh;
use crate::model::{Frame, Layout, Placement, Problem, Stop};
use crate::options::{Mode, Options, Orient};
use crate::orient::Oriented;
use crate::pieces::{Scene, Source};
use crate::report::{Report, overlaps};
use crate::verify::shapes::Shapes;
use crate::watch::Watch;
use crate::{boxes, room, shape, verify};

/// A box method that covers less than this share of what plain rows do is the wrong one for the job.
const POOR_SHARE_OF_ROWS: f64 = 0.5;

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
    run(meshes, options, None)
}

pub fn pack_watched(meshes: &[Mesh], options: &Options, watch: Watch) -> Result<Packed> {
    let quick = Options { mode: Mode::Strip, ..options.clone() };
    let first = run(meshes, &quick, None)?;
    let edges = |(mesh, uv): (&Mesh, &Vec<[f32; 2]>)| {
        mesh.triangles.iter().map(|t| [uv[t[0] as usize], uv[t[1] as usize]]).collect::<Vec<_>>()
    };
    let outlines = meshes.iter().zip(&first.uv).flat_map(edges).collect();
    watch.watcher.better(first, outlines);
    watch.watcher.stage(0.0, if watch.endless { 0.0 } else { 1.0 });
    run(meshes, options, Some(watch))
}

fn run(meshes: &[Mesh], options: &Options, watch: Option<Watch>) -> Result<Packed> {
    let started = Instant::now();
    options.check()?;
    let asked = room::asked_frame(options);
    let scene = Scene::new(meshes, asked.size, |islands| room::check(&asked, islands))?;
    log::debug!("Found {} islands after {:.1?}", scene.pieces.len(), started.elapsed());

    let deadline = (options.time_limit > 0.0).then(|| started + Duration::from_secs_f64(options.time_limit));
    let frame = room::search_frame(&asked);
    let oriented = Oriented::new(&scene.pieces, options.orient);
    let problem = Problem {
        pieces: oriented.pieces(),
        frame,
        turns: options.turns(),
        stop: Stop { deadline, asked: watch.map(|watch| watch.stopped) },
    };
    let found = search(&problem, options, &asked)?;
    let layout = oriented.for_given_pieces(found.layout);
    log::debug!("Finished the search after {:.1?}", started.elapsed());

    // The other settings ask for an arrangement, which a fuller input does not make up for.
    let may_keep_input = options.mode == Mode::Shape && options.orient == Orient::None;
    let (Applied { uv, transforms, .. }, mut report) = finish(&scene, &asked, &layout, may_keep_input)?;
    report.note_covered(&scene, overlaps::covered_triangle(&scene, &uv));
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
    Ok(Packed { uv, islands: scene.islands, transforms, report })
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
            return Ok(Found { layout: found.layout, gpu: found.gpu, warning: found.warning });
        }
        Mode::Strip => boxes::pack_in_strip(problem, options.strip_method),
        Mode::Sprite => boxes::pack_as_sprites(problem),
    };
    let Some(layout) = boxed else {
        let warning =
            "The chosen method has no room for so many margins, so the islands were laid in plain rows";
        return Ok(Found { layout: start()?, gpu: None, warning: Some(warning) });
    };
    let warning =
        "The chosen method covers far less than plain rows would. Use Strip mode with the Best method";
    Ok(Found { warning: is_far_below_rows(problem, &layout).then_some(warning), layout, gpu: None })
}

fn is_far_below_rows(problem: &Problem, layout: &Layout) -> bool {
    let boxes = problem.pieces.iter().zip(&layout.placements);
    let area: f64 =
        boxes.map(|(piece, placement)| piece.bounds(placement.turn).size().element_product()).sum();
    let squared = layout.scale * layout.scale;
    // Rows cannot beat a full texture, so most packs need not lay them.
    area * squared < POOR_SHARE_OF_ROWS * problem.frame.size.element_product()
        && boxes::start(problem).is_some_and(|rows| squared < POOR_SHARE_OF_ROWS * rows.scale * rows.scale)
}

/// Applies the layout, unless the input may be kept, is valid and covers more.
fn finish(scene: &Scene, asked: &Frame, layout: &Layout, may_keep_input: bool) -> Result<(Applied, Report)> {
    let input = outlines_px(scene, |mesh| scene.meshes[mesh].uv, asked.size);
    let stacked = overlaps::stacked_pair(&input);
    let covers_more = layout.scale < 1.0;
    if may_keep_input
        && covers_more
        && stacked.is_none()
        && verify::passes(&input, asked, room::hair_px(asked))
    {
        return Ok(keep_input(scene, asked, &input));
    }
    drop(input);
    let applied = apply(scene, asked, layout)?;
    let mut report = Report::of(scene, asked, layout, applied.least_gap_px);
    report.note_stacks(scene, stacked);
    Ok((applied, report))
}

fn keep_input(scene: &Scene, asked: &Frame, input: &Shapes) -> (Applied, Report) {
    let applied = Applied {
        uv: scene.meshes.iter().map(|mesh| mesh.uv.to_vec()).collect(),
        transforms: vec![[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]; scene.pieces.len()],
        // The input has passed, so a fault here can only be islands that touch at a margin of 0.
        least_gap_px: verify::check(input, asked).unwrap_or(Some(0.0)),
    };
    let in_place = |source: &Source| Placement::new(DVec2::X, source.centre_uv * asked.size);
    let layout = Layout { scale: 1.0, placements: scene.sources.iter().map(in_place).collect() };
    let mut report = Report::of(scene, asked, &layout, applied.least_gap_px);
    report.note_kept_input();
    (applied, report)
}
