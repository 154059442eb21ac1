package fs

import (
	"errors"
	"os"
	"strings"
	"syscall"
)

// writeThrough copies a file into the one that is at its target, if that is a mount point or has
// other names. It gives false if the entry is left to the engine.
func (c *dirCopy) writeThrough(entry string, isMounted bool) bool {
	// Not filepath.Join, which would drop the name before a "..", though it may be a symlink.
	target, source := c.dst+"/"+entry, c.src+"/"+entry
	var from, to syscall.Stat_t
	if !isFile(target, &to) || to.Nlink == 1 && !isMounted || !isFile(source, &from) {
		return false
	}
	old, wanted := inode{uint64(to.Dev), to.Ino}, inode{uint64(from.Dev), from.Ino}
	// One file cannot be the copy of two, nor of itself.
	if given, isWritten := c.written[old]; isWritten || old == wanted {
		return isWritten && given == wanted
	}
	if c.written == nil {
		c.written = map[inode]inode{}
	}
	c.written[old] = wanted
	if c.failure == nil && c.succeeds(CopyFile(target, source)) {
		c.succeeds(c.copyMetadata(entry, target, source, &from))
	}
	return true
}

func isFile(path string, status *syscall.Stat_t) bool {
	return syscall.Lstat(path, status) == nil && status.Mode&syscall.S_IFMT == syscall.S_IFREG
}

// copyMetadata starts with the owner, since a change of it clears setuid and capabilities.
func (c *dirCopy) copyMetadata(entry, target, source string, from *syscall.Stat_t) error {
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some filesystems refuse even a change to the owner that the file has.
	if err := file.Chown(int(from.Uid), int(from.Gid)); err != nil {
		var to syscall.Stat_t
		if !isFile(target, &to) || to.Uid != from.Uid || to.Gid != from.Gid {
			return err
		}
	}
	if err := c.copyXAttrs(entry, target, source); err != nil {
		return err
	}
	if err := syscall.Chmod(target, from.Mode&0o7777); err != nil {
		return &os.PathError{Op: "chmod", Path: target, Err: err}
	}
	if err := syscall.UtimesNano(target, []syscall.Timespec{from.Atim, from.Mtim}); err != nil {
		return &os.PathError{Op: "utimes", Path: target, Err: err}
	}
	return file.Sync()
}

func (c *dirCopy) copyXAttrs(entry, target, source string) error {
	// Linux allows no longer list of names, and no longer value.
	buffer := make([]byte, 64<<10)
	size, err := syscall.Listxattr(source, buffer)
	if errors.Is(err, syscall.ENOTSUP) {
		return nil
	} else if err != nil {
		return c.askHandler(entry, "", &os.PathError{Op: "listxattr", Path: source, Err: err})
	}
	for _, key := range strings.Split(string(buffer[:size]), "\x00") {
		if key == "" || c.excludes(key) {
			continue
		}
		failure := &os.PathError{Op: "getxattr " + key, Path: source}
		if size, failure.Err = syscall.Getxattr(source, key, buffer); failure.Err == nil {
			failure = &os.PathError{Op: "setxattr " + key, Path: target, Err: syscall.Setxattr(target, key, buffer[:size], 0)}
		}
		if failure.Err != nil {
			if err := c.askHandler(entry, key, failure); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *dirCopy) excludes(key string) bool {
	for _, excluded := range c.tree.XattrExclude {
		if key == excluded {
			return true
		}
	}
	return false
}
