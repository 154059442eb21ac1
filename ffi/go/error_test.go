//go:build linux

package holecopy

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	. "holecopy/internal/fixture"
)

// only drops a call's first result.
func only[T any](_ T, err error) error {
	return err
}

// fails wants an *Error of this kind, which matches target and has text in its message.
func fails(t *testing.T, err error, kind ErrorKind, target error, text string) *Error {
	t.Helper()
	var failure *Error
	if !errors.As(err, &failure) {
		t.Fatalf("got %v, want an error of kind %v", err, kind)
	}
	if failure.Kind != kind || !errors.Is(err, target) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %#v, want %v, matching %v, with %q", *failure, kind, target, text)
	}
	return failure
}

func TestAnErrorHasItsOperationAndRawPath(t *testing.T) {
	dir := New(t)
	absent := dir.Path("no\xff\nfile")
	failure := fails(t, only(CopyFile(background, absent, dir.Path("copy"), nil)), KindNotFound, fs.ErrNotExist, `no\xff\x0afile`)
	Equal(t, failure.Path, absent)
	Equal(t, failure.Operation, "open")
	Equal(t, errors.Is(failure, fs.ErrExist), false)
}

func TestBadFilesChangeNothing(t *testing.T) {
	dir, source, base := furnished(t)
	short, pipe, fresh := dir.Put("short", "s"), dir.Path("pipe"), dir.Path("new")
	Must(t, syscall.Mkfifo(pipe, 0o644))

	fails(t, only(CopyFile(background, source, base, nil)), KindExists, fs.ErrExist, base)
	fails(t, only(CopyFile(background, pipe, fresh, nil)), KindWrongType, syscall.EINVAL, pipe)
	fails(t, only(CopyFile(background, dir.Path(""), fresh, nil)), KindWrongType, syscall.EISDIR, dir.Path(""))
	fails(t, only(CopyTree(background, fresh, dir.Path("copy"), nil)), KindNotFound, fs.ErrNotExist, fresh)
	fails(t, only(Extents(background, fresh, nil, nil)), KindNotFound, fs.ErrNotExist, fresh)
	fails(t, only(Merge(background, base, []Diff{{Path: short}}, fresh, nil)), KindLengthMismatch, syscall.EINVAL, short)
	fails(t, only(Merge(background, base, []Diff{{Path: source}}, base, &MergeOptions{Overwrite: true})), KindSameFile, syscall.EINVAL, base)

	dir.Lists("", "base pipe short source")
	dir.Holds("source", sparse)
	dir.Holds("base", dense)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	dir, source, base := furnished(t)
	from, to, fresh := dir.Open("source", os.O_RDONLY), dir.Open("base", os.O_RDWR), dir.Path("new")
	copying := func(options CopyOptions) error { return only(CopyFile(background, source, fresh, &options)) }
	merging := func(diff Diff, options MergeOptions) error {
		return only(MergeInPlace(background, base, []Diff{diff}, &options))
	}
	for text, err := range map[string]error{
		"contradicts":        copying(CopyOptions{Reflink: ReflinkAlways, Sparse: SparseNever}),
		"sparse has the":     copying(CopyOptions{Sparse: 99}),
		"unknown bits":       copying(CopyOptions{Preserve: 256}),
		"Workers":            copying(CopyOptions{Workers: -1}),
		"RateLimit":          copying(CopyOptions{RateLimit: -1}),
		"has_mode":           copying(CopyOptions{Mode: 0o600}),
		"permission bits":    copying(CopyOptions{Mode: fs.ModeDir, HasMode: true}),
		"MinRuns":            merging(Diff{Path: source}, MergeOptions{MinRuns: -1, HasMinRuns: true}),
		"Overwrite":          merging(Diff{Path: source}, MergeOptions{Overwrite: true}),
		"HasRanges":          merging(Diff{Path: source, Ranges: []Range{}}, MergeOptions{}),
		"diffs[0].Path":      merging(Diff{Path: source + "\x00.old"}, MergeOptions{}),
		"destination must n": only(CopyFile(background, source, fresh+"\x00", nil)),
		"XattrExclude":       only(CopyTree(background, source, fresh, &TreeOptions{XattrExclude: []string{"a\x00"}})),
		"context":            only(CopyFile(nil, source, fresh, nil)),
		"source must be":     only(CopyFD(background, nil, to, nil)),
		"the destination":    only(CopyFD(background, from, dir.Open("base", os.O_WRONLY|os.O_APPEND), nil)),
		"index 1":            only(CopyRanges(background, from, to, []Range{{0, 0, 1}, {-1, 1, 0}}, nil)),
		"window":             only(Extents(background, source, &Extent{0, -1}, nil)),
		"file must not":      only(Extents(background, source+"\x00", nil, nil)),
		"pageSize":           only(RangesFromBitmap(background, []byte{1}, -1<<63, false)),
		"PageSize":           only(RangesFromBitmap(background, []byte{1}, 3000, false)),
	} {
		fails(t, err, KindInvalidArgument, syscall.EINVAL, text)
	}
	Must(t, to.Close())
	fails(t, only(CopyFD(background, from, to, nil)), KindInvalidArgument, fs.ErrClosed, "destination")
	dir.Lists("", "base source")
	dir.Holds("base", dense)
}

func TestAFullDiskIsENOSPCAndStillReports(t *testing.T) {
	dir, source, base := furnished(t)
	dir.Mount("small", "tmpfs", "size=16k")
	old := dir.Put("small/old", "o")
	fails(t, only(CopyFile(background, base, old, &CopyOptions{Overwrite: true})), KindNoSpace, syscall.ENOSPC, old)
	report, err := Merge(background, base, []Diff{{Path: source}}, dir.Path("small/new"), nil)
	fails(t, err, KindNoSpace, syscall.ENOSPC, "small/new")
	Equal(t, report.Runs, 2)
	dir.Lists("small", "old")
	dir.Holds("small/old", "o")
}

func TestADiffWithoutAMapIsRefused(t *testing.T) {
	dir, _, base := furnished(t)
	dir.Mount("ram", "ramfs", "")
	diff := dir.Put("ram/diff", sparse)
	fails(t, only(MergeInPlace(background, base, []Diff{{Path: diff}}, nil)), KindInexactMap, syscall.EOPNOTSUPP, diff)
	dir.Holds("base", dense)
	stream, err := Extents(background, diff, nil, nil)
	Must(t, err)
	defer stream.Close()
	Equal(t, stream.Accuracy, AccuracyUnknown)
	Equal(t, strings.Contains(stream.Reason, "ramfs"), true)
}

// The mount exists only for this thread, so this also shows that a job with callbacks runs in the
// caller's namespaces.
func TestOnErrorSkipsOrStops(t *testing.T) {
	dir := New(t)
	dir.Mount("ram", "ramfs", "")
	Must(t, syscall.Setxattr(dir.Put("tree/sub/file", "f"), "trusted.a", []byte("1"), 0))
	var asked *Error
	copyWith := func(action ErrorAction, exclude ...string) (TreeReport, error) {
		return CopyTree(background, dir.Path("tree"), dir.Path("ram/copy"), &TreeOptions{
			Overwrite: true, Preserve: PreserveAll, XattrExclude: exclude,
			OnError: func(err *Error) ErrorAction { asked = err; return action },
		})
	}
	failure := fails(t, only(copyWith(ActionStop)), KindUnsupported, syscall.EOPNOTSUPP, "trusted.a")
	Equal(t, asked.Operation+" "+asked.Entry+" "+asked.Xattr, "set_xattr sub/file trusted.a")
	Equal(t, failure.Message, asked.Message)

	report, err := copyWith(ActionSkip)
	Must(t, err)
	Equal(t, report.MetadataSkipped, 1)
	dir.Holds("ram/copy/sub/file", "f")
	Must(t, only(copyWith(ActionStop, "user.b", "trusted.a")))
}
