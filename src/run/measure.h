/* One run of one variant, from a clean slate to a journal line. */
#pragma once

#include "run/session.h"

typedef struct Meter Meter;

/* An interactive run keeps ckx's standard input, output and error. */
Meter *meter_new(const Session *session, bool interactive, GError **err);
void meter_free(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_free)

/* Adds status, reason, metrics and the rest to the line. A run that fails is not an error. */
bool meter_run(Meter *meter, Workload *workload, int seed, cJSON *line, GError **err);
void line_set_status(cJSON *line, RowStatus status, const char *reason);
