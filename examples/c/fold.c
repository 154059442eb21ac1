// Folds diffs, oldest first, into one.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: fold OUTPUT DIFF...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 2;
    holecopy_diff diffs[count];
    for (size_t i = 0; i < count; i++) {
        diffs[i] = (holecopy_diff){.path = argv[2 + i]};
    }
    holecopy_fold_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_fold(diffs, count, sizeof *diffs, argv[1], NULL, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " runs, %" PRIu64 " bytes\n", report.runs, report.diff_bytes);
    return 0;
}
