//! Moves bytes from an image to a consumer. Begin with `transfer`, which reads windows on a few
//! threads, and `ladder`, which lists the ways to write a file.

mod bytes_out;
mod clone_ranges;
mod consumer;
mod differences;
mod feed;
mod hashing;
mod ladder;
mod reader;
mod rehearsal;
mod server_copy;
mod sink;
mod stretch;
mod transfer;
mod zero_pages;

pub(crate) use bytes_out::{Put, write_bytes};
pub(crate) use clone_ranges::{Cloning, RangeCloner};
pub(crate) use consumer::{Consumer, Filled};
pub(crate) use differences::Differences;
pub(crate) use feed::Feed;
pub(crate) use hashing::{digest_of, digest_of_source, digest_to_end};
pub(crate) use ladder::{BaseRuns, Ladder, Layout, Pass};
pub(crate) use rehearsal::rehearse;
pub(crate) use sink::Sink;
pub(crate) use transfer::{READ_AHEAD, transfer};
pub(crate) use zero_pages::find_zero_pages;
