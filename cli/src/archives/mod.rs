//! The commands for archives and streams.

pub mod args;
mod members;
pub mod pack;
pub mod unpack;
pub mod write;
