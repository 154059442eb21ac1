//! The `holecopy` command. It is a library so that the Python wheel's entry point runs the same
//! code as the binary; its Rust interface is not stable.

mod archives;
mod args;
mod bar;
mod bitmaps;
mod commands;
mod copy;
mod exclude;
mod flags;
mod generated;
mod helper;
mod hints;
mod job;
mod layers;
mod map;
mod merge;
mod output;
mod placement;
mod read;
mod request;
mod signals;
mod snapshots;
mod stdin;
mod summary;
mod values;
mod verbose;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use holecopy::{Error, escape};

use commands::Cli;
pub use flags::{Callbacks, parse};
pub use generated::run as run_request;
use output::Status;
pub use request::{Asker, Request};

/// The command's definition, from which its man pages and completions are made.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// Runs the command and returns its exit status. `arguments` starts with the program's name.
///
/// It takes over the process: a job that is interrupted cleans up, and then dies by the signal.
pub fn run(arguments: Vec<OsString>) -> u8 {
    signals::survive_size_limit();
    if let Some(version) = arguments.get(1).and_then(|it| it.to_str()?.strip_prefix("--helper=")) {
        return helper::run(version.as_ref()) as u8;
    }
    let status = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run(),
        Err(unescaped) if unescaped.use_stderr() => {
            // clap quotes an argument as it is. The same mistake in escaped text is safe to print.
            let escaped: Vec<OsString> = arguments.iter().map(|it| escape(it).into()).collect();
            let error = Cli::try_parse_from(&escaped).err().filter(clap::Error::use_stderr);
            wrong_call(&hints::added(error.unwrap_or(unescaped), &escaped), &escaped)
        }
        Err(help) => output::checked(help.print()),
    };
    signals::die_if_caught();
    status as u8
}

/// A caller who asked for a report in JSON gets the error in JSON, though the line did not parse.
fn wrong_call(error: &clap::Error, arguments: &[OsString]) -> Status {
    let _ = error.print();
    let mut options = arguments.iter().take_while(|argument| *argument != "--");
    if arguments.get(1).is_some_and(|job| job != "map" && job != "read")
        && options.any(|option| option == "--json")
    {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let message = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        output::print(&output::json(&[], Some(&Error::invalid_argument(message))));
    }
    Status::WrongCall
}
