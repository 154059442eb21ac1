package holecopy

// #include "call_linux.h"
import "C"

import (
	"io"
	"unsafe"
)

// The codes of a holecopy_read_at_fn lie below the negative errnos.
const lastErrno = 4095

// A rangedRelay brings the library's reads of Ranged sources to a fetcher. See call_linux.h.
type rangedRelay struct {
	fetcher
	memory memory
	c      *C.hcgo_fetches // nil if there is no source
}

// source gives the function and the data by which the library reads one. All come before serve.
func (r *rangedRelay) source(source io.ReaderAt) (C.holecopy_read_at_fn, C.uintptr_t) {
	if r.c == nil {
		r.c = allocateOne[C.hcgo_fetches](&r.memory)
		C.hcgo_begin_fetches(r.c)
	}
	c := allocateOne[C.hcgo_ranged](&r.memory)
	c.fetches, c.number = r.c, C.size_t(r.add(source))
	return (*[0]byte)(C.hcgo_read_at), C.uintptr_t(uintptr(unsafe.Pointer(c)))
}

// serve answers reads until close.
func (r *rangedRelay) serve() {
	if r.c == nil {
		return
	}
	r.running.Add(1)
	go func() {
		defer r.running.Done()
		for fetch := C.hcgo_next_fetch(r.c); fetch != nil; fetch = C.hcgo_next_fetch(r.c) {
			r.answer(fetch)
		}
	}()
}

// answer goes through Go's memory, since a reader that kept the library's own would crash.
func (r *rangedRelay) answer(fetch *C.hcgo_fetch) {
	r.start(int(fetch.number), int64(fetch.offset), int(fetch.size), func(bytes []byte, code int) {
		answer := -lastErrno - code
		if code == 0 {
			answer = copy(unsafe.Slice((*byte)(fetch.bytes), fetch.size), bytes)
		}
		C.hcgo_answer_fetch(fetch, C.intptr_t(answer))
	})
}

// takeError is as the function of that name, and adds the error of a ReadAt.
func (r *rangedRelay) takeError(failure *C.holecopy_error) *Error {
	code := -lastErrno - int(C.holecopy_error_code(failure))
	return r.explain(takeError(failure), code)
}

// close is for when the library reads no more.
func (r *rangedRelay) close() {
	if r.c != nil {
		C.hcgo_end_fetches(r.c)
		r.running.Wait()
		r.memory.free()
	}
}
