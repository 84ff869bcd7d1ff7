/*
 * A copy of a recording that is being made elsewhere. It checks each message against the order,
 * and drops a run that it has already, so the same recording can be relayed any number of times.
 */
#pragma once

#include "plan/plan.h"
#include "target/message.h"

typedef struct Mirror Mirror;

/* `place` is an entry or a worker's folder. The order must outlive the mirror. */
Mirror *mirror_open(const Order *order, const char *place, GError **err);
void mirror_free(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_free)

/* For a Sink. */
bool mirror_take(void *mirror, const Message *message, GError **err);
const Plan *mirror_plan(const Mirror *mirror);
/* Runs, warm-ups included. */
long mirror_runs(const Mirror *mirror);
bool mirror_is_finished(const Mirror *mirror);
/* Makes what has arrived durable. */
bool mirror_sync(Mirror *mirror, GError **err);
