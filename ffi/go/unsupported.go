//go:build !cgo || !linux

package holecopy

import (
	"context"
	"io"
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

func copyFile(context.Context, string, string, *CopyOptions) (CopyReport, error) {
	return CopyReport{}, unsupported()
}

func copyFD(context.Context, *os.File, *os.File, *CopyOptions) (CopyReport, error) {
	return CopyReport{}, unsupported()
}

func copyRanges(context.Context, *os.File, *os.File, []Range, *CopyOptions) (CopyReport, error) {
	return CopyReport{}, unsupported()
}

func copyTree(context.Context, string, string, *TreeOptions) (TreeReport, error) {
	return TreeReport{}, unsupported()
}

func merge(context.Context, string, []Diff, *string, *MergeOptions) (MergeReport, error) {
	return MergeReport{}, unsupported()
}

func writeMap(context.Context, string, io.Writer, *MapOptions) (MapSummary, error) {
	return MapSummary{}, unsupported()
}

func rangesFromBitmap(context.Context, []byte, int64, bool) ([]Range, error) {
	return nil, unsupported()
}

func (*ExtentStream) openPath(string, *Extent) error { return unsupported() }

func (*ExtentStream) openFile(*os.File, *Extent) error { return unsupported() }

func version() string { return "" }
