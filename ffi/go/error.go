package holecopy

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"holecopy/internal/printable"
)

// An Error says why a call failed.
//
// errors.Is matches it with its Errno, and so with fs.ErrNotExist, fs.ErrExist and
// fs.ErrPermission. A cancelled job's also matches its context's error.
type Error struct {
	Kind      ErrorKind
	Errno     syscall.Errno // of the system call that failed, or the nearest one; never 0
	Operation string        // the stable name of the step, such as "open" or "set_xattr"
	Path      string        // the file it failed on; bad options and open files have none
	Entry     string        // in a tree, the path below both roots; empty for the roots
	Xattr     string        // the extended attribute that could not be read or set
	Message   string        // one line with all of this and any way out, file names escaped

	cause error
}

func (e *Error) Error() string {
	return e.Message
}

// Unwrap gives the Errno.
func (e *Error) Unwrap() error {
	return e.Errno
}

// Is matches the Go error behind this one: the context's, a writer's, or fs.ErrClosed.
func (e *Error) Is(target error) bool {
	return e.cause != nil && errors.Is(e.cause, target)
}

// As finds the Go error behind this one, such as a reader's.
func (e *Error) As(target any) bool {
	return e.cause != nil && errors.As(e.cause, target)
}

// because adds the Go error behind this one.
func (e *Error) because(cause error) *Error {
	e.cause = cause
	e.Message += ": " + printable.Text(cause.Error())
	return e
}

func invalid(format string, values ...any) *Error {
	message := fmt.Sprintf(format, values...)
	return &Error{Kind: KindInvalidArgument, Errno: syscall.EINVAL, Operation: "check", Message: message}
}

func errNilContext() error {
	return invalid("the context must not be nil")
}

// checkContext fails if the context is nil or has ended. The message is that of the second case.
func checkContext(ctx context.Context, message string) error {
	if ctx == nil {
		return errNilContext()
	}
	if ctx.Err() == nil {
		return nil
	}
	return cancelled("map", message, ctx.Err())
}

func cancelled(operation, message string, cause error) *Error {
	err := Error{Kind: KindCancelled, Errno: syscall.ECANCELED, Operation: operation, Message: message}
	return err.because(cause)
}
