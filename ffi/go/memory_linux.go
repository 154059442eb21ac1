package holecopy

// #include <stdlib.h>
import "C"

import "unsafe"

// memory is C's, which a job's thread may keep between two cgo calls.
type memory []unsafe.Pointer

// reserve gives C memory that lasts until free. It is not cleared, so T must hold no pointers.
func reserve[T any](m *memory, count int) []T {
	var zero T
	// Unlike calloc, cgo's malloc never returns nil.
	first := C.malloc(C.size_t(count) * C.size_t(unsafe.Sizeof(zero)))
	*m = append(*m, first)
	return unsafe.Slice((*T)(first), count)
}

// allocate is as reserve, but gives zeroed memory.
func allocate[T any](m *memory, count int) []T {
	var zero T
	// Cleared as bytes, so that the garbage collector is not shown old content as pointers.
	bytes := reserve[byte](m, count*int(unsafe.Sizeof(zero)))
	for i := range bytes {
		bytes[i] = 0
	}
	return unsafe.Slice((*T)(unsafe.Pointer(first(bytes))), count)
}

func allocateOne[T any](m *memory) *T {
	return &allocate[T](m, 1)[0]
}

// first is the address of a slice's elements, or nil if it has none.
func first[T any](elements []T) *T {
	if len(elements) == 0 {
		return nil
	}
	return &elements[0]
}

func (m *memory) free() {
	for _, block := range *m {
		C.free(block)
	}
}
