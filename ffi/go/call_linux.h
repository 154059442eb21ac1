// One job, with all its arguments in C memory, and a relay that brings its callbacks to Go.
//
// C never calls Go here. A Go callback may end with runtime.Goexit, which nothing can stop, and
// which would unwind the library's frames while its workers still used them. So a job that has
// callbacks runs on a thread of its own, and waits while the calling goroutine answers each one as
// plain Go code. That thread is started from the caller's, not by the Go scheduler, so that it
// inherits the namespaces and credentials that a caller under runtime.LockOSThread has set up.
//
// A map is written into a pipe, by one more thread. Each part that comes out is an event too.

#include <holecopy.h>
#include <pthread.h>
#include <semaphore.h>

typedef enum {
    JOB_COPY_FILE,
    JOB_COPY_FD,
    JOB_COPY_RANGES,
    JOB_COPY_TREE,
    JOB_MERGE,
    JOB_MERGE_IN_PLACE,
    JOB_WRITE_MAP,
} hcgo_job;

typedef enum { EVENT_FINISHED, EVENT_PROGRESS, EVENT_FILTER, EVENT_ERROR, EVENT_OUTPUT } hcgo_event;

typedef struct {
    hcgo_job job;
    const char *source, *destination;
    int source_fd, destination_fd;
    const void *items; // ranges or diffs
    size_t count; // of the items, or of the bytes of an EVENT_OUTPUT
    holecopy_copy_options copy_options;
    holecopy_merge_options merge_options;
    holecopy_tree_options tree_options;
    holecopy_map_options map_options;

    holecopy_copy_report copy_report;
    holecopy_merge_report merge_report;
    holecopy_tree_report tree_report;
    holecopy_map_summary map_summary;
    holecopy_error *error;
    int failure; // the errno with which a thread or the pipe could not be made

    pthread_t thread;
    sem_t free_to_ask, asked, answered;
    hcgo_event event;
    const void *argument; // of the callback that is waiting
    uint32_t answer;
} hcgo_call;

// Runs the job on this thread.
void hcgo_run(hcgo_call *call);

// Starts the job on its own thread, with the chosen callbacks, and waits for its first event.
void hcgo_start(hcgo_call *call, uint32_t progress, uint32_t filter, uint32_t on_error);

// Answers the event that is waiting, and waits for the next. At EVENT_FINISHED the thread is gone.
void hcgo_answer(hcgo_call *call, uint32_t answer);
