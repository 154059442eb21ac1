// Merges dirty pages that are stored end to end. Their bitmap comes on standard input.

#include <holecopy.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: ranges_from_bitmap BASE PAGES OUTPUT <BITMAP\n", stderr);
        return 2;
    }
    static unsigned char bitmap[8 << 20]; // a bit for each page of 256 GiB
    size_t size = fread(bitmap, 1, sizeof bitmap, stdin);
    if (getchar() != EOF || ferror(stdin)) {
        fputs("cannot read the whole bitmap\n", stderr);
        return 1;
    }
    holecopy_range *ranges;
    size_t count;
    holecopy_error *error;
    holecopy_status status = holecopy_ranges_from_bitmap(bitmap, size, 4096, 1, &ranges, &count, &error);
    if (!status) {
        holecopy_diff diff = {.path = argv[2], .has_ranges = 1, .ranges = ranges, .range_count = count};
        status = holecopy_merge(HOLECOPY_PATH(argv[1]), &diff, 1, sizeof diff, argv[3], NULL, NULL, &error);
    }
    if (status) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
    }
    holecopy_ranges_free(ranges);
    holecopy_error_free(error);
    return status != HOLECOPY_STATUS_OK;
}
