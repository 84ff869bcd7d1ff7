/* What a run reported of itself: its timer file and output. Then the plan's checks on all that. */
#pragma once

#include "run/session.h"

typedef struct Collector Collector;

Collector *collector_new(const Session *session);
void collector_free(Collector *collector);
/* Adds to the line. An error is the run's, and becomes its reason for failing. */
bool collect_results(Collector *collector, const Workload *workload, cJSON *line, GError **err);
