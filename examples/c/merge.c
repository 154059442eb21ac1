// Lays memory diffs, oldest first, over a base, into a new file.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: merge BASE OUTPUT DIFF...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 3;
    holecopy_diff diffs[count];
    for (size_t i = 0; i < count; i++) {
        diffs[i] = (holecopy_diff){.path = argv[3 + i]};
    }
    holecopy_merge_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_merge(HOLECOPY_PATH(argv[1]), diffs, count, sizeof *diffs, argv[2], NULL, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " runs, strategy %s\n", report.runs, holecopy_strategy_name(report.strategy));
    return 0;
}
