/* The table of the kinds of target, and what is done alike for all of them. */
#pragma once

#include "target/kind.h"

/* From values of --target, such as ssh://box,as=fast,env.OMP_NUM_THREADS=8. It frees its items. */
GPtrArray *targets_parse(GStrv given, GError **err);
const TargetKind *target_kind(const Target *target);
/* How many are of this kind. */
guint targets_count(const GPtrArray *targets, const TargetKind *kind);

/* Makes its order, and sends that if the kind has the step. */
bool delivery_send(Delivery *delivery, GError **err);
bool delivery_start(Delivery *delivery, GError **err);
/* Ends any connection, and keeps any trouble. */
void delivery_release(Delivery *delivery);

/* The kind that has a queue, if one of its targets is of such a kind. */
const TargetKind *queue_kind(const Dispatch *dispatch);
/* A Task for each shard. */
GArray *queue_poll(const Dispatch *dispatch, GError **err);
/* Waits before the queue is asked again, the longer the more time has passed. */
bool queue_pause(double started, GError **err);
/* Returns once no task is left; *count is how many there were. */
bool queue_cancel(const Dispatch *dispatch, int *count, GError **err);
