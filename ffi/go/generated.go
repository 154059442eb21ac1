// Code generated from core/api by `make generate`. DO NOT EDIT.

package holecopy

import (
	"context"
	"io/fs"
	"os"
	"time"
)

// CopyFile copies a regular file to a new one, keeping its holes, and cloning it where it can.
//
// The copy gets its name last. After any failure but KindNotDurable, the destination is absent or
// is what it was. One that exists is an error, unless Overwrite is set.
func CopyFile(ctx context.Context, source File, destination string, options *CopyOptions) (report CopyReport, err error) {
	err = run(ctx, job{0, "copy_file"}, orDefault(options), &report, fileArgument{"source", source}, pathArgument{"destination", destination})
	return report, err
}

// CopyFD makes one open regular file equal to another, in place, its length included.
//
// Both keep their offsets and flags. The destination must be writable and not in append mode. After
// a failure its content is unspecified.
func CopyFD(ctx context.Context, source *os.File, destination *os.File, options *CopyOptions) (report CopyReport, err error) {
	err = run(ctx, job{1, "copy_fd"}, orDefault(options), &report, descriptorArgument{"source", source}, descriptorArgument{"destination", destination})
	return report, err
}

// CopyRanges copies ranges between open regular files, and leaves all other bytes alone.
//
// The files are as for CopyFD, and may be the same. Destinations are sorted and disjoint. A range
// past the source's end, or one that reads what a range writes in the same file, is refused before
// any write.
func CopyRanges(ctx context.Context, source *os.File, destination *os.File, ranges []Range, options *CopyOptions) (report CopyReport, err error) {
	err = run(ctx, job{2, "copy_ranges"}, orDefault(options), &report, descriptorArgument{"source", source}, descriptorArgument{"destination", destination}, rangesArgument{"ranges", ranges})
	return report, err
}

// CopyTree copies a directory, with all that is in it and its metadata.
//
// The destination is the copy itself. It must be absent or an empty directory, unless Overwrite is
// set, and is never followed if it is a symlink. After a failure the copy stays, partial, but holds
// only whole files.
func CopyTree(ctx context.Context, source string, destination string, options *TreeOptions) (report TreeReport, err error) {
	err = run(ctx, job{3, "copy_tree"}, orDefault(options), &report, pathArgument{"source", source}, pathArgument{"destination", destination})
	return report, err
}

// Merge lays diffs, oldest first, over a base, into a new file.
//
// The base is never written, so a running VM may map it. Before any write, a diff that was made for
// another base is refused with KindWrongBase, and one with no seal and no exact map with
// KindInexactMap. The output gets its name last, as in CopyFile, and by default is durable on
// return.
func Merge(ctx context.Context, base Input, diffs []Diff, output string, options *MergeOptions) (report MergeReport, err error) {
	err = run(ctx, job{4, "merge"}, orDefault(options), &report, inputArgument{"base", base}, diffsArgument{"diffs", diffs}, pathArgument{"output", output})
	return report, err
}

// MergeInPlace writes diffs, oldest first, into the base itself.
//
// While the base is open or mapped elsewhere, it waits 2 s, and then fails with KindBusy before any
// write. If you have it open yourself, pass that file, open for reading and writing. After a
// failure or a kill, the base may be partly merged. The same call again completes it.
func MergeInPlace(ctx context.Context, base File, diffs []Diff, options *MergeOptions) (report MergeReport, err error) {
	err = run(ctx, job{5, "merge_in_place"}, orDefault(options), &report, fileArgument{"base", base}, diffsArgument{"diffs", diffs})
	return report, err
}

// WriteMap saves a diff's map, so that its MapFile can take it back after it has lost its holes.
//
// Unless AllowInexact is set, a map that a merge would refuse fails with KindInexactMap, and
// nothing is written. A path gets its name last. After any other failure, what an open file or a
// stream was given is cut short, and no merge takes it.
func WriteMap(ctx context.Context, file File, output Destination, options *MapOptions) (report MapReport, err error) {
	err = run(ctx, job{6, "write_map"}, orDefault(options), &report, fileArgument{"file", file}, destinationArgument{"output", output})
	return report, err
}

// MakeDiff makes a diff that, merged over the old image, gives the new one.
//
// With an old image, the diff holds the pages that differ. With Ranges and no old image, it holds
// every byte of them, zeros too. With both, it holds the dirty pages that differ. A guest whose
// memory is read must be paused. The diff is sealed unless it is to be Bare, and gets its name
// last.
func MakeDiff(ctx context.Context, old File, new File, output string, options *MakeDiffOptions) (report DiffReport, err error) {
	err = run(ctx, job{7, "make_diff"}, orDefault(options), &report, maybeArgument{"old", old}, fileArgument{"new", new}, pathArgument{"output", output})
	return report, err
}

// Fold folds diffs, oldest first, into one diff that a merge takes in place of them all.
//
// Its map is exactly the union of theirs. It is sealed unless it is to be Bare, and gets its name
// last.
func Fold(ctx context.Context, diffs []Diff, output string, options *FoldOptions) (report FoldReport, err error) {
	err = run(ctx, job{8, "fold"}, orDefault(options), &report, diffsArgument{"diffs", diffs}, pathArgument{"output", output})
	return report, err
}

// Seal seals the diff that a VMM has just written, in place, so that any tool can move it.
//
// The seal follows the diff's pages, and holds its map. With a Parent it also holds check pages, by
// which a merge knows a wrong base. It costs the map and not the data. A second run changes
// nothing, or completes one that was killed. An open file must be open for reading and writing.
func Seal(ctx context.Context, diff Diff, options *SealOptions) (report SealReport, err error) {
	err = run(ctx, job{9, "seal"}, orDefault(options), &report, diffArgument{"diff", diff})
	return report, err
}

// Compare compares the bytes and the lengths of two files, and stops at the first difference.
//
// A difference is no error: the report tells of it. A hole equals written zeros.
func Compare(ctx context.Context, first File, second File, options *CompareOptions) (report CompareReport, err error) {
	err = run(ctx, job{10, "compare"}, orDefault(options), &report, fileArgument{"first", first}, fileArgument{"second", second})
	return report, err
}

// Digest gives a checksum of a file's bytes and length, without reading its holes.
//
// A hole and written zeros give the same digest, so a digest does not identify a diff.
func Digest(ctx context.Context, file File, options *DigestOptions) (report DigestReport, err error) {
	err = run(ctx, job{11, "digest"}, orDefault(options), &report, fileArgument{"file", file})
	return report, err
}

// DigHoles turns a file's pages of zeros into holes, in place. An open file must be open for
// reading and writing.
//
// No byte and no length changes, even if the process is killed. While the file is open for writing
// elsewhere, it waits 2 s, and then fails with KindBusy before any change.
func DigHoles(ctx context.Context, file File, options *DigOptions) (report DigReport, err error) {
	err = run(ctx, job{12, "dig_holes"}, orDefault(options), &report, fileArgument{"file", file})
	return report, err
}

// Usage says how much space a file takes, how much of that it shares, and in how many pieces.
func Usage(ctx context.Context, file File, options *UsageOptions) (report UsageReport, err error) {
	err = run(ctx, job{13, "usage"}, orDefault(options), &report, fileArgument{"file", file})
	return report, err
}

// CopyStream saves any stream of bytes as a new file, and leaves its pages of zeros as holes.
//
// The file gets its name last. A stream that was cut looks like one that has ended, so give its
// Length or ExpectDigest if you know them.
func CopyStream(ctx context.Context, source Source, destination string, options *StreamOptions) (report StreamReport, err error) {
	err = run(ctx, job{14, "copy_stream"}, orDefault(options), &report, sourceArgument{"source", source}, pathArgument{"destination", destination})
	return report, err
}

// Pack writes images and diffs into one archive: a .tar.zst that stock tools restore too.
//
// A diff whose map is not exact is refused before any write. A path gets its name last. After a
// failure, what an open file or a stream was given is cut short, and no job accepts it.
func Pack(ctx context.Context, members []Member, archive Destination, options *PackOptions) (report PackReport, err error) {
	err = run(ctx, job{15, "pack"}, orDefault(options), &report, membersArgument{"members", members}, destinationArgument{"archive", archive})
	return report, err
}

// Unpack restores the files of an archive into a directory that exists, or lists or verifies them.
//
// No file gets its name before the whole archive has checked out. A diff comes back sealed, and an
// image's zeros become holes. With List or Verify, the directory is not used.
func Unpack(ctx context.Context, archive Source, directory string, options *UnpackOptions) (report UnpackReport, err error) {
	err = run(ctx, job{16, "unpack"}, orDefault(options), &report, sourceArgument{"archive", archive}, pathArgument{"directory", directory})
	return report, err
}

// CopyOptions are the options of CopyFile, CopyFD and CopyRanges. The last two refuse Overwrite,
// Mode and Preserve: their file exists and keeps its own.
type CopyOptions struct {
	// Whether the result may share blocks with its inputs.
	Reflink Reflink
	// Where the copy has holes. SparseAlways also turns written zeros into holes, SparseKeep adds
	// none, and SparseExact reproduces the map of a diff or fails.
	Sparse Sparse
	// How far to believe where the filesystem says that holes are. HolesIgnore reads everything.
	Holes Holes
	// Accept a source that is written meanwhile.
	AllowChanges bool
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
	// and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
	// is so too, and a file keeps its mode and a tree everything.
	Preserve Preserve
	// Permission bits for the new file. Unset, it has those that all inputs have. It is refused
	// without HasMode.
	Mode    fs.FileMode
	HasMode bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Put the result's digest into the report.
	Digest bool
	// Fail unless the result has this digest. No file is then made or changed.
	ExpectDigest string
	// The hash for digests. Unset, it is BLAKE3.
	Algorithm Algorithm
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Leave each file at the destination as it is, also one that appears meanwhile. A tree is
	// copied into one that exists.
	NoClobber bool
	// If the source is a symlink, copy it as a link.
	KeepSymlink bool
}

// TreeOptions are the options of CopyTree. With Overwrite, the entries of an existing tree are
// replaced singly, and nothing else in it is deleted.
type TreeOptions struct {
	// Whether the result may share blocks with its inputs.
	Reflink Reflink
	// Where the copy has holes. SparseAlways also turns written zeros into holes, SparseKeep adds
	// none, and SparseExact reproduces the map of a diff or fails.
	Sparse Sparse
	// How far to believe where the filesystem says that holes are. HolesIgnore reads everything.
	Holes Holes
	// Accept a source that is written meanwhile.
	AllowChanges bool
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
	// and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
	// is so too, and a file keeps its mode and a tree everything.
	Preserve Preserve
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Chooses the entries to copy. It is asked on the calling thread about each below the root, in
	// no set order. False leaves out the entry and all below it.
	Filter func(Entry) bool
	// Chooses whether to go on after a failure. It is asked on the calling thread about each entry
	// or piece of metadata that fails. Unset, the first failure stops the job.
	OnError func(*Error) ErrorAction
	// The full names of xattrs to leave out.
	XattrExclude []string
	// Copy a mount point as an empty directory.
	OneFileSystem bool
	// Copy what the source's links point to. A loop is an error.
	FollowSymlinks bool
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Leave each file at the destination as it is, also one that appears meanwhile. A tree is
	// copied into one that exists.
	NoClobber bool
	// With Overwrite, write into a file that is a mount point or has other hard links, so that all
	// its names show the copy. That is not atomic.
	WriteThrough bool
}

// MergeOptions are the options of Merge and MergeInPlace. The latter refuses Overwrite, Mode,
// Preserve and ReflinkAlways, and the former AllowInUse.
type MergeOptions struct {
	// Whether the result may share blocks with its inputs.
	Reflink Reflink
	// Write each run by itself, or round the runs out to whole granules.
	Strategy Strategy
	// The size of a granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.
	Granule int64
	// The fewest runs for which StrategyAuto spends space on granules. Unset, it is 262,144. It is
	// refused without HasMinRuns.
	MinRuns    int64
	HasMinRuns bool
	// The most bytes per run that StrategyAuto lets rounding add. Unset, it is 64 KiB. It is
	// refused without HasMaxPadding.
	MaxPadding    int64
	HasMaxPadding bool
	// Accept inputs of different lengths. Data past the end extends the base, a trailing hole does
	// not, and a longer base keeps its tail.
	AllowResize bool
	// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
	// known to show them exactly, or it is marked as an image.
	TrustDiffMap bool
	// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
	// no dirty pages. Every page of it then counts.
	AllowDenseDiff bool
	// Change nothing, and report what would be done.
	DryRun bool
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
	// and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
	// is so too, and a file keeps its mode and a tree everything.
	Preserve Preserve
	// Permission bits for the new file. Unset, it has those that all inputs have. It is refused
	// without HasMode.
	Mode    fs.FileMode
	HasMode bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Put the result's digest into the report.
	Digest bool
	// Fail unless the result has this digest. No file is then made or changed.
	ExpectDigest string
	// The hash for digests. Unset, it is BLAKE3.
	Algorithm Algorithm
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Change the file in place though it is open or mapped elsewhere.
	AllowInUse bool
	// Do not check that each diff lies on what it was made for.
	AllowOtherBase bool
	// The most reads of ranged sources at once. Unset, it is 16.
	Requests int
}

// MapOptions are the options of WriteMap. Only an output that is a path takes Overwrite.
type MapOptions struct {
	// Write a map that a merge would refuse. It says so, and a merge refuses it as well.
	AllowInexact bool
	// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
	// no dirty pages. Every page of it then counts.
	AllowDenseDiff bool
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
}

// MakeDiffOptions are the options of MakeDiff.
type MakeDiffOptions struct {
	// The dirty ranges, in whole pages of 4 KiB. No other byte can get into the diff. It is refused
	// without HasRanges.
	Ranges    []Range
	HasRanges bool
	// A file that lists the dirty ranges, as WriteMap saves them.
	MapFile string
	// Accept a new image that is longer than the old one. The merge then needs AllowResize too.
	AllowResize bool
	// How far to believe where the filesystem says that holes are. HolesIgnore reads everything.
	Holes Holes
	// Whether the result may share blocks with its inputs.
	Reflink Reflink
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// Permission bits for the new file. Unset, it has those that all inputs have. It is refused
	// without HasMode.
	Mode    fs.FileMode
	HasMode bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Leave the seal off a diff, for other programs that read it by its holes.
	Bare bool
	// The image or the diff that this diff lies directly on. Its check pages come from there.
	Parent Input
	// The most reads of ranged sources at once. Unset, it is 16.
	Requests int
}

// FoldOptions are the options of Fold.
type FoldOptions struct {
	// The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
	// packed end to end cannot.
	Length int64
	// Accept diffs of different lengths. The result is as long as the longest.
	AllowResize bool
	// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
	// known to show them exactly, or it is marked as an image.
	TrustDiffMap bool
	// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
	// no dirty pages. Every page of it then counts.
	AllowDenseDiff bool
	// Whether the result may share blocks with its inputs.
	Reflink Reflink
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// Permission bits for the new file. Unset, it has those that all inputs have. It is refused
	// without HasMode.
	Mode    fs.FileMode
	HasMode bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Leave the seal off a diff, for other programs that read it by its holes.
	Bare bool
	// Do not check that each diff lies on what it was made for.
	AllowOtherBase bool
	// The most reads of ranged sources at once. Unset, it is 16.
	Requests int
}

// SealOptions are the options of Seal.
type SealOptions struct {
	// The image or the diff that this diff lies directly on. Its check pages come from there.
	Parent Input
	// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
	// known to show them exactly, or it is marked as an image.
	TrustDiffMap bool
	// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
	// no dirty pages. Every page of it then counts.
	AllowDenseDiff bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// The most reads of ranged sources at once. Unset, it is 16.
	Requests int
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
}

// CompareOptions are the options of Compare.
type CompareOptions struct {
	// How far to believe where the filesystem says that holes are. HolesIgnore reads everything.
	Holes Holes
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
}

// DigestOptions are the options of Digest.
type DigestOptions struct {
	// The hash for digests. Unset, it is BLAKE3.
	Algorithm Algorithm
	// Fail unless the file has this digest.
	ExpectDigest string
	// How far to believe where the filesystem says that holes are. HolesIgnore reads everything.
	Holes Holes
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
}

// DigOptions are the options of DigHoles.
type DigOptions struct {
	// Change nothing, and report what would be done.
	DryRun bool
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Change the file in place though it is open or mapped elsewhere.
	AllowInUse bool
}

// UsageOptions are the options of Usage.
type UsageOptions struct {
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
}

// StreamOptions are the options of CopyStream.
type StreamOptions struct {
	// Fail unless the stream has exactly this many bytes. It is refused without HasLength.
	Length    int64
	HasLength bool
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// Permission bits for the new file, instead of 666 less the umask. It is refused without
	// HasMode.
	Mode    fs.FileMode
	HasMode bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Put the result's digest into the report.
	Digest bool
	// Fail unless the result has this digest. No file is then made or changed.
	ExpectDigest string
	// The hash for digests. Unset, it is BLAKE3.
	Algorithm Algorithm
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Where the result has holes. SparseNever allocates all of it.
	Sparse Sparse
}

// PackOptions are the options of Pack. Only an archive that is a path takes Overwrite and Mode.
type PackOptions struct {
	// How the archive is compressed.
	Compression Compression
	// The level of zstd, from 1 to 19. Unset, it is 1.
	Level int64
	// The hash for digests. Unset, it is BLAKE3.
	Algorithm Algorithm
	// How far to believe where the filesystem says that holes are. HolesIgnore reads everything.
	Holes Holes
	// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
	// known to show them exactly, or it is marked as an image.
	TrustDiffMap bool
	// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
	// no dirty pages. Every page of it then counts.
	AllowDenseDiff bool
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// Permission bits for the new file. Unset, it has those that all inputs have. It is refused
	// without HasMode.
	Mode    fs.FileMode
	HasMode bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
	// packed end to end cannot.
	Length int64
	// The most reads of ranged sources at once. Unset, it is 16.
	Requests int
}

// UnpackOptions are the options of Unpack. With List or Verify it refuses Overwrite and Sync.
type UnpackOptions struct {
	// Take only the members with these names.
	Members []string
	// Write nothing, and read only as far as the list of members.
	List bool
	// Write nothing, and check the whole archive.
	Verify bool
	// Also take a tar archive that another tool made. It cannot be verified.
	AllowForeign bool
	// Refuse the archive if the lengths of the files to take, holes included, add up to more. It is
	// refused without HasMaxBytes.
	MaxBytes    int64
	HasMaxBytes bool
	// Called on the calling thread for each member that is taken, before it is verified.
	OnMember func(MemberInfo)
	// Replace a file or symlink at the destination, atomically. A block device is written only with
	// this.
	Overwrite bool
	// What is durable on return. The default is SyncEnd for a merge, for a diff and for a single
	// file that replaces another, and otherwise SyncNone.
	Sync Sync
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Confines the files that are made or changed. Their paths are relative to this directory, and
	// one that leads out, also by a symlink, is an error.
	DestinationRoot *os.File
	// Whether data goes through the page cache.
	Cache Cache
	// The most threads to work with. 1 starts none. Unset, the job chooses.
	Workers int
	// The most bytes to move in a second. Holes and clones are free.
	RateLimit int64
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
	// Leave the seal off a diff, for other programs that read it by its holes.
	Bare bool
	// Where the result has holes. SparseNever allocates all of it.
	Sparse Sparse
	// Give these members to OnBytes, and write no file for them.
	InMemory []string
	// Is given the name and the bytes of each member of InMemory. It is called on the calling
	// thread, once the whole archive has checked out.
	OnBytes func(name string, bytes []byte)
}

// ImageOptions are the options of OpenImage. Progress is only of the opening.
type ImageOptions struct {
	// Accept inputs of different lengths. Data past the end extends the base, a trailing hole does
	// not, and a longer base keeps its tail.
	AllowResize bool
	// Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
	// known to show them exactly, or it is marked as an image.
	TrustDiffMap bool
	// Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
	// no dirty pages. Every page of it then counts.
	AllowDenseDiff bool
	// Do not check that each diff lies on what it was made for.
	AllowOtherBase bool
	// The most bytes of decoded frames that an image keeps. Unset, it is 64 MiB. It is refused
	// without HasCacheSize.
	CacheSize    int64
	HasCacheSize bool
	// The most reads of ranged sources at once. Unset, it is 16.
	Requests int
	// Confines the files that are only read. Their paths are relative to this directory, and one
	// that leads out, also by a symlink, is an error.
	SourceRoot *os.File
	// Is told how far the job has come. It is called on the calling thread: when the phase changes,
	// about 20 times a second in between, and last with PhaseDone on success.
	Progress func(Progress)
}

// CopyReport says what CopyFile, CopyFD or CopyRanges did.
type CopyReport struct {
	// Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
	// less what a merge then writes over.
	BytesCloned int64
	// Bytes that the kernel or the server copied, with the small holes among them.
	BytesOffloaded int64
	// Bytes that this process wrote.
	BytesWritten int64
	// Bytes that the source's map showed as holes, and that are holes in the result.
	HoleBytes int64
	// Bytes that were read, found to be zero, and left as holes.
	ZeroBytesSkipped int64
	// Owners, modes, times, xattrs and hard links that could not be kept.
	MetadataSkipped int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
	// Why a faster path was not taken.
	Fallback Fallback
	// The result's digest, if one was asked for.
	Digest string
	// The part of MetadataSkipped that is modes.
	ModeSkipped int64
	// The part of MetadataSkipped that is owners.
	OwnerSkipped int64
	// The part of MetadataSkipped that is times.
	TimesSkipped int64
	// The part of MetadataSkipped that is xattrs and ACLs.
	XattrsSkipped int64
	// The destination was there, and NoClobber left it as it is.
	LeftAlone bool
}

// MarshalJSON gives the report as the command prints it with --json.
func (r CopyReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "bytes_cloned bytes_offloaded bytes_written hole_bytes zero_bytes_skipped metadata_skipped workers elapsed fallback digest mode_skipped owner_skipped times_skipped xattrs_skipped left_alone"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *CopyReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// TreeReport says what CopyTree did.
type TreeReport struct {
	// Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
	// less what a merge then writes over.
	BytesCloned int64
	// Bytes that the kernel or the server copied, with the small holes among them.
	BytesOffloaded int64
	// Bytes that this process wrote.
	BytesWritten int64
	// Bytes that the source's map showed as holes, and that are holes in the result.
	HoleBytes int64
	// Bytes that were read, found to be zero, and left as holes.
	ZeroBytesSkipped int64
	// Owners, modes, times, xattrs and hard links that could not be kept.
	MetadataSkipped int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
	// Why a faster path was not taken.
	Fallback Fallback
	// Regular files whose data was copied.
	Files int64
	// Directories, the root among them.
	Directories int64
	// Symbolic links.
	Symlinks int64
	// Further names of an entry that was already copied.
	Hardlinks int64
	// Named pipes.
	FIFOs int64
	// Unix sockets.
	Sockets int64
	// Block and character devices.
	Devices int64
	// Entries that Filter or NoClobber left out. A directory counts once.
	Excluded int64
	// Entries that failed, or could not be made. OnError skipped them, or they are special files
	// that this user or filesystem cannot make, or they were removed meanwhile under AllowChanges
	// with no OnError.
	Skipped int64
	// The part of MetadataSkipped that is modes.
	ModeSkipped int64
	// The part of MetadataSkipped that is owners.
	OwnerSkipped int64
	// The part of MetadataSkipped that is times.
	TimesSkipped int64
	// The part of MetadataSkipped that is xattrs and ACLs.
	XattrsSkipped int64
	// The part of MetadataSkipped that is hard links.
	HardlinksSkipped int64
}

// MarshalJSON gives the report as the command prints it with --json.
func (r TreeReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "bytes_cloned bytes_offloaded bytes_written hole_bytes zero_bytes_skipped metadata_skipped workers elapsed fallback files directories symlinks hardlinks fifos sockets devices excluded skipped mode_skipped owner_skipped times_skipped xattrs_skipped hardlinks_skipped"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *TreeReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// MergeReport says what Merge or MergeInPlace did or, in a dry run, would do.
type MergeReport struct {
	// Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
	// less what a merge then writes over.
	BytesCloned int64
	// Bytes that the kernel or the server copied, with the small holes among them.
	BytesOffloaded int64
	// Bytes that this process wrote.
	BytesWritten int64
	// Bytes that the source's map showed as holes, and that are holes in the result.
	HoleBytes int64
	// Bytes that were read, found to be zero, and left as holes.
	ZeroBytesSkipped int64
	// Owners, modes, times, xattrs and hard links that could not be kept.
	MetadataSkipped int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
	// Why a faster path was not taken.
	Fallback Fallback
	// The strategy that was taken, or StrategyAuto if the merge failed before it chose.
	Strategy Strategy
	// What decided the strategy.
	Rule Rule
	// Unbroken stretches of changed bytes, with all diffs laid over one another.
	Runs int64
	// The bytes in those runs. StrategyRuns lays them over the base.
	DiffBytes int64
	// The runs rounded out to granules. StrategyGranules lays them over the base.
	RoundedBytes int64
	// Writes and range clones made.
	Writes int64
	// Reads of the base.
	BaseReads int64
	// The result's digest, if one was asked for.
	Digest string
}

// MarshalJSON gives the report as the command prints it with --json.
func (r MergeReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "bytes_cloned bytes_offloaded bytes_written hole_bytes zero_bytes_skipped metadata_skipped workers elapsed fallback strategy rule runs diff_bytes rounded_bytes writes base_reads digest"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *MergeReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// MapReport says what WriteMap has written.
type MapReport struct {
	// How far the map can be trusted. It is exact, unless AllowInexact is set.
	Accuracy Accuracy
	// Unbroken stretches of changed bytes, with all diffs laid over one another.
	Runs int64
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r MapReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "accuracy runs elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *MapReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// DiffReport says what MakeDiff has made.
type DiffReport struct {
	// The file's length, with its holes.
	Length int64
	// Unbroken stretches of changed bytes, with all diffs laid over one another.
	Runs int64
	// The bytes in those runs.
	DiffBytes int64
	// Bytes of the new image that were held against the old.
	BytesCompared int64
	// Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
	// less what a merge then writes over.
	BytesCloned int64
	// Bytes that this process wrote.
	BytesWritten int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
	// Why a faster path was not taken.
	Fallback Fallback
	// The check pages in its seal.
	CheckPages int64
}

// MarshalJSON gives the report as the command prints it with --json.
func (r DiffReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "length runs diff_bytes bytes_compared bytes_cloned bytes_written workers elapsed fallback check_pages"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *DiffReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// FoldReport says what Fold has made.
type FoldReport struct {
	// The file's length, with its holes.
	Length int64
	// Unbroken stretches of changed bytes, with all diffs laid over one another.
	Runs int64
	// The bytes in those runs.
	DiffBytes int64
	// Bytes that now share their blocks with an input. A whole-file clone counts the file's length,
	// less what a merge then writes over.
	BytesCloned int64
	// Bytes that this process wrote.
	BytesWritten int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
	// Why a faster path was not taken.
	Fallback Fallback
	// The check pages in its seal.
	CheckPages int64
}

// MarshalJSON gives the report as the command prints it with --json.
func (r FoldReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "length runs diff_bytes bytes_cloned bytes_written workers elapsed fallback check_pages"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *FoldReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// SealReport says what Seal did.
type SealReport struct {
	// The file's length, with its holes.
	Length int64
	// Unbroken stretches of changed bytes, with all diffs laid over one another.
	Runs int64
	// The bytes in those runs.
	DiffBytes int64
	// The check pages in its seal.
	CheckPages int64
	// The diff was sealed already, and is as it was.
	LeftAlone bool
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r SealReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "length runs diff_bytes check_pages left_alone elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *SealReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// CompareReport says what Compare has found.
type CompareReport struct {
	// The files have the same length and the same bytes.
	Equal bool
	// The offset of the first byte that differs, or that only one of the files has. It counts only
	// with HasFirstDifference.
	FirstDifference    int64
	HasFirstDifference bool
	// Bytes that were read. That is of each file, less common holes.
	BytesRead int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r CompareReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "equal first_difference bytes_read workers elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *CompareReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// DigestReport says what Digest has found.
type DigestReport struct {
	// The file's digest. It is always there on success.
	Digest string
	// The file's length, with its holes.
	Length int64
	// Bytes that were read. Holes are not.
	BytesRead int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r DigestReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "digest length bytes_read workers elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *DigestReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// DigReport says what DigHoles did or, in a dry run, would do.
type DigReport struct {
	// Bytes that were stored as zeros, in whole pages.
	ZeroBytes int64
	// The space that its filesystem has got back. Only ext4, XFS and tmpfs tell. It counts only
	// with HasBytesFreed.
	BytesFreed    int64
	HasBytesFreed bool
	// Bytes that were read. Holes are not.
	BytesRead int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r DigReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "zero_bytes bytes_freed bytes_read workers elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *DigReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// UsageReport says what a file costs. The fields that its filesystem cannot tell are left out.
type UsageReport struct {
	// The file's length, with its holes.
	Length int64
	// The space that it takes, as du counts it.
	Allocated int64
	// Bytes whose blocks a clone or a snapshot has too. It counts only with HasShared.
	Shared    int64
	HasShared bool
	// The space that deleting the file gives back. btrfs does not tell. It counts only with
	// HasExclusive.
	Exclusive    int64
	HasExclusive bool
	// The number of pieces in which it lies on the disk. It counts only with HasExtents.
	Extents    int64
	HasExtents bool
}

// MarshalJSON gives the report as the command prints it with --json.
func (r UsageReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "length allocated shared exclusive extents"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *UsageReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// StreamReport says what CopyStream did.
type StreamReport struct {
	// The bytes that the stream gave.
	Length int64
	// Bytes that this process wrote.
	BytesWritten int64
	// Bytes that were read, found to be zero, and left as holes.
	ZeroBytesSkipped int64
	// How long the call took.
	Elapsed time.Duration
	// The result's digest, if one was asked for.
	Digest string
}

// MarshalJSON gives the report as the command prints it with --json.
func (r StreamReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "length bytes_written zero_bytes_skipped elapsed digest"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *StreamReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// PackReport says what Pack did. Its BytesWritten is the size of the archive.
type PackReport struct {
	// Files that were packed.
	Files int64
	// The lengths of those files, added up.
	Length int64
	// The bytes of them that are stored, before compression.
	DataBytes int64
	// Bytes that this process wrote.
	BytesWritten int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r PackReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "files length data_bytes bytes_written workers elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *PackReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// UnpackReport says what Unpack did.
type UnpackReport struct {
	// Members that were taken, listed or verified.
	Files int64
	// The lengths of those files, added up.
	Length int64
	// Whether the whole archive was checked against its digests.
	Verified bool
	// Bytes that this process wrote.
	BytesWritten int64
	// Bytes that were read, found to be zero, and left as holes.
	ZeroBytesSkipped int64
	// Owners, modes, times, xattrs and hard links that could not be kept.
	MetadataSkipped int64
	// The most threads that worked at once.
	Workers int
	// How long the call took.
	Elapsed time.Duration
}

// MarshalJSON gives the report as the command prints it with --json.
func (r UnpackReport) MarshalJSON() ([]byte, error) {
	return reportJSON(r, "files length verified bytes_written zero_bytes_skipped metadata_skipped workers elapsed"), nil
}

// UnmarshalJSON takes what MarshalJSON or the command gives.
func (r *UnpackReport) UnmarshalJSON(text []byte) error { return readReport(r, text) }

// Reflink says whether the result may share blocks with its inputs.
type Reflink uint32

const (
	// As ReflinkAuto.
	ReflinkDefault Reflink = 0
	// Clone where the filesystem can, and copy elsewhere.
	ReflinkAuto Reflink = 1
	// Fail rather than copy. In a merge this applies to the base.
	ReflinkAlways Reflink = 2
	// Share no blocks. This also rules out server-side copies, which may share them.
	ReflinkNever Reflink = 3
)

func (v Reflink) String() string {
	return name(v, "default auto always never")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Reflink) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Reflink) UnmarshalText(text []byte) error {
	return setByName(v, text, "default auto always never")
}

// Sparse says where the copy has holes. A clone satisfies all but SparseNever.
type Sparse uint32

const (
	// As SparseAuto.
	SparseDefault Sparse = 0
	// Keep the holes that the source shows. Where it shows none, find them by reading.
	SparseAuto Sparse = 1
	// Also turn written zeros into holes.
	SparseAlways Sparse = 2
	// Reproduce an exact map and check the result, or fail. This is the mode for a diff. In
	// CopyRanges, every byte of each range becomes data.
	SparseExact Sparse = 3
	// Allocate everything.
	SparseNever Sparse = 4
	// Keep the source's holes, and add none. This suits kernels and swap files.
	SparseKeep Sparse = 5
)

func (v Sparse) String() string {
	return name(v, "default auto always exact never keep")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Sparse) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Sparse) UnmarshalText(text []byte) error {
	return setByName(v, text, "default auto always exact never keep")
}

// Holes says how far a copy believes the source's map.
type Holes uint32

const (
	// As HolesCheck.
	HolesDefault Holes = 0
	// Believe local filesystems that are known to be right. Elsewhere, read a sample of the holes,
	// and read everything on any doubt.
	HolesCheck Holes = 1
	// Believe the filesystem. Where it has no map, a file with no blocks is all hole.
	HolesTrust Holes = 2
	// Read everything.
	HolesIgnore Holes = 3
)

func (v Holes) String() string {
	return name(v, "default check trust ignore")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Holes) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Holes) UnmarshalText(text []byte) error {
	return setByName(v, text, "default check trust ignore")
}

// Sync says what has reached the disk when a call returns.
type Sync uint32

const (
	// SyncEnd for a merge and for a single file that replaces another, else SyncNone.
	SyncDefault Sync = 0
	// Leave it to the kernel.
	SyncNone Sync = 1
	// Everything, names included. A tree costs one syncfs.
	SyncEnd Sync = 2
	// As SyncEnd, by one fsync for each file and directory.
	SyncEach Sync = 3
)

func (v Sync) String() string {
	return name(v, "default none end each")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Sync) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Sync) UnmarshalText(text []byte) error {
	return setByName(v, text, "default none end each")
}

// Cache says whether data goes through the page cache.
type Cache uint32

const (
	// As CacheAuto.
	CacheDefault Cache = 0
	// Whichever is faster.
	CacheAuto Cache = 1
	// Always. This suits a file that is read next.
	CacheKeep Cache = 2
	// As little as can be, so that nothing else is evicted.
	CacheBypass Cache = 3
)

func (v Cache) String() string {
	return name(v, "default auto keep bypass")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Cache) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Cache) UnmarshalText(text []byte) error {
	return setByName(v, text, "default auto keep bypass")
}

// Strategy says how a merge writes the diff.
type Strategy uint32

const (
	// As StrategyAuto.
	StrategyDefault Strategy = 0
	// Choose by the rules. The report's Rule says which decided.
	StrategyAuto Strategy = 1
	// Write or clone each run by itself.
	StrategyRuns Strategy = 2
	// Round the runs out to granules, and write those whole.
	StrategyGranules Strategy = 3
)

func (v Strategy) String() string {
	return name(v, "default auto runs granules")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Strategy) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Strategy) UnmarshalText(text []byte) error {
	return setByName(v, text, "default auto runs granules")
}

// ErrorAction says the answer of an OnError callback.
type ErrorAction uint32

const (
	// As for an unknown value, the job stops.
	ActionDefault ErrorAction = 0
	// Fail the job with this error.
	ActionStop ErrorAction = 1
	// Leave out the entry, or the piece of metadata, count it, and go on.
	ActionSkip ErrorAction = 2
)

func (v ErrorAction) String() string {
	return name(v, "default stop skip")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v ErrorAction) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *ErrorAction) UnmarshalText(text []byte) error {
	return setByName(v, text, "default stop skip")
}

// ErrorKind says what a caller can act on. The error's errno has the detail.
type ErrorKind uint32

const (
	// A system call failed, and no other kind fits.
	KindIO ErrorKind = 1
	// A path does not exist.
	KindNotFound ErrorKind = 2
	// The destination exists, and Overwrite is off.
	KindExists ErrorKind = 3
	// The caller may not do this.
	KindPermissionDenied ErrorKind = 4
	// The filesystem or the quota is full.
	KindNoSpace ErrorKind = 5
	// An option, a range or a descriptor cannot be used, or two options contradict each other.
	KindInvalidArgument ErrorKind = 6
	// A directory, FIFO or device stands where a file is expected, or the reverse.
	KindWrongType ErrorKind = 7
	// The destination is an input under another name, or lies inside the source tree.
	KindSameFile ErrorKind = 8
	// An input was written, cut or extended during the job.
	KindSourceChanged ErrorKind = 9
	// A diff, its ranges or its map file do not fit the base. Or an image or a stream has the wrong
	// length, or is an archive.
	KindLengthMismatch ErrorKind = 10
	// The job needs a diff's exact map, and none can be had or kept.
	KindInexactMap ErrorKind = 11
	// A map file is malformed, or a seal is damaged, cut or of a later format.
	KindInvalidMap ErrorKind = 12
	// The filesystem cannot do what an option demands, such as ReflinkAlways.
	KindUnsupported ErrorKind = 13
	// The job was cancelled.
	KindCancelled ErrorKind = 14
	// The result is complete and has its name, but may not survive a power cut.
	KindNotDurable ErrorKind = 15
	// Symbolic links lead in a circle.
	KindLoop ErrorKind = 16
	// A bug in this library, caught before it reached the caller.
	KindInternal ErrorKind = 17
	// Another job is changing this file in place, or another program is using it.
	KindBusy ErrorKind = 18
	// The bytes do not have the digest that they should have.
	KindDigestMismatch ErrorKind = 19
	// An archive is cut short, damaged, past a limit, or of another kind.
	KindInvalidArchive ErrorKind = 20
	// A diff does not lie on what it was made for: the base is another guest's, or a diff is
	// missing or out of order.
	KindWrongBase ErrorKind = 21
)

func (v ErrorKind) String() string {
	return name(v, "ok io not_found exists permission_denied no_space invalid_argument wrong_type same_file source_changed length_mismatch inexact_map invalid_map unsupported cancelled not_durable loop internal busy digest_mismatch invalid_archive wrong_base")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v ErrorKind) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *ErrorKind) UnmarshalText(text []byte) error {
	return setByName(v, text, "ok io not_found exists permission_denied no_space invalid_argument wrong_type same_file source_changed length_mismatch inexact_map invalid_map unsupported cancelled not_durable loop internal busy digest_mismatch invalid_archive wrong_base")
}

// Fallback says why a faster path was not taken. Of several reasons, a report has the one listed
// last.
type Fallback uint32

const (
	// The fastest path was taken.
	FallbackNone Fallback = 1
	// The options rule out a clone.
	FallbackCloneDisabled Fallback = 2
	// The filesystem cannot clone.
	FallbackCloneUnsupported Fallback = 3
	// The two files are on different filesystems.
	FallbackCrossFilesystem Fallback = 4
	// The filesystem can clone, but would not clone this file or range.
	FallbackCloneRefused Fallback = 5
	// A server-side copy failed or made no progress.
	FallbackOffloadFailed Fallback = 6
	// The source's filesystem shows no holes, so all of it was read.
	FallbackNoMap Fallback = 7
	// The source's map was malformed or hid data, so all of it was read.
	FallbackMapDoubted Fallback = 8
)

func (v Fallback) String() string {
	return name(v, "default none clone_disabled clone_unsupported cross_filesystem clone_refused offload_failed no_map map_doubted")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Fallback) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Fallback) UnmarshalText(text []byte) error {
	return setByName(v, text, "default none clone_disabled clone_unsupported cross_filesystem clone_refused offload_failed no_map map_doubted")
}

// Rule says what decided a merge's strategy.
type Rule uint32

const (
	// The merge failed before it chose.
	RuleUndecided Rule = 1
	// The caller named the strategy.
	RuleRequested Rule = 2
	// Granules cost no space here, so the faster strategy was taken.
	RuleFaster Rule = 3
	// Run by run: there are fewer runs than MinRuns.
	RuleMinRuns Rule = 4
	// Run by run: rounding would add more than MaxPadding per run.
	RuleMaxPadding Rule = 5
	// Run by run: the free space is unknown, too small, or claimed by another merge.
	RuleRoom Rule = 6
	// Granules: all three rules hold.
	RuleRulesMet Rule = 7
)

func (v Rule) String() string {
	return name(v, "default undecided requested faster min_runs max_padding room rules_met")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Rule) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Rule) UnmarshalText(text []byte) error {
	return setByName(v, text, "default undecided requested faster min_runs max_padding room rules_met")
}

// Phase says what a job is doing.
type Phase uint32

const (
	// Finding and checking runs: those of the diffs, or those where two images differ.
	PhaseMap Phase = 1
	// Cloning a whole file. This is one system call, and cannot be cancelled.
	PhaseClone Phase = 2
	// Reading or writing data.
	PhaseCopy Phase = 3
	// Waiting for the disk. This cannot be cancelled.
	PhaseSync Phase = 4
	// The job has succeeded.
	PhaseDone Phase = 5
)

func (v Phase) String() string {
	return name(v, "default map clone copy sync done")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Phase) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Phase) UnmarshalText(text []byte) error {
	return setByName(v, text, "default map clone copy sync done")
}

// EntryKind says what an entry of a tree is.
type EntryKind uint32

const (
	// A regular file.
	EntryFile EntryKind = 1
	// A directory.
	EntryDirectory EntryKind = 2
	// A symbolic link.
	EntrySymlink EntryKind = 3
	// A named pipe.
	EntryFIFO EntryKind = 4
	// A Unix socket.
	EntrySocket EntryKind = 5
	// A character device, or an overlayfs whiteout.
	EntryCharDevice EntryKind = 6
	// A block device.
	EntryBlockDevice EntryKind = 7
)

func (v EntryKind) String() string {
	return name(v, "default file directory symlink fifo socket char_device block_device")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v EntryKind) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *EntryKind) UnmarshalText(text []byte) error {
	return setByName(v, text, "default file directory symlink fifo socket char_device block_device")
}

// Accuracy says how far a map can be trusted.
type Accuracy uint32

const (
	// The runs are the pages that were written, to 4 KiB. If one run is the whole file, a merge
	// still refuses it for a page of zeros: its holes have probably been filled.
	AccuracyExact Accuracy = 1
	// The runs may include pages that were never written, or lack pages of zeros.
	AccuracyApproximate Accuracy = 2
	// The filesystem shows no holes that can be used, so the whole file is one run.
	AccuracyUnknown Accuracy = 3
)

func (v Accuracy) String() string {
	return name(v, "default exact approximate unknown")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Accuracy) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Accuracy) UnmarshalText(text []byte) error {
	return setByName(v, text, "default exact approximate unknown")
}

// Algorithm says the hash that a digest is made with.
type Algorithm uint32

const (
	// That of ExpectDigest if there is one, and otherwise AlgorithmBLAKE3.
	AlgorithmDefault Algorithm = 0
	// BLAKE3, which is the faster.
	AlgorithmBLAKE3 Algorithm = 1
	// SHA-256.
	AlgorithmSHA256 Algorithm = 2
)

func (v Algorithm) String() string {
	return name(v, "default blake3 sha256")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Algorithm) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Algorithm) UnmarshalText(text []byte) error {
	return setByName(v, text, "default blake3 sha256")
}

// Compression says how an archive is compressed.
type Compression uint32

const (
	// As CompressionAuto.
	CompressionDefault Compression = 0
	// In frames of zstd, which make a .tar.zst.
	CompressionZstd Compression = 1
	// Not at all, which makes a .tar.
	CompressionNone Compression = 2
	// With zstd, unless the archive is a path that ends in .tar. A name of another format, such as
	// .tar.gz, is refused.
	CompressionAuto Compression = 3
)

func (v Compression) String() string {
	return name(v, "default zstd none auto")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v Compression) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *Compression) UnmarshalText(text []byte) error {
	return setByName(v, text, "default zstd none auto")
}

// MemberKind says what a file in an archive is.
type MemberKind uint32

const (
	// Refused, since a diff that is packed as an image loses its written zeros.
	MemberDefault MemberKind = 0
	// A file whose zeros and holes mean the same, such as a disk or a full snapshot.
	MemberImage MemberKind = 1
	// A file whose holes mean unchanged, and whose written zeros count.
	MemberDiff MemberKind = 2
	// A file in a tar archive that another tool made. It cannot be packed as this.
	MemberForeign MemberKind = 3
)

func (v MemberKind) String() string {
	return name(v, "default image diff foreign")
}

// MarshalText gives the value's name, which JSON then has in place of its number.
func (v MemberKind) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText takes the name of a value.
func (v *MemberKind) UnmarshalText(text []byte) error {
	return setByName(v, text, "default image diff foreign")
}

// The version of the command that runs jobs without cgo.
const commandVersion = "0.2.0"

var openImageJob = job{17, "open_image"}
