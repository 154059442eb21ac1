//! A caller's ranged source. What is read soon is joined into few requests, and fetched ahead.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{AwaitedPage, AwaitedPages, Source};
use crate::control::Control;
use crate::error::{Context, ErrorKind, Name, Op, Result};
use crate::values::{Extent, LONGEST_FILE, Ranged};
use crate::workers::{Fetch, Requests, reserve};

/// The most bytes in one request, and the most between two stretches that share one (`restore`).
const LARGEST_REQUEST: u64 = 1 << 20;
const SMALL_GAP: u64 = 48 << 10;

pub(crate) struct RangedSource {
    name: Name<'static>,
    length: u64,
    requests: Arc<Requests>,
    /// Its number among the job's.
    number: usize,
    fetch: Fetch,
    awaited: AwaitedPages,
}

impl RangedSource {
    pub(crate) fn new(
        ranged: Arc<dyn Ranged>,
        name: Name<'static>,
        requests: &Arc<Requests>,
    ) -> Result<Self> {
        let length = ranged.size();
        if length > LONGEST_FILE {
            return Err(name.refused(
                Op::Open,
                ErrorKind::InvalidArgument,
                "its size is more than a file can have",
            ));
        }
        let fetch = Arc::new(move |Extent { offset, length }| {
            let mut bytes = Vec::new();
            reserve(&mut bytes, length as usize).during(Op::Read, name)?;
            bytes.resize(length as usize, 0);
            let count = catch_unwind(AssertUnwindSafe(|| ranged.read_at(&mut bytes, offset)));
            let count = count.unwrap_or_else(|_| Err(io::Error::other("its read_at has panicked")));
            match count.map_err(|error| name.stream_failed(Op::Read, error))? {
                count if count == bytes.len() => Ok(bytes),
                count => {
                    let cause = format!(
                        "it gave {count} bytes where the {length} at {offset} were asked for"
                    );
                    Err(name.refused(Op::Read, ErrorKind::Io, cause))
                }
            }
        });
        let (number, requests) = (requests.add_source(), requests.clone());
        Ok(Self { name, length, requests, number, fetch, awaited: AwaitedPages::default() })
    }
}

impl Source for RangedSource {
    fn name(&self) -> Name<'_> {
        self.name
    }

    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, control: &Control<'_>, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let wanted =
            self.length.saturating_sub(offset).min(buffer.len() as u64).min(LARGEST_REQUEST);
        if wanted == 0 {
            return Ok(0);
        }
        let request = self.requests.start(
            control,
            (self.number, &self.fetch),
            Extent::new(offset, wanted),
            |end| end - offset,
        )?;
        let count = wanted.min(request.part.end() - offset);
        let bytes = self.requests.take(control, (self.number, &request), count)?;
        let bytes = &bytes[(offset - request.part.offset) as usize..][..count as usize];
        self.awaited.check(offset, bytes)?;
        buffer[..bytes.len()].copy_from_slice(bytes);
        Ok(bytes.len())
    }

    fn is_ranged(&self) -> bool {
        true
    }

    fn prefetch(&self, control: &Control<'_>, mut parts: &[Extent]) -> Result<()> {
        let mut at = 0;
        while let Some(first) = parts.first() {
            let start = first.offset.max(at);
            if start >= first.end().min(self.length) {
                parts = &parts[1..];
                continue;
            } else if !self.requests.has_room() {
                break;
            }
            let (mut end, most) = (first.end(), (start + LARGEST_REQUEST).min(self.length));
            let is_near = |it: &&Extent| {
                it.offset < most && it.offset <= end + SMALL_GAP && {
                    end = end.max(it.end());
                    true
                }
            };
            let near = &parts[..parts.iter().take_while(is_near).count()];
            let wanted = |end: u64| {
                near.iter().map(|it| it.end().min(end).saturating_sub(it.offset.max(start))).sum()
            };
            let part = Extent::between(start, end.min(most));
            at = self.requests.start(control, (self.number, &self.fetch), part, wanted)?.part.end();
        }
        Ok(())
    }

    fn defer(&self, page: &AwaitedPage) -> bool {
        self.awaited.add(page.0.offset, page);
        true
    }
}
