/* An object store on loopback, as slow as a real one. It answers one GET on each connection, of a
 * file or of a range of it. It prints its port, and then the length of each answer.
 *
 * It shares the cores with the programs that are timed, so it must take little of them. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

/* The rate is for each connection. */
static const long LATENCY_NS = 15e6, BYTES_A_SECOND = 90e6, STEP = 256 << 10;

static void *answer(void *given) {
    int client = (long)given;
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    FILE *request = fdopen(client, "r");
    char line[4200], path[4097] = "";
    long at = 0, last = -1;
    while (fgets(line, sizeof line, request) && line[0] != '\r') {
        sscanf(line, "GET %4096s", path);
        sscanf(line, "Range: bytes=%ld-%ld", &at, &last);
    }
    int file = open(path, O_RDONLY);
    if (file < 0) err(1, "%s", path);
    long length = last < 0 ? lseek(file, 0, SEEK_END) : last + 1 - at;
    dprintf(STDOUT_FILENO, "%ld\n", length);
    dprintf(client, "HTTP/1.0 %d OK\r\nContent-Length: %ld\r\n\r\n", last < 0 ? 200 : 206, length);
    for (long done = 0, count; done < length; done += count) {
        count = length - done < STEP ? length - done : STEP;
        long due = start.tv_nsec + LATENCY_NS + (done + count) * 1e9 / BYTES_A_SECOND;
        struct timespec then = {start.tv_sec + due / 1000000000, due % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL);
        if ((count = sendfile(client, file, &at, count)) <= 0) break;
    }
    close(file);
    fclose(request);
    return NULL;
}

int main(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, &address, size) || listen(server, 1024) || getsockname(server, &address, &size))
        err(1, "cannot listen");
    signal(SIGPIPE, SIG_IGN);
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    for (long client; (client = accept(server, NULL, NULL)) >= 0;) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, answer, (void *)client)) errx(1, "cannot start a thread");
        pthread_detach(thread);
    }
    err(1, "cannot accept");
}
