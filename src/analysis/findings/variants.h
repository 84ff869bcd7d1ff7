/* What is found of each variant on its own. */
#pragma once

#include "base/fields.h"
#include "stats/interval.h"
#include "table/table.h"

/* Of the runs that count. The mean's interval is at 95%. */
typedef struct {
    char *name;
    int n;
    Interval mean;
    double sd, min, median, max;
    Interval *bca; /* the bootstrap's interval as well, for a log's steps; or NULL */
} MetricSummary;
DECLARE_STRUCT(MetricSummary, metric_summary)

/* A layer, a case or another part of a run, in seconds. */
typedef struct {
    char *name;
    double mean, fraction;
} PartSummary;
DECLARE_STRUCT(PartSummary, part_summary)

/* A metric's mean at each step; NaN where it has none. */
typedef struct {
    char *metric;
    GArray *means;
} MeanSeries;

/* The column of epochs or steps along which a log's series run. */
typedef struct {
    char *name;
    int total;      /* different values */
    int count;      /* steps taken, over all runs */
    GArray *values; /* of a long series, the middle of each stretch */
} StepAxis;
DECLARE_STRUCT(StepAxis, step_axis)

typedef struct {
    int by_status[ROW_STATUSES];
    int warmup; /* those that went well */
} RunCounts;

typedef struct {
    char *name;
    cJSON *factors;   /* {factor: level} */
    RowStatus status; /* the gravest of any run */
    char *reason;
    RunCounts runs;
    GPtrArray *metrics; /* MetricSummary */
    GPtrArray *parts;   /* PartSummary, slowest first */
    GPtrArray *series;  /* MeanSeries */
    StepAxis *steps;
    cJSON *choices; /* {flat key: text} */
    char *point, *ran_on, *part_kind;
    cJSON *labels; /* {metric: label} */
    Device *device;
    GPtrArray *dependencies; /* RecordedDependency */
    GPtrArray *interpreters; /* Interpreter; only older records have any */
    GPtrArray *software;     /* Software */
    char *software_unseen;   /* why that may not be all */
    GitState *revision;
    char *invalid; /* why it does not do the work that the plan expects, or NULL */
    bool unranked; /* its evidence is not whole, so it is ranked last */
    int rank;      /* from 1, by the first metric */

    /* For the variants that a report draws. */
    bool featured;
    cJSON *samples;     /* {metric: [values, ascending]} */
    cJSON *curves;      /* {metric: [[step, value]...]} */
    cJSON *percentiles; /* {metric: [[percent, value]...]} */
    bool curves_averaged;
    GPtrArray *judged_by; /* in a suite, those of the compared metrics that apply to it */
} VariantSummary;
DECLARE_STRUCT(VariantSummary, variant_summary)

/* NULL if the variant is NULL, or has no such metric. */
const MetricSummary *summary_metric(const VariantSummary *variant, const char *metric);
/* NaN in those cases. */
double summary_mean(const VariantSummary *variant, const char *metric);
