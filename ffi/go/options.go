package holecopy

import "io/fs"

// CopyOptions are those of CopyFile, CopyFD and CopyRanges.
//
// The last two refuse Overwrite, Mode and Preserve: their file exists and keeps its own.
type CopyOptions struct {
	Reflink      Reflink
	Sparse       Sparse
	Holes        Holes
	Sync         Sync
	Cache        Cache
	Preserve     Preserve
	Overwrite    bool  // replace a file or symlink at the destination, atomically
	AllowChanges bool  // accept a source that is written meanwhile
	Workers      int   // the most threads to work with; 0 lets the job choose
	RateLimit    int64 // the most bytes to move in a second; holes and clones are free

	// Mode is for the new file, instead of the source's. It is refused without HasMode.
	Mode    fs.FileMode
	HasMode bool

	// Progress is called when the phase changes, about 20 times a second in between, and last
	// with PhaseDone on success.
	Progress func(Progress)
}

// MergeOptions are those of Merge and MergeInPlace. Fields without a comment are as in CopyOptions.
//
// MergeInPlace refuses Overwrite, Mode, Preserve and ReflinkAlways.
type MergeOptions struct {
	Strategy Strategy // run by run, or in whole granules
	Granule  int64    // a multiple of 4 KiB, up to 1 GiB; 0 means 1 MiB

	// MinRuns is the fewest runs for which StrategyAuto spends space on granules, instead of
	// 262,144. It is refused without HasMinRuns.
	MinRuns    int64
	HasMinRuns bool

	// MaxPadding is the most bytes per run that StrategyAuto lets rounding add, instead of 64 KiB.
	// It is refused without HasMaxPadding.
	MaxPadding    int64
	HasMaxPadding bool

	// AllowResize accepts diffs of another length. Data past the end extends the base, a trailing
	// hole does not, and a longer base keeps its tail.
	AllowResize bool

	// AllowDenseDiff accepts a diff that has no hole at all and a page of zeros. Every page of it
	// then counts.
	AllowDenseDiff bool

	TrustDiffMap bool // believe a diff's holes, though its filesystem is not known to be exact
	DryRun       bool // write nothing, and report the plan

	Reflink   Reflink
	Sync      Sync
	Cache     Cache
	Preserve  Preserve
	Overwrite bool
	Workers   int
	RateLimit int64
	Mode      fs.FileMode
	HasMode   bool
	Progress  func(Progress)
}

// TreeOptions are those of CopyTree. Fields without a comment are as in CopyOptions.
type TreeOptions struct {
	// Filter is asked about each entry below the root, in no set order. False leaves out the entry
	// and all below it.
	Filter func(Entry) bool

	// OnError is asked about each entry or piece of metadata that fails. Without it, the first
	// failure stops the job.
	OnError func(*Error) ErrorAction

	XattrExclude   []string // the full names of xattrs to leave out
	OneFileSystem  bool     // copy a mount point as an empty directory
	FollowSymlinks bool     // copy what the source's links point to; a loop is an error
	Overwrite      bool     // replace entries of an existing tree singly, and delete nothing else

	Progress     func(Progress)
	AllowChanges bool
	Workers      int
	RateLimit    int64
	Reflink      Reflink
	Sparse       Sparse
	Holes        Holes
	Sync         Sync
	Cache        Cache
	Preserve     Preserve
}

// Progress says how far a job has come.
type Progress struct {
	Phase    Phase
	Done     int64 // bytes dealt with, holes included; it never falls
	Total    int64 // what Done will reach
	HasTotal bool  // a tree does not know its Total until it ends
	Files    int64 // files finished: in a tree, every entry that is not a directory
}

// An Entry is what a tree's Filter is asked about.
type Entry struct {
	Path string    // below the source's root
	Kind EntryKind // with FollowSymlinks, a link is what it points to
}

// MapOptions are the options of WriteMap.
type MapOptions struct {
	AllowInexact   bool           // write a map that a merge would refuse
	AllowDenseDiff bool           // as in MergeOptions
	Progress       func(Progress) // as in CopyOptions, with PhaseMap and PhaseDone
}
