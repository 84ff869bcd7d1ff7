/* What is found of many variants together: trends, a search, a Pareto front, a plan's questions. */
#pragma once

#include "analysis/findings/comparisons.h"

/* One metric along one numeric factor, with the other factors' levels fixed. */
typedef struct {
    char *metric, *factor;
    cJSON *within; /* {factor: level} */
    double confidence;
    bool paired;
} TrendScope;

typedef enum { SLOPE_NOT_SHOWN, SLOPE_RISES, SLOPE_FALLS } SlopeSign;
extern const char *const slope_sign_names[];

/* The straight line that --fit asks for. */
typedef struct {
    TrendScope scope;
    int levels;
    Interval slope, intercept;
    double r_squared;
    SlopeSign trend;
    Maybe as_expected; /* unknown without bounds */
} LineFit;
DECLARE_STRUCT(LineFit, line_fit)

/* What --scaling asks for: the exponent between two neighbouring levels. */
typedef struct {
    TrendScope scope;
    double from, to;
    Interval exponent;
    Maybe as_expected;
} LocalExponent;
DECLARE_STRUCT(LocalExponent, local_exponent)

typedef struct {
    char *variant;
    double size, fitted;
} PowerLawPoint;
DECLARE_STRUCT(PowerLawPoint, power_law_point)

/* The power law through the means at all sizes, which a report fits unasked. */
typedef struct {
    char *metric, *factor;
    cJSON *within;
    int groups; /* combinations of the other factors' levels, fitted or not */
    Interval exponent;
    double first_exponent, last_exponent; /* between the two smallest sizes, and the two largest */
    bool misses;                          /* it passes too far from some mean to stand for them */
    GPtrArray *points;                    /* PowerLawPoint */
} PowerLaw;
DECLARE_STRUCT(PowerLaw, power_law)

typedef struct {
    char *kind, *recording;
    bool complete;
} StageSummary;
DECLARE_STRUCT(StageSummary, stage_summary)

/* A set of flags that was tried, or a variant of a sweep. */
typedef struct {
    char *name;
    cJSON *flags; /* a list */
    double value;
    char *discarded; /* the kind of reason; NULL if it was in the running */
    char *reason;
    int rank; /* from 1; 0 if it has none */
} SearchSample;
DECLARE_STRUCT(SearchSample, search_sample)

typedef enum { SEARCH_OF_FLAGS, SEARCH_OF_SWEEP } SearchKind;

typedef enum {
    SEARCH_UNFINISHED,
    SEARCH_BAD_BASELINE,
    SEARCH_NO_CANDIDATE,
    SEARCH_GAIN,
    SEARCH_NO_GAIN,
    SEARCH_INCONCLUSIVE,
} SearchOutcome;

typedef struct {
    SearchKind kind;
    cJSON *plan; /* as recorded */
    char *metric, *unit;
    int dimensions;
    GPtrArray *stages; /* StageSummary */
    char *sampling_stopped_by;
    cJSON *refused, *winner, *flags; /* lists of flags; `flags` are the winner's that matter */
    GPtrArray *samples;              /* SearchSample */
    cJSON *discarded;                /* {kind of reason: how many} */
    int measured;
    double resolution;        /* the gain, in percent, that noise could hide */
    GPtrArray *confirmations; /* Comparison */
    SearchOutcome outcome;
    char *reason; /* of a bad baseline */
} SearchSummary;
DECLARE_STRUCT(SearchSummary, search_summary)

typedef struct {
    char *name;
    double value, against;
    bool on_front, baseline;
} ParetoPoint;
DECLARE_STRUCT(ParetoPoint, pareto_point)

typedef struct {
    GPtrArray *points; /* ParetoPoint, from the best in `against` */
    char *metric, *unit, *against, *against_unit;
} Pareto;
DECLARE_STRUCT(Pareto, pareto)

typedef struct {
    char *variant;
    cJSON *factors;
    char *baseline;         /* or NULL, and then there is no `percent` */
    cJSON *means, *percent; /* {column: number} */
} SideBySideRow;
DECLARE_STRUCT(SideBySideRow, side_by_side_row)

typedef struct {
    cJSON *units; /* {column: unit}, in the columns' order */
    char *factor;
    GPtrArray *rows; /* SideBySideRow */
} SideBySide;
DECLARE_STRUCT(SideBySide, side_by_side)

/* To one of a plan's own questions. */
typedef struct {
    char *question, *answer;
    /* Of one that asks for the best, if there is a best. */
    char *best;               /* the variant's name */
    char *factor;             /* along which it is the best; NULL if it is among all */
    char *metric;             /* the one that was asked for */
    cJSON *when;              /* the question's condition */
    GPtrArray *beaten, *tied; /* the names of its rivals: those shown to be worse, and the rest */
} StudyAnswer;
DECLARE_STRUCT(StudyAnswer, study_answer)
