/* A file's runs, and threads that share them out. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BUFFER = 2 << 20, MOST_THREADS = 64 };

static struct run {
    off_t start, end;
} *runs;
static size_t run_count;

static int open_or_exit(const char *path, int flags) {
    int descriptor = open(path, flags, 0644);
    if (descriptor < 0) err(1, "%s", path);
    return descriptor;
}

/* Adds a range, cut wherever it passes a multiple of `cut`. */
static void add_run(off_t start, off_t end, off_t cut) {
    for (off_t stop; start < end; start = stop) {
        if (run_count % 4096 == 0 && !(runs = reallocarray(runs, run_count + 4096, sizeof *runs)))
            err(1, "runs");
        stop = end - start < cut - start % cut ? end : start - start % cut + cut;
        runs[run_count++] = (struct run){start, stop};
    }
}

/* Adds the file's data, or else its holes. */
static inline void find_runs(int file, int wants_holes, off_t cut) {
    off_t length = lseek(file, 0, SEEK_END);
    for (off_t at = 0, end; at < length; at = end) {
        off_t start = lseek(file, at, SEEK_DATA);
        if (start < 0 && errno != ENXIO) err(1, "seek");
        end = start < 0 ? (start = length) : lseek(file, start, SEEK_HOLE);
        if (end < 0) err(1, "seek");
        add_run(wants_holes ? at : start, wants_holes ? start : end, cut);
    }
}

/* Does the task with this number. The buffer is the thread's own. */
typedef void task(size_t number, char *buffer);

struct tasks {
    task *work;
    size_t count;
    _Atomic size_t next;
};

static void *take_tasks(void *argument) {
    struct tasks *tasks = argument;
    char *buffer = aligned_alloc(BUFFER, BUFFER);
    if (!buffer) err(1, "buffer");
    madvise(buffer, BUFFER, MADV_HUGEPAGE);
    for (size_t at = 0; at < BUFFER; at += 4096) buffer[at] = 1;
    for (size_t number; (number = tasks->next++) < tasks->count;) tasks->work(number, buffer);
    free(buffer);
    return NULL;
}

static void share_out(task *work, size_t count, int threads) {
    struct tasks tasks = {work, count, 0};
    pthread_t helpers[MOST_THREADS];
    if (threads < 1 || threads > MOST_THREADS) errx(2, "1 to %d threads", MOST_THREADS);
    if (count == 0) return;
    for (int i = 1; i < threads; i++)
        if (pthread_create(&helpers[i], NULL, take_tasks, &tasks)) errx(1, "cannot start a thread");
    take_tasks(&tasks);
    for (int i = 1; i < threads; i++) pthread_join(helpers[i], NULL);
}
