/* stopwatch RESULT COMMAND... [";" COMMAND...]...
 *
 * Runs the commands in turn, and writes "seconds cpu-seconds peak-bytes" to the file RESULT.
 * A child's peak memory starts at that of the process that forked it, so Python cannot
 * measure it, and this small program can. */
#define _GNU_SOURCE
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

static void run(char **command) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        execvp(command[0], command);
        err(127, "%s", command[0]);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) err(1, "%s", command[0]);
    if (WIFSIGNALED(status)) errx(1, "%s: %s", command[0], strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status)) errx(1, "%s exited with %d", command[0], WEXITSTATUS(status));
}

int main(int argc, char **argv) {
    if (argc < 3) errx(2, "usage: stopwatch RESULT COMMAND... [\";\" COMMAND...]...");

    /* A wrapper that ran before exec may have had children of its own. */
    struct rusage before, after;
    getrusage(RUSAGE_CHILDREN, &before);
    double start = now();
    for (int first = 2, end = 2; first < argc; first = ++end) {
        while (end < argc && strcmp(argv[end], ";") != 0) end++;
        argv[end] = NULL;
        run(argv + first);
    }
    double elapsed = now() - start;
    getrusage(RUSAGE_CHILDREN, &after);
    double cpu = seconds(after.ru_utime) + seconds(after.ru_stime) - seconds(before.ru_utime) -
                 seconds(before.ru_stime);

    FILE *result = fopen(argv[1], "w");
    if (!result) err(1, "%s", argv[1]);
    fprintf(result, "%.9f %.6f %ld\n", elapsed, cpu, after.ru_maxrss * 1024);
    return fclose(result) != 0;
}
