//! Writes one stream of bytes to wherever the caller wants it.

use super::Sink;
use crate::control::FileCounts;
use crate::destination::{NewFile, Start, create, is_durable};
use crate::error::{Context, Error, ErrorKind, Name, Op, Result};
use crate::source::Source;
use crate::stream::Outgoing;
use crate::sys;
use crate::values::Destination;
use crate::workers::Job;

/// Takes the next bytes.
pub(crate) type Put<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Has `write` make the bytes, from these sources. A path is made as `new` says, but is not executable.
/// `role` is what errors call any other destination.
pub(crate) fn write_bytes<'s>(
    job: &Job<'_>,
    (destination, role): (&mut Destination<'_>, &'static str),
    (op, mut sources): (Op, impl Iterator<Item = &'s (dyn Source + 's)>),
    mut new: NewFile<'_, '_>,
    write: impl FnOnce(Put<'_>) -> Result<()>,
) -> Result<()> {
    let (control, name) = (&job.control, Name::Role(role));
    let mut outgoing = match destination {
        Destination::Path(path) => {
            new.access.mode &= 0o666;
            let (output, counts) = (create(path, new, control)?, FileCounts::new(&control.counts));
            let (start, mut end) = (Start::Blank { length: 0, data: 0 }, 0);
            let sink = Sink::new(job, &*output, &counts, start)?;
            write(&mut |bytes| sink.put_bytes(bytes, end).map(|()| end += bytes.len() as u64))?;
            sink.finish()?;
            return output.commit(control);
        }
        Destination::Open(fd) => {
            let identity = sys::status(*fd).during(Op::Stat, name)?.identity_of_bytes();
            let is_it = |input: sys::Identity| input.shares_bytes_with(identity);
            if let Some(source) = sources.find(|it| it.identity().is_some_and(is_it)) {
                let cause = format!("{role} would be written into it");
                return Err(source.name().refused(op, ErrorKind::SameFile, cause));
            }
            Outgoing::to_descriptor(*fd, name, control)?
        }
        Destination::Stream(stream) => Outgoing::to_stream(*stream, name, control),
    };
    let is_durable = is_durable(new.sync, false);
    if is_durable && !outgoing.is_file() {
        return Err(Error::of_options("`sync` does not apply to a pipe or a stream"));
    }
    write(&mut |bytes| outgoing.write(bytes))?;
    outgoing.finish(is_durable)
}
