//! The command, run as a user runs it.

mod archives;
mod copy;
mod devices;
mod fixture;
mod habits;
mod map;
mod merge;
mod process;
mod read;
mod seal;
mod snapshots;
mod tree;
mod usage;
