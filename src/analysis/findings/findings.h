/*
 * All that an analysis finds, which every renderer reads and --out=json prints: see
 * docs/reference/scripting.md. It owns everything in it, so it outlives the table. Any list may be
 * NULL.
 */
#pragma once

#include "analysis/findings/answers.h"
#include "analysis/findings/comparisons.h"
#include "analysis/findings/evidence.h"
#include "analysis/findings/history.h"
#include "analysis/findings/restore.h"
#include "analysis/findings/variants.h"

/* A sign that a measurement should not be trusted. */
typedef struct {
    char *kind, *text, *remedy;
    GPtrArray *variants; /* the names of those that it is about */
} Warning;
DECLARE_STRUCT(Warning, warning)

typedef struct {
    char *name;
    char *unit; /* "" if it is not known */
    Maybe higher_is_better;
    MetricReading reading;
} MetricInfo;
DECLARE_STRUCT(MetricInfo, metric_info)

/* From its header and outcome. Any pointer may be NULL, and any number NaN. */
typedef struct {
    char *experiment, *id, *started;
    double seed, looks;
    Machine *machine;
    char *cpus, *memory_sampling;
    GitState *git;
    ShardInfo *shard;
    GPtrArray *imported; /* ImportedFile */
    bool complete;
    char *stopped_by;
} RecordingSummary;

typedef enum { INTERVAL_NONE, INTERVAL_T, INTERVAL_BCA } IntervalKind;

typedef struct {
    char *experiment;        /* a CID, or NULL if nothing was stored */
    GPtrArray *factors;      /* their names */
    GPtrArray *variants;     /* VariantSummary */
    cJSON *sort;             /* --sort as it was given, if the variants are in that order */
    GPtrArray *comparisons;  /* Comparison */
    GPtrArray *missing;      /* the names of the variants that have no counterpart */
    GPtrArray *case_factors; /* NULL unless the variants are several cases of a suite */
    GPtrArray *suites;       /* SuiteSummary */
    GateResult *gate;        /* NULL if none was asked for */
    GPtrArray *claims;       /* ClaimResult */

    ReplayOf *replay_of;    /* NULL unless this is a replay */
    GPtrArray *differences; /* ReplayDifference */
    GPtrArray *conclusions; /* Conclusion */
    RestoreResult *restore; /* NULL unless its original says what software it used */

    char *description;
    SideBySide *side_by_side;
    GPtrArray *answers;   /* StudyAnswer */
    GPtrArray *warnings;  /* Warning */
    GPtrArray *fits;      /* LineFit */
    GPtrArray *exponents; /* LocalExponent */
    SearchSummary *search;
    Pareto *pareto;

    GPtrArray *metric_info;      /* MetricInfo */
    GPtrArray *compared_metrics; /* their names; the first is the one that ranks */
    IntervalKind interval;
    double margin;         /* in percent */
    GPtrArray *recordings; /* RecordingSummary */
    GPtrArray *software;   /* Software: what any of the variants used */
    char *software_unseen; /* why that may not be all */

    /* For a report. */
    GPtrArray *naming_factors; /* the few that are enough to tell the variants apart */
    GPtrArray *scaling;        /* PowerLaw */
    Headline *headline;
    GPtrArray *breakdowns; /* Breakdown */
    GPtrArray *plans;      /* RecordedPlan */
    GPtrArray *timelines;  /* RunTimeline */
    FlameGraph *flame_graph;
    History *history;   /* NULL unless the entry has one to show */
    bool history_leads; /* its recordings are too unlike to be shown as variants */
    char *selection;    /* the options that chose these runs */

    /* Known only where no runs have come home from a target, and then `experiment` is all else. */
    Maybe detached;
} Findings;
DECLARE_STRUCT(Findings, findings)

/* The metric that ranks. */
const char *findings_metric(const Findings *findings);
/* "" if it is not known. */
const char *findings_unit(const Findings *findings, const char *metric);
Direction findings_direction(const Findings *findings, const char *metric);
/* {name: VariantSummary}, for many look-ups. For one, use list_find. */
GHashTable *findings_variants_by_name(const Findings *findings);
/* The first with this outcome, or NULL. */
const ClaimResult *findings_claim(const Findings *findings, ClaimOutcome outcome);
/* The first conclusion that was reversed or vanished, or NULL. */
const Conclusion *findings_overturned(const Findings *findings);
/* The first answer that names a best variant by the metric that ranks, or NULL. */
const StudyAnswer *findings_leading_answer(const Findings *findings);
/* Takes the text. */
Warning *findings_warn(Findings *findings, const char *kind, char *text, const char *remedy);
/* JSON has no infinities, and no renderer expects one: each becomes NaN, for not known. */
void findings_drop_infinities(Findings *findings);
