package holecopy

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// A Range is bytes to take from one place and put in another.
//
// In a list, destinations are sorted and disjoint. An empty range does nothing.
type Range struct {
	SourceOffset      int64 // where the bytes are in the source or the diff
	DestinationOffset int64 // where they go
	Length            int64
}

// A File is a path as a string, or an *os.File, which keeps its offset.
type File any

// A Diff is one layer of a merge: a file, and which of its bytes count.
//
// With only a Path, its seal says which. In a diff with no seal, a hole means "unchanged", and
// written zeros mean "now zero". With Ranges or a MapFile, the file may be dense or packed end to end.
type Diff struct {
	Path string
	File *os.File // an open file, in place of Path

	// With HasRanges, only Ranges count, and none means that nothing changed. Ranges without the
	// flag are an error: a nil slice must not turn into "use the file's map" by accident.
	Ranges    []Range
	HasRanges bool

	// MapFile lists the bytes that count, as WriteMap and "holecopy map --json" write them.
	MapFile string

	// With IsArchive, the file is an archive that Pack made, and the diff lies in it. Member names
	// it, if the archive has several.
	IsArchive bool
	Member    string

	// Reader gives an archive's bytes, in place of Path and File. It is read once, to its end.
	Reader io.Reader

	// Input is any Input, such as an Archive in a Ranged, in place of Path, File and Reader.
	Input Input
}

// A Source is bytes that are read once: a path as a string, an *os.File, or any other io.Reader.
//
// A regular file is read from its offset on, and keeps that offset. The context ends the wait for
// an *os.File that is silent, but cannot interrupt another reader's Read.
type Source any

// A Destination is where bytes go: the path of a new file as a string, an *os.File, or any other
// io.Writer. A writer is neither flushed nor closed.
type Destination any

// A Member is a file for Pack.
type Member struct {
	Kind MemberKind // MemberImage or MemberDiff; a diff that is packed as an image loses its zeros
	Path string
	File *os.File // an open file, in place of Path
	Name string   // in the archive, perhaps with folders; if it is empty, the last part of Path

	// These are as in a Diff, and only a diff may have them.
	Ranges    []Range
	HasRanges bool
	MapFile   string

	// For a diff: the image or the diff that it lies directly on. Its check pages come from there.
	Parent Input

	// Unless it is nil, this is an image that exists only in memory, in place of Path and File. It
	// needs a Name, and its mode is 600.
	Bytes []byte
}

func (m Member) file() Diff {
	return Diff{Path: m.Path, File: m.File, Ranges: m.Ranges, HasRanges: m.HasRanges, MapFile: m.MapFile}
}

// MemberInfo is what an archive says of one of its files.
type MemberInfo struct {
	Name   string // a relative path, with a slash after each folder
	Kind   MemberKind
	Length int64 // holes included
}

// Progress says how far a job has come.
type Progress struct {
	Phase    Phase
	Done     int64 // bytes dealt with, holes included; it never falls
	Total    int64 // what Done will reach
	HasTotal bool  // a tree does not know its Total until it ends
	Files    int64 // files finished: in a tree, every entry that is not a directory

	DataDone  int64 // bytes of data that were moved; holes and clones are left out
	DataTotal int64 // with HasTotal, an estimate of what DataDone will reach; exact at the end
}

// An Entry is what a tree's Filter is asked about.
type Entry struct {
	Path string    // below the source's root
	Kind EntryKind // with FollowSymlinks, a link is what it points to
}

// Preserve is a set of metadata to keep. Failing to keep what is named is an error.
type Preserve uint32

const (
	PreserveDefault    Preserve = 0   // a file keeps its mode and a tree everything; what cannot be kept is only counted
	PreserveNone       Preserve = 1   // nothing: the umask decides the mode. It cannot be combined with another bit
	PreserveMode       Preserve = 2   // permission bits
	PreserveOwner      Preserve = 4   // user and group
	PreserveTimes      Preserve = 8   // access and modification times
	PreserveXattrs     Preserve = 16  // extended attributes, with ACLs and capabilities
	PreserveHardlinks  Preserve = 32  // hard links within a tree
	PreserveAll        Preserve = 62  // mode, owner, times, xattrs and hard links
	PreserveAcls       Preserve = 64  // ACLs, without the other xattrs
	PreserveIfPossible Preserve = 128 // what cannot be kept of the other bits is only counted, and is no error
)

// name gives the word at a value's position, or the number of one that a newer library has added.
func name[T ~uint32](value T, names string) string {
	if words := strings.Fields(names); uint32(value) < uint32(len(words)) {
		return words[value]
	}
	return fmt.Sprintf("%T(%d)", value, uint32(value))
}
