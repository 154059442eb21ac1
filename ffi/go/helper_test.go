//go:build !cgo && linux

package holecopy

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	. "holecopy/internal/fixture"
)

func TestACommandThatCannotServeIsExplained(t *testing.T) {
	dir, source, _ := furnished(t)
	defer UseCommand("")
	for script, text := range map[string]string{
		"":                                     "not found",
		"exec holecopy --helper=0.0.1":         "this is version " + commandVersion + ", not 0.0.1",
		"exec holecopy --from-before-a-helper": "unexpected argument",
		"exit 0":                               "gives no answer",
	} {
		program := dir.Path(fmt.Sprint("program", len(script)))
		if script != "" {
			Must(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o755))
		}
		UseCommand(program)
		for _, err := range []error{Available(), only(CopyFile(background, source, dir.Path("copy"), nil))} {
			fails(t, err, KindUnsupported, syscall.ENOSYS, text)
			Equal(t, errors.Is(err, fs.ErrNotExist), false)
		}
		Equal(t, Version(), "")
	}
	Equal(t, len(Children(t)), 0)
}

func TestACommandsNameAndLastWordsAreEscaped(t *testing.T) {
	dir := New(t)
	defer UseCommand("")
	Must(t, os.WriteFile(dir.Path("aborts"), []byte("#!/bin/sh\nulimit -c 0\nprintf 'odd\\033'\nkill -ABRT $$"), 0o755))
	for _, name := range []string{"odd\x1b", "aborts"} {
		UseCommand(dir.Path(name))
		text := Available().Error()
		Equal(t, strings.Contains(text, `odd\x1b`) && !strings.Contains(text, "\x1b"), true)
	}
}

func TestAHelperThatIsKilledGivesAnErrorAndNoFile(t *testing.T) {
	dir, _, base := furnished(t)
	for signal, words := range map[syscall.Signal]string{syscall.SIGKILL: "signal: killed", syscall.SIGTERM: "by a signal"} {
		isSent := false
		_, err := CopyFile(background, base, dir.Path("copy"), &CopyOptions{RateLimit: crawl, Progress: func(Progress) {
			if !isSent {
				isSent = syscall.Kill(Children(t)[0], signal) == nil
			}
		}})
		fails(t, err, KindIO, err, words)
		dir.Lists("", "base source")
	}
}

func TestAHelperThatTheProgramReapsGivesAnErrorOfTheSameKind(t *testing.T) {
	dir, _, base := furnished(t)
	_, err := CopyFile(background, base, dir.Path("copy"), &CopyOptions{RateLimit: crawl, Progress: func(Progress) {
		pid := Children(t)[0]
		Must(t, syscall.Kill(pid, syscall.SIGKILL))
		Must(t, only(syscall.Wait4(pid, nil, 0, nil)))
	}})
	fails(t, err, KindIO, syscall.EIO, "has taken its exit status")
}

func TestAHelperThatHasBeenWaitedForIsNotSignalled(t *testing.T) {
	if os.Getenv("HOLECOPY_TEST_ALONE") == "" {
		// In a process group of its own, so that a failure kills no other test.
		alone := exec.Command(os.Args[0], "-test.run="+t.Name())
		alone.Env = append(os.Environ(), "HOLECOPY_TEST_ALONE=1")
		alone.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		Must(t, alone.Run())
		return
	}
	h, err := startHelper(nil)
	Must(t, err)
	h.wait()
	_, failure := h.receive()
	Equal(t, failure != nil, true)
}

// Since 1.19.9, Go gives each child the soft limit that the program began with. The script does
// that for every version.
func TestAHelperMayOpenAsManyFilesAsItsCaller(t *testing.T) {
	dir, source, base := furnished(t)
	Must(t, os.WriteFile(dir.Path("limited"), []byte("#!/bin/sh\nulimit -S -n 16\nexec holecopy \"$@\""), 0o755))
	UseCommand(dir.Path("limited"))
	defer UseCommand("")
	var diffs []Diff
	for i := 0; i < 20; i++ {
		diffs = append(diffs, Diff{Path: source}, Diff{File: dir.Open("source", os.O_RDONLY)})
	}
	Must(t, only(Merge(background, base, diffs, dir.Path("new"), nil)))
	dir.Holds("new", merged)
}

func TestAHelperEndsWithItsCaller(t *testing.T) {
	if base := os.Getenv("HOLECOPY_TEST_BASE"); base != "" {
		go CopyFile(background, base, base+".copy", &CopyOptions{RateLimit: crawl})
		for len(Children(t)) == 0 {
		}
		fmt.Println(Children(t)[0])
		time.Sleep(time.Minute)
	}
	dir, _, base := furnished(t)
	caller := exec.Command(os.Args[0], "-test.run="+t.Name())
	caller.Env = append(os.Environ(), "HOLECOPY_TEST_BASE="+base)
	output, err := caller.StdoutPipe()
	Must(t, err)
	Must(t, caller.Start())
	id, err := bufio.NewReader(output).ReadString('\n')
	Must(t, err)
	runs := func() bool { return only(os.Readlink("/proc/"+strings.TrimSpace(id)+"/exe")) == nil }
	time.Sleep(100 * time.Millisecond)
	Equal(t, runs(), true)
	Must(t, caller.Process.Kill())
	_ = caller.Wait()
	for tries := 0; tries < 1000 && runs(); tries++ {
		time.Sleep(10 * time.Millisecond)
	}
	Equal(t, runs(), false)
	dir.Lists("", "base source")
}

func TestAnImageHasOneHelperWhoseDeathEndsItsReads(t *testing.T) {
	_, _, base := furnished(t)
	object := storeOf(t, base)
	image := opened(t, background, object.ranged())
	helpers := Children(t)
	Must(t, readPage(background, image, 1))
	Equal(t, len(helpers) == 1 && fmt.Sprint(Children(t)) == fmt.Sprint(helpers), true)
	object.answers(func([]byte, int64) (int, error) {
		err := syscall.Kill(helpers[0], syscall.SIGKILL)
		return 0, fmt.Errorf("the helper should not have heard this: %v", err)
	})
	for page := int64(2); page < 4; page++ {
		fails(t, readPage(background, image, page), KindIO, syscall.EIO, "signal: killed")
	}
}
