/* Reads a chain of archives through the C library, oldest first. The last word, --json, is ignored.
 *
 *   restore PORT OUTPUT ARCHIVE...       merges from the store
 *   pages PORT MERGED COUNT ARCHIVE...   opens from the store, and reads random pages one by one
 *   cached MERGED [ARCHIVE...]           the time for one cached page; with no archive, by pread
 *   steps MERGED COUNT STEP ARCHIVE...   opens, and reads pages a step apart on all cores
 *
 * All but the first print their own time, and then hold the pages against the file MERGED. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <holecopy.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "store.h"

enum { PAGE = 4096, CACHED_PAGES = 512, ROUNDS = 400 };

static int port, merged;
static holecopy_image *image;
static holecopy_error *error;
static uint64_t length, *offsets;
static size_t count;
static atomic_size_t next;

static void must(holecopy_status status) {
    if (status != HOLECOPY_STATUS_OK) errx(1, "%s", holecopy_error_message(error));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static intptr_t from_store(void *bytes, size_t size, uint64_t offset, uintptr_t path) {
    char range[80];
    snprintf(range, sizeof range, "Range: bytes=%lu-%lu\r\n", offset, offset + size - 1);
    FILE *body = ask_store(port, (const char *)path, range);
    if (!body) return -EIO;
    size_t got = fread(bytes, 1, size, body);
    fclose(body);
    return got;
}

/* Merges the archives to `output`, or with none opens them as the image. */
static void use_chain(char **archives, int archive_count, const char *output) {
    holecopy_diff *layers = calloc(archive_count, sizeof *layers);
    for (int i = 0; i < archive_count; i++) {
        struct stat facts;
        if (stat(archives[i], &facts) != 0) err(1, "%s", archives[i]);
        layers[i] = (holecopy_diff){.path = archives[i], .is_archive = 1};
        if (!port) continue;
        layers[i] = (holecopy_diff){.is_archive = 1, .read_at = from_store};
        layers[i].read_data = (uintptr_t)archives[i];
        layers[i].read_at_size = facts.st_size;
    }
    holecopy_file base = {.path = layers->path, .is_archive = 1, .read_at = layers->read_at};
    base.read_data = layers->read_data;
    base.read_at_size = layers->read_at_size;
    size_t diffs = archive_count - 1, stride = sizeof *layers;
    if (output) {
        must(holecopy_merge(&base, layers + 1, diffs, stride, output, NULL, NULL, &error));
    } else {
        must(holecopy_open_image(&base, layers + 1, diffs, stride, NULL, &image, &error));
    }
    free(layers);
}

static void read_merged(char *page, uint64_t offset) {
    if (pread(merged, page, PAGE, offset) != PAGE) err(1, "cannot read the merged file");
}

static void read_page(char *page, uint64_t offset) {
    size_t got;
    if (image) must(holecopy_image_read(image, page, PAGE, offset, NULL, &got, &error));
    else read_merged(page, offset);
}

static void *read_pages(void *unused) {
    char page[PAGE];
    for (size_t i; (i = next++) < count;) read_page(page, offsets[i]);
    return unused;
}

/* Opens the merged file, and chooses pages: a step apart, or else at random among those with data. */
static void choose_pages(const char *path, size_t wanted, uint64_t step) {
    static const char zeros[PAGE];
    char page[PAGE];
    if ((merged = open(path, O_RDONLY)) < 0) err(1, "%s", path);
    length = lseek(merged, 0, SEEK_END);
    offsets = calloc(wanted, sizeof *offsets);
    while (count < wanted) {
        offsets[count] = step ? count * step % length : random() % (length / PAGE) * PAGE;
        read_merged(page, offsets[count]);
        count += step || memcmp(page, zeros, PAGE) != 0;
    }
}

int main(int word_count, char **words) {
    word_count -= strcmp(words[word_count - 1], "--json") == 0;
    if (word_count < 3) errx(2, "too few arguments");
    double start, rounds = 1;
    if (strcmp(words[1], "restore") == 0) {
        port = atoi(words[2]);
        use_chain(words + 4, word_count - 4, words[3]);
        return 0;
    } else if (strcmp(words[1], "pages") == 0) {
        port = atoi(words[2]);
        choose_pages(words[3], atoi(words[4]), 0);
        start = now();
        use_chain(words + 5, word_count - 5, NULL);
        read_pages(NULL);
    } else if (strcmp(words[1], "cached") == 0) {
        choose_pages(words[2], CACHED_PAGES, 0);
        if (word_count > 3) use_chain(words + 3, word_count - 3, NULL);
        read_pages(NULL);
        start = now();
        for (int i = 0; i < ROUNDS; i++) {
            next = 0;
            read_pages(NULL);
        }
        rounds = ROUNDS * CACHED_PAGES;
    } else {
        int cores = sysconf(_SC_NPROCESSORS_ONLN);
        pthread_t threads[cores];
        choose_pages(words[2], atoi(words[3]), atoll(words[4]));
        start = now();
        use_chain(words + 5, word_count - 5, NULL);
        for (int i = 0; i < cores; i++) pthread_create(&threads[i], NULL, read_pages, NULL);
        for (int i = 0; i < cores; i++) pthread_join(threads[i], NULL);
    }
    printf("{\"seconds\": %.9f}\n", (now() - start) / rounds);
    for (size_t i = 0; i < count; i++) {
        char got[PAGE], wanted[PAGE];
        read_page(got, offsets[i]);
        read_merged(wanted, offsets[i]);
        if (memcmp(got, wanted, PAGE) != 0) errx(1, "the page at %lu is wrong", offsets[i]);
    }
    holecopy_image_free(image);
}
