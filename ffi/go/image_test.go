//go:build linux

package holecopy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand"
	"os"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	. "holecopy/internal/fixture"
)

// linger gives a call that should wait the time to return too early.
func linger() {
	time.Sleep(50 * time.Millisecond)
}

func opened(t *testing.T, ctx context.Context, base Input, diffs ...Diff) *Image {
	t.Helper()
	image, err := OpenImage(ctx, base, diffs, nil)
	Must(t, err)
	t.Cleanup(func() { image.Close() })
	return image
}

func readPage(ctx context.Context, image *Image, number int64) error {
	return only(image.ReadAtContext(ctx, make([]byte, Page), number*Page))
}

func TestAnImageIsAReaderAtThatOutlivesItsFiles(t *testing.T) {
	dir, source, base := furnished(t)
	Must(t, only(Merge(background, base, []Diff{{Path: source}}, dir.Path("new"), nil)))
	file := dir.Open("base", os.O_RDONLY)
	image := opened(t, background, file, Diff{Path: source})
	Must(t, file.Close())
	Must(t, iotest.TestReader(io.NewSectionReader(image, 3*Page-20, 40), storeOf(t, dir.Path("new")).object[3*Page-20:][:40]))
	Equal(t, image.Size(), 16*Page)
	for offset, want := range map[int64]string{
		16*Page - 8: "8 <nil>", 16*Page - 3: "3 EOF", 16 * Page: "0 EOF", math.MaxInt64: "0 EOF",
	} {
		Equal(t, fmt.Sprint(image.ReadAt(make([]byte, 8), offset)), want)
	}
	Equal(t, fmt.Sprint(image.ReadAt(nil, 0)), "0 <nil>")
	fails(t, only(image.ReadAt(make([]byte, 1), -1)), KindInvalidArgument, syscall.EINVAL, "negative")
	fails(t, readPage(nil, image, 0), KindInvalidArgument, syscall.EINVAL, "context")
	Must(t, image.Close())
	fails(t, readPage(background, image, 0), KindInvalidArgument, fs.ErrClosed, "closed")
	Equal(t, openIn(t, dir)+len(Children(t)), 0)
}

func TestManyGoroutinesReadWhatAMergeGives(t *testing.T) {
	dir, random := New(t), rand.New(rand.NewSource(1))
	memory, pages := make([]byte, 9<<20), bytes.Repeat([]byte{'.'}, 9<<20/Page)
	random.Read(memory)
	for i := 0; i < 300; i++ {
		pages[random.Intn(len(pages))] = "0xyz"[i%4]
	}
	base := Archive{Source: packed(t, Member{Kind: MemberImage, Name: "mem", Bytes: memory}).ranged()}
	diff := Diff{Input: Archive{Source: packed(t, Member{Kind: MemberDiff, Path: dir.Put("diff", string(pages)), Parent: base}).ranged()}}
	Must(t, only(Merge(background, base, []Diff{diff}, dir.Path("new"), nil)))
	want := storeOf(t, dir.Path("new")).object
	image, err := OpenImage(background, base, []Diff{diff}, &ImageOptions{CacheSize: 1 << 20, HasCacheSize: true})
	Must(t, err)
	defer image.Close()
	var readers sync.WaitGroup
	check := func(offset, length int) {
		defer readers.Done()
		got := make([]byte, length)
		if _, err := image.ReadAt(got, int64(offset)); err != nil || !bytes.Equal(got, want[offset:][:length]) {
			t.Errorf("the %d bytes at %d are wrong: %v", length, offset, err)
		}
	}
	readers.Add(201)
	go check(1, len(want)-1)
	for i := 0; i < 200; i++ {
		go check(random.Intn(len(want)-100_000), random.Intn(100_000))
	}
	readers.Wait()
	Equal(t, len(Children(t)) <= 1, true)
}

func TestAnImageListsAndScansItsData(t *testing.T) {
	_, source, _ := furnished(t)
	image := opened(t, background, source)
	stream, err := image.Extents(background, &Extent{2 * Page, 3 * Page})
	Equal(t, fmt.Sprint(collect(t, stream, err)), fmt.Sprint([]Extent{{2 * Page, Page}}))
	Equal(t, stream.FileLength, 16*Page)

	var seen string
	Must(t, image.Scan(background, 2*Page, func(offset int64, chunk []byte) error {
		seen += fmt.Sprintf("%d:%q ", offset/Page, []byte{chunk[0], chunk[2*Page-1]})
		return nil
	}))
	Equal(t, seen, `0:"\x00a" 2:"a\x00" `)
	Equal(t, image.Scan(background, Page, func(int64, []byte) error { return io.ErrNoProgress }) == io.ErrNoProgress, true)
	fails(t, image.Scan(background, 0, nil), KindInvalidArgument, syscall.EINVAL, "ChunkSize")
	fails(t, image.Scan(background, Page, func(int64, []byte) error { return image.Close() }), KindInvalidArgument, fs.ErrClosed, "")
}

func TestWhatWasPrefetchedNeedsNoStore(t *testing.T) {
	memory := make([]byte, 2<<20)
	rand.New(rand.NewSource(2)).Read(memory)
	archive, down := packed(t, Member{Kind: MemberImage, Name: "mem", Bytes: memory}), errors.New("the store is down")
	image := opened(t, background, Archive{Source: archive.ranged()})
	Must(t, image.Prefetch(background, nil))
	Must(t, image.Prefetch(background, []Extent{{100 * Page, Page}, {0, Page}}))
	archive.answers(func([]byte, int64) (int, error) { return 0, down })
	Must(t, readPage(background, image, 100))
	fails(t, readPage(background, image, 200), KindIO, down, "the base")
	fails(t, image.Prefetch(background, []Extent{{300 * Page, Page}}), KindIO, down, "the base")
	fails(t, image.Prefetch(background, []Extent{{0, -1}}), KindInvalidArgument, syscall.EINVAL, "index 0")
	archive.answers(archive.read)
	Must(t, readPage(background, image, 200))
}

type pageError int64

func (e pageError) Error() string { return fmt.Sprint("page ", int64(e)) }

func TestEachReadGetsItsOwnError(t *testing.T) {
	_, _, base := furnished(t)
	object := storeOf(t, base)
	image := opened(t, background, object.ranged())
	var begun sync.WaitGroup
	begun.Add(8)
	object.answers(func(_ []byte, offset int64) (int, error) {
		begun.Done()
		begun.Wait()
		return 0, pageError(offset / Page)
	})
	results := make(chan bool)
	for page := int64(1); page <= 8; page++ {
		go func(page int64) { results <- errors.Is(readPage(background, image, page), pageError(page)) }(page)
	}
	for i := 0; i < 8; i++ {
		Equal(t, <-results, true)
	}
}

func TestAReadThatWaitsHoldsUpNoOtherAndCanBeEnded(t *testing.T) {
	_, _, base := furnished(t)
	for _, ending := range []string{"read", "image", "close"} {
		object, begun, released := storeOf(t, base), make(chan bool), make(chan bool)
		ofImage, cancelImage := context.WithCancel(background)
		ofRead, cancelRead := context.WithCancel(background)
		defer cancelImage()
		defer cancelRead()
		image := opened(t, ofImage, object.ranged())
		object.answers(func(part []byte, offset int64) (int, error) {
			if offset == 3*Page {
				begun <- true
				<-released
				linger()
			}
			return object.read(part, offset)
		})
		result := make(chan error)
		go func() { result <- readPage(ofRead, image, 3) }()
		<-begun
		Must(t, readPage(background, image, 9))
		switch ending {
		case "read":
			cancelRead()
			fails(t, <-result, KindCancelled, context.Canceled, "")
			Must(t, readPage(background, image, 10))
		case "image":
			cancelImage()
			fails(t, <-result, KindCancelled, context.Canceled, "")
			fails(t, readPage(background, image, 10), KindCancelled, context.Canceled, "")
		case "close":
			go image.Close()
			fails(t, <-result, KindInvalidArgument, fs.ErrClosed, "")
		}
		close(released)
		Must(t, image.Close())
		Equal(t, object.running.Load(), 0)
	}
	Equal(t, len(Children(t)), 0)
}

func TestAnImageThatNobodyGetsOrKeepsIsClosed(t *testing.T) {
	dir, source, base := furnished(t)
	ended, cancel := context.WithCancel(background)
	cancel()
	fails(t, only(OpenImage(ended, base, nil, nil)), KindCancelled, context.Canceled, "")
	fails(t, only(OpenImage(background, storeOf(t, base).ranged(), []Diff{{Path: "/no/diff"}}, nil)), KindNotFound, fs.ErrNotExist, "/no/diff")
	func() {
		defer func() { Equal(t, fmt.Sprint(recover()), "at the end") }()
		OpenImage(background, base, []Diff{{Path: source}}, &ImageOptions{Progress: func(it Progress) {
			if it.Phase == PhaseDone {
				panic("at the end")
			}
		}})
	}()
	left := func() int { return openIn(t, dir) + len(Children(t)) }
	Equal(t, left(), 0)

	image, err := OpenImage(background, base, nil, nil)
	Must(t, err)
	Equal(t, left() > 0, true)
	runtime.KeepAlive(image)
	for tries := 0; tries < 1000 && left() > 0; tries++ {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}
	Equal(t, left(), 0)
}
