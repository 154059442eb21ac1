package holecopy

// #cgo LDFLAGS: -pthread
// #include "call_linux.h"
import "C"

import (
	"context"
	"io"
	"sync"
	"syscall"
	"unsafe"
)

// A call is one job on its way through C. See call_linux.h for how callbacks travel.
type call struct {
	ctx     context.Context
	stop    *token
	pipes   pipes
	ranged  *rangedRelay
	memory  memory
	c       *C.hcgo_call
	slots   int          // how many of c.slots are filled
	refusal error        // why an argument cannot be given to C
	start   func() error // does the job, with every open file held

	hasReturned  bool // false while a callback that did not return unwinds the stack
	hasCallbacks bool
	progress     func(Progress)
	filter       func(Entry) bool
	onError      func(*Error) ErrorAction
	onMember     func(MemberInfo)
	onBytes      func(string, []byte)
	writer       io.Writer
	readers      []io.Reader
	readBuffer   []byte
	streamError  error // the first error of the caller's stream
}

type options interface {
	toC(*call) unsafe.Pointer
}

type report interface {
	// inC makes C's report, and gives it with the function that copies it back.
	inC(*call) (unsafe.Pointer, func())
}

func run(ctx context.Context, job job, options options, report report, arguments ...argument) error {
	var ranged rangedRelay
	defer ranged.close()
	return runWith(&ranged, ctx, job, options, report, arguments)
}

func runWith(ranged *rangedRelay, ctx context.Context, job job, options options, report report, arguments []argument) error {
	if ctx == nil {
		return errNilContext()
	}
	c := &call{ctx: ctx, stop: newToken(ctx), ranged: ranged}
	defer c.stop.free()
	defer c.memory.free()
	defer c.pipes.close()
	c.c, c.start = allocateOne[C.hcgo_call](&c.memory), c.runJob
	for _, argument := range arguments {
		argument.toC(c)
	}
	cReport, copyReport := report.inC(c)
	c.c.job, c.c.options, c.c.report = C.int(job.number), options.toC(c), cReport
	if c.refusal != nil {
		return c.refusal
	}
	defer copyReport()
	defer c.pipes.watch(c.stop.trip)()
	ranged.serve()
	err := c.start()
	c.hasReturned = true
	return err
}

func (c *call) runJob() error {
	if !c.hasCallbacks {
		C.hcgo_run(c.c)
	} else if err := c.relay(); err != nil {
		return err
	}
	if c.c.error == nil {
		return nil
	}
	err := c.ranged.takeError(c.c.error)
	if c.streamError != nil {
		return streamFailure(c.ctx, err, c.streamError)
	}
	return jobError(c.pipes.whyStopped(c.ctx), err)
}

// jobError adds to the error of a cancelled job why that was stopped.
func jobError(whyStopped error, err *Error) error {
	if err.Kind == KindCancelled && whyStopped != nil {
		return err.because(whyStopped)
	}
	return err
}

// relay runs the job on its own thread, and its callbacks here.
func (c *call) relay() error {
	C.hcgo_start(c.c)
	defer func() {
		if c.c.event == C.EVENT_FINISHED {
			return
		}
		// A callback did not return.
		c.stop.trip()
		for c.c.event != C.EVENT_FINISHED {
			C.hcgo_refuse(c.c)
		}
		C.holecopy_error_free(c.c.error)
	}()
	for c.c.event != C.EVENT_FINISHED {
		answer := c.callBack()
		// A callback that ends the context need not wait for the goroutine that watches it.
		if c.ctx.Err() != nil {
			c.stop.trip()
		}
		C.hcgo_answer(c.c, C.intptr_t(answer))
	}
	if errno := syscall.Errno(c.c.failure); errno != 0 {
		message := "cannot make the thread that brings a job's callbacks to Go: " + errno.Error()
		return &Error{Kind: KindIO, Errno: errno, Operation: "check", Message: message}
	}
	return nil
}

// failStream keeps a stream's error for the caller, and gives the answer that stops the job.
func (c *call) failStream(err error) int {
	c.streamError = err
	return -int(streamErrno(err))
}

func (c *call) write(part []byte) int {
	if c.streamError != nil {
		return c.failStream(c.streamError)
	}
	if err := writeAll(c.ctx, c.writer, part); err != nil {
		return c.failStream(err)
	}
	return len(part)
}

// read goes through Go's memory, since a reader that kept the library's own would crash.
func (c *call) read(reader io.Reader, into []byte) int {
	if c.streamError != nil {
		return c.failStream(c.streamError)
	} else if len(c.readBuffer) < len(into) {
		c.readBuffer = make([]byte, len(into))
	}
	part, err := readSome(c.ctx, reader, c.readBuffer[:len(into):len(into)])
	if err != nil {
		return c.failStream(err)
	}
	return copy(into, part)
}

func (c *call) callBack() int {
	switch c.c.event {
	case C.EVENT_FILTER:
		entry := (*C.holecopy_entry)(c.c.argument)
		return int(flag(c.filter(Entry{Path: C.GoString(entry.path), Kind: EntryKind(entry.kind)})))
	case C.EVENT_WRITE:
		// A copy, since a writer that kept the library's own bytes would crash.
		return c.write(C.GoBytes(c.c.argument, C.int(c.c.count)))
	case C.EVENT_READ:
		return c.read(c.readers[c.c.reader], unsafe.Slice((*byte)(c.c.argument), c.c.count))
	case C.EVENT_MEMBER:
		m := (*C.holecopy_member_info)(c.c.argument)
		c.onMember(MemberInfo{Name: C.GoString(m.name), Kind: MemberKind(m.kind), Length: int64(m.length)})
		return 0
	case C.EVENT_BYTES:
		c.onBytes(C.GoString(c.c.name), C.GoBytes(c.c.argument, C.int(c.c.count)))
		return 0
	case C.EVENT_ERROR:
		return int(c.onError(goError((*C.holecopy_error)(c.c.argument))))
	default:
		p := (*C.holecopy_progress)(c.c.argument)
		c.progress(Progress{
			Phase:     Phase(p.phase),
			Done:      int64(p.done),
			Total:     int64(p.total),
			HasTotal:  p.has_total != 0,
			Files:     int64(p.files),
			DataDone:  int64(p.data_done),
			DataTotal: int64(p.data_total),
		})
		return 0
	}
}

// A token is a cancel token that trips when a context ends.
type token struct {
	lock  sync.Mutex // keeps free from overtaking trip, so that it need not wait for the watcher
	c     *C.holecopy_cancel_token
	freed chan struct{}
}

func newToken(ctx context.Context) *token {
	t := &token{c: C.holecopy_cancel_token_new(), freed: make(chan struct{})}
	if ctx.Err() != nil {
		t.trip()
	} else if ended := ctx.Done(); ended != nil {
		go func() {
			select {
			case <-ended:
				t.trip()
			case <-t.freed:
			}
		}()
	}
	return t
}

func (t *token) trip() {
	t.lock.Lock()
	defer t.lock.Unlock()
	C.holecopy_cancel_token_cancel(t.c)
}

func (t *token) free() {
	t.lock.Lock()
	defer t.lock.Unlock()
	C.holecopy_cancel_token_free(t.c)
	t.c = nil
	close(t.freed)
}
