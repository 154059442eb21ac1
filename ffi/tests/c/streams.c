// A caller's functions deliver every byte, or the job fails and says why.

#include "harness.h"

// These answer whatever their data says, once they have been interrupted and have moved one byte.
static int calls;

static intptr_t answer(uintptr_t data) {
    calls++;
    return calls == 1 ? -EINTR : calls == 2 ? 1 : (intptr_t)data;
}

static intptr_t odd_read(void *bytes, size_t size, uintptr_t data) {
    memset(bytes, 'x', size);
    return answer(data);
}

static intptr_t odd_write(const void *bytes, size_t size, uintptr_t data) {
    (void)bytes, (void)size;
    return answer(data);
}

static const struct {
    intptr_t answer;
    const char *text;
} failures[] = {
    {-ECONNRESET, "Connection reset"},
    {-EAGAIN, "temporarily unavailable"},
    {-5000, "returned -5000"},
    {INTPTR_MIN, "returned -"},
    {1 << 30, "returned 1073741824"},
};

#define FAILURES (sizeof failures / sizeof *failures)

TEST(only_zero_from_a_read_is_the_end) {
    holecopy_source source = {.read = odd_read};
    for (size_t i = 0; i < FAILURES; i++) {
        calls = 0, source.data = failures[i].answer;
        FAILS(holecopy_copy_stream(&source, "new", NULL, NULL, &error), IO, failures[i].text);
        CHECK(untouched());
    }
    calls = 0, source.data = 0;
    SUCCEEDS(holecopy_copy_stream(&source, "new", NULL, NULL, &error));
    CHECK(status_of("new").st_size == 1);
}

TEST(a_write_that_takes_nothing_or_too_much_fails_the_job) {
    holecopy_member member = {.kind = HOLECOPY_MEMBER_KIND_DIFF, .path = "source"};
    for (size_t i = 0; i <= FAILURES; i++) {
        holecopy_destination archive = {.write = odd_write, .data = i < FAILURES ? failures[i].answer : 0};
        const char *text = i < FAILURES ? failures[i].text : "its function took none";
        calls = 0;
        FAILS(holecopy_pack(&member, 1, sizeof member, &archive, NULL, NULL, &error), IO, text);
        calls = 0;
        FAILS(holecopy_write_map(HOLECOPY_PATH("source"), &archive, NULL, NULL, &error), IO, text);
    }
}
