/* least_file ACTION THREADS MAP FROM TO
 *
 * Does the least that a job on one file needs, and prints the seconds that it took. It knows the
 * runs of the file MAP beforehand. A dash stands for a file that is not needed; as the MAP, it
 * stands for all of FROM.
 *
 *   read, read-direct   reads the runs from FROM
 *   read-holes          reads from FROM what lies between the runs
 *   write               writes the runs to a new file TO, from memory
 *   allocate-write      the same, but allocates each run first
 *   punch-holes         frees in TO what lies between the runs
 *   copy                has the kernel copy each run from FROM to a new file TO
 *   clone               clones FROM to a new file TO; then clones a MAP's runs over it, and syncs */
#include "runs.h"

#include <linux/fs.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

static int map = -1, from = -1, to = -1;

static void read_run(size_t number, char *buffer) {
    off_t length = runs[number].end - runs[number].start;
    if (pread(from, buffer, length, runs[number].start) != length) err(1, "read");
}

static void write_run(size_t number, char *buffer) {
    off_t length = runs[number].end - runs[number].start;
    if (pwrite(to, buffer, length, runs[number].start) != length) err(1, "write");
}

static void change_space(size_t number, int mode) {
    if (fallocate(to, mode, runs[number].start, runs[number].end - runs[number].start))
        err(1, "fallocate");
}

static void allocate_and_write_run(size_t number, char *buffer) {
    change_space(number, 0);
    write_run(number, buffer);
}

static void punch_run(size_t number, char *unused) {
    (void)unused;
    change_space(number, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE);
}

static void copy_run(size_t number, char *unused) {
    (void)unused;
    for (off_t in = runs[number].start, out = in; in < runs[number].end;)
        if (copy_file_range(from, &in, to, &out, runs[number].end - in, 0) <= 0) err(1, "copy");
}

static void clone_run(size_t number, char *unused) {
    struct run run = runs[number];
    struct file_clone_range range = {map, run.start, run.end - run.start, run.start};
    (void)unused;
    if (ioctl(to, FICLONERANGE, &range)) err(1, "clone");
}

static const struct action {
    const char *name;
    task *work;
    off_t cut;
} ACTIONS[] = {
    {"read", read_run, 256 << 10},        {"read-direct", read_run, 256 << 10},
    {"read-holes", read_run, 256 << 10},  {"write", write_run, BUFFER},
    {"copy", copy_run, INT64_MAX},        {"allocate-write", allocate_and_write_run, BUFFER},
    {"clone", clone_run, INT64_MAX},      {"punch-holes", punch_run, INT64_MAX},
};

int main(int argc, char **argv) {
    const struct action *action = NULL;
    for (size_t i = 0; argc == 6 && i < sizeof ACTIONS / sizeof *ACTIONS; i++)
        if (strcmp(argv[1], ACTIONS[i].name) == 0) action = &ACTIONS[i];
    if (!action) errx(2, "usage: least_file ACTION THREADS MAP FROM TO");
    int clones = action->work == clone_run;
    if (strcmp(argv[3], "-") != 0) map = open_or_exit(argv[3], O_RDONLY);
    if (strcmp(argv[4], "-") != 0)
        from = open_or_exit(argv[4], O_RDONLY | (strstr(action->name, "direct") ? O_DIRECT : 0));
    off_t length = lseek(map < 0 ? from : map, 0, SEEK_END);
    if (map >= 0)
        find_runs(map, strstr(action->name, "holes") != NULL, action->cut);
    else if (!clones)
        add_run(0, length, action->cut);

    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (strcmp(argv[5], "-") != 0) {
        to = open_or_exit(argv[5], O_WRONLY | O_CREAT);
        if (clones ? ioctl(to, FICLONE, from) : ftruncate(to, length)) err(1, "%s", argv[5]);
    }
    share_out(action->work, run_count, atoi(argv[2]));
    if (clones && map >= 0 && fsync(to)) err(1, "%s", argv[5]);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.9f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
    return 0;
}
