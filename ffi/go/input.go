package holecopy

import (
	"io"
	"os"
)

// An Input is a base, a parent or the file of a diff: a File, a Ranged or an Archive.
type Input = File

// An Archive is an image or a diff in an archive that Pack made.
type Archive struct {
	// A File or a Ranged. Merge and Fold also take any io.Reader, and read it once, to its end.
	Source any
	// It may be empty if the archive has only one image, for a base, and otherwise only one diff.
	Member string
}

// A Ranged is bytes that you fetch, such as an object in a store.
//
// ReadAt is called from several goroutines at once, and never for bytes past Size. If it fails,
// gives too few bytes or panics, the call that needed those bytes fails. Retries are up to ReadAt.
// A job, and the Close of an Image, wait for the calls of it that have begun. So give it a timeout,
// or the job's context.
type Ranged struct {
	ReaderAt io.ReaderAt
	Size     int64
}

// An input is an Input, or the file of a Diff, that has been checked.
type input struct {
	what      string // the name that an error gives it
	source    any    // a string, an *os.File, a Ranged, or an io.Reader of an archive
	isArchive bool
	member    string
}

func checkInput(what string, given Input) (input, error) {
	it := input{what: what, source: given}
	if archive, ok := given.(Archive); ok {
		it = input{what, archive.Source, true, archive.Member}
	}
	switch source := it.source.(type) {
	case string, *os.File:
		return it, nil
	case Ranged:
		if source.ReaderAt == nil || source.Size < 0 {
			return it, invalid("%s is a Ranged with no ReaderAt, or a negative Size", what)
		}
		return it, nil
	case io.Reader:
		if it.isArchive {
			return it, nil
		}
	}
	if it.isArchive {
		return it, invalid("the Source of %s must be a path, an *os.File, a Ranged or an io.Reader, not %T", what, it.source)
	}
	return it, invalid("%s must be a path, an *os.File, a Ranged or an Archive, not %T", what, given)
}

// check gives the diff's file, from whichever field has it.
func (d Diff) check(what string) (it input, err error) {
	given := 0
	for _, isGiven := range [...]bool{d.Path != "", d.File != nil, d.Reader != nil, d.Input != nil} {
		if isGiven {
			given++
		}
	}
	switch {
	case given > 1:
		return it, invalid("%s has more than one of Path, File, Reader and Input; give one of them", what)
	case d.Ranges != nil && !d.HasRanges:
		return it, invalid("%s has Ranges, but HasRanges is not set", what)
	case d.Input != nil && (d.IsArchive || d.Member != ""):
		return it, invalid("%s has an Input, which takes an Archive in place of IsArchive and Member", what)
	case d.Input != nil:
		return checkInput(what+".Input", d.Input)
	case d.Reader != nil:
		return input{what, d.Reader, true, d.Member}, nil
	case d.File != nil:
		return input{"diff", d.File, d.IsArchive, d.Member}, nil
	}
	return input{what + ".Path", d.Path, d.IsArchive, d.Member}, nil
}

// check refuses a member in memory that has no name, or also has a file.
func (m Member) check(what string) error {
	if m.Bytes != nil && (m.Path != "" || m.File != nil || m.HasRanges || m.Ranges != nil || m.MapFile != "") {
		return invalid("%s has Bytes, which go with no Path, File, Ranges or MapFile", what)
	} else if m.Bytes != nil && m.Name == "" {
		return invalid("%s has Bytes, which need a Name", what)
	}
	return nil
}
