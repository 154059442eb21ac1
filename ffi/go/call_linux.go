package holecopy

// #cgo LDFLAGS: -pthread
// #include "call_linux.h"
import "C"

import (
	"context"
	"sync"
	"syscall"
)

// A call is one job on its way through C. See call_linux.h for how callbacks travel.
type call struct {
	arguments
	c        *C.hcgo_call
	progress func(Progress)
	filter   func(Entry) bool
	onError  func(*Error) ErrorAction
}

func newCall(job C.hcgo_job) *call {
	c := new(call)
	c.c = &allocate[C.hcgo_call](&c.arguments, 1)[0]
	c.c.job = job
	return c
}

// run does the job, unless an argument was refused.
func (c *call) run(ctx context.Context) error {
	if c.refusal != nil {
		return c.refusal
	}
	if ctx == nil {
		return errNilContext()
	}
	hasCallbacks := c.progress != nil || c.filter != nil || c.onError != nil
	var stop *token
	if hasCallbacks || ctx.Done() != nil {
		stop = newToken(ctx)
		defer stop.free()
		c.c.copy_options.cancel, c.c.merge_options.cancel, c.c.tree_options.cancel = stop.c, stop.c, stop.c
	}
	if !hasCallbacks {
		C.hcgo_run(c.c)
	} else if err := c.relay(ctx, stop); err != nil {
		return err
	}
	if c.c.error == nil {
		return nil
	}
	err := takeError(c.c.error)
	if err.Kind == KindCancelled && ctx.Err() != nil {
		return err.because(ctx.Err())
	}
	return err
}

// relay runs the job on its own thread, and its callbacks here.
func (c *call) relay(ctx context.Context, stop *token) error {
	failure := C.hcgo_start(c.c, flag(c.progress != nil), flag(c.filter != nil), flag(c.onError != nil))
	if failure != 0 {
		errno := syscall.Errno(failure)
		message := "cannot start the thread that a job with callbacks needs: " + errno.Error()
		return &Error{Kind: KindIO, Errno: errno, Operation: "check", Message: message}
	}
	defer func() {
		if c.c.event == C.EVENT_FINISHED {
			return
		}
		// A callback did not return. To both questions, 0 is the answer that copies no more.
		stop.trip()
		for c.c.event != C.EVENT_FINISHED {
			C.hcgo_answer(c.c, 0)
		}
		C.holecopy_error_free(c.c.error)
	}()
	for c.c.event != C.EVENT_FINISHED {
		answer := c.callBack()
		// A callback that ends the context need not wait for the goroutine that watches it.
		if ctx.Err() != nil {
			stop.trip()
		}
		C.hcgo_answer(c.c, answer)
	}
	return nil
}

func (c *call) callBack() C.uint32_t {
	switch c.c.event {
	case C.EVENT_FILTER:
		entry := (*C.holecopy_entry)(c.c.argument)
		return flag(c.filter(Entry{Path: C.GoString(entry.path), Kind: EntryKind(entry.kind)}))
	case C.EVENT_ERROR:
		return C.uint32_t(c.onError(goError((*C.holecopy_error)(c.c.argument))))
	default:
		p := (*C.holecopy_progress)(c.c.argument)
		c.progress(Progress{
			Phase:    Phase(p.phase),
			Done:     int64(p.done),
			Total:    int64(p.total),
			HasTotal: p.has_total != 0,
			Files:    int64(p.files),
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
