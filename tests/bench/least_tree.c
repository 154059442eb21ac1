/* least_tree write|copy|copy-cold|clone THREADS FROM TO
 *
 * Does the least that a copy of a tree needs, and prints the seconds that it took. It knows the
 * entries of FROM beforehand, and keeps no metadata. It makes each directory and symlink, and
 * creates each file. `write` fills that from memory, `copy` from the source, and `clone` clones.
 * `copy-cold` has the kernel read the next files meanwhile. */
#include "runs.h"

#include <ftw.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

/* So many files of one directory make a task. */
enum { BATCH = 512 };
/* `copy-cold` asks for so many files at a time. */
enum { AHEAD = 64 };

static struct entry {
    char *directory, *name;
    int type;
    off_t length;
    ino_t inode;
} *entries;
static size_t entry_count, root_length;
static int roots[2], reads, clones, reads_ahead;

static int note(const char *path, const struct stat *status, int type, struct FTW *walk) {
    if (walk->level == 0) return 0;
    if (entry_count % 4096 == 0 &&
        !(entries = reallocarray(entries, entry_count + 4096, sizeof *entries)))
        err(1, "entries");
    struct entry *entry = &entries[entry_count++];
    *entry = (struct entry){NULL, strdup(path + walk->base), type, status->st_size, status->st_ino};
    if (!entry->name ||
        asprintf(&entry->directory, ".%.*s", walk->base - (int)root_length, path + root_length) < 0)
        err(1, "entries");
    return 0;
}

/* A directory's entries stand together, and after its parent's. */
static int by_directory(const void *a, const void *b) {
    return strcmp(((const struct entry *)a)->directory, ((const struct entry *)b)->directory);
}

/* Within a directory, this is about their order on the disk. */
static int by_place(const void *a, const void *b) {
    ino_t first = ((const struct entry *)a)->inode, second = ((const struct entry *)b)->inode;
    int order = by_directory(a, b);
    return order ? order : (first > second) - (first < second);
}

static int open_source(const struct entry *entry, int directory) {
    if (!reads || entry->type != FTW_F) return 0;
    int from = openat(directory, entry->name, O_RDONLY | O_NOATIME);
    if (reads_ahead) posix_fadvise(from, 0, entry->length, POSIX_FADV_WILLNEED);
    return from;
}

static void fill(const struct entry *entry, int from, int directory, char *buffer) {
    int to = openat(directory, entry->name, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (from < 0 || to < 0 || (clones && ioctl(to, FICLONE, from))) err(1, "%s", entry->name);
    for (off_t left = clones ? 0 : entry->length, step; left > 0; left -= step) {
        step = left < BUFFER ? left : BUFFER;
        if ((reads && read(from, buffer, step) != step) || write(to, buffer, step) != step)
            err(1, "%s", entry->name);
    }
    if (reads) close(from);
    close(to);
}

static void make_batch(size_t number, char *buffer) {
    const struct entry *entry = &entries[runs[number].start], *end = &entries[runs[number].end];
    int directories[2];
    for (int side = 0; side < 2; side++)
        if ((directories[side] = openat(roots[side], entry->directory, O_PATH)) < 0)
            err(1, "%s", entry->directory);
    int sources[BATCH], count = end - entry, step = reads_ahead ? AHEAD / 2 : 1;
    for (int at = 0, opened = 0; at < count; at++, entry++) {
        int wanted = at % step ? 0 : at + (reads_ahead ? AHEAD : 1);
        for (; opened < count && opened < wanted; opened++)
            sources[opened] = open_source(entry + opened - at, directories[0]);
        if (entry->type == FTW_F) fill(entry, sources[at], directories[1], buffer);
        if (entry->type == FTW_SL && symlinkat(".", directories[1], entry->name))
            err(1, "%s", entry->name);
    }
    close(directories[0]);
    close(directories[1]);
}

int main(int argc, char **argv) {
    if (argc != 5) errx(2, "usage: least_tree write|copy|copy-cold|clone THREADS FROM TO");
    reads_ahead = strcmp(argv[1], "copy-cold") == 0;
    clones = strcmp(argv[1], "clone") == 0;
    reads = strcmp(argv[1], "write") != 0;
    root_length = strlen(argv[3]);
    if (nftw(argv[3], note, 64, FTW_PHYS) != 0) err(1, "%s", argv[3]);
    qsort(entries, entry_count, sizeof *entries, by_place);
    for (size_t first = 0, next = 1; first < entry_count; next++)
        if (next == entry_count || next - first == BATCH ||
            by_directory(&entries[first], &entries[next])) {
            add_run(first, next, entry_count);
            first = next;
        }

    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (mkdir(argv[4], 0755)) err(1, "%s", argv[4]);
    for (int side = 0; side < 2; side++) roots[side] = open_or_exit(argv[3 + side], O_PATH);
    for (const struct entry *entry = entries; entry < entries + entry_count; entry++) {
        if (entry->type != FTW_D) continue;
        int parent = openat(roots[1], entry->directory, O_PATH);
        if (mkdirat(parent, entry->name, 0755)) err(1, "%s", entry->name);
        close(parent);
    }
    share_out(make_batch, run_count, atoi(argv[2]));
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.9f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
    return 0;
}
