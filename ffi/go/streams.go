package holecopy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

// streamErrno is what the job is told of a stream's error. It must not make the job try again.
func streamErrno(err error) (errno syscall.Errno) {
	if !errors.As(err, &errno) || errno == syscall.EINTR || errno == 0 {
		return syscall.EIO
	}
	return errno
}

// streamFailure adds to a job's error that of its stream. A stream that the context has interrupted
// has not failed: the job was cancelled.
func streamFailure(ctx context.Context, err *Error, cause error) *Error {
	if ctx.Err() != nil && errors.Is(cause, os.ErrDeadlineExceeded) {
		return cancelled(err.Operation, "the job was cancelled", ctx.Err())
	}
	return err.because(cause)
}

// interruptWith ends a stream's wait when the context ends, by a deadline in the past. Once release
// has returned, it sets none.
func interruptWith(ctx context.Context, setDeadline func(time.Time) error) (release func()) {
	released := make(chan struct{})
	go func() {
		select {
		case <-ctx.Done():
			_ = setDeadline(time.Unix(1, 0))
			<-released
		case <-released:
		}
	}()
	return func() { released <- struct{}{} }
}

func writeAll(ctx context.Context, writer io.Writer, part []byte) error {
	if it, ok := writer.(interface{ SetWriteDeadline(time.Time) error }); ok && ctx.Done() != nil {
		defer interruptWith(ctx, it.SetWriteDeadline)()
	}
	count, err := writer.Write(part)
	if err == nil && count != len(part) {
		return fmt.Errorf("%w: its Write returned the count %d for %d bytes, and no error", io.ErrShortWrite, count, len(part))
	}
	return err
}

// readSome gives no bytes only at the end, or with an error.
func readSome(ctx context.Context, reader io.Reader, buffer []byte) ([]byte, error) {
	if it, ok := reader.(interface{ SetReadDeadline(time.Time) error }); ok && ctx.Done() != nil {
		defer interruptWith(ctx, it.SetReadDeadline)()
	}
	for tries := 0; tries < 100; tries++ {
		count, err := reader.Read(buffer)
		if (err == nil || err == io.EOF) && (count < 0 || count > len(buffer)) {
			return nil, fmt.Errorf("its Read returned the count %d for a buffer of %d bytes", count, len(buffer))
		} else if err == io.EOF || err == nil && count > 0 {
			return buffer[:count], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, io.ErrNoProgress
}
