//! The command, run as a user runs it.

mod archives;
mod copy;
mod fixture;
mod habits;
mod map;
mod merge;
mod process;
mod snapshots;
mod tree;
mod usage;
