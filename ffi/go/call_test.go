//go:build linux

package holecopy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "holecopy/internal/fixture"
)

// At this rate a job does not end by itself.
const crawl = 1

func TestAnEndedContextStopsEveryJob(t *testing.T) {
	dir, source, base := furnished(t)
	from, to, diffs := dir.Open("source", os.O_RDONLY), dir.Open("base", os.O_RDWR), []Diff{{Path: source}}
	dir.Put("tree/file", "f")
	ctx, cancel := context.WithCancel(background)
	stream, err := Extents(ctx, source, nil, nil)
	Must(t, err)
	Equal(t, stream.Next(), true)
	cancel()
	Equal(t, stream.Next(), false)
	for _, err := range []error{
		stream.Err(),
		only(Extents(ctx, source, nil, nil)),
		only(CopyFile(ctx, source, dir.Path("copy"), nil)),
		only(CopyFD(ctx, from, to, nil)),
		only(CopyRanges(ctx, from, to, []Range{{0, 0, Page}}, nil)),
		only(CopyTree(ctx, dir.Path("tree"), dir.Path("copy"), nil)),
		only(Merge(ctx, base, diffs, dir.Path("copy"), nil)),
		only(MergeInPlace(ctx, base, diffs, nil)),
	} {
		fails(t, err, KindCancelled, context.Canceled, "context canceled")
	}
	dir.Lists("", "base source tree")
	dir.Holds("base", dense)
}

func TestADeadlineStopsARunningJob(t *testing.T) {
	dir, _, base := furnished(t)
	for _, progress := range []func(Progress){nil, func(Progress) {}} {
		ctx, cancel := context.WithTimeout(background, 20*time.Millisecond)
		defer cancel()
		_, err := CopyFile(ctx, base, dir.Path("copy"), &CopyOptions{RateLimit: crawl, Progress: progress})
		fails(t, err, KindCancelled, context.DeadlineExceeded, "deadline")
		Equal(t, errors.Is(err, context.Canceled), false)
		dir.Lists("", "base source")
	}
}

func TestProgressComesOnTheCallingThreadAndMayCallTheLibrary(t *testing.T) {
	dir, source, base := furnished(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	caller := syscall.Gettid()
	var last Progress
	_, err := CopyFile(background, source, dir.Path("copy"), &CopyOptions{Progress: func(p Progress) {
		Equal(t, syscall.Gettid(), caller)
		Must(t, only(CopyFile(background, base, dir.Path("inner"), &CopyOptions{Overwrite: true, Progress: func(Progress) {}})))
		last = p
	}})
	Must(t, err)
	Equal(t, last.DataDone, last.DataTotal)
	last.DataDone, last.DataTotal = 0, 0
	Equal(t, last, Progress{Phase: PhaseDone, Done: 16 * Page, Total: 16 * Page, HasTotal: true, Files: 1})
	dir.Holds("inner", dense)
}

// openIn counts this process's descriptors in a directory, unnamed files among them.
func openIn(t *testing.T, dir Dir) (count int) {
	entries, err := os.ReadDir("/proc/self/fd")
	Must(t, err)
	for _, entry := range entries {
		if target, _ := os.Readlink("/proc/self/fd/" + entry.Name()); strings.HasPrefix(target, dir.Path("")) {
			count++
		}
	}
	return count
}

func TestACallbackThatDoesNotReturnStopsTheJob(t *testing.T) {
	dir, source, base := furnished(t)
	for i := 0; i < 20; i++ {
		dir.Put(fmt.Sprint("tree/", i), "f")
	}
	// A file cannot replace this directory, which makes OnError run.
	dir.Put("copy/0/inner", "i")
	tree := func(options TreeOptions) error {
		options.Workers, options.Overwrite = 4, true
		return only(CopyTree(background, dir.Path("tree"), dir.Path("copy"), &options))
	}
	jobs := []func(leave func()) error{
		func(leave func()) error {
			return only(CopyFile(background, base, dir.Path("new"), &CopyOptions{RateLimit: crawl, Progress: func(Progress) { leave() }}))
		},
		func(leave func()) error {
			options := MergeOptions{RateLimit: crawl, Progress: func(Progress) { leave() }}
			return only(Merge(background, base, []Diff{{Path: source}}, dir.Path("new"), &options))
		},
		func(leave func()) error { return tree(TreeOptions{Filter: func(Entry) bool { leave(); return true }}) },
		func(leave func()) error {
			return tree(TreeOptions{OnError: func(*Error) ErrorAction { leave(); return ActionSkip }})
		},
	}
	thrown := errors.New("thrown")
	for i, job := range jobs {
		for want, leave := range map[any]func(){thrown: func() { panic(thrown) }, nil: runtime.Goexit} {
			calls, ended := 0, make(chan any)
			go func() {
				defer func() { ended <- recover() }()
				t.Errorf("job %d returned %v", i, job(func() { calls++; leave() }))
			}()
			if got := <-ended; got != want {
				t.Errorf("job %d ended with %v, want %v", i, got, want)
			}
			Equal(t, calls, 1)
			Equal(t, openIn(t, dir)+len(Children(t)), 0)
			dir.Lists("", "base copy source tree")
		}
	}
}

func TestALostStreamIsClosed(t *testing.T) {
	dir, source, _ := furnished(t)
	stream, err := Extents(background, source, nil, nil)
	Must(t, err)
	Equal(t, openIn(t, dir)+len(Children(t)), 1)
	runtime.KeepAlive(stream)
	for tries := 0; tries < 1000 && openIn(t, dir)+len(Children(t)) > 0; tries++ {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	Equal(t, openIn(t, dir)+len(Children(t)), 0)
}

func TestManyGoroutinesUnderPreemptionSignals(t *testing.T) {
	dir, source, base := furnished(t)
	large := strings.Repeat("x...", 64)
	dir.Put("tree/large", large)
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	// The runtime preempts with SIGURG. This sends it to every thread, the library's too.
	go func() {
		for ctx.Err() == nil {
			threads, _ := os.ReadDir("/proc/self/task")
			for _, thread := range threads {
				var id int
				if _, err := fmt.Sscan(thread.Name(), &id); err == nil {
					_ = syscall.Tgkill(os.Getpid(), id, syscall.SIGURG) // it may have ended
				}
			}
			runtime.GC()
		}
	}()
	var all sync.WaitGroup
	for i := 0; i < 64; i++ {
		all.Add(1)
		go func(name string) {
			defer all.Done()
			for round := 0; round < 3; round++ {
				for _, err := range []error{
					only(CopyFile(ctx, source, dir.Path(name+".copy"), &CopyOptions{Overwrite: true})),
					only(Merge(ctx, base, []Diff{{Path: source}}, dir.Path(name+".new"), &MergeOptions{Overwrite: true, Progress: func(Progress) {}})),
					only(CopyTree(ctx, dir.Path("tree"), dir.Path(name), &TreeOptions{Overwrite: true, Workers: 2, Filter: func(Entry) bool { return true }})),
				} {
					if err != nil {
						t.Error(err)
					}
				}
			}
			dir.Holds(name+".copy", sparse)
			dir.Holds(name+".new", merged)
			dir.Holds(name+"/large", large)
		}(fmt.Sprint(i))
	}
	all.Wait()
}

func TestEveryCallSeesTheMountsOfTheCallersThread(t *testing.T) {
	dir := New(t)
	dir.Mount("own", "tmpfs", "")
	source, base := dir.Put("own/tree/source", sparse), dir.Put("own/base", dense)
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	diffs, made := []Diff{{Path: source}}, dir.Path("own/made")
	for _, progress := range []func(Progress){nil, func(Progress) {}} {
		Must(t, only(WriteMap(ctx, source, io.Discard, nil)))
		Must(t, only(CopyFile(ctx, source, made, &CopyOptions{Overwrite: true, Progress: progress})))
		Must(t, only(Merge(ctx, base, diffs, made, &MergeOptions{Overwrite: true, Progress: progress})))
		Must(t, only(MergeInPlace(ctx, base, diffs, &MergeOptions{Progress: progress})))
		Must(t, only(CopyTree(ctx, dir.Path("own/tree"), made+".d", &TreeOptions{Overwrite: true, Progress: progress})))
	}
	stream, err := Extents(ctx, source, nil, nil)
	Must(t, err)
	stream.Close()
}

// endsLate is a context that ends just after it is first asked.
type endsLate struct {
	context.Context
	end func()
}

func (c endsLate) Err() error {
	defer c.end()
	return c.Context.Err()
}

func TestAContextThatEndsAfterTheCallBeganStopsIt(t *testing.T) {
	dir, source, _ := furnished(t)
	late := func() context.Context {
		ctx, cancel := context.WithCancel(background)
		return endsLate{ctx, cancel}
	}
	// The last range would be refused, if it were reached.
	ranges := append(make([]Range, 4*batch), Range{Length: -1})
	for _, err := range []error{
		only(Extents(late(), source, nil, nil)),
		only(WriteMap(late(), dir.Put("comb", strings.Repeat("a.", 2000)), io.Discard, nil)),
		only(RangesFromBitmap(late(), make([]byte, 64<<20), Page, false)),
		only(CopyRanges(late(), dir.Open("source", os.O_RDONLY), dir.Open("base", os.O_RDWR), ranges, nil)),
		only(MergeInPlace(late(), dir.Path("base"), []Diff{{Path: source, Ranges: ranges, HasRanges: true}}, nil)),
	} {
		fails(t, err, KindCancelled, context.Canceled, "context canceled")
	}
}
