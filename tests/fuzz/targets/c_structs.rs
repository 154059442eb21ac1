//! The C calls, given structs of any size with any numbers in them, on small real files.
//!
//! Pointers are null or valid, as the header demands. A call that succeeds gives the right bytes,
//! and no call panics or writes outside the caller's report.

#![no_main]

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::mem::offset_of;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::ptr;

use arbitrary::Arbitrary;
use holecopy::Range;
use holecopy_ffi::*;
use holecopy_fuzz::{LONGEST_FILE, Number, Step, edges, fit, ranges, source_of};

const LENGTH: u64 = 5 * 4096 + 7;
const OLD: u8 = 0xff;
const FENCE: u8 = 0xa5;

#[derive(Arbitrary, Debug)]
enum Call {
    CopyFile,
    CopyFd,
    CopyRanges,
    CopyTree,
    Merge,
    MergeInPlace,
}

#[derive(Arbitrary, Debug)]
struct Input {
    call: Call,
    /// How much longer each struct is than the library's.
    options_growth: i8,
    report_growth: i8,
    diff_growth: i8,
    /// Fields to set: which, and to what.
    fields: Vec<(u8, Number)>,
    unknown_field: bool,
    steps: Vec<Step>,
}

/// A struct in an allocation of exactly its stated size, so that the sanitizer sees an overrun.
fn resized<T>(value: T, growth: i8) -> Box<[u8]> {
    // SAFETY: the header's structs have no padding, so every byte is initialised.
    let bytes = unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) };
    let mut bytes: Vec<u8> = bytes.to_vec();
    bytes.resize(bytes.len().saturating_add_signed(growth.into()).max(4), 0);
    bytes.into()
}

fn state_size(bytes: &mut [u8]) {
    let size = bytes.len() as u32;
    bytes[..4].copy_from_slice(&size.to_ne_bytes());
}

/// Where the pointers among an options struct's numbers lie, and where those numbers end.
type Layout = (std::ops::Range<usize>, usize);

macro_rules! layout {
    ($type:ty, $first_pointer:ident..$next_number:ident) => {
        (
            offset_of!($type, $first_pointer)..offset_of!($type, $next_number),
            offset_of!($type, rate_limit),
        )
    };
}

const COPY: Layout = layout!(holecopy_copy_options, expect_digest..algorithm);
const TREE: Layout = layout!(holecopy_tree_options, filter..one_file_system);
const MERGE: Layout = layout!(holecopy_merge_options, expect_digest..algorithm);

impl Input {
    /// Sets numbers below `numbers_end` only, and none among `pointers`. Beyond that end lie more
    /// pointers, and the rate limit, which stalls.
    fn options<T: Default>(&self, (pointers, numbers_end): Layout) -> Box<[u8]> {
        let mut bytes = resized(T::default(), self.options_growth);
        state_size(&mut bytes);
        for (field, value) in &self.fields {
            let at = 4 + usize::from(*field) % (numbers_end / 4 - 1) * 4;
            if let Some(place) = bytes.get_mut(at..at + 4).filter(|_| !pointers.contains(&at)) {
                place.copy_from_slice(&(value.get() as u32).to_ne_bytes());
            }
        }
        if self.sets_unknown_field() {
            *bytes.last_mut().unwrap() = 1;
        }
        bytes
    }

    fn sets_unknown_field(&self) -> bool {
        self.unknown_field && self.options_growth > 0
    }
}

fn source_byte(offset: u64) -> u8 {
    (offset % 251) as u8
}

/// Makes the call, and checks its error and its report.
fn call(input: &Input, paths: [&CStr; 4], list: &[Range]) -> holecopy_status {
    let [source, old, new, tree] = paths.map(CStr::as_ptr);
    let open = |path: &CStr| File::options().read(true).write(true).open(path.to_str().unwrap());
    let files = [paths[0], paths[1]].map(|path| open(path).unwrap());
    let [from, to] = files.each_ref().map(File::as_raw_fd);
    let convert = |&Range { source_offset, destination_offset, length, .. }| holecopy_range {
        source_offset,
        destination_offset,
        length,
    };
    let list: Vec<_> = list.iter().map(convert).collect();
    let (ranges, range_count) = (list.as_ptr(), list.len());
    let diff =
        holecopy_diff { has_ranges: 1, path: source, ranges, range_count, ..Default::default() };
    // A shorter diff would lose its ranges, and be another merge than the one that is checked.
    let diff = resized(diff, if input.diff_growth < -8 { 0 } else { input.diff_growth });
    let (diffs, stride) = (diff.as_ptr().cast(), diff.len());

    let (options, report_size) = match input.call {
        Call::CopyFile | Call::CopyFd | Call::CopyRanges => {
            (input.options::<holecopy_copy_options>(COPY), size_of::<holecopy_copy_report>())
        }
        Call::CopyTree => {
            (input.options::<holecopy_tree_options>(TREE), size_of::<holecopy_tree_report>())
        }
        Call::Merge | Call::MergeInPlace => {
            (input.options::<holecopy_merge_options>(MERGE), size_of::<holecopy_merge_report>())
        }
    };
    let report_size = report_size.saturating_add_signed(input.report_growth.into()).max(4);
    let mut fenced = vec![FENCE; report_size + 256];
    state_size(&mut fenced[..report_size]);

    let (o, r, mut error) = (options.as_ptr(), fenced.as_mut_ptr(), ptr::null_mut());
    let e = &raw mut error;
    let [source, old] = [source, old].map(|path| holecopy_file { path, ..Default::default() });
    // SAFETY: the strings, arrays and structs are as long as they say, and outlive the call.
    let status = unsafe {
        let status = match input.call {
            Call::CopyFile => holecopy_copy_file(&source, new, o.cast(), r.cast(), e),
            Call::CopyFd => holecopy_copy_fd(from, to, o.cast(), r.cast(), e),
            Call::CopyRanges => {
                holecopy_copy_ranges(from, to, ranges, range_count, o.cast(), r.cast(), e)
            }
            Call::CopyTree => holecopy_copy_tree(tree, new, o.cast(), r.cast(), e),
            Call::Merge => holecopy_merge(&old, diffs, 1, stride, new, o.cast(), r.cast(), e),
            Call::MergeInPlace => {
                holecopy_merge_in_place(&old, diffs, 1, stride, o.cast(), r.cast(), e)
            }
        };
        let message = CStr::from_ptr(holecopy_error_message(error.as_ref()));
        assert!(status != holecopy_status::INTERNAL, "{message:?}");
        assert!(status == holecopy_error_kind(error.as_ref()), "{message:?}");
        holecopy_error_free(error);
        status
    };
    assert!(fenced[report_size..].iter().all(|&byte| byte == FENCE), "it wrote past the report");
    assert!(!input.sets_unknown_field() || status == holecopy_status::INVALID_ARGUMENT);
    status
}

/// The 32-bit option at this offset of a merge's struct.
fn merge_option(input: &Input, at: usize) -> u32 {
    let options = input.options::<holecopy_merge_options>(MERGE);
    options.get(at..at + 4).map_or(0, |bytes| u32::from_ne_bytes(bytes.try_into().unwrap()))
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let is_merge = matches!(input.call, Call::Merge | Call::MergeInPlace);
    let is_set = |at| is_merge && merge_option(&input, at) != 0;
    // Granules of a gigabyte, past the end of the base, are right but slow.
    if is_set(offset_of!(holecopy_merge_options, allow_resize))
        && merge_option(&input, offset_of!(holecopy_merge_options, granule)) > 1 << 20
    {
        return;
    }

    // tmpfs is fast, and takes offsets up to 2^63.
    let directory = PathBuf::from(format!("/dev/shm/holecopy-fuzz-{}", std::process::id()));
    let paths = ["tree/source", "old", "new", "tree"].map(|name| directory.join(name));
    let [source, old, new, tree] = &paths;
    fs::create_dir_all(tree).unwrap();
    fs::write(source, (0..LENGTH).map(source_byte).collect::<Vec<_>>()).unwrap();
    fs::write(old, [OLD; LENGTH as usize]).unwrap();

    let list = ranges(&input.steps);
    let names = paths.each_ref().map(|path| CString::new(path.to_str().unwrap()).unwrap());
    let status = call(&input, names.each_ref().map(CString::as_c_str), &list);

    if status == holecopy_status::OK && !is_set(offset_of!(holecopy_merge_options, dry_run)) {
        let whole = [Range::new(0, 0, LENGTH)];
        let (result, list) = match input.call {
            Call::CopyFile => (new.clone(), &whole[..]),
            Call::CopyFd => (old.clone(), &whole[..]),
            Call::CopyTree => (new.join("source"), &whole[..]),
            Call::Merge => (new.clone(), &list[..]),
            Call::CopyRanges | Call::MergeInPlace => (old.clone(), &list[..]),
        };
        assert!(fit(list, LENGTH, LONGEST_FILE), "it accepted {list:?}");
        let result = File::open(result).unwrap();
        let ends =
            list.iter().filter(|it| it.length > 0).map(|it| it.destination_offset + it.length);
        let length = ends.fold(LENGTH, u64::max);
        assert_eq!(result.metadata().unwrap().len(), length);
        for offset in edges(list.iter().chain(&whole)).into_iter().filter(|&at| at < length) {
            let mut byte = [0];
            result.read_exact_at(&mut byte, offset).unwrap();
            let unchanged = if offset < LENGTH { OLD } else { 0 };
            assert_eq!(
                byte[0],
                source_of(list, offset).map_or(unchanged, source_byte),
                "at {offset}"
            );
        }
    }
    fs::remove_dir_all(directory).unwrap();
});
