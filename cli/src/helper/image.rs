//! An open image. Each call on it ends in an `id`, runs on a thread of its own, and gets one message
//! back with that `id`: an `answer` with a `value`, or `failed`.
//!
//! | The caller sends | The `value` |
//! |---|---|
//! | `read`, with `offset` and `length` | The bytes |
//! | `prefetch`, with `numbers` | Empty |
//! | `extents`, with `offset` and `length` | Their numbers |
//! | `scan`, with `length`, again and again under one `id` | The next chunk, which has an `offset` too. At the end it is empty. |
//! | `end` | None. It cancels the call, or frees the scan. |

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, Mutex};
use std::thread;

use holecopy::{CancelToken, Error, Extent, Image, ReadOptions, Result, Scan};

use super::caller::{Caller, Words, error_words};
use super::lists::{describe, window};
use super::wire::lock;
use crate::flags::{Callbacks, parse};
use crate::request::Request;

#[derive(Default)]
struct Call {
    cancel: CancelToken,
    scan: Mutex<Option<Scan>>,
}

/// Opens the image, and answers calls for as long as the caller is there.
pub fn serve(request: &Request<'_>, caller: &'static Caller) -> Result<()> {
    let image =
        &Image::open(request.input("base")?, &request.diffs("diffs")?, &request.options()?)?;
    let _ = caller.tell("opened", &[("length", image.length().to_string())]);
    let calls = &Mutex::new(HashMap::<OsString, Arc<Call>>::new());
    let reply = &|id: &OsString, outcome: Result<Words>| {
        let kind = if outcome.is_ok() { "answer" } else { "failed" };
        let mut words = outcome.unwrap_or_else(|error| error_words(&error));
        words.push(("id", id.as_bytes().into()));
        let _ = caller.tell(kind, &words);
    };
    thread::scope(|scope| {
        while let Ok((kind, mut words)) = lock(&caller.incoming).recv() {
            let Some((_, id)) = words.pop() else { continue };
            if kind == "end" {
                lock(calls).remove(&id).inspect(|call| call.cancel.cancel());
                continue;
            }
            let (call, own_id) = (lock(calls).entry(id.clone()).or_default().clone(), id.clone());
            let started = thread::Builder::new().spawn_scoped(scope, move || {
                let request =
                    Request { words: &words, callbacks: Callbacks::default(), asker: caller };
                let outcome = call.run(image, &kind, &request);
                if kind != "scan" {
                    lock(calls).remove(&own_id);
                }
                reply(&own_id, outcome);
            });
            if let Err(error) = started {
                lock(calls).remove(&id);
                reply(&id, Err(Error::internal(format!("no thread can be started: {error}"))));
            }
        }
    });
    Ok(())
}

impl Call {
    fn run(&self, image: &Image, kind: &str, request: &Request<'_>) -> Result<Words> {
        let options = ReadOptions::new().cancel(self.cancel.clone());
        match kind {
            "read" => {
                let mut bytes = vec![0; parse(request.text("length")?)?];
                let count =
                    image.read_with(&mut bytes, parse(request.text("offset")?)?, &options)?;
                bytes.truncate(count);
                Ok(vec![("value", bytes)])
            }
            "prefetch" => {
                let (numbers, _) = request.text("numbers")?.as_bytes().as_chunks();
                let number = u64::from_le_bytes;
                let extents =
                    numbers.chunks_exact(2).map(|it| Extent::new(number(it[0]), number(it[1])));
                image.prefetch(&extents.collect::<Vec<_>>(), &options).map(|()| Vec::new())
            }
            "extents" => {
                let (list, mut numbers) = (image.extents(window(request)?)?, Vec::new());
                let mut words = describe(&list);
                for extent in list {
                    numbers.extend(extent.map(|it| [it.offset, it.length].map(u64::to_le_bytes))?);
                }
                words.push(("value", numbers.into_flattened()));
                Ok(words)
            }
            "scan" => {
                let scan = match &mut *lock(&self.scan) {
                    Some(scan) => scan.next_with(&options),
                    none => none
                        .insert(image.scan(parse(request.text("length")?)?)?)
                        .next_with(&options),
                };
                Ok(scan?.map_or_else(Vec::new, |chunk| {
                    vec![("offset", chunk.offset.to_string().into()), ("value", chunk.bytes)]
                }))
            }
            _ => Err(Error::invalid_argument(format!("an image has no call {kind}"))),
        }
    }
}
