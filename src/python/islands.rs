//! Islands without a pack, for the add-on's tools that act on whole islands.

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use super::arrays::{OwnedMesh, to_bytes};
use super::guard::run_guarded;
use super::messages::refused;
use crate::prepare::islands::Islands;

#[pyfunction]
pub fn find_islands<'py>(
    py: Python<'py>,
    meshes: Vec<Bound<'py, PyDict>>,
) -> PyResult<Vec<Bound<'py, PyByteArray>>> {
    let owned = OwnedMesh::read_all(&meshes)?;
    let find = |mesh: crate::Mesh| mesh.check().map(|()| Islands::of(&mesh).of_triangle);
    let find_all = || owned.iter().map(OwnedMesh::borrow).map(find).collect::<Result<Vec<_>, _>>();
    let found = py.detach(|| run_guarded(find_all)).map_err(refused)??;
    Ok(found.iter().map(|islands| to_bytes(py, islands)).collect())
}
