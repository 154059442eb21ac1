// Resets a scratch disk to its template. The disk keeps its inode, owner and mode.

#include <fcntl.h>
#include <holecopy.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: copy_fd TEMPLATE DISK\n", stderr);
        return 2;
    }
    int source = open(argv[1], O_RDONLY);
    int destination = source < 0 ? -1 : open(argv[2], O_WRONLY);
    if (destination < 0) {
        perror(argv[source < 0 ? 1 : 2]);
        return 1;
    }
    holecopy_copy_options options = {.size = sizeof options, .sync = HOLECOPY_SYNC_END};
    holecopy_error *error;
    if (holecopy_copy_fd(source, destination, &options, NULL, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    return 0;
}
