// Reads a base and its diffs as one image, with no merge.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>

static holecopy_status describe(const holecopy_image *image, holecopy_error **error) {
    unsigned char start[4];
    size_t count;
    holecopy_scan *scan;
    holecopy_status status;
    if ((status = holecopy_image_read(image, start, sizeof start, 0, NULL, &count, error)) ||
        (status = holecopy_image_scan(image, 1 << 20, &scan, error))) {
        return status;
    }
    printf("%" PRIu64 " bytes, which begin with ", holecopy_image_length(image));
    for (size_t i = 0; i < count; i++) {
        printf("%02x", start[i]);
    }
    puts("");
    holecopy_chunk chunk;
    while (!(status = holecopy_scan_next(scan, NULL, &chunk, error)) && chunk.size > 0) {
        printf("%zu bytes at %" PRIu64 "\n", chunk.size, chunk.offset);
    }
    holecopy_scan_free(scan);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: open_image BASE [DIFF...]\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 2;
    holecopy_diff diffs[count + 1];
    for (size_t i = 0; i < count; i++) {
        diffs[i] = (holecopy_diff){.path = argv[2 + i]};
    }
    holecopy_image *image;
    holecopy_error *error;
    int failed = holecopy_open_image(HOLECOPY_PATH(argv[1]), diffs, count, sizeof *diffs, NULL, &image, &error) ||
                 describe(image, &error);
    if (failed) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
    }
    holecopy_error_free(error);
    holecopy_image_free(image);
    return failed;
}
