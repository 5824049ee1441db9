//! Judges any layout, and finds every island and face that is at fault.
//!
//! Unlike [`crate::verify`], which stops at the first fault of a layout that should have none, it
//! expects piles, several tiles and UVs that a file has rounded.

mod clashes;
mod density;
mod faces;
mod findings;
mod piles;
mod survey;

use std::time::Instant;

use glam::DVec2;

use crate::error::{self, Error};
use crate::message::{self, Message};
use crate::options::{Options, ScaleMode};
use crate::prepare::assembly::density::Areas;
use crate::prepare::islands::UNSELECTED;
use crate::prepare::mesh::Mesh;
use crate::refusal::Result;
pub use findings::CheckCounts;
use findings::Findings;
use piles::Piles;
use survey::Survey;

/// The figures and findings of one check. Those that a pack's [`Report`](crate::Report) has too mean
/// the same here.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
#[non_exhaustive]
pub struct CheckReport {
    pub coverage: f64,
    pub islands: usize,
    pub stacks: usize,
    pub device: &'static str,
    pub seconds: f64,
    pub texture_size: [u32; 2],
    pub tiles: Vec<u32>,
    pub margin_px: f64,
    pub border_px: f64,
    pub least_gap_px: Option<f64>,
    pub texel_density: Option<f64>,
    pub counts: CheckCounts,
    /// A sentence for each way in which the layout breaks the options. A sound layout has none.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// The faults and then the warnings, as data.
    pub messages: Vec<Message>,
}

/// The result of [`check`](crate::check()).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checked {
    pub report: CheckReport,
    /// For each mesh, whether each triangle is a culprit.
    pub culprits: Vec<Vec<bool>>,
    /// For each mesh, the island of each triangle, as messages number them. A mesh that could not be
    /// judged has [`Packed::UNSELECTED`](crate::Packed::UNSELECTED) throughout.
    pub islands: Vec<Vec<u32>>,
}

/// Judges all the islands of `meshes`, selected or not.
///
/// ```
/// let uv = [[0.1, 0.1], [0.6, 0.1], [0.1, 0.6], [0.2, 0.2], [0.7, 0.2], [0.2, 0.7]];
/// let mesh = skerry::Mesh::new(&uv, &[[0, 1, 2], [3, 4, 5]]);
///
/// let checked = skerry::check(&[mesh], &skerry::Options::default())?;
/// assert_eq!(checked.report.messages[0].kind, "overlap");
/// assert_eq!(checked.culprits, [[true, true]]);
/// # Ok::<(), skerry::Error>(())
/// ```
///
/// # Errors
/// Only for options or arrays that are invalid, or beyond a limit. Anything wrong with the UVs is a fault.
pub fn check(meshes: &[Mesh], options: &Options) -> std::result::Result<Checked, Error> {
    Ok(check_explained(meshes, options)?)
}

pub fn check_explained(meshes: &[Mesh], options: &Options) -> Result<Checked> {
    // The scale is whatever it is, so it rules out no count of tiles.
    let options = Options { scale_mode: ScaleMode::Keep, ..options.clone() };
    judge(meshes, &options).map_err(|refusal| options.fit_refusal(refusal))
}

fn judge(meshes: &[Mesh], options: &Options) -> Result<Checked> {
    let started = Instant::now();
    options.check()?;
    let mut findings = Findings::new(meshes);
    let mut usable = Vec::new();
    for (index, mesh) in meshes.iter().enumerate() {
        let is_usable = is_usable(index, mesh, &mut findings)?;
        usable.push(if is_usable { Mesh { selected: None, ..*mesh } } else { Mesh::new(&[], &[]) });
    }
    let mut report = CheckReport {
        coverage: 0.0,
        islands: 0,
        stacks: 0,
        device: "CPU",
        seconds: 0.0,
        texture_size: options.texture_px(),
        tiles: Vec::new(),
        margin_px: options.raised_margin_px(),
        border_px: options.raised_border_px(),
        least_gap_px: None,
        texel_density: None,
        counts: CheckCounts::default(),
        faults: Vec::new(),
        warnings: Vec::new(),
        messages: Vec::new(),
    };
    let mut islands = vec![Vec::new(); meshes.len()];
    if usable.iter().any(|mesh| !mesh.triangles.is_empty()) {
        let survey = Survey::new(&usable, options)?;
        let piles = Piles::new(&survey, options);
        let spread = clashes::judge(&survey, &piles, options, &mut findings);
        faces::judge(&survey, &piles.stacks, &mut findings);
        density::judge(&survey, &piles.stacks, options, &mut findings);
        report.texel_density =
            (0..survey.islands()).map(|island| survey.areas(island)).sum::<Areas>().density();
        findings.note_loose(&survey, &piles.loose);
        findings.mark_islands(&survey);
        (report.islands, report.stacks) = (survey.islands(), piles.stacks.len());
        (report.coverage, report.least_gap_px) = (spread.coverage, spread.least_gap_px);
        report.tiles = piles.tile_numbers();
        report.texture_size = (0..survey.islands())
            .map(|at| survey.size_px(at))
            .fold(DVec2::ZERO, DVec2::max)
            .as_uvec2()
            .into();
        islands = survey.scene.islands;
    }
    for (islands, mesh) in islands.iter_mut().zip(meshes) {
        islands.resize(mesh.triangles.len(), UNSELECTED);
    }
    let Findings { counts, mut messages, culprits, .. } = findings;
    messages.sort_by_key(|message| !message.is_fault);
    messages.iter_mut().for_each(|message| options.fit_remedies(message));
    let [faults, warnings] = [true, false].map(|of_faults| message::sentences(&messages, of_faults));
    let seconds = started.elapsed().as_secs_f64();
    Ok(Checked {
        report: CheckReport { counts, faults, warnings, messages, seconds, ..report },
        culprits,
        islands,
    })
}

/// A mesh whose UVs are no layout at all is one fault, and the others are judged without it.
fn is_usable(index: usize, mesh: &Mesh, findings: &mut Findings) -> Result<bool> {
    let is_point = |corners: &[u32; 3]| corners.iter().all(|&at| mesh.uv_key(at) == mesh.uv_key(corners[0]));
    match mesh.check() {
        Err(Error::NotFinite { object, face }) => {
            let is_broken = |corners: &[u32; 3]| corners.iter().any(|&at| !mesh.point(at).is_finite());
            findings.culprits[index] = mesh.triangles.iter().map(is_broken).collect();
            let found = error::not_finite(&object, face).then(", so the rest of that mesh was not checked");
            findings.messages.push(Message::fault("not_finite", found));
        }
        Err(error) => return Err(error.into()),
        Ok(()) if mesh.triangles.is_empty() || !mesh.triangles.iter().all(is_point) => return Ok(true),
        Ok(()) => {
            findings.culprits[index].fill(true);
            findings.messages.push(Error::NotUnwrapped { object: mesh.name.into() }.message());
        }
    }
    Ok(false)
}
