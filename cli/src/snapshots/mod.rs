//! The commands around a merge: making, folding, comparing, checking and shrinking snapshots.

mod args;
mod compare;
mod diffs;
mod digest;
mod digest_list;
mod each_file;
mod space;

pub use args::Command;

use crate::output::Status;

pub fn run(command: &Command) -> Status {
    match command {
        Command::Diff(args) => diffs::diff(args),
        Command::Fold(args) => diffs::fold(args),
        Command::Compare(args) => compare::run(args),
        Command::Digest(args) => digest::run(args),
        Command::Dig(args) => space::dig(args),
        Command::Usage(args) => space::usage(args),
    }
}
