/*
 * holecopy: copy large sparse files and trees, and merge VM memory diffs.
 *
 * Generated from core/api and ffi/src by `make generate`. Do not edit.
 *
 * Errors     A call that can fail returns a holecopy_status, 0 on success. Unless `error` is NULL,
 *            `*error` is then set: to NULL, or to an object to free with holecopy_error_free.
 * Pointers   `options`, `report` and `error` may be NULL, and so may an array of no elements. Any
 *            other NULL is HOLECOPY_STATUS_INVALID_ARGUMENT, unless the function says otherwise.
 *            Pointers and descriptors must stay valid during the call, and none is kept after it.
 *            Paths are bytes that end with a NUL.
 * Structs    Zero an options or report struct, and set `size` to its sizeof. Zero means unset.
 *            A program may run with an older or a newer library than its header's: options that
 *            it lacks are zero, and one that the library lacks is refused unless it is zero. A
 *            report is filled on failure too, up to `size`, with zero in fields the library lacks.
 * Values     Unknown enum values and bits are refused. A flag is 0 or 1. A value that has a `has_`
 *            flag is refused without it.
 * Callbacks  They run on the calling thread, never after the call has returned, and may call the
 *            library. Their argument is valid until they return. They must return: no longjmp, no
 *            exception, no pthread_exit or pthread_cancel. A holecopy_read_at_fn alone runs on other
 *            threads, and an open image keeps it.
 * Threads    Any number of calls may run at once, also in a forked child. The library has no
 *            global state and no signal handlers, and leaves no thread behind but an open image's.
 */

#ifndef HOLECOPY_H
#define HOLECOPY_H

#include <stddef.h>
#include <stdint.h>

// The version of this header. holecopy_version gives that of the library.
#define HOLECOPY_VERSION "0.2.0"
#define HOLECOPY_VERSION_MAJOR 0
#define HOLECOPY_VERSION_MINOR 2
#define HOLECOPY_VERSION_PATCH 0

// major * 1000000 + minor * 1000 + patch
#define HOLECOPY_VERSION_NUMBER 2000

// A holecopy_file as an argument. C++ has no such literals, and needs a variable.
#define HOLECOPY_PATH(name) (&(const holecopy_file){.path = (name)})
#define HOLECOPY_FD(number) (&(const holecopy_file){.fd = (number), .has_fd = 1})

// Stops every job that was given it. Any number of threads may use one token at once.
typedef struct holecopy_cancel_token holecopy_cancel_token;

// Why a call failed. It never changes, and the strings taken from it live as long as it does.
typedef struct holecopy_error holecopy_error;

// The data ranges of one file, in order. One thread at a time may use it.
typedef struct holecopy_extent_stream holecopy_extent_stream;

// The bytes that a merge would give, read where they lie. Any number of threads may use it at once.
typedef struct holecopy_image holecopy_image;

// The chunks of an image, in order. One thread at a time may use it.
typedef struct holecopy_scan holecopy_scan;

// What a caller can act on. The error's errno has the detail. Later releases may add values.
typedef uint32_t holecopy_status;
// Success.
#define HOLECOPY_STATUS_OK 0
// A system call failed, and no other kind fits.
#define HOLECOPY_STATUS_IO 1
// A path does not exist.
#define HOLECOPY_STATUS_NOT_FOUND 2
// The destination exists, and `overwrite` is off.
#define HOLECOPY_STATUS_EXISTS 3
// The caller may not do this.
#define HOLECOPY_STATUS_PERMISSION_DENIED 4
// The filesystem or the quota is full.
#define HOLECOPY_STATUS_NO_SPACE 5
// An option, a range or a descriptor cannot be used, or two options contradict each other.
#define HOLECOPY_STATUS_INVALID_ARGUMENT 6
// A directory, FIFO or device stands where a file is expected, or the reverse.
#define HOLECOPY_STATUS_WRONG_TYPE 7
// The destination is an input under another name, or lies inside the source tree.
#define HOLECOPY_STATUS_SAME_FILE 8
// An input was written, cut or extended during the job.
#define HOLECOPY_STATUS_SOURCE_CHANGED 9
// A diff, its ranges or its map file do not fit the base. Or an image or a stream has the
// wrong length, or is an archive.
#define HOLECOPY_STATUS_LENGTH_MISMATCH 10
// The job needs a diff's exact map, and none can be had or kept.
#define HOLECOPY_STATUS_INEXACT_MAP 11
// A map file is malformed, or a seal is damaged, cut or of a later format.
#define HOLECOPY_STATUS_INVALID_MAP 12
// The filesystem cannot do what an option demands, such as HOLECOPY_REFLINK_ALWAYS.
#define HOLECOPY_STATUS_UNSUPPORTED 13
// The job was cancelled.
#define HOLECOPY_STATUS_CANCELLED 14
// The result is complete and has its name, but may not survive a power cut.
#define HOLECOPY_STATUS_NOT_DURABLE 15
// Symbolic links lead in a circle.
#define HOLECOPY_STATUS_LOOP 16
// A bug in this library, caught before it reached the caller.
#define HOLECOPY_STATUS_INTERNAL 17
// Another job is changing this file in place, or another program is using it.
#define HOLECOPY_STATUS_BUSY 18
// The bytes do not have the digest that they should have.
#define HOLECOPY_STATUS_DIGEST_MISMATCH 19
// An archive is cut short, damaged, past a limit, or of another kind.
#define HOLECOPY_STATUS_INVALID_ARCHIVE 20
// A diff does not lie on what it was made for: the base is another guest's, or a diff is
// missing or out of order.
#define HOLECOPY_STATUS_WRONG_BASE 21

// Bytes to take from one place and put in another. This struct will never grow.
// In an array, destinations are sorted and disjoint. An empty range does nothing.
typedef struct holecopy_range {
    // Where the bytes are in the source or the diff.
    uint64_t source_offset;
    // Where they go.
    uint64_t destination_offset;
    // How many there are.
    uint64_t length;
} holecopy_range;

// A region of a guest's memory with its own dirty-page bitmap, as KVM keeps one for each slot.
// This struct will never grow.
typedef struct holecopy_memory_slot {
    // Page n of the slot is bit n % 8 of byte n / 8.
    const void *bitmap;
    // The bytes in `bitmap`.
    size_t bitmap_size;
    // Where the slot begins in the memory file. That need not be its address in the guest.
    uint64_t offset;
    // Its length in bytes.
    uint64_t length;
} holecopy_memory_slot;

// Whether the result may share blocks with its inputs. Later releases may add values.
typedef uint32_t holecopy_reflink;
// As AUTO.
#define HOLECOPY_REFLINK_DEFAULT 0
// Clone where the filesystem can, and copy elsewhere.
#define HOLECOPY_REFLINK_AUTO 1
// Fail rather than copy. In a merge this applies to the base.
#define HOLECOPY_REFLINK_ALWAYS 2
// Share no blocks. This also rules out server-side copies, which may share them.
#define HOLECOPY_REFLINK_NEVER 3

// Where the copy has holes. A clone satisfies all but HOLECOPY_SPARSE_NEVER. Later releases may
// add values.
typedef uint32_t holecopy_sparse;
// As AUTO.
#define HOLECOPY_SPARSE_DEFAULT 0
// Keep the holes that the source shows. Where it shows none, find them by reading.
#define HOLECOPY_SPARSE_AUTO 1
// Also turn written zeros into holes.
#define HOLECOPY_SPARSE_ALWAYS 2
// Reproduce an exact map and check the result, or fail. This is the mode for a diff. In
// holecopy_copy_ranges, every byte of each range becomes data.
#define HOLECOPY_SPARSE_EXACT 3
// Allocate everything.
#define HOLECOPY_SPARSE_NEVER 4
// Keep the source's holes, and add none. This suits kernels and swap files.
#define HOLECOPY_SPARSE_KEEP 5

// How far a copy believes the source's map. Later releases may add values.
typedef uint32_t holecopy_holes;
// As CHECK.
#define HOLECOPY_HOLES_DEFAULT 0
// Believe local filesystems that are known to be right. Elsewhere, read a sample of the holes,
// and read everything on any doubt.
#define HOLECOPY_HOLES_CHECK 1
// Believe the filesystem. Where it has no map, a file with no blocks is all hole.
#define HOLECOPY_HOLES_TRUST 2
// Read everything.
#define HOLECOPY_HOLES_IGNORE 3

// What has reached the disk when a call returns. Later releases may add values.
typedef uint32_t holecopy_sync;
// HOLECOPY_SYNC_END for a merge and for a single file that replaces another, else
// HOLECOPY_SYNC_NONE.
#define HOLECOPY_SYNC_DEFAULT 0
// Leave it to the kernel.
#define HOLECOPY_SYNC_NONE 1
// Everything, names included. A tree costs one syncfs.
#define HOLECOPY_SYNC_END 2
// As HOLECOPY_SYNC_END, by one fsync for each file and directory.
#define HOLECOPY_SYNC_EACH 3

// Whether data goes through the page cache. Later releases may add values.
typedef uint32_t holecopy_cache;
// As AUTO.
#define HOLECOPY_CACHE_DEFAULT 0
// Whichever is faster.
#define HOLECOPY_CACHE_AUTO 1
// Always. This suits a file that is read next.
#define HOLECOPY_CACHE_KEEP 2
// As little as can be, so that nothing else is evicted.
#define HOLECOPY_CACHE_BYPASS 3

// How a merge writes the diff. Later releases may add values.
typedef uint32_t holecopy_strategy;
// As AUTO.
#define HOLECOPY_STRATEGY_DEFAULT 0
// Choose by the rules. The report's `rule` says which decided.
#define HOLECOPY_STRATEGY_AUTO 1
// Write or clone each run by itself.
#define HOLECOPY_STRATEGY_RUNS 2
// Round the runs out to granules, and write those whole.
#define HOLECOPY_STRATEGY_GRANULES 3

// The answer of an `on_error` callback. Later releases may add values.
typedef uint32_t holecopy_error_action;
// As for an unknown value, the job stops.
#define HOLECOPY_ERROR_ACTION_DEFAULT 0
// Fail the job with this error.
#define HOLECOPY_ERROR_ACTION_STOP 1
// Leave out the entry, or the piece of metadata, count it, and go on.
#define HOLECOPY_ERROR_ACTION_SKIP 2

// Why a faster path was not taken. Of several reasons, a report has the one listed last. Later
// releases may add values.
typedef uint32_t holecopy_fallback;
// Not set.
#define HOLECOPY_FALLBACK_DEFAULT 0
// The fastest path was taken.
#define HOLECOPY_FALLBACK_NONE 1
// The options rule out a clone.
#define HOLECOPY_FALLBACK_CLONE_DISABLED 2
// The filesystem cannot clone.
#define HOLECOPY_FALLBACK_CLONE_UNSUPPORTED 3
// The two files are on different filesystems.
#define HOLECOPY_FALLBACK_CROSS_FILESYSTEM 4
// The filesystem can clone, but would not clone this file or range.
#define HOLECOPY_FALLBACK_CLONE_REFUSED 5
// A server-side copy failed or made no progress.
#define HOLECOPY_FALLBACK_OFFLOAD_FAILED 6
// The source's filesystem shows no holes, so all of it was read.
#define HOLECOPY_FALLBACK_NO_MAP 7
// The source's map was malformed or hid data, so all of it was read.
#define HOLECOPY_FALLBACK_MAP_DOUBTED 8

// What decided a merge's strategy. Later releases may add values.
typedef uint32_t holecopy_rule;
// Not set.
#define HOLECOPY_RULE_DEFAULT 0
// The merge failed before it chose.
#define HOLECOPY_RULE_UNDECIDED 1
// The caller named the strategy.
#define HOLECOPY_RULE_REQUESTED 2
// Granules cost no space here, so the faster strategy was taken.
#define HOLECOPY_RULE_FASTER 3
// Run by run: there are fewer runs than `min_runs`.
#define HOLECOPY_RULE_MIN_RUNS 4
// Run by run: rounding would add more than `max_padding` per run.
#define HOLECOPY_RULE_MAX_PADDING 5
// Run by run: the free space is unknown, too small, or claimed by another merge.
#define HOLECOPY_RULE_ROOM 6
// Granules: all three rules hold.
#define HOLECOPY_RULE_RULES_MET 7

// What a job is doing. Later releases may add values.
typedef uint32_t holecopy_phase;
// Not set.
#define HOLECOPY_PHASE_DEFAULT 0
// Finding and checking runs: those of the diffs, or those where two images differ.
#define HOLECOPY_PHASE_MAP 1
// Cloning a whole file. This is one system call, and cannot be cancelled.
#define HOLECOPY_PHASE_CLONE 2
// Reading or writing data.
#define HOLECOPY_PHASE_COPY 3
// Waiting for the disk. This cannot be cancelled.
#define HOLECOPY_PHASE_SYNC 4
// The job has succeeded.
#define HOLECOPY_PHASE_DONE 5

// What an entry of a tree is. Later releases may add values.
typedef uint32_t holecopy_entry_kind;
// Not set.
#define HOLECOPY_ENTRY_KIND_DEFAULT 0
// A regular file.
#define HOLECOPY_ENTRY_KIND_FILE 1
// A directory.
#define HOLECOPY_ENTRY_KIND_DIRECTORY 2
// A symbolic link.
#define HOLECOPY_ENTRY_KIND_SYMLINK 3
// A named pipe.
#define HOLECOPY_ENTRY_KIND_FIFO 4
// A Unix socket.
#define HOLECOPY_ENTRY_KIND_SOCKET 5
// A character device, or an overlayfs whiteout.
#define HOLECOPY_ENTRY_KIND_CHAR_DEVICE 6
// A block device.
#define HOLECOPY_ENTRY_KIND_BLOCK_DEVICE 7

// How far a map can be trusted. Later releases may add values.
typedef uint32_t holecopy_accuracy;
// Not set.
#define HOLECOPY_ACCURACY_DEFAULT 0
// The runs are the pages that were written, to 4 KiB. If one run is the whole file, a merge
// still refuses it for a page of zeros: its holes have probably been filled.
#define HOLECOPY_ACCURACY_EXACT 1
// The runs may include pages that were never written, or lack pages of zeros.
#define HOLECOPY_ACCURACY_APPROXIMATE 2
// The filesystem shows no holes that can be used, so the whole file is one run.
#define HOLECOPY_ACCURACY_UNKNOWN 3

// The hash that a digest is made with. Later releases may add values.
typedef uint32_t holecopy_algorithm;
// That of `expect_digest` if there is one, and otherwise HOLECOPY_ALGORITHM_BLAKE3.
#define HOLECOPY_ALGORITHM_DEFAULT 0
// BLAKE3, which is the faster.
#define HOLECOPY_ALGORITHM_BLAKE3 1
// SHA-256.
#define HOLECOPY_ALGORITHM_SHA256 2

// How an archive is compressed. Later releases may add values.
typedef uint32_t holecopy_compression;
// As AUTO.
#define HOLECOPY_COMPRESSION_DEFAULT 0
// In frames of zstd, which make a .tar.zst.
#define HOLECOPY_COMPRESSION_ZSTD 1
// Not at all, which makes a .tar.
#define HOLECOPY_COMPRESSION_NONE 2
// With zstd, unless the archive is a path that ends in .tar. A name of another format, such as
// .tar.gz, is refused.
#define HOLECOPY_COMPRESSION_AUTO 3

// What a file in an archive is. Later releases may add values.
typedef uint32_t holecopy_member_kind;
// Refused, since a diff that is packed as an image loses its written zeros.
#define HOLECOPY_MEMBER_KIND_DEFAULT 0
// A file whose zeros and holes mean the same, such as a disk or a full snapshot.
#define HOLECOPY_MEMBER_KIND_IMAGE 1
// A file whose holes mean unchanged, and whose written zeros count.
#define HOLECOPY_MEMBER_KIND_DIFF 2
// A file in a tar archive that another tool made. It cannot be packed as this.
#define HOLECOPY_MEMBER_KIND_FOREIGN 3

// Gives up to `size` bytes, as read(2) does. It returns how many it has given, 0 at the end, or a
// negative errno, which the job then fails with. After -EINTR it is called again.
typedef intptr_t (*holecopy_read_fn)(void *bytes, size_t size, uintptr_t data);

// Gives the `size` bytes at `offset`, and returns `size`. Nothing past the end is asked for, so
// fewer are an error. It may instead return a negative errno, which the call then fails with, or
// a code of your own below -4095, which holecopy_error_code gives back. Retries are up to it.
//
// It is called from several of the library's threads at once. A job, and the close of an image,
// wait for the calls that have begun, even after a cancel. None begins after that.
typedef intptr_t (*holecopy_read_at_fn)(void *bytes, size_t size, uint64_t offset, uintptr_t data);

// A file: its `path`, or else its descriptor `fd` together with `has_fd`. An open file keeps its
// offset and its flags. Zero the fields that you do not use. This struct will never grow.
//
// The fields from `is_archive` on are only for a `parent`, and for the base of holecopy_merge and
// holecopy_open_image.
typedef struct holecopy_file {
    // The path, or NULL for an open file or a function.
    const char *path;
    // The descriptor.
    int fd;
    // 1 if `fd` is given.
    uint32_t has_fd;
    // 1 if this is an archive that holecopy_pack made, and the file lies in it.
    uint32_t is_archive;
    // Must be 0.
    uint32_t reserved;
    // The file's name in that archive. It may be NULL if only one member fits.
    const char *member;
    // A function that gives an archive's bytes from front to back, in place of `path` and `fd`.
    holecopy_read_fn read;
    // Passed to `read` or `read_at`.
    uintptr_t read_data;
    // A function that gives the bytes at any offset, in place of `path`, `fd` and `read`.
    holecopy_read_at_fn read_at;
    // How many bytes `read_at` has.
    uint64_t read_at_size;
} holecopy_file;

// A stretch of a file. This struct will never grow.
typedef struct holecopy_extent {
    // Where it starts.
    uint64_t offset;
    // How many bytes it has.
    uint64_t length;
} holecopy_extent;

// How far a job has come.
typedef struct holecopy_progress {
    // The size of this struct in the library that is loaded.
    uint32_t size;
    // What the job is doing.
    holecopy_phase phase;
    // 1 if `total` is known. A tree does not know it until it ends.
    uint32_t has_total;
    // 0.
    uint32_t reserved;
    // Bytes dealt with, holes included. It never falls.
    uint64_t done;
    // What `done` will reach, or 0 if that is not known.
    uint64_t total;
    // Files finished: in a tree, every entry that is not a directory.
    uint64_t files;
    // Bytes of data that were moved. Holes and clones take almost no time, and are left out.
    uint64_t data_done;
    // With `has_total`, an estimate of what `data_done` will reach. It is exact at the end.
    uint64_t data_total;
} holecopy_progress;

// Called when the phase changes, about 20 times a second in between, and last with
// HOLECOPY_PHASE_DONE on success. To stop the job from here, trip its cancel token.
typedef void (*holecopy_progress_fn)(const struct holecopy_progress *progress, uintptr_t data);

// The options of holecopy_extents. They apply while the list is opened, and not as it is read.
typedef struct holecopy_extents_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
} holecopy_extents_options;

// The metadata to keep, as bits. Failing to keep what is named is an error.
typedef uint32_t holecopy_preserve;
// A file keeps its mode and a tree everything; what cannot be kept is only counted.
#define HOLECOPY_PRESERVE_DEFAULT 0
// Nothing: the umask decides the mode. It cannot be combined with another bit.
#define HOLECOPY_PRESERVE_NONE 1
// Permission bits.
#define HOLECOPY_PRESERVE_MODE 2
// User and group.
#define HOLECOPY_PRESERVE_OWNER 4
// Access and modification times.
#define HOLECOPY_PRESERVE_TIMES 8
// Extended attributes, with ACLs and capabilities.
#define HOLECOPY_PRESERVE_XATTRS 16
// Hard links within a tree.
#define HOLECOPY_PRESERVE_HARDLINKS 32
// Mode, owner, times, xattrs and hard links.
#define HOLECOPY_PRESERVE_ALL 62
// ACLs, without the other xattrs.
#define HOLECOPY_PRESERVE_ACLS 64
// What cannot be kept of the other bits is only counted, and is no error.
#define HOLECOPY_PRESERVE_IF_POSSIBLE 128

// The options of holecopy_copy_file, holecopy_copy_fd and holecopy_copy_ranges. The last two
// refuse `overwrite`, `mode` and `preserve`: their file exists and keeps its own.
typedef struct holecopy_copy_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Whether the result may share blocks with its inputs.
    holecopy_reflink reflink;
    // Where the copy has holes. HOLECOPY_SPARSE_ALWAYS also turns written zeros into holes,
    // HOLECOPY_SPARSE_KEEP adds none, and HOLECOPY_SPARSE_EXACT reproduces the map of a diff or
    // fails.
    holecopy_sparse sparse;
    // How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    // everything.
    holecopy_holes holes;
    // Accept a source that is written meanwhile.
    uint32_t allow_changes;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
    // and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
    // is so too, and a file keeps its mode and a tree everything.
    holecopy_preserve preserve;
    // 1 if `mode` has a value.
    uint32_t has_mode;
    // Permission bits for the new file. Unset, it has those that all inputs have.
    uint32_t mode;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // Put the result's digest into the report.
    uint32_t digest;
    // Always 0.
    uint32_t reserved;
    // Fail unless the result has this digest. No file is then made or changed.
    const char *expect_digest;
    // The hash for digests. Unset, it is BLAKE3.
    holecopy_algorithm algorithm;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // Always 0.
    uint32_t reserved2;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Leave each file at the destination as it is, also one that appears meanwhile. A tree is
    // copied into one that exists.
    uint32_t no_clobber;
    // If the source is a symlink, copy it as a link.
    uint32_t keep_symlink;
} holecopy_copy_options;

// A digest as text that ends with a NUL, such as "blkhash-blake3:" and 64 hex digits.
typedef char holecopy_digest_text[96];

// What holecopy_copy_file, holecopy_copy_fd or holecopy_copy_ranges did.
typedef struct holecopy_copy_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Bytes that now share their blocks with an input. A whole-file clone counts the file's
    // length, less what a merge then writes over.
    uint64_t bytes_cloned;
    // Bytes that the kernel or the server copied, with the small holes among them.
    uint64_t bytes_offloaded;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // Bytes that the source's map showed as holes, and that are holes in the result.
    uint64_t hole_bytes;
    // Bytes that were read, found to be zero, and left as holes.
    uint64_t zero_bytes_skipped;
    // Owners, modes, times, xattrs and hard links that could not be kept.
    uint64_t metadata_skipped;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
    // Why a faster path was not taken.
    holecopy_fallback fallback;
    // Always 0.
    uint32_t reserved2;
    // The result's digest, if one was asked for. Without one, it is empty.
    holecopy_digest_text digest;
    // The part of `metadata_skipped` that is modes.
    uint64_t mode_skipped;
    // The part of `metadata_skipped` that is owners.
    uint64_t owner_skipped;
    // The part of `metadata_skipped` that is times.
    uint64_t times_skipped;
    // The part of `metadata_skipped` that is xattrs and ACLs.
    uint64_t xattrs_skipped;
    // The destination was there, and `no_clobber` left it as it is.
    uint32_t left_alone;
    // Always 0.
    uint32_t reserved3;
} holecopy_copy_report;

// An entry that a tree's `filter` is asked about.
typedef struct holecopy_entry {
    // The size of this struct in the library that is loaded.
    uint32_t size;
    // What it is. With `follow_symlinks`, a link is what it points to.
    holecopy_entry_kind kind;
    // The path below the source's root.
    const char *path;
} holecopy_entry;

// Asked about each entry below the root, in no set order. 0 leaves out the entry and all below it.
typedef int (*holecopy_filter_fn)(const struct holecopy_entry *entry, uintptr_t data);

// Asked about each entry or piece of metadata that fails. It must not free the error.
typedef holecopy_error_action (*holecopy_on_error_fn)(const struct holecopy_error *error,
                                                      uintptr_t data);

// The options of holecopy_copy_tree. With `overwrite`, the entries of an existing tree are
// replaced singly, and nothing else in it is deleted.
typedef struct holecopy_tree_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Whether the result may share blocks with its inputs.
    holecopy_reflink reflink;
    // Where the copy has holes. HOLECOPY_SPARSE_ALWAYS also turns written zeros into holes,
    // HOLECOPY_SPARSE_KEEP adds none, and HOLECOPY_SPARSE_EXACT reproduces the map of a diff or
    // fails.
    holecopy_sparse sparse;
    // How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    // everything.
    holecopy_holes holes;
    // Accept a source that is written meanwhile.
    uint32_t allow_changes;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
    // and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
    // is so too, and a file keeps its mode and a tree everything.
    holecopy_preserve preserve;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // Chooses the entries to copy. It is asked on the calling thread about each below the root, in
    // no set order. False leaves out the entry and all below it.
    holecopy_filter_fn filter;
    // Passed to `filter`.
    uintptr_t filter_data;
    // Chooses whether to go on after a failure. It is asked on the calling thread about each entry
    // or piece of metadata that fails. Unset, the first failure stops the job.
    holecopy_on_error_fn on_error;
    // Passed to `on_error`.
    uintptr_t on_error_data;
    // The full names of xattrs to leave out.
    const char *const *xattr_exclude;
    // How many elements `xattr_exclude` has.
    size_t xattr_exclude_count;
    // Copy a mount point as an empty directory.
    uint32_t one_file_system;
    // Copy what the source's links point to. A loop is an error.
    uint32_t follow_symlinks;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Leave each file at the destination as it is, also one that appears meanwhile. A tree is
    // copied into one that exists.
    uint32_t no_clobber;
    // With `overwrite`, write into a file that is a mount point or has other hard links, so that
    // all its names show the copy. That is not atomic.
    uint32_t write_through;
} holecopy_tree_options;

// What holecopy_copy_tree did.
typedef struct holecopy_tree_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Bytes that now share their blocks with an input. A whole-file clone counts the file's
    // length, less what a merge then writes over.
    uint64_t bytes_cloned;
    // Bytes that the kernel or the server copied, with the small holes among them.
    uint64_t bytes_offloaded;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // Bytes that the source's map showed as holes, and that are holes in the result.
    uint64_t hole_bytes;
    // Bytes that were read, found to be zero, and left as holes.
    uint64_t zero_bytes_skipped;
    // Owners, modes, times, xattrs and hard links that could not be kept.
    uint64_t metadata_skipped;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
    // Why a faster path was not taken.
    holecopy_fallback fallback;
    // Always 0.
    uint32_t reserved2;
    // Regular files whose data was copied.
    uint64_t files;
    // Directories, the root among them.
    uint64_t directories;
    // Symbolic links.
    uint64_t symlinks;
    // Further names of an entry that was already copied.
    uint64_t hardlinks;
    // Named pipes.
    uint64_t fifos;
    // Unix sockets.
    uint64_t sockets;
    // Block and character devices.
    uint64_t devices;
    // Entries that `filter` or `no_clobber` left out. A directory counts once.
    uint64_t excluded;
    // Entries that failed, or could not be made. `on_error` skipped them, or they are special
    // files that this user or filesystem cannot make, or they were removed meanwhile under
    // `allow_changes` with no `on_error`.
    uint64_t skipped;
    // The part of `metadata_skipped` that is modes.
    uint64_t mode_skipped;
    // The part of `metadata_skipped` that is owners.
    uint64_t owner_skipped;
    // The part of `metadata_skipped` that is times.
    uint64_t times_skipped;
    // The part of `metadata_skipped` that is xattrs and ACLs.
    uint64_t xattrs_skipped;
    // The part of `metadata_skipped` that is hard links.
    uint64_t hardlinks_skipped;
} holecopy_tree_report;

// One layer of a merge: a file, and which of its bytes count. It may grow, so an array of them
// goes with its stride, sizeof(holecopy_diff).
//
// With neither `ranges` nor `map_file`, its seal says which. In a diff with no seal, a hole means
// "unchanged", and written zeros mean "now zero". With one of the two, the file may be dense or
// packed end to end.
typedef struct holecopy_diff {
    // 1 if only `ranges` count. If there are none, the diff then changes nothing.
    uint32_t has_ranges;
    // Must be 0.
    uint32_t reserved;
    // The file that holds the changed bytes.
    const char *path;
    // The bytes that count.
    const struct holecopy_range *ranges;
    // How many `ranges` there are.
    size_t range_count;
    // A file that lists the bytes that count, as `holecopy map --json` prints them, or NULL.
    const char *map_file;
    // The open file that holds the changed bytes, if `path` is NULL.
    int fd;
    // 1 if `fd` is given.
    uint32_t has_fd;
    // 1 if the file is an archive that holecopy_pack made, and the diff lies in it. For a merge or a
    // fold it may then be a pipe too.
    uint32_t is_archive;
    // Must be 0.
    uint32_t reserved2;
    // The diff's name in that archive. It may be NULL if the archive has only one diff.
    const char *member;
    // A function that gives an archive's bytes, in place of `path` and `fd`.
    holecopy_read_fn read;
    // Passed to `read` or `read_at`.
    uintptr_t read_data;
    // A function that gives the bytes at any offset, in place of `path`, `fd` and `read`.
    holecopy_read_at_fn read_at;
    // How many bytes `read_at` has.
    uint64_t read_at_size;
} holecopy_diff;

// The options of holecopy_merge and holecopy_merge_in_place. The latter refuses `overwrite`,
// `mode`, `preserve` and HOLECOPY_REFLINK_ALWAYS, and the former `allow_in_use`.
typedef struct holecopy_merge_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Whether the result may share blocks with its inputs.
    holecopy_reflink reflink;
    // Write each run by itself, or round the runs out to whole granules.
    holecopy_strategy strategy;
    // Always 0.
    uint32_t reserved;
    // The size of a granule in bytes: a multiple of 4 KiB, up to 1 GiB. Unset, it is 1 MiB.
    uint64_t granule;
    // 1 if `min_runs` has a value.
    uint32_t has_min_runs;
    // Always 0.
    uint32_t reserved2;
    // The fewest runs for which HOLECOPY_STRATEGY_AUTO spends space on granules. Unset, it is
    // 262,144.
    uint64_t min_runs;
    // 1 if `max_padding` has a value.
    uint32_t has_max_padding;
    // Always 0.
    uint32_t reserved3;
    // The most bytes per run that HOLECOPY_STRATEGY_AUTO lets rounding add. Unset, it is 64 KiB.
    uint64_t max_padding;
    // Accept inputs of different lengths. Data past the end extends the base, a trailing hole does
    // not, and a longer base keeps its tail.
    uint32_t allow_resize;
    // Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    // known to show them exactly, or it is marked as an image.
    uint32_t trust_diff_map;
    // Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    // no dirty pages. Every page of it then counts.
    uint32_t allow_dense_diff;
    // Change nothing, and report what would be done.
    uint32_t dry_run;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // The metadata that must be kept. It is none, all, or any of mode, owner, times, xattrs, acls
    // and hardlinks. With if_possible among them, what cannot be kept is only counted. Unset, that
    // is so too, and a file keeps its mode and a tree everything.
    holecopy_preserve preserve;
    // 1 if `mode` has a value.
    uint32_t has_mode;
    // Permission bits for the new file. Unset, it has those that all inputs have.
    uint32_t mode;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // Put the result's digest into the report.
    uint32_t digest;
    // Fail unless the result has this digest. No file is then made or changed.
    const char *expect_digest;
    // The hash for digests. Unset, it is BLAKE3.
    holecopy_algorithm algorithm;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // Always 0.
    uint32_t reserved4;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Change the file in place though it is open or mapped elsewhere.
    uint32_t allow_in_use;
    // Do not check that each diff lies on what it was made for.
    uint32_t allow_other_base;
    // The most reads of ranged sources at once. Unset, it is 16.
    uint32_t requests;
    // Always 0.
    uint32_t reserved5;
} holecopy_merge_options;

// What holecopy_merge or holecopy_merge_in_place did or, in a dry run, would do.
typedef struct holecopy_merge_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Bytes that now share their blocks with an input. A whole-file clone counts the file's
    // length, less what a merge then writes over.
    uint64_t bytes_cloned;
    // Bytes that the kernel or the server copied, with the small holes among them.
    uint64_t bytes_offloaded;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // Bytes that the source's map showed as holes, and that are holes in the result.
    uint64_t hole_bytes;
    // Bytes that were read, found to be zero, and left as holes.
    uint64_t zero_bytes_skipped;
    // Owners, modes, times, xattrs and hard links that could not be kept.
    uint64_t metadata_skipped;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
    // Why a faster path was not taken.
    holecopy_fallback fallback;
    // The strategy that was taken, or HOLECOPY_STRATEGY_AUTO if the merge failed before it chose.
    holecopy_strategy strategy;
    // What decided the strategy.
    holecopy_rule rule;
    // Always 0.
    uint32_t reserved2;
    // Unbroken stretches of changed bytes, with all diffs laid over one another.
    uint64_t runs;
    // The bytes in those runs. HOLECOPY_STRATEGY_RUNS lays them over the base.
    uint64_t diff_bytes;
    // The runs rounded out to granules. HOLECOPY_STRATEGY_GRANULES lays them over the base.
    uint64_t rounded_bytes;
    // Writes and range clones made.
    uint64_t writes;
    // Reads of the base.
    uint64_t base_reads;
    // The result's digest, if one was asked for. Without one, it is empty.
    holecopy_digest_text digest;
} holecopy_merge_report;

// Takes up to `size` bytes, as write(2) does. It returns how many it has taken, or a negative
// errno, which the job then fails with. After -EINTR it is called again.
typedef intptr_t (*holecopy_write_fn)(const void *bytes, size_t size, uintptr_t data);

// Where bytes go, from front to back. Give one of `path`, `fd` and `write`. This struct will never
// grow.
typedef struct holecopy_destination {
    // A new file, which gets its name last.
    const char *path;
    // A descriptor. A closed pipe is an error and raises no signal, and a cancel ends the wait for
    // a full one.
    int fd;
    // 1 if `fd` is given.
    uint32_t has_fd;
    // A function, which is called on the calling thread.
    holecopy_write_fn write;
    // Passed to `write`.
    uintptr_t data;
} holecopy_destination;

// The options of holecopy_write_map. Only an output that is a path takes `overwrite`.
typedef struct holecopy_map_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Write a map that a merge would refuse. It says so, and a merge refuses it as well.
    uint32_t allow_inexact;
    // Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    // no dirty pages. Every page of it then counts.
    uint32_t allow_dense_diff;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_map_options;

// What holecopy_write_map has written.
typedef struct holecopy_map_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // How far the map can be trusted. It is exact, unless `allow_inexact` is set.
    holecopy_accuracy accuracy;
    // Unbroken stretches of changed bytes, with all diffs laid over one another.
    uint64_t runs;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_map_report;

// The options of holecopy_make_diff.
typedef struct holecopy_make_diff_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // 1 if `ranges` has a value.
    uint32_t has_ranges;
    // The dirty ranges, in whole pages of 4 KiB. No other byte can get into the diff.
    const struct holecopy_range *ranges;
    // How many elements `ranges` has.
    size_t range_count;
    // A file that lists the dirty ranges, as holecopy_write_map saves them.
    const char *map_file;
    // Accept a new image that is longer than the old one. The merge then needs `allow_resize` too.
    uint32_t allow_resize;
    // How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    // everything.
    holecopy_holes holes;
    // Whether the result may share blocks with its inputs.
    holecopy_reflink reflink;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // 1 if `mode` has a value.
    uint32_t has_mode;
    // Permission bits for the new file. Unset, it has those that all inputs have.
    uint32_t mode;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // Always 0.
    uint32_t reserved;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // Leave the seal off a diff, for other programs that read it by its holes.
    uint32_t bare;
    // Always 0.
    uint32_t reserved2;
    // The image or the diff that this diff lies directly on. Its check pages come from there.
    const struct holecopy_file *parent;
    // The most reads of ranged sources at once. Unset, it is 16.
    uint32_t requests;
    // Always 0.
    uint32_t reserved3;
} holecopy_make_diff_options;

// What holecopy_make_diff has made.
typedef struct holecopy_diff_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The file's length, with its holes.
    uint64_t length;
    // Unbroken stretches of changed bytes, with all diffs laid over one another.
    uint64_t runs;
    // The bytes in those runs.
    uint64_t diff_bytes;
    // Bytes of the new image that were held against the old.
    uint64_t bytes_compared;
    // Bytes that now share their blocks with an input. A whole-file clone counts the file's
    // length, less what a merge then writes over.
    uint64_t bytes_cloned;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
    // Why a faster path was not taken.
    holecopy_fallback fallback;
    // Always 0.
    uint32_t reserved2;
    // The check pages in its seal.
    uint64_t check_pages;
} holecopy_diff_report;

// The options of holecopy_fold.
typedef struct holecopy_fold_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
    // packed end to end cannot.
    uint64_t length;
    // Accept diffs of different lengths. The result is as long as the longest.
    uint32_t allow_resize;
    // Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    // known to show them exactly, or it is marked as an image.
    uint32_t trust_diff_map;
    // Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    // no dirty pages. Every page of it then counts.
    uint32_t allow_dense_diff;
    // Whether the result may share blocks with its inputs.
    holecopy_reflink reflink;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // 1 if `mode` has a value.
    uint32_t has_mode;
    // Permission bits for the new file. Unset, it has those that all inputs have.
    uint32_t mode;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // Leave the seal off a diff, for other programs that read it by its holes.
    uint32_t bare;
    // Do not check that each diff lies on what it was made for.
    uint32_t allow_other_base;
    // The most reads of ranged sources at once. Unset, it is 16.
    uint32_t requests;
    // Always 0.
    uint32_t reserved2;
} holecopy_fold_options;

// What holecopy_fold has made.
typedef struct holecopy_fold_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The file's length, with its holes.
    uint64_t length;
    // Unbroken stretches of changed bytes, with all diffs laid over one another.
    uint64_t runs;
    // The bytes in those runs.
    uint64_t diff_bytes;
    // Bytes that now share their blocks with an input. A whole-file clone counts the file's
    // length, less what a merge then writes over.
    uint64_t bytes_cloned;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
    // Why a faster path was not taken.
    holecopy_fallback fallback;
    // Always 0.
    uint32_t reserved2;
    // The check pages in its seal.
    uint64_t check_pages;
} holecopy_fold_report;

// The options of holecopy_seal.
typedef struct holecopy_seal_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The image or the diff that this diff lies directly on. Its check pages come from there.
    const struct holecopy_file *parent;
    // Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    // known to show them exactly, or it is marked as an image.
    uint32_t trust_diff_map;
    // Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    // no dirty pages. Every page of it then counts.
    uint32_t allow_dense_diff;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // The most reads of ranged sources at once. Unset, it is 16.
    uint32_t requests;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_seal_options;

// What holecopy_seal did.
typedef struct holecopy_seal_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The file's length, with its holes.
    uint64_t length;
    // Unbroken stretches of changed bytes, with all diffs laid over one another.
    uint64_t runs;
    // The bytes in those runs.
    uint64_t diff_bytes;
    // The check pages in its seal.
    uint64_t check_pages;
    // The diff was sealed already, and is as it was.
    uint32_t left_alone;
    // Always 0.
    uint32_t reserved2;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_seal_report;

// The options of holecopy_compare.
typedef struct holecopy_compare_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    // everything.
    holecopy_holes holes;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_compare_options;

// What holecopy_compare has found.
typedef struct holecopy_compare_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // The files have the same length and the same bytes.
    uint32_t equal;
    // 1 if `first_difference` has a value.
    uint32_t has_first_difference;
    // Always 0.
    uint32_t reserved;
    // The offset of the first byte that differs, or that only one of the files has.
    uint64_t first_difference;
    // Bytes that were read. That is of each file, less common holes.
    uint64_t bytes_read;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_compare_report;

// The options of holecopy_digest.
typedef struct holecopy_digest_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // The hash for digests. Unset, it is BLAKE3.
    holecopy_algorithm algorithm;
    // Fail unless the file has this digest.
    const char *expect_digest;
    // How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    // everything.
    holecopy_holes holes;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // Always 0.
    uint32_t reserved;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_digest_options;

// What holecopy_digest has found.
typedef struct holecopy_digest_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The file's digest. It is always there on success. Without one, it is empty.
    holecopy_digest_text digest;
    // The file's length, with its holes.
    uint64_t length;
    // Bytes that were read. Holes are not.
    uint64_t bytes_read;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_digest_report;

// The options of holecopy_dig_holes.
typedef struct holecopy_dig_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Change nothing, and report what would be done.
    uint32_t dry_run;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // Change the file in place though it is open or mapped elsewhere.
    uint32_t allow_in_use;
    // Always 0.
    uint32_t reserved;
} holecopy_dig_options;

// What holecopy_dig_holes did or, in a dry run, would do.
typedef struct holecopy_dig_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Bytes that were stored as zeros, in whole pages.
    uint64_t zero_bytes;
    // 1 if `bytes_freed` has a value.
    uint32_t has_bytes_freed;
    // Always 0.
    uint32_t reserved2;
    // The space that its filesystem has got back. Only ext4, XFS and tmpfs tell.
    uint64_t bytes_freed;
    // Bytes that were read. Holes are not.
    uint64_t bytes_read;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_dig_report;

// The options of holecopy_usage.
typedef struct holecopy_usage_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // Always 0.
    uint32_t reserved;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_usage_options;

// What a file costs. The fields that its filesystem cannot tell are left out.
typedef struct holecopy_usage_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The file's length, with its holes.
    uint64_t length;
    // The space that it takes, as du counts it.
    uint64_t allocated;
    // 1 if `shared` has a value.
    uint32_t has_shared;
    // Always 0.
    uint32_t reserved2;
    // Bytes whose blocks a clone or a snapshot has too.
    uint64_t shared;
    // 1 if `exclusive` has a value.
    uint32_t has_exclusive;
    // Always 0.
    uint32_t reserved3;
    // The space that deleting the file gives back. btrfs does not tell.
    uint64_t exclusive;
    // 1 if holecopy_extents has a value.
    uint32_t has_extents;
    // Always 0.
    uint32_t reserved4;
    // The number of pieces in which it lies on the disk.
    uint64_t extents;
} holecopy_usage_report;

// Bytes that are read once, from front to back. Give one of `path`, `fd` and `read`. This struct
// will never grow.
typedef struct holecopy_source {
    // A file or a named pipe.
    const char *path;
    // A descriptor. A regular file is read from its offset on, and keeps that offset. A cancel
    // ends the wait for a silent pipe or socket.
    int fd;
    // 1 if `fd` is given.
    uint32_t has_fd;
    // A function, which is called on the calling thread.
    holecopy_read_fn read;
    // Passed to `read`.
    uintptr_t data;
} holecopy_source;

// The options of holecopy_copy_stream.
typedef struct holecopy_stream_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // 1 if `length` has a value.
    uint32_t has_length;
    // Fail unless the stream has exactly this many bytes.
    uint64_t length;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // 1 if `mode` has a value.
    uint32_t has_mode;
    // Permission bits for the new file, instead of 666 less the umask.
    uint32_t mode;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // Put the result's digest into the report.
    uint32_t digest;
    // Always 0.
    uint32_t reserved;
    // Fail unless the result has this digest. No file is then made or changed.
    const char *expect_digest;
    // The hash for digests. Unset, it is BLAKE3.
    holecopy_algorithm algorithm;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // Where the result has holes. HOLECOPY_SPARSE_NEVER allocates all of it.
    holecopy_sparse sparse;
    // Always 0.
    uint32_t reserved2;
} holecopy_stream_options;

// What holecopy_copy_stream did.
typedef struct holecopy_stream_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // The bytes that the stream gave.
    uint64_t length;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // Bytes that were read, found to be zero, and left as holes.
    uint64_t zero_bytes_skipped;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
    // The result's digest, if one was asked for. Without one, it is empty.
    holecopy_digest_text digest;
} holecopy_stream_report;

// A file for holecopy_pack. It may grow, so an array of them goes with its stride,
// sizeof(holecopy_member).
typedef struct holecopy_member {
    // Whether it is an image or a diff. There is no default.
    holecopy_member_kind kind;
    // 1 if only `ranges` count. That is for a diff alone.
    uint32_t has_ranges;
    // The open file, if `path` is NULL.
    int fd;
    // 1 if `fd` is given.
    uint32_t has_fd;
    // The file.
    const char *path;
    // Its name in the archive, which may have folders, or NULL for the last part of its path.
    const char *name;
    // The bytes of a diff that count, in whole pages of 4 KiB.
    const struct holecopy_range *ranges;
    // How many `ranges` there are.
    size_t range_count;
    // A file that lists the bytes of a diff that count, or NULL.
    const char *map_file;
    // For a diff: the image or the diff that it lies directly on, or NULL. Its check pages come
    // from there.
    const struct holecopy_file *parent;
    // An image that exists only in memory, in place of `path` and `fd`. It needs a `name`, and its
    // mode is 600. For an empty one, give any pointer but NULL.
    const void *bytes;
    // How many `bytes` there are.
    size_t byte_count;
} holecopy_member;

// The options of holecopy_pack. Only an archive that is a path takes `overwrite` and `mode`.
typedef struct holecopy_pack_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // How the archive is compressed.
    holecopy_compression compression;
    // The level of zstd, from 1 to 19. Unset, it is 1.
    uint64_t level;
    // The hash for digests. Unset, it is BLAKE3.
    holecopy_algorithm algorithm;
    // How far to believe where the filesystem says that holes are. HOLECOPY_HOLES_IGNORE reads
    // everything.
    holecopy_holes holes;
    // Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    // known to show them exactly, or it is marked as an image.
    uint32_t trust_diff_map;
    // Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    // no dirty pages. Every page of it then counts.
    uint32_t allow_dense_diff;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // 1 if `mode` has a value.
    uint32_t has_mode;
    // Permission bits for the new file. Unset, it has those that all inputs have.
    uint32_t mode;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // The length of the memory that the diffs are of. Unset, the diffs tell it. Those that are
    // packed end to end cannot.
    uint64_t length;
    // The most reads of ranged sources at once. Unset, it is 16.
    uint32_t requests;
    // Always 0.
    uint32_t reserved;
} holecopy_pack_options;

// What holecopy_pack did. Its `bytes_written` is the size of the archive.
typedef struct holecopy_pack_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Files that were packed.
    uint64_t files;
    // The lengths of those files, added up.
    uint64_t length;
    // The bytes of them that are stored, before compression.
    uint64_t data_bytes;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_pack_report;

// What an archive says of one of its files.
typedef struct holecopy_member_info {
    // The size of this struct in the library that is loaded.
    uint32_t size;
    // What it was packed as.
    holecopy_member_kind kind;
    // A relative path, with a slash after each folder.
    const char *name;
    // Its length, holes included.
    uint64_t length;
} holecopy_member_info;

// Told of each member that is taken from an archive, before that is verified.
typedef void (*holecopy_on_member_fn)(const struct holecopy_member_info *member, uintptr_t data);

// Given each member of `in_memory`, with its holes as zeros.
typedef void (*holecopy_on_bytes_fn)(const char *name,
                                     const void *bytes,
                                     size_t size,
                                     uintptr_t data);

// The options of holecopy_unpack. With `list` or `verify` it refuses `overwrite` and `sync`.
typedef struct holecopy_unpack_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Take only the members with these names.
    const char *const *members;
    // How many elements `members` has.
    size_t members_count;
    // Write nothing, and read only as far as the list of members.
    uint32_t list;
    // Write nothing, and check the whole archive.
    uint32_t verify;
    // Also take a tar archive that another tool made. It cannot be verified.
    uint32_t allow_foreign;
    // 1 if `max_bytes` has a value.
    uint32_t has_max_bytes;
    // Refuse the archive if the lengths of the files to take, holes included, add up to more.
    uint64_t max_bytes;
    // Called on the calling thread for each member that is taken, before it is verified.
    holecopy_on_member_fn on_member;
    // Passed to `on_member`.
    uintptr_t on_member_data;
    // Replace a file or symlink at the destination, atomically. A block device is written only
    // with this.
    uint32_t overwrite;
    // What is durable on return. The default is HOLECOPY_SYNC_END for a merge, for a diff and for
    // a single file that replaces another, and otherwise HOLECOPY_SYNC_NONE.
    holecopy_sync sync;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // 1 if `destination_root` has a value.
    uint32_t has_destination_root;
    // Confines the files that are made or changed. Their paths are relative to this directory, and
    // one that leads out, also by a symlink, is an error. It is a descriptor.
    int destination_root;
    // Whether data goes through the page cache.
    holecopy_cache cache;
    // The most threads to work with. 1 starts none. Unset, the job chooses.
    uint32_t workers;
    // The most bytes to move in a second. Holes and clones are free.
    uint64_t rate_limit;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
    // Leave the seal off a diff, for other programs that read it by its holes.
    uint32_t bare;
    // Where the result has holes. HOLECOPY_SPARSE_NEVER allocates all of it.
    holecopy_sparse sparse;
    // Give these members to `on_bytes`, and write no file for them.
    const char *const *in_memory;
    // How many elements `in_memory` has.
    size_t in_memory_count;
    // Is given the name and the bytes of each member of `in_memory`. It is called on the calling
    // thread, once the whole archive has checked out.
    holecopy_on_bytes_fn on_bytes;
    // Passed to `on_bytes`.
    uintptr_t on_bytes_data;
} holecopy_unpack_options;

// What holecopy_unpack did.
typedef struct holecopy_unpack_report {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Members that were taken, listed or verified.
    uint64_t files;
    // The lengths of those files, added up.
    uint64_t length;
    // Whether the whole archive was checked against its digests.
    uint32_t verified;
    // Always 0.
    uint32_t reserved2;
    // Bytes that this process wrote.
    uint64_t bytes_written;
    // Bytes that were read, found to be zero, and left as holes.
    uint64_t zero_bytes_skipped;
    // Owners, modes, times, xattrs and hard links that could not be kept.
    uint64_t metadata_skipped;
    // The most threads that worked at once.
    uint64_t workers;
    // How long the call took. It is in nanoseconds.
    uint64_t elapsed_ns;
} holecopy_unpack_report;

// The options of holecopy_open_image. `cancel` holds for the image's whole life, and `progress`
// only while it is opened.
typedef struct holecopy_image_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Accept inputs of different lengths. Data past the end extends the base, a trailing hole does
    // not, and a longer base keeps its tail.
    uint32_t allow_resize;
    // Believe a diff's holes, though they may not be exact. That is so if its filesystem is not
    // known to show them exactly, or it is marked as an image.
    uint32_t trust_diff_map;
    // Accept a diff with no hole at all and a page of zeros. Firecracker makes one when it tracks
    // no dirty pages. Every page of it then counts.
    uint32_t allow_dense_diff;
    // Do not check that each diff lies on what it was made for.
    uint32_t allow_other_base;
    // 1 if `cache_size` has a value.
    uint32_t has_cache_size;
    // The most bytes of decoded frames that an image keeps. Unset, it is 64 MiB.
    uint64_t cache_size;
    // The most reads of ranged sources at once. Unset, it is 16.
    uint32_t requests;
    // 1 if `source_root` has a value.
    uint32_t has_source_root;
    // Confines the files that are only read. Their paths are relative to this directory, and one
    // that leads out, also by a symlink, is an error. It is a descriptor.
    int source_root;
    // Always 0.
    uint32_t reserved;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_image_options;

// The options of one read of an image.
typedef struct holecopy_read_options {
    // sizeof this struct. The caller sets it.
    uint32_t size;
    // Always 0.
    uint32_t reserved;
    // Is told how far the job has come. It is called on the calling thread: when the phase
    // changes, about 20 times a second in between, and last with HOLECOPY_PHASE_DONE on success.
    holecopy_progress_fn progress;
    // Passed to `progress`.
    uintptr_t progress_data;
    // Stops the job when any thread trips it.
    const struct holecopy_cancel_token *cancel;
} holecopy_read_options;

// A stretch of an image that is not all zeros. This struct will never grow.
typedef struct holecopy_chunk {
    // A multiple of the chunk size.
    uint64_t offset;
    // They are valid until the next call with their scan.
    const void *bytes;
    // The chunk size, or less at the image's end. It is 0 after the last chunk.
    size_t size;
} holecopy_chunk;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Turns a dirty-page bitmap of `bitmap_size` bytes into the ranges of a diff, joining neighbours.
//
// The layout is that of KVM_GET_DIRTY_LOG: page n is bit n % 8 of byte n / 8. `page_size` is a
// power of two. With `packed` 1, the diff holds only the dirty pages, end to end; with 0, each
// page lies at its own offset. Free `*ranges` with holecopy_ranges_free. If no page is dirty, and
// on failure, it is NULL and `*range_count` is 0.
holecopy_status holecopy_ranges_from_bitmap(const void *bitmap,
                                            size_t bitmap_size,
                                            uint64_t page_size,
                                            uint32_t packed,
                                            struct holecopy_range **ranges,
                                            size_t *range_count,
                                            struct holecopy_error **error);

// Turns the dirty-page bitmaps of a guest's memory slots into the ranges of its memory file.
//
// The slots are sorted by offset, and do not overlap. A bitmap has a bit for each page of its
// slot, and may be filled up with zeros to a whole number of 64-bit words. Any other size is an
// error. `ranges` and `range_count` are as for holecopy_ranges_from_bitmap.
holecopy_status holecopy_ranges_from_slots(const struct holecopy_memory_slot *slots,
                                           size_t slot_count,
                                           uint64_t page_size,
                                           struct holecopy_range **ranges,
                                           size_t *range_count,
                                           struct holecopy_error **error);

// Frees the array that holecopy_ranges_from_bitmap or holecopy_ranges_from_slots returned.
// NULL is ignored.
void holecopy_ranges_free(struct holecopy_range *ranges);

// Makes a token that has not been tripped. Free it with holecopy_cancel_token_free.
struct holecopy_cancel_token *holecopy_cancel_token_new(void);

// Makes a token that trips with `parent`, and that can also be tripped alone. The two may be
// freed in either order. With a NULL parent, this is holecopy_cancel_token_new.
struct holecopy_cancel_token *holecopy_cancel_token_child(const struct holecopy_cancel_token *parent);

// Trips the token for good: its jobs clean up and return HOLECOPY_STATUS_CANCELLED. This does not
// wait, so a callback or a signal handler may call it. NULL is ignored.
void holecopy_cancel_token_cancel(const struct holecopy_cancel_token *token);

// 1 if the token, or one that it is a child of, has been tripped. Otherwise, and for NULL, 0.
uint32_t holecopy_cancel_token_is_cancelled(const struct holecopy_cancel_token *token);

// Frees a token, once the calls that were given it have returned. NULL is ignored.
void holecopy_cancel_token_free(struct holecopy_cancel_token *token);

// The value's name, such as "never", as a static string; NULL for an unknown value.
const char *holecopy_reflink_name(holecopy_reflink value);

// The value's name, such as "keep", as a static string; NULL for an unknown value.
const char *holecopy_sparse_name(holecopy_sparse value);

// The value's name, such as "ignore", as a static string; NULL for an unknown value.
const char *holecopy_holes_name(holecopy_holes value);

// The value's name, such as "each", as a static string; NULL for an unknown value.
const char *holecopy_sync_name(holecopy_sync value);

// The value's name, such as "bypass", as a static string; NULL for an unknown value.
const char *holecopy_cache_name(holecopy_cache value);

// The value's name, such as "granules", as a static string; NULL for an unknown value.
const char *holecopy_strategy_name(holecopy_strategy value);

// The value's name, such as "skip", as a static string; NULL for an unknown value.
const char *holecopy_error_action_name(holecopy_error_action value);

// The value's name, such as "wrong_base", as a static string; NULL for an unknown value.
const char *holecopy_status_name(holecopy_status value);

// The value's name, such as "map_doubted", as a static string; NULL for an unknown value.
const char *holecopy_fallback_name(holecopy_fallback value);

// The value's name, such as "rules_met", as a static string; NULL for an unknown value.
const char *holecopy_rule_name(holecopy_rule value);

// The value's name, such as "done", as a static string; NULL for an unknown value.
const char *holecopy_phase_name(holecopy_phase value);

// The value's name, such as "block_device", as a static string; NULL for an unknown value.
const char *holecopy_entry_kind_name(holecopy_entry_kind value);

// The value's name, such as "unknown", as a static string; NULL for an unknown value.
const char *holecopy_accuracy_name(holecopy_accuracy value);

// The value's name, such as "sha256", as a static string; NULL for an unknown value.
const char *holecopy_algorithm_name(holecopy_algorithm value);

// The value's name, such as "auto", as a static string; NULL for an unknown value.
const char *holecopy_compression_name(holecopy_compression value);

// The value's name, such as "foreign", as a static string; NULL for an unknown value.
const char *holecopy_member_kind_name(holecopy_member_kind value);

// The status that the failed call returned; HOLECOPY_STATUS_OK for NULL.
holecopy_status holecopy_error_kind(const struct holecopy_error *error);

// The errno of the system call that failed, or the nearest one. It is 0 only for NULL.
int holecopy_error_errno(const struct holecopy_error *error);

// The code of your own with which a `read_at` has failed, and otherwise 0.
intptr_t holecopy_error_code(const struct holecopy_error *error);

// The stable name of the step that failed, such as "open" or "set_xattr"; "" for NULL.
const char *holecopy_error_operation(const struct holecopy_error *error);

// One line of UTF-8 with the operation, the path, the cause and any way out; "" for NULL.
// File names in it are escaped, so it is safe to print. Its wording may change.
const char *holecopy_error_message(const struct holecopy_error *error);

// As holecopy_error_message, with the names that options have in Go.
const char *holecopy_error_go_message(const struct holecopy_error *error);

// The file that the step failed on, as raw bytes, or NULL: bad options and descriptors have none.
const char *holecopy_error_path(const struct holecopy_error *error);

// In a tree, the entry's path below both roots, which is "" for the roots. Otherwise NULL.
const char *holecopy_error_entry(const struct holecopy_error *error);

// The name of the extended attribute that could not be read or set, or NULL.
const char *holecopy_error_xattr(const struct holecopy_error *error);

// Frees an error that a call returned, and its strings. NULL is ignored.
void holecopy_error_free(struct holecopy_error *error);

// Starts to list where a regular file has data, without reading any. This is the map that a merge
// would use. The list is clipped to `window`; NULL is the whole file, and an empty one has no
// extents. Free `*stream` with holecopy_extent_stream_free; on failure it is NULL.
//
// Opening writes out the file's dirty pages and checks its map, which can take long; the options
// can show and stop that. The stream has a descriptor of its own, so an open file may be closed at
// once. Freeing the stream, like any close, releases the process's fcntl record locks on the file.
holecopy_status holecopy_extents(const struct holecopy_file *file,
                                 const struct holecopy_extent *window,
                                 const struct holecopy_extents_options *options,
                                 struct holecopy_extent_stream **stream,
                                 struct holecopy_error **error);

// Stores the next extents, up to `capacity` of them (at least 1), and their number in `*count`.
// Success with fewer than `capacity` is the end. If the map cannot be read further, `*count` has
// those before the failure, and every later call fails too.
holecopy_status holecopy_extent_stream_next(struct holecopy_extent_stream *stream,
                                            struct holecopy_extent *extents,
                                            size_t capacity,
                                            size_t *count,
                                            struct holecopy_error **error);

// How far the map can be trusted; HOLECOPY_ACCURACY_DEFAULT for NULL.
holecopy_accuracy holecopy_extent_stream_accuracy(const struct holecopy_extent_stream *stream);

// Why the map is not exact, as UTF-8 that lives as long as the stream. NULL if it is, or for NULL.
const char *holecopy_extent_stream_reason(const struct holecopy_extent_stream *stream);

// The length of the whole file, whatever the window; 0 for NULL.
uint64_t holecopy_extent_stream_file_length(const struct holecopy_extent_stream *stream);

// Closes a stream, at any point. NULL is ignored.
void holecopy_extent_stream_free(struct holecopy_extent_stream *stream);

// Copies a regular file to a new one, keeping its holes, and cloning it where it can.
//
// The copy gets its name last. After any failure but HOLECOPY_STATUS_NOT_DURABLE, the destination
// is absent or is what it was. One that exists is an error, unless `overwrite` is set.
holecopy_status holecopy_copy_file(const struct holecopy_file *source,
                                   const char *destination,
                                   const struct holecopy_copy_options *options,
                                   struct holecopy_copy_report *report,
                                   struct holecopy_error **error);

// Makes one open regular file equal to another, in place, its length included.
//
// Both keep their offsets and flags. The destination must be writable and not in append mode.
// After a failure its content is unspecified.
holecopy_status holecopy_copy_fd(int source,
                                 int destination,
                                 const struct holecopy_copy_options *options,
                                 struct holecopy_copy_report *report,
                                 struct holecopy_error **error);

// Copies ranges between open regular files, and leaves all other bytes alone.
//
// The files are as for holecopy_copy_fd, and may be the same. Destinations are sorted and
// disjoint. A range past the source's end, or one that reads what a range writes in the same file,
// is refused before any write.
holecopy_status holecopy_copy_ranges(int source,
                                     int destination,
                                     const struct holecopy_range *ranges,
                                     size_t range_count,
                                     const struct holecopy_copy_options *options,
                                     struct holecopy_copy_report *report,
                                     struct holecopy_error **error);

// Copies a directory, with all that is in it and its metadata.
//
// The destination is the copy itself. It must be absent or an empty directory, unless `overwrite`
// is set, and is never followed if it is a symlink. After a failure the copy stays, partial, but
// holds only whole files.
holecopy_status holecopy_copy_tree(const char *source,
                                   const char *destination,
                                   const struct holecopy_tree_options *options,
                                   struct holecopy_tree_report *report,
                                   struct holecopy_error **error);

// Lays diffs, oldest first, over a base, into a new file.
//
// The base is never written, so a running VM may map it. Before any write, a diff that was made
// for another base is refused with HOLECOPY_STATUS_WRONG_BASE, and one with no seal and no exact
// map with HOLECOPY_STATUS_INEXACT_MAP. The output gets its name last, as in holecopy_copy_file,
// and by default is durable on return.
//
// `diff_stride` is sizeof(holecopy_diff).
holecopy_status holecopy_merge(const struct holecopy_file *base,
                               const struct holecopy_diff *diffs,
                               size_t diff_count,
                               size_t diff_stride,
                               const char *output,
                               const struct holecopy_merge_options *options,
                               struct holecopy_merge_report *report,
                               struct holecopy_error **error);

// Writes diffs, oldest first, into the base itself.
//
// While the base is open or mapped elsewhere, it waits 2 s, and then fails with
// HOLECOPY_STATUS_BUSY before any write. If you have it open yourself, pass that file, open for
// reading and writing. After a failure or a kill, the base may be partly merged. The same call
// again completes it.
//
// `diff_stride` is sizeof(holecopy_diff).
holecopy_status holecopy_merge_in_place(const struct holecopy_file *base,
                                        const struct holecopy_diff *diffs,
                                        size_t diff_count,
                                        size_t diff_stride,
                                        const struct holecopy_merge_options *options,
                                        struct holecopy_merge_report *report,
                                        struct holecopy_error **error);

// Saves a diff's map, so that its `map_file` can take it back after it has lost its holes.
//
// Unless `allow_inexact` is set, a map that a merge would refuse fails with
// HOLECOPY_STATUS_INEXACT_MAP, and nothing is written. A path gets its name last. After any other
// failure, what an open file or a stream was given is cut short, and no merge takes it.
holecopy_status holecopy_write_map(const struct holecopy_file *file,
                                   const struct holecopy_destination *output,
                                   const struct holecopy_map_options *options,
                                   struct holecopy_map_report *report,
                                   struct holecopy_error **error);

// Makes a diff that, merged over the old image, gives the new one.
//
// With an old image, the diff holds the pages that differ. With `ranges` and no old image, it
// holds every byte of them, zeros too. With both, it holds the dirty pages that differ. A guest
// whose memory is read must be paused. The diff is sealed unless it is to be `bare`, and gets its
// name last.
//
// `old` may be NULL.
holecopy_status holecopy_make_diff(const struct holecopy_file *old,
                                   const struct holecopy_file *new_,
                                   const char *output,
                                   const struct holecopy_make_diff_options *options,
                                   struct holecopy_diff_report *report,
                                   struct holecopy_error **error);

// Folds diffs, oldest first, into one diff that a merge takes in place of them all.
//
// Its map is exactly the union of theirs. It is sealed unless it is to be `bare`, and gets its
// name last.
//
// `diff_stride` is sizeof(holecopy_diff).
holecopy_status holecopy_fold(const struct holecopy_diff *diffs,
                              size_t diff_count,
                              size_t diff_stride,
                              const char *output,
                              const struct holecopy_fold_options *options,
                              struct holecopy_fold_report *report,
                              struct holecopy_error **error);

// Seals the diff that a VMM has just written, in place, so that any tool can move it.
//
// The seal follows the diff's pages, and holds its map. With a `parent` it also holds check pages,
// by which a merge knows a wrong base. It costs the map and not the data. A second run changes
// nothing, or completes one that was killed. An open file must be open for reading and writing.
//
// `diff_size` is sizeof(holecopy_diff).
holecopy_status holecopy_seal(const struct holecopy_diff *diff,
                              size_t diff_size,
                              const struct holecopy_seal_options *options,
                              struct holecopy_seal_report *report,
                              struct holecopy_error **error);

// Compares the bytes and the lengths of two files, and stops at the first difference.
//
// A difference is no error: the report tells of it. A hole equals written zeros.
holecopy_status holecopy_compare(const struct holecopy_file *first,
                                 const struct holecopy_file *second,
                                 const struct holecopy_compare_options *options,
                                 struct holecopy_compare_report *report,
                                 struct holecopy_error **error);

// Gives a checksum of a file's bytes and length, without reading its holes.
//
// A hole and written zeros give the same digest, so a digest does not identify a diff.
holecopy_status holecopy_digest(const struct holecopy_file *file,
                                const struct holecopy_digest_options *options,
                                struct holecopy_digest_report *report,
                                struct holecopy_error **error);

// Turns a file's pages of zeros into holes, in place. An open file must be open for reading and
// writing.
//
// No byte and no length changes, even if the process is killed. While the file is open for writing
// elsewhere, it waits 2 s, and then fails with HOLECOPY_STATUS_BUSY before any change.
holecopy_status holecopy_dig_holes(const struct holecopy_file *file,
                                   const struct holecopy_dig_options *options,
                                   struct holecopy_dig_report *report,
                                   struct holecopy_error **error);

// Says how much space a file takes, how much of that it shares, and in how many pieces.
holecopy_status holecopy_usage(const struct holecopy_file *file,
                               const struct holecopy_usage_options *options,
                               struct holecopy_usage_report *report,
                               struct holecopy_error **error);

// Saves any stream of bytes as a new file, and leaves its pages of zeros as holes.
//
// The file gets its name last. A stream that was cut looks like one that has ended, so give its
// `length` or `expect_digest` if you know them.
holecopy_status holecopy_copy_stream(const struct holecopy_source *source,
                                     const char *destination,
                                     const struct holecopy_stream_options *options,
                                     struct holecopy_stream_report *report,
                                     struct holecopy_error **error);

// Writes images and diffs into one archive: a .tar.zst that stock tools restore too.
//
// A diff whose map is not exact is refused before any write. A path gets its name last. After a
// failure, what an open file or a stream was given is cut short, and no job accepts it.
//
// `member_stride` is sizeof(holecopy_member).
holecopy_status holecopy_pack(const struct holecopy_member *members,
                              size_t member_count,
                              size_t member_stride,
                              const struct holecopy_destination *archive,
                              const struct holecopy_pack_options *options,
                              struct holecopy_pack_report *report,
                              struct holecopy_error **error);

// Restores the files of an archive into a directory that exists, or lists or verifies them.
//
// No file gets its name before the whole archive has checked out. A diff comes back sealed, and an
// image's zeros become holes. With `list` or `verify`, the directory is not used.
//
// An unused `directory` may be NULL.
holecopy_status holecopy_unpack(const struct holecopy_source *archive,
                                const char *directory,
                                const struct holecopy_unpack_options *options,
                                struct holecopy_unpack_report *report,
                                struct holecopy_error **error);

// Lays diffs, oldest first, over a base, and writes nothing. There may be no diffs. It refuses what
// a merge would refuse, a pipe, a `read` function, and an archive of format 1. `diff_stride` is
// sizeof(holecopy_diff). Free `*image` with holecopy_image_free; on failure it is NULL.
//
// The image keeps each `read_at` and its data until it is closed. All else may be freed or closed
// at once, since it has descriptors of its own. Closing it, like any close, releases the process's
// fcntl record locks on the files. A forked child must not use it.
holecopy_status holecopy_open_image(const struct holecopy_file *base,
                                    const struct holecopy_diff *diffs,
                                    size_t diff_count,
                                    size_t diff_stride,
                                    const struct holecopy_image_options *options,
                                    struct holecopy_image **image,
                                    struct holecopy_error **error);

// How many bytes the image has; 0 for NULL.
uint64_t holecopy_image_length(const struct holecopy_image *image);

// Reads the `size` bytes at `offset`, and stores their number in `*count`. They are fewer only at
// the image's end. After a failure `*count` is 0, `bytes` means nothing, and the read may be tried
// again.
holecopy_status holecopy_image_read(const struct holecopy_image *image,
                                    void *bytes,
                                    size_t size,
                                    uint64_t offset,
                                    const struct holecopy_read_options *options,
                                    size_t *count,
                                    struct holecopy_error **error);

// As holecopy_extents, for where the image may have data. The rest is zeros. The stream may
// outlive the image.
holecopy_status holecopy_image_extents(const struct holecopy_image *image,
                                       const struct holecopy_extent *window,
                                       struct holecopy_extent_stream **stream,
                                       struct holecopy_error **error);

// Loads stretches that are read soon, in any order, with few and parallel requests. It returns
// when an archive's frames are in the cache, which keeps as many as it holds.
holecopy_status holecopy_image_prefetch(const struct holecopy_image *image,
                                        const struct holecopy_extent *extents,
                                        size_t extent_count,
                                        const struct holecopy_read_options *options,
                                        struct holecopy_error **error);

// Ends the reads that wait, waits for the calls of `read_at` that have begun, and closes the files.
// Later reads fail. Any thread may call it at any time, but a `progress` callback of a read must
// not. NULL is ignored.
void holecopy_image_close(const struct holecopy_image *image);

// Closes an image if it is open, and frees it. No other call may be using it. So if other threads
// read it, call holecopy_image_close, wait for them, and then call this. NULL is ignored.
void holecopy_image_free(struct holecopy_image *image);

// Starts to go through an image in chunks of this size, from 1 byte to 1 GiB, leaving out those
// that are all zeros. Holes are not read, and ranged sources are read ahead. Free `*scan` with
// holecopy_scan_free, before or after the image; on failure it is NULL.
holecopy_status holecopy_image_scan(const struct holecopy_image *image,
                                    uint64_t chunk_size,
                                    struct holecopy_scan **scan,
                                    struct holecopy_error **error);

// Stores the next chunk. At the end, and on failure, its size is 0. After a failure, the next call
// tries the same chunk again.
holecopy_status holecopy_scan_next(struct holecopy_scan *scan,
                                   const struct holecopy_read_options *options,
                                   struct holecopy_chunk *chunk,
                                   struct holecopy_error **error);

// Ends a scan, at any point. NULL is ignored.
void holecopy_scan_free(struct holecopy_scan *scan);

// The version of the library that is loaded, such as "1.2.3". The string is static.
const char *holecopy_version(void);

// The version of the library that is loaded, to compare with HOLECOPY_VERSION_NUMBER.
uint32_t holecopy_version_number(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HOLECOPY_H */
