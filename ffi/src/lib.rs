//! libholecopy: the C interface. It converts arguments and results, and has no behaviour of its own.
//!
//! `include/holecopy.h` is generated from this crate, so items have their C names and their doc
//! comments are written for a C programmer.

#![allow(non_camel_case_types)]
// One pointer contract holds for every function. It is at the top of the header (cbindgen.toml).
#![allow(clippy::missing_safety_doc)]

mod argument;
mod bitmap;
mod callback;
mod cancel;
mod enums;
mod error;
mod extents;
mod file;
mod generated;
mod image;
mod member;
mod range;
mod ranged;
mod report;
mod scan;
mod sized;
mod stream;
mod version;

pub use bitmap::*;
pub use callback::*;
pub use cancel::*;
pub use enums::*;
pub use error::*;
pub use extents::*;
pub use file::*;
pub use generated::*;
pub use image::*;
pub use member::*;
pub use range::*;
pub use ranged::*;
pub use report::*;
pub use scan::*;
pub use stream::*;
pub use version::*;
