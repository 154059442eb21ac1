//go:build linux

package holecopy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	. "holecopy/internal/fixture"
)

const otherGuest = "oooooooooooooooo"

type readAtFunc func([]byte, int64) (int, error)

func (f readAtFunc) ReadAt(part []byte, offset int64) (int, error) { return f(part, offset) }

// A store holds one object. Its answer, if it has one, takes the place of the object's own.
type store struct {
	object  []byte
	answer  atomic.Pointer[readAtFunc]
	running atomic.Int32
}

func storeOf(t *testing.T, path string) *store {
	object, err := os.ReadFile(path)
	Must(t, err)
	return &store{object: object}
}

func packed(t *testing.T, members ...Member) *store {
	var archive bytes.Buffer
	Must(t, only(Pack(background, members, &archive, nil)))
	return &store{object: archive.Bytes()}
}

func (s *store) ranged() Ranged { return Ranged{s, int64(len(s.object))} }

func (s *store) answers(answer readAtFunc) { s.answer.Store(&answer) }

// read gives io.EOF with the last bytes, as an io.ReaderAt may.
func (s *store) read(part []byte, offset int64) (int, error) {
	count := copy(part, s.object[offset:])
	if int(offset)+count == len(s.object) {
		return count, io.EOF
	}
	return count, nil
}

func (s *store) ReadAt(part []byte, offset int64) (int, error) {
	s.running.Add(1)
	defer s.running.Add(-1)
	if answer := s.answer.Load(); answer != nil {
		return (*answer)(part, offset)
	}
	return s.read(part, offset)
}

func TestASealedDiffKnowsEachKindOfParent(t *testing.T) {
	dir, _, base := furnished(t)
	other, archive := dir.Put("other", otherGuest), packed(t, Member{Kind: MemberImage, Path: base})
	for i, parent := range []Input{
		base, dir.Open("base", os.O_RDONLY), storeOf(t, base).ranged(), Archive{archive.ranged(), "base"},
	} {
		diff, output := Diff{Path: dir.Put("diff", sparse)}, fmt.Sprint("new", i)
		report, err := Seal(background, diff, &SealOptions{Parent: parent, Requests: 2})
		Must(t, err)
		Equal(t, report.Runs == 2 && report.Length == 16*Page && report.CheckPages > 0 && !report.LeftAlone, true)
		report, err = Seal(background, Diff{File: dir.Open("diff", os.O_RDWR)}, nil)
		Equal(t, err == nil && report.LeftAlone, true)

		_, err = Merge(background, other, []Diff{diff}, dir.Path(output), nil)
		fails(t, err, KindWrongBase, err, "diff")
		Must(t, only(Merge(background, parent, []Diff{{Input: storeOf(t, diff.Path).ranged()}}, dir.Path(output), nil)))
		dir.Holds(output, merged)
	}
}

func TestArchivesAreMergedAndFoldedByRanges(t *testing.T) {
	dir, source, base := furnished(t)
	all := packed(t,
		Member{Kind: MemberImage, Path: base},
		Member{Kind: MemberImage, Path: dir.Put("other", otherGuest)},
		Member{Kind: MemberDiff, Path: source, Parent: base})
	newer := packed(t, Member{Kind: MemberDiff, Path: dir.Put("newer", "..c............."), Parent: Archive{Source: all.ranged()}})
	diffs := []Diff{{Input: Archive{Source: all.ranged()}}, {Input: Archive{Source: newer.ranged()}}}
	Must(t, only(Merge(background, Archive{all.ranged(), "base"}, diffs, dir.Path("new"), &MergeOptions{Progress: func(Progress) {}})))
	dir.Holds("new", "bacbbbbb0bbbbbbb")
	Must(t, only(Merge(background, Archive{bytes.NewReader(all.object), "other"}, nil, dir.Path("alone"), nil)))
	dir.Holds("alone", otherGuest)

	for _, err := range []error{
		only(Merge(background, Archive{all.ranged(), "other"}, diffs, dir.Path("no"), nil)),
		only(Merge(background, base, diffs[1:], dir.Path("no"), nil)),
	} {
		fails(t, err, KindWrongBase, err, "")
	}
	Must(t, only(Fold(background, diffs, dir.Path("folded"), nil)))
	Must(t, only(MergeInPlace(background, base, []Diff{{Path: dir.Path("folded")}}, nil)))
	dir.Holds("base", "bacbbbbb0bbbbbbb")
}

func TestWhatGoesWrongInAReadAtFailsTheJob(t *testing.T) {
	dir, source, base := furnished(t)
	archive := packed(t, Member{Kind: MemberDiff, Path: source})
	denied := &fs.PathError{Op: "get", Path: "key", Err: syscall.EACCES}
	merge := func(answer readAtFunc) error {
		archive.answers(answer)
		return only(Merge(background, base, []Diff{{Input: Archive{Source: archive.ranged()}}}, dir.Path("new"), nil))
	}
	err := merge(func([]byte, int64) (int, error) { return 0, denied })
	var found *fs.PathError
	Equal(t, fails(t, err, KindIO, denied, "get key").Errno, syscall.EACCES)
	Equal(t, errors.As(err, &found) && found == denied, true)

	err = merge(func(part []byte, _ int64) (int, error) { return len(part) - 1, io.EOF })
	fails(t, err, KindIO, io.ErrUnexpectedEOF, "its ReadAt gave")
	Equal(t, errors.Is(err, io.EOF), false)
	fails(t, merge(func(part []byte, _ int64) (int, error) { return len(part) + 1, nil }), KindIO, syscall.EIO, "its ReadAt gave")
	fails(t, merge(func([]byte, int64) (int, error) { panic("no token") }), KindIO, syscall.EIO, "panicked: no token")
	fails(t, merge(func([]byte, int64) (int, error) { runtime.Goexit(); return 0, nil }), KindIO, syscall.EIO, "Goexit")
	dir.Lists("", "base source")
}

func TestNoReadAtOutlivesACancelledJob(t *testing.T) {
	dir, source, base := furnished(t)
	archive := packed(t, Member{Kind: MemberDiff, Path: source})
	ctx, cancel := context.WithCancel(background)
	archive.answers(func(part []byte, offset int64) (int, error) {
		cancel()
		linger()
		return archive.read(part, offset)
	})
	_, err := Merge(ctx, base, []Diff{{Input: Archive{Source: archive.ranged()}}}, dir.Path("new"), nil)
	Equal(t, archive.running.Load(), 0)
	fails(t, err, KindCancelled, context.Canceled, "")
	dir.Lists("", "base source")
}

func TestMembersMayBeBytesBothWays(t *testing.T) {
	dir, _, base := furnished(t)
	archive := packed(t,
		Member{Kind: MemberImage, Name: "vm/state", Bytes: []byte("pau\x00sed")},
		Member{Kind: MemberImage, Name: "empty", Bytes: []byte{}},
		Member{Kind: MemberImage, Name: "disks/root", Path: base})
	got := map[string]string{}
	Must(t, only(Unpack(background, bytes.NewReader(archive.object), dir.Path("."), &UnpackOptions{
		InMemory: []string{"vm/state", "empty"},
		OnBytes:  func(name string, bytes []byte) { got[name] = string(bytes) },
	})))
	Equal(t, fmt.Sprintf("%q", got), `map["empty":"" "vm/state":"pau\x00sed"]`)
	dir.Lists("", "base disks source")
	dir.Holds("disks/root", dense)
}

func TestBadInputsAreNamed(t *testing.T) {
	dir, source, base := furnished(t)
	merge := func(base Input, diff Diff) error {
		return only(Merge(background, base, []Diff{diff}, dir.Path("new"), nil))
	}
	pack := func(member Member) error { return only(Pack(background, []Member{member}, io.Discard, nil)) }
	for text, err := range map[string]error{
		"not *strings.Reader":   merge(strings.NewReader(""), Diff{Path: source}),
		"not <nil>":             merge(nil, Diff{Path: source}),
		"Source of base":        merge(Archive{Source: Archive{}}, Diff{Path: source}),
		"no ReaderAt":           merge(base, Diff{Input: Ranged{Size: 1}}),
		"negative Size":         merge(Ranged{new(store), -1}, Diff{Path: source}),
		"more than one":         merge(base, Diff{Path: source, Input: source}),
		"takes an Archive":      merge(base, Diff{Input: source, IsArchive: true}),
		"in an archive":         merge(base, Diff{Path: source, Member: "mem"}),
		"Parent must be":        only(Seal(background, Diff{Path: source}, &SealOptions{Parent: 3})),
		"Requests":              only(Seal(background, Diff{Path: source}, &SealOptions{Requests: -1})),
		"need a Name":           pack(Member{Kind: MemberImage, Bytes: []byte{1}}),
		"go with no Path":       pack(Member{Kind: MemberImage, Name: "a", Bytes: []byte{1}, Path: base}),
		"only a diff has a par": pack(Member{Kind: MemberImage, Path: base, Parent: base}),
	} {
		fails(t, err, KindInvalidArgument, syscall.EINVAL, text)
	}
	dir.Lists("", "base source")
	dir.Holds("source", sparse)
}
