// Copies a root filesystem without its tmp directory, durably, with one sync.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int differs_from(const holecopy_entry *entry, uintptr_t path) {
    return strcmp(entry->path, (const char *)path) != 0;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: copy_tree SOURCE DESTINATION\n", stderr);
        return 2;
    }
    holecopy_tree_options options = {
        .size = sizeof options,
        .sync = HOLECOPY_SYNC_END,
        .filter = differs_from,
        .filter_data = (uintptr_t)"tmp",
    };
    holecopy_tree_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_copy_tree(argv[1], argv[2], &options, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " files, %" PRIu64 " excluded\n", report.files, report.excluded);
    return 0;
}
