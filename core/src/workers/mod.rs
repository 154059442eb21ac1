//! What the threads of one call share: the job, its budget of workers, and its buffers.

mod budget;
mod buffers;
mod job;
mod pipeline;
mod requests;
mod threads;

pub(crate) use budget::Load;
pub(crate) use buffers::{LentBuffer, WINDOW, append, check_room, copy_of, reserve};
pub(crate) use job::{Job, cancellably};
pub(crate) use pipeline::{Pipeline, Work};
pub(crate) use requests::{Fetch, Requests};
pub(crate) use threads::Threads;
