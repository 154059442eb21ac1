package holecopy

// #include <holecopy.h>
import "C"

import (
	"context"
	"unsafe"
)

func rangesFromBitmap(ctx context.Context, bitmap []byte, pageSize int64, packed bool) ([]Range, error) {
	var m memory
	bits, size := m.copyOf(bitmap)
	return listRanges(ctx, m, func(found **C.holecopy_range, count *C.size_t, failure **C.holecopy_error) {
		C.holecopy_ranges_from_bitmap(bits, size, C.uint64_t(pageSize), flag(packed), found, count, failure)
	})
}

func rangesFromSlots(ctx context.Context, slots []MemorySlot, pageSize int64) ([]Range, error) {
	var m memory
	all := allocate[C.holecopy_memory_slot](&m, len(slots))
	for i, slot := range slots {
		all[i].bitmap, all[i].bitmap_size = m.copyOf(slot.Bitmap)
		all[i].offset, all[i].length = C.uint64_t(slot.Offset), C.uint64_t(slot.Length)
	}
	return listRanges(ctx, m, func(found **C.holecopy_range, count *C.size_t, failure **C.holecopy_error) {
		C.holecopy_ranges_from_slots(first(all), C.size_t(len(all)), C.uint64_t(pageSize), found, count, failure)
	})
}

func (m *memory) copyOf(bitmap []byte) (unsafe.Pointer, C.size_t) {
	bytes := reserve[byte](m, len(bitmap))
	return unsafe.Pointer(first(bytes)), C.size_t(copy(bytes, bitmap))
}

// listRanges does not wait for the library once the context has ended. That call takes no token,
// but touches no file and no memory other than m, so it can be left to finish. It then frees m.
func listRanges(ctx context.Context, m memory, list func(**C.holecopy_range, *C.size_t, **C.holecopy_error)) ([]Range, error) {
	var ranges []Range
	ended := make(chan error, 1)
	go func() {
		defer m.free()
		var found *C.holecopy_range
		var count C.size_t
		var failure *C.holecopy_error
		if list(&found, &count, &failure); failure != nil {
			ended <- takeError(failure)
			return
		}
		defer C.holecopy_ranges_free(found)
		ranges = make([]Range, count)
		for i, r := range unsafe.Slice(found, count) {
			ranges[i] = Range{int64(r.source_offset), int64(r.destination_offset), int64(r.length)}
		}
		ended <- nil
	}()
	select {
	case err := <-ended:
		return ranges, err
	case <-ctx.Done():
		return nil, checkContext(ctx, cannotListRanges)
	}
}
