//! What jobs write. An [`Output`] is a job's result, and a [`Destination`] takes the writes to it.
//!
//! A new kind is a file that implements the two traits, and a line in `choose.rs`.

mod choose;
mod clone;
mod device;
mod device_writer;
mod file;
mod in_order;
mod interface;
mod new_file;
mod outputs;
mod punch;
mod writeback;
mod writer;

pub(crate) use choose::{
    create, create_at, create_image, open_device, open_in_place, open_to_write,
};
pub(crate) use clone::{can_clone, clone_file, do_without_clone};
pub(crate) use interface::{Destination, Order, Output, Start, is_durable};
pub(crate) use new_file::NewFile;
pub(crate) use outputs::OpenFile;
pub(crate) use writer::SMALL_FILE;

#[cfg(test)]
mod memory;
mod tests;
