//go:build !cgo

package holecopy

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"holecopy/internal/printable"
)

// A helper is the process that runs one job. cli/src/helper describes the messages.
type helper struct {
	path     string
	pid      int                 // 0 once it has been waited for
	status   *syscall.WaitStatus // nil until then, and if other code has reaped it
	socket   *os.File
	sending  sync.Mutex // held for a whole message
	incoming *bufio.Reader
}

// A message is its kind, and then names and values in turn.
type message [][]byte

func (m message) kind() string {
	return string(m[0])
}

// messageOf takes bytes as they are, and prints all else.
func messageOf(fields ...any) (m message) {
	for _, field := range fields {
		bytes, isBytes := field.([]byte)
		if !isBytes {
			bytes = fmt.Append(nil, field)
		}
		m = append(m, bytes)
	}
	return m
}

// value is empty if the message has none of this name.
func (m message) value(name string) []byte {
	for i := 1; i < len(m); i += 2 {
		if string(m[i]) == name {
			return m[i+1]
		}
	}
	return nil
}

func (m message) number(name string) int64 {
	number, _ := strconv.ParseInt(string(m.value(name)), 10, 64)
	return number
}

// failure gives the error of a message that says "failed".
func (m message) failure(ranged *fetcher) *Error {
	return ranged.explain(decoded[Error](m), int(m.number("code")))
}

// No message from the helper has more fields than this, or a longer one.
const largestField = 1 << 30

func unavailable(format string, values ...any) *Error {
	text := "without cgo, holecopy needs its command in version " + commandVersion + ", but " +
		printable.Text(fmt.Sprintf(format, values...)) + "; install it in PATH, or name it with UseCommand"
	return &Error{Kind: KindUnsupported, Errno: syscall.ENOSYS, Operation: "check", Message: text}
}

// startHelper gives the process these descriptors, from number firstPassed on. It is started from
// the calling thread, and so has that thread's namespaces.
func startHelper(descriptors []uintptr) (*helper, error) {
	path, _ := chosenCommand.Load().(string)
	if path == "" {
		path = "holecopy"
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return nil, unavailable("it was not found (%v)", err)
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, cannotStart(path, err)
	}
	defer syscall.Close(ends[1])
	// Then Go's poller waits for it, and no thread does.
	_ = syscall.SetNonblock(ends[0], true)
	socket, theirs := os.NewFile(uintptr(ends[0]), "holecopy"), uintptr(ends[1])
	files := []uintptr{theirs, theirs, theirs}
	for len(descriptors) > 0 && len(files) < firstPassed {
		files = append(files, closed)
	}
	pid, err := syscall.ForkExec(path, []string{path, "--helper=" + commandVersion}, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: append(files, descriptors...),
		// What Ctrl-C means is for the caller to decide.
		Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		socket.Close()
		return nil, cannotStart(path, err)
	}
	return &helper{path: path, pid: pid, socket: socket, incoming: bufio.NewReader(socket)}, nil
}

// The numbers from 3 up to firstPassed stay free. Until the helper has raised its limit on
// descriptors, it may have no others with which to load its libraries.
const firstPassed = 8

// To ForkExec, this is a number that the child does not have open.
const closed = ^uintptr(0)

// cannotStart tells a lack of resources, which may pass, from a program that cannot be run.
func cannotStart(path string, err error) error {
	switch err {
	case syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN:
		text := fmt.Sprintf("cannot start %q: %v", path, err)
		return &Error{Kind: KindIO, Errno: err.(syscall.Errno), Operation: "check", Message: text}
	}
	return unavailable("%q cannot be started (%v)", path, err)
}

// send ignores errors. If the helper has gone, receive says why.
func (h *helper) send(m message) {
	h.sending.Lock()
	defer h.sending.Unlock()
	out := bufio.NewWriter(h.socket)
	out.Write(binary.LittleEndian.AppendUint64([]byte{0}, uint64(len(m))))
	for _, field := range m {
		out.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(field))))
		out.Write(field)
	}
	out.Flush()
}

// fetch starts the read that a message asks for, which then sends its own answer.
func (h *helper) fetch(ranged *fetcher, m message) {
	ranged.start(int(m.number("key")), m.number("offset"), int(m.number("length")), func(bytes []byte, code int) {
		if code == 0 {
			h.send(messageOf("fetched", "id", m.value("id"), "value", bytes))
		} else {
			h.send(messageOf("fetched", "id", m.value("id"), "code", code))
		}
	})
}

func (h *helper) size() (size uint64, ok bool) {
	err := binary.Read(h.incoming, binary.LittleEndian, &size)
	return size, err == nil && size <= largestField
}

// receive gives the next message. After an error, the helper has ended.
func (h *helper) receive() (message, *Error) {
	if start, _ := h.incoming.Peek(1); len(start) == 0 || start[0] != 0 {
		line, _ := h.incoming.ReadSlice('\n')
		return nil, h.lost(strings.TrimSpace(string(line)))
	}
	h.incoming.Discard(1)
	count, ok := h.size()
	var m message
	for ok && uint64(len(m)) < count {
		var length uint64
		if length, ok = h.size(); ok {
			m = append(m, make([]byte, length))
			_, err := io.ReadFull(h.incoming, m[len(m)-1])
			ok = err == nil
		}
	}
	if !ok || count%2 == 0 {
		return nil, h.lost("")
	}
	return m, nil
}

// lost explains a helper that has ended without a result, or has said something else.
func (h *helper) lost(said string) *Error {
	// Only a child that still runs is killed. To Kill, 0 means the caller's whole process group,
	// and the number of a child that the program has reaped may be another process's by now.
	if h.reap(syscall.WNOHANG); h.pid != 0 {
		_ = syscall.Kill(h.pid, syscall.SIGKILL)
	}
	h.wait()
	var how string
	switch status := h.status; {
	case said != "" && (status == nil || status.Signal() != syscall.SIGABRT):
		return unavailable("%q says: %.200q", h.path, said)
	case status == nil:
		how = "another part of this program has taken its exit status"
	case status.Signaled():
		how = "signal: " + status.Signal().String()
	case status.ExitStatus() == 0:
		return unavailable("%q gives no answer", h.path)
	default:
		how = fmt.Sprint("exit status ", status.ExitStatus())
	}
	text := strings.TrimSpace(fmt.Sprintf("the helper %q ended before its job did (%s) %.200s", h.path, how, printable.Text(said)))
	return &Error{Kind: KindIO, Errno: syscall.EIO, Operation: "check", Message: text}
}

// stop cancels the job. Any goroutine may call it, at any time.
func (h *helper) stop() {
	h.shutDown(syscall.SHUT_WR)
}

func (h *helper) shutDown(how int) {
	if raw, err := h.socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), how) })
	}
}

// stopWith cancels the job when the context ends, until the function that it gives is called.
func (h *helper) stopWith(ctx context.Context) (release func()) {
	ended, released := ctx.Done(), make(chan struct{})
	if ended != nil {
		go func() {
			select {
			case <-ended:
				h.stop()
			case <-released:
			}
		}()
	}
	return func() { close(released) }
}

// wait cancels any job that still runs, and returns once that has cleaned up.
func (h *helper) wait() {
	// Closing is not enough: a child that another goroutine has just forked shares the socket.
	h.shutDown(syscall.SHUT_RDWR)
	h.socket.Close()
	h.reap(0)
}

// reap takes the status of a helper that has ended. The options are those of wait4.
func (h *helper) reap(options int) {
	for h.pid != 0 {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(h.pid, &status, options, nil); {
		case err == syscall.EINTR:
		case err != nil:
			h.pid = 0
		case pid == 0:
			return
		default:
			h.pid, h.status = 0, &status
		}
	}
}
