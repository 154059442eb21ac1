// Prints a diff's map, by which it can be merged after it has lost its holes.

#include <holecopy.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: write_map DIFF > MAP\n", stderr);
        return 2;
    }
    holecopy_destination output = {.fd = STDOUT_FILENO, .has_fd = 1};
    holecopy_error *error;
    holecopy_status status = holecopy_write_map(HOLECOPY_PATH(argv[1]), &output, NULL, NULL, &error);
    if (status) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
    }
    holecopy_error_free(error);
    return status != HOLECOPY_STATUS_OK;
}
