//go:build !cgo

package holecopy

import (
	"context"
	"encoding/binary"
	"math"
	"runtime"
)

// nextNumber takes the first of those that a message has.
func nextNumber(numbers *[]byte) int64 {
	number := binary.LittleEndian.Uint64(*numbers)
	*numbers = (*numbers)[8:]
	return int64(number)
}

func rangesFromBitmap(ctx context.Context, bitmap []byte, pageSize int64, packed bool) ([]Range, error) {
	r := newRequest(ctx, "ranges_from_bitmap")
	r.add("bitmap", bitmap)
	r.add("page_size", pageSize)
	r.add("packed", packed)
	return r.listRanges()
}

func rangesFromSlots(ctx context.Context, slots []MemorySlot, pageSize int64) ([]Range, error) {
	r := newRequest(ctx, "ranges_from_slots")
	for _, slot := range slots {
		r.add("bitmap", slot.Bitmap)
		r.add("offset", slot.Offset)
		r.add("length", slot.Length)
	}
	r.add("page_size", pageSize)
	return r.listRanges()
}

func (r *request) listRanges() ([]Range, error) {
	ranges := []Range{}
	err := r.run(func(m message) {
		for rest := &m[2]; len(*rest) > 0; {
			ranges = append(ranges, Range{nextNumber(rest), nextNumber(rest), nextNumber(rest)})
		}
	})
	if err == nil {
		err = checkContext(r.ctx, cannotListRanges)
	}
	if err != nil {
		return nil, err
	}
	return ranges, nil
}

func orAll(window *Extent) Extent {
	if window == nil {
		return Extent{0, math.MaxInt64}
	}
	return *window
}

// A helperStream has a helper until its end. As an os.File is, it is closed when it is lost.
type helperStream struct {
	request *request
	helper  *helper
	numbers []byte // received, and not yet read
}

func (s *ExtentStream) open(file File, window *Extent, options *ExtentsOptions) error {
	r := newRequest(s.ctx, "extents")
	r.addFile("file", "a path or an *os.File", file)
	r.addOptions(options)
	r.add("offset", orAll(window).Offset)
	r.add("length", orAll(window).Length)
	h, opened, err := r.open()
	if err != nil {
		return err
	}
	opened.fill(s)
	stream := &helperStream{request: r, helper: h}
	runtime.SetFinalizer(stream, (*helperStream).close)
	s.source = stream
	return nil
}

func (s *helperStream) read(batch []Extent) (int, error) {
	defer runtime.KeepAlive(s)
	for i := range batch {
		if len(s.numbers) == 0 {
			m, err := s.request.next(s.helper)
			if m == nil {
				return i, err
			}
			s.numbers = m[2]
		}
		batch[i] = Extent{nextNumber(&s.numbers), nextNumber(&s.numbers)}
	}
	return len(batch), nil
}

func (s *helperStream) close() {
	runtime.SetFinalizer(s, nil)
	s.helper.wait()
}
