//! What goes where. This is pure and lazy: it does no I/O, and holds no more than the diffs' maps.

mod image;
mod layers;
mod piece;
mod strategy;
mod windows;

pub(crate) use image::Image;
pub(crate) use layers::{Layer, granules, over};
pub(crate) use piece::{FIRST, Origin, Piece};
pub(crate) use strategy::{Cost, Rules, RunTotals};
pub(crate) use windows::{Window, Windows};
