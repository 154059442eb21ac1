//go:build !linux

package holecopy

import (
	"context"
	"runtime"
	"syscall"
)

func unsupported() error {
	message := "holecopy is unsupported on " + runtime.GOOS + ": it needs Linux"
	return &Error{Kind: KindUnsupported, Errno: syscall.ENOSYS, Operation: "check", Message: message}
}

func run(context.Context, job, any, any, ...any) error {
	return unsupported()
}

func rangesFromBitmap(context.Context, []byte, int64, bool) ([]Range, error) {
	return nil, unsupported()
}

func rangesFromSlots(context.Context, []MemorySlot, int64) ([]Range, error) {
	return nil, unsupported()
}

func (*ExtentStream) open(File, *Extent, *ExtentsOptions) error { return unsupported() }

func openSource(context.Context, *ImageOptions, ...any) (imageSource, int64, error) {
	return nil, 0, unsupported()
}

func available() error { return unsupported() }

func version() string { return "" }
