// Packs a disk and a memory diff into one archive, and restores that into a directory.

#include <holecopy.h>
#include <stdio.h>

static void show(const holecopy_member_info *member, uintptr_t data) {
    (void)data;
    printf("%s: %s\n", member->name, holecopy_member_kind_name(member->kind));
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: pack DISK DIFF ARCHIVE DIRECTORY\n", stderr);
        return 2;
    }
    holecopy_member members[] = {
        {.kind = HOLECOPY_MEMBER_KIND_IMAGE, .path = argv[1]},
        {.kind = HOLECOPY_MEMBER_KIND_DIFF, .path = argv[2]},
    };
    holecopy_destination to = {.path = argv[3]};
    holecopy_source from = {.path = argv[3]};
    holecopy_unpack_options options = {.size = sizeof options, .on_member = show};
    holecopy_error *error;
    if (holecopy_pack(members, 2, sizeof *members, &to, NULL, NULL, &error) ||
        holecopy_unpack(&from, argv[4], &options, NULL, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    return 0;
}
