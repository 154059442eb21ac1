// Package holecopy copies large sparse files and trees, and merges VM memory diffs, on Linux.
//
// It links to libholecopy through pkg-config, and statically with the build tag holecopy_static.
// Without cgo, or on another system, it compiles, and every call fails with KindUnsupported.
//
// The source comes before the destination. Options may be nil, and a zero field means its default.
// Every error is an *Error, and a report is filled on failure too. Any number of calls may run at
// once.
//
// When its context ends, a job cleans up and returns an error that wraps the context's. A clone or
// a sync is one system call, and has to finish first.
//
// Callbacks run on the goroutine that made the call, one at a time, and never after it returns. If
// one panics or calls runtime.Goexit, the job is cancelled and cleans up as the stack unwinds.
//
// Files are opened on the caller's thread, or on one that is started from it. So a caller under
// runtime.LockOSThread keeps its namespaces and credentials.
package holecopy

import (
	"context"
	"io"
	"os"
)

// CopyFile copies a regular file to a new one, keeping its holes, and cloning it where the
// filesystem can.
//
// The copy gets its name last. After any failure but KindNotDurable, the destination is absent or
// is what it was. One that exists is an error, unless Overwrite is set.
func CopyFile(ctx context.Context, source, destination string, options *CopyOptions) (CopyReport, error) {
	return copyFile(ctx, source, destination, orDefault(options))
}

// CopyFD makes one open regular file equal to another, in place, its length included.
//
// Both files keep their offsets, flags and blocking modes. The destination must be writable and not
// in append mode. After a failure its content is unspecified.
func CopyFD(ctx context.Context, source, destination *os.File, options *CopyOptions) (CopyReport, error) {
	return copyFD(ctx, source, destination, orDefault(options))
}

// CopyRanges copies ranges between open regular files, and leaves all other bytes alone.
//
// The files are as for CopyFD, and may be the same. A range past the source's end, or one that
// overlaps a destination in the same file, is refused before any write.
func CopyRanges(ctx context.Context, source, destination *os.File, ranges []Range, options *CopyOptions) (CopyReport, error) {
	return copyRanges(ctx, source, destination, ranges, orDefault(options))
}

// CopyTree copies a directory, with all that is in it and its metadata.
//
// The destination is the copy itself. It must be absent or an empty directory, unless Overwrite is
// set, and is never followed if it is a symlink. After a failure the copy stays, partial, but holds
// only whole files.
func CopyTree(ctx context.Context, source, destination string, options *TreeOptions) (TreeReport, error) {
	return copyTree(ctx, source, destination, orDefault(options))
}

// Merge lays diffs, oldest first, over a base, into a new file.
//
// The base is never written, so a running VM may map it. A diff whose map is not known to be exact
// is refused before any write, with KindInexactMap. The output gets its name last, as in CopyFile,
// and by default is durable on return.
func Merge(ctx context.Context, base string, diffs []Diff, output string, options *MergeOptions) (MergeReport, error) {
	return merge(ctx, base, diffs, &output, orDefault(options))
}

// MergeInPlace is as Merge, but writes into the base, which nothing else may be using.
//
// After a failure or a kill, the base may be partly merged. The same call again completes it.
// While another such call has the base, this one waits 2 s, and then fails with KindBusy.
func MergeInPlace(ctx context.Context, base string, diffs []Diff, options *MergeOptions) (MergeReport, error) {
	return merge(ctx, base, diffs, nil, orDefault(options))
}

// WriteMap saves a diff's map, so that Diff.MapFile can take it back after the diff has lost its
// holes. The format is that of "holecopy map --json".
//
// Unless AllowInexact is set, a map that a merge would refuse fails with KindInexactMap, and nothing
// is written. After any other failure the output is cut short, and no merge takes it.
func WriteMap(ctx context.Context, path string, output io.Writer, options *MapOptions) (MapSummary, error) {
	if err := checkContext(ctx, "cannot write the map"); err != nil {
		return MapSummary{}, err
	}
	if output == nil {
		return MapSummary{}, invalid("the output must not be nil")
	}
	return writeMap(ctx, path, output, orDefault(options))
}

// RangesFromBitmap turns a dirty-page bitmap into the ranges of a Diff, joining neighbours.
//
// The layout is that of KVM_GET_DIRTY_LOG: page n is bit n%8 of byte n/8. The page size is a power
// of two. With packed, the diff holds only the dirty pages, end to end; without, each page lies at
// its own offset.
func RangesFromBitmap(ctx context.Context, bitmap []byte, pageSize int64, packed bool) ([]Range, error) {
	if err := checkContext(ctx, cannotListRanges); err != nil {
		return nil, err
	}
	if pageSize < 0 {
		return nil, invalid("pageSize must be a power of two, not %d", pageSize)
	}
	return rangesFromBitmap(ctx, bitmap, pageSize, packed)
}

const cannotListRanges = "cannot list the bitmap's ranges"

// Version is that of the library in use, such as "1.2.3". It is empty if this build has none.
func Version() string {
	return version()
}

// A Range is bytes to take from one place and put in another.
//
// In a list, destinations are sorted and disjoint. An empty range does nothing.
type Range struct {
	SourceOffset      int64 // where the bytes are in the source or the diff
	DestinationOffset int64 // where they go
	Length            int64
}

// A Diff is one layer of a merge: a file, and which of its bytes count.
//
// With only a Path, the file's own map decides: a hole means "unchanged", and written zeros mean
// "now zero". With Ranges or a MapFile, the file may be dense or packed end to end.
type Diff struct {
	Path string

	// With HasRanges, only Ranges count, and none means that nothing changed. Ranges without the
	// flag are an error: a nil slice must not turn into "use the file's map" by accident.
	Ranges    []Range
	HasRanges bool

	// MapFile lists the bytes that count, as WriteMap and "holecopy map --json" write them.
	MapFile string
}

func orDefault[T any](options *T) *T {
	if options == nil {
		return new(T)
	}
	return options
}
