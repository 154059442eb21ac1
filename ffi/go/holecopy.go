// Package holecopy copies large sparse files and trees, and merges VM memory diffs, on Linux.
//
// It links to libholecopy through pkg-config, and statically with the build tag holecopy_static.
// Without cgo, each call runs in the holecopy command instead: see Available and UseCommand. On
// another system it compiles, and every call fails with KindUnsupported.
//
// The source comes before the destination. Options may be nil, and a zero field means its default.
// Every error but the io.EOF of an Image is an *Error, and a report is filled on failure too. Any
// number of calls may run at once.
//
// When its context ends, a job cleans up and returns an error that wraps the context's. A clone or
// a sync is one system call, and has to finish first.
//
// Callbacks run on the goroutine that made the call, one at a time, and never after it returns. If
// one panics or calls runtime.Goexit, the job is cancelled and cleans up as the stack unwinds. The
// ReadAt of a Ranged is the exception: see there.
//
// Files are opened on the caller's thread, or on one that is started from it. So a caller under
// runtime.LockOSThread keeps its namespaces and credentials.
package holecopy

import "context"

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

// A MemorySlot is a region of a guest's memory with its own dirty-page bitmap, as KVM keeps one for
// each slot.
type MemorySlot struct {
	Bitmap []byte // page n of the slot is bit n%8 of byte n/8
	Offset int64  // where it begins in the memory file, which need not be its address in the guest
	Length int64
}

// RangesFromSlots turns the bitmaps of a guest's memory slots into the ranges of its memory file.
//
// The slots are sorted by offset, and do not overlap. A bitmap has a bit for each page of its slot,
// and may be filled up with zeros to a whole number of 64-bit words. Any other size is an error.
func RangesFromSlots(ctx context.Context, slots []MemorySlot, pageSize int64) ([]Range, error) {
	if err := checkContext(ctx, cannotListRanges); err != nil {
		return nil, err
	}
	if pageSize < 0 {
		return nil, invalid("pageSize must be a power of two, not %d", pageSize)
	}
	for i, slot := range slots {
		if slot.Offset < 0 || slot.Length < 0 {
			return nil, invalid("the slot at index %d has a negative offset or length", i)
		}
	}
	return rangesFromSlots(ctx, slots, pageSize)
}

const cannotListRanges = "cannot list the bitmap's ranges"

// Version is that of the library in use, such as "1.2.3". It is empty if Available fails.
func Version() string {
	return version()
}
