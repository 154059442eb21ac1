//! The commands for archives and streams.

mod args;
mod members;
mod pack;
mod unpack;
mod write;

pub use args::Command;

use crate::output::Status;

pub fn run(command: &Command) -> Status {
    match command {
        Command::Write(args) => write::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Unpack(args) => unpack::run(args),
    }
}
