//! The command, run as a user runs it.

mod copy;
mod fixture;
mod map;
mod merge;
mod process;
mod tree;
mod usage;
