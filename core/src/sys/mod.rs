//! System calls and buffers. This is the only `unsafe` in the crate, and it knows no policy.
//!
//! Every call goes through `call`, which retries `EINTR` and is where a test makes it fail.

mod attributes;
mod buffer;
mod cache;
mod call;
mod device;
pub(crate) mod fault_hook;
mod ids;
mod interrupt;
mod io;
mod ioctl;
mod locks;
mod mounts;
mod names;
mod open;
mod pipe;
mod stat;
mod thread;
mod version;

pub(crate) use attributes::*;
pub(crate) use buffer::*;
pub(crate) use cache::*;
pub(crate) use call::*;
pub(crate) use device::*;
pub(crate) use ids::*;
pub(crate) use interrupt::{goes_on, retrying_while};
pub(crate) use io::*;
pub(crate) use ioctl::*;
pub(crate) use locks::*;
pub(crate) use mounts::*;
pub(crate) use names::*;
pub(crate) use open::*;
pub(crate) use pipe::*;
pub(crate) use rustix::fs::{CWD, OFlags, Timespec};
pub(crate) use rustix::io::{Errno, Result};
pub(crate) use stat::*;
pub(crate) use thread::*;
pub(crate) use version::*;
