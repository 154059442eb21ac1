//! What the test filesystem can be told to do. With no flag it is honest and fast.

use clap::{Args, ValueEnum};

/// The flags of the `testfs` binary.
#[derive(Args, Clone, Debug)]
pub struct Behaviour {
    /// Wait this long before each answer.
    #[arg(long, default_value_t = 0.0)]
    pub(super) latency_ms: f64,
    /// Read, write and copy no faster than this, per request. Holes that are kept cost nothing.
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) mib_per_second: u64,
    /// How SEEK_DATA and SEEK_HOLE answer.
    #[arg(long, value_enum, default_value_t = Seek::Honest)]
    pub(super) seek: Seek,
    /// Answer this many seeks honestly first.
    #[arg(long, default_value_t = 0)]
    pub(super) honest_seeks: u64,
    /// How copy_file_range is served.
    #[arg(long, value_enum, default_value_t = Offload::KeepHoles)]
    pub(super) copy: Offload,
    /// Serve this many copies properly first, keeping holes.
    #[arg(long, default_value_t = 0)]
    pub(super) honest_copies: u64,
    /// The errno of every failure that another flag asks for.
    #[arg(long, default_value_t = libc::EIO)]
    pub(super) errno: i32,
    /// Report that no file has any blocks.
    #[arg(long)]
    pub(super) no_blocks: bool,
    /// Move at most this many bytes per read, write or copy. The page cache is bypassed, so that
    /// the caller sees the short counts.
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) short: Option<u64>,
    /// Fail every Nth read, write, copy and seek with EINTR. The page cache is bypassed.
    #[arg(long)]
    pub(super) interrupt_every: Option<u64>,
    /// Be full once this many bytes have been stored.
    #[arg(long)]
    pub(super) capacity: Option<u64>,
    /// Accept writes, drop them, and say so only at this request.
    #[arg(long, value_enum)]
    pub(super) lose_writes_until: Option<LateError>,
    /// Store each name in lower case, with "e" and a combining acute as "é", and without trailing
    /// dots.
    #[arg(long)]
    pub(super) fold_names: bool,
    /// Refuse to make a name of more bytes than this. Looking one up only finds nothing.
    #[arg(long, default_value_t = 255)]
    pub(super) longest_name: usize,
    /// Set a file's times to now when a descriptor that may write it is closed.
    #[arg(long)]
    pub(super) stamp_at_close: bool,
    /// What becomes of a request to make a file longer.
    #[arg(long, value_enum, default_value_t = Sizing::Honest)]
    pub(super) sizing: Sizing,
    /// Where a write may begin. Any other is refused.
    #[arg(long, value_enum, default_value_t = Writes::Anywhere)]
    pub(super) writes: Writes,
    /// Accept changes of this metadata, and do not make them.
    #[arg(long, value_enum, value_delimiter = ',')]
    pub(super) ignore: Vec<Attribute>,
    /// Features that are missing.
    #[arg(long, value_enum, value_delimiter = ',')]
    pub(super) without: Vec<Feature>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Seek {
    /// As the backing file does.
    Honest,
    /// Not implemented, so the kernel calls everything data.
    Unsupported,
    /// Everything is data.
    AllData,
    /// Everything is hole.
    AllHoles,
    /// Both answer with the file's size.
    Size,
    /// Both answer with the offset that was asked about.
    Echo,
    /// Both answer with an earlier offset.
    Backwards,
    /// Both answer with an offset past the end.
    PastEnd,
    /// Each gives the other's answer.
    Swapped,
    /// Both fail.
    Fail,
    /// The map is well formed, but leaves out the run that holds the middle of the file.
    HideMiddle,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Offload {
    /// Holes stay holes.
    KeepHoles,
    /// Holes become written zeros.
    FillHoles,
    /// Not implemented, so the kernel reads and writes, which fills holes.
    Unsupported,
    /// Copies nothing, and answers 0.
    Zero,
    /// Copies nothing, and fails.
    Fail,
    /// Writes rubbish over the start of the range, and fails.
    Scribble,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Sizing {
    Honest,
    /// It fails with EPERM, as on `rclone mount`.
    Refused,
    /// It succeeds, and the file stays as it is.
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Writes {
    Anywhere,
    /// Anywhere but after a hole.
    WithoutGaps,
    /// Only at the file's end, as on a mount of an object store.
    AtEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum LateError {
    Close,
    Fsync,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Attribute {
    Mode,
    Owner,
    Times,
    Xattrs,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Feature {
    /// O_TMPFILE.
    Tmpfile,
    /// RENAME_NOREPLACE.
    Noreplace,
    /// Hard links.
    Link,
    /// Preallocation and punching holes.
    Fallocate,
    /// O_DIRECT, refused at open.
    DirectOpen,
    /// O_DIRECT, refused at each transfer.
    DirectTransfer,
}

impl Behaviour {
    /// Fails with `errno` if the feature is missing.
    pub(super) fn require(&self, feature: Feature, errno: i32) -> std::io::Result<()> {
        if self.without.contains(&feature) { super::contents::fail(errno) } else { Ok(()) }
    }
}
