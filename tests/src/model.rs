//! A sparse file in memory, to make real ones from and to hold results against.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::ops::Deref;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use holecopy::Range;

use crate::{GIB, KIB, MIB, PAGE, Run, allocated, data_runs, join_runs};

/// Bytes that do not compress, with no zero among them. Each call gives others.
pub fn noise(length: u64) -> Vec<u8> {
    thread_local!(static CALLS: Cell<u64> = const { Cell::new(0) });
    let mut bytes = vec![0; length as usize];
    fastrand::Rng::with_seed(CALLS.replace(CALLS.get() + 1)).fill(&mut bytes);
    bytes.iter_mut().for_each(|byte| *byte = (*byte).max(1));
    bytes
}

/// A file's length, and each 4 KiB page that was written. The other pages are holes.
#[derive(Clone, Default)]
pub struct Model {
    length: u64,
    pages: BTreeMap<u64, Vec<u8>>,
}

/// Cuts a stretch at the multiples of `unit`.
fn pieces((offset, length): Run, unit: u64) -> impl Iterator<Item = Run> {
    let (mut at, end) = (offset, offset + length);
    std::iter::from_fn(move || {
        let start = at;
        at = end.min((at / unit + 1) * unit);
        (start < end).then_some((start, at - start))
    })
}

impl Model {
    /// A file that is all hole.
    pub fn new(length: u64) -> Self {
        Self { length, pages: BTreeMap::new() }
    }

    /// A file with no hole.
    pub fn dense(length: u64) -> Self {
        Self::new(length).data(0, length)
    }

    /// A file with noise in each of the runs.
    pub fn with_runs(length: u64, runs: impl IntoIterator<Item = Run>) -> Self {
        runs.into_iter()
            .fold(Self::new(length), |model, (offset, length)| model.data(offset, length))
    }

    /// A file with one page of noise at every multiple of `stride`.
    pub fn comb(length: u64, stride: u64) -> Self {
        Self::with_runs(length, (0..length / stride).map(|tooth| (tooth * stride, PAGE)))
    }

    /// Runs of noise, runs of written zeros and holes, of every size from a page up.
    pub fn random(random: &mut fastrand::Rng, length: u64) -> Self {
        let mut model = Self::new(length);
        let (longest, holes) = (1 << random.u32(0..10), random.u8(1..10));
        let mut at = 0;
        while at < length {
            let run = (random.u64(1..=longest) * PAGE).min(length - at);
            model = match random.u8(0..10) {
                draw if draw < holes => model,
                _ if random.u8(0..5) == 0 => model.zeros(at, run),
                _ => model.data(at, run),
            };
            at += run;
        }
        model
    }

    /// Writes noise.
    #[must_use]
    pub fn data(self, offset: u64, length: u64) -> Self {
        self.bytes(offset, &noise(length))
    }

    /// Writes zeros, which are data and not a hole.
    #[must_use]
    pub fn zeros(self, offset: u64, length: u64) -> Self {
        self.bytes(offset, &vec![0; length as usize])
    }

    /// Writes these bytes, extending the file if they lie past its end.
    #[must_use]
    pub fn bytes(mut self, offset: u64, bytes: &[u8]) -> Self {
        for (at, length) in pieces((offset, bytes.len() as u64), PAGE) {
            let page = self.pages.entry(at / PAGE).or_insert_with(|| vec![0; PAGE as usize]);
            page[(at % PAGE) as usize..][..length as usize]
                .copy_from_slice(&bytes[(at - offset) as usize..][..length as usize]);
            self.length = self.length.max(at + length);
        }
        self
    }

    /// This file with the ranges of `source` written into it.
    #[must_use]
    pub fn with_ranges(&self, source: &Self, ranges: &[Range]) -> Self {
        ranges.iter().filter(|range| range.length > 0).fold(self.clone(), |model, range| {
            model.bytes(range.destination_offset, &source.read(range.source_offset, range.length))
        })
    }

    /// This file with all the data of `diff` laid over it.
    #[must_use]
    pub fn merged(&self, diff: &Self) -> Self {
        self.with_ranges(diff, &diff.ranges())
    }

    /// The same bytes, with a hole for each page of zeros.
    #[must_use]
    pub fn without_zeros(&self) -> Self {
        let mut model = self.clone();
        model.pages.retain(|_, page| page.iter().any(|&byte| byte != 0));
        model
    }

    /// The same bytes, with every hole filled.
    #[must_use]
    pub fn inflated(&self) -> Self {
        Self::new(0).bytes(0, &self.read(0, self.length))
    }

    /// The runs end to end, and the ranges that put them back.
    pub fn packed(&self) -> (Self, Vec<Range>) {
        let (mut packed, mut ranges) = (Self::new(0), Vec::new());
        for (offset, length) in self.runs() {
            let end = packed.length;
            ranges.push(Range::new(end, offset, length));
            packed = packed.bytes(end, &self.read(offset, length));
        }
        (packed, ranges)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// The stretches of written pages. The last ends with the file at the latest.
    pub fn runs(&self) -> Vec<Run> {
        join_runs(self.pages.keys().map(|page| (page * PAGE, PAGE.min(self.length - page * PAGE))))
    }

    /// The runs, as ranges that keep them where they are.
    pub fn ranges(&self) -> Vec<Range> {
        self.runs().into_iter().map(|(offset, length)| Range::new(offset, offset, length)).collect()
    }

    /// The bytes in all runs.
    pub fn data_bytes(&self) -> u64 {
        self.runs().iter().map(|(_, length)| length).sum()
    }

    pub fn read(&self, offset: u64, length: u64) -> Vec<u8> {
        let mut bytes = vec![0; length as usize];
        for (number, page) in self.pages.range(offset / PAGE..(offset + length).div_ceil(PAGE)) {
            let (start, end) =
                (offset.max(number * PAGE), (offset + length).min((number + 1) * PAGE));
            bytes[(start - offset) as usize..(end - offset) as usize]
                .copy_from_slice(&page[(start % PAGE) as usize..][..(end - start) as usize]);
        }
        bytes
    }

    /// Writes the runs into an open file, and leaves the rest of it alone.
    pub fn write_runs(&self, file: &File) {
        for (offset, length) in self.runs().into_iter().flat_map(|run| pieces(run, MIB)) {
            file.write_all_at(&self.read(offset, length), offset).unwrap();
        }
    }

    /// Makes the file as a VMM makes a diff: sized first, then written run by run, and not synced.
    pub fn create(&self, path: impl AsRef<Path>) -> Sample {
        let file = File::create(&path).unwrap();
        file.set_len(self.length).unwrap();
        self.write_runs(&file);
        Sample { path: path.as_ref().to_owned(), model: self.clone() }
    }

    /// Where the file's length or bytes first differ from these, if they do.
    ///
    /// Of a file over 1 GiB, it reads only what either side shows as data.
    pub fn difference(&self, path: impl AsRef<Path>) -> Option<String> {
        let file = File::open(&path).unwrap();
        let length = file.metadata().unwrap().len();
        if length != self.length {
            return Some(format!("it has {length} bytes, not {}", self.length));
        }
        let whole = length <= GIB;
        let runs = if whole { vec![(0, length)] } else { [self.runs(), data_runs(&path)].concat() };
        runs.into_iter().flat_map(|run| pieces(run, 256 * KIB)).find_map(|(offset, length)| {
            let (mut found, expected) = (vec![0; length as usize], self.read(offset, length));
            file.read_exact_at(&mut found, offset).unwrap();
            (found != expected).then(|| {
                let at = found.iter().zip(&expected).position(|(a, b)| a != b).unwrap();
                format!("byte {} is {}, not {}", offset + at as u64, found[at], expected[at])
            })
        })
    }

    /// The file has this length and these bytes.
    #[track_caller]
    pub fn assert_content(&self, path: impl AsRef<Path>) {
        if let Some(difference) = self.difference(&path) {
            panic!("{}: {difference}", path.as_ref().display());
        }
    }

    /// The file has data exactly where this has.
    #[track_caller]
    pub fn assert_map(&self, path: impl AsRef<Path>) {
        let (found, expected) = (data_runs(&path), self.runs());
        let index = found.iter().zip(&expected).take_while(|(a, b)| a == b).count();
        let (found, expected, path) = (found.get(index), expected.get(index), path.as_ref());
        assert_eq!(found, expected, "run {index} of {}, as (offset, length)", path.display());
    }

    /// The file takes no more space than these pages, and the filesystem's index of them.
    #[track_caller]
    pub fn assert_allocated(&self, path: impl AsRef<Path>) {
        let most = self.pages.len() as u64 * PAGE + self.runs().len() as u64 * 64 + 4 * PAGE;
        let found = allocated(&path);
        assert!(found <= most, "{} takes {found} bytes, over {most}", path.as_ref().display());
    }

    /// Content, hole map and allocated size.
    #[track_caller]
    pub fn assert_same(&self, path: impl AsRef<Path>) {
        self.assert_map(&path);
        self.assert_allocated(&path);
        self.assert_content(&path);
    }
}

/// A file that was made from a model. It serves as both the path and the model.
#[derive(Clone)]
pub struct Sample {
    pub path: PathBuf,
    pub model: Model,
}

impl Sample {
    /// The file still holds the bytes that it was made with.
    #[track_caller]
    pub fn assert_intact(&self) {
        self.assert_content(&self.path);
    }

    pub fn open(&self) -> File {
        File::open(&self.path).unwrap()
    }

    /// Opens it to read and write.
    pub fn edit(&self) -> File {
        File::options().read(true).write(true).open(&self.path).unwrap()
    }

    /// As a layer of a merge, whose map is to be discovered.
    pub fn diff(&self) -> holecopy::Diff {
        holecopy::Diff::new(&self.path)
    }
}

impl Deref for Sample {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl AsRef<Path> for Sample {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<OsStr> for Sample {
    fn as_ref(&self) -> &OsStr {
        self.path.as_os_str()
    }
}
