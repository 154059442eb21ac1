//! The two things that a page server does with a userfaultfd.

use std::os::fd::OwnedFd;

use linux_raw_sys::general::{UFFD_EVENT_PAGEFAULT, UFFD_EVENT_REMOVE, uffd_msg, uffdio_copy};
use linux_raw_sys::ioctl::UFFDIO_COPY;
use rustix::io::{self, Errno};
use rustix::ioctl::{Opcode, Updater, ioctl};

pub enum Event {
    /// A thread waits for the page at this address.
    Fault(u64),
    /// The balloon has taken these addresses, and they must read as zeros from now on.
    Remove {
        start: u64,
        end: u64,
    },
    Other,
}

pub struct Userfault(pub OwnedFd);

impl Userfault {
    /// It does not wait.
    pub fn next_event(&self) -> io::Result<Option<Event>> {
        let mut message = [0; size_of::<uffd_msg>()];
        match io::read(&self.0, &mut message) {
            Err(Errno::AGAIN | Errno::INTR) => return Ok(None),
            outcome => outcome?,
        };
        // The kind is the first byte, and the arguments begin at the second word.
        let word = |number: usize| u64::from_ne_bytes(message.as_chunks().0[number]);
        Ok(Some(match message[0].into() {
            UFFD_EVENT_PAGEFAULT => Event::Fault(word(2)),
            UFFD_EVENT_REMOVE => Event::Remove { start: word(1), end: word(2) },
            _ => Event::Other,
        }))
    }

    /// Gives the peer a whole page, and wakes the threads that wait for it.
    pub fn copy(&self, page: &[u8], address: u64) -> io::Result<()> {
        let (src, len) = (page.as_ptr() as u64, page.len() as u64);
        let mut copy = uffdio_copy { dst: address, src, len, mode: 0, copy: 0 };
        // SAFETY: this request takes this struct. Of our memory, the kernel only reads `page`.
        unsafe { ioctl(&self.0, Updater::<{ UFFDIO_COPY as Opcode }, _>::new(&mut copy)) }
    }
}
