package holecopy

// #include <holecopy.h>
import "C"

import (
	"os"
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

func (s *ExtentStream) openPath(path string, window *Extent, given *ExtentsOptions) error {
	var a call
	defer a.memory.free()
	cPath := a.text("path", path)
	if a.refusal != nil {
		return a.refusal
	}
	var root C.int
	var hasRoot C.uint32_t
	a.start = func() error {
		return s.open(func(options *C.holecopy_extents_options, stream **C.holecopy_extent_stream, failure **C.holecopy_error) {
			options.source_root, options.has_source_root = root, hasRoot
			C.holecopy_extents_with(cPath, cWindow(window), options, stream, failure)
		})
	}
	a.directory("SourceRoot", given.SourceRoot, &root, &hasRoot)
	return a.start()
}

func (s *ExtentStream) openFile(file *os.File, window *Extent) error {
	return withDescriptor("file", file, func(fd C.int) error {
		return s.open(func(options *C.holecopy_extents_options, stream **C.holecopy_extent_stream, failure **C.holecopy_error) {
			C.holecopy_extents_fd_with(fd, cWindow(window), options, stream, failure)
		})
	})
}

func (s *ExtentStream) open(open func(*C.holecopy_extents_options, **C.holecopy_extent_stream, **C.holecopy_error)) error {
	var stream *C.holecopy_extent_stream
	var failure *C.holecopy_error
	stop := newToken(s.ctx)
	defer stop.free()
	options := C.holecopy_extents_options{size: C.sizeof_holecopy_extents_options, cancel: stop.c}
	if open(&options, &stream, &failure); failure != nil {
		return jobError(s.ctx.Err(), failure)
	}
	s.Accuracy = Accuracy(C.holecopy_extent_stream_accuracy(stream))
	s.Reason = C.GoString(C.holecopy_extent_stream_reason(stream))
	s.FileLength = int64(C.holecopy_extent_stream_file_length(stream))
	native := &nativeStream{stream}
	runtime.SetFinalizer(native, (*nativeStream).close)
	s.source = native
	return nil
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
