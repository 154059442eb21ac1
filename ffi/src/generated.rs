// Code generated from core/api by `make generate`. DO NOT EDIT.

use holecopy::*;

use crate::archives::*;
use crate::argument::*;
use crate::callback;
use crate::enums::Numbered;
use crate::options::*;
use crate::range::holecopy_range;
use crate::report::{Report, *};
use crate::sized::read_options;
use crate::snapshots::*;

impl holecopy_copy_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<CopyOptions<'a>> {
        let mut options = CopyOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.sparse = c.sparse.read("sparse")?.unwrap_or_default();
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.allow_changes = flag(c.allow_changes, "allow_changes")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.preserve = c.preserve.read()?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.digest = flag(c.digest, "digest")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.algorithm = c.algorithm.read("algorithm")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
        }
        Ok(options)
    }
}

impl holecopy_tree_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<TreeOptions<'a>> {
        let mut options = TreeOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.sparse = c.sparse.read("sparse")?.unwrap_or_default();
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.allow_changes = flag(c.allow_changes, "allow_changes")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.preserve = c.preserve.read()?;
            options.sync = c.sync.read("sync")?;
            options.filter = callback::filter(c.filter, c.filter_data);
            options.on_error = callback::on_error(c.on_error, c.on_error_data);
            options.xattr_exclude = names(c.xattr_exclude, c.xattr_exclude_count, "xattr_exclude")?;
            options.one_file_system = flag(c.one_file_system, "one_file_system")?;
            options.follow_symlinks = flag(c.follow_symlinks, "follow_symlinks")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.no_clobber = flag(c.no_clobber, "no_clobber")?;
        }
        Ok(options)
    }
}

impl holecopy_merge_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<MergeOptions<'a>> {
        let mut options = MergeOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.strategy = c.strategy.read("strategy")?.unwrap_or_default();
            options.granule = unless_zero(c.granule);
            options.min_runs = flagged(c.min_runs, c.has_min_runs, "min_runs")?;
            options.max_padding = flagged(c.max_padding, c.has_max_padding, "max_padding")?;
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.dry_run = flag(c.dry_run, "dry_run")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.preserve = c.preserve.read()?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.digest = flag(c.digest, "digest")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.algorithm = c.algorithm.read("algorithm")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.allow_in_use = flag(c.allow_in_use, "allow_in_use")?;
        }
        Ok(options)
    }
}

impl holecopy_map_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<MapOptions<'a>> {
        let mut options = MapOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.allow_inexact = flag(c.allow_inexact, "allow_inexact")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
        }
        Ok(options)
    }
}

impl holecopy_make_diff_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<MakeDiffOptions<'a>> {
        let mut options = MakeDiffOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.ranges = holecopy_range::if_given(
                c.ranges,
                c.range_count,
                c.has_ranges,
                options.cancel.as_ref(),
            )?;
            options.map_file = path_if_any(c.map_file);
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_fold_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<FoldOptions<'a>> {
        let mut options = FoldOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.length = unless_zero(c.length);
            options.allow_resize = flag(c.allow_resize, "allow_resize")?;
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.reflink = c.reflink.read("reflink")?.unwrap_or_default();
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_compare_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<CompareOptions<'a>> {
        let mut options = CompareOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_digest_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<DigestOptions<'a>> {
        let mut options = DigestOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.algorithm = c.algorithm.read("algorithm")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_dig_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<DigOptions<'a>> {
        let mut options = DigOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.dry_run = flag(c.dry_run, "dry_run")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.allow_in_use = flag(c.allow_in_use, "allow_in_use")?;
        }
        Ok(options)
    }
}

impl holecopy_usage_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<UsageOptions<'a>> {
        let mut options = UsageOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_stream_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<StreamOptions<'a>> {
        let mut options = StreamOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.length = flagged(c.length, c.has_length, "length")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.digest = flag(c.digest, "digest")?;
            options.expect_digest = digest_if_any(c.expect_digest)?;
            options.algorithm = c.algorithm.read("algorithm")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_pack_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<PackOptions<'a>> {
        let mut options = PackOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.compression = c.compression.read("compression")?.unwrap_or_default();
            options.level = unless_zero(c.level);
            options.algorithm = c.algorithm.read("algorithm")?;
            options.holes = c.holes.read("holes")?.unwrap_or_default();
            options.trust_diff_map = flag(c.trust_diff_map, "trust_diff_map")?;
            options.allow_dense_diff = flag(c.allow_dense_diff, "allow_dense_diff")?;
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.mode = flagged(c.mode, c.has_mode, "mode")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.length = unless_zero(c.length);
        }
        Ok(options)
    }
}

impl holecopy_unpack_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<UnpackOptions<'a>> {
        let mut options = UnpackOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.members = names(c.members, c.members_count, "members")?;
            options.list = flag(c.list, "list")?;
            options.verify = flag(c.verify, "verify")?;
            options.allow_foreign = flag(c.allow_foreign, "allow_foreign")?;
            options.max_bytes = flagged(c.max_bytes, c.has_max_bytes, "max_bytes")?;
            options.on_member = callback::on_member(c.on_member, c.on_member_data);
            options.overwrite = flag(c.overwrite, "overwrite")?;
            options.sync = c.sync.read("sync")?;
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
            options.destination_root =
                directory(c.destination_root, c.has_destination_root, "destination_root")?;
            options.cache = c.cache.read("cache")?.unwrap_or_default();
            options.workers = unless_zero(c.workers as usize);
            options.rate_limit = unless_zero(c.rate_limit);
            options.progress = callback::progress(c.progress, c.progress_data);
        }
        Ok(options)
    }
}

impl holecopy_extents_options {
    /// Converts a caller's struct, of any size.
    ///
    /// # Safety
    /// `from` is null, or readable for as many bytes as its first four say. The pointers among
    /// those bytes are null, or valid during `'a`.
    pub unsafe fn read<'a>(from: *const Self) -> Result<ExtentsOptions<'a>> {
        let mut options = ExtentsOptions::new();
        // SAFETY: the caller's promise.
        unsafe {
            let c = read_options(from)?;
            options.cancel = token(c.cancel);
            options.progress = callback::progress(c.progress, c.progress_data);
            options.source_root = directory(c.source_root, c.has_source_root, "source_root")?;
        }
        Ok(options)
    }
}

impl Report for holecopy_copy_report {
    type Core = CopyReport;

    fn of(report: &CopyReport) -> Self {
        Self {
            bytes_cloned: report.bytes_cloned,
            bytes_offloaded: report.bytes_offloaded,
            bytes_written: report.bytes_written,
            hole_bytes: report.hole_bytes,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            digest: report.digest.into(),
            ..Self::default()
        }
    }
}

impl Report for holecopy_tree_report {
    type Core = TreeReport;

    fn of(report: &TreeReport) -> Self {
        Self {
            bytes_cloned: report.bytes_cloned,
            bytes_offloaded: report.bytes_offloaded,
            bytes_written: report.bytes_written,
            hole_bytes: report.hole_bytes,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            files: report.files,
            directories: report.directories,
            symlinks: report.symlinks,
            hardlinks: report.hardlinks,
            fifos: report.fifos,
            sockets: report.sockets,
            devices: report.devices,
            excluded: report.excluded,
            skipped: report.skipped,
            ..Self::default()
        }
    }
}

impl Report for holecopy_merge_report {
    type Core = MergeReport;

    fn of(report: &MergeReport) -> Self {
        Self {
            bytes_cloned: report.bytes_cloned,
            bytes_offloaded: report.bytes_offloaded,
            bytes_written: report.bytes_written,
            hole_bytes: report.hole_bytes,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            strategy: Numbered::of(report.strategy),
            rule: Numbered::of(report.rule),
            runs: report.runs,
            diff_bytes: report.diff_bytes,
            rounded_bytes: report.rounded_bytes,
            writes: report.writes,
            base_reads: report.base_reads,
            digest: report.digest.into(),
            ..Self::default()
        }
    }
}

impl Report for holecopy_map_summary {
    type Core = MapSummary;

    fn of(report: &MapSummary) -> Self {
        Self { accuracy: Numbered::of(report.accuracy), runs: report.runs, ..Self::default() }
    }
}

impl Report for holecopy_diff_report {
    type Core = DiffReport;

    fn of(report: &DiffReport) -> Self {
        Self {
            length: report.length,
            runs: report.runs,
            diff_bytes: report.diff_bytes,
            bytes_compared: report.bytes_compared,
            bytes_cloned: report.bytes_cloned,
            bytes_written: report.bytes_written,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            fallback: Numbered::of(report.fallback),
            ..Self::default()
        }
    }
}

impl Report for holecopy_compare_report {
    type Core = CompareReport;

    fn of(report: &CompareReport) -> Self {
        Self {
            equal: report.equal.into(),
            first_difference: report.first_difference.unwrap_or(0),
            has_first_difference: report.first_difference.is_some().into(),
            bytes_read: report.bytes_read,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

impl Report for holecopy_digest_report {
    type Core = DigestReport;

    fn of(report: &DigestReport) -> Self {
        Self {
            digest: report.digest.into(),
            length: report.length,
            bytes_read: report.bytes_read,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

impl Report for holecopy_dig_report {
    type Core = DigReport;

    fn of(report: &DigReport) -> Self {
        Self {
            zero_bytes: report.zero_bytes,
            bytes_freed: report.bytes_freed.unwrap_or(0),
            has_bytes_freed: report.bytes_freed.is_some().into(),
            bytes_read: report.bytes_read,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

impl Report for holecopy_usage_report {
    type Core = UsageReport;

    fn of(report: &UsageReport) -> Self {
        Self {
            length: report.length,
            allocated: report.allocated,
            shared: report.shared.unwrap_or(0),
            has_shared: report.shared.is_some().into(),
            exclusive: report.exclusive.unwrap_or(0),
            has_exclusive: report.exclusive.is_some().into(),
            extents: report.extents.unwrap_or(0),
            has_extents: report.extents.is_some().into(),
            ..Self::default()
        }
    }
}

impl Report for holecopy_stream_report {
    type Core = StreamReport;

    fn of(report: &StreamReport) -> Self {
        Self {
            length: report.length,
            bytes_written: report.bytes_written,
            zero_bytes_skipped: report.zero_bytes_skipped,
            elapsed_ns: nanoseconds(report.elapsed),
            digest: report.digest.into(),
            ..Self::default()
        }
    }
}

impl Report for holecopy_pack_report {
    type Core = PackReport;

    fn of(report: &PackReport) -> Self {
        Self {
            files: report.files,
            length: report.length,
            data_bytes: report.data_bytes,
            bytes_written: report.bytes_written,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}

impl Report for holecopy_unpack_report {
    type Core = UnpackReport;

    fn of(report: &UnpackReport) -> Self {
        Self {
            files: report.files,
            length: report.length,
            verified: report.verified.into(),
            bytes_written: report.bytes_written,
            zero_bytes_skipped: report.zero_bytes_skipped,
            metadata_skipped: report.metadata_skipped,
            workers: report.workers,
            elapsed_ns: nanoseconds(report.elapsed),
            ..Self::default()
        }
    }
}
