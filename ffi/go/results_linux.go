package holecopy

// #include <holecopy.h>
import "C"

import (
	"context"
	"syscall"
	"unsafe"
)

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

func available() error {
	return nil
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
		Message:   C.GoString(C.holecopy_error_go_message(e)),
	}
}

// takeError converts an error, and frees it.
func takeError(e *C.holecopy_error) *Error {
	defer C.holecopy_error_free(e)
	return goError(e)
}
