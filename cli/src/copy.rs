//! `holecopy copy`.

use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use holecopy::{
    CopyOptions, CopyReport, Entry, EntryKind, Error, ErrorAction, ErrorKind, Preserve, Report,
    Result, Sparse, Spelling, TreeOptions, TreeReport, escape,
};

use crate::args::{CopyArgs, TreeArgs};
use crate::flags::Callbacks;
use crate::job::{self, Job};
use crate::output::{self, Status};
use crate::placement::{self, Kind, Placement};
use crate::verbose::Timeline;
use crate::{hints, signals, summary};

/// As with `cp`, a source that fails does not keep the others from being copied.
pub fn run(args: &CopyArgs) -> Status {
    let placements = placement::of(args).and_then(|all| check_options(args, &all).map(|()| all));
    let is_file = |path| args.flags.look("source_root", path, true).is_ok_and(|it| it.is_file());
    let placements = match placements {
        Ok(placements) => placements,
        Err(error) if args.recursive && !is_file(&args.paths[0]) => {
            return job::finish::<TreeReport>(args.json, Err(error), |_| None);
        }
        Err(error) => return job::finish::<CopyReport>(args.json, Err(error), |_| None),
    };
    let mut worst = Status::Success;
    for (index, placement) in placements.iter().enumerate() {
        let status = match placement.kind {
            Kind::File | Kind::Link => file(args, placement),
            Kind::Tree => tree(args, placement),
        };
        if status == Status::WrongCall && index == 0 {
            return status;
        }
        worst = worst.max(status.min(Status::Failure));
        if signals::is_caught() {
            break;
        }
    }
    worst
}

fn check_options(args: &CopyArgs, placements: &[Placement<'_>]) -> Result<()> {
    let TreeArgs { exclude, on_error, flags } = &args.tree;
    let own = [("exclude", !exclude.is_empty()), ("on_error", on_error.is_some())];
    let own = own.into_iter().filter_map(|(name, is_given)| is_given.then_some(name));
    let for_trees = own.chain(flags.names()).find(|name| !args.flags.has(name));
    let for_files = args.flags.names().find(|name| !flags.has(name));
    let has_tree = placements.iter().any(|it| it.kind == Kind::Tree);
    let (name, cause) = match (for_trees, for_files) {
        (_, Some(name)) if has_tree => (name, "a file, not to a tree".into()),
        (Some(name), _) if !args.recursive && !args.archive => {
            (name, "a tree, which needs -r".into())
        }
        // A list from a wildcard may happen to hold no tree.
        (Some(name), _) if !has_tree && placements.len() == 1 => {
            (name, format!("a tree, and {} is a file", escape(placements[0].source)))
        }
        _ => return Ok(()),
    };
    Err(Error::invalid_argument(format!("--{} applies only to {cause}", name.replace('_', "-"))))
}

fn sparse(args: &CopyArgs, given: Sparse) -> Sparse {
    if args.archive && !args.flags.has("sparse") { Sparse::Keep } else { given }
}

/// What `-p` or `-a` keeps is added to what `--preserve` names, and is then as strict as that.
fn preserve(args: &CopyArgs, named: Option<Preserve>) -> Option<Preserve> {
    let basic = Preserve::MODE | Preserve::ACLS | Preserve::OWNER | Preserve::TIMES;
    let kept = args.archive.then_some(Preserve::ALL).or(args.keeps_metadata.then_some(basic));
    kept.map(|kept| kept | named.unwrap_or(Preserve::IF_POSSIBLE)).or(named)
}

/// Runs one job, and prints as much as was asked for.
fn report<R: Report>(
    args: &CopyArgs,
    work: impl FnOnce(&Job, Callbacks<'_>) -> Result<R>,
    summary: impl FnOnce(&R) -> Option<String>,
    hint: impl FnOnce(&Error) -> Option<String>,
) -> Status {
    let (job, timeline) = (Job::start(!args.quiet), Timeline::default());
    let callbacks = job.callbacks();
    let result = work(&job, if args.verbose { timeline.watching(callbacks) } else { callbacks });
    drop(job);
    let notes = match &result {
        Ok(report) if args.verbose => timeline.lines(report),
        Ok(_) => Vec::new(),
        Err(error) => hint(error).map(|hint| format!("hint: {hint}")).into_iter().collect(),
    };
    let status = job::finish(args.json, result, |report| summary(report).filter(|_| !args.quiet));
    notes.iter().for_each(output::complain);
    status
}

fn file(args: &CopyArgs, Placement { source, destination, kind }: &Placement<'_>) -> Status {
    let is_link = *kind == Kind::Link;
    let work = |_: &Job, callbacks: Callbacks<'_>| {
        let mut options: CopyOptions<'_> = args.flags.options(callbacks)?;
        options.sparse = sparse(args, options.sparse);
        options.overwrite &= !args.no_clobber;
        options.no_clobber = args.no_clobber;
        options.keep_symlink |= is_link;
        // Unasked, a link keeps more than -p would.
        if !is_link || options.preserve.is_some() {
            options.preserve = preserve(args, options.preserve);
        }
        holecopy::copy_file(source, destination, &options)
    };
    let summary = |report: &CopyReport| {
        Some(match (report.left_alone, is_link) {
            (true, _) => format!("left {} as it is", escape(destination)),
            (_, true) => format!("copied {} to {}: a symlink", escape(source), escape(destination)),
            _ => summary::file(source, destination, args.flags.is_device(destination), report),
        })
    };
    let status =
        report(args, work, summary, |error| hints::for_file(error, source).filter(|_| !is_link));
    if status == Status::Success && destination == Path::new("-") && !args.quiet {
        output::complain("hint: this made a file called `-`, and wrote no data to standard output");
    }
    status
}

fn tree(args: &CopyArgs, Placement { source, destination, .. }: &Placement<'_>) -> Status {
    let incomplete = AtomicBool::new(false);
    let look = |path: &Path, follows| args.flags.look("destination_root", path, follows);
    let work = |job: &Job, callbacks: Callbacks<'_>| {
        let incomplete = &incomplete;
        let is_wanted = |entry: &Entry<'_>| {
            let is_directory = entry.kind == EntryKind::Directory;
            !args.tree.exclude.iter().any(|glob| glob.matches(entry.path, is_directory))
        };
        let mut options: TreeOptions<'_> = args.tree.flags.options(callbacks)?;
        options.sparse = sparse(args, options.sparse);
        options.preserve = options.preserve.and(preserve(args, options.preserve));
        options.overwrite &= !args.no_clobber;
        options.no_clobber = args.no_clobber;
        if !args.tree.exclude.is_empty() {
            options = options.filter(is_wanted);
        }
        let skips_all = args.tree.on_error == Some(ErrorAction::Skip);
        if skips_all || args.no_clobber {
            options = options.on_error(move |error| {
                // As cp -n does, it goes on past a file that stands where a directory should.
                if !skips_all && error.errno() != libc::ENOTDIR {
                    return ErrorAction::Stop;
                }
                job.warn(format_args!("skipped: {}", error.message(Spelling::Command)));
                incomplete.store(true, Relaxed);
                ErrorAction::Skip
            });
        }
        holecopy::copy_tree(source, destination, &options)
    };
    let hint = |error: &Error| {
        let is_begun = error.entry() != Some(Path::new(""))
            && look(destination, true).is_ok_and(|it| it.is_dir());
        let is_partial =
            !matches!(error.kind(), ErrorKind::NotDurable | ErrorKind::InvalidArgument);
        let partial = (is_begun && is_partial).then(|| hints::partial_tree(destination));
        let status = args.flags.look("source_root", source, true);
        let device = status.is_ok_and(|it| it.file_type().is_block_device());
        device.then(|| hints::DEVICE.into()).or(partial).or_else(|| hints::for_file(error, source))
    };
    let status = report(args, work, |it| Some(summary::tree(source, destination, it)), hint);
    // `holecopy copy -r a b && rm -r a` must not lose what was skipped.
    if incomplete.into_inner() { Status::Failure } else { status }
}
