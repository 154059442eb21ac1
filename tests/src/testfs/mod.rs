//! A FUSE filesystem over a backing directory that counts its requests, is as slow as it is told
//! to be, and can do the wrong things that real filesystems have done.
//!
//! It runs as a process of its own, the `testfs` binary. A server inside the test's process would
//! deadlock it: a thread that forks or exits closes files on the mount, and waits for answers from
//! threads that are stopped or gone.

mod behaviour;
mod contents;
mod nodes;
mod requests;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use behaviour::Behaviour;
use fuser::{Config, MountOption, Session, SessionACL};

/// Requests that can wait out their latency at once.
const THREADS: usize = 16;

/// Requests by name, and a few sums and maxima.
pub type Counts = BTreeMap<&'static str, u64>;

/// Mounts `backing` at `mountpoint`, calls `mounted`, and serves until the mount is gone.
pub fn serve(
    backing: &Path,
    mountpoint: &Path,
    behaviour: Behaviour,
    mounted: impl FnOnce(),
) -> io::Result<Counts> {
    let always_shown = ["lseek", "copy_file_range", "read", "write"];
    let counts = Arc::new(Mutex::new(always_shown.map(|name| (name, 0)).into()));
    let server = Server { behaviour, nodes: nodes::Nodes::new(backing)?, counts: counts.clone() };
    let mut config = Config::default();
    config.mount_options = vec![MountOption::FSName("testfs".into())];
    config.n_threads = Some(THREADS);
    if rustix::process::geteuid().is_root() {
        config.acl = SessionACL::All;
    }
    let session = Session::new(server, mountpoint, &config)?;
    mounted();
    session.run()?;
    let counts = counts.lock().unwrap().clone();
    Ok(counts)
}

struct Server {
    behaviour: Behaviour,
    nodes: nodes::Nodes,
    counts: Arc<Mutex<Counts>>,
}

impl Server {
    /// Counts a request and waits out the latency. Returns its number among its kind, from 1.
    fn receive(&self, name: &'static str) -> u64 {
        std::thread::sleep(Duration::from_secs_f64(self.behaviour.latency_ms / 1000.0));
        self.add(name, 1)
    }

    /// Adds to a count, and returns the sum.
    fn add(&self, name: &'static str, amount: u64) -> u64 {
        *self.counts.lock().unwrap().entry(name).and_modify(|sum| *sum += amount).or_insert(amount)
    }

    fn keep_largest(&self, name: &'static str, value: u64) {
        let mut counts = self.counts.lock().unwrap();
        counts.entry(name).and_modify(|most| *most = value.max(*most)).or_insert(value);
    }
}
