#include "harness.h"

#include <dirent.h>
#include <ftw.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

#define SKIPPED 77

holecopy_error *error;

static struct {
    const char *name;
    void (*run)(void);
} tests[100];
static size_t test_count;

void add_test(const char *name, void (*test)(void)) {
    CHECK(test_count < sizeof tests / sizeof *tests);
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

void check(int holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
        exit(1);
    }
}

void expect(holecopy_status got, holecopy_status wanted, const char *text, const char *file, int line) {
    const char *message = holecopy_error_message(error);
    if (got != wanted || holecopy_error_kind(error) != got || !strstr(message, text)) {
        fprintf(stderr, "%s:%d: wanted %s with \"%s\", got %s: %s\n", file, line,
                holecopy_status_name(wanted), text, holecopy_status_name(got), message);
        exit(1);
    }
    check((holecopy_error_errno(error) != 0) == (got != 0), "an error has an errno", file, line);
    holecopy_error_free(error);
    error = NULL;
}

void put(const char *path, const char *pages) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    CHECK(ftruncate(fd, (off_t)strlen(pages) * PAGE) == 0);
    for (off_t i = 0; pages[i]; i++) {
        char page[PAGE];
        memset(page, pages[i] == '0' ? 0 : pages[i], PAGE);
        CHECK(pages[i] == '.' || pwrite(fd, page, PAGE, i * PAGE) == PAGE);
    }
    close(fd);
}

int holds(const char *path, const char *pages) {
    char page[PAGE], wanted[PAGE];
    int fd = open(path, O_RDONLY), equal = 1;
    for (; *pages && equal; pages++) {
        memset(wanted, *pages == '.' ? 0 : *pages, PAGE);
        equal = read(fd, page, PAGE) == PAGE && memcmp(page, wanted, PAGE) == 0;
    }
    equal = equal && read(fd, page, 1) == 0;
    close(fd);
    return equal;
}

int untouched(void) {
    DIR *directory = opendir(".");
    int names = 0;
    while (readdir(directory)) {
        names++;
    }
    closedir(directory);
    return names == 5 && holds("source", SOURCE) && holds("base", BASE);
}

int same(const char *text, const char *wanted) { return text && strcmp(text, wanted) == 0; }

struct stat status_of(const char *path) {
    struct stat status;
    CHECK(lstat(path, &status) == 0);
    return status;
}

void mount_at(const char *path, const char *type, const char *options) {
    if (unshare(CLONE_NEWNS) != 0) {
        fprintf(stderr, "cannot mount %s: %s\n", type, strerror(errno));
        exit(same(getenv("CI"), "true") ? 1 : SKIPPED);
    }
    CHECK(mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0);
    CHECK(mkdir(path, 0755) == 0 && mount(type, path, type, 0, options) == 0);
}

static void furnish(void) {
    umask(022);
    put("source", ".aa.....0.......");
    put("base", BASE);
    CHECK(mkdir("tree", 0755) == 0 && mkdir("tree/sub", 0755) == 0);
    put("tree/file", "f");
    put("tree/sub/inner", "i.i");
    CHECK(symlink("file", "tree/link") == 0 && mkfifo("tree/pipe", 0644) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where) {
    (void)status, (void)type, (void)where;
    return remove(path);
}

int main(void) {
    size_t passed = 0, skipped = 0;
    for (size_t i = 0; i < test_count; i++) {
        // tmpfs gives the exact maps that a merge needs, whatever holds the checkout.
        char directory[] = "/dev/shm/holecopy-c.XXXXXX";
        CHECK(mkdtemp(directory) != NULL);
        pid_t child = fork();
        if (child == 0) {
            alarm(120);
            CHECK(chdir(directory) == 0);
            furnish();
            tests[i].run();
            exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child);
        CHECK(nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
        int skips = WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED;
        if (status != 0) {
            fprintf(stderr, "%s: %s\n", skips ? "skipped" : "FAILED", tests[i].name);
        }
        passed += status == 0;
        skipped += skips;
    }
    printf("C tests: %zu of %zu passed, %zu skipped\n", passed, test_count, skipped);
    return passed == 0 || passed + skipped != test_count;
}
