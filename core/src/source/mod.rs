//! What jobs read. A [`Source`] is one thing with bytes, and an [`Image`] is sources laid over one another.
//!
//! A new kind of source is a file that implements the trait, and a line in `choose.rs`.

mod choose;
mod file;
mod image;
mod interface;

pub(crate) use choose::{open_live_source, open_source};
pub(crate) use image::{Image, MappedDiff};
pub(crate) use interface::{Route, SharedSource, Source};

#[cfg(test)]
pub(crate) mod memory;
