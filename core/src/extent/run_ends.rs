//! Finds the ends of short runs by reading, on a server where that beats asking.
//!
//! A run costs two seeks, and each is a round trip. But a page that is not zeros is surely data, so
//! one long read shows where many runs may end. The seek to the next run then settles each guess.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use crate::file::{File, IoSizer, LARGEST_IO};
use crate::sys::{self, Buffer};
use crate::values::{Extent, PAGE};

/// Of the time that seeks take, one part in this many may be spent on trying to do without them
/// (`server-fills`).
const TRIAL_SHARE: u32 = 16;

/// Savings are counted up to the time of this many seeks, so that long runs soon end the reading.
const MOST_SAVED_SEEKS: u32 = 64;

pub(super) struct RunEnds {
    /// What the last seek to a run's end took.
    seek_time: Duration,
    /// The time that reading has saved, and the time that it has cost. It goes on while it is ahead.
    saved: Duration,
    spent: Duration,
    buffer: Option<Buffer>,
    /// The part of the file that is in the buffer.
    held: Extent,
    sizer: IoSizer,
}

impl RunEnds {
    pub(super) fn new(file: &File<'_>) -> Self {
        let ([seek_time, saved, spent], held) = Default::default();
        Self {
            seek_time,
            saved,
            spent,
            buffer: None,
            held,
            sizer: IoSizer::new(&file.capabilities),
        }
    }

    /// Notes that a seek was needed to find the end of a run.
    pub(super) fn note_seek(&mut self, took: Duration) {
        self.seek_time = took;
        self.save(took / TRIAL_SHARE);
    }

    /// Notes whether a guess was right. A wrong one has cost a seek, and may end the guessing.
    pub(super) fn note_guess(&mut self, was_right: bool) {
        if was_right {
            return self.save(self.seek_time);
        }
        self.spent += self.seek_time;
        if self.spent > self.saved {
            self.held.length = 0;
        }
    }

    fn save(&mut self, time: Duration) {
        self.saved = (self.saved + time).min(self.spent + self.seek_time * MOST_SAVED_SEEKS);
    }

    /// The first page of zeros after `start`, if it is near and reading pays.
    pub(super) fn guess(&mut self, file: &File<'_>, start: u64) -> Option<u64> {
        let next_page = start / PAGE * PAGE + PAGE;
        if !(self.held.offset..self.held.end()).contains(&next_page) {
            // The first read comes after as many seeks as it takes to earn the time of four.
            if self.saved <= self.spent + 4 * self.seek_time {
                return None;
            }
            let started = Instant::now();
            self.held = Extent::new(next_page, self.read(file, next_page).unwrap_or(0));
            self.spent += started.elapsed();
        }
        let held = &self.buffer.as_ref()?[..self.held.length as usize];
        let mut pages = held[(next_page - self.held.offset) as usize..].chunks_exact(PAGE as usize);
        Some(next_page + pages.position(sys::is_zero)? as u64 * PAGE)
    }

    /// Reads directly, so that no hole fills the page cache. Gives the number of bytes.
    fn read(&mut self, file: &File<'_>, offset: u64) -> Option<u64> {
        let fd = file.direct()?;
        self.buffer = self.buffer.take().or_else(|| Buffer::new(LARGEST_IO).ok());
        let buffer = self.buffer.as_mut()?;
        let read = |length| sys::read_at(fd.as_fd(), &mut buffer[..length], offset);
        self.sizer.measure(LARGEST_IO, read).ok().map(|count| count as u64)
    }
}
