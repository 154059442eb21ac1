package holecopy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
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

// streamErrno is what the job is told of a stream's error. It must not make the job try again.
func streamErrno(err error) (errno syscall.Errno) {
	if !errors.As(err, &errno) || errno == syscall.EINTR || errno == 0 {
		return syscall.EIO
	}
	return errno
}

func writeAll(writer io.Writer, part []byte) error {
	count, err := writer.Write(part)
	if err == nil && count != len(part) {
		return fmt.Errorf("%w: its Write returned the count %d for %d bytes, and no error", io.ErrShortWrite, count, len(part))
	}
	return err
}

// readSome gives no bytes only at the end, or with an error.
func readSome(reader io.Reader, buffer []byte) ([]byte, error) {
	for tries := 0; tries < 100; tries++ {
		count, err := reader.Read(buffer)
		if (err == nil || err == io.EOF) && (count < 0 || count > len(buffer)) {
			return nil, fmt.Errorf("its Read returned the count %d for a buffer of %d bytes", count, len(buffer))
		} else if err == io.EOF || err == nil && count > 0 {
			return buffer[:count], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, io.ErrNoProgress
}
