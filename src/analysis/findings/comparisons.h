/* What is found by setting one variant against another: ratios, the gate, claims and replays. */
#pragma once

#include "analysis/findings/explanations.h"
#include "base/fields.h"
#include "stats/verdict.h"

/* What the two variants printed. */
typedef enum {
    OUTPUTS_UNKNOWN, /* the record does not say */
    OUTPUTS_NONE,
    OUTPUTS_SAME,
    OUTPUTS_SAME_BUT_FOR_FIGURES,
    OUTPUTS_AGREE, /* within --same_output's tolerance */
    OUTPUTS_VARY,
    OUTPUTS_DIFFER,
} Outputs;

/* In mean seconds. */
typedef struct {
    char *name;
    double baseline, candidate, difference;
    double fraction; /* of the whole difference; NaN where gains and losses offset each other */
} PartDifference;
DECLARE_STRUCT(PartDifference, part_difference)

/* A condition that differed between two variants. A side that lacks it is NULL, or JSON's null. */
typedef struct {
    char *key;
    cJSON *baseline, *candidate;
} FactDifference;
DECLARE_STRUCT(FactDifference, fact_difference)

/* A duet's `unseen` that is further from 1 is worth a word, and more rounds do not take it away. */
#define UNSEEN_NOTED 0.01

/* What the two kinds of round in a recording of duets found. */
typedef struct {
    int duet_rounds, serial_rounds;
    double duet_ratio, serial_ratio;
    bool serial_decided; /* since the two disagree */
    double unseen;       /* the factor by which waits and threads would change the ratio */
} DuetResult;
DECLARE_STRUCT(DuetResult, duet_result)

typedef struct {
    char *metric, *baseline, *candidate; /* the last two are names of variants */
    char *factor, *baseline_level, *candidate_level;
    cJSON *within;   /* {factor: level}, of the other factors */
    char *case_name; /* in a suite */
    bool main;       /* by the metric that the case is judged by */
    Interval ratio;  /* candidate over baseline */
    double confidence;
    bool paired, mixed_nodes;
    int n;
    Verdict verdict;
    GateOutcome gate;
    double more_rounds;    /* that may settle it; NaN if it is settled, or that is not known */
    int could_miss_one_in; /* runs rarer than that may have escaped an equivalence or a pass; or 0
                            */
    int runs_left_out;     /* by --where=status=ok */
    int layouts;           /* that the interval covers; 0 if it covers none */
    double layout_effect; /* as a fraction; 0 if none was seen, and NaN with too few runs to tell */
    bool needs_more_layouts;   /* and not just more rounds */
    char *only_these_binaries; /* why different builds were not measured in several layouts */
    DuetResult *duet;
    char *duet_command; /* that may settle it */
    Outputs outputs;
    char *reason;     /* why there is no ratio, or no interval */
    GPtrArray *parts; /* PartDifference, largest first */
    TimeCause *cause;
    GPtrArray *functions;   /* FunctionDifference, largest first */
    ProfileResult *profile; /* NULL unless the runs were sampled */
    GPtrArray *differences; /* FactDifference; NULL if the two ran together */
    char *rerun;            /* the command that interleaves two which did not, if there is one */
    cJSON *extra;
} Comparison;
DECLARE_STRUCT(Comparison, comparison)

/* One candidate against its baseline, over all the cases of a suite. */
typedef struct {
    char *factor, *baseline_level, *candidate_level;
    cJSON *within;              /* {factor: level}, but for the cases' factors */
    int cases, changed;         /* of those that both have */
    GPtrArray *added, *removed; /* their names */
    Interval ratio;             /* the geometric mean of `in_mean` cases */
    double confidence;
    int in_mean;
    char *metric; /* NULL if they have several, and then a ratio over 1 is worse */
} SuiteSummary;
DECLARE_STRUCT(SuiteSummary, suite_summary)

/* What the gated comparisons come to as a whole. */
typedef struct {
    double percent; /* of the gate on every metric, or NaN */
    cJSON *metrics; /* {metric: percent} */
    int comparisons;
    GateOutcome outcome;
    char *reason;
    char *command; /* that may explain why it tripped */
} GateResult;
DECLARE_STRUCT(GateResult, gate_result)

typedef enum { CLAIM_HELD, CLAIM_BROKEN, CLAIM_UNDECIDED, CLAIM_UNTESTED } ClaimOutcome;
extern const char *const claim_outcome_names[];

/* A plan's claim, for one pair of variants. The names are NULL if it covers none. */
typedef struct {
    char *says;
    double min, max; /* NaN if not given */
    char *metric, *baseline, *candidate;
    Interval ratio;
    double confidence;
    ClaimOutcome outcome;
    char *reason;
} ClaimResult;
DECLARE_STRUCT(ClaimResult, claim_result)

/* What a replay's header keeps of the original, so that it can be judged again without it. */
typedef struct {
    char *experiment, *recording, *started, *metric;
    cJSON *means;           /* {variant: its mean of that metric} */
    cJSON *facts;           /* {fact: its values among the variants, as one text} */
    GPtrArray *comparisons; /* Comparison */
    char *data_uid;
    bool narrowed; /* the replay leaves some of the original's variants out */
    bool by_case;  /* its runs were split into the cases of a suite */
} Original;
DECLARE_STRUCT(Original, original)

/* Any text may be NULL, since it comes from a record. */
typedef struct {
    char *experiment, *data_uid, *recording, *started, *metric;
    cJSON *means;
    bool narrowed;
    bool outputs_checked;
    int findings; /* how many comparisons the original had */
} ReplayOf;
DECLARE_STRUCT(ReplayOf, replay_of)

/* A side that lacks the fact is NULL. */
typedef struct {
    char *key, *original, *replayed;
} ReplayDifference;
DECLARE_STRUCT(ReplayDifference, replay_difference)

typedef enum {
    CONCLUSION_HELD,
    CONCLUSION_WEAKENED,
    CONCLUSION_VANISHED,
    CONCLUSION_REVERSED,
    CONCLUSION_APPEARED,
    CONCLUSION_UNCONFIRMED,
} ConclusionOutcome;
extern const char *const conclusion_outcome_names[];

/* What became of one comparison in a replay. The original's texts may be NULL. */
typedef struct {
    ConclusionOutcome outcome;
    Comparison *original, *replayed;
} Conclusion;
DECLARE_STRUCT(Conclusion, conclusion)
