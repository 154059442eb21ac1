package holecopy

import (
	"context"
	"os"
)

// An Extent is a stretch of a file.
type Extent struct {
	Offset int64
	Length int64
}

// Extents starts to list where a regular file has data, without reading any. This is the map that
// a merge would use. The list is clipped to the window; nil is the whole file.
//
// The context stops the opening, which writes out the file's dirty pages, and is checked again at
// each extent. Close the stream if it is not read to its end.
//
// The stream has a descriptor of its own, so an open file may be closed at once. Closing the
// stream, like any close, releases the process's fcntl record locks on the file.
func Extents(ctx context.Context, file File, window *Extent, options *ExtentsOptions) (*ExtentStream, error) {
	return listExtents(ctx, window, func(stream *ExtentStream) error {
		return stream.open(file, window, orDefault(options))
	})
}

func listExtents(ctx context.Context, window *Extent, open func(*ExtentStream) error) (*ExtentStream, error) {
	if window != nil && (window.Offset < 0 || window.Length < 0) {
		return nil, invalid("the window must not be negative: %+v", *window)
	}
	if err := checkContext(ctx, cannotList); err != nil {
		return nil, err
	}
	stream := &ExtentStream{ctx: ctx, batch: make([]Extent, extentsPerRead)}
	if err := open(stream); err != nil {
		return nil, err
	}
	return stream, nil
}

// ExtentsOptions are the options of Extents.
type ExtentsOptions struct {
	// A directory beneath which the path must lie. The path is then relative to it, and one that
	// leads out, also by a symlink, is an error.
	SourceRoot *os.File
}

// An ExtentStream gives the data ranges of one file, in order. It is used as a bufio.Scanner is,
// by one goroutine at a time.
type ExtentStream struct {
	Accuracy   Accuracy // how far the map can be trusted
	Reason     string   // why it is not exact
	FileLength int64    // of the whole file, whatever the window

	ctx     context.Context
	source  extentSource // nil once it has ended, failed or been closed
	batch   []Extent
	pending []Extent
	current Extent
	err     error
}

type extentSource interface {
	// read fills as much of batch as it can. Less than all of it is the end, or an error.
	read(batch []Extent) (int, error)
	close()
}

const (
	extentsPerRead = 256
	cannotList     = "cannot list extents"
)

// Next moves to the next extent. It is false at the end, after Close, and on an error.
func (s *ExtentStream) Next() bool {
	if (s.source != nil || len(s.pending) > 0) && s.ctx.Err() != nil {
		s.err = checkContext(s.ctx, cannotList)
		s.Close()
	}
	if len(s.pending) == 0 && s.source != nil {
		var count int
		if count, s.err = s.source.read(s.batch); count < len(s.batch) {
			s.Close()
		}
		s.pending = s.batch[:count]
	}
	if len(s.pending) == 0 {
		return false
	}
	s.current, s.pending = s.pending[0], s.pending[1:]
	return true
}

// Extent is the one that Next moved to.
func (s *ExtentStream) Extent() Extent {
	return s.current
}

// Err is what cut the list short. Check it once Next is false.
func (s *ExtentStream) Err() error {
	return s.err
}

// Close releases the stream's descriptor. It may be called again, and always returns nil.
func (s *ExtentStream) Close() error {
	if s.source != nil {
		s.source.close()
	}
	s.source, s.pending = nil, nil
	return nil
}
