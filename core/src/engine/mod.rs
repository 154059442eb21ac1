//! Moves bytes. Begin with `ladder`, which lists the ways to write a file, and `transfer`, which
//! reads windows on a few threads and hands them to a consumer.

mod clone;
mod clone_ranges;
mod consumer;
mod differences;
mod hashing;
mod in_order;
mod input;
mod ladder;
mod plain_reads;
mod punch;
mod reader;
mod server_copy;
mod sink;
mod sleeping_lock;
mod stretch;
mod transfer;
mod writeback;
mod writer;
mod zero_pages;

pub(crate) use clone::{can_clone, clone_file};
pub(crate) use clone_ranges::RangeCloner;
pub(crate) use consumer::{Consumer, Filled};
pub(crate) use differences::Differences;
pub(crate) use hashing::{digest_of, digest_of_file, digest_to_end, digest_with_streams};
pub(crate) use input::Input;
pub(crate) use ladder::{BaseRuns, Ladder, Layout, Pass};
pub(crate) use plain_reads::copy_to_end;
pub(crate) use sink::Sink;
pub(crate) use transfer::{Streams, transfer};
pub(crate) use zero_pages::find_zero_pages;
