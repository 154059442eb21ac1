//! Runs one scenario through the Rust API. `../../languages.py` describes the protocol.

use std::fmt::Debug;
use std::fs::File;
use std::path::Path;
use std::str::FromStr;

use holecopy::{
    CancelToken, CopyOptions, CopyReport, Diff, Error, ErrorAction, ExtentsOptions, MapOptions,
    MergeOptions, MergeReport, Progress, Range, ReportValue, Result, TreeOptions, TreeReport,
};

struct Arguments(Vec<(String, String)>);

impl Arguments {
    fn get<T: FromStr<Err: Debug>>(&self, name: &str) -> Option<T> {
        self.0.iter().find(|(given, _)| given == name).map(|(_, text)| text.parse().unwrap())
    }

    fn text(&self, name: &str) -> String {
        self.get(name).unwrap()
    }

    fn files(&self) -> (File, File) {
        let destination = File::options().read(true).write(true).open(self.text("destination"));
        (File::open(self.text("source")).unwrap(), destination.unwrap())
    }

    fn diffs(&self) -> Vec<Diff> {
        let mut diffs: Vec<Diff> = Vec::new();
        for (name, text) in &self.0 {
            match (name.as_str(), diffs.last_mut()) {
                ("diff", _) => diffs.push(Diff::new(text)),
                ("ranges", Some(diff)) => diff.ranges = Some(ranges(text)),
                ("map_file", Some(diff)) => diff.map_file = Some(text.into()),
                _ => {}
            }
        }
        diffs
    }
}

fn ranges(text: &str) -> Vec<Range> {
    let numbers: Vec<u64> = text.split_terminator([',', ':']).map(|n| n.parse().unwrap()).collect();
    numbers.chunks(3).map(|range| Range::new(range[0], range[1], range[2])).collect()
}

fn show_progress(progress: &Progress) {
    let total = progress.total.map_or("none".into(), |total| total.to_string());
    println!("progress={}:{}:{total}:{}", progress.phase, progress.done, progress.files);
}

/// Options of this type, with the fields that every job has and those named here.
macro_rules! options {
    ($type:ident, $arguments:ident, $($own:ident),+) => {{
        let mut options = options!(@control $type, $arguments);
        options!(@set options, $arguments, reflink, cache, overwrite, sync, preserve, workers);
        options!(@set options, $arguments, rate_limit, $($own),+);
        options
    }};
    (@control $type:ident, $arguments:ident) => {{
        let mut options = $type::new();
        if $arguments.get("progress") == Some(true) {
            options = options.progress(show_progress);
        }
        if $arguments.get("cancel") == Some(true) {
            options.cancel.insert(CancelToken::new()).cancel();
        }
        options
    }};
    (@set $options:ident, $arguments:ident, $($name:ident),+) => {$(
        if let Some(value) = $arguments.get(stringify!($name)) {
            $options = $options.$name(value);
        }
    )+};
}

fn copy_options(arguments: &Arguments) -> CopyOptions<'static> {
    options!(CopyOptions, arguments, sparse, holes, allow_changes, mode)
}

fn merge_options(arguments: &Arguments) -> MergeOptions<'static> {
    let mut options = options!(MergeOptions, arguments, strategy, granule, min_runs, max_padding);
    options!(@set options, arguments, mode, allow_resize, trust_diff_map, allow_dense_diff, dry_run);
    options
}

fn tree_options(arguments: &Arguments) -> TreeOptions<'static> {
    let mut options = options!(TreeOptions, arguments, sparse, holes, allow_changes);
    options!(@set options, arguments, one_file_system, follow_symlinks);
    options.xattr_exclude.extend(arguments.get("xattr_exclude"));
    if let Some(excluded) = arguments.get::<String>("filter") {
        options = options.filter(move |entry| {
            println!("entry={}:{}", entry.path.display(), entry.kind);
            entry.path != Path::new(&excluded)
        });
    }
    if let Some(action) = arguments.get::<ErrorAction>("on_error") {
        options = options.on_error(move |error| {
            println!("asked={}:{}", error.entry().unwrap().display(), error.kind());
            action
        });
    }
    options
}

fn list_extents(arguments: &Arguments) -> Result<()> {
    let (path, start) = (arguments.text("file"), arguments.get("offset").unwrap_or(0));
    let window = start..arguments.get("length").map_or(u64::MAX, |length: u64| start + length);
    let options = options!(@control ExtentsOptions, arguments);
    let extents = match arguments.get("open") {
        Some(true) => holecopy::extents_with(&File::open(path).unwrap(), window, &options)?,
        _ => holecopy::extents_with(path.as_str(), window, &options)?,
    };
    println!("accuracy={}\nfile_length={}", extents.accuracy(), extents.file_length());
    extents.into_iter().try_for_each(|e| e.map(|e| println!("extent={}:{}", e.offset, e.length)))
}

fn write_map(arguments: &Arguments) -> Result<Vec<(&'static str, ReportValue)>> {
    let mut options = options!(@control MapOptions, arguments);
    options!(@set options, arguments, allow_inexact, allow_dense_diff);
    let output = File::create(arguments.text("output")).unwrap();
    let summary = holecopy::write_map(arguments.text("path"), output, &options)?;
    let accuracy = ReportValue::Name(summary.accuracy.name());
    Ok(vec![("accuracy", accuracy), ("runs", ReportValue::Count(summary.runs))])
}

fn list_ranges(arguments: &Arguments) -> Result<()> {
    let bitmap: Vec<u8> = arguments.text("bitmap").split(',').map(|b| b.parse().unwrap()).collect();
    let (page_size, packed) = (arguments.get("page_size").unwrap(), arguments.get("packed"));
    for range in holecopy::ranges_from_bitmap(&bitmap, page_size, packed == Some(true))? {
        println!("range={}:{}:{}", range.source_offset, range.destination_offset, range.length);
    }
    Ok(())
}

/// What the other languages are checked against.
fn describe() {
    println!("{:?}\n{:?}\n{:?}", CopyOptions::new(), MergeOptions::new(), TreeOptions::new());
    println!("{:?}\n{:?}", MapOptions::new(), ExtentsOptions::new());
    let (copy, merge) = (CopyReport::default(), MergeReport::default());
    println!("{copy:?}\n{merge:?}\n{:?}", TreeReport::default());
}

fn run(job: &str, given: &Arguments) -> Result<Vec<(&'static str, ReportValue)>> {
    let text = |name| given.text(name);
    Ok(match job {
        "copy_file" => {
            holecopy::copy_file(text("source"), text("destination"), &copy_options(given))?.fields()
        }
        "copy_fd" => {
            let (source, destination) = given.files();
            holecopy::copy_fd(source, destination, &copy_options(given))?.fields()
        }
        "copy_ranges" => {
            let ((source, destination), ranges) = (given.files(), ranges(&text("ranges")));
            holecopy::copy_ranges(source, destination, &ranges, &copy_options(given))?.fields()
        }
        "copy_tree" => {
            holecopy::copy_tree(text("source"), text("destination"), &tree_options(given))?.fields()
        }
        "merge" => {
            let options = merge_options(given);
            holecopy::merge(text("base"), &given.diffs(), text("output"), &options)?.fields()
        }
        "merge_in_place" => {
            holecopy::merge_in_place(text("base"), &given.diffs(), &merge_options(given))?.fields()
        }
        "extents" => list_extents(given).map(|()| Vec::new())?,
        "write_map" => write_map(given)?,
        "ranges_from_bitmap" => list_ranges(given).map(|()| Vec::new())?,
        _ => panic!("no job is called {job}"),
    })
}

fn show_error(error: &Error) -> Vec<(&'static str, ReportValue)> {
    println!("kind={}\nerrno={}\noperation={}", error.kind(), error.errno(), error.operation());
    println!("path={}\nmessage={error}", error.path().unwrap_or("".as_ref()).display());
    (error.copy_report().map(CopyReport::fields))
        .or_else(|| error.merge_report().map(MergeReport::fields))
        .or_else(|| error.tree_report().map(TreeReport::fields))
        .unwrap_or_default()
}

fn main() {
    let mut words = std::env::args().skip(1);
    let Some(job) = words.next() else { return describe() };
    let pair = |word: String| word.split_once('=').map(|(name, text)| (name.into(), text.into()));
    let arguments = Arguments(words.map(|word| pair(word).unwrap()).collect());
    for (name, value) in run(&job, &arguments).unwrap_or_else(|error| show_error(&error)) {
        match value {
            ReportValue::Count(count) => println!("{name}={count}"),
            ReportValue::Name(text) => println!("{name}={text}"),
            ReportValue::Time(time) => println!("{name}={}", time.as_secs_f64()),
            other => panic!("{name} is {other:?}, which no driver can print"),
        }
    }
}
