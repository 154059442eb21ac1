//! Serves the test filesystem until it is unmounted, then prints its counts as one JSON object.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use holecopy_tests::testfs::{Behaviour, serve};
use rustix::mount::{UnmountFlags, unmount};

#[derive(Parser)]
#[command(about = "A FUSE filesystem that counts requests, and is as slow or wrong as it is told")]
struct Arguments {
    /// The directory that holds the files.
    backing: PathBuf,
    /// Where to show them.
    mountpoint: PathBuf,
    /// Print "mounted" when ready, and unmount when standard input ends. So the mount cannot
    /// outlive the process that holds the other end of the pipe.
    #[arg(long)]
    tied: bool,
    #[command(flatten)]
    behaviour: Behaviour,
}

fn main() -> ExitCode {
    let Arguments { backing, mountpoint, tied, behaviour } = Arguments::parse();
    // The kernel has already applied the caller's mask.
    rustix::process::umask(rustix::fs::Mode::empty());
    let mounted = || {
        if tied {
            println!("mounted");
            let mountpoint = mountpoint.clone();
            std::thread::spawn(move || {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                // Force ends the session even if another mount namespace has a copy of the mount.
                if let Err(error) = unmount(&mountpoint, UnmountFlags::FORCE | UnmountFlags::DETACH)
                {
                    eprintln!("testfs: cannot unmount {}: {error}", mountpoint.display());
                    std::process::exit(1);
                }
            });
        }
    };
    match serve(&backing, &mountpoint, behaviour, mounted) {
        Ok(counts) => {
            println!("{}", serde_json::json!(counts));
            ExitCode::SUCCESS
        }
        Err(error) => {
            let (backing, mountpoint) = (backing.display(), mountpoint.display());
            eprintln!("testfs: cannot serve {backing} at {mountpoint}: {error}");
            ExitCode::FAILURE
        }
    }
}
