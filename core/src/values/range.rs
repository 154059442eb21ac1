//! Byte ranges.

/// The unit in which zeros become holes, and to which a diff's map must be exact.
pub(crate) const PAGE: u64 = 4096;

/// The longest file that Linux can address.
pub(crate) const LONGEST_FILE: u64 = i64::MAX as u64;

/// Bytes to take from one place and put in another.
///
/// In a list, destinations are sorted and disjoint. An empty range does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Range {
    /// Where the bytes are in the source or the diff.
    pub source_offset: u64,
    /// Where they go.
    pub destination_offset: u64,
    /// How many there are.
    pub length: u64,
}

impl Range {
    /// A range of `length` bytes.
    pub const fn new(source_offset: u64, destination_offset: u64, length: u64) -> Self {
        Self { source_offset, destination_offset, length }
    }

    /// Where its bytes are read.
    pub(crate) fn source(&self) -> Extent {
        Extent::new(self.source_offset, self.length)
    }

    /// Where its bytes land.
    pub(crate) fn place(&self) -> Extent {
        Extent::new(self.destination_offset, self.length)
    }

    pub(crate) fn source_end(&self) -> u64 {
        self.source_offset + self.length
    }

    pub(crate) fn destination_end(&self) -> u64 {
        self.destination_offset + self.length
    }
}

/// A stretch of a file that holds data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Extent {
    /// Where it starts.
    pub offset: u64,
    /// How many bytes it has.
    pub length: u64,
}

impl Extent {
    /// An extent of `length` bytes.
    pub const fn new(offset: u64, length: u64) -> Self {
        Self { offset, length }
    }

    pub(crate) fn between(start: u64, end: u64) -> Self {
        Self::new(start, end - start)
    }

    pub(crate) fn end(&self) -> u64 {
        self.offset + self.length
    }
}

impl From<Extent> for Range {
    /// The range that keeps the extent's bytes where they are.
    fn from(extent: Extent) -> Self {
        Self::new(extent.offset, extent.offset, extent.length)
    }
}
