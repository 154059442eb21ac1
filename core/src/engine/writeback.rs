//! Keeps the dirty pages of one file within bounds.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::WINDOW;
use crate::control::lock;
use crate::error::{Context, Op, Result};
use crate::file::{File, Kind};
use crate::range::Extent;
use crate::sys::{self, Advice};

const MOST_DIRTY: u64 = 64 << 20;

/// What has been sent to the disk and not waited for: each range, with the bytes written in it.
#[derive(Default)]
struct Ledger {
    ranges: VecDeque<(Extent, u64)>,
    bytes: u64,
}

pub(super) struct Writeback<'a> {
    file: &'a File<'a>,
    drops_pages: bool,
    ledger: Mutex<Ledger>,
}

impl<'a> Writeback<'a> {
    pub(super) fn new(file: &'a File<'a>, drops_pages: bool) -> Self {
        Self { file, drops_pages, ledger: Mutex::default() }
    }

    /// Sends what was written within a range to the disk, and waits for older ranges.
    pub(super) fn send(&self, range: Extent, bytes: u64) -> Result<()> {
        self.write_back(range, false)?;
        let mut ledger = lock(&self.ledger);
        ledger.ranges.push_back((range, bytes));
        ledger.bytes += bytes;
        drop(ledger);
        self.settle(MOST_DIRTY)
    }

    /// Leaves no page behind, if that was asked for.
    pub(super) fn finish(&self) -> Result<()> {
        if self.drops_pages { self.settle(0) } else { Ok(()) }
    }

    fn settle(&self, most: u64) -> Result<()> {
        loop {
            let mut ledger = lock(&self.ledger);
            let Some((range, bytes)) =
                ledger.ranges.front().copied().filter(|_| ledger.bytes > most)
            else {
                return Ok(());
            };
            ledger.ranges.pop_front();
            ledger.bytes -= bytes;
            drop(ledger);
            let mut clean = vec![range];
            if !self.write_back(range, true)? {
                let ledger = std::mem::take(&mut *lock(&self.ledger));
                clean.extend(ledger.ranges.iter().map(|(range, _)| range));
                sys::sync_data(self.file.fd()).during(Op::Sync, self.file.name)?;
            }
            for range in clean.iter().filter(|_| self.drops_pages) {
                // A large folio is dropped only if all of it is named.
                let (start, end) =
                    (range.offset / WINDOW * WINDOW, range.end().next_multiple_of(WINDOW));
                sys::advise(self.file.fd(), start, end - start, Advice::DontNeed);
            }
        }
    }

    /// Gives `false` if there is no way to write back one range.
    fn write_back(&self, range: Extent, wait: bool) -> Result<bool> {
        // On an overlay the call succeeds, and does nothing.
        if self.file.kind() == Kind::Overlay {
            return Ok(false);
        }
        match sys::write_back(self.file.fd(), range.offset, range.length, wait) {
            Err(errno) if sys::is_missing(errno) => Ok(false),
            result => result.map(|()| true).during(Op::Write, self.file.name),
        }
    }
}
