// Bad input gives one clear error, changes nothing, and leaves nothing behind.

#include "harness.h"

TEST(an_error_has_its_kind_errno_operation_and_raw_path) {
    holecopy_copy_report report = {.size = sizeof report, .bytes_written = 7};
    holecopy_status status = holecopy_copy_file(HOLECOPY_PATH("no\xff\nfile"), "copy", NULL, &report, &error);
    CHECK(holecopy_error_errno(error) == ENOENT && same(holecopy_error_operation(error), "open"));
    CHECK(same(holecopy_error_path(error), "no\xff\nfile"));
    CHECK(!holecopy_error_entry(error) && !holecopy_error_xattr(error));
    FAILS(status, NOT_FOUND, "cannot open no\\xff\\x0afile: No such file or directory");
    CHECK(report.bytes_written == 0 && untouched());
}

TEST(a_missing_input_is_named) {
    FAILS(holecopy_copy_tree("absent", "copy", NULL, NULL, &error), NOT_FOUND, "absent");
    FAILS(holecopy_merge(HOLECOPY_PATH("absent"), DIFF(.path = "source"), "new", NULL, NULL, &error), NOT_FOUND, "absent");
    FAILS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "absent"), NULL, NULL, &error), NOT_FOUND, "absent");
    CHECK(untouched());
}

TEST(a_directory_or_fifo_is_no_file) {
    const char *others[] = {"tree", "tree/pipe"};
    for (size_t i = 0; i < 2; i++) {
        const char *other = others[i];
        holecopy_extent_stream *stream;
        FAILS(holecopy_copy_file(HOLECOPY_PATH(other), "copy", NULL, NULL, &error), WRONG_TYPE, other);
        FAILS(holecopy_copy_file(HOLECOPY_PATH("source"), other, COPY(.overwrite = 1), NULL, &error), WRONG_TYPE, other);
        FAILS(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = other), "new", NULL, NULL, &error), WRONG_TYPE, other);
        FAILS(holecopy_extents(HOLECOPY_PATH(other), NULL, NULL, &stream, &error), WRONG_TYPE, other);
    }
    FAILS(holecopy_copy_tree("source", "copy", NULL, NULL, &error), WRONG_TYPE, "source");
    CHECK(untouched());
}

TEST(an_existing_destination_stays) {
    FAILS(holecopy_copy_file(HOLECOPY_PATH("source"), "base", NULL, NULL, &error), EXISTS, "base");
    FAILS(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = "source"), "tree/file", NULL, NULL, &error), EXISTS, "tree/file");
    FAILS(holecopy_copy_file(HOLECOPY_PATH("source"), "./source", COPY(.overwrite = 1), NULL, &error), SAME_FILE, "source");
    CHECK(untouched() && holds("tree/file", "f"));
}

TEST(a_full_disk_leaves_the_old_destination) {
    mount_at("small", "tmpfs", "size=16k");
    put("small/old", "o");
    holecopy_status status = holecopy_copy_file(HOLECOPY_PATH("base"), "small/old", COPY(.overwrite = 1), NULL, &error);
    CHECK(holecopy_error_errno(error) == ENOSPC);
    FAILS(status, NO_SPACE, "small/old");
    holecopy_merge_report report = {.size = sizeof report};
    FAILS(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = "source"), "small/new", NULL, &report, &error), NO_SPACE, "small/new");
    CHECK(report.runs == 2);
    CHECK(holds("small/old", "o") && holds("base", BASE));
    // Nothing is left behind: without `overwrite`, a tree goes only into an empty directory.
    CHECK(unlink("small/old") == 0);
    SUCCEEDS(holecopy_copy_tree("tree/sub", "small", NULL, NULL, &error));
}

TEST(a_diff_of_another_length_is_refused) {
    put("tree/long", "................c");
    FAILS(holecopy_merge(HOLECOPY_PATH("base"), DIFF(.path = "tree/long"), "new", NULL, NULL, &error), LENGTH_MISMATCH, "tree/long");
    FAILS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "tree/file"), NULL, NULL, &error), LENGTH_MISMATCH, "tree/file");
    CHECK(untouched());
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "tree/long"), MERGE(.allow_resize = 1), NULL, &error));
    CHECK(holds("base", BASE "c"));
}

TEST(a_diff_without_a_map_is_refused_until_it_has_ranges) {
    mount_at("ram", "ramfs", NULL);
    put("ram/diff", ".aa.....0.......");
    holecopy_extent_stream *stream;
    SUCCEEDS(holecopy_extents(HOLECOPY_PATH("ram/diff"), NULL, NULL, &stream, &error));
    CHECK(holecopy_extent_stream_accuracy(stream) == HOLECOPY_ACCURACY_UNKNOWN);
    CHECK(strstr(holecopy_extent_stream_reason(stream), "ramfs") != NULL);
    holecopy_extent_stream_free(stream);
    FAILS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "ram/diff"), NULL, NULL, &error), INEXACT_MAP, "ram/diff");
    CHECK(holds("base", BASE));

    holecopy_range ranges[] = {{PAGE, PAGE, 2 * PAGE}, {8 * PAGE, 8 * PAGE, PAGE}};
    holecopy_diff diff = {.path = "ram/diff", .has_ranges = 1, .ranges = ranges, .range_count = 2};
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), &diff, 1, sizeof diff, NULL, NULL, &error));
    CHECK(holds("base", MERGED));
}

TEST(options_that_contradict_or_cannot_apply_are_refused) {
    holecopy_copy_options *both = COPY(.reflink = HOLECOPY_REFLINK_ALWAYS, .sparse = HOLECOPY_SPARSE_NEVER);
    REFUSED(holecopy_copy_file(HOLECOPY_PATH("source"), "copy", both, NULL, &error), "contradicts");
    REFUSED(holecopy_copy_fd(open("source", O_RDONLY), open("base", O_RDWR), COPY(.has_mode = 1), NULL, &error), "mode");
    REFUSED(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source"), MERGE(.overwrite = 1), NULL, &error), "overwrite");
    FAILS(holecopy_copy_file(HOLECOPY_PATH("source"), "copy", COPY(.reflink = HOLECOPY_REFLINK_ALWAYS), NULL, &error), UNSUPPORTED, "clone");
    CHECK(untouched());
}

TEST(a_descriptor_that_cannot_be_used_is_refused) {
    int source = open("source", O_RDONLY), closed = dup(source);
    holecopy_extent_stream *stream;
    close(closed);
    REFUSED(holecopy_copy_fd(source, closed, NULL, NULL, &error), "destination must be an open");
    REFUSED(holecopy_copy_fd(-1, source, NULL, NULL, &error), "source must be an open");
    REFUSED(holecopy_extents(HOLECOPY_FD(AT_FDCWD), NULL, NULL, &stream, &error), "file must be an open");
    REFUSED(holecopy_copy_fd(source, open("base", O_WRONLY | O_APPEND), NULL, NULL, &error), "destination");
    REFUSED(holecopy_copy_fd(source, open("base", O_RDONLY), NULL, NULL, &error), "destination");
    holecopy_range beyond = {UINT64_MAX, 0, 2};
    REFUSED(holecopy_copy_ranges(source, open("base", O_RDWR), &beyond, 1, NULL, NULL, &error), "index 0");
    CHECK(untouched());
}
