/*
 * What the tracer knows of each command queue, and the commands whose device times are still to
 * come. It holds their events and looks at them now and then, but never waits for one.
 */
#ifndef CKX_CLTRACE_QUEUES_H
#define CKX_CLTRACE_QUEUES_H

#include "probe/opencl/tracer/stream.h"

#pragma GCC visibility push(hidden)

enum { QUEUE_LIST_LIMIT = 32 };

/* A queue as the program asked for it. */
typedef struct {
    bool profiling_added;
    bool out_of_order;
    bool list_changed; /* the driver was given another list than this one */
    size_t list_length;
    cl_queue_properties list[QUEUE_LIST_LIMIT];
} QueueRequest;

void queues_set_request(cl_command_queue queue, const QueueRequest *request);

/* All zeros for a queue that the tracer has not seen made. */
QueueRequest queues_request(cl_command_queue queue);

/*
 * Adds device times to the current call once its command is complete. `shared` says that the event
 * is the program's. True when so many commands are held that it is time for queues_collect.
 */
bool queues_watch(Stream *stream, cl_command_queue queue, cl_event event, bool shared);

/* Stores the times of the commands that are complete, and lets their events go. */
void queues_collect(void);

bool queues_hold_event(cl_event event);

#pragma GCC visibility pop

#endif
