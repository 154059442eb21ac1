// Clones a disk image, turning written zeros into holes too.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

static void show(const holecopy_progress *progress, uintptr_t label) {
    fprintf(stderr, "%s: %s, %" PRIu64 " of %" PRIu64 " bytes\n", (const char *)label,
            holecopy_phase_name(progress->phase), progress->done, progress->total);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: copy_file SOURCE DESTINATION\n", stderr);
        return 2;
    }
    holecopy_copy_options options = {
        .size = sizeof options,
        .sparse = HOLECOPY_SPARSE_ALWAYS,
        .progress = show,
        .progress_data = (uintptr_t)argv[2],
    };
    holecopy_copy_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_copy_file(HOLECOPY_PATH(argv[1]), argv[2], &options, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " bytes cloned, %" PRIu64 " written\n", report.bytes_cloned, report.bytes_written);
    return 0;
}
