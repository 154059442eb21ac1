// Prints the page at OFFSET as a merge would give it, and merges nothing.

#include <holecopy.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: open_image OFFSET BASE DIFF...\n", stderr);
        return 2;
    }
    size_t diff_count = (size_t)argc - 3, count = 0;
    holecopy_diff diffs[diff_count];
    for (size_t i = 0; i < diff_count; i++) {
        diffs[i] = (holecopy_diff){.path = argv[3 + i]};
    }
    char page[4096];
    holecopy_image *image;
    holecopy_error *error;
    if (!holecopy_open_image(HOLECOPY_PATH(argv[2]), diffs, diff_count, sizeof *diffs, NULL, &image, &error)) {
        holecopy_image_read(image, page, sizeof page, strtoull(argv[1], NULL, 10), NULL, &count, &error);
        holecopy_image_free(image);
    }
    if (error) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    return fwrite(page, 1, count, stdout) != count || fflush(stdout) != 0;
}
