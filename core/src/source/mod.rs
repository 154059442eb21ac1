//! What jobs read. A [`Source`] is one thing with bytes, and an [`Image`] is sources laid over one another.
//!
//! A new kind of source is a file that implements the trait, and a line in `choose.rs`.

mod choose;
mod file;
mod image;
mod interface;
mod sealed;

pub(crate) use choose::{open_live_source, open_source};
pub(crate) use image::{Image, MappedDiff};
pub(crate) use interface::{AwaitedPage, Route, SharedSource, Source};
pub(crate) use sealed::{refuse_broken_seal, refuse_sealed, seal_end, unsealed};

#[cfg(test)]
pub(crate) mod memory;
