// Package fs stands in for CopyFile and CopyDir of github.com/containerd/continuity/fs. To switch,
// change the import line:
//
//	import fs "holecopy/continuity"
//
// As there, and unlike in package holecopy, the destination comes first, a copy gains no holes, and
// a source that is written meanwhile is no error. As in its release 0.5.0, what is copied is always
// synced. The options with which later versions ask for that are accepted too.
package fs

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"holecopy"
)

// A CopyFileOpt is an option of CopyFile.
type CopyFileOpt func(*holecopy.CopyOptions)

// WithFileSync makes the content durable before CopyFile returns, which it is anyway.
func WithFileSync() CopyFileOpt {
	return func(options *holecopy.CopyOptions) { options.Sync = holecopy.SyncEnd }
}

// CopyFile gives target the content of source, keeping holes and cloning where it can. No metadata
// is copied. The target is opened as by os.Create: an existing file is written through, also behind
// a symlink, and a new one has mode 0666 less the umask.
func CopyFile(target, source string, opts ...CopyFileOpt) (err error) {
	defer func() { err = escaped(err) }()
	options := holecopy.CopyOptions{AllowChanges: true, Sparse: holecopy.SparseKeep, Sync: holecopy.SyncEnd}
	for _, apply := range opts {
		apply(&options)
	}
	from, fromMode, err := open(source, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer from.Close()
	if fromMode.IsDir() {
		return &os.PathError{Op: "read", Path: source, Err: syscall.EISDIR}
	}
	// Without O_TRUNC, which would empty the source if the target were another name for it.
	to, toMode, err := open(target, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer func() {
		if failure := to.Close(); err == nil {
			err = failure
		}
	}()
	if !fromMode.IsRegular() || !toMode.IsRegular() {
		return stream(to, from, toMode.IsRegular(), options.Sync != holecopy.SyncNone)
	}
	if _, err := holecopy.CopyFD(context.Background(), from, to, &options); err != nil {
		return &os.LinkError{Op: "copy", Old: source, New: target, Err: err}
	}
	return nil
}

func open(path string, flags int) (*os.File, os.FileMode, error) {
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Mode(), nil
}

// stream copies to or from a pipe or a device, which has no holes to keep.
func stream(to, from *os.File, truncate, sync bool) error {
	if truncate {
		if err := to.Truncate(0); err != nil {
			return err
		}
	}
	if _, err := io.Copy(to, from); err != nil || !sync {
		return err
	}
	// A pipe or a terminal has nothing to sync.
	if err := to.Sync(); !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// An XAttrErrorHandler is asked about an xattr that could not be copied from src to dst. The key
// is empty if the names could not be listed. With nil the copy goes on; any other answer stops it,
// and is what CopyDir returns.
type XAttrErrorHandler func(dst, src, xattrKey string, err error) error

// A CopyDirOpt is an option of CopyDir.
type CopyDirOpt func(*dirOptions) error

type dirOptions struct {
	tree    holecopy.TreeOptions
	handler XAttrErrorHandler
}

// WithXAttrErrorHandler lets a handler decide about xattr errors. Without one they stop the copy.
func WithXAttrErrorHandler(handler XAttrErrorHandler) CopyDirOpt {
	return func(options *dirOptions) error {
		options.handler = handler
		return nil
	}
}

// WithAllowXAttrErrors leaves out the xattrs that cannot be copied.
func WithAllowXAttrErrors() CopyDirOpt {
	return WithXAttrErrorHandler(func(_, _, _ string, _ error) error { return nil })
}

// WithXAttrExclude leaves out the xattrs with these full names. It may be given more than once.
func WithXAttrExclude(keys ...string) CopyDirOpt {
	return func(options *dirOptions) error {
		options.tree.XattrExclude = append(options.tree.XattrExclude, keys...)
		return nil
	}
}

// WithCopyFileSync makes every file durable before CopyDir returns, which it is anyway.
func WithCopyFileSync() CopyDirOpt {
	return WithCopyDirSync()
}

// WithCopyDirSync makes every file and directory durable before CopyDir returns, as they are anyway.
func WithCopyDirSync() CopyDirOpt {
	return func(options *dirOptions) error {
		options.tree.Sync = holecopy.SyncEnd
		return nil
	}
}

// CopyDir copies the directory src to dst, with owners, modes, times, xattrs, hard links and
// special files. Either may be a symlink to a directory. If dst exists it is reused: it takes the
// metadata of src, and keeps the entries that src does not have. A file there is written through if
// it is a mount point or has other hard links, and is otherwise replaced.
func CopyDir(dst, src string, opts ...CopyDirOpt) error {
	options := dirOptions{tree: holecopy.TreeOptions{
		Preserve:     holecopy.PreserveAll,
		Sparse:       holecopy.SparseKeep,
		Sync:         holecopy.SyncEnd,
		Overwrite:    true,
		WriteThrough: true,
		AllowChanges: true,
	}}
	for _, apply := range opts {
		if err := apply(&options); err != nil {
			return err
		}
	}
	root, err := follow(dst)
	if err != nil {
		return escaped(err)
	}
	var failure error // the handler's, which CopyDir returns in place of the engine's
	// With OnError set, an entry that vanishes is an error too.
	options.tree.OnError = func(err *holecopy.Error) holecopy.ErrorAction {
		if failure != nil || options.handler == nil || !strings.Contains(err.Operation, "_xattr") {
			return holecopy.ActionStop
		}
		failure = options.handler(filepath.Join(dst, err.Entry), filepath.Join(src, err.Entry), err.Xattr, escaped(err))
		if failure != nil {
			return holecopy.ActionStop
		}
		return holecopy.ActionSkip
	}
	if _, err = holecopy.CopyTree(context.Background(), src, root, &options.tree); failure != nil {
		return escaped(failure)
	}
	return err
}

// follow resolves a symlink at path, which CopyTree would not. A path that is absent stays as is.
func follow(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	// The empty path would resolve to the working directory.
	if path == "" || errors.Is(err, os.ErrNotExist) {
		return path, nil
	}
	return resolved, err
}
