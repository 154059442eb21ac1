//! What jobs read. A [`Source`] is one thing with bytes, and an [`Image`] is sources laid over one another.
//!
//! A new kind of source is a file that implements the trait, and a line in `choose.rs`.

mod awaited;
mod bytes;
mod choose;
mod device;
mod file;
mod image;
mod interface;
mod ranged;
mod sealed;

pub(crate) use awaited::{AwaitedPage, AwaitedPages};
pub(crate) use bytes::BytesSource;
pub(crate) use choose::{open_live_source, open_source};
pub(crate) use image::{Image, MappedDiff};
pub(crate) use interface::{Route, SharedSource, Source};
pub(crate) use ranged::RangedSource;
pub(crate) use sealed::{refuse_broken_seal, refuse_sealed, seal_end, unsealed};

#[cfg(test)]
pub(crate) mod memory;
