package holecopy

import "time"

// A CopyReport says what CopyFile, CopyFD or CopyRanges did. Every report has these fields.
type CopyReport struct {
	BytesCloned      int64 // now shared with an input; a whole-file clone counts the file's length
	BytesOffloaded   int64 // copied by the kernel or the server, with the small holes among them
	BytesWritten     int64 // written by this process
	HoleBytes        int64 // shown as holes by the source's map, and never read
	ZeroBytesSkipped int64 // read, found to be zero, and left as holes
	MetadataSkipped  int64 // owners, modes, times, xattrs and hard links that could not be kept
	Workers          int   // the most threads that worked at once
	Elapsed          time.Duration
	Fallback         Fallback
}

// A MergeReport says what Merge or MergeInPlace did or, in a dry run, would do.
type MergeReport struct {
	CopyReport
	Strategy     Strategy // StrategyAuto if the merge failed before it chose
	Rule         Rule
	Runs         int64 // unbroken stretches of changed bytes, with all diffs laid over one another
	DiffBytes    int64 // the bytes in those runs: what StrategyRuns lays over the base
	RoundedBytes int64 // the runs rounded out: what StrategyGranules lays over the base
	Writes       int64 // writes and range clones made
	BaseReads    int64
}

// A TreeReport says what CopyTree did.
type TreeReport struct {
	CopyReport
	Files       int64 // regular files whose data was copied
	Directories int64 // the root among them
	Symlinks    int64
	Hardlinks   int64 // further names of an entry that was already copied
	FIFOs       int64
	Sockets     int64
	Devices     int64
	Excluded    int64 // left out by Filter; a directory counts once
	Skipped     int64 // skipped by OnError, or special files that this user or filesystem cannot make
}

// A MapSummary is what WriteMap has written.
type MapSummary struct {
	Accuracy Accuracy // exact, unless AllowInexact let another map through
	Runs     int64    // the entries with data
}
