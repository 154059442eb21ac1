package holecopy

// #include "call_linux.h"
import "C"

import (
	"fmt"
	"io"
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
	a.file(it.name, "a path or an *os.File", it.file, &c.path, &c.fd, &c.has_fd)
	a.addPointer(unsafe.Pointer(c))
}

func (it sourceArgument) toC(a *call) {
	c := allocateOne[C.holecopy_source](&a.memory)
	if reader, ok := asStream[io.Reader](it.source); ok {
		c.read = a.withReader(reader, &c.data)
	} else {
		a.file(it.name, "a path, an *os.File or an io.Reader", a.watched(it.source, false), &c.path, &c.fd, &c.has_fd)
	}
	a.addPointer(unsafe.Pointer(c))
}

func (it destinationArgument) toC(a *call) {
	c := allocateOne[C.holecopy_destination](&a.memory)
	if writer, ok := asStream[io.Writer](it.destination); ok {
		a.writer, c.write = writer, a.callback(true, C.hcgo_write, &c.data)
	} else {
		a.file(it.name, "a path, an *os.File or an io.Writer", a.watched(it.destination, true), &c.path, &c.fd, &c.has_fd)
	}
	a.addPointer(unsafe.Pointer(c))
}

// watched gives what the job should use for one of its ends. See pipes.
func (a *call) watched(end any, isOutput bool) any {
	if file, isFile := end.(*os.File); isFile && a.refusal == nil {
		end, a.refusal = a.pipes.add(file, isOutput)
	}
	return end
}

func (a *call) file(what, expected string, file any, path **C.char, fd *C.int, hasFD *C.uint32_t) {
	switch file := file.(type) {
	case string:
		*path = a.text(what, file)
	case *os.File:
		a.useFile(what, file, func(number C.int) { *fd, *hasFD = number, 1 })
	default:
		a.refuse("%s must be %s, not %T", what, expected, file)
	}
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

func (it inputArgument) toC(a *call) {
	a.addPointer(unsafe.Pointer(a.input(it.name, it.input)))
}

func (a *call) inputIfAny(what string, given Input) *C.holecopy_file {
	if given == nil {
		return nil
	}
	return a.input(what, given)
}

func (a *call) input(what string, given Input) *C.holecopy_file {
	c := allocateOne[C.holecopy_file](&a.memory)
	if it, err := checkInput(what, given); a.accepts(err) {
		*c = a.inputFields(it, &c.fd, &c.has_fd)
	}
	return c
}

// inputFields gives all but a descriptor, which is stored once the call holds its file open.
func (a *call) inputFields(it input, fd *C.int, hasFD *C.uint32_t) (c C.holecopy_file) {
	c.is_archive, c.member = flag(it.isArchive), a.textIfAny("the Member of "+it.what, it.member)
	if it.isArchive {
		it.source = a.watched(it.source, false)
	}
	if ranged, ok := it.source.(Ranged); ok {
		c.read_at, c.read_data = a.ranged.source(ranged.ReaderAt)
		c.read_at_size = C.uint64_t(ranged.Size)
	} else if reader, ok := asStream[io.Reader](it.source); ok {
		c.read = a.withReader(reader, &c.read_data)
	} else {
		a.file(it.what, "a path or an *os.File", it.source, &c.path, fd, hasFD)
	}
	return c
}

func (it diffArgument) toC(a *call) {
	c := allocateOne[C.holecopy_diff](&a.memory)
	*c = a.diff(it.name, it.diff, &c.fd, &c.has_fd)
	a.addPointer(unsafe.Pointer(c))
	a.add(unsafe.Sizeof(*c))
}

func (it diffsArgument) toC(a *call) {
	all := allocate[C.holecopy_diff](&a.memory, len(it.diffs))
	for i, diff := range it.diffs {
		all[i] = a.diff(fmt.Sprintf("diffs[%d]", i), diff, &all[i].fd, &all[i].has_fd)
	}
	addArray(a, all)
}

// diff is as inputFields, for a diff.
func (a *call) diff(what string, diff Diff, fd *C.int, hasFD *C.uint32_t) (c C.holecopy_diff) {
	if it, err := diff.check(what); a.accepts(err) {
		file := a.inputFields(it, fd, hasFD)
		c.path, c.is_archive, c.member = file.path, file.is_archive, file.member
		c.read, c.read_data, c.read_at, c.read_at_size = file.read, file.read_data, file.read_at, file.read_at_size
		c.ranges, c.range_count = a.ranges(diff.Ranges)
		c.has_ranges, c.map_file = flag(diff.HasRanges), a.textIfAny(what+".MapFile", diff.MapFile)
	}
	return c
}

func (it membersArgument) toC(a *call) {
	all := allocate[C.holecopy_member](&a.memory, len(it.members))
	for i, member := range it.members {
		what, c := fmt.Sprintf("members[%d]", i), &all[i]
		if a.accepts(member.check(what)) && member.Bytes != nil {
			// One more, so that an empty member has an address too.
			bytes := reserve[byte](&a.memory, len(member.Bytes)+1)
			c.bytes, c.byte_count = unsafe.Pointer(&bytes[0]), C.size_t(copy(bytes, member.Bytes))
		} else {
			file := a.diff(what, member.file(), &c.fd, &c.has_fd)
			c.path, c.map_file = file.path, file.map_file
			c.ranges, c.range_count, c.has_ranges = file.ranges, file.range_count, file.has_ranges
		}
		c.kind, c.name = C.holecopy_member_kind(member.Kind), a.textIfAny(what+".Name", member.Name)
		c.parent = a.inputIfAny(what+".Parent", member.Parent)
	}
	addArray(a, all)
}

// addArray adds structs that may grow: their address, their count and their stride.
func addArray[T any](a *call, all []T) {
	var one T
	a.addPointer(unsafe.Pointer(first(all)))
	a.add(uintptr(len(all)))
	a.add(unsafe.Sizeof(one))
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
	a.accepts(invalid(format, values...))
}

// accepts says whether a check has passed, and keeps the first that has not.
func (a *call) accepts(err error) bool {
	if a.refusal == nil {
		a.refusal = err
	}
	return err == nil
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

func (a *call) threads(what string, threads int) C.uint32_t {
	if a.count(what, int64(threads)) > math.MaxUint32 {
		return math.MaxUint32
	}
	return C.uint32_t(threads)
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

func (a *call) withOnMember(onMember func(MemberInfo), data *C.uintptr_t) C.holecopy_on_member_fn {
	a.onMember = onMember
	return a.callback(onMember != nil, C.hcgo_on_member, data)
}

func (a *call) withOnBytes(onBytes func(string, []byte), data *C.uintptr_t) C.holecopy_on_bytes_fn {
	a.onBytes = onBytes
	return a.callback(onBytes != nil, C.hcgo_on_bytes, data)
}

func (a *call) withReader(reader io.Reader, data *C.uintptr_t) C.holecopy_read_fn {
	c := allocateOne[C.hcgo_reader](&a.memory)
	c.call, c.number = a.c, C.size_t(len(a.readers))
	a.readers, a.hasCallbacks = append(a.readers, reader), true
	*data = C.uintptr_t(uintptr(unsafe.Pointer(c)))
	return (*[0]byte)(C.hcgo_read)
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
