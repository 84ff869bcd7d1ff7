/* The files that a probe left of each run: where a record keeps them, and what they add to it. */
#pragma once

#include "plan/probe.h"
#include "table/table.h"

/* Of what a probe's `write_timeline` writes, so that ckx knows the file again. */
#define TIMELINE_FIRST_LINE                                                                        \
    "{\"otherData\": {\"generator\": \"ckx\"}, \"displayTimeUnit\": \"ns\", \"traceEvents\": ["

/* A breakdown of this kind counts no time twice, so its items can be a variant's parts. */
#define TRACE_PART_KIND "operator"
/* The item that has the sum of those for which a run's metrics have no room. */
#define TRACE_OTHER_ITEMS "(others)"

/* ckp-POINT.traces, or NULL if that is not a UID. */
char *traces_folder_name(const char *point);
/* ENTRY/ckp-POINT.traces/ROUND, or warmup-ROUND. NULL if the row's point is not a UID. */
char *traces_dir(const char *entry_dir, const Row *row);
/* Copies a finished run's trace to its place; an empty one leaves nothing. */
bool traces_keep(const char *trace, const char *entry_dir, const Row *row, GError **err);
/* NULL if the recording was not traced. */
const Probe *recording_probe(const Recording *recording);

/* The breakdown of TRACE_PART_KIND that the variant's probe has, or NULL. */
const ProbeBreakdown *traced_parts_of(const TableVariant *variant);

/*
 * A call that a traced run never made has a count and a time of zero, not missing ones. Operators
 * become the parts of a variant that has no others.
 */
void traces_fill_zeros(Table *table);
/* Adds the trace to the `run` of a CK point file, if the plan asked for it by CK's name. */
bool traces_add_to_ck_run(cJSON *run, const char *entry_dir, const Row *row, GError **err);
