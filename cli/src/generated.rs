// Code generated from core/api by `make generate`. DO NOT EDIT.

use holecopy::*;

use crate::flags::{Value, flags};
use crate::request::Request;

flags! {
    CopyOptions [progress]
    reflink: Value::one_of(Reflink::ALL), "Whether the result may share blocks with its inputs. [default: auto]";
    sparse: Value::one_of(Sparse::ALL), "Where the copy has holes. `sparse=always` also turns written zeros into holes, `sparse=keep` adds none, and `sparse=exact` reproduces the map of a diff or fails. [default: auto]";
    holes: Value::one_of(Holes::ALL), "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything. [default: check]";
    allow_changes: Value::Switch, "Accept a source that is written meanwhile.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    preserve: Value::Metadata, "The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that is so too, and a file keeps its mode and a tree everything.";
    mode: Value::Octal, "Permission bits for the new file. Unset, it has those that all inputs have.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    digest: Value::Switch, "Put the result's digest into the report.";
    expect_digest: Value::Digest, "Fail unless the result has this digest. No file is then made or changed.";
    algorithm: Value::one_of(Algorithm::ALL), "The hash for digests. Unset, it is BLAKE3.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    no_clobber: Value::Switch, "Leave each file at the destination as it is, also one that appears meanwhile. A tree is copied into one that exists.";
    keep_symlink: Value::Switch, "If the source is a symlink, copy it as a link.";
}

flags! {
    TreeOptions [filter on_error progress]
    reflink: Value::one_of(Reflink::ALL), "Whether the result may share blocks with its inputs. [default: auto]";
    sparse: Value::one_of(Sparse::ALL), "Where the copy has holes. `sparse=always` also turns written zeros into holes, `sparse=keep` adds none, and `sparse=exact` reproduces the map of a diff or fails. [default: auto]";
    holes: Value::one_of(Holes::ALL), "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything. [default: check]";
    allow_changes: Value::Switch, "Accept a source that is written meanwhile.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    preserve: Value::Metadata, "The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that is so too, and a file keeps its mode and a tree everything.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    xattr_exclude: Value::Names, "The full names of xattrs to leave out.";
    one_file_system: Value::Switch, "Copy a mount point as an empty directory.";
    follow_symlinks: Value::Switch, "Copy what the source's links point to. A loop is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    no_clobber: Value::Switch, "Leave each file at the destination as it is, also one that appears meanwhile. A tree is copied into one that exists.";
    write_through: Value::Switch, "With `overwrite`, write into a file that is a mount point or has other hard links, so that all its names show the copy. That is not atomic.";
}

flags! {
    MergeOptions [progress]
    reflink: Value::one_of(Reflink::ALL), "Whether the result may share blocks with its inputs. [default: auto]";
    strategy: Value::one_of(Strategy::ALL), "Write each run by itself, or round the runs out to whole granules. [default: auto]";
    granule: Value::Size, "The size of a granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.";
    min_runs: Value::Number, "The fewest runs for which `strategy=auto` spends space on granules. Unset, it is 262,144.";
    max_padding: Value::Size, "The most bytes per run that `strategy=auto` lets rounding add. Unset, it is 64 KiB.";
    allow_resize: Value::Switch, "Accept inputs of different lengths. Data past the end extends the base, a trailing hole does not, and a longer base keeps its tail.";
    trust_diff_map: Value::Switch, "Believe a diff's holes, though they may not be exact. That is so if its filesystem is not known to show them exactly, or it is marked as an image.";
    allow_dense_diff: Value::Switch, "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks no dirty pages. Every page of it then counts.";
    dry_run: Value::Switch, "Change nothing, and report what would be done.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    preserve: Value::Metadata, "The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that is so too, and a file keeps its mode and a tree everything.";
    mode: Value::Octal, "Permission bits for the new file. Unset, it has those that all inputs have.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    digest: Value::Switch, "Put the result's digest into the report.";
    expect_digest: Value::Digest, "Fail unless the result has this digest. No file is then made or changed.";
    algorithm: Value::one_of(Algorithm::ALL), "The hash for digests. Unset, it is BLAKE3.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    allow_in_use: Value::Switch, "Change the file in place though it is open or mapped elsewhere.";
    allow_other_base: Value::Switch, "Do not check that each diff lies on what it was made for.";
    requests: Value::Number, "The most reads of ranged sources at once. Unset, it is 16.";
}

flags! {
    MapOptions [progress]
    allow_inexact: Value::Switch, "Write a map that a merge would refuse. It says so, and a merge refuses it as well.";
    allow_dense_diff: Value::Switch, "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks no dirty pages. Every page of it then counts.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
}

flags! {
    MakeDiffOptions [progress]
    ranges: Value::Ranges, "The dirty ranges, in whole pages of 4 KiB. No other byte can get into the diff.";
    map_file: Value::Path, "A file that lists the dirty ranges, as `write_map` saves them.";
    allow_resize: Value::Switch, "Accept a new image that is longer than the old one. The merge then needs `allow_resize` too.";
    holes: Value::one_of(Holes::ALL), "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything. [default: check]";
    reflink: Value::one_of(Reflink::ALL), "Whether the result may share blocks with its inputs. [default: auto]";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    mode: Value::Octal, "Permission bits for the new file. Unset, it has those that all inputs have.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    bare: Value::Switch, "Leave the seal off a diff, for other programs that read it by its holes.";
    parent: Value::Input, "The image or the diff that this diff lies directly on. Its check pages come from there.";
    requests: Value::Number, "The most reads of ranged sources at once. Unset, it is 16.";
}

flags! {
    FoldOptions [progress]
    length: Value::Size, "The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are packed end to end cannot.";
    allow_resize: Value::Switch, "Accept diffs of different lengths. The result is as long as the longest.";
    trust_diff_map: Value::Switch, "Believe a diff's holes, though they may not be exact. That is so if its filesystem is not known to show them exactly, or it is marked as an image.";
    allow_dense_diff: Value::Switch, "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks no dirty pages. Every page of it then counts.";
    reflink: Value::one_of(Reflink::ALL), "Whether the result may share blocks with its inputs. [default: auto]";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    mode: Value::Octal, "Permission bits for the new file. Unset, it has those that all inputs have.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    bare: Value::Switch, "Leave the seal off a diff, for other programs that read it by its holes.";
    allow_other_base: Value::Switch, "Do not check that each diff lies on what it was made for.";
    requests: Value::Number, "The most reads of ranged sources at once. Unset, it is 16.";
}

flags! {
    SealOptions [progress]
    parent: Value::Input, "The image or the diff that this diff lies directly on. Its check pages come from there.";
    trust_diff_map: Value::Switch, "Believe a diff's holes, though they may not be exact. That is so if its filesystem is not known to show them exactly, or it is marked as an image.";
    allow_dense_diff: Value::Switch, "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks no dirty pages. Every page of it then counts.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    requests: Value::Number, "The most reads of ranged sources at once. Unset, it is 16.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
}

flags! {
    CompareOptions [progress]
    holes: Value::one_of(Holes::ALL), "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything. [default: check]";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
}

flags! {
    DigestOptions [progress]
    algorithm: Value::one_of(Algorithm::ALL), "The hash for digests. Unset, it is BLAKE3.";
    expect_digest: Value::Digest, "Fail unless the file has this digest.";
    holes: Value::one_of(Holes::ALL), "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything. [default: check]";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
}

flags! {
    DigOptions [progress]
    dry_run: Value::Switch, "Change nothing, and report what would be done.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    allow_in_use: Value::Switch, "Change the file in place though it is open or mapped elsewhere.";
}

flags! {
    UsageOptions [progress]
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
}

flags! {
    StreamOptions [progress]
    length: Value::Size, "Fail unless the stream has exactly this many bytes.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    mode: Value::Octal, "Permission bits for the new file, instead of 666 less the umask.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    digest: Value::Switch, "Put the result's digest into the report.";
    expect_digest: Value::Digest, "Fail unless the result has this digest. No file is then made or changed.";
    algorithm: Value::one_of(Algorithm::ALL), "The hash for digests. Unset, it is BLAKE3.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    sparse: Value::one_of(Sparse::ALL), "Where the result has holes. `sparse=never` allocates all of it. [default: auto]";
}

flags! {
    PackOptions [progress]
    compression: Value::one_of(Compression::ALL), "How the archive is compressed. [default: auto]";
    level: Value::Number, "The level of zstd, from 1 to 19. Unset, it is 1.";
    algorithm: Value::one_of(Algorithm::ALL), "The hash for digests. Unset, it is BLAKE3.";
    holes: Value::one_of(Holes::ALL), "How far to believe where the filesystem says that holes are. `holes=ignore` reads everything. [default: check]";
    trust_diff_map: Value::Switch, "Believe a diff's holes, though they may not be exact. That is so if its filesystem is not known to show them exactly, or it is marked as an image.";
    allow_dense_diff: Value::Switch, "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks no dirty pages. Every page of it then counts.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    mode: Value::Octal, "Permission bits for the new file. Unset, it has those that all inputs have.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    length: Value::Size, "The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are packed end to end cannot.";
    requests: Value::Number, "The most reads of ranged sources at once. Unset, it is 16.";
}

flags! {
    UnpackOptions [on_member progress on_bytes]
    members: Value::Names, "Take only the members with these names.";
    list: Value::Switch, "Write nothing, and read only as far as the list of members.";
    verify: Value::Switch, "Write nothing, and check the whole archive.";
    allow_foreign: Value::Switch, "Also take a tar archive that another tool made. It cannot be verified.";
    max_bytes: Value::Size, "Refuse the archive if the lengths of the files to take, holes included, add up to more.";
    overwrite: Value::Switch, "Replace a file or symlink at the destination, atomically. A block device is written only with this.";
    sync: Value::one_of(SyncMode::ALL), "What is durable on return. The default is `sync=end` for a merge, for a diff and for a single file that replaces another, and otherwise `sync=none`.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    destination_root: Value::Directory, "Confines the files that are made or changed. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
    cache: Value::one_of(Cache::ALL), "Whether data goes through the page cache. [default: auto]";
    workers: Value::Number, "The most threads to work with. 1 starts none. Unset, the job chooses.";
    rate_limit: Value::Size, "The most bytes to move in a second. Holes and clones are free.";
    bare: Value::Switch, "Leave the seal off a diff, for other programs that read it by its holes.";
    sparse: Value::one_of(Sparse::ALL), "Where the result has holes. `sparse=never` allocates all of it. [default: auto]";
    in_memory: Value::Names, "Give these members to `on_bytes`, and write no file for them.";
}

flags! {
    ExtentsOptions [progress]
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
}

flags! {
    ImageOptions [progress]
    allow_resize: Value::Switch, "Accept inputs of different lengths. Data past the end extends the base, a trailing hole does not, and a longer base keeps its tail.";
    trust_diff_map: Value::Switch, "Believe a diff's holes, though they may not be exact. That is so if its filesystem is not known to show them exactly, or it is marked as an image.";
    allow_dense_diff: Value::Switch, "Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks no dirty pages. Every page of it then counts.";
    allow_other_base: Value::Switch, "Do not check that each diff lies on what it was made for.";
    cache_size: Value::Size, "The most bytes of decoded frames that an image keeps. Unset, it is 64 MiB.";
    requests: Value::Number, "The most reads of ranged sources at once. Unset, it is 16.";
    source_root: Value::Directory, "Confines the files that are only read. Their paths are relative to this directory, and one that leads out, also by a symlink, is an error.";
}

flags! {
    ReadOptions [progress]
}

/// Runs the job of this name. Gives `false` if there is none.
pub fn run(job: &str, request: &Request<'_>) -> Result<bool> {
    match job {
        "copy_file" => {
            let source = request.file("source")?;
            let destination = request.path("destination")?;
            let options = request.options()?;
            request.finish(holecopy::copy_file(
                holecopy::FileRef::from(&source),
                destination,
                &options,
            ))
        }
        "copy_fd" => {
            let source = request.descriptor("source")?;
            let destination = request.descriptor("destination")?;
            let options = request.options()?;
            request.finish(holecopy::copy_fd(source, destination, &options))
        }
        "copy_ranges" => {
            let source = request.descriptor("source")?;
            let destination = request.descriptor("destination")?;
            let ranges = request.ranges("ranges")?;
            let options = request.options()?;
            request.finish(holecopy::copy_ranges(source, destination, &ranges, &options))
        }
        "copy_tree" => {
            let source = request.path("source")?;
            let destination = request.path("destination")?;
            let options = request.options()?;
            request.finish(holecopy::copy_tree(source, destination, &options))
        }
        "merge" => {
            let base = request.input("base")?;
            let diffs = request.diffs("diffs")?;
            let output = request.path("output")?;
            let options = request.options()?;
            request.finish(holecopy::merge(base, &diffs, output, &options))
        }
        "merge_in_place" => {
            let base = request.file("base")?;
            let diffs = request.diffs("diffs")?;
            let options = request.options()?;
            request.finish(holecopy::merge_in_place(
                holecopy::FileRef::from(&base),
                &diffs,
                &options,
            ))
        }
        "write_map" => {
            let file = request.file("file")?;
            let output = request.destination("output")?;
            let options = request.options()?;
            request.finish(holecopy::write_map(
                holecopy::FileRef::from(&file),
                &mut { output },
                &options,
            ))
        }
        "make_diff" => {
            let old = request.maybe("old")?;
            let new = request.file("new")?;
            let output = request.path("output")?;
            let options = request.options()?;
            request.finish(holecopy::make_diff(
                old.as_ref().map(Into::into),
                holecopy::FileRef::from(&new),
                output,
                &options,
            ))
        }
        "fold" => {
            let diffs = request.diffs("diffs")?;
            let output = request.path("output")?;
            let options = request.options()?;
            request.finish(holecopy::fold(&diffs, output, &options))
        }
        "seal" => {
            let diff = request.diff("diff")?;
            let options = request.options()?;
            request.finish(holecopy::seal(diff, &options))
        }
        "compare" => {
            let first = request.file("first")?;
            let second = request.file("second")?;
            let options = request.options()?;
            request.finish(holecopy::compare(
                holecopy::FileRef::from(&first),
                holecopy::FileRef::from(&second),
                &options,
            ))
        }
        "digest" => {
            let file = request.file("file")?;
            let options = request.options()?;
            request.finish(holecopy::digest(holecopy::FileRef::from(&file), &options))
        }
        "dig_holes" => {
            let file = request.file("file")?;
            let options = request.options()?;
            request.finish(holecopy::dig_holes(holecopy::FileRef::from(&file), &options))
        }
        "usage" => {
            let file = request.file("file")?;
            let options = request.options()?;
            request.finish(holecopy::usage(holecopy::FileRef::from(&file), &options))
        }
        "copy_stream" => {
            let source = request.source("source")?;
            let destination = request.path("destination")?;
            let options = request.options()?;
            request.finish(holecopy::copy_stream(&mut { source }, destination, &options))
        }
        "pack" => {
            let members = request.members("members")?;
            let archive = request.destination("archive")?;
            let options = request.options()?;
            request.finish(holecopy::pack(&members, &mut { archive }, &options))
        }
        "unpack" => {
            let archive = request.source("archive")?;
            let directory = request.path("directory")?;
            let options = request.options()?;
            request.finish(holecopy::unpack(&mut { archive }, directory, &options))
        }
        _ => return Ok(false),
    }?;
    Ok(true)
}
