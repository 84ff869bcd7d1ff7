/* What only a report shows. However many rows there are, all of it is bounded. */
#pragma once

#include "analysis/findings/comparisons.h"

typedef enum {
    HEADLINE_NOTHING,  /* no variant was measured */
    HEADLINE_SINGLE,   /* one was */
    HEADLINE_NO_RATIO, /* there are comparisons, and none has a ratio */
    HEADLINE_SCALING,
    HEADLINE_RANGE, /* from the first variant to the last */
    HEADLINE_PAIR,
    HEADLINE_TALLY, /* one candidate level, in several groups */
    HEADLINE_LARGEST,
    HEADLINE_NO_DIFFERENCE,
    HEADLINE_WINNER,
    HEADLINE_BASELINE_WINS,
} HeadlineKind;

/* The finding that a report opens with, from the first metric along the first factor. */
typedef struct {
    int verdicts[VERDICTS]; /* how many of each */
    int comparisons;
    Comparison *gain, *loss; /* the largest, or NULL */
    int measured;            /* variants with whole evidence */
    char *first, *last;      /* of those, in order of merit or else of size */
    char *best, *worst;      /* the same, if it is known which way is better */
    HeadlineKind kind;
    Comparison *comparison; /* the most telling, or NULL */
    bool at_largest_size;   /* it was chosen among those alone */
    char *text;             /* the sentence, which a report sets */
} Headline;
DECLARE_STRUCT(Headline, headline)

typedef struct {
    char *variant;
    double total;
    double fraction; /* of its execution_time */
    cJSON *times;    /* {part: mean seconds}, for each of the breakdown's parts */
    double other;
} BreakdownRow;
DECLARE_STRUCT(BreakdownRow, breakdown_row)

/* Where the time goes. */
typedef struct {
    GPtrArray *rows;  /* BreakdownRow */
    GPtrArray *parts; /* their names */
    char *kind;       /* what a part is: "layer", "kernel" and so on */
    bool stacked;
} Breakdown;
DECLARE_STRUCT(Breakdown, breakdown)

/* Calls that start close together, drawn as one. Times are seconds from the first call. */
typedef struct {
    double from, to, busy;
    int count;
} TimelineSpan;
DECLARE_STRUCT(TimelineSpan, timeline_span)

typedef enum { LANE_HOST, LANE_WAIT, LANE_DEVICE } LaneKind;
extern const char *const lane_kind_names[];

typedef struct {
    char *name;
    LaneKind kind;
    double busy;
    GPtrArray *spans; /* TimelineSpan */
} TimelineLane;

/* One run's calls in time, as a probe saw them. */
typedef struct {
    char *variant;
    int round;
    double value;                /* of the first metric, in this run */
    double length;               /* from the first event to the end of the last */
    double timed_from, timed_to; /* the stretch that the program says it timed, or NaN */
    GPtrArray *lanes;            /* TimelineLane */
    char *error;                 /* instead, if the trace cannot be read */
    const char *event;           /* the probe's noun for what it saw; not in JSON */
} RunTimeline;
DECLARE_STRUCT(RunTimeline, run_timeline)

typedef struct {
    char *experiment, *ckx_version;
    cJSON *plan; /* as recorded */
} RecordedPlan;
DECLARE_STRUCT(RecordedPlan, recorded_plan)
