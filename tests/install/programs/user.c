#include <holecopy.h>
#include <stdio.h>

int main(void) {
    holecopy_diff diff = {.path = "mem.diff"};
    holecopy_error *error = NULL;
    if (holecopy_copy_file(HOLECOPY_PATH("disk.raw"), "clone.raw", NULL, NULL, &error) ||
        holecopy_merge(HOLECOPY_PATH("mem"), &diff, 1, sizeof diff, "mem.new", NULL, NULL, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        return 1;
    }
    return 0;
}
