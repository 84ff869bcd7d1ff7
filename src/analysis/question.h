/* What the user wants to know of a table. The keys are those of a plan, and of `compare`. */
#pragma once

#include "analysis/metric_names.h"
#include "table/table.h"

typedef struct {
    cJSON *options;
    cJSON *metrics; /* the first is the one that ranks, and stops a run */
    cJSON *by;      /* the factors to compare along */
    char *baseline;
    GArray *order;       /* the keys of --sort */
    double margin;       /* a fraction */
    cJSON *gates;        /* as from gates_parse */
    cJSON *stated_units; /* {metric: unit}, where runs or files stated one */
    bool bca, ignores_leftovers;
    bool survivors;       /* only the runs that went well were asked for */
    GHashTable *suspects; /* {variant: why}: those that add_trends finds not to do their work */
    int looks;
    int fewest_candidates; /* of a baseline, where the table has only some of them */
} Question;

/* The options, over those of the table's latest plan. Factors and the baseline are checked. */
Question *question_new(const Table *table, const cJSON *options, GError **err);
void question_free(Question *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Question, question_free)

/* Fails, with a suggestion, if no row has one of the metrics asked for. */
bool question_check_metrics(const Question *question, const Table *table, GError **err);

/* Fails, and asks for it, if a gate, a Pareto front or choosing a winner depends on a direction not
 * known.
 */
bool question_check_directions(const Question *question, bool chooses, GError **err);

/* As a plan declares it, or else as its name spells it; "" if neither does. */
const char *planned_unit(const cJSON *plan, const char *metric);
/* As declared, stated or named, in that order. The unit is "" if unknown. */
const char *metric_unit(const Question *question, const char *metric);
/* The same, by what this variant's own record says. */
const char *variant_unit(const TableVariant *variant, const char *metric, const Question *question);
Direction metric_direction(const Question *question, const char *metric);
/* What to multiply a value by, so that less is better or, failing that, first. */
double metric_sign(const Question *question, const char *metric);
/* The percentage by which it may be worse, or NaN if no gate covers it. */
double metric_gate(const Question *question, const char *metric);

/* The variants that share every level but that of one factor, baseline first if it is there. */
typedef struct {
    cJSON *within;
    GPtrArray *members; /* indices into the table's variants */
    bool has_baseline;
} Group;

GPtrArray *question_groups(const Question *question, const Table *table, const char *factor);
