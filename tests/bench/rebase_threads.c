/* rebase_threads runs|granules BASE DIFF
 *
 * The peers for a merge on a large host. Both write through the page cache on 16 threads, and end
 * with one fsync. `runs` makes one write a run. `granules` rewrites each MiB that a run touches. */
#include "runs.h"

#include <string.h>

enum { GRANULE = 1 << 20, THREADS = 16 };

static int base, diff;
static off_t length;

static void load(int file, char *into, struct run run) {
    if (pread(file, into, run.end - run.start, run.start) != run.end - run.start) err(1, "read");
}

static void store(const char *from, struct run run) {
    if (pwrite(base, from, run.end - run.start, run.start) != run.end - run.start) err(1, "write");
}

static void write_run(size_t number, char *buffer) {
    load(diff, buffer, runs[number]);
    store(buffer, runs[number]);
}

/* The task of a granule's first run does all of the granule. */
static void write_granule(size_t number, char *buffer) {
    off_t start = runs[number].start / GRANULE * GRANULE;
    struct run granule = {start, start + GRANULE < length ? start + GRANULE : length};
    if (number > 0 && runs[number - 1].start >= start) return;
    load(base, buffer, granule);
    for (; number < run_count && runs[number].start < granule.end; number++)
        load(diff, buffer + (runs[number].start - start), runs[number]);
    store(buffer, granule);
}

int main(int argc, char **argv) {
    if (argc != 4) errx(2, "usage: rebase_threads runs|granules BASE DIFF");
    base = open_or_exit(argv[2], O_RDWR);
    diff = open_or_exit(argv[3], O_RDONLY);
    length = lseek(base, 0, SEEK_END);
    find_runs(diff, 0, GRANULE);
    share_out(strcmp(argv[1], "granules") == 0 ? write_granule : write_run, run_count, THREADS);
    if (fsync(base) != 0) err(1, "%s", argv[2]);
    return 0;
}
