//! An object store in memory, which notes its requests, and can hold them back or spoil them.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use holecopy::{Archive, Ranged};
use holecopy_tests::wait_until;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub object: usize,
    pub offset: u64,
    pub length: u64,
}

/// Is given a buffer with the right bytes, and answers in the store's place.
pub type Fault = fn(&mut [u8]) -> io::Result<usize>;

#[derive(Default)]
pub struct State {
    pub objects: Vec<Vec<u8>>,
    pub requests: Vec<Request>,
    pub in_flight: usize,
    pub most_in_flight: usize,
    /// For the next request alone.
    pub fault: Option<Fault>,
    /// Requests that wait for a release.
    pub held: usize,
    is_holding: bool,
    releases: usize,
}

#[derive(Clone, Default)]
pub struct Store(Arc<(Mutex<State>, Condvar)>);

impl Store {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap()
    }

    pub fn object(&self, bytes: Vec<u8>) -> Object {
        let objects = &mut self.state().objects;
        objects.push(bytes);
        Object(self.clone(), objects.len() - 1)
    }

    pub fn archive(&self, bytes: Vec<u8>) -> Archive {
        Archive::new(self.object(bytes))
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().requests)
    }

    /// Whether the requests that arrive from now on wait for a release.
    pub fn hold(&self, is_holding: bool) {
        self.state().is_holding = is_holding;
    }

    #[track_caller]
    pub fn await_held(&self, count: usize) {
        assert!(wait_until(|| self.state().held >= count), "{count} requests never came");
    }

    /// Answers those that wait now.
    pub fn release(&self) {
        let mut state = self.state();
        (state.releases, state.held) = (state.releases + 1, 0);
        self.0.1.notify_all();
    }
}

pub struct Object(Store, usize);

impl Ranged for Object {
    fn size(&self) -> u64 {
        self.0.state().objects[self.1].len() as u64
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut state = self.0.state();
        state.requests.push(Request { object: self.1, offset, length: buffer.len() as u64 });
        state.in_flight += 1;
        state.most_in_flight = state.most_in_flight.max(state.in_flight);
        let (fault, releases) = (state.fault.take(), state.releases);
        if state.is_holding {
            state.held += 1;
            state = self.0.0.1.wait_while(state, |it| it.releases == releases).unwrap();
        }
        let bytes = state.objects[self.1].get(offset as usize..).unwrap_or_default();
        let count = bytes.len().min(buffer.len());
        buffer[..count].copy_from_slice(&bytes[..count]);
        state.in_flight -= 1;
        drop(state);
        fault.map_or(Ok(count), |fault| fault(buffer))
    }
}
