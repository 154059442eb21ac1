//go:build !cgo || !linux

package holecopy

import (
	"context"
	"os"
	"runtime"
	"syscall"
)

func unsupported() error {
	why := "in a program built without cgo (CGO_ENABLED=0)"
	if runtime.GOOS != "linux" {
		why = "on " + runtime.GOOS + ": it needs Linux"
	}
	message := "holecopy is unsupported " + why
	return &Error{Kind: KindUnsupported, Errno: syscall.ENOSYS, Operation: "check", Message: message}
}

func run(context.Context, job, any, any, ...any) error {
	return unsupported()
}

func rangesFromBitmap(context.Context, []byte, int64, bool) ([]Range, error) {
	return nil, unsupported()
}

func (*ExtentStream) openPath(string, *Extent) error { return unsupported() }

func (*ExtentStream) openFile(*os.File, *Extent) error { return unsupported() }

func version() string { return "" }
