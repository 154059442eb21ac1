//! `holecopy.CancelToken`.

use pyo3::prelude::*;

/// Stops every job that was given it as `cancel`. Any thread may trip it, and it stays tripped.
#[pyclass(frozen, module = "holecopy")]
pub struct CancelToken(pub holecopy::CancelToken);

#[pymethods]
impl CancelToken {
    #[new]
    fn new() -> Self {
        Self(holecopy::CancelToken::new())
    }

    /// Trip the token. Its jobs clean up, and raise an `Error` of kind "cancelled".
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether this token, or one that it is a child of, has been tripped.
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    /// A token that trips with this one, and that can also be tripped alone.
    fn child(&self) -> Self {
        Self(self.0.child())
    }

    fn __repr__(&self) -> String {
        format!("<holecopy.CancelToken{}>", if self.is_cancelled() { " cancelled" } else { "" })
    }
}
