package holecopy

import (
	"fmt"
	"strings"
)

// The values are those of holecopy.h, written out so that they exist without cgo too.

// name gives the word at a value's position, or the number of one that a newer library has added.
func name[T ~uint32](value T, names string) string {
	if words := strings.Fields(names); uint32(value) < uint32(len(words)) {
		return words[value]
	}
	return fmt.Sprintf("%T(%d)", value, uint32(value))
}

// Reflink says whether the result may share blocks with its inputs.
type Reflink uint32

const (
	ReflinkDefault Reflink = iota // as ReflinkAuto
	ReflinkAuto                   // clone where the filesystem can, and copy elsewhere
	ReflinkAlways                 // fail rather than copy. In a merge this applies to the base
	ReflinkNever                  // share no blocks. This also rules out server-side copies, which may share them
)

func (v Reflink) String() string {
	return name(v, "default auto always never")
}

// Sparse says where a copy has holes. A clone satisfies all but SparseNever.
type Sparse uint32

const (
	SparseDefault Sparse = iota // as SparseAuto
	SparseAuto                  // keep the holes that the source shows. Where it shows none, find them by reading
	SparseAlways                // also turn written zeros into holes
	SparseExact                 // reproduce an exact map and check the result, or fail. This is the mode for a diff. In CopyRanges, every byte of each range becomes data
	SparseNever                 // allocate everything
	SparseKeep                  // keep the source's holes, and add none. This suits kernels and swap files
)

func (v Sparse) String() string {
	return name(v, "default auto always exact never keep")
}

// Holes says how far a copy believes the source's map.
type Holes uint32

const (
	HolesDefault Holes = iota // as HolesCheck
	HolesCheck                // believe local filesystems that are known to be right. Elsewhere, read a sample of the holes, and read everything on any doubt
	HolesTrust                // believe the filesystem. Where it has no map, a file with no blocks is all hole
	HolesIgnore               // read everything
)

func (v Holes) String() string {
	return name(v, "default check trust ignore")
}

// Sync says what has reached the disk when a call returns.
type Sync uint32

const (
	SyncDefault Sync = iota // SyncEnd for a merge and for a single file that replaces another, and otherwise SyncNone
	SyncNone                // leave it to the kernel
	SyncEnd                 // everything, names included. A tree costs one Syncfs
	SyncEach                // as SyncEnd, by one Fsync for each file and directory
)

func (v Sync) String() string {
	return name(v, "default none end each")
}

// Cache says whether data goes through the page cache.
type Cache uint32

const (
	CacheDefault Cache = iota // as CacheAuto
	CacheAuto                 // whichever is faster
	CacheKeep                 // always. This suits a file that is read next
	CacheBypass               // as little as can be, so that nothing else is evicted
)

func (v Cache) String() string {
	return name(v, "default auto keep bypass")
}

// Strategy says how a merge writes the diff.
type Strategy uint32

const (
	StrategyDefault  Strategy = iota // as StrategyAuto
	StrategyAuto                     // choose by the rules; see Rule
	StrategyRuns                     // write or clone each run by itself
	StrategyGranules                 // round the runs out to granules, and write those whole
)

func (v Strategy) String() string {
	return name(v, "default auto runs granules")
}

// ErrorAction is the answer of OnError. An unknown one stops the job too.
type ErrorAction uint32

const (
	ActionDefault ErrorAction = iota // as ActionStop
	ActionStop                       // fail the job with this error
	ActionSkip                       // leave out the entry, or the piece of metadata, count it, and go on
)

func (v ErrorAction) String() string {
	return name(v, "default stop skip")
}

// Preserve is a set of metadata to keep. Failing to keep what is named is an error.
type Preserve uint32

const (
	PreserveDefault   Preserve = 0  // a file keeps its mode and a tree everything; what cannot be kept is only counted
	PreserveNone      Preserve = 1  // nothing: the umask decides the mode. It cannot be combined with another bit
	PreserveMode      Preserve = 2  // permission bits
	PreserveOwner     Preserve = 4  // user and group
	PreserveTimes     Preserve = 8  // access and modification times
	PreserveXattrs    Preserve = 16 // extended attributes, with ACLs and capabilities
	PreserveHardlinks Preserve = 32 // hard links within a tree
	PreserveAll       Preserve = 62 // mode, owner, times, xattrs and hard links
)

// ErrorKind is what a caller can act on. Later releases may add kinds.
type ErrorKind uint32

const (
	KindIO               ErrorKind = iota + 1 // a system call failed, and no other kind fits
	KindNotFound                              // a path does not exist
	KindExists                                // the destination exists, and Overwrite is off
	KindPermissionDenied                      // the caller may not do this
	KindNoSpace                               // the filesystem or the quota is full
	KindInvalidArgument                       // an option, a range or a descriptor cannot be used, or two options contradict each other
	KindWrongType                             // a directory, FIFO or device stands where a file is expected, or the reverse
	KindSameFile                              // the destination is an input under another name, or lies inside the source tree
	KindSourceChanged                         // an input was written, cut or extended during the job
	KindLengthMismatch                        // a diff, its ranges or its map file do not fit the base's length
	KindInexactMap                            // the job needs an exact map, and the filesystem cannot give or keep one
	KindInvalidMap                            // a map file is malformed
	KindUnsupported                           // the filesystem cannot do what an option demands, such as ReflinkAlways
	KindCancelled                             // the context ended
	KindNotDurable                            // the result is complete and has its name, but may not survive a power cut
	KindLoop                                  // symbolic links lead in a circle
	KindInternal                              // a bug in this library, caught before it reached the caller
	KindBusy                                  // another job is merging into this file in place. Nothing was written
)

func (v ErrorKind) String() string {
	return name(v, "ok io not_found exists permission_denied no_space invalid_argument "+
		"wrong_type same_file source_changed length_mismatch inexact_map "+
		"invalid_map unsupported cancelled not_durable loop internal busy")
}

// Fallback says why a faster path was not taken.
type Fallback uint32

const (
	FallbackNone             Fallback = iota + 1 // the fastest path was taken
	FallbackCloneDisabled                        // the options rule out a clone
	FallbackCloneUnsupported                     // the filesystem cannot clone
	FallbackCrossFilesystem                      // the two files are on different filesystems
	FallbackCloneRefused                         // the filesystem can clone, but would not clone this file or range
	FallbackOffloadFailed                        // a server-side copy failed or made no progress
	FallbackNoMap                                // the source's filesystem shows no holes, so all of it was read
	FallbackMapDoubted                           // the source's map was malformed or hid data, so all of it was read
)

func (v Fallback) String() string {
	return name(v, "default none clone_disabled clone_unsupported cross_filesystem "+
		"clone_refused offload_failed no_map map_doubted")
}

// Rule says what decided a merge's strategy.
type Rule uint32

const (
	RuleUndecided  Rule = iota + 1 // the merge failed before it chose
	RuleRequested                  // the caller named the strategy
	RuleFaster                     // granules cost no space here, so the faster strategy was taken
	RuleMinRuns                    // run by run: there are fewer runs than MinRuns
	RuleMaxPadding                 // run by run: rounding would add more than MaxPadding per run
	RuleRoom                       // run by run: the free space is unknown, too small, or claimed by another merge
	RuleRulesMet                   // granules: all three rules hold
)

func (v Rule) String() string {
	return name(v, "default undecided requested faster min_runs max_padding room rules_met")
}

// Phase says what a job is doing.
type Phase uint32

const (
	PhaseMap   Phase = iota + 1 // finding and checking the diffs' runs
	PhaseClone                  // cloning a whole file. This is one system call, and cannot be cancelled
	PhaseCopy                   // moving data
	PhaseSync                   // waiting for the disk. This cannot be cancelled
	PhaseDone                   // the job has succeeded
)

func (v Phase) String() string {
	return name(v, "default map clone copy sync done")
}

// EntryKind says what an entry of a tree is.
type EntryKind uint32

const (
	EntryFile        EntryKind = iota + 1 // a regular file
	EntryDirectory                        // a directory
	EntrySymlink                          // a symbolic link
	EntryFIFO                             // a named pipe
	EntrySocket                           // a Unix socket
	EntryCharDevice                       // a character device, or an overlayfs whiteout
	EntryBlockDevice                      // a block device
)

func (v EntryKind) String() string {
	return name(v, "default file directory symlink fifo socket char_device block_device")
}

// Accuracy says how far a file's map can be trusted.
type Accuracy uint32

const (
	AccuracyExact       Accuracy = iota + 1 // right to 4 KiB in both directions: a merge accepts it
	AccuracyApproximate                     // the filesystem shows holes, but not exactly enough for a merge
	AccuracyUnknown                         // the filesystem shows no usable map
)

func (v Accuracy) String() string {
	return name(v, "default exact approximate unknown")
}
