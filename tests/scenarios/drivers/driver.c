/* Runs one scenario through the C API. ../languages.py describes the protocol. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static holecopy_preserve preserve(void) {
    const char *list = text("preserve") ? text("preserve") : "";
#define BIT(word, NAME) (strstr(list, word) ? HOLECOPY_PRESERVE_##NAME : 0)
    return BIT("none", NONE) | BIT("mode", MODE) | BIT("owner", OWNER) | BIT("times", TIMES) |
           BIT("xattrs", XATTRS) | BIT("hardlinks", HARDLINKS) | BIT("all", ALL);
}

static size_t parse_ranges(const char *list, holecopy_range *ranges) {
    size_t count = 0;
    for (char *at = (char *)list; *at; at += *at == ',', count++) {
        ranges[count].source_offset = strtoull(at, &at, 10);
        ranges[count].destination_offset = strtoull(at + 1, &at, 10);
        ranges[count].length = strtoull(at + 1, &at, 10);
    }
    return count;
}

static int opened(const char *name, int flags) {
    int descriptor = open(text(name), flags, 0666);
    if (descriptor < 0) err(2, "%s", text(name));
    return descriptor;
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

#define FLAG(name) .name = text(#name) != NULL
#define NUMBER(name) .name = number(#name)
#define OPTIONAL(name) .has_##name = text(#name) != NULL, NUMBER(name)
#define ENUM(name) .name = named(#name, holecopy_##name##_name)
#define CONTROL_OPTIONS                                                  \
    .size = sizeof options, .cancel = text("cancel") ? tripped() : NULL, \
    .progress = text("progress") ? show_progress : NULL
#define COMMON_OPTIONS                                                               \
    CONTROL_OPTIONS, ENUM(reflink), ENUM(sync), ENUM(cache), .preserve = preserve(), \
    FLAG(overwrite), NUMBER(workers), NUMBER(rate_limit)

#define COUNT(name) printf(#name "=%" PRIu64 "\n", report.name)
#define NAME(name) printf(#name "=%s\n", holecopy_##name##_name(report.name))
#define COMMON_REPORT                                                                     \
    COUNT(bytes_cloned), COUNT(bytes_offloaded), COUNT(bytes_written), COUNT(hole_bytes), \
        COUNT(zero_bytes_skipped), COUNT(metadata_skipped), COUNT(workers), NAME(fallback), \
        printf("elapsed=%.9f\n", report.elapsed_ns / 1e9)

static holecopy_status copy(const char *job) {
    holecopy_copy_options options = {COMMON_OPTIONS, ENUM(sparse), ENUM(holes), FLAG(allow_changes),
                                     OPTIONAL(mode)};
    holecopy_copy_report report = {.size = sizeof report};
    holecopy_range ranges[MOST];
    holecopy_status status;
    if (strcmp(job, "copy_file") == 0) {
        status = holecopy_copy_file(text("source"), text("destination"), &options, &report, &error);
    } else {
        int from = opened("source", O_RDONLY), to = opened("destination", O_RDWR);
        size_t count = text("ranges") ? parse_ranges(text("ranges"), ranges) : 0;
        status = strcmp(job, "copy_fd") == 0
                     ? holecopy_copy_fd(from, to, &options, &report, &error)
                     : holecopy_copy_ranges(from, to, ranges, count, &options, &report, &error);
    }
    COMMON_REPORT;
    return status;
}

static holecopy_status copy_tree(void) {
    const char *xattr = text("xattr_exclude");
    holecopy_tree_options options = {
        COMMON_OPTIONS, ENUM(sparse), ENUM(holes), FLAG(allow_changes),
        FLAG(one_file_system), FLAG(follow_symlinks),
        .filter = text("filter") ? keep : NULL, .filter_data = (uintptr_t)text("filter"),
        .on_error = text("on_error") ? answer : NULL,
        .on_error_data = named("on_error", holecopy_error_action_name),
        .xattr_exclude = &xattr, .xattr_exclude_count = xattr != NULL};
    holecopy_tree_report report = {.size = sizeof report};
    holecopy_status status =
        holecopy_copy_tree(text("source"), text("destination"), &options, &report, &error);
    COMMON_REPORT, COUNT(files), COUNT(directories), COUNT(symlinks), COUNT(hardlinks);
    COUNT(fifos), COUNT(sockets), COUNT(devices), COUNT(excluded), COUNT(skipped);
    return status;
}

static holecopy_status merge(const char *job) {
    static holecopy_diff diffs[MOST];
    static holecopy_range ranges[MOST][MOST];
    size_t count = 0, stride = sizeof *diffs;
    for (char **word = words; *word; word++) {
        const char *value;
        if ((value = value_of(*word, "diff"))) diffs[count++].path = value;
        if ((value = value_of(*word, "map_file"))) diffs[count - 1].map_file = value;
        if ((value = value_of(*word, "ranges"))) {
            diffs[count - 1].has_ranges = 1;
            diffs[count - 1].ranges = ranges[count];
            diffs[count - 1].range_count = parse_ranges(value, ranges[count]);
        }
    }
    holecopy_merge_options options = {
        COMMON_OPTIONS, OPTIONAL(mode), ENUM(strategy), FLAG(allow_resize), FLAG(trust_diff_map),
        FLAG(allow_dense_diff), FLAG(dry_run), NUMBER(granule), OPTIONAL(min_runs),
        OPTIONAL(max_padding)};
    holecopy_merge_report report = {.size = sizeof report};
    const char *base = text("base"), *output = text("output");
    holecopy_status status =
        strcmp(job, "merge") == 0
            ? holecopy_merge(base, diffs, count, stride, output, &options, &report, &error)
            : holecopy_merge_in_place(base, diffs, count, stride, &options, &report, &error);
    COMMON_REPORT, NAME(strategy), NAME(rule), COUNT(runs), COUNT(diff_bytes);
    COUNT(rounded_bytes), COUNT(writes), COUNT(base_reads);
    return status;
}

static holecopy_status list_extents(void) {
    holecopy_extent extent = {number("offset"), number("length")};
    const holecopy_extent *window = text("length") ? &extent : NULL;
    holecopy_extent_stream *stream;
    holecopy_extents_options options = {CONTROL_OPTIONS};
    holecopy_status status =
        text("open")
            ? holecopy_extents_fd_with(opened("file", O_RDONLY), window, &options, &stream, &error)
            : holecopy_extents_with(text("file"), window, &options, &stream, &error);
    if (status) return status;
    printf("accuracy=%s\n", holecopy_accuracy_name(holecopy_extent_stream_accuracy(stream)));
    printf("file_length=%" PRIu64 "\n", holecopy_extent_stream_file_length(stream));
    size_t count;
    while (!(status = holecopy_extent_stream_next(stream, &extent, 1, &count, &error)) && count)
        printf("extent=%" PRIu64 ":%" PRIu64 "\n", extent.offset, extent.length);
    holecopy_extent_stream_free(stream);
    return status;
}

static holecopy_status write_map(void) {
    holecopy_map_options options = {CONTROL_OPTIONS, FLAG(allow_inexact), FLAG(allow_dense_diff)};
    holecopy_map_summary report = {.size = sizeof report};
    int output = opened("output", O_WRONLY | O_CREAT);
    holecopy_status status = holecopy_write_map(text("path"), output, &options, &report, &error);
    if (!status) NAME(accuracy), COUNT(runs);
    return status;
}

static holecopy_status list_ranges(void) {
    uint8_t bitmap[MOST];
    size_t size = 0, count = 0;
    for (char *at = (char *)text("bitmap"); *at; at += *at == ',')
        bitmap[size++] = strtoul(at, &at, 10);
    holecopy_range *ranges = NULL;
    holecopy_status status = holecopy_ranges_from_bitmap(
        bitmap, size, number("page_size"), text("packed") != NULL, &ranges, &count, &error);
    for (size_t i = 0; i < count; i++)
        printf("range=%" PRIu64 ":%" PRIu64 ":%" PRIu64 "\n", ranges[i].source_offset,
               ranges[i].destination_offset, ranges[i].length);
    holecopy_ranges_free(ranges);
    return status;
}

static holecopy_status run(const char *job) {
    if (strcmp(job, "copy_tree") == 0) return copy_tree();
    if (strcmp(job, "extents") == 0) return list_extents();
    if (strcmp(job, "write_map") == 0) return write_map();
    if (strcmp(job, "ranges_from_bitmap") == 0) return list_ranges();
    return strncmp(job, "merge", 5) == 0 ? merge(job) : copy(job);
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
