// The rules that let a program outlive its header: struct sizes, NULLs and unknown values.

#include "harness.h"

// Exactly `size` bytes on the heap, so that valgrind sees any access beyond them.
static void *resized(const void *original, size_t original_size, uint32_t size) {
    char *copy = calloc(size, 1);
    memcpy(copy, original, size < original_size ? size : original_size);
    memcpy(copy, &size, sizeof size);
    return copy;
}

static holecopy_status copy_with(const void *options, void *report) {
    return holecopy_copy_file(HOLECOPY_PATH("source"), "copy", options, report, &error);
}

static holecopy_status merge_with(const void *options, void *report) {
    return holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = "source"), "copy", options, report, &error);
}

static holecopy_status tree_with(const void *options, void *report) {
    return holecopy_copy_tree("tree", "tree-copy", options, report, &error);
}

static const struct {
    holecopy_status (*run)(const void *options, void *report);
    uint32_t options_size, report_size, overwrite_at;
} jobs[] = {
    {copy_with, sizeof(holecopy_copy_options), sizeof(holecopy_copy_report), offsetof(holecopy_copy_options, overwrite)},
    {merge_with, sizeof(holecopy_merge_options), sizeof(holecopy_merge_report), offsetof(holecopy_merge_options, overwrite)},
    {tree_with, sizeof(holecopy_tree_options), sizeof(holecopy_tree_report), offsetof(holecopy_tree_options, overwrite)},
};

TEST(every_job_takes_shorter_and_longer_structs) {
    for (size_t job = 0; job < 3; job++) {
        for (uint32_t size = (jobs[job].overwrite_at + 16) / 8 * 8; size <= 256; size += 8) {
            uint32_t *options = resized("", 0, size);
            options[jobs[job].overwrite_at / 4] = 1;
            // These three reports start with the same fields.
            holecopy_copy_report *report = resized("", 0, size);
            memset((char *)report + 4, 0xff, size - 4);
            SUCCEEDS(jobs[job].run(options, report));
            CHECK(report->size == size && report->bytes_cloned == 0 && report->bytes_written > 0);
            for (uint32_t at = jobs[job].report_size; at < size; at++) {
                CHECK(((char *)report)[at] == 0);
            }
            free(options);
            free(report);
        }
    }
}

TEST(what_lies_beyond_a_short_struct_is_neither_read_nor_written) {
    put("copy", "o");
    holecopy_copy_options *options = COPY(.overwrite = 1);
    options->size = offsetof(holecopy_copy_options, overwrite);
    FAILS(copy_with(options, NULL), EXISTS, "copy");

    options->size += sizeof options->overwrite;
    holecopy_copy_report report = {.size = offsetof(holecopy_copy_report, hole_bytes), .hole_bytes = 7};
    SUCCEEDS(copy_with(options, &report));
    CHECK(report.bytes_written > 0 && report.hole_bytes == 7 && report.elapsed_ns == 0);
}

TEST(a_struct_may_hold_only_its_size) {
    uint32_t *options = resized("", 0, 4), *report = resized("", 0, 4);
    SUCCEEDS(copy_with(options, report));
    CHECK(holds("copy", SOURCE));
    free(options);
    free(report);
}

TEST(an_option_from_a_newer_header_is_refused) {
    for (size_t job = 0; job < 3; job++) {
        for (uint32_t beyond = 0; beyond < 16; beyond += 5) {
            char *options = resized("", 0, jobs[job].options_size + 16);
            options[jobs[job].options_size + beyond] = 1;
            REFUSED(jobs[job].run(options, NULL), "does not have");
            free(options);
        }
    }
    CHECK(untouched());
}

TEST(a_size_that_no_header_gives_is_refused) {
    for (size_t job = 0; job < 3; job++) {
        uint32_t wrong[] = {0, 1, 3, 6, jobs[job].options_size - 2, 4097, UINT32_MAX};
        for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
            REFUSED(jobs[job].run(&wrong[i], NULL), "options.size");
            REFUSED(jobs[job].run(NULL, &wrong[i < 4 ? i : 5]), "report.size");
        }
    }
    uint32_t half_a_pointer = offsetof(holecopy_copy_options, progress) + sizeof(void *) / 2;
    REFUSED(copy_with(&half_a_pointer, NULL), "options.size");
    CHECK(untouched());
}

TEST(diffs_may_have_a_shorter_or_longer_stride) {
    put("newer", "..c.............");
    const holecopy_diff layers[] = {{.path = "source"}, {.path = "newer"}};
    for (size_t stride = offsetof(holecopy_diff, ranges); stride <= sizeof *layers + 16; stride += sizeof(void *)) {
        char *diffs = calloc(2, stride);
        for (size_t i = 0; i < 2; i++) {
            memcpy(diffs + i * stride, &layers[i], stride < sizeof *layers ? stride : sizeof *layers);
        }
        SUCCEEDS(holecopy_merge(HOLECOPY_PATH("base"), (void *)diffs, 2, stride, "new", NULL, NULL, &error));
        CHECK(holds("new", "bacbbbbb.bbbbbbb") && unlink("new") == 0);
        if (stride > sizeof *layers) {
            diffs[2 * stride - 1] = 1;
            REFUSED(holecopy_merge(HOLECOPY_PATH("base"), (void *)diffs, 2, stride, "new", NULL, NULL, &error), "diffs[1]");
        }
        free(diffs);
    }
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), layers, 2, 0, NULL, NULL, &error), "diff_stride");
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), layers, SIZE_MAX, sizeof *layers, NULL, NULL, &error), "diffs");
}

TEST(options_report_and_error_may_be_null) {
    CHECK(holecopy_copy_file(HOLECOPY_PATH("source"), "copy", NULL, NULL, NULL) == 0);
    CHECK(holecopy_copy_file(HOLECOPY_PATH("source"), "copy", NULL, NULL, NULL) == HOLECOPY_STATUS_EXISTS);
    CHECK(holecopy_copy_tree("tree", "tree-copy", NULL, NULL, NULL) == 0);
    CHECK(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = "source"), "new", NULL, NULL, NULL) == 0);
    CHECK(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source"), NULL, NULL, NULL) == 0);
    int source = open("source", O_RDONLY), base = open("base", O_RDWR);
    CHECK(holecopy_copy_ranges(source, base, NULL, 0, NULL, NULL, NULL) == 0);
    CHECK(holds("base", MERGED));
    CHECK(holecopy_copy_fd(source, base, NULL, NULL, NULL) == 0);
    CHECK(holds("base", SOURCE));
}

TEST(success_clears_the_error) {
    error = (holecopy_error *)&error;
    CHECK(copy_with(NULL, NULL) == 0 && error == NULL);
}

TEST(a_null_argument_of_a_job_is_refused_by_name) {
    int source = open("source", O_RDONLY), base = open("base", O_RDWR);
    size_t stride = sizeof(holecopy_diff);
    REFUSED(holecopy_copy_file(NULL, "copy", NULL, NULL, &error), "source must not be NULL");
    REFUSED(holecopy_copy_file(HOLECOPY_PATH("source"), NULL, NULL, NULL, &error), "destination must not");
    REFUSED(holecopy_copy_tree(NULL, "copy", NULL, NULL, &error), "source must not");
    REFUSED(holecopy_copy_tree("tree", NULL, NULL, NULL, &error), "destination must not");
    REFUSED(tree_with(TREE(.xattr_exclude_count = 1), NULL), "xattr_exclude must not");
    const char *names[] = {"user.a", NULL};
    REFUSED(tree_with(TREE(.xattr_exclude = names, .xattr_exclude_count = 2), NULL), "xattr_exclude[1]");
    REFUSED(holecopy_copy_ranges(source, base, NULL, 1, NULL, NULL, &error), "ranges must not");
    REFUSED(holecopy_merge(NULL, DIFF(.path = "source"), "new", NULL, NULL, &error), "base must not");
    REFUSED(holecopy_merge(HOLECOPY_PATH("base"), NULL, 1, stride, "new", NULL, NULL, &error), "diffs must not");
    REFUSED(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = NULL), "new", NULL, NULL, &error), "diffs[0]: path");
    REFUSED(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = "source"), NULL, NULL, NULL, &error), "output must not");
    REFUSED(holecopy_merge_in_place(NULL, DIFF(.path = "source"), NULL, NULL, &error), "base must not");
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), NULL, 1, stride, NULL, NULL, &error), "diffs must not");
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source", .has_ranges = 1, .range_count = 1),
                                    NULL, NULL, &error), "diffs[0]: ranges must not");
    CHECK(untouched());
}

TEST(a_null_argument_of_a_list_is_refused_by_name) {
    holecopy_extent_stream *stream;
    holecopy_extent extent;
    holecopy_range *ranges;
    size_t count;
    REFUSED(holecopy_extents(NULL, NULL, NULL, &stream, &error), "file must not");
    CHECK(stream == NULL);
    REFUSED(holecopy_extents(HOLECOPY_PATH("source"), NULL, NULL, NULL, &error), "stream must not");
    REFUSED(holecopy_extents(HOLECOPY_FD(open("source", O_RDONLY)), NULL, NULL, NULL, &error), "stream must not");
    CHECK(holecopy_extents(HOLECOPY_PATH("source"), NULL, NULL, &stream, NULL) == 0);
    REFUSED(holecopy_extent_stream_next(NULL, &extent, 1, &count, &error), "stream must not");
    REFUSED(holecopy_extent_stream_next(stream, NULL, 1, &count, &error), "extents must not");
    REFUSED(holecopy_extent_stream_next(stream, &extent, 1, NULL, &error), "count must not");
    REFUSED(holecopy_extent_stream_next(stream, &extent, 0, &count, &error), "capacity");
    CHECK(holecopy_extent_stream_next(stream, &extent, 1, &count, NULL) == 0 && extent.offset == PAGE);
    holecopy_extent_stream_free(stream);
    REFUSED(holecopy_ranges_from_bitmap(NULL, 1, PAGE, 0, &ranges, &count, &error), "bitmap must not");
    CHECK(ranges == NULL && count == 0);
    REFUSED(holecopy_ranges_from_bitmap("\1", 1, PAGE, 0, NULL, &count, &error), "ranges must not");
    REFUSED(holecopy_ranges_from_bitmap("\1", 1, PAGE, 0, &ranges, NULL, &error), "range_count must not");
    CHECK(holecopy_ranges_from_bitmap(NULL, 0, PAGE, 0, &ranges, &count, NULL) == 0 && count == 0);
}

TEST(a_null_object_is_harmless) {
    CHECK(holecopy_error_kind(NULL) == HOLECOPY_STATUS_OK && holecopy_error_errno(NULL) == 0);
    CHECK(same(holecopy_error_message(NULL), "") && same(holecopy_error_operation(NULL), ""));
    CHECK(!holecopy_error_path(NULL) && !holecopy_error_entry(NULL) && !holecopy_error_xattr(NULL));
    CHECK(holecopy_extent_stream_accuracy(NULL) == HOLECOPY_ACCURACY_DEFAULT);
    CHECK(!holecopy_extent_stream_reason(NULL) && holecopy_extent_stream_file_length(NULL) == 0);
    holecopy_cancel_token_cancel(NULL);
    holecopy_cancel_token *orphan = holecopy_cancel_token_child(NULL);
    CHECK(!holecopy_cancel_token_is_cancelled(NULL) && !holecopy_cancel_token_is_cancelled(orphan));
    holecopy_cancel_token_free(orphan);
    holecopy_cancel_token_free(NULL);
    holecopy_error_free(NULL);
    holecopy_extent_stream_free(NULL);
    holecopy_ranges_free(NULL);
}

#define REFUSES(job, options, field, value) REFUSED(job(options(.field = value), NULL), #field)
#define ALL_REFUSE(field, value)                                                                   \
    REFUSES(copy_with, COPY, field, value);                                                        \
    REFUSES(merge_with, MERGE, field, value);                                                      \
    REFUSES(tree_with, TREE, field, value)

TEST(unknown_values_and_bits_are_refused_by_name) {
    ALL_REFUSE(reflink, HOLECOPY_REFLINK_NEVER + 1);
    ALL_REFUSE(sync, HOLECOPY_SYNC_EACH + 1);
    ALL_REFUSE(cache, UINT32_MAX);
    ALL_REFUSE(preserve, HOLECOPY_PRESERVE_IF_POSSIBLE << 1);
    ALL_REFUSE(preserve, HOLECOPY_PRESERVE_NONE | HOLECOPY_PRESERVE_MODE);
    ALL_REFUSE(overwrite, 2);
    REFUSES(copy_with, COPY, sparse, HOLECOPY_SPARSE_KEEP + 1);
    REFUSES(copy_with, COPY, holes, HOLECOPY_HOLES_IGNORE + 1);
    REFUSES(copy_with, COPY, allow_changes, 256);
    REFUSES(copy_with, COPY, has_mode, 2);
    REFUSES(merge_with, MERGE, strategy, HOLECOPY_STRATEGY_GRANULES + 1);
    REFUSES(merge_with, MERGE, allow_resize, 2);
    REFUSES(merge_with, MERGE, trust_diff_map, 2);
    REFUSES(merge_with, MERGE, dry_run, 2);
    REFUSES(merge_with, MERGE, reserved, 1);
    REFUSES(tree_with, TREE, sparse, 1u << 31);
    REFUSES(tree_with, TREE, one_file_system, 2);
    REFUSES(tree_with, TREE, follow_symlinks, 2);
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source", .reserved = 1), NULL, NULL, &error), "reserved");
    CHECK(untouched());
}

TEST(a_value_without_its_flag_is_refused) {
    REFUSED(copy_with(COPY(.mode = 0600), NULL), "has_mode");
    REFUSED(merge_with(MERGE(.mode = 0600), NULL), "has_mode");
    REFUSED(merge_with(MERGE(.min_runs = 1), NULL), "has_min_runs");
    REFUSED(merge_with(MERGE(.max_padding = 1), NULL), "has_max_padding");
    holecopy_range range = {0, 0, PAGE};
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source", .ranges = &range, .range_count = 1),
                                    NULL, NULL, &error), "has_ranges");
    CHECK(untouched());
}

TEST(the_library_has_the_version_of_the_header) {
    char parts[32];
    sprintf(parts, "%d.%d.%d", HOLECOPY_VERSION_MAJOR, HOLECOPY_VERSION_MINOR, HOLECOPY_VERSION_PATCH);
    CHECK(same(holecopy_version(), HOLECOPY_VERSION) && strstr(HOLECOPY_VERSION, parts));
    CHECK(holecopy_version_number() == HOLECOPY_VERSION_NUMBER);
    CHECK(HOLECOPY_VERSION_NUMBER ==
          HOLECOPY_VERSION_MAJOR * 1000000 + HOLECOPY_VERSION_MINOR * 1000 + HOLECOPY_VERSION_PATCH);
}
