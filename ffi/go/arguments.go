package holecopy

import (
	"os"
)

// A job is known by its number to cgo, and by its name otherwise.
type job struct {
	number int
	name   string
}

// These are the types of a job's arguments, each with the name that an error gives it.

type pathArgument struct {
	name string
	path string
}

type descriptorArgument struct {
	name string
	file *os.File
}

type fileArgument struct {
	name string
	file File
}

// A maybeArgument is a fileArgument that may be nil.
type maybeArgument fileArgument

type inputArgument struct {
	name  string
	input Input
}

type diffArgument struct {
	name string
	diff Diff
}

type rangesArgument struct {
	name   string
	ranges []Range
}

type diffsArgument struct {
	name  string
	diffs []Diff
}

type membersArgument struct {
	name    string
	members []Member
}

type sourceArgument struct {
	name   string
	source Source
}

type destinationArgument struct {
	name        string
	destination Destination
}

// asStream gives an end of a job as a reader or a writer, unless it is a file.
func asStream[T any](end any) (stream T, isStream bool) {
	if _, isFile := end.(*os.File); !isFile {
		stream, isStream = end.(T)
	}
	return stream, isStream
}

func orDefault[T any](options *T) *T {
	if options == nil {
		return new(T)
	}
	return options
}
