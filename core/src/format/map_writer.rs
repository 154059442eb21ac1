//! Writes a map as `qemu-img` describes a raw file.

use std::io::{self, BufWriter, Write};

use crate::values::Extent;

pub(crate) struct MapWriter<W: Write> {
    output: BufWriter<W>,
    /// Where the last entry ends.
    at: u64,
    /// What the first entry has besides the keys of `qemu-img`.
    first_keys: &'static str,
}

impl<W: Write> MapWriter<W> {
    pub(crate) fn new(output: W, is_exact: bool) -> io::Result<Self> {
        let first_keys = if is_exact { "" } else { ", \"inexact\": true" };
        let mut output = BufWriter::with_capacity(64 << 10, output);
        output.write_all(b"[").map(|()| Self { output, at: 0, first_keys })
    }

    /// Adds a run, and the hole before it.
    pub(crate) fn add_run(&mut self, run: Extent) -> io::Result<()> {
        self.add(run.offset, false).and_then(|()| self.add(run.end(), true))
    }

    /// Adds the hole at the end of a file of this length, and sends off all that is written.
    pub(crate) fn reach(&mut self, length: u64) -> io::Result<()> {
        self.add(length, false).and_then(|()| self.output.flush())
    }

    /// Without this the map is cut short, and no merge takes it.
    pub(crate) fn close(mut self) -> io::Result<()> {
        self.output.write_all(b"]\n").and_then(|()| self.output.flush())
    }

    /// Describes the bytes up to `end`.
    fn add(&mut self, end: u64, data: bool) -> io::Result<()> {
        let Extent { offset: start, length } = Extent::between(self.at, end);
        let (separator, more) = if start == 0 { ("", self.first_keys) } else { (",\n", "") };
        let zero = !data;
        self.at = end;
        if length == 0 {
            return Ok(());
        }
        write!(
            self.output,
            "{separator}{{ \"start\": {start}, \"length\": {length}, \"depth\": 0, \
             \"present\": true, \"zero\": {zero}, \"data\": {data}, \"compressed\": false, \
             \"offset\": {start}{more}}}"
        )
    }
}
