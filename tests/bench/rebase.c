/* rebase BASE DIFF [unsynced]
 *
 * The peer for merges. It makes the system calls of Firecracker's rebase-snap, which no
 * distribution packages: one sendfile per run of the diff, on one thread. Then one fsync. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 3) errx(2, "usage: rebase BASE DIFF [unsynced]");
    int base = open(argv[1], O_WRONLY);
    if (base < 0) err(1, "%s", argv[1]);
    int diff = open(argv[2], O_RDONLY);
    if (diff < 0) err(1, "%s", argv[2]);

    off_t at = 0;
    while ((at = lseek(diff, at, SEEK_DATA)) >= 0) {
        off_t end = lseek(diff, at, SEEK_HOLE);
        if (end < 0 || lseek(base, at, SEEK_SET) < 0) err(1, "seek");
        while (at < end)
            if (sendfile(base, diff, &at, end - at) <= 0) err(1, "sendfile");
    }
    if (errno != ENXIO) err(1, "%s", argv[2]);
    if (argc == 3 && fsync(base) != 0) err(1, "%s", argv[1]);
    return 0;
}
