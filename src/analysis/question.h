/* What the user wants to know of a table. The keys are those of a plan, and of `compare`. */
#pragma once

#include "record/table.h"

typedef struct {
    cJSON *options;
    cJSON *metrics; /* the first is the one that gates and stops a run */
    cJSON *by;      /* the factors to compare along */
    char *baseline;
    GArray *order;       /* the keys of --sort */
    double margin, gate; /* fractions; gate is NaN if there is none */
    bool bca;
    int looks;
    int fewest_candidates; /* of a baseline, where the table has only some of them */
} Question;

/* The options, over those of the table's latest plan. Factors and the baseline are checked. */
Question *question_new(const Table *table, const cJSON *options, GError **err);
void question_free(Question *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Question, question_free)

/* Fails, with a suggestion, if no row has one of the metrics asked for. */
bool question_check_metrics(const Question *question, const Table *table, GError **err);

/* As declared, or else as the name suggests. The unit is "" if unknown. */
const char *metric_unit(const Question *question, const char *metric);
bool metric_higher_is_better(const Question *question, const char *metric);

/* The variants that share every level but that of one factor, baseline first if it is there. */
typedef struct {
    cJSON *within;
    GPtrArray *members; /* indices into the table's variants */
    bool has_baseline;
} Group;

GPtrArray *question_groups(const Question *question, const Table *table, const char *factor);
