#include "analysis/summary.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/claims.h"
#include "analysis/comparable.h"
#include "analysis/compare.h"
#include "analysis/conclusions.h"
#include "analysis/search.h"
#include "analysis/select.h"
#include "analysis/steps.h"
#include "analysis/study.h"
#include "analysis/trends.h"
#include "analysis/warnings.h"
#include "base/text.h"
#include "stats/bootstrap.h"
#include "stats/verdict.h"

#define MEAN_CONFIDENCE 0.95
/* Up to here, a bootstrap that nobody asked for takes no time to speak of. */
#define MOST_ROWS_BOOTSTRAPPED 2000

GArray *counted_values(const TableVariant *variant, const Columns *columns, const char *name)
{
    const GArray *column = columns_find(columns, name);
    GArray *values = g_array_new(false, false, sizeof(double));

    for (guint i = 0; column && i < column->len; i++) {
        double value = g_array_index(column, double, i);
        if (row_counts(variant_row(variant, i)) && !isnan(value))
            g_array_append_val(values, value);
    }
    return values;
}

double variant_mean(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    return values->len ? sample_mean(sample_of(values)) : NAN;
}

/* The gravest status of any run. A failed warm-up is a failure too. */
RowStatus variant_status(const TableVariant *variant, const char **reason)
{
    RowStatus worst = ROW_OK;

    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        if (row->status > worst) {
            worst = row->status;
            if (reason)
                *reason = row->reason;
        }
    }
    return worst;
}

static cJSON *summarise_metric(const TableVariant *variant, const char *name, bool bca)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, name);
    Summary summary = sample_summarise(sample_of(values), MEAN_CONFIDENCE);
    cJSON *metric = cJSON_CreateObject();

    if (bca)
        summary.mean = bca_mean(sample_of(values), MEAN_CONFIDENCE);
    json_set_number(metric, "n", values->len);
    json_set_number(metric, "mean", summary.mean.value);
    json_set_number(metric, "sd", summary.sd);
    json_set_number(metric, "min", summary.min);
    json_set_number(metric, "median", summary.median);
    json_set_number(metric, "max", summary.max);
    json_set_number(metric, "low", summary.mean.low);
    json_set_number(metric, "high", summary.mean.high);
    return metric;
}

static int slowest_first(const void *left, const void *right)
{
    double a = json_number(*(cJSON *const *)left, "mean"),
           b = json_number(*(cJSON *const *)right, "mean");
    return (a < b) - (a > b);
}

static void add_parts(cJSON *summary, const TableVariant *variant)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    double total = 0;

    for (guint i = 0; i < variant->parts.names->len; i++) {
        g_autoptr(GArray) values =
            counted_values(variant, &variant->parts, variant->parts.names->pdata[i]);
        if (!values->len)
            continue;

        cJSON *part = cJSON_CreateObject();
        json_set_text(part, "name", variant->parts.names->pdata[i]);
        json_set_number(part, "mean", sample_mean(sample_of(values)));
        total += json_number(part, "mean");
        g_ptr_array_add(parts, part);
    }
    g_ptr_array_sort(parts, slowest_first);
    for (guint i = 0; i < parts->len; i++) {
        json_set_number(parts->pdata[i], "share", json_number(parts->pdata[i], "mean") / total);
        json_push(json_list_in(summary, "parts"), parts->pdata[i]);
    }
}

/* The mean at each step, over the runs that reached it. */
static cJSON *mean_series(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) sums = g_array_new(false, true, sizeof(double)),
                      counts = g_array_new(false, true, sizeof(double));
    cJSON *means = cJSON_CreateArray();

    for (guint i = 0; i < variant->series->len; i++) {
        const Series *series = &g_array_index(variant->series, Series, i);
        if (!text_equal(series->metric, metric) || !row_counts(variant_row(variant, series->row)))
            continue;
        g_array_set_size(sums, MAX(sums->len, series->values->len));
        g_array_set_size(counts, sums->len);
        for (guint step = 0; step < series->values->len; step++) {
            double value = g_array_index(series->values, double, step);
            g_array_index(sums, double, step) += isnan(value) ? 0 : value;
            g_array_index(counts, double, step) += !isnan(value);
        }
    }
    for (guint step = 0; step < sums->len; step++)
        json_push(means, cJSON_CreateNumber(g_array_index(sums, double, step) /
                                            g_array_index(counts, double, step)));
    return means;
}

static cJSON *count_runs(const TableVariant *variant)
{
    guint counts[ROW_STATUSES] = {0}, warmups = 0;
    cJSON *runs = cJSON_CreateObject();

    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        if (row->warmup && row->status == ROW_OK)
            warmups++;
        else
            counts[row->status]++;
    }
    for (RowStatus status = ROW_OK; status < ROW_STATUSES; status++)
        json_set_number(runs, row_status_name(status), counts[status]);
    json_set_number(runs, "warmup", warmups);
    return runs;
}

/* Epoch times are skewed, and are usually published with this interval. */
static void add_bca(cJSON *summary, const TableVariant *variant, const char *name)
{
    cJSON *metric = json_at(summary, "metrics", name, NULL);

    if (!metric)
        return;

    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, name);
    Interval mean = bca_mean(sample_of(values), MEAN_CONFIDENCE);
    json_set_number(json_object_in(metric, "bca"), "low", mean.low);
    json_set_number(json_object_in(metric, "bca"), "high", mean.high);
}

static cJSON *summarise_variant(const TableVariant *variant, const Question *question, bool small)
{
    cJSON *summary = cJSON_CreateObject();
    const char *reason = NULL;

    json_set_text(summary, "name", variant->name);
    json_set_copy(summary, "factors", variant->factors);
    json_set_text(summary, "status", row_status_name(variant_status(variant, &reason)));
    json_set_text(summary, "reason", reason);
    json_set(summary, "runs", count_runs(variant));

    cJSON *metrics = json_object_in(summary, "metrics");
    for (guint i = 0; i < variant->metrics.names->len; i++) {
        const char *name = variant->metrics.names->pdata[i];
        json_set_new(metrics, name, summarise_metric(variant, name, question->bca));
    }
    add_parts(summary, variant);
    for (guint i = 0; i < variant->series->len; i++) {
        const char *metric = g_array_index(variant->series, Series, i).metric;
        if (!json_at(summary, "series", metric, NULL))
            json_set(json_object_in(summary, "series"), metric, mean_series(variant, metric));
    }
    if (variant_step_name(variant))
        add_steps(summary, variant);
    if (variant_step_name(variant) && small)
        add_bca(summary, variant, json_first(question->metrics)->valuestring);
    json_set_copy(summary, "choices", variant->choices);
    for (const char *const *key = WORDS("point", "ran_on", "part_kind", "labels", "device",
                                        "dependencies", "interpreters", "revision");
         *key; key++)
        json_set_copy(summary, *key, json_get(variant->details, *key));
    return summary;
}

static void describe_metrics(cJSON *findings, const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) names = table_metrics(table);
    cJSON *all = json_object_in(findings, "metric_info");

    for (guint i = 0; i < names->len; i++) {
        cJSON *info = json_set_new(all, names->pdata[i], cJSON_CreateObject());
        json_set_text(info, "unit", metric_unit(question, names->pdata[i]));
        Direction better = metric_direction(question, names->pdata[i]);
        json_set(info, "higher_is_better",
                 better == DIRECTION_UNKNOWN ? cJSON_CreateNull()
                                             : cJSON_CreateBool(better == DIRECTION_HIGHER));
    }
    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        JSON_EACH (reading, variant->logged ? json_get(variant->details, "readings") : NULL) {
            if (json_get(all, reading->string))
                json_set_copy(json_get(all, reading->string), "reading", reading);
        }
    }
    json_set_copy(findings, "compared_metrics", question->metrics);
    json_set_text(findings, "interval", question->bca ? "bca" : "t");
    json_set_number(findings, "margin", question->margin * 100);
}

static void describe_recordings(cJSON *findings, const Table *table)
{
    cJSON *all = json_list_in(findings, "recordings");

    for (guint i = 0; i < table->recordings->len; i++) {
        const Recording *recording = table->recordings->pdata[i];
        cJSON *one = json_push_object(all);
        json_set_text(one, "experiment", recording->experiment);
        for (const char *const *key = WORDS("id", "started", "seed", "looks", "machine", "cpus",
                                            "memory_sampling", "git", "share", "imported");
             *key; key++)
            json_set_copy(one, *key, json_get(recording->header, *key));
        json_set_bool(one, "complete", recording->outcome != NULL);
        json_set_copy(one, "stopped_by", json_get(recording->outcome, "stopped_by"));
    }
}

typedef struct {
    double cost; /* first, for compare_numbers */
    cJSON *summary;
} Place;

/* Each variant's place from 1 by the first metric, best first. What is not whole comes last. */
static void add_ranks(cJSON **summaries, const Table *table, const Question *question)
{
    const char *metric = json_first(question->metrics)->valuestring;
    double sign = metric_sign(question, metric);
    const TableVariant *first = NULL;
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Place));

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        double cost = sign * trusted_mean(variant, metric, question);
        first = first || isnan(cost) ? first : variant;
        if (!isnan(cost) && !are_measured_alike(first, variant, metric, question))
            cost = NAN;

        Place place = {isnan(cost) ? INFINITY : cost, summaries[i]};
        g_array_append_val(places, place);
        if (isnan(cost))
            json_set_bool(summaries[i], "unranked", true);
    }
    g_array_sort(places, compare_numbers);
    for (guint i = 0; i < places->len; i++)
        json_set_number(g_array_index(places, Place, i).summary, "rank", i + 1);
}

static void add_variants(cJSON *findings, const Table *table, const Question *question)
{
    g_autofree cJSON **summaries = g_new0(cJSON *, table->variants->len);
    g_autoptr(GArray) places = sorted_places(table, question->order, false);
    cJSON *variants = json_list_in(findings, "variants");
    bool small = table_rows(table) <= MOST_ROWS_BOOTSTRAPPED;

    for (guint i = 0; i < places->len; i++) {
        guint index = g_array_index(places, RowPlace, i).variant;
        summaries[index] =
            json_push(variants, summarise_variant(table->variants->pdata[index], question, small));
    }
    add_ranks(summaries, table, question);
    if (question->order->len)
        json_set_copy(findings, "sort", json_get(question->options, "sort"));
}

cJSON *analyse(const Table *table, const Question *question)
{
    const Recording *first = table->recordings->pdata[0];
    cJSON *findings = cJSON_CreateObject();
    /* They come first, since a variant that breaks a bound on one gets no ratio. */
    g_autoptr(cJSON) trends = cJSON_CreateObject();

    json_set(findings, "experiment",
             first->experiment ? cJSON_CreateString(first->experiment) : cJSON_CreateNull());
    json_set(findings, "factors", table_factors(table));
    add_trends(trends, table, question);
    add_variants(findings, table, question);
    add_comparisons(findings, table, question, false);
    add_claims(findings, table, question);
    add_conclusions(findings, table);
    add_study(findings, table, question);
    json_set(findings, "warnings", find_warnings(table, question));
    JSON_EACH (warning, json_get(trends, "warnings"))
        json_push(json_get(findings, "warnings"), json_copy(warning));
    json_remove(trends, "warnings");
    json_merge(findings, trends);
    add_search(findings, table, question);
    describe_metrics(findings, table, question);
    describe_recordings(findings, table);
    return findings;
}

/* With nothing to compare, enough is known once every mean is within half the margin. */
static bool means_are_precise(const Table *table, const Question *question)
{
    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table->variants->pdata[i];
        g_autoptr(GArray) values =
            counted_values(variant, &variant->metrics, json_first(question->metrics)->valuestring);
        Interval mean = sample_summarise(sample_of(values), MEAN_CONFIDENCE).mean;
        if (mean.high - mean.low > question->margin * fabs(mean.value))
            return false;
    }
    return true;
}

bool analysis_is_settled(const Table *table, const Question *question)
{
    g_autoptr(cJSON) findings = cJSON_CreateObject();
    bool gated = json_first(question->gates);

    add_claims(findings, table, question);
    if (claim_with_outcome(findings, "undecided"))
        return false;
    add_comparisons(findings, table, question, !gated);
    JSON_EACH (comparison, json_get(findings, "comparisons")) {
        if (gated
                ? text_equal(json_text(comparison, "gate"), gate_name(GATE_UNDECIDED))
                : text_equal(json_text(comparison, "verdict"), verdict_name(VERDICT_INCONCLUSIVE)))
            return false;
    }
    return json_first(json_get(findings, "comparisons")) || means_are_precise(table, question);
}
