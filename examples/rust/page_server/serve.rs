//! One thread takes the events, and several answer the faults, so that a slow page holds up no other.

use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, OnceLock, RwLock};
use std::thread;

use holecopy::Image;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};

use super::handshake::{Peer, Region};
use super::userfault::{Event, Userfault};
use crate::Result;

const THREADS: usize = 8;

struct Server<'a> {
    image: &'a Image,
    regions: &'a [Region],
    faults: &'a Userfault,
    /// For each page of each region, whether it has been removed.
    ///
    /// The kernel drops the pages as soon as their event has been read. So this is locked from before
    /// that read until they are noted, and during each copy. Otherwise old bytes could come back.
    removed: RwLock<Vec<Vec<bool>>>,
}

/// Returns when the peer has ended. If a page cannot be served, it ends the peer itself.
pub fn serve(image: &Image, regions: &[Region], faults: &Userfault, peer: &Peer) -> Result<()> {
    let pages = regions.iter().map(|it| vec![false; (it.size / it.page_size) as usize]);
    let server = Server { image, regions, faults, removed: RwLock::new(pages.collect()) };
    let ((queue, waiting), outcome) = (mpsc::channel(), OnceLock::new());
    let waiting = Mutex::new(waiting);
    let next = || waiting.lock().unwrap().recv().ok();
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                let answered = std::iter::from_fn(next).try_for_each(|it| server.answer(it));
                if answered.is_err() && outcome.set(answered).is_ok() {
                    peer.end();
                }
            });
        }
        let _ = outcome.set(server.take_events(peer, &queue));
        drop(queue);
        // This ends the reads that still wait for a store.
        image.close();
    });
    outcome.into_inner().unwrap_or(Ok(()))
}

impl Server<'_> {
    fn take_events(&self, peer: &Peer, queue: &Sender<u64>) -> Result<()> {
        loop {
            // The socket tells nothing: before version 1.12, Firecracker closes it at once.
            let mut watched = [&peer.0, &self.faults.0].map(|it| PollFd::new(it, PollFlags::IN));
            retry_on_intr(|| poll(&mut watched, None))?;
            if !watched[0].revents().is_empty() {
                return Ok(());
            } else if watched[1].revents() != PollFlags::IN {
                return Err("the peer's descriptor is no userfaultfd that does not block".into());
            }
            let mut removed = self.removed.write().unwrap();
            match self.faults.next_event()? {
                Some(Event::Fault(address)) => queue.send(address)?,
                Some(Event::Remove { start, end }) => {
                    for (it, pages) in self.regions.iter().zip(&mut *removed) {
                        let page =
                            |at: u64| at.saturating_sub(it.address).min(it.size) / it.page_size;
                        pages[page(start) as usize..page(end) as usize].fill(true);
                    }
                }
                Some(Event::Other) | None => {}
            }
        }
    }

    fn answer(&self, address: u64) -> Result<()> {
        let holds = |it: &Region| (it.address..it.address + it.size).contains(&address);
        let number = self.regions.iter().position(holds).ok_or("a fault lies in no region")?;
        let region = &self.regions[number];
        let page = (address - region.address) / region.page_size;
        let (start, mut bytes) = (page * region.page_size, vec![0; region.page_size as usize]);
        if !self.removed.read().unwrap()[number][page as usize] {
            self.image.read_at(&mut bytes, region.offset + start)?;
        }
        loop {
            let removed = self.removed.read().unwrap();
            if removed[number][page as usize] {
                bytes.fill(0);
            }
            match self.faults.copy(&bytes, region.address + start) {
                // An event waits, and must be read first.
                Err(Errno::AGAIN) => drop(removed),
                // Another thread was faster, or the peer is on its way out.
                Err(Errno::EXIST | Errno::NOENT | Errno::SRCH) => return Ok(()),
                outcome => return Ok(outcome?),
            }
            thread::yield_now();
        }
    }
}
