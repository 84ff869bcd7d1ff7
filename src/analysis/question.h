/* What the user wants to know of a table: its latest plan, with a command's options over it. */
#pragma once

#include "analysis/groups.h"
#include "analysis/select.h"
#include "plan/plan.h"
#include "table/metrics.h"

typedef struct {
    cJSON *options; /* all of it, as a plan's document */
    Plan *plan;     /* the same, as read; its gates name metrics as the table does */
    Selection *selection;
    bool as_planned; /* no option selects other runs than the plan's, or compares them otherwise */

    GPtrArray *compared, *factors; /* names: the metrics, and the factors to compare along */
    const char *metric;            /* the first, which ranks, and stops a run */
    const char *factor;            /* the first, or NULL */
    GPtrArray *case_factors;       /* NULL unless each case of a suite is compared on its own */
    guint leading; /* how many of `compared` are first: the cases' main metrics, or else 1 */
    bool by_main_metrics;
    GHashTable *of_whole_runs; /* the metrics that a suite's runs have apart from their cases */
    char *baseline;
    GArray *order;  /* the keys of --sort */
    double margin;  /* a fraction */
    bool survivors; /* only the runs that went well were asked for */
    int looks;
    int fewest_candidates; /* of a baseline, where the table has only some of them */

    cJSON *directions;        /* {metric: whether more is better}, as declared */
    cJSON *stated_directions; /* the same, as the format of an imported file has it */
    cJSON *given_units;       /* {metric: unit}, from the options alone */
    cJSON *stated_units;      /* the same, where runs or files stated one */
    GHashTable
        *named_units;     /* what unit_of_metric said, which is too dear to ask for each variant */
    GHashTable *plans;    /* for plan_of_recording */
    GHashTable *suspects; /* {variant: why}: those that add_trends finds not to do their work */
} Question;

/* Factors and the baseline are checked. `options` may be NULL. */
Question *question_new(const Table *table, const cJSON *options, GError **err);
/* The plan's question of another table, with the factors and the baseline of this one. */
Question *question_like(const Question *model, const Table *table);
void question_free(Question *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Question, question_free)

/* Adds to `factors`, unless it is there. */
void question_add_factor(Question *question, const char *factor);
GPtrArray *question_groups(const Question *question, const Table *table, const char *factor);

/* In a suite, whether this case is judged by the metric first of all, and whether at all. */
bool metric_leads(const Question *question, const TableVariant *variant, const char *metric);
bool metric_applies(const Question *question, const TableVariant *variant, const char *metric);

/* Fails, with a suggestion, if no row has one of the metrics asked for. */
bool question_check_metrics(const Question *question, const Table *table, GError **err);
/* Fails, and asks for it, if a gate, a Pareto front or a winner needs a direction not known. */
bool question_check_directions(const Question *question, bool chooses, GError **err);

/* As a plan declares it, or else as its name spells it; "" if neither does. */
const char *planned_unit(const Plan *plan, const char *metric);
/* As declared, stated or named, in that order. The unit is "" if unknown. */
const char *metric_unit(const Question *question, const char *metric);
/* The same, by what this variant's own record says. */
const char *variant_unit(const TableVariant *variant, const char *metric, const Question *question);
Direction metric_direction(const Question *question, const char *metric);
/* What to multiply a value by, so that less is better or, failing that, first. */
double metric_sign(const Question *question, const char *metric);
/* The percentage by which it may be worse, or NaN if no gate covers it. */
double metric_gate(const Question *question, const char *metric);
