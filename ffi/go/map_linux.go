package holecopy

// #include "call_linux.h"
import "C"

import (
	"bytes"
	"context"
	"errors"
	"io"
	"syscall"
)

func writeMap(ctx context.Context, path string, output io.Writer, options *MapOptions) (MapSummary, error) {
	c := newCall(ctx, C.JOB_WRITE_MAP)
	defer c.free()
	c.c.source = c.text("path", path)
	c.c.map_options, c.progress = c.mapOptions(options), options.Progress
	var failure error
	c.output = func(part []byte) bool {
		if failure == nil {
			_, failure = bytes.NewReader(part).WriteTo(output)
		}
		return failure == nil
	}
	summary := &c.c.map_summary
	summary.size = C.sizeof_holecopy_map_summary
	err := c.run()
	if failure != nil {
		return MapSummary{}, outputFailed(path, failure)
	}
	return MapSummary{Accuracy(summary.accuracy), int64(summary.runs)}, err
}

func outputFailed(path string, cause error) error {
	err := Error{Kind: KindIO, Errno: syscall.EIO, Operation: "write_map", Path: path, Message: "cannot write the map"}
	if errors.As(cause, &err.Errno) && (err.Errno == syscall.ENOSPC || err.Errno == syscall.EDQUOT) {
		err.Kind = KindNoSpace
	}
	return err.because(cause)
}
