package holecopy

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// A code is used again after this many failures. That is far more than can be on their way at once.
const failureCodes = 1 << 14

// A fetcher reads the Ranged sources of one job or image. The library knows a source by its number
// and a failure by its code, so that each call gets the very error that made it fail.
type fetcher struct {
	sources []io.ReaderAt
	running sync.WaitGroup

	lock     sync.Mutex
	lastCode int
	failures map[int]error
}

func (f *fetcher) add(source io.ReaderAt) (number int) {
	f.sources = append(f.sources, source)
	return len(f.sources) - 1
}

// start reads on a goroutine of its own. Then it calls answer, with the bytes or a code above 0.
func (f *fetcher) start(number int, offset int64, length int, answer func(bytes []byte, code int)) {
	f.running.Add(1)
	go func() {
		defer f.running.Done()
		bytes, err := make([]byte, length), errors.New("its ReadAt has called runtime.Goexit")
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("its ReadAt has panicked: %v", value)
			}
			answer(bytes, f.keep(err))
		}()
		err = readFully(f.sources[number], bytes, offset)
	}()
}

func readFully(source io.ReaderAt, bytes []byte, offset int64) error {
	count, err := source.ReadAt(bytes, offset)
	if err != nil && err != io.EOF {
		return err
	} else if count != len(bytes) {
		return fmt.Errorf("%w: its ReadAt gave %d of the %d bytes at %d", io.ErrUnexpectedEOF, count, len(bytes), offset)
	}
	return nil
}

// keep gives an error its code. Nil has 0.
func (f *fetcher) keep(err error) int {
	if err == nil {
		return 0
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.failures == nil {
		f.failures = map[int]error{}
	}
	f.lastCode = f.lastCode%failureCodes + 1
	f.failures[f.lastCode] = err
	return f.lastCode
}

// explain adds to the library's error the one that has this code, if there is one.
func (f *fetcher) explain(err *Error, code int) *Error {
	f.lock.Lock()
	cause := f.failures[code]
	f.lock.Unlock()
	if cause == nil {
		return err
	}
	err.Errno = streamErrno(cause)
	return err.because(cause)
}
