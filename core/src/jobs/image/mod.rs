//! `Image`, which reads a chain without merging it.

mod open;
mod scan;

pub use open::Image;
pub use scan::{Chunk, Scan};
