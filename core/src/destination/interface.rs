//! What every destination can do.

use crate::control::Control;
use crate::error::{Name, Result};
use crate::file::File;
use crate::publish::Target;
use crate::values::{Extent, Fallback, Range, SyncMode};
use crate::workers::{Job, Load};

/// Whether a result is on the disk when its job returns. Unless the caller says, that holds for one
/// that could not be made again: a guest's memory, or a file that takes the place of another.
pub(crate) fn is_durable(sync: Option<SyncMode>, is_irreplaceable: bool) -> bool {
    sync.map_or(is_irreplaceable, |sync| sync != SyncMode::None)
}

/// What a destination holds before the first write.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// Nothing but zeros. About `data` bytes are going to be written, which may be guessed too high.
    Blank { length: u64, data: u64 },
    /// What it has now.
    AsItIs,
}

/// The order in which a destination needs its writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Any,
    FrontToBack,
    /// As that, and it has been seen to fill every gap.
    OnlyAppends,
}

/// A result that is being made or changed.
pub(crate) trait Output {
    fn name(&self) -> Name<'_>;

    /// Gets it ready for writes.
    fn start<'a>(&'a self, job: &'a Job<'a>, start: Start) -> Result<Box<dyn Destination + 'a>>;

    /// Makes it the job's result. A new one that is dropped instead leaves nothing behind.
    fn commit(self: Box<Self>, control: &Control<'_>) -> Result<()>;

    /// Whether `commit` waits for the disk.
    fn is_durable(&self) -> bool {
        false
    }

    /// Its first write cannot be taken back, so all that can be checked comes before that.
    fn is_device(&self) -> bool {
        false
    }

    /// Fails if it cannot be this long.
    fn require_room(&self, _length: u64) -> Result<()> {
        Ok(())
    }

    /// The regular file that takes the bytes. Its filesystem may clone into it, map it, or mark it.
    fn file(&self) -> Option<&File<'_>> {
        None
    }

    /// Where it gets its name, if it is a new file.
    fn target(&self) -> Option<&Target<'_>> {
        None
    }
}

impl dyn Output + '_ {
    /// Gives it the image mark, if it can store that. Says whether it has.
    pub(crate) fn mark(&self) -> bool {
        self.file().is_some_and(File::mark)
    }

    pub(crate) fn unmark(&self) {
        self.file().map(File::unmark);
    }
}

/// Takes writes, from any thread. The first three methods are all that a destination needs.
pub(crate) trait Destination: Sync {
    /// Writes each part at its offset. They are sorted, and lie close together.
    fn write_at(&self, parts: &[(u64, &[u8])]) -> Result<()>;

    /// Makes a stretch read as zeros. Gives `false` if they have to be written.
    fn zero(&self, extent: Extent) -> Result<bool>;

    fn set_length(&self, length: u64) -> Result<()>;

    /// Shares whole blocks of a file. A refusal is `Ok(Err(..))`.
    fn clone_from(&self, _source: &File<'_>, _blocks: Range) -> Result<Result<(), Fallback>> {
        Ok(Err(Fallback::CloneUnsupported))
    }

    /// Gets ready for data that is certain to fill a stretch. Says whether it has done anything.
    fn allocate(&self, _extent: Extent) -> bool {
        false
    }

    fn order(&self) -> Order {
        Order::Any
    }

    /// What holds up the workers that write it.
    fn load(&self) -> Load {
        Load::OneFile
    }

    /// To be called after the last write.
    fn finish(&self) -> Result<()> {
        Ok(())
    }
}
