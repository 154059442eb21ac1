/* digest FILE [DIFF...]    a file, as it would be with the diffs laid over it
 * digest DIRECTORY         every entry of a tree
 *
 * Prints "content metadata allocated-bytes". The content is a sum over 4 KiB pages, each
 * hashed with its offset. A page of zeros adds nothing, so holes need not be read, and a file
 * has the same digest however sparse it is. It guards against faults, not against attackers. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, CHUNK = 4 << 20, THREADS = 4, LANES = 4 };

struct file {
    const char *path;
    int buffered, direct;
};

static struct file *layers;
static int layer_count;
static off_t length;
static _Atomic off_t next_chunk;
static _Atomic uint64_t content;
static uint64_t metadata, allocated;
static size_t root_length;

static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15u;
    return state ^ state >> 29;
}

static uint64_t hash_pages(const uint64_t *words, off_t offset, off_t end) {
    uint64_t sum = 0;
    for (; offset < end; offset += PAGE) {
        uint64_t lanes[LANES] = {0}, page = 0;
        for (int i = 0; i < PAGE / 8; i += LANES, words += LANES)
            for (int lane = 0; lane < LANES; lane++) lanes[lane] = mix(lanes[lane], words[lane]);
        for (int lane = 0; lane < LANES; lane++) page = mix(page, lanes[lane]);
        if (page) sum += mix(mix(1, offset), page);
    }
    return sum;
}

/* The next data or hole, or the limit if that comes first. */
static off_t seek(const struct file *file, off_t from, int whence, off_t limit) {
    off_t found = lseek(file->buffered, from, whence);
    if (found < 0 && errno != ENXIO) err(1, "%s", file->path);
    return found < 0 || found > limit ? limit : found;
}

/* Direct reads are faster for what is on disk, but would force out what is only in memory. */
static int descriptor_for(const struct file *file, off_t offset) {
    unsigned char cached = 1;
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, file->buffered, offset / CHUNK * CHUNK);
    if (page != MAP_FAILED) {
        mincore(page, 1, &cached);
        munmap(page, 1);
    }
    return cached & 1 || file->direct < 0 ? file->buffered : file->direct;
}

/* Fills whole pages, with zeros past the end of the file. */
static void read_pages(int descriptor, const char *path, char *buffer, off_t start, off_t end) {
    size_t wanted = (end - start + PAGE - 1) / PAGE * PAGE;
    ssize_t got = pread(descriptor, buffer, wanted, start);
    if (got < 0) err(1, "%s", path);
    if (got < end - start) errx(1, "%s: short read at %jd", path, (intmax_t)start);
    memset(buffer + got, 0, wanted - got);
}

static void *hash_chunks(void *unused) {
    char *merged = aligned_alloc(CHUNK, 2 * CHUNK), *diff = merged + CHUNK;
    if (!merged) err(1, "buffer");
    madvise(merged, 2 * CHUNK, MADV_HUGEPAGE);
    for (off_t start; (start = atomic_fetch_add(&next_chunk, CHUNK)) < length;) {
        off_t end = start + CHUNK < length ? start + CHUNK : length;
        int loaded = 0;
        for (int layer = 0; layer < layer_count; layer++) {
            const struct file *file = &layers[layer];
            off_t at = seek(file, start, SEEK_DATA, end);
            if (at == end) continue;
            read_pages(descriptor_for(file, start), file->path, loaded ? diff : merged, start, end);
            while (loaded && at < end) {
                off_t hole = seek(file, at, SEEK_HOLE, end);
                memcpy(merged + (at - start), diff + (at - start), hole - at);
                at = seek(file, hole, SEEK_DATA, end);
            }
            loaded = 1;
        }
        if (loaded) content += hash_pages((uint64_t *)merged, start, end);
    }
    free(merged);
    return unused;
}

static int hash_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    static uint64_t buffer[CHUNK / 8];
    uint64_t entry = mix(1, status->st_mode & S_IFMT);
    (void)type, (void)walk;
    for (const char *c = path + root_length; *c; c++) entry = mix(entry, *c);

    uint64_t kept[] = {status->st_mode, status->st_uid, status->st_gid, status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec}, attributes = entry;
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) attributes = mix(attributes, kept[i]);
    metadata += attributes;

    if (S_ISREG(status->st_mode)) {
        int descriptor = open(path, O_RDONLY | O_NOATIME);
        if (descriptor < 0) err(1, "%s", path);
        for (off_t start = 0; start < status->st_size; start += CHUNK) {
            off_t end = start + CHUNK < status->st_size ? start + CHUNK : status->st_size;
            read_pages(descriptor, path, (char *)buffer, start, end);
            entry = mix(entry, hash_pages(buffer, start, end));
        }
        close(descriptor);
        entry = mix(entry, status->st_size);
        allocated += status->st_blocks * 512;
    }
    content += entry;
    return 0;
}

static void hash_layers(char **paths, int count, const struct stat *status) {
    pthread_t threads[THREADS];
    layers = calloc(layer_count = count, sizeof *layers);
    if (!layers) err(1, "layers");
    for (int i = 0; i < count; i++) {
        layers[i] = (struct file){paths[i], open(paths[i], O_RDONLY),
                                  open(paths[i], O_RDONLY | O_DIRECT)};
        if (layers[i].buffered < 0) errx(1, "cannot open %s", paths[i]);
    }
    length = status->st_size;
    allocated = status->st_blocks * 512;
    content = mix(1, length);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, hash_chunks, NULL)) errx(1, "cannot start a thread");
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
    struct stat status;
    if (argc < 2) errx(2, "usage: digest FILE [DIFF...] | digest DIRECTORY");
    if (stat(argv[1], &status) != 0) err(1, "%s", argv[1]);
    root_length = strlen(argv[1]);
    if (!S_ISDIR(status.st_mode))
        hash_layers(argv + 1, argc - 1, &status);
    else if (nftw(argv[1], hash_entry, 64, FTW_PHYS) != 0)
        err(1, "%s", argv[1]);
    printf("%016" PRIx64 " %016" PRIx64 " %" PRIu64 "\n", (uint64_t)content, metadata, allocated);
    return 0;
}
