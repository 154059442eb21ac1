//! Serves the memory of one Firecracker guest from a base and its diffs, page by page, with no merge.
//!
//! Start it, and then load the snapshot with the back end `Uffd` and this socket. It ends when
//! Firecracker does. Whoever connects can read the memory, so keep the socket's directory private.
//! It is tested against a stand-in, and has not met a real Firecracker.

mod page_server {
    pub mod handshake;
    pub mod serve;
    pub mod userfault;
}

use std::env;
use std::ffi::OsString;
use std::os::unix::net::UnixListener;

use holecopy::{Archive, Diff, Image, ImageOptions, Input};

use page_server::handshake::{self, Peer};
use page_server::serve::serve;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// To serve from an object store, give `Archive::new` a `holecopy::Ranged` instead of the path.
fn layer(path: &OsString) -> Input {
    let is_archive = [".tar", ".tar.zst"].iter().any(|it| path.to_string_lossy().ends_with(it));
    if is_archive { Archive::new(path).into() } else { path.into() }
}

fn run(arguments: &[OsString]) -> Result<()> {
    let [socket, base, diffs @ ..] = arguments else {
        return Err("usage: page_server SOCKET BASE [DIFF...]".into());
    };
    let diffs: Vec<_> = diffs.iter().map(|it| Diff::from(layer(it))).collect();
    let image = Image::open(layer(base), &diffs, &ImageOptions::new())?;

    let listener = UnixListener::bind(socket)?;
    println!("listening");
    let (stream, _) = listener.accept()?;
    drop(listener);
    std::fs::remove_file(socket)?;

    let peer = Peer::of(&stream)?;
    let (faults, start) = handshake::receive(&stream)?;
    // From here on the guest depends on us, and would hang for ever if we merely left.
    handshake::regions(&start, &stream, image.length())
        .and_then(|regions| serve(&image, &regions, &faults, &peer))
        .inspect_err(|_| peer.end())
}

fn main() {
    if let Err(error) = run(&Vec::from_iter(env::args_os().skip(1))) {
        eprintln!("page_server: {error}");
        std::process::exit(1);
    }
}
