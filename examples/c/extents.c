// Prints the offset and length of each stretch of data in a file.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: extents FILE\n", stderr);
        return 2;
    }
    holecopy_extent_stream *stream;
    holecopy_error *error;
    holecopy_status status = holecopy_extents(HOLECOPY_PATH(argv[1]), NULL, NULL, &stream, &error);
    const char *doubt = holecopy_extent_stream_reason(stream);
    if (doubt) {
        fprintf(stderr, "the map is not exact: %s\n", doubt);
    }
    holecopy_extent batch[64];
    for (size_t count = 64; !status && count == 64;) {
        status = holecopy_extent_stream_next(stream, batch, 64, &count, &error);
        for (size_t i = 0; i < count; i++) {
            printf("%" PRIu64 " %" PRIu64 "\n", batch[i].offset, batch[i].length);
        }
    }
    if (status) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
    }
    holecopy_error_free(error);
    holecopy_extent_stream_free(stream);
    return status != HOLECOPY_STATUS_OK;
}
