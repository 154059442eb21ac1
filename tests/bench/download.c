/* download PORT PATH: prints a file of the benchmark's store. */
#include <stdlib.h>

#include "store.h"

int main(int count, char **words) {
    static char bytes[256 << 10];
    FILE *body = count == 3 ? ask_store(atoi(words[1]), words[2], "") : NULL;
    for (size_t length; body && (length = fread(bytes, 1, sizeof bytes, body));) {
        if (fwrite(bytes, 1, length, stdout) != length) return 1;
    }
    return !body || ferror(body);
}
