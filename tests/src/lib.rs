//! The fixture of the tests that run on real filesystems.
//!
//! Nothing here asks holecopy what a file holds: every check goes to the kernel or to another tool.
//!
//! ```text
//! let fs = or_skip!(XFS.mount());
//! let disk = Model::new(GIB).data(MIB, 64 * KIB).create(fs.join("disk"));
//! holecopy::copy_file(&disk, fs.join("copy"), &CopyOptions::new()).unwrap();
//! disk.assert_same(fs.join("copy"));
//! ```

mod digest;
mod filesystem;
mod inspect;
mod model;
mod mount;
mod process;
mod scenario;
mod seal;
mod server;
pub mod testfs;

pub use filesystem::*;
pub use inspect::*;
pub use model::*;
pub use mount::*;
pub use process::*;
pub use scenario::*;
pub use seal::*;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;
pub const TIB: u64 = 1 << 40;
pub const PAGE: u64 = 4 * KIB;

/// Unwraps an `Option`, or returns from the test. Whatever gave `None` has already said why.
#[macro_export]
macro_rules! or_skip {
    ($needed:expr) => {
        match $needed {
            Some(value) => value,
            None => return,
        }
    };
}
