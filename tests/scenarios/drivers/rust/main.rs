//! Runs one scenario through the Rust API. `../../languages.py` describes the protocol.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use holecopy::{
    Entry, Error, ErrorAction, Extent, Extents, FileRef, Image, Input, MemberBytes, MemberInfo,
    MemorySlot, Progress, Range, Ranged, ReadOptions, ReportValue, Result,
};
use holecopy_cli::{Asker, Callbacks, Request, parse, run_request};

struct RangedFile(File, u64);

impl Ranged for RangedFile {
    fn size(&self) -> u64 {
        self.1
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<usize> {
        self.0.read_at(buffer, offset)
    }
}

struct Printer;

impl Asker for Printer {
    fn input(&self, path: &str) -> Box<dyn Read + Send> {
        Box::new(File::open(path).unwrap())
    }

    fn output(&self, path: &str) -> Box<dyn Write> {
        Box::new(File::create(path).unwrap())
    }

    fn ranged(&self, path: &str, size: u64) -> Input {
        RangedFile(File::open(path).unwrap(), size).into()
    }

    fn report(&self, fields: Vec<(&'static str, ReportValue)>) {
        for (name, value) in fields {
            match value {
                ReportValue::Count(count) => println!("{name}={count}"),
                ReportValue::Name(text) => println!("{name}={text}"),
                ReportValue::Time(time) => println!("{name}={}", time.as_secs_f64()),
                ReportValue::Flag(is_so) => println!("{name}={is_so}"),
                ReportValue::Digest(digest) => println!("{name}={digest}"),
                other => panic!("{name} is {other:?}, which no driver can print"),
            }
        }
    }
}

fn show_progress(progress: &Progress) {
    let total = progress.total.map_or("none".into(), |total| total.to_string());
    println!("progress={}:{}:{total}:{}", progress.phase, progress.done, progress.files);
}

fn callbacks<'a>(request: &Request<'a>) -> Callbacks<'a> {
    let mut callbacks = Callbacks::default();
    if request.find("cancel").is_some() {
        callbacks.cancel.cancel();
    }
    if request.find("progress").is_some() {
        callbacks.progress = Some(Arc::new(show_progress));
    }
    if request.find("on_member").is_some() {
        callbacks.on_member = Some(Arc::new(|it: &MemberInfo| {
            println!("member={}:{}:{}", it.name.display(), it.kind, it.length)
        }));
    }
    if request.find("on_bytes").is_some() {
        callbacks.on_bytes = Some(Arc::new(|it: &MemberBytes<'_>| {
            println!("bytes={}:{}", it.name.display(), it.bytes.escape_ascii())
        }));
    }
    if let Some(excluded) = request.find("filter") {
        callbacks.filter = Some(Arc::new(move |entry: &Entry<'_>| {
            println!("entry={}:{}", entry.path.display(), entry.kind);
            entry.path != Path::new(excluded)
        }));
    }
    if let Some(action) = request.find("on_error") {
        callbacks.on_error = Some(Arc::new(move |error: &Error| {
            println!("asked={}:{}", error.entry().unwrap().display(), error.kind());
            parse::<ErrorAction>(action).unwrap()
        }));
    }
    callbacks
}

fn list_extents(request: &Request<'_>) -> Result<()> {
    let number = |name| request.find(name).map(|text| parse::<u64>(text).unwrap());
    let start = number("offset").unwrap_or(0);
    let window = start..number("length").map_or(u64::MAX, |length| start + length);
    let file = match request.find("file") {
        Some(path) => FileRef::Path(path.as_ref()),
        None => request.descriptor("file")?.into(),
    };
    show_extents(holecopy::extents(file, window, &request.options()?)?)
}

fn read_image(request: &Request<'_>) -> Result<()> {
    let image = Image::open(request.input("base")?, &request.diffs("diffs")?, &request.options()?)?;
    let window = Extent::new(parse(request.text("offset")?)?, parse(request.text("length")?)?);
    image.prefetch(&[window], &ReadOptions::new())?;
    let mut bytes = vec![0; window.length as usize];
    let count = image.read_at(&mut bytes, window.offset)?;
    println!("read=x{}", String::from_iter(bytes[..count].iter().map(|it| format!("{it:02x}"))));
    show_extents(image.extents(..)?)?;
    let show = |it: holecopy::Chunk| println!("chunk={}:{}", it.offset, it.bytes.len());
    image.scan(1 << 20)?.try_for_each(|chunk| chunk.map(show))
}

fn show_extents(extents: Extents) -> Result<()> {
    println!("accuracy={}\nfile_length={}", extents.accuracy(), extents.file_length());
    extents.into_iter().try_for_each(|e| e.map(|e| println!("extent={}:{}", e.offset, e.length)))
}

fn find_ranges(request: &Request<'_>) -> Result<Vec<Range>> {
    let numbers = |text: &OsStr| -> Vec<u64> {
        text.to_str().unwrap().split(',').map(|number| number.parse().unwrap()).collect()
    };
    let bytes = |numbers: &[u64]| numbers.iter().map(|&it| it as u8).collect::<Vec<_>>();
    let page_size = parse(request.text("page_size")?)?;
    if let Some(bitmap) = request.find("bitmap") {
        let packed = request.find("packed").is_some();
        return holecopy::ranges_from_bitmap(&bytes(&numbers(bitmap)), page_size, packed);
    }
    let slots = request.words.iter().filter(|word| word.0 == "slot").map(|word| numbers(&word.1));
    let slots = slots.map(|it| MemorySlot::new(bytes(&it[2..]).leak(), it[0], it[1]));
    holecopy::ranges_from_slots(&slots.collect::<Vec<_>>(), page_size)
}

fn list_ranges(request: &Request<'_>) -> Result<()> {
    for range in find_ranges(request)? {
        println!("range={}:{}:{}", range.source_offset, range.destination_offset, range.length);
    }
    Ok(())
}

fn main() {
    let mut words = std::env::args().skip(1);
    let job = words.next().unwrap();
    let pair = |word: String| word.split_once('=').map(|(name, text)| (name.into(), text.into()));
    let words = &*Vec::from_iter(words.map(|word| pair(word).unwrap())).leak();
    let mut request = Request { words, callbacks: Callbacks::default(), asker: &Printer };
    request.callbacks = callbacks(&request);
    let outcome = match job.as_str() {
        "extents" => list_extents(&request),
        "open_image" => read_image(&request),
        "ranges_from_bitmap" | "ranges_from_slots" => list_ranges(&request),
        _ => {
            run_request(&job, &request).map(|is_known| assert!(is_known, "no job is called {job}"))
        }
    };
    if let Err(error) = outcome {
        println!("kind={}\nerrno={}\noperation={}", error.kind(), error.errno(), error.operation());
        println!("path={}\nmessage={error}", error.path().unwrap_or("".as_ref()).display());
    }
}
