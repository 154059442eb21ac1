//! Keeps the dirty pages of one file within bounds.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::control::lock;
use crate::error::{Context, Op, Result};
use crate::file::File;
use crate::sys;
use crate::values::Extent;

const MOST_DIRTY: u64 = 64 << 20;

/// What has been sent to the disk and not waited for: each range, with the bytes written in it.
#[derive(Default)]
struct InFlight {
    ranges: VecDeque<(Extent, u64)>,
    bytes: u64,
}

pub(super) struct Writeback<'a> {
    file: &'a File<'a>,
    /// One range can be written back by itself. On an overlay that call does nothing.
    by_range: AtomicBool,
    in_flight: Mutex<InFlight>,
}

impl<'a> Writeback<'a> {
    pub(super) fn new(file: &'a File<'a>) -> Self {
        let by_range = (!file.capabilities.borrows_pages).into();
        Self { file, by_range, in_flight: Mutex::default() }
    }

    /// Sends what was written within a range to the disk, and waits for older ranges. It may drop those.
    pub(super) fn send(&self, range: Extent, bytes: u64, drops_pages: bool) -> Result<()> {
        match self.write_back(range, false) {
            // Only this call tells: one that waits may be passing on a server's answer to a write.
            Err(errno) if sys::is_missing(errno) => self.by_range.store(false, Ordering::Relaxed),
            result => result.during(Op::Write, self.file.name)?,
        }
        let mut in_flight = lock(&self.in_flight);
        in_flight.ranges.push_back((range, bytes));
        in_flight.bytes += bytes;
        drop(in_flight);
        self.settle(MOST_DIRTY, drops_pages)
    }

    /// Leaves no page behind.
    pub(super) fn drop_all(&self) -> Result<()> {
        self.settle(0, true)
    }

    fn settle(&self, most: u64, drops_pages: bool) -> Result<()> {
        loop {
            let mut in_flight = lock(&self.in_flight);
            let Some((range, bytes)) =
                in_flight.ranges.front().copied().filter(|_| in_flight.bytes > most)
            else {
                return Ok(());
            };
            in_flight.ranges.pop_front();
            in_flight.bytes -= bytes;
            drop(in_flight);
            let mut clean = vec![range];
            if self.by_range.load(Ordering::Relaxed) {
                self.write_back(range, true).during(Op::Write, self.file.name)?;
            } else {
                let in_flight = std::mem::take(&mut *lock(&self.in_flight));
                clean.extend(in_flight.ranges.iter().map(|(range, _)| range));
                sys::sync_data(self.file.fd()).during(Op::Sync, self.file.name)?;
            }
            if drops_pages {
                clean.into_iter().for_each(|range| self.file.drop_folios(range));
            }
        }
    }

    fn write_back(&self, range: Extent, wait: bool) -> sys::Result<()> {
        sys::write_back(self.file.fd(), range.offset, range.length, wait)
    }
}
