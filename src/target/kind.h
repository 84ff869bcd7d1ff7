/*
 * What a kind of target does. The rows are listed in target/kinds.c, and any step may be NULL.
 *
 * A kind either runs a shard while ckx attends to it (send, start, fetch), or has a queue, whose
 * tasks leave their recordings in the dispatch's folder (submit, poll, explain, cancel).
 */
#pragma once

#include "bundle/bundle.h"
#include "target/dispatch.h"
#include "target/message.h"

typedef struct TargetKind TargetKind;

/* One shard on its way to a target and back. */
typedef struct {
    const TargetKind *kind;
    const Store *store;
    const Dispatch *dispatch;
    guint shard;
    const Entry *experiment; /* has the runs so far; NULL until a new dispatch has one */
    Order *order;            /* while ckx attends to it */
    void *state;             /* the kind's own */
    GError *trouble;
    bool queued;
} Delivery;

typedef enum { TASK_UNKNOWN, TASK_ENDED, TASK_WAITING, TASK_RUNNING } TaskState;

/* What a queue knows of a shard. */
typedef struct {
    TaskState state;
    char *job;
    char *where; /* the node, or why it waits */
    char *end;   /* the queue's word for how it ended */
} Task;

static inline bool task_is_queued(const Task *task)
{
    return task->state == TASK_WAITING || task->state == TASK_RUNNING;
}

struct TargetKind {
    const char *name, *title;
    const char *forms;   /* how --target writes it */
    const char *pattern; /* matches those forms; its first group is the address */

    /* Settles and checks a new dispatch that has such targets, once the bundle is in its folder. */
    bool (*prepare)(Dispatch *dispatch, const Bundle *bundle, const Store *store, GError **err);

    /* All shards are sent before any is started, so that their machines build at once. */
    bool (*send)(Delivery *delivery, GError **err);
    /* Returns once the variants are built. */
    bool (*start)(Delivery *delivery, GError **err);
    /* Lets the rounds begin, and passes on what comes back, up to the outcome or the result. */
    bool (*fetch)(Delivery *delivery, Sink sink, GError **err);
    void (*free_state)(void *state);

    /* `wanted` has a flag for each shard. */
    bool (*submit)(Dispatch *dispatch, const bool *wanted, GError **err);
    /* Fills in the Task of each shard that it knows. */
    bool (*poll)(const Dispatch *dispatch, GArray *tasks, GError **err);
    /* Why a task ended early. */
    char *(*explain)(const Dispatch *dispatch, guint shard, const Task *task);
    /* Asks for the end of those that are queued. */
    bool (*cancel)(const Dispatch *dispatch, const GArray *tasks, GError **err);
};
