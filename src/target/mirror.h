/*
 * A copy of a recording that is being made elsewhere. It checks each message against the order,
 * and drops a run that it has already, so the same recording can be relayed any number of times.
 */
#pragma once

#include "base/fs_draft.h"
#include "plan/plan.h"
#include "record/journal.h"
#include "target/message.h"

typedef struct {
    const Order *order;
    Plan *plan;
    char *place, *dir;
    Fd lock;
    Journal *journal; /* NULL until there is a header */
    Table *table;
    JournalTarget target;
    GHashTable *known; /* the keys of its lines */
    Scratch *trace;    /* files that wait for their line */
    long runs;         /* warm-ups included */
    bool finished;
} Mirror;

/* `place` is an entry or a worker's folder. The order must outlive the mirror. */
Mirror *mirror_open(const Order *order, const char *place, GError **err);
void mirror_free(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_free)

/* For a Sink. */
bool mirror_take(void *mirror, const Message *message, GError **err);
/* Makes what has arrived durable. */
bool mirror_sync(Mirror *mirror, GError **err);
