package holecopy

// #include "call_linux.h"
import "C"

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"unsafe"
)

// An argument puts itself into the call's next slots. The call remembers the first value that C
// could not express; the library checks all else.
type argument interface {
	toC(a *call)
}

func (it pathArgument) toC(a *call) {
	a.addPointer(unsafe.Pointer(a.text(it.name, it.path)))
}

func (it descriptorArgument) toC(a *call) {
	slot := a.add(0)
	a.useFile(it.name, it.file, func(fd C.int) { *slot = C.uintptr_t(fd) })
}

func (it fileArgument) toC(a *call) {
	c := allocateOne[C.holecopy_file](&a.memory)
	switch file := it.file.(type) {
	case string:
		c.path = a.text(it.name, file)
	case *os.File:
		a.useFile(it.name, file, func(fd C.int) { c.fd, c.has_fd = fd, 1 })
	default:
		a.refuse("%s must be a path or an *os.File, not %T", it.name, file)
	}
	a.addPointer(unsafe.Pointer(c))
}

func (it maybeArgument) toC(a *call) {
	if it.file == nil {
		a.add(0)
	} else {
		fileArgument(it).toC(a)
	}
}

func (it rangesArgument) toC(a *call) {
	items, count := a.ranges(it.ranges)
	a.addPointer(unsafe.Pointer(items))
	a.add(uintptr(count))
}

func (it diffsArgument) toC(a *call) {
	items, count := a.diffs(it.diffs)
	a.addPointer(unsafe.Pointer(items))
	a.add(uintptr(count))
	a.add(C.sizeof_holecopy_diff)
}

func (it outputArgument) toC(a *call) {
	if it.writer == nil {
		a.refuse("the %s must not be nil", it.name)
	}
	a.writer, a.hasCallbacks = it.writer, true
	a.addPointer(C.hcgo_write)
	a.addPointer(unsafe.Pointer(a.c))
}

func (a *call) add(value uintptr) *C.uintptr_t {
	slot := &a.c.slots[a.slots]
	*slot = C.uintptr_t(value)
	a.slots++
	return slot
}

// addPointer takes only a pointer to C memory.
func (a *call) addPointer(pointer unsafe.Pointer) {
	a.add(uintptr(pointer))
}

func (a *call) refuse(format string, values ...any) {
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

func (a *call) text(what, text string) *C.char {
	if strings.IndexByte(text, 0) >= 0 {
		a.refuse("%s must not contain a NUL byte: %q", what, text)
	}
	bytes := allocate[byte](&a.memory, len(text)+1)
	copy(bytes, text)
	return (*C.char)(unsafe.Pointer(&bytes[0]))
}

func (a *call) textIfAny(what, text string) *C.char {
	if text == "" {
		return nil
	}
	return a.text(what, text)
}

func (a *call) count(what string, count int64) C.uint64_t {
	if count < 0 {
		a.refuse("%s must not be negative: %d", what, count)
	}
	return C.uint64_t(count)
}

func (a *call) workers(workers int) C.uint32_t {
	if a.count("Workers", int64(workers)) > math.MaxUint32 {
		return math.MaxUint32
	}
	return C.uint32_t(workers)
}

func unixMode(mode fs.FileMode) C.uint32_t {
	return C.uint32_t(unixBits(mode))
}

func (a *call) ranges(ranges []Range) (*C.holecopy_range, C.size_t) {
	all := reserve[C.holecopy_range](&a.memory, len(ranges))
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

func (a *call) rangesIfGiven(ranges []Range, isSet bool, count *C.size_t) (items *C.holecopy_range) {
	if ranges != nil && !isSet {
		a.refuse("Ranges are given, but HasRanges is not set")
	}
	items, *count = a.ranges(ranges)
	return items
}

func (a *call) diffs(diffs []Diff) (*C.holecopy_diff, C.size_t) {
	all := allocate[C.holecopy_diff](&a.memory, len(diffs))
	for i, diff := range diffs {
		if c := &all[i]; diff.File != nil {
			a.useFile("diff", diff.File, func(fd C.int) { c.fd, c.has_fd = fd, 1 })
		}
		if diff.File == nil || diff.Path != "" {
			all[i].path = a.text(fmt.Sprintf("diffs[%d].Path", i), diff.Path)
		}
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

func (a *call) names(what string, names []string, count *C.size_t) **C.char {
	all := allocate[*C.char](&a.memory, len(names))
	for i, name := range names {
		all[i] = a.text(what, name)
	}
	*count = C.size_t(len(all))
	return first(all)
}

// callback gives C the function that relays a callback, if the caller has set that.
func (a *call) callback(isSet bool, relay unsafe.Pointer, data *C.uintptr_t) *[0]byte {
	if !isSet {
		return nil
	}
	a.hasCallbacks = true
	*data = C.uintptr_t(uintptr(unsafe.Pointer(a.c)))
	return (*[0]byte)(relay)
}

func (a *call) withProgress(progress func(Progress), data *C.uintptr_t) C.holecopy_progress_fn {
	a.progress = progress
	return a.callback(progress != nil, C.hcgo_progress, data)
}

func (a *call) withFilter(filter func(Entry) bool, data *C.uintptr_t) C.holecopy_filter_fn {
	a.filter = filter
	return a.callback(filter != nil, C.hcgo_filter, data)
}

func (a *call) withOnError(onError func(*Error) ErrorAction, data *C.uintptr_t) C.holecopy_on_error_fn {
	a.onError = onError
	return a.callback(onError != nil, C.hcgo_on_error, data)
}

func (a *call) cancelToken() *C.holecopy_cancel_token {
	return a.stop.c
}

// useFile has the file kept open during the job, and set told its descriptor before that.
func (a *call) useFile(what string, file *os.File, set func(C.int)) {
	inner := a.start
	a.start = func() error {
		return withDescriptor(what, file, func(fd C.int) error {
			set(fd)
			return inner()
		})
	}
}

func withDescriptor(what string, file *os.File, use func(C.int) error) error {
	return holdOpen(what, file, func(fd uintptr) error { return use(C.int(fd)) })
}
