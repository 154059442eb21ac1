//! What goes where. This is pure and lazy: it does no I/O, and holds no list of its own.

mod layers;
mod piece;
mod strategy;
mod windows;

pub(crate) use layers::{Layer, is_whole_pages, newest, over, padding, rounded};
pub(crate) use piece::{Origin, Piece};
pub(crate) use strategy::{COST_OF_A_WRITE, COST_OF_A_WRITE_IN_PLACE, Rules, RunTotals};
pub(crate) use windows::{Window, Windows};
