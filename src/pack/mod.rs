//! The whole path: meshes, pieces, a search, new UVs, their check and the report.

mod apply;
mod input;
mod keeping;
mod packed;
mod pipeline;
mod report;
mod rounds;
#[cfg(test)]
mod tests;
pub mod watch;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec2;

pub use self::packed::Packed;
use self::pipeline::{Extent, Pipeline};
pub use self::report::{GroupReport, Report};
use self::watch::Watch;
use crate::allocate::margins::Crowd;
use crate::allocate::{Allocator, margins};
use crate::bin_packer::BinPacker;
use crate::boxes::BoxPacker;
use crate::error::Error;
use crate::options::{Device, Effort, GroupBy, Mode, Options, Stacks};
use crate::prepare::mesh::Mesh;
use crate::prepare::pieces::Scene;
use crate::prepare::prepared::Prepared;
use crate::refusal::{Refusal, Result};
use crate::shape::{Card, Engine, ShapePacker, first_card};
use crate::stop::{Request, Stop};

/// Most packs at the least effort are over in less than this, long before a driver is ready. They do
/// not start one, which would only take memory, and keep a short script from ending.
const FAST_PACK: Duration = Duration::from_millis(250);

/// Packs the selected islands of all `meshes` into one texture at one scale, or as the options group them.
///
/// The new UVs are checked on exact geometry before they are returned. The work runs on rayon's
/// current thread pool, and the result does not depend on the number of threads.
///
/// # Errors
/// An [`Error`] says which option or mesh is at fault, or which limit the job is beyond.
pub fn pack(meshes: &[Mesh], options: &Options) -> std::result::Result<Packed, Error> {
    Ok(pack_explained(meshes, options)?)
}

/// As [`pack`], but a refusal comes as data too, with the settings that would mend it.
///
/// ```
/// let uv = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [2.0, 0.0], [3.0, 0.0], [2.0, 1.0]];
/// let meshes = [skerry::Mesh::new(&uv, &[[0, 1, 2], [3, 4, 5]])];
/// let mut options = skerry::Options::default();
/// (options.effort, options.tiles) = (skerry::Effort::Fast, 0);
///
/// let message = skerry::pack_explained(&meshes, &options).unwrap_err().message;
/// assert_eq!(message.kind, "conflict");
/// assert!(skerry::pack(&meshes, &options.with(&message.remedies[0])).is_ok());
/// ```
///
/// # Errors
/// Those of [`pack`].
pub fn pack_explained(meshes: &[Mesh], options: &Options) -> std::result::Result<Packed, Refusal> {
    pack_watched(meshes, options, &Request::default(), None)
}

/// As [`pack`], and with the same result unless it is stopped.
pub fn pack_watched(
    meshes: &[Mesh],
    options: &Options,
    stop: &Request,
    watch: Option<Watch>,
) -> Result<Packed> {
    pack_with(meshes, options, stop, watch, first_card()).map_err(|refusal| options.fit_refusal(refusal))
}

fn pack_with(
    meshes: &[Mesh],
    options: &Options,
    stop: &Request,
    watch: Option<Watch>,
    card: Arc<Card>,
) -> Result<Packed> {
    let started = Instant::now();
    options.check()?;
    let stop = Stop::new(started, options.time_limit, Some(stop));
    if options.keep_layout {
        return keeping::update(meshes, options, started, stop);
    }
    if let Some(packed) = keeping::among_avoided(meshes, options, started, stop) {
        return Ok(packed);
    }
    let base_px = DVec2::from(options.texture_px().map(f64::from));
    // Where every island needs a place in one tile, too many are refused before any is traced.
    let is_plain = options.stacks == Stacks::Separate
        && options.tiles == 1
        && !options.keep_pinned
        && matches!(options.group_by, GroupBy::Auto | GroupBy::None)
        && meshes.iter().all(|mesh| mesh.tiled.is_none() && mesh.sources.is_none());
    let scene = Scene::new(meshes, base_px, |islands| {
        if is_plain { margins::check(base_px, options, Crowd::in_one_tile(islands)) } else { Ok(()) }
    })?;
    let prepared = Prepared::new(&scene, base_px, options, stop)?;
    log::debug!("Found {} islands after {:.1?}", scene.pieces.len(), started.elapsed());

    let search = |engine: &Engine| {
        let packer: &dyn BinPacker = match options.mode {
            Mode::Shape => &ShapePacker { options, engine },
            Mode::Strip => &BoxPacker::Strip(options.strip_method),
            Mode::Sprite => &BoxPacker::Sprite,
        };
        let allocator = Allocator { pieces: &prepared.assembly.pieces, options, packer, stop };
        solve(&Pipeline::new(&prepared, allocator, started), watch, engine)
    };
    let engine = engine(options, card, stop)?;
    let packed = match search(&engine) {
        Err(Refusal { error: Error::Cuda(_), .. }) if options.device == Device::Auto => {
            search(&engine.without_card())?
        }
        packed => packed?,
    };
    let Report { islands, coverage, seconds, device, .. } = packed.report;
    log::info!("Packed {islands} islands to {:.1}% coverage in {seconds:.3} s on {device}", 100.0 * coverage);
    Ok(packed)
}

fn engine<'a>(options: &Options, card: Arc<Card>, stop: Stop<'a>) -> Result<Engine<'a>> {
    let delay = if options.effort == Effort::Fast { FAST_PACK } else { Duration::ZERO };
    match (options.mode, options.device) {
        (Mode::Shape, Device::Auto) => Ok(Engine::sharing(card, delay, stop)),
        (Mode::Shape, Device::Cuda) => Ok(Engine::on_card(card, stop)?),
        _ => Ok(Engine::on_cores(stop)),
    }
}

fn solve(pipeline: &Pipeline, watch: Option<Watch>, engine: &Engine) -> Result<Packed> {
    let found = match watch {
        Some(watch) => watch::follow(pipeline, watch),
        None => pipeline.search(pipeline.budget(), None).and_then(|found| match pipeline.prepared.options {
            options if options.effort == Effort::Max => {
                rounds::go_on(pipeline, found, Extent::asked(options, false), |_, _| Ok(()))
            }
            _ => Ok(found),
        }),
    };
    let found = found.and_then(|found| Ok((pipeline.smallest_size(&found)?, found)));
    // A refusal, too, may rest on a wrong answer.
    engine.finish()?;
    let (smallest, found) = found?;
    let mut packed = pipeline.packed(found)?;
    packed.report.smallest_texture_size = smallest;
    Ok(packed)
}
