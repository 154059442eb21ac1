package holecopy

import (
	"context"
	"io"
	"io/fs"
	"runtime"
	"sync"
)

// An Image is the bytes that a merge would give, read where they lie. It is an io.ReaderAt and an
// io.Closer, and io.NewSectionReader makes it a stream.
//
// Any number of goroutines may use it at once. A read that has failed may be tried again.
type Image struct {
	// The goroutines behind an image hold only this. So as an os.File is, it is closed when it is lost.
	open *openImage
}

type openImage struct {
	ctx     context.Context
	size    int64
	source  imageSource
	closing chan struct{}
	once    sync.Once
}

// An imageSource does an Image's work, with cgo or without. Once it is closed, each call fails.
type imageSource interface {
	read(ctx context.Context, bytes []byte, offset int64) (int, error)
	prefetch(ctx context.Context, extents []Extent) error
	extents(stream *ExtentStream, window *Extent) error
	scan(ctx context.Context, chunkSize int64) (chunkSource, error)
	close()
}

type chunkSource interface {
	// next gives no bytes at the end.
	next() (offset int64, bytes []byte, err error)
	close()
}

const cannotRead = "cannot read the image"

// OpenImage lays diffs, oldest first, over a base, and writes nothing. There may be no diffs. It
// refuses what a merge would refuse, a stream, and an archive of format 1.
//
// The image is closed when the context ends. It has descriptors of its own, so an open file may be
// closed at once. Closing the image, like any close, may release the process's fcntl record locks.
func OpenImage(ctx context.Context, base Input, diffs []Diff, options *ImageOptions) (*Image, error) {
	source, size, err := openSource(ctx, orDefault(options), inputArgument{"base", base}, diffsArgument{"diffs", diffs})
	if err != nil {
		return nil, err
	}
	open := &openImage{ctx: ctx, size: size, source: source, closing: make(chan struct{})}
	if ended := ctx.Done(); ended != nil {
		go func() {
			select {
			case <-ended:
				open.close()
			case <-open.closing:
			}
		}()
	}
	image := &Image{open}
	runtime.SetFinalizer(image, func(*Image) { go open.close() })
	return image, nil
}

// Size is how many bytes the image has.
func (i *Image) Size() int64 {
	return i.open.size
}

// ReadAt gives fewer bytes than were asked for only with an error, which is io.EOF at the end.
func (i *Image) ReadAt(bytes []byte, offset int64) (int, error) {
	return i.ReadAtContext(context.Background(), bytes, offset)
}

// ReadAtContext is as ReadAt, for a read that can be cancelled by itself.
func (i *Image) ReadAtContext(ctx context.Context, bytes []byte, offset int64) (count int, err error) {
	if offset < 0 {
		return 0, invalid("the offset must not be negative: %d", offset)
	}
	err = i.use(ctx, func() (err error) {
		if len(bytes) > 0 {
			count, err = i.open.source.read(ctx, bytes, offset)
		}
		return err
	})
	if err == nil && count < len(bytes) {
		err = io.EOF
	}
	return count, err
}

// Extents lists where the image may have data. The rest is zeros. The list is clipped to the
// window; nil is the whole image.
func (i *Image) Extents(ctx context.Context, window *Extent) (*ExtentStream, error) {
	return listExtents(ctx, window, func(stream *ExtentStream) error {
		return i.use(ctx, func() error { return i.open.source.extents(stream, window) })
	})
}

// Prefetch loads stretches that are read soon, in any order, with few and parallel requests. It
// returns when an archive's frames are in the cache, which keeps as many as it holds.
func (i *Image) Prefetch(ctx context.Context, extents []Extent) error {
	for index, it := range extents {
		if it.Offset < 0 || it.Length < 0 {
			return invalid("the extent at index %d must not be negative: %+v", index, it)
		}
	}
	return i.use(ctx, func() error { return i.open.source.prefetch(ctx, extents) })
}

// Scan goes through the image in chunks of this size, from 1 byte to 1 GiB, and gives visit those
// that are not all zeros, in order. Holes are not read, and Ranged sources are read ahead.
//
// Visit may keep the bytes. An error of it ends the scan, and is returned as it is.
func (i *Image) Scan(ctx context.Context, chunkSize int64, visit func(offset int64, bytes []byte) error) error {
	if chunkSize < 0 {
		return invalid("ChunkSize must not be negative: %d", chunkSize)
	}
	var chunks chunkSource
	if err := i.use(ctx, func() (err error) { chunks, err = i.open.source.scan(ctx, chunkSize); return err }); err != nil {
		return err
	}
	defer chunks.close()
	for {
		var offset int64
		var bytes []byte
		if err := i.use(ctx, func() (err error) { offset, bytes, err = chunks.next(); return err }); err != nil || len(bytes) == 0 {
			return err
		} else if err := visit(offset, bytes); err != nil {
			return err
		}
	}
}

// Close ends the reads that wait, which fail as later ones do, with an error that matches
// fs.ErrClosed. Then it waits for the calls of a Ranged that have begun, so none of those may call
// it. It may be called again, and always returns nil.
func (i *Image) Close() error {
	i.open.close()
	return nil
}

func (o *openImage) close() {
	o.once.Do(func() {
		close(o.closing)
		o.source.close()
	})
}

// use does the work unless the call or the image has ended. That also explains any failure.
func (i *Image) use(ctx context.Context, work func() error) error {
	defer runtime.KeepAlive(i)
	if ctx == nil {
		return errNilContext()
	} else if ended := i.open.whyEnded(ctx); ended != nil {
		return ended
	}
	err := work()
	if err != nil {
		if ended := i.open.whyEnded(ctx); ended != nil {
			return ended
		}
	}
	return err
}

func (o *openImage) whyEnded(ctx context.Context) error {
	for _, cause := range [...]error{ctx.Err(), o.ctx.Err()} {
		if cause != nil {
			return cancelled("read", cannotRead, cause)
		}
	}
	select {
	case <-o.closing:
		return invalid(cannotRead).because(fs.ErrClosed)
	default:
		return nil
	}
}
