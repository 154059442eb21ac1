//go:build linux

package fs_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"holecopy/continuity"
	. "holecopy/internal/fixture"
)

// Code that was written for containerd's package, in its versions after 0.5.0, must compile as it is.
var (
	_ func(dst, src string, opts ...fs.CopyDirOpt) error        = fs.CopyDir
	_ func(target, source string, opts ...fs.CopyFileOpt) error = fs.CopyFile
	_ fs.XAttrErrorHandler                                      = func(dst, src, key string, err error) error { return err }
)

func TestCopyFileCopiesContentOnly(t *testing.T) {
	dir := New(t)
	source := dir.Put("source", "..a.")
	Must(t, os.Chmod(source, 0o700))
	defer syscall.Umask(syscall.Umask(0o027))
	Must(t, fs.CopyFile(dir.Path("target"), source, fs.WithFileSync()))
	dir.Holds("target", "..a.")
	Equal(t, dir.Stat("target").Blocks*512, Page)
	Equal(t, dir.Stat("target").Mode&0o7777, 0o640)
}

func TestCopyFileWritesThroughAnExistingTarget(t *testing.T) {
	dir := New(t)
	old := dir.Put("old", "oooooo")
	Must(t, os.Link(old, dir.Path("twin")))
	Must(t, os.Symlink("old", dir.Path("link")))
	Must(t, fs.CopyFile(dir.Path("link"), dir.Put("source", "..a.")))
	dir.Holds("twin", "..a.")
}

func TestCopyFileTakesDevices(t *testing.T) {
	dir := New(t)
	file := dir.Put("file", "f")
	Must(t, fs.CopyFile(os.DevNull, file))
	Must(t, fs.CopyFile(file, os.DevNull))
	dir.Holds("file", "")
}

func TestCopyFileFailsWithoutHarm(t *testing.T) {
	dir := New(t)
	source := dir.Put("source", "a")
	Equal(t, errors.Is(fs.CopyFile(dir.Path("target"), dir.Path("absent")), os.ErrNotExist), true)
	Equal(t, errors.Is(fs.CopyFile(source, dir.Path("")), syscall.EISDIR), true)
	Equal(t, errors.Is(fs.CopyFile(source, source), syscall.EINVAL), true)
	dir.Lists("", "source")
	dir.Holds("source", "a")
}

func TestCopyDirFollowsItsRootsAndReusesADirectory(t *testing.T) {
	dir := New(t)
	file := dir.Put("src/sub/file", ".n")
	Must(t, os.Link(file, dir.Path("src/twin")))
	Must(t, os.Symlink("nowhere", dir.Path("src/link")))
	Must(t, syscall.Mkfifo(dir.Path("src/pipe"), 0o600))
	Must(t, os.Chtimes(file, time.Unix(1, 2), time.Unix(3, 4)))
	Must(t, os.Chmod(dir.Path("src"), 0o710))
	dir.Put("dst/sub/file", "old")
	dir.Put("dst/extra", "e")
	Must(t, os.Symlink("src", dir.Path("to-src")))
	Must(t, os.Symlink("dst", dir.Path("to-dst")))

	Must(t, fs.CopyDir(dir.Path("to-dst"), dir.Path("to-src"), fs.WithCopyFileSync(), fs.WithCopyDirSync()))
	dir.Lists("dst", "extra link pipe sub twin")
	dir.Holds("dst/sub/file", ".n")
	Equal(t, dir.Stat("dst/twin").Ino, dir.Stat("dst/sub/file").Ino)
	Equal(t, dir.Stat("dst/twin").Mtim, syscall.Timespec{Sec: 3, Nsec: 4})
	Equal(t, dir.Stat("dst").Mode&0o7777, 0o710)
}

func TestCopyDirNeedsDirectories(t *testing.T) {
	dir := New(t)
	dir.Put("src/inner", "i")
	file := dir.Put("file", "f")
	Equal(t, errors.Is(fs.CopyDir(dir.Path("dst"), dir.Path("absent")), os.ErrNotExist), true)
	Equal(t, errors.Is(fs.CopyDir(dir.Path("dst"), file), syscall.ENOTDIR), true)
	Equal(t, fs.CopyDir(file, dir.Path("src"), fs.WithAllowXAttrErrors()) != nil, true)
	dir.Lists("", "file src")
	dir.Holds("file", "f")
}

func TestAllowXAttrErrorsAllowsNoOthers(t *testing.T) {
	dir := New(t)
	dir.Put("src/name", "f")
	dir.Put("dst/name/inner", "i")
	Equal(t, fs.CopyDir(dir.Path("dst"), dir.Path("src"), fs.WithAllowXAttrErrors()) != nil, true)
}

func TestAnXAttrErrorStopsUnlessItIsHandled(t *testing.T) {
	dir := New(t)
	dir.Mount("ram", "ramfs", "")
	file := dir.Put("src/file", "f")
	for _, key := range []string{"trusted.a", "trusted.b"} {
		Must(t, syscall.Setxattr(file, key, []byte("1"), 0))
	}
	src, dst := dir.Path("src"), dir.Path("ram/dst")
	Equal(t, errors.Is(fs.CopyDir(dst, src), syscall.EOPNOTSUPP), true)

	refusal, asked := errors.New("refused"), ""
	err := fs.CopyDir(dst, src, fs.WithXAttrExclude("trusted.a"), fs.WithXAttrErrorHandler(func(dst, src, key string, err error) error {
		asked += fmt.Sprintln(dst, src, key, errors.Is(err, syscall.EOPNOTSUPP))
		return refusal
	}))
	Equal(t, errors.Is(err, refusal), true)
	Equal(t, asked, fmt.Sprintln(dst+"/file", file, "trusted.b", true))

	Must(t, fs.CopyDir(dst, src, fs.WithAllowXAttrErrors()))
	dir.Holds("ram/dst/file", "f")
	Must(t, fs.CopyDir(dst, src, fs.WithXAttrExclude("trusted.a"), fs.WithXAttrExclude("trusted.b")))

	Must(t, fs.CopyDir(dir.Path("kept"), src))
	size, err := syscall.Getxattr(dir.Path("kept/file"), "trusted.b", nil)
	Must(t, err)
	Equal(t, size, 1)
}

func TestAnEmptyDestinationIsNotTheWorkingDirectory(t *testing.T) {
	source, here := t.TempDir(), t.TempDir()
	before, err := os.Getwd()
	Must(t, err)
	Must(t, os.Chdir(here))
	defer func() { Must(t, os.Chdir(before)) }()
	Equal(t, errors.Is(fs.CopyDir("", source), os.ErrNotExist), true)
}

func TestNoHoleIsAdded(t *testing.T) {
	dir := New(t)
	Must(t, fs.CopyFile(dir.Path("target"), dir.Put("src/file", "a00b")))
	Must(t, fs.CopyDir(dir.Path("dst"), dir.Path("src")))
	Equal(t, dir.Stat("target").Blocks*512, 4*Page)
	Equal(t, dir.Stat("dst/file").Blocks*512, 4*Page)
}

func TestCopiesAreSyncedUnasked(t *testing.T) {
	if root := os.Getenv("HOLECOPY_TRACED"); root != "" {
		Must(t, fs.CopyFile(root+"/target", root+"/src/file"))
		Must(t, fs.CopyDir(root+"/dst", root+"/src"))
		return
	}
	if _, err := exec.LookPath("strace"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("this test needs strace")
	}
	dir := New(t)
	dir.Put("src/file", "f")
	traced := exec.Command("strace", "-fy", "--trace=fsync,fdatasync,syncfs", os.Args[0], "-test.run="+t.Name())
	traced.Env = append(os.Environ(), "HOLECOPY_TRACED="+dir.Path(""))
	calls, err := traced.CombinedOutput()
	Must(t, err)
	for _, name := range []string{"target", "dst"} {
		Equal(t, strings.Contains(string(calls), dir.Path(name)+">"), true)
	}
}

func TestCopyDirWritesThroughAMountedFileAndOneWithOtherNames(t *testing.T) {
	dir := New(t)
	dir.Mount("m", "tmpfs", "")
	for _, name := range []string{"bound", "linked"} {
		source := dir.Put("m/src/"+name, "n.w")
		Must(t, os.Chown(source, 1, 2))
		Must(t, syscall.Chmod(source, 0o4751))
		Must(t, syscall.Setxattr(source, "trusted.kept", []byte("1"), 0))
		Must(t, syscall.Setxattr(source, "trusted.excluded", []byte("1"), 0))
		Must(t, os.Chtimes(source, time.Unix(1, 2), time.Unix(3, 4)))
	}
	dir.Put("m/src/plain", "p")
	Must(t, syscall.Mount(dir.Put("m/bound", "oooo"), dir.Put("m/dst/bound", ""), "", syscall.MS_BIND, ""))
	Must(t, os.Link(dir.Put("m/linked", "oooo"), dir.Path("m/dst/linked")))

	Must(t, fs.CopyDir(dir.Path("m/dst"), dir.Path("m/src"), fs.WithXAttrExclude("trusted.excluded")))
	dir.Lists("m/dst", "bound linked plain")
	for _, name := range []string{"m/bound", "m/linked"} {
		dir.Holds(name, "n.w")
		status, keys := dir.Stat(name), make([]byte, 99)
		Equal(t, fmt.Sprintf("%o %d %d %v", status.Mode, status.Uid, status.Gid, status.Mtim), "104751 1 2 {3 4}")
		size, err := syscall.Listxattr(dir.Path(name), keys)
		Must(t, err)
		Equal(t, string(keys[:size]), "trusted.kept\x00")
	}

	Must(t, syscall.Mount("", dir.Path("m/dst/bound"), "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	Equal(t, errors.Is(fs.CopyDir(dir.Path("m/dst"), dir.Path("m/src")), syscall.EROFS), true)
}

func TestCopyDirLosesNothingToLinksInItsTarget(t *testing.T) {
	dir := New(t)
	dir.Put("src/a", "a")
	dir.Put("src/b", "b")
	Must(t, os.Link(dir.Put("dst/a", "o"), dir.Path("dst/b")))
	Must(t, os.Link(dir.Put("src/same", "s"), dir.Path("dst/same")))
	Must(t, fs.CopyDir(dir.Path("dst"), dir.Path("src")))
	for name, pages := range map[string]string{"dst/a": "a", "dst/b": "b", "dst/same": "s", "src/same": "s"} {
		dir.Holds(name, pages)
	}
}

func TestANameIsEscapedInTheTextOfAnError(t *testing.T) {
	dir := New(t)
	odd := dir.Put("odd\x1b", "x")
	for _, err := range []error{fs.CopyFile(dir.Path("new"), odd+"/below"), fs.CopyFile(odd, odd)} {
		Equal(t, strings.Contains(err.Error(), `odd\x1b`) && !strings.Contains(err.Error(), "\x1b"), true)
	}
	var inner *os.PathError
	Equal(t, errors.As(fs.CopyFile(dir.Path("new"), odd+"/below"), &inner) && inner.Path == odd+"/below", true)
	Equal(t, os.IsNotExist(fs.CopyFile(dir.Path("new"), dir.Path("absent"))), true)
}
