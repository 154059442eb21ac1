//! Plain values, which every other module may use.

mod digest;
mod entry;
mod generated;
mod input;
mod inputs;
mod members;
mod memory_slot;
mod named;
mod preserve;
mod progress;
mod range;
mod ranged;
mod streams;

pub use digest::Digest;
pub use entry::Entry;
pub use generated::*;
pub use input::{Archive, Base, BaseRef, Input};
pub use inputs::{Diff, FileRef, PathOrFile};
pub use members::{Member, MemberBytes, MemberInfo};
pub use memory_slot::MemorySlot;
pub use preserve::Preserve;
pub use progress::{CancelToken, Progress};
pub use range::{Extent, Range};
pub(crate) use range::{LONGEST_FILE, PAGE};
pub use ranged::Ranged;
pub use streams::{Destination, Source};
