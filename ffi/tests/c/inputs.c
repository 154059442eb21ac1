// Seals, parents, archives and ranged sources as inputs, members in memory, and open images.

#include "harness.h"

#include <pthread.h>
#include <semaphore.h>

#define SEAL(...) (&(holecopy_seal_options){.size = sizeof(holecopy_seal_options), __VA_ARGS__})
#define IMAGE(...) (&(holecopy_image_options){.size = sizeof(holecopy_image_options), __VA_ARGS__})
#define FILE_OF(...) (&(holecopy_file){__VA_ARGS__})
#define NO_DIFFS NULL, 0, sizeof(holecopy_diff)
#define OTHER "oooooooooooooooo"

// While it is not 0, the store answers with this.
static intptr_t store_fails;
// While it is set, each request says that it has begun, and waits to be released.
static int store_stalls;
static sem_t begun, released;
static int running;

static intptr_t read_store(void *bytes, size_t size, uint64_t offset, uintptr_t fd) {
    __atomic_add_fetch(&running, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&store_stalls, __ATOMIC_SEQ_CST)) {
        sem_post(&begun);
        sem_wait(&released);
    }
    intptr_t answer = store_fails ? store_fails : pread((int)fd, bytes, size, (off_t)offset);
    __atomic_sub_fetch(&running, 1, __ATOMIC_SEQ_CST);
    return answer;
}

// The fields of a file or a diff that is read by ranges.
#define RANGED(path) \
    .read_at = read_store, .read_data = (uintptr_t)open(path, O_RDONLY), .read_at_size = (uint64_t)status_of(path).st_size

static holecopy_status pack_to(const char *path, const holecopy_member *members, size_t count) {
    return holecopy_pack(members, count, sizeof *members, &(holecopy_destination){.path = path}, NULL, NULL, &error);
}

// Makes `both`, an archive of the base, another image, and the diff, which knows its base.
static void pack_both(void) {
    put("other", OTHER);
    holecopy_member members[] = {
        {.kind = HOLECOPY_MEMBER_KIND_IMAGE, .path = "base"},
        {.kind = HOLECOPY_MEMBER_KIND_IMAGE, .path = "other"},
        {.kind = HOLECOPY_MEMBER_KIND_DIFF, .path = "source", .parent = HOLECOPY_PATH("base")},
    };
    SUCCEEDS(pack_to("both", members, 3));
}

TEST(a_sealed_diff_knows_its_parent) {
    holecopy_seal_report report = {.size = sizeof report};
    holecopy_diff diff = {.path = "source"};
    SUCCEEDS(holecopy_seal(&diff, sizeof diff, SEAL(.parent = FILE_OF(RANGED("base"))), &report, &error));
    CHECK(report.runs == 2 && report.length == PAGES * PAGE && report.check_pages > 0 && !report.left_alone);
    SUCCEEDS(holecopy_seal(&diff, sizeof diff, NULL, &report, &error));
    CHECK(report.left_alone && status_of("source").st_size > PAGES * PAGE);
    put("other", OTHER);
    FAILS(holecopy_merge(HOLECOPY_PATH("other"), DIFF(.path = "source"), "new", NULL, NULL, &error), WRONG_BASE, "source");
    SUCCEEDS(holecopy_merge(HOLECOPY_PATH("base"), DIFF(RANGED("source")), "new", NULL, NULL, &error));
    CHECK(holds("new", MERGED));
}

TEST(a_base_and_a_diff_may_lie_in_a_ranged_archive) {
    pack_both();
    holecopy_file base = {RANGED("both"), .is_archive = 1, .member = "base"};
    SUCCEEDS(holecopy_merge(&base, DIFF(RANGED("both"), .is_archive = 1), "new", MERGE(.requests = 2), NULL, &error));
    SUCCEEDS(holecopy_merge(&base, NO_DIFFS, "alone", NULL, NULL, &error));
    CHECK(holds("new", MERGED) && holds("alone", BASE));
    base.member = "other";
    FAILS(holecopy_merge(&base, DIFF(.path = "both", .is_archive = 1), "no", NULL, NULL, &error), WRONG_BASE, "both");
    base.member = NULL;
    REFUSED(holecopy_merge(&base, NO_DIFFS, "no", NULL, NULL, &error), "2 images");
}

TEST(an_input_that_contradicts_itself_is_refused) {
    const struct {
        holecopy_file file;
        const char *text;
    } cases[] = {
        {{RANGED("base"), .path = "base"}, "both a file and a function"},
        {{.path = "base", .read_at_size = 1}, "read_at_size"},
        {{.path = "base", .member = "mem"}, "only to a file in an archive"},
        {{.path = "base", .is_archive = 2}, "is_archive"},
        {{.path = "base", .reserved = 1}, "reserved"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        REFUSED(holecopy_merge(&cases[i].file, DIFF(.path = "source"), "new", NULL, NULL, &error), cases[i].text);
        REFUSED(holecopy_copy_file(&cases[i].file, "new", NULL, NULL, &error), "");
    }
    REFUSED(holecopy_merge_in_place(FILE_OF(.path = "base", .is_archive = 1), DIFF(.path = "source"), NULL, NULL, &error),
            "no archive");
    REFUSED(holecopy_seal(NULL, sizeof(holecopy_diff), NULL, NULL, &error), "diff must not be NULL");
    REFUSED(holecopy_seal(&(holecopy_diff){.path = "source"}, 0, NULL, NULL, &error), "diff_size");
    CHECK(untouched());
}

static void note_bytes(const char *name, const void *bytes, size_t size, uintptr_t notes) {
    sprintf(strchr((char *)notes, 0), "%s=%.*s;", name, (int)size, size ? (const char *)bytes : "");
}

TEST(members_may_be_bytes_both_ways) {
    holecopy_member members[] = {
        {.kind = HOLECOPY_MEMBER_KIND_IMAGE, .name = "vm/state", .bytes = "paused", .byte_count = 5},
        {.kind = HOLECOPY_MEMBER_KIND_IMAGE, .name = "empty", .bytes = ""},
        {.kind = HOLECOPY_MEMBER_KIND_IMAGE, .name = "disks/base", .path = "base"},
    };
    SUCCEEDS(pack_to("archive", members, 3));
    char notes[100] = "";
    holecopy_unpack_options options = {
        .size = sizeof options, .in_memory = (const char *[]){"vm/state", "empty"}, .in_memory_count = 2,
        .on_bytes = note_bytes, .on_bytes_data = (uintptr_t)notes,
    };
    SUCCEEDS(holecopy_unpack(&(holecopy_source){.path = "archive"}, "tree", &options, NULL, &error));
    CHECK(same(notes, "vm/state=pause;empty=;") && holds("tree/disks/base", BASE) && access("tree/empty", F_OK) != 0);

    members[0].path = "base", members[1].name = NULL, members[2].byte_count = 1;
    REFUSED(pack_to("no", &members[0], 1), "bytes go with no file");
    REFUSED(pack_to("no", &members[1], 1), "bytes need a name");
    REFUSED(pack_to("no", &members[2], 1), "bytes must not be NULL");
}

static holecopy_image *image;

static void *read_every_page(void *unused) {
    for (size_t i = 0, count; i < PAGES; i++) {
        char bytes[2];
        CHECK(holecopy_image_read(image, bytes, 2, i * PAGE + 7, NULL, &count, NULL) == 0);
        CHECK(count == 2 && bytes[1] == (MERGED[i] == '.' ? 0 : MERGED[i]));
    }
    return unused;
}

TEST(threads_read_an_image_whose_arguments_are_gone) {
    pack_both();
    int base = open("base", O_RDONLY);
    SUCCEEDS(holecopy_open_image(HOLECOPY_FD(base), DIFF(RANGED("both"), .is_archive = 1), NULL, &image, &error));
    CHECK(close(base) == 0 && open("other", O_RDONLY) == base && holecopy_image_length(image) == PAGES * PAGE);
    SUCCEEDS(holecopy_image_prefetch(image, (holecopy_extent[]){{PAGE, PAGE}, {0, UINT64_MAX}}, 2, NULL, &error));
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        CHECK(pthread_create(&threads[i], NULL, read_every_page, NULL) == 0);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    char bytes[8];
    size_t count;
    SUCCEEDS(holecopy_image_read(image, bytes, 8, PAGES * PAGE - 3, NULL, &count, &error));
    CHECK(count == 3);
    SUCCEEDS(holecopy_image_read(image, bytes, 8, UINT64_MAX, NULL, &count, &error));
    CHECK(count == 0);
    SUCCEEDS(holecopy_image_read(image, NULL, 0, 0, NULL, &count, &error));
    REFUSED(holecopy_image_read(image, NULL, 1, 0, NULL, &count, &error), "bytes must not");
    REFUSED(holecopy_image_read(image, bytes, 1, 0, NULL, NULL, &error), "count must not");
    REFUSED(holecopy_image_read(NULL, bytes, 1, 0, NULL, &count, &error), "image must not");
    holecopy_image_free(image);
    FAILS(holecopy_open_image(HOLECOPY_PATH("other"), DIFF(.path = "both", .is_archive = 1), NULL, &image, &error), WRONG_BASE, "");
    CHECK(image == NULL);
}

TEST(an_image_lists_and_scans_its_data) {
    SUCCEEDS(holecopy_open_image(HOLECOPY_PATH("source"), NO_DIFFS, NULL, &image, &error));
    holecopy_extent_stream *stream;
    holecopy_scan *scan;
    holecopy_chunk chunk;
    SUCCEEDS(holecopy_image_extents(image, &(holecopy_extent){2 * PAGE, 3 * PAGE}, &stream, &error));
    REFUSED(holecopy_image_scan(image, 0, &scan, &error), "chunk_size");
    SUCCEEDS(holecopy_image_scan(image, 2 * PAGE, &scan, &error));
    for (size_t i = 0; i < 2; i++) {
        SUCCEEDS(holecopy_scan_next(scan, NULL, &chunk, &error));
        CHECK(chunk.offset == 2 * i * PAGE && chunk.size == 2 * PAGE && ((const char *)chunk.bytes)[i ? 0 : PAGE] == 'a');
    }
    SUCCEEDS(holecopy_scan_next(scan, NULL, &chunk, &error));
    CHECK(chunk.size == 0);
    holecopy_scan_free(scan);

    SUCCEEDS(holecopy_image_scan(image, PAGE, &scan, &error));
    holecopy_image_free(image);
    REFUSED(holecopy_scan_next(scan, NULL, &chunk, &error), "closed");
    holecopy_scan_free(scan);
    holecopy_extent got[2];
    size_t count;
    SUCCEEDS(holecopy_extent_stream_next(stream, got, 2, &count, &error));
    CHECK(count == 1 && got[0].offset == 2 * PAGE && got[0].length == PAGE);
    holecopy_extent_stream_free(stream);
}

static holecopy_status read_page(uint64_t number, holecopy_cancel_token *cancel, holecopy_error **failure) {
    char page[PAGE];
    size_t count;
    holecopy_read_options options = {.size = sizeof options, .cancel = cancel};
    return holecopy_image_read(image, page, PAGE, number * PAGE, &options, &count, failure);
}

TEST(a_stores_failure_reaches_the_caller_and_may_be_tried_again) {
    SUCCEEDS(holecopy_open_image(FILE_OF(RANGED("base")), NO_DIFFS, NULL, &image, &error));
    const struct {
        intptr_t answer, code;
        int number;
    } cases[] = {{-ETIMEDOUT, 0, ETIMEDOUT}, {-5403, -5403, EIO}, {PAGE - 1, 0, EIO}, {PAGE + 1, 0, EIO}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        store_fails = cases[i].answer;
        holecopy_status status = read_page(3, NULL, &error);
        CHECK(holecopy_error_errno(error) == cases[i].number && holecopy_error_code(error) == cases[i].code);
        FAILS(status, IO, "the base");
    }
    store_fails = 0;
    SUCCEEDS(read_page(3, NULL, &error));
    holecopy_image_free(image);
}

static void *read_until_cancelled(void *token) {
    CHECK(read_page(token ? 3 : 5, token, NULL) == HOLECOPY_STATUS_CANCELLED);
    return NULL;
}

static void *close_image(void *unused) {
    holecopy_image_close(image);
    CHECK(__atomic_load_n(&running, __ATOMIC_SEQ_CST) == 0);
    return unused;
}

TEST(a_cancel_or_a_close_ends_a_read_that_waits) {
    SUCCEEDS(holecopy_open_image(FILE_OF(RANGED("base")), NO_DIFFS, IMAGE(.requests = 2), &image, &error));
    CHECK(sem_init(&begun, 0, 0) == 0 && sem_init(&released, 0, 0) == 0);
    store_stalls = 1;
    holecopy_cancel_token *token = holecopy_cancel_token_new();
    pthread_t first, second, closer;
    CHECK(pthread_create(&first, NULL, read_until_cancelled, token) == 0);
    CHECK(pthread_create(&second, NULL, read_until_cancelled, NULL) == 0);
    CHECK(sem_wait(&begun) == 0 && sem_wait(&begun) == 0);
    holecopy_cancel_token_cancel(token);
    pthread_join(first, NULL);
    CHECK(pthread_create(&closer, NULL, close_image, NULL) == 0);
    pthread_join(second, NULL);
    CHECK(sem_post(&released) == 0 && sem_post(&released) == 0);
    pthread_join(closer, NULL);
    REFUSED(read_page(0, NULL, &error), "closed");
    holecopy_image_free(image);
    holecopy_cancel_token_free(token);
}
