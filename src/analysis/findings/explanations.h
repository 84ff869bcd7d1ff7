/* Where a difference of time lies. Times are seconds in one run. */
#pragma once

#include "base/fields.h"
#include "stats/interval.h"

/* The means of something in two variants. */
typedef struct {
    char *name;
    double baseline, candidate;
    Interval difference;
} MeanDifference;
DECLARE_STRUCT(MeanDifference, mean_difference)

/* Whether the interval leaves zero out. */
static inline bool is_shown(Interval difference)
{
    return difference.low > 0 || difference.high < 0;
}

typedef enum {
    CAUSE_WAITING,     /* a program of one thread was not running */
    CAUSE_PARALLELISM, /* CPU time does not account for it, in a program of several */
    CAUSE_SYSTEM_TIME,
} TimeCauseKind;

/* What accounts for most of a difference, by the figures that every run has. */
typedef struct {
    TimeCauseKind kind;
    double
        whole; /* the difference of wall time; for system time with several threads, of CPU time */
    bool of_cpu_time;
    Interval difference; /* the cause's part of that; for parallelism, the difference of CPU time */
    GPtrArray *counts;   /* MeanDifference: those that changed enough to matter */
} TimeCause;
DECLARE_STRUCT(TimeCause, time_cause)

/* A function's own time, without that of those that it calls. */
typedef struct {
    MeanDifference time;
    bool shown;
    char *caller;        /* through which most of the difference comes, if there is one */
    GPtrArray *includes; /* the names of those that are inlined in it on one side only */
} FunctionDifference;
DECLARE_STRUCT(FunctionDifference, function_difference)

/* How a comparison's `functions` relate to it. */
typedef struct {
    char *error;  /* why there are none */
    double whole; /* the difference that they share; NaN if they are not shares of the verdict's */
    bool of_cpu_time;
    bool beyond_timed;         /* runs differ otherwise than the part that the program times */
    double confidence;         /* of each interval */
    MeanDifference *unsampled; /* CPU time that no sample stands for */
} ProfileResult;
DECLARE_STRUCT(ProfileResult, profile_result)

/* The frames of a flame graph come in order, each before those that it calls. */
typedef struct {
    char *name;
    int depth;
    double baseline, candidate; /* with what it calls */
    double change;              /* of its own time here, where that is shown; else 0 */
} FlameFrame;
DECLARE_STRUCT(FlameFrame, flame_frame)

typedef struct {
    char *baseline, *candidate; /* names of variants; the first is NULL if there is only one */
    GPtrArray *frames;          /* FlameFrame */
} FlameGraph;
DECLARE_STRUCT(FlameGraph, flame_graph)
