use std::process::ExitCode;

fn main() -> ExitCode {
    holecopy_cli::run(std::env::args_os().collect()).into()
}
