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
	output   func([]byte) bool // takes the next part of a map; false stops the job
}

func newCall(ctx context.Context, job C.hcgo_job) *call {
	c := &call{arguments: arguments{ctx: ctx}}
	c.c = &allocate[C.hcgo_call](&c.arguments, 1)[0]
	c.c.job = job
	return c
}

// run does the job, unless an argument was refused.
func (c *call) run() error {
	ctx := c.ctx
	if c.refusal != nil {
		return c.refusal
	}
	if ctx == nil {
		return errNilContext()
	}
	hasCallbacks := c.progress != nil || c.filter != nil || c.onError != nil || c.output != nil
	var stop *token
	if hasCallbacks || ctx.Done() != nil {
		stop = newToken(ctx)
		defer stop.free()
		c.c.copy_options.cancel, c.c.merge_options.cancel, c.c.tree_options.cancel = stop.c, stop.c, stop.c
		c.c.map_options.cancel = stop.c
	}
	if !hasCallbacks {
		C.hcgo_run(c.c)
	} else if err := c.relay(stop); err != nil {
		return err
	}
	if c.c.error == nil {
		return nil
	}
	return jobError(ctx, c.c.error)
}

// jobError is as takeError, and adds the context's error to that of a cancelled job.
func jobError(ctx context.Context, failure *C.holecopy_error) error {
	err := takeError(failure)
	if err.Kind == KindCancelled && ctx.Err() != nil {
		return err.because(ctx.Err())
	}
	return err
}

// relay runs the job on its own thread, and its callbacks here.
func (c *call) relay(stop *token) error {
	C.hcgo_start(c.c, flag(c.progress != nil), flag(c.filter != nil), flag(c.onError != nil))
	defer func() {
		if c.c.event == C.EVENT_FINISHED {
			return
		}
		// A callback did not return. To every question, 0 is the answer that copies no more.
		stop.trip()
		for c.c.event != C.EVENT_FINISHED {
			C.hcgo_answer(c.c, 0)
		}
		C.holecopy_error_free(c.c.error)
	}()
	for c.c.event != C.EVENT_FINISHED {
		answer := c.callBack()
		// A callback that ends the context need not wait for the goroutine that watches it.
		if c.ctx.Err() != nil || c.c.event == C.EVENT_OUTPUT && answer == 0 {
			stop.trip()
		}
		C.hcgo_answer(c.c, answer)
	}
	if errno := syscall.Errno(c.c.failure); errno != 0 {
		message := "cannot make the thread or pipe that brings a job's callbacks to Go: " + errno.Error()
		return &Error{Kind: KindIO, Errno: errno, Operation: "check", Message: message}
	}
	return nil
}

func (c *call) callBack() C.uint32_t {
	switch c.c.event {
	case C.EVENT_FILTER:
		entry := (*C.holecopy_entry)(c.c.argument)
		return flag(c.filter(Entry{Path: C.GoString(entry.path), Kind: EntryKind(entry.kind)}))
	case C.EVENT_OUTPUT:
		return flag(c.output(C.GoBytes(c.c.argument, C.int(c.c.count))))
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
