//go:build linux

package holecopy

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	. "holecopy/internal/fixture"
)

var longAgo = time.Unix(1, 0)

// connected gives the end to read and the end to write, of a pipe or of a pair of sockets.
func connected(t *testing.T, isSocket bool) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	Must(t, err)
	if isSocket {
		reader.Close()
		writer.Close()
		ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
		Must(t, err)
		reader, writer = os.NewFile(uintptr(ends[0]), "reader"), os.NewFile(uintptr(ends[1]), "writer")
	}
	t.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}

// noise gives a member whose archive is more than any pipe holds.
func noise(t *testing.T) []Member {
	dir := New(t)
	Must(t, only(io.CopyN(dir.Open("noise", os.O_CREATE|os.O_WRONLY), rand.Reader, 4<<20)))
	return []Member{{Kind: MemberImage, Path: dir.Path("noise")}}
}

// patient gives a context that ends a job which would otherwise wait for ever.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(background, 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func TestCloseAndDeadlinesStopAJobOnAPipeOrASocket(t *testing.T) {
	dir, members, ctx := New(t), noise(t), patient(t)
	base := dir.Put("base", "aaaa")
	// Each job is told when to stop by a callback, so it has begun by then.
	for _, job := range []func(reader, writer *os.File, stop func(*os.File)) error{
		func(reader, _ *os.File, stop func(*os.File)) error {
			return only(CopyStream(ctx, reader, dir.Path("new"), &StreamOptions{Progress: func(Progress) { stop(reader) }}))
		},
		func(reader, _ *os.File, stop func(*os.File)) error {
			return only(Unpack(ctx, reader, dir.Path("."), &UnpackOptions{Progress: func(Progress) { stop(reader) }}))
		},
		func(reader, _ *os.File, stop func(*os.File)) error {
			diffs := []Diff{{File: reader, IsArchive: true}}
			return only(Merge(ctx, base, diffs, dir.Path("new"), &MergeOptions{Progress: func(Progress) { stop(reader) }}))
		},
		func(_, writer *os.File, stop func(*os.File)) error {
			return only(Pack(ctx, members, writer, &PackOptions{Progress: func(Progress) { stop(writer) }}))
		},
	} {
		for _, isSocket := range []bool{false, true} {
			reader, writer := connected(t, isSocket)
			fails(t, job(reader, writer, func(it *os.File) { it.SetDeadline(longAgo) }), KindCancelled, os.ErrDeadlineExceeded, "timeout")
			reader, writer = connected(t, isSocket)
			fails(t, job(reader, writer, func(it *os.File) { it.Close() }), KindCancelled, os.ErrClosed, "closed")
			dir.Lists("", "base")
		}
	}
}

func TestCloseFromAnotherGoroutineStopsAJobThatHasNoCallback(t *testing.T) {
	dir := New(t)
	for _, isBlocking := range []bool{false, true} {
		reader, writer := connected(t, false)
		if isBlocking {
			reader.Fd()
		}
		go func() {
			// This is more than the pipe holds, so the job is reading when it returns.
			writer.Write(make([]byte, 4<<20))
			reader.Close()
		}()
		fails(t, only(CopyStream(patient(t), reader, dir.Path("new"), nil)), KindCancelled, os.ErrClosed, "closed")
		dir.Lists("", "")
	}
}

func TestOnlyTheDeadlineOfTheJobsOwnDirectionCounts(t *testing.T) {
	dir := New(t)
	reader, writer := connected(t, true)
	Must(t, only(writer.WriteString("whole")))
	Must(t, writer.Close())
	Must(t, reader.SetDeadline(longAgo))
	fails(t, only(CopyStream(background, reader, dir.Path("new"), nil)), KindCancelled, os.ErrDeadlineExceeded, "read reader")
	Must(t, reader.SetReadDeadline(time.Time{}))
	report, err := CopyStream(background, reader, dir.Path("new"), nil)
	Must(t, err)
	Equal(t, report.Length, 5)
}

func TestAJobKeepsNoEndOfAPipeOpen(t *testing.T) {
	reader, writer := connected(t, false)
	Must(t, only(Pack(background, []Member{{Kind: MemberImage, Path: New(t).Put("disk", "x")}}, writer, nil)))
	Must(t, writer.Close())
	Must(t, only(Unpack(patient(t), reader, "", &UnpackOptions{Verify: true})))
	Must(t, reader.SetReadDeadline(time.Now().Add(20*time.Second)))
	Must(t, only(io.ReadAll(reader)))
}
