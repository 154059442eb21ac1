// Cuts a partition out of a disk image, holes and all.

#include <fcntl.h>
#include <holecopy.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: copy_ranges IMAGE PARTITION OFFSET LENGTH\n", stderr);
        return 2;
    }
    int source = open(argv[1], O_RDONLY);
    int destination = source < 0 ? -1 : open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (destination < 0) {
        perror(argv[source < 0 ? 1 : 2]);
        return 1;
    }
    holecopy_range partition = {
        .source_offset = strtoull(argv[3], NULL, 0),
        .length = strtoull(argv[4], NULL, 0),
    };
    holecopy_error *error;
    if (holecopy_copy_ranges(source, destination, &partition, 1, NULL, NULL, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    return 0;
}
