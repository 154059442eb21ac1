package holecopy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
)

// How often a job's pipes are looked at. A wait in Go's poller would see Close and deadlines at
// once, but nothing could end that wait when the job ends.
const pipeInterval = 10 * time.Millisecond

// pipes makes Close and deadlines stop a job on an *os.File that is a pipe, a socket or a terminal.
// The job uses the descriptor itself, and so would know of neither.
type pipes struct {
	all   []pipe
	lock  sync.Mutex
	cause error // why the job was stopped; the lock guards it
}

type pipe struct {
	name     string
	raw      syscall.RawConn // of the caller's file
	isOutput bool
	// The job works on this. Close waits for all users of the caller's file, so it would never
	// return in a callback of a job that used that.
	duplicate *os.File
}

// add gives the file that the job should use in place of the caller's.
func (p *pipes) add(file *os.File, isOutput bool) (*os.File, error) {
	info, err := file.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice) == 0 {
		// A file that is closed is refused when the job takes it.
		return file, nil
	}
	it := pipe{name: file.Name(), isOutput: isOutput}
	if it.raw, err = file.SyscallConn(); err == nil {
		err = it.check()
	}
	if err != nil {
		return file, cancelled("check", "the job was cancelled", err)
	}
	err = holdOpen("stream", file, func(fd uintptr) error {
		second, _, errno := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_DUPFD_CLOEXEC, 3)
		if errno != 0 {
			message := "cannot duplicate the stream's descriptor: " + errno.Error()
			return &Error{Kind: KindIO, Errno: errno, Operation: "check", Message: message}
		}
		it.duplicate = os.NewFile(second, it.name)
		return nil
	})
	if err != nil {
		return file, err
	}
	p.all = append(p.all, it)
	return it.duplicate, nil
}

// check gives the error with which a Read or a Write of the caller's file would fail at once.
func (it pipe) check() error {
	op, try := "read", it.raw.Read
	if it.isOutput {
		op, try = "write", it.raw.Write
	}
	if err := try(func(uintptr) bool { return true }); errors.Is(err, os.ErrDeadlineExceeded) {
		return &fs.PathError{Op: op, Path: it.name, Err: err}
	} else if err != nil && it.raw.Control(func(uintptr) {}) != nil {
		return &fs.PathError{Op: op, Path: it.name, Err: fs.ErrClosed}
	}
	return nil
}

// watch calls stop if a file is closed or passes its deadline, until release is called.
func (p *pipes) watch(stop func()) (release func()) {
	if len(p.all) == 0 {
		return func() {}
	}
	released := make(chan struct{})
	for _, it := range p.all {
		go p.watchOne(it, stop, released)
	}
	return func() { close(released) }
}

func (p *pipes) watchOne(it pipe, stop func(), released <-chan struct{}) {
	poll := func(uintptr) {
		ticker := time.NewTicker(pipeInterval)
		defer ticker.Stop()
		for {
			if err := it.check(); err != nil {
				p.lock.Lock()
				p.cause = err
				p.lock.Unlock()
				stop()
				return
			}
			select {
			case <-ticker.C:
			case <-released:
				return
			}
		}
	}
	// While the file is held, its Close waits. So a caller who goes on to close the other end has
	// stopped the job before that could take the end of the stream for a whole one.
	if it.raw.Control(poll) != nil {
		poll(0)
	}
}

// whyStopped gives the context's error, or else that for which watch has stopped the job, or nil.
func (p *pipes) whyStopped(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.cause
}

func (p *pipes) close() {
	for _, it := range p.all {
		it.duplicate.Close()
	}
}
