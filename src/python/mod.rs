//! The module `skerry._native`. It only converts; `python/skerry/_native.pyi` describes it.

mod arrays;
mod islands;
mod rect;
mod settings;

use std::sync::OnceLock;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList};

use crate::guard::run_guarded;
use crate::{Error, Mesh, Packed};
use arrays::{OwnedMesh, to_bytes};

pyo3::create_exception!(skerry, PackError, PyValueError, "Why nothing was packed, in words fit to show.");

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        PackError::new_err(error.to_string())
    }
}

/// Python's log levels are cached, so that a message nobody wants does not wait for the GIL.
static LOG_LEVELS: OnceLock<pyo3_log::ResetHandle> = OnceLock::new();

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // This fails only if the module is loaded again, when the first logger still serves.
    if let Ok(handle) = pyo3_log::try_init() {
        LOG_LEVELS.get_or_init(|| handle);
    }
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("PackError", module.py().get_type::<PackError>())?;
    rect::register(module)?;
    module.add_function(wrap_pyfunction!(options, module)?)?;
    module.add_function(wrap_pyfunction!(limits, module)?)?;
    module.add_function(wrap_pyfunction!(islands::find_islands, module)?)?;
    module.add_function(wrap_pyfunction!(pack_meshes, module)?)
}

#[pyfunction]
fn options(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    settings::table(py)
}

#[pyfunction]
fn limits(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    use crate::limits::{ISLANDS, TEXTURE_PX, TRIANGLES};
    [("triangles", TRIANGLES), ("islands", ISLANDS), ("texture_px", TEXTURE_PX as usize)].into_py_dict(py)
}

#[pyfunction]
fn pack_meshes<'py>(
    py: Python<'py>,
    meshes: Vec<Bound<'py, PyDict>>,
    options: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyDict>> {
    let options = settings::read(options)?;
    let owned = OwnedMesh::read_all(&meshes)?;
    let meshes: Vec<Mesh> = owned.iter().map(OwnedMesh::borrow).collect();

    // Workers take the GIL to log, so it must be free for as long as this thread waits for them.
    let outcome = py.detach(|| run_guarded(|| crate::pack(&meshes, &options)));
    // The next call must see new levels. Cached loggers would also keep their handlers' modules
    // alive, and the `bpy` module hangs at exit if it is never freed.
    if let Some(levels) = LOG_LEVELS.get() {
        levels.reset();
    }
    let packed = outcome.map_err(PackError::new_err)??;

    let moved = meshes.iter().zip(&packed.islands).map(|(mesh, islands)| moved_corners(mesh, islands));
    let report = packed.report.into_pyobject(py)?;
    // A layout with a fault is an error, so a pack's own report never lists one.
    report.set_item("faults", PyList::empty(py))?;
    let result = PyDict::new(py);
    result.set_item("moved", moved.map(|moved| to_bytes(py, &moved)).collect::<Vec<_>>())?;
    result.set_item("uv", packed.uv.into_iter().map(|uv| to_bytes(py, &uv)).collect::<Vec<_>>())?;
    result.set_item("islands", packed.islands.into_iter().map(|of| to_bytes(py, &of)).collect::<Vec<_>>())?;
    result.set_item("transforms", to_bytes(py, &packed.transforms))?;
    result.set_item("report", report)?;
    Ok(result)
}

fn moved_corners(mesh: &Mesh, islands: &[u32]) -> Vec<u8> {
    let mut moved = vec![0; mesh.uv.len()];
    for (corners, &island) in mesh.triangles.iter().zip(islands) {
        corners.iter().for_each(|&corner| moved[corner as usize] = u8::from(island != Packed::UNSELECTED));
    }
    moved
}
