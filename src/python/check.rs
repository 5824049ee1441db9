//! Judges a layout without packing it.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::to_bytes;
use super::waiting::wait_for;
use crate::check::{Checked, check_explained};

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
    let (Checked { report, culprits, islands }, _) =
        wait_for(py, &meshes, options, |meshes, options, _| check_explained(meshes, options))?;

    let result = PyDict::new(py);
    let as_bytes = |marks: &Vec<bool>| to_bytes::<u8>(py, bytemuck::cast_slice(marks));
    result.set_item("culprits", culprits.iter().map(as_bytes).collect::<Vec<_>>())?;
    result.set_item("islands", islands.iter().map(|of| to_bytes(py, of)).collect::<Vec<_>>())?;
    result.set_item("report", report)?;
    Ok(result)
}
