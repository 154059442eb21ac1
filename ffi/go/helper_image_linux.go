//go:build !cgo

package holecopy

import (
	"context"
	"encoding/binary"
	"sync"
	"syscall"
)

// A long read goes in parts of this size, so that the answers to other reads get between them.
const largestRead = 8 << 20

// A helperImage has one helper for its whole life. cli/src/helper/image.rs describes the calls.
type helperImage struct {
	helper  *helper
	fetcher *fetcher
	ended   chan struct{} // closed when the helper has gone
	whyGone *Error

	lock    sync.Mutex
	lastID  int64
	waiting map[int64]chan message
}

func openSource(ctx context.Context, options *ImageOptions, arguments ...any) (imageSource, int64, error) {
	if ctx == nil {
		return nil, 0, errNilContext()
	}
	r := newRequest(ctx, openImageJob.name)
	defer r.pipes.close()
	for _, argument := range arguments {
		r.addArgument(argument)
	}
	r.addOptions(options)
	h, opened, err := r.open()
	if err != nil {
		return nil, 0, err
	}
	image := &helperImage{helper: h, fetcher: &r.fetcher, ended: make(chan struct{}), waiting: map[int64]chan message{}}
	go image.listen()
	return image, opened.number("length"), nil
}

// listen hands each message to whoever waits for it, until the helper has gone.
func (i *helperImage) listen() {
	defer close(i.ended)
	for {
		var m message
		if m, i.whyGone = i.helper.receive(); m == nil {
			return
		} else if m.kind() == "fetch" {
			i.helper.fetch(i.fetcher, m)
		} else if answer := i.stopWaiting(m.number("id")); answer != nil {
			answer <- m
		}
	}
}

func (i *helperImage) newID() int64 {
	i.lock.Lock()
	defer i.lock.Unlock()
	i.lastID++
	return i.lastID
}

func (i *helperImage) stopWaiting(id int64) chan message {
	i.lock.Lock()
	defer i.lock.Unlock()
	defer delete(i.waiting, id)
	return i.waiting[id]
}

// call sends a kind of call, with names and values in turn, and waits for its answer.
func (i *helperImage) call(ctx context.Context, id int64, words ...any) (message, error) {
	answer := make(chan message, 1)
	i.lock.Lock()
	i.waiting[id] = answer
	i.lock.Unlock()
	defer i.stopWaiting(id)
	i.helper.send(messageOf(append(words, "id", id)...))
	select {
	case m := <-answer:
		if m.kind() == "failed" {
			return nil, m.failure(i.fetcher)
		}
		return m, nil
	case <-ctx.Done():
		i.end(id)
		return nil, cancelled("read", cannotRead, ctx.Err())
	case <-i.ended:
		return nil, i.whyGone
	}
}

func (i *helperImage) end(id int64) {
	i.helper.send(messageOf("end", "id", id))
}

func (i *helperImage) read(ctx context.Context, bytes []byte, offset int64) (count int, err error) {
	for isFull := true; isFull && count < len(bytes); {
		part := bytes[count:]
		if len(part) > largestRead {
			part = part[:largestRead]
		}
		m, err := i.call(ctx, i.newID(), "read", "offset", offset+int64(count), "length", len(part))
		if err != nil {
			return 0, err
		}
		given := copy(part, m.value("value"))
		count, isFull = count+given, given == len(part)
	}
	return count, nil
}

func (i *helperImage) prefetch(ctx context.Context, extents []Extent) error {
	var numbers []byte
	for _, it := range extents {
		numbers = binary.LittleEndian.AppendUint64(numbers, uint64(it.Offset))
		numbers = binary.LittleEndian.AppendUint64(numbers, uint64(it.Length))
	}
	_, err := i.call(ctx, i.newID(), "prefetch", "numbers", numbers)
	return err
}

// listedExtents are the numbers of a list that has arrived whole.
type listedExtents []byte

func (i *helperImage) extents(stream *ExtentStream, window *Extent) error {
	all := orAll(window)
	m, err := i.call(stream.ctx, i.newID(), "extents", "offset", all.Offset, "length", all.Length)
	if err == nil {
		numbers := listedExtents(m.value("value"))
		m.fill(stream)
		stream.source = &numbers
	}
	return err
}

func (l *listedExtents) read(batch []Extent) (count int, err error) {
	for numbers := (*[]byte)(l); count < len(batch) && len(*numbers) > 0; count++ {
		batch[count] = Extent{nextNumber(numbers), nextNumber(numbers)}
	}
	return count, nil
}

func (*listedExtents) close() {}

type helperChunks struct {
	image    *helperImage
	ctx      context.Context
	id, size int64
}

func (i *helperImage) scan(ctx context.Context, chunkSize int64) (chunkSource, error) {
	return helperChunks{i, ctx, i.newID(), chunkSize}, nil
}

func (s helperChunks) next() (int64, []byte, error) {
	m, err := s.image.call(s.ctx, s.id, "scan", "length", s.size)
	return m.number("offset"), m.value("value"), err
}

func (s helperChunks) close() {
	s.image.end(s.id)
}

func (i *helperImage) close() {
	i.helper.shutDown(syscall.SHUT_RDWR)
	<-i.ended
	i.fetcher.running.Wait()
}
