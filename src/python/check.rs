//! Judges a layout without packing it.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{OwnedMesh, to_bytes};
use super::guard::run_guarded;
use super::messages::refused;
use super::{logging, settings};
use crate::check::{Checked, check_explained};
use crate::prepare::mesh::Mesh;

/// The options that decide what a check finds, in the add-on too.
const OPTIONS: [&str; 13] = [
    "texture_size",
    "margin_px",
    "border_px",
    "stacks",
    "similar_tolerance",
    "stack_offset",
    "tiles",
    "group_by",
    "group_layout",
    "shared_scale",
    "source_uv_map",
    "mip_levels",
    "block_align",
];

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check_options, module)?)?;
    module.add_function(wrap_pyfunction!(check_meshes, module)?)
}

#[pyfunction]
fn check_options() -> Vec<&'static str> {
    OPTIONS.into()
}

#[pyfunction]
fn check_meshes<'py>(
    py: Python<'py>,
    meshes: Vec<Bound<'py, PyDict>>,
    options: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyDict>> {
    let options = settings::read(options)?;
    let owned = OwnedMesh::read_all(&meshes)?;
    let meshes: Vec<Mesh> = owned.iter().map(OwnedMesh::borrow).collect();
    let outcome = py.detach(|| run_guarded(|| check_explained(&meshes, &options)));
    logging::forget_levels();
    let Checked { report, culprits, islands } = outcome.map_err(refused)??;

    let result = PyDict::new(py);
    let as_bytes = |marks: &Vec<bool>| to_bytes::<u8>(py, bytemuck::cast_slice(marks));
    result.set_item("culprits", culprits.iter().map(as_bytes).collect::<Vec<_>>())?;
    result.set_item("islands", islands.iter().map(|of| to_bytes(py, of)).collect::<Vec<_>>())?;
    result.set_item("report", report)?;
    Ok(result)
}
