//! The strip and sprite packers in Python.

use pyo3::buffer::{Element, PyUntypedBuffer};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray};

use super::arrays::to_bytes;
use super::settings;
use crate::error::check_limit;
use crate::limits::{self, BOX_SIDE};
use crate::{Error, StripMethod};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<SpritePacker>()?;
    module.add_function(wrap_pyfunction!(pack_strip, module)?)
}

#[pyfunction]
fn pack_strip<'py>(
    sizes: &Bound<'py, PyAny>,
    width: &Bound<'py, PyAny>,
    method: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyByteArray>, u64)> {
    let py = sizes.py();
    let mut chosen = StripMethod::Best;
    settings::choose("method", &mut chosen, method)?;
    let width = read_side(width, || "The strip's width".into())?;
    check_limit("boxes", sizes.len()?, limits::BOXES)?;
    let sizes = valid_array(sizes).map_or_else(|| read_sizes(sizes), Ok)?;
    let packing = py.detach(move || crate::pack_strip(&sizes, width, chosen))?;
    Ok((to_bytes(py, &packing.positions), packing.height))
}

/// Hands out places in an atlas of fixed size, one sprite at a time.
#[pyclass(module = "skerry")]
struct SpritePacker(crate::SpritePacker);

#[pymethods]
impl SpritePacker {
    #[new]
    fn new(width: &Bound<PyAny>, height: &Bound<PyAny>) -> PyResult<Self> {
        let width = read_side(width, || "The atlas's width".into())?;
        let height = read_side(height, || "The atlas's height".into())?;
        Ok(Self(crate::SpritePacker::new(width, height)?))
    }

    /// The (x, y) of a new sprite, or None, with nothing changed, if no free region holds it.
    fn alloc(&mut self, w: &Bound<PyAny>, h: &Bound<PyAny>) -> PyResult<Option<(u32, u32)>> {
        let width = read_side(w, || "The sprite's width".into())?;
        let height = read_side(h, || "The sprite's height".into())?;
        Ok(self.0.alloc(width, height)?.map(Into::into))
    }

    /// The (x, y, width, height) of each free region, by falling perimeter.
    #[getter]
    fn free_regions(&self) -> Vec<(u32, u32, u32, u32)> {
        self.0.free_regions().into_iter().map(Into::into).collect()
    }
}

/// The quick way, for an array of the usual integers. [`read_sizes`] reads the rest, and names faults.
fn valid_array(sizes: &Bound<PyAny>) -> Option<Vec<[u32; 2]>> {
    fn read<T: Element + TryInto<u32>>(py: Python, buffer: &PyUntypedBuffer) -> Option<Vec<[u32; 2]>> {
        let numbers = buffer.as_typed::<T>().ok()?.to_vec(py).ok()?;
        let mut sizes = Vec::with_capacity(numbers.len() / 2);
        for &[width, height] in numbers.as_chunks().0 {
            sizes.push([width.try_into().ok()?, height.try_into().ok()?]);
        }
        Some(sizes)
    }
    let (py, buffer) = (sizes.py(), PyUntypedBuffer::get(sizes).ok()?);
    // A longer format names a byte order.
    let plain = matches!(buffer.shape(), [_, 2]) && buffer.format().count_bytes() == 1;
    plain.then(|| {
        read::<i64>(py, &buffer).or_else(|| read::<i32>(py, &buffer)).or_else(|| read::<u32>(py, &buffer))
    })?
}

fn read_sizes(sizes: &Bound<PyAny>) -> PyResult<Vec<[u32; 2]>> {
    let read = |(index, size): (usize, PyResult<Bound<PyAny>>)| {
        let size = size?;
        let [width, height]: [Bound<PyAny>; 2] = (size.extract())
            .map_err(|_| PyTypeError::new_err(format!("Box {index} must be a pair (w, h), not {size:?}")))?;
        Ok([
            read_side(&width, || format!("The width of box {index}"))?,
            read_side(&height, || format!("The height of box {index}"))?,
        ])
    };
    sizes.try_iter()?.enumerate().map(read).collect()
}

fn read_side(value: &Bound<PyAny>, name: impl FnOnce() -> String) -> PyResult<u32> {
    let invalid = |name| Err(Error::InvalidSide { name, value: value.to_string() }.into());
    match value.extract::<f64>() {
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => invalid(name()),
        Ok(number) if !value.is_instance_of::<PyBool>() => {
            let side = number as u32;
            if f64::from(side) == number && (1..=BOX_SIDE).contains(&side) {
                Ok(side)
            } else {
                invalid(name())
            }
        }
        _ => Err(PyTypeError::new_err(format!("{} must be a whole number, not {value:?}", name()))),
    }
}
