//go:build linux

package holecopy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	. "holecopy/internal/fixture"
)

type streamFunc func([]byte) (int, error)

func (f streamFunc) Write(part []byte) (int, error) { return f(part) }
func (f streamFunc) Read(part []byte) (int, error)  { return f(part) }

func archiveOf(t *testing.T, diff string) []byte {
	var archive bytes.Buffer
	_, err := Pack(background, []Member{{Kind: MemberDiff, Path: diff}}, &archive, nil)
	Must(t, err)
	return archive.Bytes()
}

// streamJobs gives each job that takes a stream, with that one as its stream.
func streamJobs(ctx context.Context, dir Dir, stream io.ReadWriter) []func() error {
	base := dir.Put("base", "aaaa")
	return []func() error{
		func() error { return only(Pack(ctx, []Member{{Kind: MemberImage, Path: base}}, stream, nil)) },
		func() error { return only(Unpack(ctx, stream, dir.Path("."), nil)) },
		func() error { return only(CopyStream(ctx, stream, dir.Path("new"), nil)) },
		func() error { return only(Merge(ctx, base, []Diff{{Reader: stream}}, dir.Path("new"), nil)) },
	}
}

func TestReadersMayGiveTheirBytesInAnyWay(t *testing.T) {
	dir := New(t)
	archive, base := archiveOf(t, dir.Put("diff", ".b0.")), dir.Put("base", "aaaa")
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		diffs := []Diff{{Reader: wrap(bytes.NewReader(archive))}}
		_, err := Merge(background, base, diffs, dir.Path("new"), &MergeOptions{Overwrite: true})
		Must(t, err)
		dir.Holds("new", "ab0a")
	}
}

func TestAReaderThatDoesNotReachItsEndLeavesNoFile(t *testing.T) {
	dir, wrapped := New(t), fmt.Errorf("connection lost: %w", io.EOF)
	for _, it := range []struct {
		count int
		err   error
		text  string
	}{
		{0, io.ErrUnexpectedEOF, "unexpected EOF"},
		{1, io.ErrUnexpectedEOF, "unexpected EOF"},
		{1, syscall.EINTR, "interrupted"},
		{0, wrapped, "connection lost"},
		{0, nil, io.ErrNoProgress.Error()},
		{-1, nil, "the count -1"},
		{-1, io.EOF, "the count -1"},
		{1 << 30, nil, "the count 1073741824"},
		{1 << 30, io.EOF, "the count 1073741824"},
	} {
		isFirst := true
		reader := streamFunc(func(part []byte) (int, error) {
			if isFirst {
				isFirst = false
				return copy(part, "start"), nil
			}
			return it.count, it.err
		})
		err := only(CopyStream(background, reader, dir.Path("new"), nil))
		fails(t, err, KindIO, syscall.EIO, it.text)
		dir.Lists("", "")
	}
}

func TestAWriterThatGivesAWrongCountFailsTheJob(t *testing.T) {
	diff := New(t).Put("diff", ".b0.")
	for _, excess := range []int{-1 << 20, -1, 1} {
		writer := streamFunc(func(part []byte) (int, error) { return len(part) + excess, nil })
		fails(t, only(Pack(background, []Member{{Kind: MemberDiff, Path: diff}}, writer, nil)), KindIO, io.ErrShortWrite, "the count")
		fails(t, only(WriteMap(background, diff, writer, nil)), KindIO, io.ErrShortWrite, "the count")
	}
}

func TestAStreamsErrorOrPanicReachesTheCallerAsItWas(t *testing.T) {
	dir, failure := New(t), &net.OpError{Op: "read", Err: syscall.ECONNRESET}
	for _, job := range streamJobs(background, dir, streamFunc(func([]byte) (int, error) { return 0, failure })) {
		var found *net.OpError
		err := job()
		Equal(t, errors.Is(err, failure) && errors.As(err, &found) && found == failure, true)
	}
	for _, job := range streamJobs(background, dir, streamFunc(func([]byte) (int, error) { panic(failure) })) {
		func() {
			defer func() { Equal(t, recover() == any(failure), true) }()
			t.Error("it returned", job())
		}()
	}
	entries, _ := os.ReadDir(dir.Path("."))
	Equal(t, len(entries), 1)
}

func TestAStreamsErrorIsEscapedAsANameIs(t *testing.T) {
	dir, name := New(t), "é\x1b]0;\r\n\xff\u009b\u202e\ufffd"
	shown := `é\x1b]0;\x0d\x0a\xff\xc2\x9b\xe2\x80\xae` + "\ufffd"
	fails(t, only(Usage(background, dir.Path(name), nil)), KindNotFound, os.ErrNotExist, shown)
	failure := &os.PathError{Op: "read", Path: name, Err: syscall.EIO}
	for _, job := range streamJobs(background, dir, streamFunc(func([]byte) (int, error) { return 0, failure })) {
		fails(t, job(), KindIO, failure, shown)
	}
}

func TestAPipeThatIsClosedOrSilentEndsTheJob(t *testing.T) {
	dir := New(t)
	reader, writer, err := os.Pipe()
	Must(t, err)
	defer writer.Close()
	ctx, cancel := context.WithTimeout(background, 50*time.Millisecond)
	defer cancel()
	Equal(t, errors.Is(only(Unpack(ctx, reader, dir.Path("."), nil)), context.DeadlineExceeded), true)

	Must(t, reader.Close())
	_, err = Pack(background, []Member{{Kind: MemberImage, Path: dir.Put("disk", "x")}}, writer, nil)
	Equal(t, errors.Is(err, syscall.EPIPE), true)
}

// A stalledConn ends a context when it is used, and then waits for a peer that does nothing.
type stalledConn struct {
	net.Conn
	cancel func()
}

func (c stalledConn) Read(part []byte) (int, error)  { c.cancel(); return c.Conn.Read(part) }
func (c stalledConn) Write(part []byte) (int, error) { c.cancel(); return c.Conn.Write(part) }

func TestTheContextEndsTheWaitForAConnection(t *testing.T) {
	dir := New(t)
	for i := 0; i < 5; i++ {
		ours, theirs := net.Pipe()
		hangUp := time.AfterFunc(20*time.Second, func() { theirs.Close() })
		ctx, cancel := context.WithCancel(background)
		conn := stalledConn{ours, cancel}
		jobs := append(streamJobs(ctx, dir, conn), func() error { return only(WriteMap(ctx, dir.Put("base", ".a"), conn, nil)) })
		fails(t, jobs[i](), KindCancelled, context.Canceled, "context canceled")
		if !hangUp.Stop() {
			t.Fatal("the job waited until its peer hung up")
		}
		dir.Lists("", "base")
	}
}

func TestAJobThatSucceedsLeavesAConnectionUsable(t *testing.T) {
	ours, theirs := net.Pipe()
	go io.Copy(io.Discard, theirs)
	defer ours.Close()
	ctx, cancel := context.WithCancel(background)
	Must(t, only(WriteMap(ctx, New(t).Put("diff", ".a"), ours, nil)))
	cancel()
	Must(t, only(io.WriteString(ours, "more")))
}

func TestAMemberNeedsAKindAndAStreamAType(t *testing.T) {
	dir := New(t)
	for _, err := range []error{
		only(Pack(background, []Member{{Path: dir.Put("disk", "x")}}, io.Discard, nil)),
		only(Unpack(background, nil, dir.Path("."), nil)),
		only(CopyStream(background, []byte("bytes"), dir.Path("new"), nil)),
		only(Merge(background, dir.Path("disk"), []Diff{{Path: "disk", Reader: new(bytes.Buffer)}}, dir.Path("new"), nil)),
	} {
		var failure *Error
		Equal(t, errors.As(err, &failure) && failure.Kind == KindInvalidArgument, true)
	}
}
