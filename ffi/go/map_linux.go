package holecopy

// #include <holecopy.h>
import "C"

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// writeMap has the library write into a pipe, which the calling goroutine empties into output.
func writeMap(ctx context.Context, path string, output io.Writer, options *MapOptions) (MapSummary, error) {
	var a arguments
	defer a.free()
	cPath := a.text("path", path)
	if a.refusal != nil {
		return MapSummary{}, a.refusal
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return MapSummary{}, outputFailed(path, err)
	}
	defer reader.Close()
	stop := newToken(ctx)
	defer stop.free()

	summary := C.holecopy_map_summary{size: C.sizeof_holecopy_map_summary}
	var failure *Error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer writer.Close()
		cOptions := C.holecopy_map_options{size: C.sizeof_holecopy_map_options, allow_inexact: flag(options.AllowInexact), cancel: stop.c}
		var cError *C.holecopy_error
		// Fd makes the pipe block.
		if C.holecopy_write_map(cPath, C.int(writer.Fd()), &cOptions, &summary, &cError) != 0 {
			failure = takeError(cError)
		}
	}()
	func() {
		// Even if output fails or panics, the job must end before its arguments are freed.
		defer func() {
			stop.trip()
			io.Copy(io.Discard, reader)
			<-ended
		}()
		_, err = io.Copy(output, reader)
	}()

	switch {
	case err != nil:
		return MapSummary{}, outputFailed(path, err)
	case failure == nil:
		return MapSummary{Accuracy(summary.accuracy), int64(summary.runs)}, nil
	case failure.Kind == KindCancelled && ctx.Err() != nil:
		return MapSummary{}, failure.because(ctx.Err())
	}
	return MapSummary{}, failure
}

func outputFailed(path string, cause error) error {
	err := Error{Kind: KindIO, Errno: syscall.EIO, Operation: "write_map", Path: path, Message: "cannot write the map"}
	if errors.As(cause, &err.Errno) && (err.Errno == syscall.ENOSPC || err.Errno == syscall.EDQUOT) {
		err.Kind = KindNoSpace
	}
	return err.because(cause)
}
