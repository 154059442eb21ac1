// Seals the diff that a VMM has just written, so that any tool can move it. PARENT is the image or
// the diff that it lies directly on.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: seal DIFF PARENT\n", stderr);
        return 2;
    }
    holecopy_diff diff = {.path = argv[1]};
    holecopy_seal_options options = {.size = sizeof options, .parent = HOLECOPY_PATH(argv[2])};
    holecopy_seal_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_seal(&diff, sizeof diff, &options, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " runs, %" PRIu64 " bytes, %" PRIu64 " check pages\n", report.runs, report.diff_bytes,
           report.check_pages);
    return 0;
}
