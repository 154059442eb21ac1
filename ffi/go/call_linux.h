// One job, with all its arguments in C memory, and a relay that brings its callbacks to Go.
//
// C never calls Go here. A Go callback may end with runtime.Goexit, which nothing can stop, and
// which would unwind the library's frames while its workers still used them. So a job that has
// callbacks runs on a thread of its own, and waits while the calling goroutine answers each one as
// plain Go code. That thread is started from the caller's, not by the Go scheduler, so that it
// inherits the namespaces and credentials that a caller under runtime.LockOSThread has set up.
//
// A ranged source is read from many threads, and an image reads it long after its call. So those
// reads have a relay of their own: one goroutine takes each, and starts another to answer it.

#include <holecopy.h>
#include <pthread.h>
#include <semaphore.h>

// Those of streams come last.
typedef enum {
    EVENT_FINISHED, EVENT_PROGRESS, EVENT_FILTER, EVENT_ERROR, EVENT_MEMBER, EVENT_BYTES,
    EVENT_WRITE, EVENT_READ
} hcgo_event;

typedef struct {
    int job;
    uintptr_t slots[8]; // the arguments that come before the options
    void *options, *report;
    holecopy_error *error;
    int failure; // the errno with which the thread could not be made

    pthread_t thread;
    sem_t asked, answered;
    hcgo_event event;
    const void *argument; // of the callback that is waiting
    size_t count; // the bytes at `argument`, for a stream or a member
    const char *name; // of that member
    size_t reader; // the number of the one to read from
    intptr_t answer;
} hcgo_call;

// One of a call's readers.
typedef struct {
    hcgo_call *call;
    size_t number;
} hcgo_reader;

// Runs the job on this thread.
void hcgo_run(hcgo_call *call);

// Starts the job on its own thread, and waits for its first event.
void hcgo_start(hcgo_call *call);

// Answers the event that is waiting, and waits for the next. At EVENT_FINISHED the thread is gone.
void hcgo_answer(hcgo_call *call, intptr_t answer);

// As hcgo_answer, with whatever answer makes the job do no more.
void hcgo_refuse(hcgo_call *call);

// The library's callbacks, each of which becomes an event. Their data is the call, or a reader.
void hcgo_progress(const holecopy_progress *progress, uintptr_t call);
int hcgo_filter(const holecopy_entry *entry, uintptr_t call);
holecopy_error_action hcgo_on_error(const holecopy_error *error, uintptr_t call);
intptr_t hcgo_write(const void *bytes, size_t size, uintptr_t call);
void hcgo_on_member(const holecopy_member_info *member, uintptr_t call);
void hcgo_on_bytes(const char *name, const void *bytes, size_t size, uintptr_t call);
intptr_t hcgo_read(void *bytes, size_t size, uintptr_t reader);

// One read of a ranged source. It lies on the stack of the thread that waits for it.
typedef struct {
    size_t number; // of its source
    void *bytes;
    size_t size;
    uint64_t offset;
    intptr_t answer;
    sem_t answered;
} hcgo_fetch;

// Where the library's threads hand their reads to Go, one at a time.
typedef struct {
    sem_t empty, full;
    hcgo_fetch *fetch;
} hcgo_fetches;

// One of the ranged sources of a job or an image.
typedef struct {
    hcgo_fetches *fetches;
    size_t number;
} hcgo_ranged;

// The library's callback. Its data is a hcgo_ranged.
intptr_t hcgo_read_at(void *bytes, size_t size, uint64_t offset, uintptr_t ranged);

void hcgo_begin_fetches(hcgo_fetches *fetches);

// Waits for a read. After hcgo_end_fetches it gives NULL, once.
hcgo_fetch *hcgo_next_fetch(hcgo_fetches *fetches);

void hcgo_answer_fetch(hcgo_fetch *fetch, intptr_t answer);
void hcgo_end_fetches(hcgo_fetches *fetches);
