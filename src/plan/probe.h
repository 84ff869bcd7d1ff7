/*
 * A probe is what --trace=NAME names: something that watches each run, leaves files in a folder,
 * and adds metrics called NAME.*. ckx keeps those files with the record, takes secrets out of them
 * and brings them home from targets. The rows are listed in probe/probes.c.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/json.h"

/* A run that is about to start. */
typedef struct {
    const char *dir;         /* empty; for plain files whose names have only [A-Za-z0-9_.-] */
    GStrv argv, environment; /* the probe may replace either, and frees what it replaces */
    pid_t launcher;          /* the run will be its next child */
} ProbedRun;

/* The metrics PREFIX + ITEM + ".time" are the parts of a run's time, which reports chart. */
typedef struct {
    const char *prefix; /* of a probe's prefixes that match a metric, the longest has it */
    const char *kind;   /* of item, in JSON: "call" */
    const char *noun;   /* as in "Time by OpenCL call" */
    bool hidden_if_slight;
} ProbeBreakdown;

/* Something that took time in a run, for the timeline of a report. */
typedef struct {
    const char *name;
    int64_t start_ns, end_ns;
    bool waits;     /* for a device */
    bool on_device; /* it started work there, this long after its own start: */
    uint64_t device_delay_ns, device_ns;
} ProbeEvent;

typedef void EventVisitor(const ProbeEvent *event, void *data);
/* It may change the bytes, and returns whether it did. */
typedef bool TextEditor(char *text, size_t length, void *data);
typedef struct TracedRuns TracedRuns; /* see record/traced_runs.h */
typedef bool RunsWriter(const TracedRuns *runs, FILE *out, GError **err);

/* Only `name` and `help` are required. A `dir` holds the files of one run. */
typedef struct {
    const char *name;
    const char *help;   /* completes "NAME records ..." */
    const char *prefix; /* of its metrics, before the dot, if that is not its name */

    /* Running. An error of `collect`, which is called after a failed run too, fails the run. */
    bool (*check)(GError **err); /* whether this machine can, before anything is built */
    bool (*set_up)(ProbedRun *run, GError **err);
    bool (*collect)(const char *dir, cJSON *metrics, GError **err);
    void (*finish)(void); /* after the last run, if there was one or not */

    /* Explaining. */
    const char *event; /* what it sees: "OpenCL call" */
    /*
     * The metric that counts those. A run that has it has zero for each NAME.* that it lacks,
     * unless it has that item's ".count". If it is zero, ckx warns and gives the advice.
     */
    const char *event_count, *advice;
    const ProbeBreakdown *breakdowns; /* ends with {0} */
    bool (*each_event)(const char *dir, EventVisitor *visit, void *data, GError **err);

    /* Files of its own format. Others are searched for secrets as a program's output is. */
    const char *suffix;
    bool (*is_own_file)(const char *bytes, size_t length);
    /* Needs `is_own_file`. The file with each of its texts edited; NULL if none changed. */
    GString *(*edit_texts)(const char *bytes, size_t length, TextEditor *edit, void *data);

    /* `ckx trace`, which otherwise lists the files: its default, and then its options. */
    /* The first adds an object for each variant to a list, and says the same in words. */
    bool (*summarise)(const TracedRuns *runs, cJSON *variants, GString *text, GError **err);
    bool (*list_events)(const TracedRuns *runs, bool json, FILE *out, GError **err);
    bool (*write_timeline)(const char *dir, FILE *out, GError **err);
    RunsWriter *write_folded, *write_speedscope;

    /* CK's name for it: a flag of plans, and the key of a list in each run of a point file. */
    const char *ck_key;
    bool (*write_ck)(const char *dir, FILE *out, GError **err);
    void (*read_ck)(const cJSON *list, cJSON *metrics);
} Probe;

extern const Probe *const probes[]; /* ends with NULL */

/* These three are NULL if there is none. */
const Probe *probe_named(const char *name);
const Probe *probe_of_plan(const cJSON *document);
const Probe *probe_of_metric(const char *metric);
/* The item whose time the metric is in that breakdown, or NULL. */
char *breakdown_item(const ProbeBreakdown *breakdown, const char *metric);

/* For --trace: "opencl|cpu", and a sentence on each. */
const char *probe_names(void);
const char *probe_help(void);
/* NULL passes both. */
bool probe_check_name(const char *name, GError **err);
bool probe_check_machine(const Probe *probe, GError **err);
