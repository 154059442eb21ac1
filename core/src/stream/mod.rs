//! Bytes that go once from front to back: files, pipes and a caller's streams alike.

mod incoming;
mod outgoing;
mod pipe_reader;

pub(crate) use incoming::Incoming;
pub(crate) use outgoing::Outgoing;
