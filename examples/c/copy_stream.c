// Saves standard input, of a known length, as a sparse file.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: copy_stream LENGTH OUTPUT\n", stderr);
        return 2;
    }
    holecopy_source input = {.fd = 0, .has_fd = 1};
    holecopy_stream_options options = {.size = sizeof options, .has_length = 1};
    options.length = strtoull(argv[1], NULL, 10);
    holecopy_stream_report report = {.size = sizeof report};
    holecopy_error *error;
    if (holecopy_copy_stream(&input, argv[2], &options, &report, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " bytes written\n", report.bytes_written);
    return 0;
}
