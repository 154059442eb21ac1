//! `holecopy._native`: converts arguments, releases the GIL, and calls the library.
//!
//! Reports, exceptions and other plain values are Python classes, in the package beside this.

mod arguments;
mod bitmap;
mod call;
mod exit;
mod extents;
mod generated;
mod image;
mod inputs;
mod interpreter;
mod lists;
mod options;
mod ranged;
mod results;
mod streams;
mod token;
mod values;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::os::unix::ffi::OsStringExt;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::bitmap::{ranges_from_bitmap, ranges_from_slots};
    #[pymodule_export]
    use crate::extents::{Extents, extents};
    #[pymodule_export]
    use crate::image::{Chain, Chunks};
    #[pymodule_export]
    use crate::token::CancelToken;

    /// Run the holecopy command, which takes over the process's signals.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<Vec<u8>>) -> u8 {
        py.detach(|| holecopy_cli::run(arguments.into_iter().map(OsString::from_vec).collect()))
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::streams::prepare(module.py())?;
        crate::generated::add_jobs(module)?;
        module.add("__version__", holecopy::VERSION)
    }
}
