#include "call_linux.h"

#include <errno.h>

// The default of musl, 128 KiB, is less than Rust code expects.
#define STACK_SIZE (8 << 20)

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
        // A signal interrupted the wait.
    }
}

static intptr_t ask(uintptr_t call, hcgo_event event, const void *argument, size_t count) {
    hcgo_call *c = (hcgo_call *)call;
    c->event = event;
    c->argument = argument;
    c->count = count;
    sem_post(&c->asked);
    wait_for(&c->answered);
    return c->answer;
}

void hcgo_progress(const holecopy_progress *progress, uintptr_t call) {
    ask(call, EVENT_PROGRESS, progress, 0);
}

int hcgo_filter(const holecopy_entry *entry, uintptr_t call) {
    return ask(call, EVENT_FILTER, entry, 0) != 0;
}

holecopy_error_action hcgo_on_error(const holecopy_error *error, uintptr_t call) {
    return ask(call, EVENT_ERROR, error, 0);
}

intptr_t hcgo_write(const void *bytes, size_t size, uintptr_t call) {
    return ask(call, EVENT_WRITE, bytes, size);
}

void hcgo_on_member(const holecopy_member_info *member, uintptr_t call) {
    ask(call, EVENT_MEMBER, member, 0);
}

void hcgo_on_bytes(const char *name, const void *bytes, size_t size, uintptr_t call) {
    ((hcgo_call *)call)->name = name;
    ask(call, EVENT_BYTES, bytes, size);
}

intptr_t hcgo_read(void *bytes, size_t size, uintptr_t reader) {
    const hcgo_reader *it = (const hcgo_reader *)reader;
    it->call->reader = it->number;
    return ask((uintptr_t)it->call, EVENT_READ, bytes, size);
}

static void *run_and_tell(void *call) {
    hcgo_call *c = call;
    hcgo_run(c);
    c->event = EVENT_FINISHED;
    sem_post(&c->asked);
    return NULL;
}

static void wait_for_event(hcgo_call *c) {
    wait_for(&c->asked);
    if (c->event == EVENT_FINISHED) {
        pthread_join(c->thread, NULL);
        sem_destroy(&c->asked);
        sem_destroy(&c->answered);
    }
}

void hcgo_start(hcgo_call *c) {
    sem_init(&c->asked, 0, 0);
    sem_init(&c->answered, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int failure = pthread_create(&c->thread, &attributes, run_and_tell, c);
    pthread_attr_destroy(&attributes);
    if (failure) {
        c->failure = failure;
        c->event = EVENT_FINISHED;
    } else {
        wait_for_event(c);
    }
}

void hcgo_answer(hcgo_call *c, intptr_t answer) {
    c->answer = answer;
    sem_post(&c->answered);
    wait_for_event(c);
}

void hcgo_refuse(hcgo_call *c) {
    hcgo_answer(c, c->event >= EVENT_WRITE ? -ECANCELED : 0);
}

static void hand_over(hcgo_fetches *fetches, hcgo_fetch *fetch) {
    wait_for(&fetches->empty);
    fetches->fetch = fetch;
    sem_post(&fetches->full);
}

intptr_t hcgo_read_at(void *bytes, size_t size, uint64_t offset, uintptr_t ranged) {
    const hcgo_ranged *it = (const hcgo_ranged *)ranged;
    hcgo_fetch fetch = {.number = it->number, .bytes = bytes, .size = size, .offset = offset};
    sem_init(&fetch.answered, 0, 0);
    hand_over(it->fetches, &fetch);
    wait_for(&fetch.answered);
    sem_destroy(&fetch.answered);
    return fetch.answer;
}

void hcgo_begin_fetches(hcgo_fetches *fetches) {
    sem_init(&fetches->empty, 0, 1);
    sem_init(&fetches->full, 0, 0);
}

hcgo_fetch *hcgo_next_fetch(hcgo_fetches *fetches) {
    wait_for(&fetches->full);
    hcgo_fetch *fetch = fetches->fetch;
    sem_post(&fetches->empty);
    return fetch;
}

void hcgo_answer_fetch(hcgo_fetch *fetch, intptr_t answer) {
    fetch->answer = answer;
    sem_post(&fetch->answered);
}

void hcgo_end_fetches(hcgo_fetches *fetches) {
    hand_over(fetches, NULL);
}
