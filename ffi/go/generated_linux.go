// Code generated from core/api by `make generate`. DO NOT EDIT.

package holecopy

// #include "call_linux.h"
import "C"

import (
	"time"
	"unsafe"
)

func (o *CopyOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_copy_options](&a.memory)
	c.size = C.sizeof_holecopy_copy_options
	c.reflink = C.holecopy_reflink(o.Reflink)
	c.sparse = C.holecopy_sparse(o.Sparse)
	c.holes = C.holecopy_holes(o.Holes)
	c.allow_changes = flag(o.AllowChanges)
	c.overwrite = flag(o.Overwrite)
	c.preserve = C.holecopy_preserve(o.Preserve)
	c.mode = unixMode(o.Mode)
	c.has_mode = flag(o.HasMode)
	c.sync = C.holecopy_sync(o.Sync)
	c.digest = flag(o.Digest)
	c.expect_digest = a.textIfAny("ExpectDigest", o.ExpectDigest)
	c.algorithm = C.holecopy_algorithm(o.Algorithm)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.no_clobber = flag(o.NoClobber)
	c.keep_symlink = flag(o.KeepSymlink)
	return unsafe.Pointer(c)
}

func (o *TreeOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_tree_options](&a.memory)
	c.size = C.sizeof_holecopy_tree_options
	c.reflink = C.holecopy_reflink(o.Reflink)
	c.sparse = C.holecopy_sparse(o.Sparse)
	c.holes = C.holecopy_holes(o.Holes)
	c.allow_changes = flag(o.AllowChanges)
	c.overwrite = flag(o.Overwrite)
	c.preserve = C.holecopy_preserve(o.Preserve)
	c.sync = C.holecopy_sync(o.Sync)
	c.filter = a.withFilter(o.Filter, &c.filter_data)
	c.on_error = a.withOnError(o.OnError, &c.on_error_data)
	c.xattr_exclude = a.names("XattrExclude", o.XattrExclude, &c.xattr_exclude_count)
	c.one_file_system = flag(o.OneFileSystem)
	c.follow_symlinks = flag(o.FollowSymlinks)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.no_clobber = flag(o.NoClobber)
	c.write_through = flag(o.WriteThrough)
	return unsafe.Pointer(c)
}

func (o *MergeOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_merge_options](&a.memory)
	c.size = C.sizeof_holecopy_merge_options
	c.reflink = C.holecopy_reflink(o.Reflink)
	c.strategy = C.holecopy_strategy(o.Strategy)
	c.granule = a.count("Granule", o.Granule)
	c.min_runs = a.count("MinRuns", o.MinRuns)
	c.has_min_runs = flag(o.HasMinRuns)
	c.max_padding = a.count("MaxPadding", o.MaxPadding)
	c.has_max_padding = flag(o.HasMaxPadding)
	c.allow_resize = flag(o.AllowResize)
	c.trust_diff_map = flag(o.TrustDiffMap)
	c.allow_dense_diff = flag(o.AllowDenseDiff)
	c.dry_run = flag(o.DryRun)
	c.overwrite = flag(o.Overwrite)
	c.preserve = C.holecopy_preserve(o.Preserve)
	c.mode = unixMode(o.Mode)
	c.has_mode = flag(o.HasMode)
	c.sync = C.holecopy_sync(o.Sync)
	c.digest = flag(o.Digest)
	c.expect_digest = a.textIfAny("ExpectDigest", o.ExpectDigest)
	c.algorithm = C.holecopy_algorithm(o.Algorithm)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.allow_in_use = flag(o.AllowInUse)
	c.allow_other_base = flag(o.AllowOtherBase)
	c.requests = a.threads("Requests", o.Requests)
	return unsafe.Pointer(c)
}

func (o *MapOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_map_options](&a.memory)
	c.size = C.sizeof_holecopy_map_options
	c.allow_inexact = flag(o.AllowInexact)
	c.allow_dense_diff = flag(o.AllowDenseDiff)
	c.overwrite = flag(o.Overwrite)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	return unsafe.Pointer(c)
}

func (o *MakeDiffOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_make_diff_options](&a.memory)
	c.size = C.sizeof_holecopy_make_diff_options
	c.ranges = a.rangesIfGiven(o.Ranges, o.HasRanges, &c.range_count)
	c.has_ranges = flag(o.HasRanges)
	c.map_file = a.textIfAny("MapFile", o.MapFile)
	c.allow_resize = flag(o.AllowResize)
	c.holes = C.holecopy_holes(o.Holes)
	c.reflink = C.holecopy_reflink(o.Reflink)
	c.overwrite = flag(o.Overwrite)
	c.mode = unixMode(o.Mode)
	c.has_mode = flag(o.HasMode)
	c.sync = C.holecopy_sync(o.Sync)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.bare = flag(o.Bare)
	c.parent = a.inputIfAny("Parent", o.Parent)
	c.requests = a.threads("Requests", o.Requests)
	return unsafe.Pointer(c)
}

func (o *FoldOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_fold_options](&a.memory)
	c.size = C.sizeof_holecopy_fold_options
	c.length = a.count("Length", o.Length)
	c.allow_resize = flag(o.AllowResize)
	c.trust_diff_map = flag(o.TrustDiffMap)
	c.allow_dense_diff = flag(o.AllowDenseDiff)
	c.reflink = C.holecopy_reflink(o.Reflink)
	c.overwrite = flag(o.Overwrite)
	c.mode = unixMode(o.Mode)
	c.has_mode = flag(o.HasMode)
	c.sync = C.holecopy_sync(o.Sync)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.bare = flag(o.Bare)
	c.allow_other_base = flag(o.AllowOtherBase)
	c.requests = a.threads("Requests", o.Requests)
	return unsafe.Pointer(c)
}

func (o *SealOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_seal_options](&a.memory)
	c.size = C.sizeof_holecopy_seal_options
	c.parent = a.inputIfAny("Parent", o.Parent)
	c.trust_diff_map = flag(o.TrustDiffMap)
	c.allow_dense_diff = flag(o.AllowDenseDiff)
	c.sync = C.holecopy_sync(o.Sync)
	c.requests = a.threads("Requests", o.Requests)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	return unsafe.Pointer(c)
}

func (o *CompareOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_compare_options](&a.memory)
	c.size = C.sizeof_holecopy_compare_options
	c.holes = C.holecopy_holes(o.Holes)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	return unsafe.Pointer(c)
}

func (o *DigestOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_digest_options](&a.memory)
	c.size = C.sizeof_holecopy_digest_options
	c.algorithm = C.holecopy_algorithm(o.Algorithm)
	c.expect_digest = a.textIfAny("ExpectDigest", o.ExpectDigest)
	c.holes = C.holecopy_holes(o.Holes)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	return unsafe.Pointer(c)
}

func (o *DigOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_dig_options](&a.memory)
	c.size = C.sizeof_holecopy_dig_options
	c.dry_run = flag(o.DryRun)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.allow_in_use = flag(o.AllowInUse)
	return unsafe.Pointer(c)
}

func (o *UsageOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_usage_options](&a.memory)
	c.size = C.sizeof_holecopy_usage_options
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	return unsafe.Pointer(c)
}

func (o *StreamOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_stream_options](&a.memory)
	c.size = C.sizeof_holecopy_stream_options
	c.length = a.count("Length", o.Length)
	c.has_length = flag(o.HasLength)
	c.overwrite = flag(o.Overwrite)
	c.mode = unixMode(o.Mode)
	c.has_mode = flag(o.HasMode)
	c.sync = C.holecopy_sync(o.Sync)
	c.digest = flag(o.Digest)
	c.expect_digest = a.textIfAny("ExpectDigest", o.ExpectDigest)
	c.algorithm = C.holecopy_algorithm(o.Algorithm)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.sparse = C.holecopy_sparse(o.Sparse)
	return unsafe.Pointer(c)
}

func (o *PackOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_pack_options](&a.memory)
	c.size = C.sizeof_holecopy_pack_options
	c.compression = C.holecopy_compression(o.Compression)
	c.level = a.count("Level", o.Level)
	c.algorithm = C.holecopy_algorithm(o.Algorithm)
	c.holes = C.holecopy_holes(o.Holes)
	c.trust_diff_map = flag(o.TrustDiffMap)
	c.allow_dense_diff = flag(o.AllowDenseDiff)
	c.overwrite = flag(o.Overwrite)
	c.mode = unixMode(o.Mode)
	c.has_mode = flag(o.HasMode)
	c.sync = C.holecopy_sync(o.Sync)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.length = a.count("Length", o.Length)
	c.requests = a.threads("Requests", o.Requests)
	return unsafe.Pointer(c)
}

func (o *UnpackOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_unpack_options](&a.memory)
	c.size = C.sizeof_holecopy_unpack_options
	c.members = a.names("Members", o.Members, &c.members_count)
	c.list = flag(o.List)
	c.verify = flag(o.Verify)
	c.allow_foreign = flag(o.AllowForeign)
	c.max_bytes = a.count("MaxBytes", o.MaxBytes)
	c.has_max_bytes = flag(o.HasMaxBytes)
	c.on_member = a.withOnMember(o.OnMember, &c.on_member_data)
	c.overwrite = flag(o.Overwrite)
	c.sync = C.holecopy_sync(o.Sync)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.destination_root = a.directory("DestinationRoot", o.DestinationRoot, &c.destination_root, &c.has_destination_root)
	c.cache = C.holecopy_cache(o.Cache)
	c.workers = a.threads("Workers", o.Workers)
	c.rate_limit = a.count("RateLimit", o.RateLimit)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	c.bare = flag(o.Bare)
	c.sparse = C.holecopy_sparse(o.Sparse)
	c.in_memory = a.names("InMemory", o.InMemory, &c.in_memory_count)
	c.on_bytes = a.withOnBytes(o.OnBytes, &c.on_bytes_data)
	return unsafe.Pointer(c)
}

func (o *ImageOptions) toC(a *call) unsafe.Pointer {
	c := allocateOne[C.holecopy_image_options](&a.memory)
	c.size = C.sizeof_holecopy_image_options
	c.allow_resize = flag(o.AllowResize)
	c.trust_diff_map = flag(o.TrustDiffMap)
	c.allow_dense_diff = flag(o.AllowDenseDiff)
	c.allow_other_base = flag(o.AllowOtherBase)
	c.cache_size = a.count("CacheSize", o.CacheSize)
	c.has_cache_size = flag(o.HasCacheSize)
	c.requests = a.threads("Requests", o.Requests)
	c.source_root = a.directory("SourceRoot", o.SourceRoot, &c.source_root, &c.has_source_root)
	c.progress = a.withProgress(o.Progress, &c.progress_data)
	c.cancel = a.cancelToken()
	return unsafe.Pointer(c)
}

func (r *CopyReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_copy_report](&a.memory)
	c.size = C.sizeof_holecopy_copy_report
	return unsafe.Pointer(c), func() {
		r.BytesCloned = int64(c.bytes_cloned)
		r.BytesOffloaded = int64(c.bytes_offloaded)
		r.BytesWritten = int64(c.bytes_written)
		r.HoleBytes = int64(c.hole_bytes)
		r.ZeroBytesSkipped = int64(c.zero_bytes_skipped)
		r.MetadataSkipped = int64(c.metadata_skipped)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
		r.Fallback = Fallback(c.fallback)
		r.Digest = C.GoString(&c.digest[0])
		r.ModeSkipped = int64(c.mode_skipped)
		r.OwnerSkipped = int64(c.owner_skipped)
		r.TimesSkipped = int64(c.times_skipped)
		r.XattrsSkipped = int64(c.xattrs_skipped)
		r.LeftAlone = c.left_alone != 0
	}
}

func (r *TreeReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_tree_report](&a.memory)
	c.size = C.sizeof_holecopy_tree_report
	return unsafe.Pointer(c), func() {
		r.BytesCloned = int64(c.bytes_cloned)
		r.BytesOffloaded = int64(c.bytes_offloaded)
		r.BytesWritten = int64(c.bytes_written)
		r.HoleBytes = int64(c.hole_bytes)
		r.ZeroBytesSkipped = int64(c.zero_bytes_skipped)
		r.MetadataSkipped = int64(c.metadata_skipped)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
		r.Fallback = Fallback(c.fallback)
		r.Files = int64(c.files)
		r.Directories = int64(c.directories)
		r.Symlinks = int64(c.symlinks)
		r.Hardlinks = int64(c.hardlinks)
		r.FIFOs = int64(c.fifos)
		r.Sockets = int64(c.sockets)
		r.Devices = int64(c.devices)
		r.Excluded = int64(c.excluded)
		r.Skipped = int64(c.skipped)
		r.ModeSkipped = int64(c.mode_skipped)
		r.OwnerSkipped = int64(c.owner_skipped)
		r.TimesSkipped = int64(c.times_skipped)
		r.XattrsSkipped = int64(c.xattrs_skipped)
		r.HardlinksSkipped = int64(c.hardlinks_skipped)
	}
}

func (r *MergeReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_merge_report](&a.memory)
	c.size = C.sizeof_holecopy_merge_report
	return unsafe.Pointer(c), func() {
		r.BytesCloned = int64(c.bytes_cloned)
		r.BytesOffloaded = int64(c.bytes_offloaded)
		r.BytesWritten = int64(c.bytes_written)
		r.HoleBytes = int64(c.hole_bytes)
		r.ZeroBytesSkipped = int64(c.zero_bytes_skipped)
		r.MetadataSkipped = int64(c.metadata_skipped)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
		r.Fallback = Fallback(c.fallback)
		r.Strategy = Strategy(c.strategy)
		r.Rule = Rule(c.rule)
		r.Runs = int64(c.runs)
		r.DiffBytes = int64(c.diff_bytes)
		r.RoundedBytes = int64(c.rounded_bytes)
		r.Writes = int64(c.writes)
		r.BaseReads = int64(c.base_reads)
		r.Digest = C.GoString(&c.digest[0])
	}
}

func (r *MapReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_map_report](&a.memory)
	c.size = C.sizeof_holecopy_map_report
	return unsafe.Pointer(c), func() {
		r.Accuracy = Accuracy(c.accuracy)
		r.Runs = int64(c.runs)
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}

func (r *DiffReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_diff_report](&a.memory)
	c.size = C.sizeof_holecopy_diff_report
	return unsafe.Pointer(c), func() {
		r.Length = int64(c.length)
		r.Runs = int64(c.runs)
		r.DiffBytes = int64(c.diff_bytes)
		r.BytesCompared = int64(c.bytes_compared)
		r.BytesCloned = int64(c.bytes_cloned)
		r.BytesWritten = int64(c.bytes_written)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
		r.Fallback = Fallback(c.fallback)
		r.CheckPages = int64(c.check_pages)
	}
}

func (r *FoldReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_fold_report](&a.memory)
	c.size = C.sizeof_holecopy_fold_report
	return unsafe.Pointer(c), func() {
		r.Length = int64(c.length)
		r.Runs = int64(c.runs)
		r.DiffBytes = int64(c.diff_bytes)
		r.BytesCloned = int64(c.bytes_cloned)
		r.BytesWritten = int64(c.bytes_written)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
		r.Fallback = Fallback(c.fallback)
		r.CheckPages = int64(c.check_pages)
	}
}

func (r *SealReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_seal_report](&a.memory)
	c.size = C.sizeof_holecopy_seal_report
	return unsafe.Pointer(c), func() {
		r.Length = int64(c.length)
		r.Runs = int64(c.runs)
		r.DiffBytes = int64(c.diff_bytes)
		r.CheckPages = int64(c.check_pages)
		r.LeftAlone = c.left_alone != 0
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}

func (r *CompareReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_compare_report](&a.memory)
	c.size = C.sizeof_holecopy_compare_report
	return unsafe.Pointer(c), func() {
		r.Equal = c.equal != 0
		r.FirstDifference = int64(c.first_difference)
		r.HasFirstDifference = c.has_first_difference != 0
		r.BytesRead = int64(c.bytes_read)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}

func (r *DigestReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_digest_report](&a.memory)
	c.size = C.sizeof_holecopy_digest_report
	return unsafe.Pointer(c), func() {
		r.Digest = C.GoString(&c.digest[0])
		r.Length = int64(c.length)
		r.BytesRead = int64(c.bytes_read)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}

func (r *DigReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_dig_report](&a.memory)
	c.size = C.sizeof_holecopy_dig_report
	return unsafe.Pointer(c), func() {
		r.ZeroBytes = int64(c.zero_bytes)
		r.BytesFreed = int64(c.bytes_freed)
		r.HasBytesFreed = c.has_bytes_freed != 0
		r.BytesRead = int64(c.bytes_read)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}

func (r *UsageReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_usage_report](&a.memory)
	c.size = C.sizeof_holecopy_usage_report
	return unsafe.Pointer(c), func() {
		r.Length = int64(c.length)
		r.Allocated = int64(c.allocated)
		r.Shared = int64(c.shared)
		r.HasShared = c.has_shared != 0
		r.Exclusive = int64(c.exclusive)
		r.HasExclusive = c.has_exclusive != 0
		r.Extents = int64(c.extents)
		r.HasExtents = c.has_extents != 0
	}
}

func (r *StreamReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_stream_report](&a.memory)
	c.size = C.sizeof_holecopy_stream_report
	return unsafe.Pointer(c), func() {
		r.Length = int64(c.length)
		r.BytesWritten = int64(c.bytes_written)
		r.ZeroBytesSkipped = int64(c.zero_bytes_skipped)
		r.Elapsed = time.Duration(c.elapsed_ns)
		r.Digest = C.GoString(&c.digest[0])
	}
}

func (r *PackReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_pack_report](&a.memory)
	c.size = C.sizeof_holecopy_pack_report
	return unsafe.Pointer(c), func() {
		r.Files = int64(c.files)
		r.Length = int64(c.length)
		r.DataBytes = int64(c.data_bytes)
		r.BytesWritten = int64(c.bytes_written)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}

func (r *UnpackReport) inC(a *call) (unsafe.Pointer, func()) {
	c := allocateOne[C.holecopy_unpack_report](&a.memory)
	c.size = C.sizeof_holecopy_unpack_report
	return unsafe.Pointer(c), func() {
		r.Files = int64(c.files)
		r.Length = int64(c.length)
		r.Verified = c.verified != 0
		r.BytesWritten = int64(c.bytes_written)
		r.ZeroBytesSkipped = int64(c.zero_bytes_skipped)
		r.MetadataSkipped = int64(c.metadata_skipped)
		r.Workers = int(c.workers)
		r.Elapsed = time.Duration(c.elapsed_ns)
	}
}
