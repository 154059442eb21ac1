// Merges a diff into its base. Ctrl-C stops it, and a second run completes it.

#include <holecopy.h>
#include <signal.h>
#include <stdio.h>

static holecopy_cancel_token *token;

static void interrupt(int number) {
    (void)number;
    holecopy_cancel_token_cancel(token);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: merge_in_place BASE DIFF\n", stderr);
        return 2;
    }
    token = holecopy_cancel_token_new();
    signal(SIGINT, interrupt);

    holecopy_diff diff = {.path = argv[2]};
    holecopy_merge_options options = {.size = sizeof options, .cancel = token};
    holecopy_error *error;
    if (holecopy_merge_in_place(HOLECOPY_PATH(argv[1]), &diff, 1, sizeof diff, &options, NULL, &error)) {
        fprintf(stderr, "%s\n", holecopy_error_message(error));
        holecopy_error_free(error);
        return 1;
    }
    return 0;
}
