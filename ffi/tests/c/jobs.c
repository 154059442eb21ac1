// Each job's result and report, its callbacks, and cancellation.

#include "harness.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/xattr.h>

TEST(a_copy_keeps_holes_and_says_so) {
    holecopy_copy_report report = {.size = sizeof report};
    holecopy_copy_options *options = COPY(.sparse = HOLECOPY_SPARSE_ALWAYS, .reflink = HOLECOPY_REFLINK_NEVER);
    SUCCEEDS(holecopy_copy_file(HOLECOPY_PATH("source"), "copy", options, &report, &error));
    CHECK(holds("copy", SOURCE) && status_of("copy").st_blocks * 512 == 2 * PAGE);
    CHECK(report.bytes_written == 2 * PAGE && report.zero_bytes_skipped == PAGE);
    CHECK(report.hole_bytes == 13 * PAGE && report.bytes_cloned + report.bytes_offloaded == 0);
    CHECK(report.fallback == HOLECOPY_FALLBACK_CLONE_DISABLED);
    CHECK(report.workers == 1 && report.elapsed_ns > 0 && report.metadata_skipped == 0);
}

TEST(mode_0_is_a_mode) {
    SUCCEEDS(holecopy_copy_file(HOLECOPY_PATH("source"), "copy", COPY(.has_mode = 1), NULL, &error));
    CHECK((status_of("copy").st_mode & 07777) == 0);
}

TEST(open_files_keep_their_offsets) {
    int source = open("source", O_RDONLY), base = open("base", O_WRONLY);
    CHECK(lseek(source, 5, SEEK_SET) == 5 && lseek(base, 9, SEEK_SET) == 9);
    holecopy_range ranges[] = {{PAGE, 0, PAGE}, {3 * PAGE, 4 * PAGE, 2 * PAGE}};
    SUCCEEDS(holecopy_copy_ranges(source, base, ranges, 2, NULL, NULL, &error));
    CHECK(holds("base", "abbb..bbbbbbbbbb"));
    SUCCEEDS(holecopy_copy_fd(source, base, NULL, NULL, &error));
    CHECK(holds("base", SOURCE) && lseek(source, 0, SEEK_CUR) == 5 && lseek(base, 0, SEEK_CUR) == 9);
}

TEST(a_merge_keeps_written_zeros_and_reports_its_plan) {
    holecopy_merge_options *options = MERGE(.strategy = HOLECOPY_STRATEGY_GRANULES, .granule = 4 * PAGE, .dry_run = 1);
    holecopy_merge_report report = {.size = sizeof report};
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source"), options, &report, &error));
    CHECK(untouched());
    CHECK(report.strategy == HOLECOPY_STRATEGY_GRANULES && report.rule == HOLECOPY_RULE_REQUESTED);
    CHECK(report.runs == 2 && report.diff_bytes == 3 * PAGE && report.rounded_bytes == 8 * PAGE);
    options->dry_run = 0;
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source"), options, &report, &error));
    CHECK(holds("base", MERGED) && report.writes == 2 && report.base_reads > 0);
}

TEST(a_diff_may_carry_a_map_file_or_no_ranges_at_all) {
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source", .has_ranges = 1), NULL, NULL, &error));
    CHECK(untouched());
    FILE *map = fopen("map", "w");
    fputs("[{\"start\": 0, \"length\": 4096, \"data\": true, \"offset\": 4096},"
          " {\"start\": 4096, \"length\": 61440, \"data\": false}]", map);
    fclose(map);
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source", .map_file = "map"), NULL, NULL, &error));
    CHECK(holds("base", "abbbbbbbbbbbbbbb"));
    FAILS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source", .map_file = "tree/file"), NULL, NULL, &error),
          INVALID_MAP, "tree/file");
}

TEST(a_bitmap_becomes_the_ranges_of_a_packed_diff) {
    holecopy_range *ranges, wanted[] = {{0, PAGE, 2 * PAGE}, {2 * PAGE, 8 * PAGE, PAGE}};
    size_t count;
    SUCCEEDS(holecopy_ranges_from_bitmap("\6\1", 2, PAGE, 1, &ranges, &count, &error));
    CHECK(count == 2 && memcmp(ranges, wanted, sizeof wanted) == 0);
    put("packed", "aa0");
    holecopy_diff diff = {.path = "packed", .has_ranges = 1, .ranges = ranges, .range_count = count};
    SUCCEEDS(holecopy_merge(HOLECOPY_PATH("base"), &diff, 1, sizeof diff, "new", NULL, NULL, &error));
    CHECK(holds("new", MERGED) && holds("base", BASE));
    holecopy_ranges_free(ranges);
    REFUSED(holecopy_ranges_from_bitmap("\1", 1, 3000, 0, &ranges, &count, &error), "page_size");
    REFUSED(holecopy_ranges_from_bitmap("\1", 1, PAGE, 2, &ranges, &count, &error), "packed");
}

TEST(extents_come_in_batches_and_stay_ended) {
    holecopy_extent_stream *stream;
    int fd = open("source", O_RDONLY);
    SUCCEEDS(holecopy_extents(HOLECOPY_FD(fd), NULL, NULL, &stream, &error));
    close(fd);
    CHECK(holecopy_extent_stream_accuracy(stream) == HOLECOPY_ACCURACY_EXACT);
    CHECK(!holecopy_extent_stream_reason(stream));
    holecopy_extent got[3], wanted[] = {{PAGE, 2 * PAGE}, {8 * PAGE, PAGE}};
    size_t counts[3];
    for (size_t i = 0; i < 3; i++) {
        SUCCEEDS(holecopy_extent_stream_next(stream, got + !!i, i ? 2 : 1, &counts[i], &error));
    }
    CHECK(counts[0] == 1 && counts[1] == 1 && counts[2] == 0 && memcmp(got, wanted, sizeof wanted) == 0);
    holecopy_extent_stream_free(stream);
}

TEST(extents_are_clipped_to_the_window) {
    const struct {
        holecopy_extent window;
        size_t count;
        holecopy_extent first;
    } cases[] = {
        {{PAGE + 1, 10}, 1, {PAGE + 1, 10}},
        {{2 * PAGE, UINT64_MAX}, 2, {2 * PAGE, PAGE}},
        {{PAGE, 0}, 0, {0, 0}},
        {{UINT64_MAX, UINT64_MAX}, 0, {0, 0}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        holecopy_extent_stream *stream;
        holecopy_extent got[4] = {{0, 0}};
        size_t count;
        SUCCEEDS(holecopy_extents(HOLECOPY_PATH("source"), &cases[i].window, NULL, &stream, &error));
        SUCCEEDS(holecopy_extent_stream_next(stream, got, 4, &count, &error));
        CHECK(count == cases[i].count && memcmp(got, &cases[i].first, sizeof *got) == 0);
        CHECK(holecopy_extent_stream_file_length(stream) == PAGES * PAGE);
        holecopy_extent_stream_free(stream);
    }
}

static pthread_t caller;

static int all_but(const holecopy_entry *entry, uintptr_t kind) {
    CHECK(entry->size == sizeof *entry && pthread_equal(pthread_self(), caller));
    CHECK((entry->kind == HOLECOPY_ENTRY_KIND_FIFO) == same(entry->path, "pipe"));
    return entry->kind != kind;
}

static void remember(const holecopy_progress *progress, uintptr_t data) {
    holecopy_progress *last = (holecopy_progress *)data;
    CHECK(progress->size == sizeof *progress && pthread_equal(pthread_self(), caller));
    CHECK(progress->done >= last->done);
    *last = *progress;
}

TEST(a_tree_calls_back_on_the_calling_thread) {
    caller = pthread_self();
    CHECK(link("tree/file", "tree/sub/twin") == 0);
    holecopy_progress last = {0};
    holecopy_tree_options *options = TREE(.workers = 4, .filter = all_but, .filter_data = HOLECOPY_ENTRY_KIND_FIFO,
                                          .progress = remember, .progress_data = (uintptr_t)&last);
    holecopy_tree_report report = {.size = sizeof report};
    SUCCEEDS(holecopy_copy_tree("tree", "copy", options, &report, &error));
    CHECK(holds("copy/sub/inner", "i.i") && holds("copy/link", "f") && access("copy/pipe", F_OK) != 0);
    CHECK(report.files == 2 && report.directories == 2 && report.symlinks == 1 && report.hardlinks == 1);
    CHECK(report.excluded == 1 && report.fifos + report.sockets + report.devices + report.skipped == 0);
    CHECK(last.phase == HOLECOPY_PHASE_DONE && last.has_total && last.done == last.total && last.files == 4);
}

static holecopy_error_action answer(const holecopy_error *failure, uintptr_t action) {
    CHECK(same(holecopy_error_entry(failure), "sub/inner") && same(holecopy_error_xattr(failure), "trusted.a"));
    CHECK(same(holecopy_error_operation(failure), "set_xattr") && holecopy_error_errno(failure) == EOPNOTSUPP);
    return (holecopy_error_action)action;
}

TEST(on_error_skips_only_when_it_says_skip) {
    mount_at("ram", "ramfs", NULL);
    CHECK(setxattr("tree/sub/inner", "trusted.a", "1", 1, 0) == 0);
    holecopy_tree_options *options = TREE(.overwrite = 1, .preserve = HOLECOPY_PRESERVE_ALL, .on_error = answer);
    holecopy_tree_report report = {.size = sizeof report};
    uintptr_t stops[] = {HOLECOPY_ERROR_ACTION_DEFAULT, HOLECOPY_ERROR_ACTION_STOP, 99};
    for (size_t i = 0; i < 3; i++) {
        options->on_error_data = stops[i];
        FAILS(holecopy_copy_tree("tree", "ram/copy", options, NULL, &error), UNSUPPORTED, "trusted.a");
    }
    options->on_error_data = HOLECOPY_ERROR_ACTION_SKIP;
    SUCCEEDS(holecopy_copy_tree("tree", "ram/copy", options, &report, &error));
    CHECK(report.metadata_skipped == 1 && holds("ram/copy/sub/inner", "i.i"));

    options->xattr_exclude = (const char *[]){"user.b", "trusted.a"};
    options->xattr_exclude_count = 2;
    SUCCEEDS(holecopy_copy_tree("tree", "ram/copy", options, &report, &error));
    CHECK(report.metadata_skipped == 0);
}

static sem_t started;

static void announce(const holecopy_progress *progress, uintptr_t data) {
    (void)progress, (void)data;
    sem_post(&started);
}

static void *cancel_once_started(void *token) {
    sem_wait(&started);
    holecopy_cancel_token_cancel(token);
    return NULL;
}

TEST(another_thread_cancels_through_a_parent_token) {
    holecopy_cancel_token *parent = holecopy_cancel_token_new(), *child = holecopy_cancel_token_child(parent);
    pthread_t thread;
    CHECK(sem_init(&started, 0, 0) == 0 && pthread_create(&thread, NULL, cancel_once_started, parent) == 0);
    // At one byte a second, only the token can end this.
    holecopy_copy_options *options = COPY(.rate_limit = 1, .cancel = child, .progress = announce);
    FAILS(holecopy_copy_file(HOLECOPY_PATH("base"), "copy", options, NULL, &error), CANCELLED, "");
    pthread_join(thread, NULL);
    holecopy_cancel_token_free(parent);
    CHECK(holecopy_cancel_token_is_cancelled(child) && untouched());
    FAILS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "source"), MERGE(.cancel = child), NULL, &error), CANCELLED, "");
    FAILS(holecopy_copy_tree("tree", "tree-copy", TREE(.cancel = child), NULL, &error), CANCELLED, "");
    CHECK(holds("base", BASE));
    holecopy_cancel_token_free(child);
}

TEST(a_child_token_trips_alone) {
    holecopy_cancel_token *parent = holecopy_cancel_token_new(), *child = holecopy_cancel_token_child(parent);
    holecopy_cancel_token_cancel(child);
    CHECK(holecopy_cancel_token_is_cancelled(child) && !holecopy_cancel_token_is_cancelled(parent));
    holecopy_cancel_token_free(child);
    holecopy_cancel_token_free(parent);
}

TEST(a_saved_map_stands_in_for_lost_holes) {
    holecopy_map_options options = {.size = sizeof options};
    holecopy_map_report report = {.size = sizeof report, .runs = 9};
    int map = open("map", O_WRONLY | O_CREAT, 0600);
    holecopy_destination output = {.fd = map, .has_fd = 1};
    put("filled", "0aa0000000000000");
    FAILS(holecopy_write_map(HOLECOPY_PATH("filled"), &output, &options, &report, &error), INEXACT_MAP, "filled");
    CHECK(report.runs == 0 && status_of("map").st_size == 0);
    SUCCEEDS(holecopy_write_map(HOLECOPY_PATH("source"), &output, NULL, &report, &error));
    CHECK(report.runs == 2 && report.accuracy == HOLECOPY_ACCURACY_EXACT && close(map) == 0);
    SUCCEEDS(holecopy_merge_in_place(HOLECOPY_PATH("base"), DIFF(.path = "filled", .map_file = "map"), NULL, NULL, &error));
    CHECK(holds("base", MERGED));

    REFUSED(holecopy_write_map(HOLECOPY_PATH("source"), &output, NULL, NULL, &error), "output");
    options.allow_inexact = options.overwrite = 1;
    SUCCEEDS(holecopy_write_map(HOLECOPY_PATH("filled"), &(holecopy_destination){.path = "map"}, &options, &report, &error));
    CHECK(report.accuracy == HOLECOPY_ACCURACY_APPROXIMATE);
}
