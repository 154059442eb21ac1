// Prints a file's digest, and says whether another file is equal to it.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: compare FIRST SECOND\n", stderr);
        return 2;
    }
    holecopy_file first = {.path = argv[1]}, second = {.path = argv[2]};
    holecopy_digest_options options = {.size = sizeof options, .algorithm = HOLECOPY_ALGORITHM_SHA256};
    holecopy_digest_report sum = {.size = sizeof sum};
    holecopy_compare_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_digest(&first, &options, &sum, &error) ||
        holecopy_compare(&first, &second, NULL, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    puts(sum.digest);
    if (report.equal) {
        puts("they are equal");
    } else {
        printf("they differ at %" PRIu64 "\n", report.first_difference);
    }
    return 0;
}
