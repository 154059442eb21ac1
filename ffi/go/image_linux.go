package holecopy

// #include "call_linux.h"
import "C"

import (
	"context"
	"sync"
	"unsafe"
)

// A nativeImage owns an image of the library's.
type nativeImage struct {
	ranged rangedRelay
	lock   sync.RWMutex // keeps c from being freed under a call
	c      *C.holecopy_image
}

func openSource(ctx context.Context, options *ImageOptions, arguments ...argument) (imageSource, int64, error) {
	n := new(nativeImage)
	defer func() {
		if n.c == nil {
			n.ranged.close()
		}
	}()
	if err := runWith(&n.ranged, ctx, openImageJob, options, n, arguments); err != nil {
		return nil, 0, err
	}
	return n, int64(C.holecopy_image_length(n.c)), nil
}

// inC takes the image from where a job has its report.
func (n *nativeImage) inC(a *call) (unsafe.Pointer, func()) {
	place := allocateOne[*C.holecopy_image](&a.memory)
	return unsafe.Pointer(place), func() {
		if n.c = *place; n.c != nil && !a.hasReturned {
			// A callback did not return, so nobody gets the image.
			C.holecopy_image_free(n.c)
			n.c = nil
		}
	}
}

// use makes one call of the library, with options that have the context's token if it needs one.
func (n *nativeImage) use(ctx context.Context, call func(*C.holecopy_read_options, **C.holecopy_error)) error {
	var options *C.holecopy_read_options
	if ctx.Done() != nil {
		stop := newToken(ctx)
		defer stop.free()
		options = &C.holecopy_read_options{size: C.sizeof_holecopy_read_options, cancel: stop.c}
	}
	n.lock.RLock()
	defer n.lock.RUnlock()
	var failure *C.holecopy_error
	if call(options, &failure); failure != nil {
		return n.ranged.takeError(failure)
	}
	return nil
}

func (n *nativeImage) read(ctx context.Context, bytes []byte, offset int64) (int, error) {
	var count C.size_t
	err := n.use(ctx, func(options *C.holecopy_read_options, failure **C.holecopy_error) {
		C.holecopy_image_read(n.c, unsafe.Pointer(&bytes[0]), C.size_t(len(bytes)), C.uint64_t(offset), options, &count, failure)
	})
	return int(count), err
}

func (n *nativeImage) prefetch(ctx context.Context, extents []Extent) error {
	// A copy, since cgo refuses a list that is part of a struct with pointers.
	own := append([]Extent(nil), extents...)
	return n.use(ctx, func(options *C.holecopy_read_options, failure **C.holecopy_error) {
		C.holecopy_image_prefetch(n.c, cExtent(first(own)), C.size_t(len(own)), options, failure)
	})
}

func (n *nativeImage) extents(stream *ExtentStream, window *Extent) error {
	return n.use(context.Background(), func(_ *C.holecopy_read_options, failure **C.holecopy_error) {
		var c *C.holecopy_extent_stream
		if C.holecopy_image_extents(n.c, cWindow(window), &c, failure) == 0 {
			stream.own(c)
		}
	})
}

type nativeChunks struct {
	image *nativeImage
	ctx   context.Context
	c     *C.holecopy_scan
}

func (n *nativeImage) scan(ctx context.Context, chunkSize int64) (chunkSource, error) {
	var c *C.holecopy_scan
	err := n.use(context.Background(), func(_ *C.holecopy_read_options, failure **C.holecopy_error) {
		C.holecopy_image_scan(n.c, C.uint64_t(chunkSize), &c, failure)
	})
	return nativeChunks{n, ctx, c}, err
}

func (s nativeChunks) next() (int64, []byte, error) {
	var chunk C.holecopy_chunk
	err := s.image.use(s.ctx, func(options *C.holecopy_read_options, failure **C.holecopy_error) {
		C.holecopy_scan_next(s.c, options, &chunk, failure)
	})
	return int64(chunk.offset), C.GoBytes(chunk.bytes, C.int(chunk.size)), err
}

func (s nativeChunks) close() {
	C.holecopy_scan_free(s.c)
}

func (n *nativeImage) close() {
	// This ends the calls that hold the lock.
	C.holecopy_image_close(n.c)
	n.lock.Lock()
	defer n.lock.Unlock()
	C.holecopy_image_free(n.c)
	n.c = nil
	n.ranged.close()
}
