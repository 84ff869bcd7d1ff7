/* How an entry's results moved over its recordings: what `ckx history` finds. */
#pragma once

#include "analysis/findings/comparisons.h"

typedef enum { ALONG_COMMITS, ALONG_DATES, ALONG_STEPS } HistoryAxis;

typedef struct {
    cJSON *at;       /* a commit, a date, or a log's step */
    double position; /* the step, or else its place among all commits or recordings, from 1 */
    char *date;
    double value, level;
    bool outlier;
} HistoryPoint;
DECLARE_STRUCT(HistoryPoint, history_point)

/* One variant's metric, for as long as it was measured in one way. */
typedef struct {
    char *variant, *metric, *unit;
    char *reference;  /* the level of `rev` that its values are ratios to; or NULL */
    char *conditions; /* what tells it from the variant's other series, if it has any */
    cJSON *factors;
    GPtrArray *points;
    double noise, visible; /* fractions; the second is the step that would have been found */
    double drift;          /* the ratio by which it moved without a step; NaN if it hardly did */
} HistorySeries;
DECLARE_STRUCT(HistorySeries, history_series)

/* What came of running the commits around a step side by side. */
typedef struct {
    char *metric, *variant, *found_before, *found_after; /* the step, as the recordings have it */
    Maybe confirmed;
    Verdict verdict;
    char *before, *after, *subject; /* the commits that it was narrowed to */
    char *first_recorded;           /* the first of the series that has `after` */
    int commits;                    /* that `after` has and `before` lacks; 0 if not known */
    Interval ratio;
    double confidence;
    double whole_ratio; /* before it was narrowed */
    char *reason;       /* why it could not tell, or could narrow no further */
    char *experiment;   /* which has the runs */
    char *build;        /* that was given for them; or NULL */
} Confirmation;
DECLARE_STRUCT(Confirmation, confirmation)

/* What changed with a step, apart from the commit. */
typedef enum {
    WITH_NOTHING,
    WITH_SAME_COMMIT,
    WITH_UNCOMMITTED,
    WITH_SOFTWARE,
    WITH_SETTINGS,
    WITH_MACHINE,
    WITH_REFERENCE
} Accompaniment;

typedef struct {
    char *metric, *variant;
    cJSON *before, *after; /* as a point's `at` */
    char *subject;         /* of the commit `after` */
    Interval ratio;        /* NaN where the two sides cannot be compared */
    Verdict verdict;
    Maybe confirmed;
    Accompaniment cause;
    GPtrArray *differences;   /* FactDifference */
    cJSON *earliest, *latest; /* it is somewhere between these two */
    int series, point;        /* where `after` was found, from 0 */
    double recorded_ratio;    /* the recordings' own, once a confirmation has replaced it */
    Confirmation *confirmation;

    /* For a confirmation. */
    char *recording; /* the id of the one with the plan */
    cJSON *factors;
    GStrv commits; /* pairs to try: around the step, and then wider; NULL if it has none */
} HistoryStep;
DECLARE_STRUCT(HistoryStep, history_step)

/* A variant's metric that some recordings gave no whole evidence of. */
typedef struct {
    char *variant, *metric;
    int recordings;
    char *latest; /* why the latest recording is among them, if it is */
} HistoryGap;
DECLARE_STRUCT(HistoryGap, history_gap)

typedef struct {
    char *experiment;
    HistoryAxis along;
    char *step_name;
    bool ordered_by_git;
    int recordings, damaged;
    double margin;          /* in percent */
    GPtrArray *steps;       /* HistoryStep, oldest first; and so are the next three */
    GPtrArray *changes;     /* those that came with another machine, other software or the like */
    GPtrArray *suspects;    /* those that too few recordings show */
    GPtrArray *blind_spots; /* stretches whose noise could hide one; they have no ratio */
    GPtrArray *gaps;        /* HistoryGap */
    GPtrArray *series;      /* HistorySeries */
} History;
DECLARE_STRUCT(History, history)

/* Along the history's axis. */
double step_position(const History *history, const HistoryStep *step);
/* The index of its first point at this commit, or -1. */
int series_find_commit(const HistorySeries *series, const char *commit);

/* A series with fewer points cannot show a step. */
#define FEWEST_HISTORY_POINTS 4
/* So many digits name a commit in a sentence. */
#define SHORT_ID 10
