//! The packs that keep what is valid where it lies.

use std::time::Instant;

use glam::DVec2;

use super::packed::Packed;
use super::pipeline::Pipeline;
use crate::allocate::Allocator;
use crate::boxes::BoxPacker;
use crate::error::Error;
use crate::message::{Remedy, Sentence, Setting, sentence};
use crate::options::{Avoid, Options, Orient, ScaleMode, Stacks, setting};
use crate::prepare::mesh::Mesh;
use crate::prepare::pieces::Scene;
use crate::prepare::prepared::Prepared;
use crate::refusal::{Refusal, Result};
use crate::stop::Stop;
use crate::update::{self, Purpose};

/// For `keep_layout`.
pub fn update(meshes: &[Mesh], options: &Options, started: Instant, stop: Stop) -> Result<Packed> {
    attempt(meshes, options, started, stop, Purpose::Update).map_err(|refusal| {
        let works = |settings: &Vec<Setting>| {
            let changed = options.with(&Remedy::from_iter(settings.iter().cloned()));
            changed != *options
                && !stop.is_due()
                && attempt(meshes, &changed, started, stop, Purpose::Trial).is_ok()
        };
        match refusal.error {
            Error::DoesNotFit { .. } => with_advice(refusal, leniencies(options).into_iter().find(works)),
            _ => refusal,
        }
    })
}

/// Islands that keep their size among avoided ones stay too, if they are valid where they lie. `None`
/// if none is, or if the rest find no room around them.
pub fn among_avoided(meshes: &[Mesh], options: &Options, started: Instant, stop: Stop) -> Option<Packed> {
    let avoids = |mesh: &Mesh| mesh.selected.is_some_and(|selected| selected.contains(&false));
    let only_moves = options.scale_mode == ScaleMode::Keep
        && !options.average_scale
        && options.orient == Orient::None
        && options.stacks != Stacks::Similar
        && options.stack_offset == 0
        && meshes.iter().all(|mesh| mesh.sources.is_none());
    if options.avoid == Avoid::None || !only_moves || !meshes.iter().any(avoids) {
        return None;
    }
    fitted_in(meshes, &Options { keep_layout: true, ..options.clone() }, started, stop, Purpose::Shortcut)
        .ok()
}

/// Every island is part of the layout. With `avoid` and a selection, only the selected ones may move.
fn attempt(
    meshes: &[Mesh],
    options: &Options,
    started: Instant,
    stop: Stop,
    purpose: Purpose,
) -> Result<Packed> {
    let has_selection = |mesh: &Mesh| mesh.selected.is_none_or(|selected| selected.contains(&true));
    if options.avoid != Avoid::None && meshes.iter().any(has_selection) {
        return fitted_in(meshes, &Options { avoid: Avoid::All, ..options.clone() }, started, stop, purpose);
    }
    let everything: Vec<Vec<bool>> = meshes.iter().map(|mesh| vec![true; mesh.triangles.len()]).collect();
    let is_partial = meshes.iter().any(|mesh| mesh.selected.is_some());
    let whole: Vec<Mesh> = (meshes.iter().zip(&everything))
        .map(|(mesh, all)| Mesh {
            selected: None,
            preferred: mesh.selected.or(is_partial.then_some(all)),
            ..*mesh
        })
        .collect();
    fitted_in(&whole, &Options { avoid: Avoid::None, ..options.clone() }, started, stop, purpose)
}

fn fitted_in(
    meshes: &[Mesh],
    options: &Options,
    started: Instant,
    stop: Stop,
    purpose: Purpose,
) -> Result<Packed> {
    let base_px = DVec2::from(options.texture_px().map(f64::from));
    let scene = Scene::new(meshes, base_px, |_| Ok(()))?;
    let mut prepared = Prepared::new(&scene, base_px, options, stop)?;
    let updated = update::update(&mut prepared, stop, purpose)?;
    // Nothing is left to pack, so any packer will do.
    let allocator =
        Allocator { pieces: &prepared.assembly.pieces, options, packer: &BoxPacker::Sprite, stop };
    Pipeline::new(&prepared, allocator, started).updated(updated)
}

/// A layout that was made with other settings clashes everywhere. These may be the ones.
fn leniencies(options: &Options) -> Vec<Vec<Setting>> {
    let stacked =
        matches!(options.stacks, Stacks::Separate | Stacks::Auto).then(|| setting!(stacks = Stacks::Keep));
    let narrower = [0.5, 0.25, 0.0].map(|share: f64| {
        let [margin, border] = [options.margin_px, options.border_px].map(|px| (px * share).floor());
        vec![setting!(margin_px = margin), setting!(border_px = border)]
    });
    stacked.map(|keep| vec![keep]).into_iter().chain(narrower).collect()
}

fn with_advice(refusal: Refusal, settings: Option<Vec<Setting>>) -> Refusal {
    let Some(settings) = settings else { return refusal };
    let words = Sentence::join(settings.iter().cloned().map(Sentence::setting), " and ");
    refusal.advising(sentence![". It also fits with ", words]).remedy(settings)
}
