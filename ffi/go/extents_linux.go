package holecopy

// #include <holecopy.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// A nativeStream owns a stream of the library's. As an os.File is, it is closed when it is lost.
type nativeStream struct {
	c *C.holecopy_extent_stream
}

// cExtent gives C the same memory: both structs are an offset and a length of 64 bits, for good.
func cExtent(extent *Extent) *C.holecopy_extent {
	return (*C.holecopy_extent)(unsafe.Pointer(extent))
}

// cWindow copies a window, since cgo refuses one that is part of a struct with pointers.
func cWindow(window *Extent) *C.holecopy_extent {
	if window == nil {
		return nil
	}
	return cExtent(&Extent{window.Offset, window.Length})
}

func (s *ExtentStream) open(file File, window *Extent, given *ExtentsOptions) error {
	var a call
	defer a.memory.free()
	var cFile C.holecopy_file
	options := C.holecopy_extents_options{size: C.sizeof_holecopy_extents_options}
	a.start = func() error { return s.openNative(&cFile, window, &options) }
	a.file("file", "a path or an *os.File", file, &cFile.path, &cFile.fd, &cFile.has_fd)
	a.directory("SourceRoot", given.SourceRoot, &options.source_root, &options.has_source_root)
	if a.refusal != nil {
		return a.refusal
	}
	return a.start()
}

func (s *ExtentStream) openNative(file *C.holecopy_file, window *Extent, options *C.holecopy_extents_options) error {
	var stream *C.holecopy_extent_stream
	var failure *C.holecopy_error
	stop := newToken(s.ctx)
	defer stop.free()
	options.cancel = stop.c
	if C.holecopy_extents(file, cWindow(window), options, &stream, &failure) != 0 {
		return jobError(s.ctx.Err(), takeError(failure))
	}
	s.own(stream)
	return nil
}

func (s *ExtentStream) own(stream *C.holecopy_extent_stream) {
	s.Accuracy = Accuracy(C.holecopy_extent_stream_accuracy(stream))
	s.Reason = C.GoString(C.holecopy_extent_stream_reason(stream))
	s.FileLength = int64(C.holecopy_extent_stream_file_length(stream))
	native := &nativeStream{stream}
	runtime.SetFinalizer(native, (*nativeStream).close)
	s.source = native
}

func (n *nativeStream) read(batch []Extent) (int, error) {
	defer runtime.KeepAlive(n)
	var count C.size_t
	var failure *C.holecopy_error
	if C.holecopy_extent_stream_next(n.c, cExtent(&batch[0]), C.size_t(len(batch)), &count, &failure) != 0 {
		return int(count), takeError(failure)
	}
	return int(count), nil
}

func (n *nativeStream) close() {
	runtime.SetFinalizer(n, nil)
	C.holecopy_extent_stream_free(n.c)
}
