package holecopy

// #include <holecopy.h>
// #include <stdlib.h>
import "C"

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"unsafe"
)

// arguments copies Go values to C memory, which a job's thread may keep between two cgo calls. It
// remembers the first value that C could not express; the library checks all else.
type arguments struct {
	ctx     context.Context // cuts a long list short
	memory  []unsafe.Pointer
	refusal error
}

// reserve gives C memory that lasts until free. It is not cleared, so T must hold no pointers.
func reserve[T any](a *arguments, count int) []T {
	var zero T
	// Unlike calloc, cgo's malloc never returns nil.
	first := C.malloc(C.size_t(count) * C.size_t(unsafe.Sizeof(zero)))
	a.memory = append(a.memory, first)
	return unsafe.Slice((*T)(first), count)
}

// allocate is as reserve, but gives zeroed memory.
func allocate[T any](a *arguments, count int) []T {
	var zero T
	// Cleared as bytes, so that the garbage collector is not shown old content as pointers.
	bytes := reserve[byte](a, count*int(unsafe.Sizeof(zero)))
	for i := range bytes {
		bytes[i] = 0
	}
	return unsafe.Slice((*T)(unsafe.Pointer(first(bytes))), count)
}

// first is the address of a slice's elements, or nil if it has none.
func first[T any](elements []T) *T {
	if len(elements) == 0 {
		return nil
	}
	return &elements[0]
}

func (a *arguments) free() {
	for _, block := range a.memory {
		C.free(block)
	}
}

func (a *arguments) refuse(format string, values ...any) {
	if a.refusal == nil {
		a.refusal = invalid(format, values...)
	}
}

func flag(set bool) C.uint32_t {
	if set {
		return 1
	}
	return 0
}

func (a *arguments) text(what, text string) *C.char {
	if strings.IndexByte(text, 0) >= 0 {
		a.refuse("%s must not contain a NUL byte: %q", what, text)
	}
	bytes := allocate[byte](a, len(text)+1)
	copy(bytes, text)
	return (*C.char)(unsafe.Pointer(&bytes[0]))
}

func (a *arguments) count(what string, count int64) C.uint64_t {
	if count < 0 {
		a.refuse("%s must not be negative: %d", what, count)
	}
	return C.uint64_t(count)
}

func (a *arguments) workers(workers int) C.uint32_t {
	if a.count("Workers", int64(workers)) > math.MaxUint32 {
		return math.MaxUint32
	}
	return C.uint32_t(workers)
}

// unixMode moves Go's special bits to where Unix has them, so fs.ModeSetuid|0o755 is 0o4755.
func unixMode(mode fs.FileMode) C.uint32_t {
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&special != 0 {
			mode = mode&^special | 0o1000<<i
		}
	}
	return C.uint32_t(mode)
}

// A long list is converted in batches of this many, and the context is checked between them.
const batch = 1 << 16

func (a *arguments) ranges(ranges []Range) (*C.holecopy_range, C.size_t) {
	all := reserve[C.holecopy_range](a, len(ranges))
	for i, r := range ranges {
		if i%batch == batch-1 && a.refusal == nil {
			a.refusal = checkContext(a.ctx, "the job was cancelled")
		}
		if a.refusal != nil {
			break
		}
		if r.SourceOffset < 0 || r.DestinationOffset < 0 || r.Length < 0 {
			a.refuse("the range at index %d must not be negative: %+v", i, r)
		}
		all[i].source_offset = C.uint64_t(r.SourceOffset)
		all[i].destination_offset = C.uint64_t(r.DestinationOffset)
		all[i].length = C.uint64_t(r.Length)
	}
	return first(all), C.size_t(len(all))
}

func (a *arguments) diffs(diffs []Diff) (*C.holecopy_diff, C.size_t) {
	all := allocate[C.holecopy_diff](a, len(diffs))
	for i, diff := range diffs {
		all[i].path = a.text(fmt.Sprintf("diffs[%d].Path", i), diff.Path)
		all[i].has_ranges = flag(diff.HasRanges)
		all[i].ranges, all[i].range_count = a.ranges(diff.Ranges)
		if diff.Ranges != nil && !diff.HasRanges {
			a.refuse("diffs[%d] has Ranges, but HasRanges is not set", i)
		}
		if diff.MapFile != "" {
			all[i].map_file = a.text(fmt.Sprintf("diffs[%d].MapFile", i), diff.MapFile)
		}
	}
	return first(all), C.size_t(len(all))
}

func (a *arguments) copyOptions(o *CopyOptions) C.holecopy_copy_options {
	return C.holecopy_copy_options{
		size:          C.sizeof_holecopy_copy_options,
		reflink:       C.holecopy_reflink(o.Reflink),
		sparse:        C.holecopy_sparse(o.Sparse),
		holes:         C.holecopy_holes(o.Holes),
		sync:          C.holecopy_sync(o.Sync),
		cache:         C.holecopy_cache(o.Cache),
		preserve:      C.holecopy_preserve(o.Preserve),
		overwrite:     flag(o.Overwrite),
		allow_changes: flag(o.AllowChanges),
		workers:       a.workers(o.Workers),
		rate_limit:    a.count("RateLimit", o.RateLimit),
		mode:          unixMode(o.Mode),
		has_mode:      flag(o.HasMode),
	}
}

func (a *arguments) mergeOptions(o *MergeOptions) C.holecopy_merge_options {
	return C.holecopy_merge_options{
		size:             C.sizeof_holecopy_merge_options,
		strategy:         C.holecopy_strategy(o.Strategy),
		granule:          a.count("Granule", o.Granule),
		min_runs:         a.count("MinRuns", o.MinRuns),
		has_min_runs:     flag(o.HasMinRuns),
		max_padding:      a.count("MaxPadding", o.MaxPadding),
		has_max_padding:  flag(o.HasMaxPadding),
		allow_resize:     flag(o.AllowResize),
		trust_diff_map:   flag(o.TrustDiffMap),
		allow_dense_diff: flag(o.AllowDenseDiff),
		dry_run:          flag(o.DryRun),
		reflink:          C.holecopy_reflink(o.Reflink),
		sync:             C.holecopy_sync(o.Sync),
		cache:            C.holecopy_cache(o.Cache),
		preserve:         C.holecopy_preserve(o.Preserve),
		overwrite:        flag(o.Overwrite),
		workers:          a.workers(o.Workers),
		rate_limit:       a.count("RateLimit", o.RateLimit),
		mode:             unixMode(o.Mode),
		has_mode:         flag(o.HasMode),
	}
}

func (a *arguments) treeOptions(o *TreeOptions) C.holecopy_tree_options {
	excluded := allocate[*C.char](a, len(o.XattrExclude))
	for i, name := range o.XattrExclude {
		excluded[i] = a.text("XattrExclude", name)
	}
	return C.holecopy_tree_options{
		size:                C.sizeof_holecopy_tree_options,
		xattr_exclude:       first(excluded),
		xattr_exclude_count: C.size_t(len(excluded)),
		one_file_system:     flag(o.OneFileSystem),
		follow_symlinks:     flag(o.FollowSymlinks),
		overwrite:           flag(o.Overwrite),
		allow_changes:       flag(o.AllowChanges),
		workers:             a.workers(o.Workers),
		rate_limit:          a.count("RateLimit", o.RateLimit),
		reflink:             C.holecopy_reflink(o.Reflink),
		sparse:              C.holecopy_sparse(o.Sparse),
		holes:               C.holecopy_holes(o.Holes),
		sync:                C.holecopy_sync(o.Sync),
		cache:               C.holecopy_cache(o.Cache),
		preserve:            C.holecopy_preserve(o.Preserve),
	}
}

func (a *arguments) mapOptions(o *MapOptions) C.holecopy_map_options {
	return C.holecopy_map_options{
		size:             C.sizeof_holecopy_map_options,
		allow_inexact:    flag(o.AllowInexact),
		allow_dense_diff: flag(o.AllowDenseDiff),
	}
}

// withDescriptor keeps a file open while its descriptor is used. File.Fd would not, and would also
// switch the file to blocking mode.
func withDescriptor(what string, file *os.File, use func(C.int) error) (err error) {
	raw, failure := file.SyscallConn()
	if failure != nil {
		return invalid("the %s must be an open file", what).because(failure)
	}
	if raw.Control(func(fd uintptr) { err = use(C.int(fd)) }) != nil {
		return invalid("the %s must be an open file", what).because(fs.ErrClosed)
	}
	return err
}
