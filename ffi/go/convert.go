package holecopy

import (
	"io/fs"
	"os"
)

// A long list is converted in batches of this many, and the context is checked between them.
const batch = 1 << 16

// unixBits moves Go's special bits to where Unix has them, so fs.ModeSetuid|0o755 is 0o4755.
func unixBits(mode fs.FileMode) uint32 {
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&special != 0 {
			mode = mode&^special | 0o1000<<i
		}
	}
	return uint32(mode)
}

// holdOpen keeps a file open while its descriptor is used. File.Fd would not, and would also switch
// the file to blocking mode.
func holdOpen(what string, file *os.File, use func(uintptr) error) (err error) {
	raw, failure := file.SyscallConn()
	if failure != nil {
		return invalid("the %s must be an open file", what).because(failure)
	}
	if raw.Control(func(fd uintptr) { err = use(fd) }) != nil {
		return invalid("the %s must be an open file", what).because(fs.ErrClosed)
	}
	return err
}
