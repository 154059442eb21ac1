/* Runs one scenario through the C API. ../languages.py describes the protocol.
 * dispatch.py adds the code for each job, which is made of the macros here. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST = 64 };

static char **words;
static holecopy_error *error;

static const char *value_of(const char *word, const char *name) {
    size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static const char *text(const char *name) {
    for (char **word = words; *word; word++)
        if (value_of(*word, name)) return value_of(*word, name);
    return NULL;
}

static uint64_t number(const char *name) { return text(name) ? strtoull(text(name), NULL, 10) : 0; }

static uint32_t named(const char *name, const char *(*name_of)(uint32_t)) {
    if (!text(name)) return 0;
    for (uint32_t value = 1; name_of(value); value++)
        if (strcmp(name_of(value), text(name)) == 0) return value;
    errx(2, "%s has no value %s", name, text(name));
}

static holecopy_preserve preserve(const char *list) {
    if (!list) return 0;
#define BIT(word, NAME) (strstr(list, word) ? HOLECOPY_PRESERVE_##NAME : 0)
    return BIT("none", NONE) | BIT("mode", MODE) | BIT("owner", OWNER) | BIT("times", TIMES) |
           BIT("xattrs", XATTRS) | BIT("hardlinks", HARDLINKS) | BIT("all", ALL) |
           BIT("acls", ACLS) | BIT("if_possible", IF_POSSIBLE);
}

/* What this gives lasts until the program ends. */
static void *allocated(size_t size) {
    static uint64_t pool[1 << 14], *unused = pool;
    unused += (size + 7) / 8;
    if (unused > pool + sizeof pool / 8) errx(2, "the scenario is too large");
    return unused - (size + 7) / 8;
}

static size_t range_count(const char *list) {
    size_t colons = 0;
    while (list && *list) colons += *list++ == ':';
    return colons / 2;
}

static holecopy_range *ranges(const char *list) {
    if (!list) return NULL;
    holecopy_range *all = allocated(range_count(list) * sizeof *all), *next = all;
    for (char *at = (char *)list; *at; at += *at == ',', next++) {
        next->source_offset = strtoull(at, &at, 10);
        next->destination_offset = strtoull(at + 1, &at, 10);
        next->length = strtoull(at + 1, &at, 10);
    }
    return all;
}

static size_t times_given(const char *name) {
    size_t count = 0;
    for (char **word = words; *word; word++) count += value_of(*word, name) != NULL;
    return count;
}

static const char **names(const char *name) {
    const char **all = allocated(times_given(name) * sizeof *all), **next = all;
    for (char **word = words; *word; word++)
        if (value_of(*word, name)) *next++ = value_of(*word, name);
    return all;
}

static uintptr_t opened(const char *path, int flags) {
    int descriptor = path ? open(path, flags, 0666) : 0;
    if (descriptor < 0) err(2, "%s", path);
    return descriptor;
}

intptr_t read_from(void *bytes, size_t size, uintptr_t descriptor) {
    ssize_t count = read(descriptor, bytes, size);
    return count < 0 ? -errno : count;
}

intptr_t write_to(const void *bytes, size_t size, uintptr_t descriptor) {
    ssize_t count = write(descriptor, bytes, size);
    return count < 0 ? -errno : count;
}

intptr_t read_at(void *bytes, size_t size, uint64_t offset, uintptr_t descriptor) {
    ssize_t count = pread(descriptor, bytes, size, offset);
    return count < 0 ? -errno : count;
}

static const char *part(const char *name, const char *suffix) {
    return text(strcat(strcpy(allocated(MOST), name), suffix));
}

static holecopy_file *input(const char *name) {
    const char *descriptor = part(name, ".fd"), *ranged = part(name, ".ranged");
    if (!text(name) && !descriptor && !ranged) return NULL;
    holecopy_file *it = allocated(sizeof *it);
    it->path = text(name), it->member = part(name, ".member");
    it->is_archive = part(name, ".is_archive") != NULL;
    if (descriptor) it->fd = atoi(descriptor), it->has_fd = 1;
    if (ranged) {
        it->read_at = read_at, it->read_data = opened(ranged, O_RDONLY);
        it->read_at_size = atoll(part(name, ".size"));
    }
    return it;
}

static holecopy_diff *diffs(void) {
    holecopy_diff *all = allocated(MOST * sizeof *all), *next = all;
    for (char **word = words; *word; word++) {
        const char *value;
        if ((value = value_of(*word, "diff"))) next++->path = value;
        if ((value = value_of(*word, "diff.fd")))
            *next++ = (holecopy_diff){.fd = atoi(value), .has_fd = 1};
        if ((value = value_of(*word, "diff.stream")))
            *next++ = (holecopy_diff){.read = read_from, .read_data = opened(value, O_RDONLY)};
        if ((value = value_of(*word, "diff.ranged")))
            *next++ = (holecopy_diff){.read_at = read_at, .read_data = opened(value, O_RDONLY)};
        if (value_of(*word, "diff.bytes")) next++;
        if ((value = value_of(*word, "diff.size"))) next[-1].read_at_size = atoll(value);
        if ((value = value_of(*word, "diff.map_file"))) next[-1].map_file = value;
        if ((value = value_of(*word, "diff.member"))) next[-1].member = value;
        if (value_of(*word, "diff.is_archive")) next[-1].is_archive = 1;
        if ((value = value_of(*word, "diff.ranges"))) {
            next[-1].has_ranges = 1;
            next[-1].ranges = ranges(value);
            next[-1].range_count = range_count(value);
        }
    }
    return all;
}

/* A member with a parent is the only one. At most one has bytes, and then the others have paths. */
static holecopy_member *members(void) {
    holecopy_member *all = allocated(MOST * sizeof *all), *next = all;
    const holecopy_diff *file = diffs();
    for (char **word = words; *word; word++) {
        const char *value;
        if ((value = value_of(*word, "diff.name"))) next[-1].name = value;
        if (!(value = value_of(*word, "diff.kind"))) continue;
        const char *bytes = file->path ? NULL : text("diff.bytes");
        *next++ = (holecopy_member){
            *value == 'i' ? HOLECOPY_MEMBER_KIND_IMAGE : HOLECOPY_MEMBER_KIND_DIFF,
            file->has_ranges, file->fd, file->has_fd, file->path, NULL, file->ranges,
            file->range_count, file->map_file, input("diff.parent"), bytes, bytes ? strlen(bytes) : 0};
        file++;
    }
    return all;
}

static void show_member(const holecopy_member_info *member, uintptr_t data) {
    (void)data;
    const char *kind = holecopy_member_kind_name(member->kind);
    printf("member=%s:%s:%" PRIu64 "\n", member->name, kind, member->length);
}

static void show_bytes(const char *name, const void *bytes, size_t size, uintptr_t data) {
    (void)data;
    printf("bytes=%s:%.*s\n", name, (int)size, (const char *)bytes);
}

static void show_progress(const holecopy_progress *progress, uintptr_t data) {
    (void)data;
    printf("progress=%s:%" PRIu64 ":", holecopy_phase_name(progress->phase), progress->done);
    progress->has_total ? printf("%" PRIu64, progress->total) : printf("none");
    printf(":%" PRIu64 "\n", progress->files);
}

static int keep(const holecopy_entry *entry, uintptr_t excluded) {
    printf("entry=%s:%s\n", entry->path, holecopy_entry_kind_name(entry->kind));
    return strcmp(entry->path, (const char *)excluded) != 0;
}

static holecopy_error_action answer(const holecopy_error *failure, uintptr_t action) {
    const char *kind = holecopy_status_name(holecopy_error_kind(failure));
    printf("asked=%s:%s\n", holecopy_error_entry(failure), kind);
    return action;
}

static holecopy_cancel_token *tripped(void) {
    static holecopy_cancel_token *token;
    holecopy_cancel_token_cancel(token = holecopy_cancel_token_new());
    return token;
}

#define ARGUMENT_PATH(name) text(name)
#define ARGUMENT_DESCRIPTOR(name) number(name ".fd")
#define ARGUMENT_FILE input
#define ARGUMENT_MAYBE input
#define ARGUMENT_INPUT input
#define ARGUMENT_RANGES(name) ranges(text(name)), range_count(text(name))
#define DIFF_COUNT \
    times_given("diff") + times_given("diff.fd") + times_given("diff.stream") + \
        times_given("diff.ranged") + times_given("diff.bytes")
#define ARGUMENT_DIFF(name) diffs(), sizeof(holecopy_diff)
#define ARGUMENT_DIFFS(name) diffs(), DIFF_COUNT, sizeof(holecopy_diff)
#define ARGUMENT_MEMBERS(name) members(), DIFF_COUNT, sizeof(holecopy_member)
#define CREATE (O_WRONLY | O_CREAT | O_TRUNC)
#define END(name, function, flags) \
    {text(name), number(name ".fd"), !!text(name ".fd"), text(name ".stream") ? function : NULL, \
     opened(text(name ".stream"), flags)}
#define ARGUMENT_SOURCE(name) &(holecopy_source)END(name, read_from, O_RDONLY)
#define ARGUMENT_DESTINATION(name) &(holecopy_destination)END(name, write_to, CREATE)

#define HAS(name) options.has_##name = text(#name) != NULL
#define OPTION_SWITCH(name) options.name = text(#name) != NULL
#define OPTION_NUMBER(name) options.name = number(#name)
#define OPTION_SIZE OPTION_NUMBER
#define OPTION_OCTAL OPTION_NUMBER
#define OPTION_PATH(name) options.name = text(#name)
#define OPTION_DIGEST OPTION_PATH
#define OPTION_ENUM(name, name_of) options.name = named(#name, name_of)
#define OPTION_METADATA(name) options.name = preserve(text(#name))
#define OPTION_NAMES(name) options.name = names(#name), options.name##_count = times_given(#name)
#define OPTION_RANGES(name) \
    options.name = ranges(text(#name)), options.range_count = range_count(text(#name))
#define OPTION_DIRECTORY(name) \
    options.name = number(#name ".fd"), options.has_##name = text(#name ".fd") != NULL
#define OPTION_INPUT(name) options.name = input(#name)
#define OPTION_CANCEL(name) options.name = text(#name) ? tripped() : NULL
#define CALLBACK(name, function, data) \
    options.name = text(#name) ? function : NULL, options.name##_data = (uintptr_t)data
#define OPTION_PROGRESS(name) CALLBACK(name, show_progress, 0)
#define OPTION_ON_MEMBER(name) CALLBACK(name, show_member, 0)
#define OPTION_ON_BYTES(name) CALLBACK(name, show_bytes, 0)
#define OPTION_FILTER(name) CALLBACK(name, keep, text(#name))
#define OPTION_ON_ERROR(name) CALLBACK(name, answer, named(#name, holecopy_error_action_name))

#define PRINT_COUNT(name) printf(#name "=%" PRIu64 "\n", (uint64_t)report.name)
#define PRINT_COUNT_IF_KNOWN(name) if (report.has_##name) PRINT_COUNT(name)
#define PRINT_FACT(name) printf(#name "=%s\n", report.name ? "true" : "false")
#define PRINT_DIGEST(name) if (*report.name) printf(#name "=%s\n", report.name)
#define PRINT_TIME(name) printf(#name "=%.9f\n", report.name##_ns / 1e9)
#define PRINT_ENUM(name, name_of) printf(#name "=%s\n", name_of(report.name))

static holecopy_extents_options given_holecopy_extents_options(void);
static holecopy_image_options given_holecopy_image_options(void);
static holecopy_status run_job(const char *job);

static holecopy_status show_extents(holecopy_extent_stream *stream) {
    holecopy_extent extent;
    holecopy_status status;
    size_t count;
    printf("accuracy=%s\n", holecopy_accuracy_name(holecopy_extent_stream_accuracy(stream)));
    printf("file_length=%" PRIu64 "\n", holecopy_extent_stream_file_length(stream));
    while (!(status = holecopy_extent_stream_next(stream, &extent, 1, &count, &error)) && count)
        printf("extent=%" PRIu64 ":%" PRIu64 "\n", extent.offset, extent.length);
    holecopy_extent_stream_free(stream);
    return status;
}

static holecopy_status list_extents(void) {
    holecopy_extent extent = {number("offset"), number("length")};
    const holecopy_extent *window = text("length") ? &extent : NULL;
    holecopy_extent_stream *stream;
    holecopy_extents_options options = given_holecopy_extents_options();
    holecopy_status status =
        holecopy_extents(ARGUMENT_FILE("file"), window, &options, &stream, &error);
    return status ? status : show_extents(stream);
}

static holecopy_status read_image(void) {
    holecopy_image_options options = given_holecopy_image_options();
    holecopy_extent window = {number("offset"), number("length")};
    holecopy_image *image;
    holecopy_extent_stream *stream;
    holecopy_scan *scan;
    holecopy_chunk chunk;
    holecopy_status status;
    uint8_t bytes[MOST];
    size_t count;
    if ((status = holecopy_open_image(input("base"), ARGUMENT_DIFFS(), &options, &image, &error)) ||
        (status = holecopy_image_prefetch(image, &window, 1, NULL, &error)) ||
        (status = holecopy_image_read(image, bytes, window.length, window.offset, NULL, &count, &error)) ||
        (status = holecopy_image_extents(image, NULL, &stream, &error)) ||
        (status = show_extents(stream)) ||
        (status = holecopy_image_scan(image, 1 << 20, &scan, &error)))
        return status;
    while (!(status = holecopy_scan_next(scan, NULL, &chunk, &error)) && chunk.size)
        printf("chunk=%" PRIu64 ":%zu\n", chunk.offset, chunk.size);
    printf("read=x");
    for (size_t i = 0; i < count; i++) printf("%02x", bytes[i]);
    printf("\n");
    holecopy_scan_free(scan);
    holecopy_image_free(image);
    return status;
}

static holecopy_memory_slot bitmap_of(char *at) {
    uint8_t *bytes = allocated(MOST);
    holecopy_memory_slot slot = {.bitmap = bytes};
    for (; *at; at += *at == ',') bytes[slot.bitmap_size++] = strtoul(at, &at, 10);
    return slot;
}

static holecopy_status find_ranges(holecopy_range **ranges, size_t *count) {
    uint64_t page_size = number("page_size");
    if (text("bitmap")) {
        holecopy_memory_slot it = bitmap_of((char *)text("bitmap"));
        return holecopy_ranges_from_bitmap(it.bitmap, it.bitmap_size, page_size,
                                           text("packed") != NULL, ranges, count, &error);
    }
    holecopy_memory_slot slots[MOST];
    for (size_t i = 0; i < times_given("slot"); i++) {
        char *at = (char *)names("slot")[i];
        uint64_t offset = strtoull(at, &at, 10), length = strtoull(at + 1, &at, 10);
        slots[i] = bitmap_of(at + 1), slots[i].offset = offset, slots[i].length = length;
    }
    return holecopy_ranges_from_slots(slots, times_given("slot"), page_size, ranges, count, &error);
}

static holecopy_status list_ranges(void) {
    size_t count;
    holecopy_range *ranges;
    holecopy_status status = find_ranges(&ranges, &count);
    for (size_t i = 0; i < count; i++)
        printf("range=%" PRIu64 ":%" PRIu64 ":%" PRIu64 "\n", ranges[i].source_offset,
               ranges[i].destination_offset, ranges[i].length);
    holecopy_ranges_free(ranges);
    return status;
}

static holecopy_status run(const char *job) {
    if (strcmp(job, "extents") == 0) return list_extents();
    if (strcmp(job, "open_image") == 0) return read_image();
    if (strstr(job, "ranges_from_")) return list_ranges();
    return run_job(job);
}

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: driver JOB NAME=VALUE...");
    words = argv + 2;
    holecopy_status status = run(argv[1]);
    if (status != HOLECOPY_STATUS_OK) {
        const char *path = holecopy_error_path(error);
        printf("kind=%s\nerrno=%d\n", holecopy_status_name(status), holecopy_error_errno(error));
        printf("operation=%s\npath=%s\n", holecopy_error_operation(error), path ? path : "");
        printf("message=%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
    }
    return 0;
}
