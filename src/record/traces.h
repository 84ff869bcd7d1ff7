/* OpenCL traces in a record: where they are kept, and their totals as metrics. */
#pragma once

#include "table/table.h"

#define TRACE_METRIC_PREFIX "opencl."

/* ckp-POINT.traces, or NULL if that is not a UID. */
char *traces_folder_name(const char *point);
/* ENTRY/ckp-POINT.traces/ROUND, or warmup-ROUND. NULL if the row's point is not a UID. */
char *traces_dir(const char *entry_dir, const Row *row);
/* Copies a finished run's trace to its place; a run that made no call leaves nothing. */
bool traces_keep(const char *trace, const char *entry_dir, const Row *row, GError **err);

bool traces_add_metrics(const char *trace, cJSON *metrics, GError **err);
/* A call that a traced run never made has a count and a time of zero, not missing ones. */
void traces_fill_zeros(Table *table);
/* The run's calls as the text of dvdt-prof's JSON list. */
char *traces_as_dvdt(const char *entry_dir, const Row *row, GError **err);
bool plan_is_traced(const cJSON *plan);
