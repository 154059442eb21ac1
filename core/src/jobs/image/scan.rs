//! Goes through the chunks of an image that are not zeros.

use std::fmt;

use super::open::{Image, announce};
use crate::engine::READ_AHEAD;
use crate::error::{Context, Error, Name, Op, Result};
use crate::options::ReadOptions;
use crate::sys;
use crate::values::Extent;
use crate::workers::reserve;

const LARGEST_CHUNK: u64 = 1 << 30;

/// A stretch of an image that is not all zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk {
    /// A multiple of the chunk size.
    pub offset: u64,
    /// As many as the chunk size, but at the image's end.
    pub bytes: Vec<u8>,
}

/// The chunks of an image, in order. After an error, the next item tries the same chunk again.
pub struct Scan {
    image: Image,
    size: u64,
    runs: Vec<Extent>,
    /// Where the last chunk ended, and how far the ranged sources have been told of those to come.
    at: u64,
    announced: u64,
}

impl Image {
    /// Goes through it in chunks of this size, and leaves out those that are all zeros. Holes are not
    /// read, and ranged sources are read ahead.
    pub fn scan(&self, chunk_size: u64) -> Result<Scan> {
        if !(1..=LARGEST_CHUNK).contains(&chunk_size) {
            return Err(Error::of_options("`chunk_size` must be from 1 byte to 1 GiB"));
        }
        let runs = self.runs(Extent::new(0, self.length()), &ReadOptions::new())?;
        Ok(Scan { image: self.clone(), size: chunk_size, runs, at: 0, announced: 0 })
    }
}

impl Scan {
    /// The first offset from `at` on that may have data.
    fn data_from(&self, at: u64) -> Option<u64> {
        self.runs
            .get(self.runs.partition_point(|run| run.end() <= at))
            .map(|run| run.offset.max(at))
    }

    /// As `next`, for a step that can be cancelled by itself.
    pub fn next_with(&mut self, options: &ReadOptions<'_>) -> Result<Option<Chunk>> {
        let (length, mut bytes) = (self.image.length(), Vec::new());
        while let Some(data) = self.data_from(self.at) {
            let offset = data / self.size * self.size;
            while let Some(start) = self
                .data_from(self.announced.max(data))
                .filter(|it| *it < data.saturating_add(READ_AHEAD))
            {
                let part = Extent::between(start, length.min(start.saturating_add(READ_AHEAD)));
                self.image
                    .with(options.common(), |layers, control| announce(layers, control, part))?;
                self.announced = part.end();
            }
            let size = self.size.min(length - offset) as usize;
            bytes.clear();
            reserve(&mut bytes, size).during(Op::Read, Name::Role("the image"))?;
            bytes.resize(size, 0);
            self.image
                .read_with(&mut bytes, offset, options)
                .inspect_err(|_| self.announced = 0)?;
            self.at = offset + size as u64;
            if !sys::is_zero(&bytes) {
                return Ok(Some(Chunk { offset, bytes }));
            }
        }
        Ok(None)
    }
}

impl Iterator for Scan {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_with(&ReadOptions::new()).transpose()
    }
}

impl fmt::Debug for Scan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").field("at", &self.at).finish_non_exhaustive()
    }
}
