//! Reads a pipe or a socket, also one that carries packets.
//!
//! A read that is shorter than a packet makes the kernel drop the rest of it. So a packet that may
//! not fit goes into a buffer of its own first.

use std::io::{Cursor, Read};
use std::os::fd::AsFd;

use crate::control::POLL_INTERVAL;
use crate::sys::{self, Errno, SocketType};
use crate::values::EntryKind;

/// A pipe's packet has at most one page, of any size. Nothing tells whether a pipe has packets.
const LARGEST_PAGE: usize = 64 << 10;

pub(super) struct PipeReader<'a> {
    fd: Box<dyn AsFd + 'a>,
    /// The type of a socket that has packets.
    packets: Option<SocketType>,
    /// What was read and not yet passed on.
    ahead: Cursor<Vec<u8>>,
}

impl<'a> PipeReader<'a> {
    pub(super) fn new(fd: impl AsFd + 'a, kind: Option<EntryKind>) -> Self {
        sys::widen_pipe(fd.as_fd());
        let socket = (kind == Some(EntryKind::Socket)).then(|| sys::socket_type(fd.as_fd()));
        let packets = socket.map(|it| it.unwrap_or(SocketType::SEQPACKET));
        let packets = packets.filter(|it| *it != SocketType::STREAM);
        Self { fd: Box::new(fd), packets, ahead: Cursor::default() }
    }

    /// Gives `None` if nothing has come for a while, and 0 at the end.
    pub(super) fn read(&mut self, buffer: &mut [u8]) -> sys::Result<Option<usize>> {
        let fd = self.fd.as_fd();
        if let Ok(count @ 1..) = self.ahead.read(buffer) {
            return Ok(Some(count));
        } else if !sys::await_input(fd, POLL_INTERVAL)? {
            return Ok(None);
        }
        // Asked first, so that no packet can come between the two answers.
        let may_end = self.packets != Some(SocketType::SEQPACKET) || sys::has_hung_up(fd)?;
        let waiting = self.packets.map(|_| sys::bytes_waiting(fd)).transpose()?;
        let needed = waiting.map_or(LARGEST_PAGE, |bytes| bytes as usize);
        let count = if buffer.len() >= needed {
            sys::read(fd, buffer)
        } else {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(needed).map_err(|_| Errno::NOMEM)?;
            bytes.resize(needed, 0);
            sys::read(fd, &mut bytes).map(|count| {
                bytes.truncate(count);
                self.ahead = Cursor::new(bytes);
                self.ahead.read(buffer).unwrap_or(0)
            })
        };
        match count {
            Err(Errno::AGAIN) => Ok(None),
            // An empty packet reads as the end does. Only datagrams have no other way to end.
            Ok(0) if !may_end || waiting > Some(0) => Ok(None),
            count => count.map(Some),
        }
    }
}
