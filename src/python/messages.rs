//! Messages and refusals in Python.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::{Error, Message, Refusal};

pyo3::create_exception!(skerry, PackError, PyValueError, "Why nothing was packed, in words fit to show.");

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    let class = module.py().get_type::<PackError>();
    class.setattr("details", module.py().None())?;
    module.add("PackError", class)
}

/// The data goes into the exception's `__dict__`, which pickling keeps.
pub fn refused(message: Box<Message>) -> PyErr {
    Python::attach(|py| {
        let error = PackError::new_err(message.to_string());
        error.value(py).setattr("details", *message).err().unwrap_or(error)
    })
}

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        refused(refusal.message)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Refusal::from(error).into()
    }
}
