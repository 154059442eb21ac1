//! Takes bytes that come in order, on one thread, and that no transfer reads.
//!
//! Those are the bytes of a stream or an archive, of a small file, and of a file whose size may be
//! fiction. They are written from where they lie, since a window would cost a copy.

use super::Sink;
use super::stretch::{Stretch, split_zero_pages};
use crate::control::{Control, FileCounts};
use crate::error::Result;
use crate::format::{Digester, ZEROS};
use crate::values::{Algorithm, Digest};

/// Paces, counts, hashes and writes one file's bytes.
pub(crate) struct Feed<'a> {
    control: &'a Control<'a>,
    counts: &'a FileCounts<'a>,
    /// A blank file, unless nothing is written.
    sink: Option<&'a Sink<'a>>,
    /// Pages of zeros become holes.
    skips_zeros: bool,
    /// What is skipped is written as zeros.
    pub fills_holes: bool,
    /// The length that the file will probably have.
    expected: Option<u64>,
    /// With one, there may be no gap between the bytes.
    digester: Option<Digester>,
    /// Where the last bytes ended, and where the last that were not left as a hole did.
    pub at: u64,
    written_to: u64,
    stretches: Vec<Stretch>,
}

impl<'a> Feed<'a> {
    /// One that writes nothing.
    pub(crate) fn new(control: &'a Control<'a>, counts: &'a FileCounts<'a>) -> Self {
        let (sink, expected, digester, stretches) = Default::default();
        let (skips_zeros, fills_holes, at, written_to) = (false, false, 0, 0);
        Self {
            control,
            counts,
            sink,
            skips_zeros,
            fills_holes,
            expected,
            digester,
            at,
            written_to,
            stretches,
        }
    }

    pub(crate) fn to(sink: &'a Sink<'a>, skips_zeros: bool, expected: Option<u64>) -> Self {
        Self {
            sink: Some(sink),
            skips_zeros,
            expected,
            ..Self::new(&sink.job.control, sink.counts)
        }
    }

    pub(crate) fn hashing(self, algorithm: Option<Algorithm>) -> Self {
        Self { digester: algorithm.map(Digester::new), ..self }
    }

    /// Leaves a hole up to this offset.
    pub(crate) fn skip_to(&mut self, offset: u64) -> Result<()> {
        while self.fills_holes && self.at < offset {
            self.put(&ZEROS[..(offset - self.at).min(ZEROS.len() as u64) as usize])?;
        }
        self.counts.holes.add(offset - std::mem::replace(&mut self.at, offset));
        Ok(())
    }

    /// Takes the bytes that belong at `at`.
    pub(crate) fn put(&mut self, bytes: &[u8]) -> Result<()> {
        for part in bytes.chunks(self.control.largest_step().min(1 << 30) as usize) {
            self.control.pace(part.len() as u64)?;
            self.digester.iter_mut().for_each(|digester| digester.add_bytes(part));
            self.sink.map_or(Ok(()), |sink| self.write(sink, part))?;
            self.at += part.len() as u64;
            self.control.counts.data_done.add(part.len() as u64);
            self.counts.reach(self.at);
        }
        Ok(())
    }

    fn write(&mut self, sink: &Sink<'_>, bytes: &[u8]) -> Result<()> {
        self.stretches.clear();
        split_zero_pages(&mut self.stretches, bytes, self.at, self.skips_zeros);
        let end = self.at + bytes.len() as u64;
        let may_have_holes = self.skips_zeros
            && (self.expected.is_none_or(|it| it > end)
                || self.stretches.iter().any(|it| it.is_hole));
        // As `Sink::new` does, where the length was not known, or not worth a call.
        let keeps_spare_blocks = sink.file.is_some_and(|it| it.capabilities.keeps_spare_blocks);
        if may_have_holes && keeps_spare_blocks && end > sink.length.get() {
            sink.set_length(self.expected.unwrap_or(0).max(end))?;
        }
        let data = self.stretches.iter().rfind(|it| !it.is_hole);
        self.written_to = data.map_or(self.written_to, |it| it.extent.end());
        sink.put((bytes, self.at), &self.stretches, true)
    }

    /// Ends the file at `at`, and gives its digest.
    pub(crate) fn finish(self) -> Result<Option<Digest>> {
        if let Some(sink) = self.sink.filter(|it| it.length.get().max(self.written_to) != self.at) {
            sink.set_length(self.at)?;
        }
        self.counts.reach(self.at);
        Ok(self.digester.map(Digester::finish))
    }
}
