//! Progress, cancellation, the rate limit, the cache and a changing source, for each job that reads.

use std::path::Path;
use std::time::{Duration, Instant};

use holecopy::*;
use holecopy_tests::*;

const JOBS: [&str; 5] = ["make_diff", "fold", "compare", "digest", "dig_holes"];
const LENGTH: u64 = 16 * MIB;
const DATA: u64 = 8 * MIB;

#[derive(Default)]
struct Asked<'a> {
    cancel: Option<CancelToken>,
    progress: Option<ProgressFn<'a>>,
    rate_limit: Option<u64>,
    cache: Cache,
}

/// Makes `file`, and its equal, `twin`.
fn scene(directory: &Path) -> Sample {
    let model = Model::new(LENGTH).data(0, DATA);
    model.create(directory.join("twin"));
    let file = model.create(directory.join("file"));
    backdate(&file);
    file
}

fn play(job: &str, directory: &Path, asked: Asked<'_>) -> Result<()> {
    macro_rules! options {
        ($type:ident) => {{
            let mut options = $type::new().cache(asked.cache);
            (options.cancel, options.progress) = (asked.cancel, asked.progress);
            options.rate_limit = asked.rate_limit;
            options
        }};
    }
    let [file, twin, output] = ["file", "twin", "output"].map(|name| directory.join(name));
    let _ = std::fs::remove_file(&output);
    println!("{job}");
    match job {
        "make_diff" => {
            make_diff(Some((&twin).into()), &file, output, &options!(MakeDiffOptions)).map(drop)
        }
        "fold" => fold(&[Diff::new(file)], output, &options!(FoldOptions)).map(drop),
        "compare" => compare(&twin, &file, &options!(CompareOptions)).map(drop),
        "digest" => digest(&file, &options!(DigestOptions)).map(drop),
        _ => dig_holes(&file, &options!(DigOptions)).map(drop),
    }
}

fn slowly<'a>(progress: impl Fn(&Progress) + Send + Sync + 'a, rate: u64) -> Asked<'a> {
    Asked {
        progress: Some(std::sync::Arc::new(progress)),
        rate_limit: Some(rate),
        ..Asked::default()
    }
}

#[test]
fn progress_rises_to_the_length_at_the_rate_that_was_asked() {
    let fs = or_skip!(TMPFS.mount());
    scene(&fs);
    for job in JOBS {
        let (recorder, started) = (Recorder::default(), Instant::now());
        play(job, &fs, slowly(recorder.callback(), 4 * DATA)).unwrap();
        assert!(started.elapsed() > Duration::from_millis(150));
        let calls = recorder.calls();
        let last = calls.last().unwrap();
        assert_eq!((last.phase, last.done, last.total), (Phase::Done, LENGTH, Some(LENGTH)));
        assert_eq!(last.data_done, DATA);
    }
}

/// At this rate each would take two minutes.
#[test]
fn a_cancel_stops_a_job_under_way_and_leaves_nothing() {
    let fs = or_skip!(TMPFS.mount());
    let file = scene(&fs);
    for job in JOBS {
        let token = CancelToken::new();
        let cancel = |progress: &Progress| _ = (progress.done > 0).then(|| token.cancel());
        let asked = Asked { cancel: Some(token.clone()), ..slowly(cancel, 64 * KIB) };
        assert_fails(play(job, &fs, asked), ErrorKind::Cancelled);
        assert_eq!(names_in(&fs), ["file", "twin"]);
    }
    assert_fails(usage(&file.path, &UsageOptions::new().cancel(cancelled())), ErrorKind::Cancelled);
    file.assert_intact();
}

#[test]
fn a_source_that_changes_is_an_error_and_leaves_nothing() {
    let fs = or_skip!(TMPFS.mount());
    for job in JOBS {
        let file = scene(&fs);
        let write =
            |_: &Progress| Model::new(0).bytes(0, &file.read(0, 1)).write_runs(&file.edit());
        let change = |progress: &Progress| _ = (progress.done > 0).then(|| write(progress));
        let error =
            assert_fails(play(job, &fs, slowly(change, 4 * DATA)), ErrorKind::SourceChanged);
        assert_eq!(error.path(), Some(&*file.path));
        assert_eq!(names_in(&fs), ["file", "twin"]);
    }
}

#[test]
fn the_cache_is_kept_or_bypassed_as_asked() {
    let fs = or_skip!(EXT4.mount());
    let file = scene(&fs);
    for job in JOBS {
        for cache in [Cache::Keep, Cache::Bypass] {
            evict(&file);
            play(job, &fs, Asked { cache, ..Asked::default() }).unwrap();
            let found = cached(&file);
            assert!(
                if cache == Cache::Keep { found >= DATA } else { found == 0 },
                "{cache}: {found}"
            );
        }
    }
}
