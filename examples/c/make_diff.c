// Saves the dirty pages of a paused guest as a diff, without those that did not change.

#include <holecopy.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: make_diff OLD MEMORY BITMAP OUTPUT\n", stderr);
        return 2;
    }
    static unsigned char bitmap[8 << 20]; // a bit for each page of 256 GiB
    struct stat status;
    FILE *bits = fopen(argv[3], "rb");
    if (!bits || stat(argv[2], &status)) {
        perror(bits ? argv[2] : argv[3]);
        return 1;
    }
    // This guest has one memory slot. A bitmap that was not read whole does not fit it.
    holecopy_memory_slot slot = {bitmap, fread(bitmap, 1, sizeof bitmap, bits), 0, status.st_size};
    fclose(bits);

    holecopy_file old = {.path = argv[1]}, memory = {.path = argv[2]};
    holecopy_make_diff_options options = {.size = sizeof options, .has_ranges = 1};
    holecopy_diff_report report = {.size = sizeof report};
    holecopy_range *dirty;
    holecopy_error *error;
    if (!holecopy_ranges_from_slots(&slot, 1, 4096, &dirty, &options.range_count, &error)) {
        options.ranges = dirty;
        holecopy_make_diff(&old, &memory, argv[4], &options, &report, &error);
        holecopy_ranges_free(dirty);
    }
    if (error) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    printf("%" PRIu64 " runs, %" PRIu64 " bytes\n", report.runs, report.diff_bytes);
    return 0;
}
