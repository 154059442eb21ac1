// Each test runs in a process and a directory of its own. The directory starts with:
//
//   source   PAGES pages: 'a' in pages 1 and 2, written zeros in page 8, and otherwise holes
//   base     PAGES pages of 'b'
//   tree/    file, sub/inner, link -> file, and a FIFO called pipe
//
// `source` serves as a diff of `base` too.

#include <errno.h>
#include <fcntl.h>
#include <holecopy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAGE 4096
#define PAGES 16
#define SOURCE ".aa............."
#define BASE "bbbbbbbbbbbbbbbb"
#define MERGED "baabbbbb.bbbbbbb"

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); }           \
    static void name(void)

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

// These take a call that was given `&error`. FAILS also wants `text` in the message.
#define SUCCEEDS(call) FAILS(call, OK, "")
#define FAILS(call, kind, text) expect(call, HOLECOPY_STATUS_##kind, text, __FILE__, __LINE__)
#define REFUSED(call, text) FAILS(call, INVALID_ARGUMENT, text)

#define COPY(...) (&(holecopy_copy_options){.size = sizeof(holecopy_copy_options), __VA_ARGS__})
#define MERGE(...) (&(holecopy_merge_options){.size = sizeof(holecopy_merge_options), __VA_ARGS__})
#define TREE(...) (&(holecopy_tree_options){.size = sizeof(holecopy_tree_options), __VA_ARGS__})
#define DIFF(...) (&(holecopy_diff){__VA_ARGS__}), 1, sizeof(holecopy_diff)

extern holecopy_error *error;

void add_test(const char *name, void (*test)(void));
void check(int holds, const char *condition, const char *file, int line);
void expect(holecopy_status got, holecopy_status wanted, const char *text, const char *file, int line);

// Writes a page for each character: that byte, or zeros for '0', or a hole for '.'.
void put(const char *path, const char *pages);
// Whether a file has these pages, where '.' is zeros.
int holds(const char *path, const char *pages);
// Whether the directory has only what it started with, and `source` and `base` are unchanged.
int untouched(void);
int same(const char *text, const char *wanted);
struct stat status_of(const char *path);
// Mounts a new filesystem that only this test sees, or skips the test if it may not.
void mount_at(const char *path, const char *type, const char *options);
