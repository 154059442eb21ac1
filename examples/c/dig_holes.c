// Turns the zeros of an image into holes, and says what it then costs.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: dig_holes IMAGE\n", stderr);
        return 2;
    }
    holecopy_file image = {.path = argv[1]};
    holecopy_dig_report dug = {.size = sizeof dug};
    holecopy_usage_report usage = {.size = sizeof usage};
    holecopy_error *error;
    if (holecopy_dig_holes(&image, NULL, &dug, &error) || holecopy_usage(&image, NULL, &usage, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " bytes of zeros, %" PRIu64 " allocated\n", dug.zero_bytes, usage.allocated);
    return 0;
}
