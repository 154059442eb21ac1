//go:build linux

package holecopy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	. "holecopy/internal/fixture"
)

func TestASavedMapStandsInForLostHoles(t *testing.T) {
	dir, saved := New(t), new(bytes.Buffer)
	filled := dir.Put("filled", strings.ReplaceAll(sparse, ".", "0"))
	var failure *Error
	_, err := WriteMap(background, filled, saved, nil)
	Equal(t, errors.As(err, &failure) && failure.Kind == KindInexactMap && saved.Len() == 0, true)
	report, err := WriteMap(background, filled, io.Discard, &MapOptions{AllowInexact: true})
	Must(t, err)
	Equal(t, report, MapReport{AccuracyApproximate, 1, report.Elapsed})

	report, err = WriteMap(background, dir.Put("diff", sparse), saved, nil)
	Must(t, err)
	Equal(t, report, MapReport{AccuracyExact, 2, report.Elapsed})
	Must(t, os.WriteFile(dir.Path("map"), saved.Bytes(), 0o644))
	_, err = MergeInPlace(background, dir.Put("base", dense), []Diff{{Path: filled, MapFile: dir.Path("map")}}, nil)
	Must(t, err)
	dir.Holds("base", merged)
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(text []byte) (int, error) { return write(text) }

func TestAMapStopsWithItsWriterOrItsContext(t *testing.T) {
	// This map is several times what a pipe holds.
	diff := New(t).Put("diff", strings.Repeat("a.", 2000))
	full, failure := syscall.ENOSPC, new(Error)
	_, err := WriteMap(background, diff, writerFunc(func([]byte) (int, error) { return 0, full }), nil)
	Equal(t, errors.Is(err, full) && errors.As(err, &failure) && failure.Kind == KindNoSpace, true)

	func() {
		defer func() { Equal(t, recover() == full, true) }()
		WriteMap(background, diff, writerFunc(func([]byte) (int, error) { panic(full) }), nil)
	}()

	_, err = WriteMap(background, diff, writerFunc(func([]byte) (int, error) { return 1, nil }), nil)
	Equal(t, errors.Is(err, io.ErrShortWrite), true)

	ctx, cancel := context.WithCancel(background)
	cancel()
	_, err = WriteMap(ctx, diff, io.Discard, nil)
	Equal(t, errors.Is(err, context.Canceled), true)
	_, err = RangesFromBitmap(ctx, nil, Page, false)
	Equal(t, errors.Is(err, context.Canceled), true)
}
