package holecopy

// #include "call_linux.h"
import "C"

import (
	"context"
	"os"
	"syscall"
	"time"
	"unsafe"
)

func copyFile(ctx context.Context, source, destination string, options *CopyOptions) (CopyReport, error) {
	c := newCall(ctx, C.JOB_COPY_FILE)
	defer c.free()
	c.c.source, c.c.destination = c.text("source", source), c.text("destination", destination)
	return c.copy(options)
}

func copyFD(ctx context.Context, source, destination *os.File, options *CopyOptions) (CopyReport, error) {
	c := newCall(ctx, C.JOB_COPY_FD)
	defer c.free()
	return c.copyOpen(source, destination, options)
}

func copyRanges(ctx context.Context, source, destination *os.File, ranges []Range, options *CopyOptions) (CopyReport, error) {
	c := newCall(ctx, C.JOB_COPY_RANGES)
	defer c.free()
	items, count := c.ranges(ranges)
	c.c.items, c.c.count = unsafe.Pointer(items), count
	return c.copyOpen(source, destination, options)
}

func (c *call) copyOpen(source, destination *os.File, options *CopyOptions) (report CopyReport, err error) {
	err = withDescriptor("source", source, func(from C.int) error {
		return withDescriptor("destination", destination, func(to C.int) (err error) {
			c.c.source_fd, c.c.destination_fd = from, to
			report, err = c.copy(options)
			return err
		})
	})
	return report, err
}

func (c *call) copy(options *CopyOptions) (CopyReport, error) {
	c.c.copy_options, c.progress = c.copyOptions(options), options.Progress
	r := &c.c.copy_report
	r.size = C.sizeof_holecopy_copy_report
	err := c.run()
	return copyReport(r.fallback, r.bytes_cloned, r.bytes_offloaded, r.bytes_written, r.hole_bytes,
		r.zero_bytes_skipped, r.metadata_skipped, r.workers, r.elapsed_ns), err
}

func copyTree(ctx context.Context, source, destination string, options *TreeOptions) (TreeReport, error) {
	c := newCall(ctx, C.JOB_COPY_TREE)
	defer c.free()
	c.c.source, c.c.destination = c.text("source", source), c.text("destination", destination)
	c.c.tree_options = c.treeOptions(options)
	c.progress, c.filter, c.onError = options.Progress, options.Filter, options.OnError
	r := &c.c.tree_report
	r.size = C.sizeof_holecopy_tree_report
	err := c.run()
	return TreeReport{
		CopyReport: copyReport(r.fallback, r.bytes_cloned, r.bytes_offloaded, r.bytes_written,
			r.hole_bytes, r.zero_bytes_skipped, r.metadata_skipped, r.workers, r.elapsed_ns),
		Files:       int64(r.files),
		Directories: int64(r.directories),
		Symlinks:    int64(r.symlinks),
		Hardlinks:   int64(r.hardlinks),
		FIFOs:       int64(r.fifos),
		Sockets:     int64(r.sockets),
		Devices:     int64(r.devices),
		Excluded:    int64(r.excluded),
		Skipped:     int64(r.skipped),
	}, err
}

// merge works in place if there is no output.
func merge(ctx context.Context, base string, diffs []Diff, output *string, options *MergeOptions) (MergeReport, error) {
	c := newCall(ctx, C.JOB_MERGE_IN_PLACE)
	defer c.free()
	c.c.source = c.text("base", base)
	if output != nil {
		c.c.job, c.c.destination = C.JOB_MERGE, c.text("output", *output)
	}
	items, count := c.diffs(diffs)
	c.c.items, c.c.count = unsafe.Pointer(items), count
	c.c.merge_options, c.progress = c.mergeOptions(options), options.Progress
	r := &c.c.merge_report
	r.size = C.sizeof_holecopy_merge_report
	err := c.run()
	return MergeReport{
		CopyReport: copyReport(r.fallback, r.bytes_cloned, r.bytes_offloaded, r.bytes_written,
			r.hole_bytes, r.zero_bytes_skipped, r.metadata_skipped, r.workers, r.elapsed_ns),
		Strategy:     Strategy(r.strategy),
		Rule:         Rule(r.rule),
		Runs:         int64(r.runs),
		DiffBytes:    int64(r.diff_bytes),
		RoundedBytes: int64(r.rounded_bytes),
		Writes:       int64(r.writes),
		BaseReads:    int64(r.base_reads),
	}, err
}

// copyReport takes fields one by one: each C report grows at its own end, so none contains another.
func copyReport(fallback C.holecopy_fallback, cloned, offloaded, written, holes, zeros, metadata, workers, elapsed C.uint64_t) CopyReport {
	return CopyReport{
		BytesCloned:      int64(cloned),
		BytesOffloaded:   int64(offloaded),
		BytesWritten:     int64(written),
		HoleBytes:        int64(holes),
		ZeroBytesSkipped: int64(zeros),
		MetadataSkipped:  int64(metadata),
		Workers:          int(workers),
		Elapsed:          time.Duration(elapsed),
		Fallback:         Fallback(fallback),
	}
}

// rangesFromBitmap does not wait for the library once the context has ended. That call takes no
// token, but touches no file and none of the caller's memory either, so it can be left to finish.
func rangesFromBitmap(ctx context.Context, bitmap []byte, pageSize int64, packed bool) ([]Range, error) {
	// The copy also suits cgo, which would refuse bytes that lie in a struct beside a Go pointer.
	bitmap = append([]byte(nil), bitmap...)
	var ranges []Range
	ended := make(chan error, 1)
	go func() {
		var err error
		ranges, err = listRanges(bitmap, pageSize, packed)
		ended <- err
	}()
	select {
	case err := <-ended:
		return ranges, err
	case <-ctx.Done():
		return nil, checkContext(ctx, cannotListRanges)
	}
}

func listRanges(bitmap []byte, pageSize int64, packed bool) ([]Range, error) {
	var (
		found   *C.holecopy_range
		count   C.size_t
		failure *C.holecopy_error
	)
	bits, size := unsafe.Pointer(first(bitmap)), C.size_t(len(bitmap))
	if C.holecopy_ranges_from_bitmap(bits, size, C.uint64_t(pageSize), flag(packed), &found, &count, &failure) != 0 {
		return nil, takeError(failure)
	}
	defer C.holecopy_ranges_free(found)
	ranges := make([]Range, count)
	for i, r := range unsafe.Slice(found, count) {
		ranges[i] = Range{int64(r.source_offset), int64(r.destination_offset), int64(r.length)}
	}
	return ranges, nil
}

func version() string {
	return C.GoString(C.holecopy_version())
}

func goError(e *C.holecopy_error) *Error {
	return &Error{
		Kind:      ErrorKind(C.holecopy_error_kind(e)),
		Errno:     syscall.Errno(C.holecopy_error_errno(e)),
		Operation: C.GoString(C.holecopy_error_operation(e)),
		Path:      C.GoString(C.holecopy_error_path(e)),
		Entry:     C.GoString(C.holecopy_error_entry(e)),
		Xattr:     C.GoString(C.holecopy_error_xattr(e)),
		Message:   C.GoString(C.holecopy_error_message(e)),
	}
}

// takeError converts an error, and frees it.
func takeError(e *C.holecopy_error) *Error {
	defer C.holecopy_error_free(e)
	return goError(e)
}
