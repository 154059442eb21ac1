#define _GNU_SOURCE
#include "call_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// The default of musl, 128 KiB, is less than Rust code expects.
#define STACK_SIZE (8 << 20)

void hcgo_run(hcgo_call *c) {
    switch (c->job) {
    case JOB_COPY_FILE:
        holecopy_copy_file(c->source, c->destination, &c->copy_options, &c->copy_report, &c->error);
        break;
    case JOB_COPY_FD:
        holecopy_copy_fd(c->source_fd, c->destination_fd, &c->copy_options, &c->copy_report,
                         &c->error);
        break;
    case JOB_COPY_RANGES:
        holecopy_copy_ranges(c->source_fd, c->destination_fd, c->items, c->count, &c->copy_options,
                             &c->copy_report, &c->error);
        break;
    case JOB_COPY_TREE:
        holecopy_copy_tree(c->source, c->destination, &c->tree_options, &c->tree_report, &c->error);
        break;
    case JOB_MERGE:
        holecopy_merge(c->source, c->items, c->count, sizeof(holecopy_diff), c->destination,
                       &c->merge_options, &c->merge_report, &c->error);
        break;
    case JOB_MERGE_IN_PLACE:
        holecopy_merge_in_place(c->source, c->items, c->count, sizeof(holecopy_diff),
                                &c->merge_options, &c->merge_report, &c->error);
        break;
    case JOB_WRITE_MAP:
        holecopy_write_map(c->source, c->destination_fd, &c->map_options, &c->map_summary,
                           &c->error);
        break;
    }
}

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
        // A signal interrupted the wait.
    }
}

static uint32_t ask(uintptr_t data, hcgo_event event, const void *argument) {
    hcgo_call *c = (hcgo_call *)data;
    wait_for(&c->free_to_ask);
    c->event = event;
    c->argument = argument;
    sem_post(&c->asked);
    wait_for(&c->answered);
    uint32_t answer = c->answer;
    sem_post(&c->free_to_ask);
    return answer;
}

static void ask_progress(const holecopy_progress *progress, uintptr_t data) {
    ask(data, EVENT_PROGRESS, progress);
}

static int ask_filter(const holecopy_entry *entry, uintptr_t data) {
    return ask(data, EVENT_FILTER, entry) != 0;
}

static holecopy_error_action ask_on_error(const holecopy_error *error, uintptr_t data) {
    return ask(data, EVENT_ERROR, error);
}

static int start_thread(pthread_t *thread, void *(*work)(void *), hcgo_call *c) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int failure = pthread_create(thread, &attributes, work, c);
    pthread_attr_destroy(&attributes);
    return failure;
}

static void *run_and_close(void *call) {
    hcgo_call *c = call;
    hcgo_run(c);
    close(c->destination_fd);
    return NULL;
}

// The pipe is emptied whatever the answers are, so that the writer never waits for good.
static void run_into_pipe(hcgo_call *c) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        c->failure = errno;
        return;
    }
    pthread_t writer;
    c->destination_fd = ends[1];
    if ((c->failure = start_thread(&writer, run_and_close, c))) {
        close(ends[1]);
    }
    char part[64 << 10];
    ssize_t count;
    while ((count = read(ends[0], part, sizeof part)) != 0 && (count > 0 || errno == EINTR)) {
        if (count > 0) {
            c->count = (size_t)count;
            ask((uintptr_t)c, EVENT_OUTPUT, part);
        }
    }
    if (!c->failure) {
        pthread_join(writer, NULL);
    }
    close(ends[0]);
}

static void *run_and_tell(void *call) {
    hcgo_call *c = call;
    c->job == JOB_WRITE_MAP ? run_into_pipe(c) : hcgo_run(c);
    c->event = EVENT_FINISHED;
    sem_post(&c->asked);
    return NULL;
}

static void wait_for_event(hcgo_call *c) {
    wait_for(&c->asked);
    if (c->event == EVENT_FINISHED) {
        pthread_join(c->thread, NULL);
        sem_destroy(&c->free_to_ask);
        sem_destroy(&c->asked);
        sem_destroy(&c->answered);
    }
}

void hcgo_start(hcgo_call *c, uint32_t progress, uint32_t filter, uint32_t on_error) {
    holecopy_tree_options *tree = &c->tree_options;
    tree->progress = progress ? ask_progress : NULL;
    tree->filter = filter ? ask_filter : NULL;
    tree->on_error = on_error ? ask_on_error : NULL;
    tree->progress_data = tree->filter_data = tree->on_error_data = (uintptr_t)c;
    c->copy_options.progress = c->merge_options.progress = c->map_options.progress = tree->progress;
    c->copy_options.progress_data = c->merge_options.progress_data = (uintptr_t)c;
    c->map_options.progress_data = (uintptr_t)c;
    sem_init(&c->free_to_ask, 0, 1);
    sem_init(&c->asked, 0, 0);
    sem_init(&c->answered, 0, 0);

    int failure = start_thread(&c->thread, run_and_tell, c);
    if (failure) {
        c->failure = failure;
        c->event = EVENT_FINISHED;
    } else {
        wait_for_event(c);
    }
}

void hcgo_answer(hcgo_call *c, uint32_t answer) {
    c->answer = answer;
    sem_post(&c->answered);
    wait_for_event(c);
}
