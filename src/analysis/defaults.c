#include "analysis/defaults.h"

#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "base/text.h"

/* A clock reading in seconds since 1970 is no duration. */
#define EARLIEST_TIMESTAMP 1e9

static bool holds_timestamps(const Table *table, const char *name)
{
    for (guint i = 0; i < table->variants->len; i++) {
        double first = columns_get(&table_variant(table, i)->metrics, name, 0);
        if (variant_reading(table_variant(table, i), name) == READ_CLOCK)
            return true;
        if (!isnan(first))
            return first > EARLIEST_TIMESTAMP;
    }
    return false;
}

static int merit_as_default(const Table *table, const Question *question, const char *name)
{
    const char *unit = metric_unit(question, name);

    if (text_equal(name, "execution_time"))
        return 6;
    if (g_strv_contains(WORDS("epoch", "step", "iteration", "iter", "run", "repetition", "trial",
                              "round", "position", "seed", "index", "id", "n", "size", "timestamp",
                              "date"),
                        name) ||
        (text_equal(unit, "s") && holds_timestamps(table, name)))
        return 1;
    if (g_strv_contains(WORDS("elapsed", "time", "duration", "runtime", "wall_time", "real_time"),
                        name))
        return 5;
    if (unit_is_time(unit) || name_has_word(name, WORDS("time", "elapsed", "duration", "latency")))
        return 4;
    return metric_direction(question, name) == DIRECTION_HIGHER ||
                   name_has_word(name, WORDS("loss"))
               ? 3
               : 2;
}

const char *default_metric(const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) names = table_metrics(table);
    const char *chosen = "execution_time";
    int best = 0;

    for (guint i = 0; i < names->len; i++) {
        int merit = merit_as_default(table, question, names->pdata[i]);
        if (merit > best) {
            best = merit;
            chosen = names->pdata[i];
        }
    }
    return chosen;
}

/* How many variants have a counterpart along the factor; the fraction favours few levels. */
static double merit_as_factor(const Table *table, const Question *question, const char *factor)
{
    g_autoptr(GPtrArray) groups = question_groups(question, table, factor);
    guint compared = 0, largest = 1;

    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if (group->has_baseline && group->members->len > 1) {
            compared += group->members->len;
            largest = MAX(largest, group->members->len);
        }
    }
    return compared ? compared + 1.0 / largest : 0;
}

static const char *best_among(const Table *table, const Question *question, const cJSON *names,
                              const cJSON *factors)
{
    const char *chosen = NULL;
    double best = 0;

    JSON_EACH (factor, factors) {
        double merit = json_has_text(names, factor->valuestring)
                           ? merit_as_factor(table, question, factor->valuestring)
                           : 0;
        if (merit > 0 && merit >= best) {
            best = merit;
            chosen = factor->valuestring;
        }
    }
    return chosen;
}

const char *default_factor(const Table *table, const Question *question, const cJSON *factors)
{
    const Recording *first = table->recordings->pdata[0];
    g_autoptr(cJSON) entries = json_from_words(WORDS("experiment"));
    const char *chosen = best_among(table, question, entries, factors);

    /* Whoever names several entries or files means to compare those. */
    if (!chosen)
        chosen = best_among(table, question, json_get(first->header, "file_factors"), factors);
    return chosen ? chosen : best_among(table, question, factors, factors);
}
