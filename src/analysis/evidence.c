#include "analysis/evidence.h"

#include <math.h>

#include "analysis/breakdown.h"
#include "analysis/headline.h"
#include "analysis/scaling.h"
#include "analysis/summary.h"
#include "base/text.h"

#define MOST_CURVE_POINTS 200
#define ALL_CURVE_POINTS 6000
#define MOST_PLANS 4

GHashTable *variants_by_name(const cJSON *findings)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);

    JSON_EACH (variant, json_get(findings, "variants"))
        g_hash_table_insert(by_name, (void *)json_text_or(variant, "name", ""), variant);
    return by_name;
}

const TableVariant *table_variant_named(const Table *table, const char *name)
{
    for (guint i = 0; i < table->variants->len; i++) {
        if (text_equal(((TableVariant *)table->variants->pdata[i])->name, name))
            return table->variants->pdata[i];
    }
    return NULL;
}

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
static void add_naming_factors(cJSON *findings, const Table *table, const Question *question)
{
    g_autofree guint *classes = g_new0(guint, table->variants->len);
    const cJSON *lists[] = {json_first(json_get(findings, "comparisons")) ? question->by : NULL,
                            json_get(findings, "factors")};
    cJSON *naming = json_list_in(findings, "naming_factors");
    guint count = 1;

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        JSON_EACH (factor, lists[i]) {
            guint before = count;
            if (count < table->variants->len)
                count = split_classes(table, factor->valuestring, classes);
            if (count > before)
                json_push_text(naming, factor->valuestring);
        }
    }
}

/* Evenly spaced in rank, so that the least, the greatest and the shape between them are kept. */
static cJSON *thin_samples(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    guint kept = MIN(values->len, MOST_SAMPLES);
    cJSON *samples = cJSON_CreateArray();

    if (kept)
        sort_values((double *)(void *)values->data, values->len);
    for (guint i = 0; i < kept; i++) {
        guint64 rank = (guint64)i * (values->len - 1) / MAX(kept - 1, 1);
        json_push(samples, cJSON_CreateNumber(g_array_index(values, double, rank)));
    }
    return samples;
}

/* [[step, value]...], each the mean of a stretch. Steps count from 0 unless they are given. */
static cJSON *thin_curve(const cJSON *series, const cJSON *steps, int most)
{
    int length = json_length(series), stretch = (length + most - 1) / most, index = 0, count = 0;
    const cJSON *step = json_first(steps);
    cJSON *curve = cJSON_CreateArray();
    double x = 0, y = 0;

    JSON_EACH (value, series) {
        if (isfinite(json_value(value))) {
            x += step ? json_value(step) : index;
            y += json_value(value);
            count++;
        }
        step = step ? step->next : NULL;
        if ((++index % stretch == 0 || index == length) && count) {
            json_push(curve, cJSON_CreateDoubleArray((double[]){x / count, y / count}, 2));
            x = y = count = 0;
        }
    }
    return curve;
}

static void add_curve(cJSON *summary, const cJSON *series, int most)
{
    const cJSON *steps = json_get(summary, "steps");
    cJSON *curve = thin_curve(series, json_get(steps, "values"), most);

    if (json_length(curve) < 2 || json_length(json_get(summary, "curves")) == MOST_METRICS_DRAWN) {
        cJSON_Delete(curve);
        return;
    }
    json_set(json_object_in(summary, "curves"), series->string, curve);
    if (json_int(steps, "total", json_length(series)) > most)
        json_set_bool(summary, "curves_averaged", true);
}

/* The metrics asked for come first, and then the others from the last: a log ends in its results.
 */
static void add_curves(cJSON *summary, const Question *question, int most)
{
    const cJSON *all = json_get(summary, "series");
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    bool asked = json_get(question->options, "metric");

    JSON_EACH (series, all) {
        if (asked && json_has_text(question->metrics, series->string))
            add_curve(summary, series, most);
        else
            g_ptr_array_add(others, series);
    }
    for (guint i = others->len; i > 0; i--)
        add_curve(summary, others->pdata[i - 1], most);
}

static void feature_variants(cJSON *findings, const Table *table, const Question *question)
{
    const char *baseline = json_text(json_at(findings, "headline", "comparison", NULL), "baseline");
    bool all = table->variants->len <= MOST_DRAWN;
    int curves = (all ? (int)table->variants->len : BEST_DRAWN + 1) * MOST_METRICS_DRAWN;

    JSON_EACH (summary, json_get(findings, "variants")) {
        const char *name = json_text(summary, "name");
        if (!all && json_int(summary, "rank", 0) > BEST_DRAWN && !text_equal(name, baseline))
            continue;

        const TableVariant *variant = table_variant_named(table, name);
        cJSON *samples = json_object_in(summary, "samples");
        json_set_bool(summary, "featured", true);
        JSON_EACH (metric, question->metrics) {
            if (json_length(samples) < MOST_METRICS_DRAWN)
                json_set(samples, metric->valuestring, thin_samples(variant, metric->valuestring));
        }
        add_curves(summary, question, MIN(MOST_CURVE_POINTS, ALL_CURVE_POINTS / MAX(curves, 1)));
    }
}

static void add_plans(cJSON *findings, const Table *table)
{
    cJSON *plans = json_list_in(findings, "plans");

    for (guint i = 0; i < table->recordings->len && json_length(plans) < MOST_PLANS; i++) {
        const Recording *recording = table->recordings->pdata[i];
        const cJSON *plan = json_get(recording->header, "plan");
        bool known = !json_first(plan) || recording_is_imported(recording);
        JSON_EACH (earlier, plans)
            known = known || json_equal(json_get(earlier, "plan"), plan);
        if (known)
            continue;

        cJSON *one = json_push_object(plans);
        json_set_text(one, "experiment", recording->experiment);
        for (const char *const *key = WORDS("ckx_version", "plan"); *key; key++)
            json_set_copy(one, *key, json_get(recording->header, *key));
    }
}

void add_evidence(cJSON *findings, const Table *table, const Question *question)
{
    add_naming_factors(findings, table, question);
    add_scaling(findings, table, question);
    add_headline(findings);
    feature_variants(findings, table, question);
    add_breakdowns(findings);
    add_plans(findings, table);
}
