/* One start of one variant: a line of a recording's journal. */
#pragma once

#include "table/usage.h"

/* Of an int that is left out, where -1 would be a value. */
#define NO_NUMBER G_MININT

typedef enum {
    ROW_OK,
    ROW_UNAVAILABLE,
    ROW_FAILED,
    ROW_TIMEOUT,
    ROW_WRONG_OUTPUT,
    ROW_STATUSES
} RowStatus;

const char *row_status_name(RowStatus status);

/* One benchmark of a suite, as one run reported it. */
typedef struct {
    char *name;
    cJSON *factors; /* {factor: level} */
    RowStatus status;
    char *reason;
    cJSON *metrics, *units; /* {metric: number}, {metric: unit} */
    char *main_metric;      /* unless it is execution_time */
    cJSON *directions;      /* {metric: whether more is better} */
    cJSON *extra;
} RunCase;
DECLARE_STRUCT(RunCase, run_case)

/* Make one with run_new, since a number that is not set is NaN, -1 or NO_NUMBER. */
typedef struct {
    char *recording, *machine; /* their ids */
    int variant, round, position;
    bool warmup;
    bool amends; /* it is no run, and changes the status of the variant's run in that round */
    double time;
    int seed;   /* or NO_NUMBER */
    int layout; /* from 1; 0 if its code was as it was linked */
    bool duet;  /* it shared one CPU with the runs that it is compared with */

    RowStatus status; /* ROW_STATUSES until it is set */
    char *reason;
    char *output;       /* the end of what a failed run printed */
    int return_code;    /* or NO_NUMBER */
    int strays;         /* processes that it left behind */
    int memory_samples; /* -1 unless its peak_rss is that of a tree of processes */
    int repeat;         /* 0 unless the program repeats its work */

    cJSON *metrics;       /* {metric: number} */
    cJSON *timer;         /* the program's timer file */
    cJSON *series;        /* {metric: [number]} */
    cJSON *units;         /* {metric: unit} */
    GPtrArray *cases;     /* of RunCase, if it reported a suite */
    GPtrArray *converted; /* the metrics whose printed unit changed their figure */

    Usage *usage;        /* if it was watched, all that its variant has used so far */
    cJSON *unmoved;      /* {file: digest} of built code that it was the first to load, and had no
                            layouts */
    char *stdout_digest; /* only when it changes */
    char *stdout_sha256; /* of the whole, for --same_output */
    bool as_recorded;    /* a replay printed what the original did */

    double step;           /* of an imported log */
    GPtrArray *not_finite; /* the metrics that the log gave as infinite or no number */
    cJSON *extra;
} Run;
DECLARE_STRUCT(Run, run)

/* The run and all that it points to last until the visitor returns. */
typedef bool RunVisitor(const Run *run, void *data, GError **err);

/* The rows of run_type that lines with this one's keys need, for run_lend. */
GArray *run_fields_of(const cJSON *line);
/* Reads a journal's line without copying it. */
bool run_lend(const GArray *fields, const cJSON *line, RunVisitor *visit, void *data, GError **err);
