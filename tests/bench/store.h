/* Asks the benchmark's store on loopback for a file, or for a range of one. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* Gives the answer at the start of its body, or NULL. `header` is empty, or one whole line. */
static FILE *ask_store(int port, const char *path, const char *header) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        dprintf(fd, "GET %s HTTP/1.0\r\n%s\r\n", path, header) < 0) {
        close(fd);
        return NULL;
    }
    FILE *answer = fdopen(fd, "r");
    char line[256];
    while (answer && fgets(line, sizeof line, answer) && line[0] != '\r') {}
    return answer;
}
