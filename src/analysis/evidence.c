#include "analysis/evidence.h"

#include <math.h>

#include "analysis/breakdown.h"
#include "analysis/distributions.h"
#include "analysis/flame.h"
#include "analysis/headline.h"
#include "analysis/trends.h"
#include "analysis/values.h"
#include "base/json_print.h"
#include "base/text.h"

#define MOST_CURVE_POINTS 200
#define ALL_CURVE_POINTS 6000
#define MOST_PLANS 4

/* Splits the variants' classes by a factor's levels, and returns how many there now are. */
static guint split_classes(const Table *table, const char *factor, guint *classes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table->variants->pdata[i];
        char *key =
            g_strdup_printf("%u %s", classes[i], json_text_or(variant->factors, factor, ""));
        classes[i] = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key));
        classes[i] = classes[i] ? classes[i] : g_hash_table_size(seen) + 1;
        g_hash_table_insert(seen, key, GUINT_TO_POINTER(classes[i]));
    }
    return g_hash_table_size(seen);
}

/* Imported points differ in dozens of choices, but a few are enough to tell them apart. */
static void add_naming_factors(Findings *findings, const Table *table, const Question *question)
{
    g_autofree guint *classes = g_new0(guint, table->variants->len);
    const GPtrArray *lists[] = {findings->comparisons->len ? question->factors : NULL,
                                findings->factors};
    guint count = 1;

    findings->naming_factors = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        LIST_EACH (const char, factor, lists[i]) {
            guint before = count;
            if (count < table->variants->len)
                count = split_classes(table, factor, classes);
            if (count > before)
                list_add(&findings->naming_factors, g_strdup(factor));
        }
    }
}

/* Evenly spaced in rank, so that the least, the greatest and the shape between them are kept. */
static cJSON *thin_samples(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    guint kept = MIN(values->len, MOST_SAMPLES);
    cJSON *samples = cJSON_CreateArray();

    sort_values((double *)(void *)values->data, values->len);
    for (guint i = 0; i < kept; i++) {
        guint64 rank = (guint64)i * (values->len - 1) / MAX(kept - 1, 1);
        json_push(samples, cJSON_CreateNumber(g_array_index(values, double, rank)));
    }
    return samples;
}

/* [[step, value]...], each the mean of a stretch. Steps count from 0 unless they are given. */
static cJSON *thin_curve(const GArray *means, const StepAxis *steps, guint most)
{
    guint stretch = (means->len + most - 1) / most, count = 0;
    cJSON *curve = cJSON_CreateArray();
    double x = 0, y = 0;

    for (guint i = 0; i < means->len; i++) {
        if (isfinite(g_array_index(means, double, i))) {
            x += steps && i < steps->values->len ? g_array_index(steps->values, double, i) : i;
            y += g_array_index(means, double, i);
            count++;
        }
        if (((i + 1) % stretch == 0 || i + 1 == means->len) && count) {
            json_push(curve, cJSON_CreateDoubleArray((double[]){x / count, y / count}, 2));
            x = y = count = 0;
        }
    }
    return curve;
}

static void add_curve(VariantSummary *summary, const MeanSeries *series, int most)
{
    cJSON *curve = thin_curve(series->means, summary->steps, (guint)most);

    if (json_length(curve) < 2 || json_length(summary->curves) == MOST_METRICS_DRAWN) {
        cJSON_Delete(curve);
        return;
    }
    json_set(json_object_at(&summary->curves), series->metric, curve);
    summary->curves_averaged |=
        (summary->steps ? summary->steps->total : (int)series->means->len) > most;
}

/* The metrics asked for come first, then the others from the last: a log ends in its results. */
static void add_curves(VariantSummary *summary, const Question *question, int most)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();

    LIST_EACH (MeanSeries, series, summary->series) {
        if (*question->plan->metric && list_has_text(question->compared, series->metric))
            add_curve(summary, series, most);
        else
            g_ptr_array_add(others, series);
    }
    for (guint i = others->len; i > 0; i--)
        add_curve(summary, others->pdata[i - 1], most);
}

static void feature_variants(Findings *findings, const Table *table, const Question *question)
{
    const Comparison *telling = findings->headline->comparison;
    bool all = table->variants->len <= MOST_DRAWN;
    int curves = (all ? (int)table->variants->len : BEST_DRAWN + 1) * MOST_METRICS_DRAWN;

    LIST_EACH (VariantSummary, summary, findings->variants) {
        summary->featured = all || summary->rank <= BEST_DRAWN ||
                            (telling && text_equal(summary->name, telling->baseline));
        if (!summary->featured)
            continue;

        const TableVariant *variant = list_find(table->variants, summary->name);
        LIST_EACH (const char, metric, question->compared)
            if (json_length(summary->samples) < MOST_METRICS_DRAWN)
                json_set(json_object_at(&summary->samples), metric, thin_samples(variant, metric));
        add_distributions(summary, variant, question, MOST_METRICS_DRAWN);
        add_curves(summary, question, MIN(MOST_CURVE_POINTS, ALL_CURVE_POINTS / MAX(curves, 1)));
    }
}

static void add_plans(Findings *findings, const Table *table)
{
    findings->plans = g_ptr_array_new();
    LIST_EACH (const Recording, recording, table->recordings) {
        const RecordingHeader *header = recording->header;
        bool wanted = findings->plans->len < MOST_PLANS && json_first(header->plan) &&
                      !recording_is_imported(recording);
        LIST_EACH (const RecordedPlan, earlier, findings->plans)
            wanted = wanted && !json_equal(earlier->plan, header->plan);
        if (!wanted)
            continue;

        RecordedPlan *plan = list_add(&findings->plans, recorded_plan_new());
        *plan = (RecordedPlan){g_strdup(recording->experiment), g_strdup(header->ckx_version),
                               json_copy(header->plan)};
    }
}

void add_evidence(Findings *findings, const Table *table, const Question *question)
{
    add_naming_factors(findings, table, question);
    add_power_laws(findings, table, question);
    add_headline(findings);
    feature_variants(findings, table, question);
    add_breakdowns(findings);
    add_flame_graph(findings, table);
    add_plans(findings, table);
    findings_drop_infinities(findings);
}
