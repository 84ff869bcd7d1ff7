#include "probe/opencl/tracer/queues.h"

#include "probe/opencl/tracer/notes.h"

#include <endian.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 251, COLLECT_AFTER = 256 };

typedef struct Command {
    struct Command *next;
    cl_event event;
    CltraceTimes *times;
    Block *block; /* keeps `times` mapped */
} Command;

typedef struct {
    Command *first, *last;
} Commands;

/* Never freed, as events may ask about a released queue; a reused handle reuses its entry. */
typedef struct Queue {
    struct Queue *next_in_bucket, *next_busy;
    cl_command_queue handle;
    QueueRequest request;
    Commands commands;
    bool busy; /* on the busy list, or taken from it by a thread that is collecting */
} Queue;

/* Never held across a call to the driver, whose callbacks may come back into the tracer. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Queue *buckets[BUCKETS];
static Queue *busy_queues;
static size_t held, collect_at = COLLECT_AFTER;

static Queue *find(cl_command_queue handle, bool add)
{
    Queue **bucket = &buckets[(uintptr_t)handle % BUCKETS];
    Queue *queue = *bucket;

    while (queue && queue->handle != handle)
        queue = queue->next_in_bucket;
    if (queue || !add)
        return queue;
    queue = calloc(1, sizeof *queue);
    if (queue) {
        queue->handle = handle;
        queue->next_in_bucket = *bucket;
        *bucket = queue;
    }
    return queue;
}

void queues_set_request(cl_command_queue queue, const QueueRequest *request)
{
    pthread_mutex_lock(&lock);
    Queue *entry = find(queue, true);
    if (entry)
        entry->request = *request;
    pthread_mutex_unlock(&lock);
}

QueueRequest queues_request(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    const Queue *entry = find(queue, false);
    QueueRequest request = entry ? entry->request : (QueueRequest){0};
    pthread_mutex_unlock(&lock);
    return request;
}

static Commands joined(Commands front, Commands back)
{
    if (!front.first)
        return back;
    front.last->next = back.first;
    return back.first ? (Commands){front.first, back.last} : front;
}

static void mark_busy(Queue *queue)
{
    queue->busy = true;
    queue->next_busy = busy_queues;
    busy_queues = queue;
}

/* False while the command is still queued or running. */
static bool store_times(const Command *command)
{
    cl_int state = CL_COMPLETE;

    UNTRACED(clGetEventInfo)
    (command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state != CL_COMPLETE)
        return state < 0;

    __typeof__(&clGetEventProfilingInfo) query = UNTRACED(clGetEventProfilingInfo);
    for (cl_uint i = 0; i < 4; i++) {
        cl_ulong time;
        if (query(command->event, CL_PROFILING_COMMAND_QUEUED + i, sizeof time, &time, NULL))
            return true;
        time = htole64(time);
        memcpy(command->times->nanoseconds[i], &time, sizeof time);
    }
    __atomic_store_n(&command->times->known, 1, __ATOMIC_RELEASE);
    return true;
}

/* Removes the complete commands, and returns their number. */
static size_t sweep(Commands *commands, bool out_of_order, bool release)
{
    Commands left = {0};
    size_t removed = 0;

    for (Command *command = commands->first, *next; command; command = next) {
        next = command->next;
        if (store_times(command)) {
            if (release)
                UNTRACED(clReleaseEvent)(command->event);
            block_release(command->block);
            free(command);
            removed++;
        } else if (out_of_order) {
            left = joined(left, (Commands){command, command});
        } else {
            left = (Commands){command, commands->last};
            break;
        }
    }
    *commands = joined(left, (Commands){0});
    return removed;
}

static void collect(bool release)
{
    pthread_mutex_lock(&lock);
    Queue *queue = busy_queues;
    busy_queues = NULL;
    while (queue) {
        Commands taken = queue->commands;
        bool out_of_order = queue->request.out_of_order;
        queue->commands = (Commands){0};

        pthread_mutex_unlock(&lock);
        size_t removed = sweep(&taken, out_of_order, release);
        pthread_mutex_lock(&lock);

        Queue *next = queue->next_busy;
        held -= removed;
        queue->commands = joined(taken, queue->commands);
        queue->busy = false;
        if (queue->commands.first)
            mark_busy(queue);
        queue = next;
    }
    collect_at = 2 * held + COLLECT_AFTER;
    pthread_mutex_unlock(&lock);
}

void queues_collect(void)
{
    collect(true);
}

/* Releasing an event now could tear down a context in a driver that is half shut down. */
static void collect_at_exit(void)
{
    collect(false);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void leave_commands_to_parent(void)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (Queue *queue = buckets[i]; queue; queue = queue->next_in_bucket) {
            queue->commands = (Commands){0};
            queue->busy = false;
        }
    }
    busy_queues = NULL;
    held = 0;
    pthread_mutex_unlock(&lock);
}

/* Registered after the driver has started, so that our exit handler runs before its own. */
static void register_handlers(void)
{
    api_pin_library((const void *)UNTRACED(clGetEventInfo));
    (void)atexit(collect_at_exit);
    pthread_atfork(lock_for_fork, unlock_in_parent, leave_commands_to_parent);
}

bool queues_watch(Stream *stream, cl_command_queue queue, cl_event event, bool shared)
{
    static pthread_once_t registered = PTHREAD_ONCE_INIT;
    pthread_once(&registered, register_handlers);

    if (shared)
        UNTRACED(clRetainEvent)(event);
    CltraceTimes *times = note_times_to_come(stream);
    Command *command = times ? malloc(sizeof *command) : NULL;

    pthread_mutex_lock(&lock);
    Queue *entry = command ? find(queue, true) : NULL;
    if (entry) {
        *command = (Command){NULL, event, times, block_retain(stream->block)};
        entry->commands = joined(entry->commands, (Commands){command, command});
        if (!entry->busy)
            mark_busy(entry);
        held++;
    }
    bool due = held >= collect_at;
    pthread_mutex_unlock(&lock);

    if (!entry) {
        UNTRACED(clReleaseEvent)(event);
        free(command);
    }
    return due;
}

bool queues_hold_event(cl_event event)
{
    bool found = false;

    pthread_mutex_lock(&lock);
    for (const Queue *queue = busy_queues; queue && !found; queue = queue->next_busy)
        for (const Command *each = queue->commands.first; each && !found; each = each->next)
            found = each->event == event;
    pthread_mutex_unlock(&lock);
    return found;
}
