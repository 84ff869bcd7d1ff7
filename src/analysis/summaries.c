#include "analysis/summaries.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/series.h"
#include "analysis/values.h"
#include "analysis/variation.h"
#include "base/text.h"
#include "stats/blocks.h"
#include "stats/bootstrap.h"

/* Up to here, a bootstrap that nobody asked for takes no time to speak of. */
#define MOST_ROWS_BOOTSTRAPPED 2000

static MetricSummary *summarise_metric(const TableVariant *variant, const char *name,
                                       const Question *question, bool small)
{
    bool bca = question->plan->interval == METHOD_BCA;
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, name);
    Summary all = sample_summarise(sample_of(values), MEAN_CONFIDENCE);
    g_autoptr(GArray) layouts = counted_layouts(variant, name);
    MetricSummary *metric = g_new(MetricSummary, 1);

    *metric = (MetricSummary){
        .name = g_strdup(name),
        .n = (int)values->len,
        .mean = layouts ? mean_over_layouts(sample_of(values), layouts_of(layouts), MEAN_CONFIDENCE)
                : bca   ? bca_mean(sample_of(values), MEAN_CONFIDENCE)
                        : allow_for_steps(all.mean, variant, name, MEAN_CONFIDENCE),
        .sd = all.sd,
        .min = all.min,
        .median = all.median,
        .max = all.max};
    /* Epoch times are skewed, and are usually published with this interval. */
    if (variant_step_name(variant) && small && text_equal(name, question->metric)) {
        metric->bca = g_new(Interval, 1);
        *metric->bca = bca_mean(sample_of(values), MEAN_CONFIDENCE);
    }
    return metric;
}

static int slowest_first(const void *left, const void *right)
{
    double a = (*(PartSummary *const *)left)->mean, b = (*(PartSummary *const *)right)->mean;
    return (a < b) - (a > b);
}

static void add_parts(VariantSummary *summary, const TableVariant *variant)
{
    double total = 0;

    LIST_EACH (const char, name, variant->parts.names) {
        g_autoptr(GArray) values = counted_values(variant, &variant->parts, name);
        if (!values->len)
            continue;

        PartSummary *part = list_add(&summary->parts, part_summary_new());
        part->name = g_strdup(name);
        total += part->mean = sample_mean(sample_of(values));
    }
    if (summary->parts)
        g_ptr_array_sort(summary->parts, slowest_first);
    LIST_EACH (PartSummary, part, summary->parts)
        part->fraction = part->mean / total;
}

static void count_runs(RunCounts *runs, const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        if (row->warmup && row->status == ROW_OK)
            runs->warmup++;
        else
            runs->by_status[row->status]++;
    }
}

static void describe(VariantSummary *summary, const TableVariant *variant)
{
    const VariantDescription *description = variant->description;

    summary->name = g_strdup(variant->name);
    summary->factors = json_copy(variant->factors);
    summary->choices = json_copy(variant->choices);
    summary->point = g_strdup(description->point);
    summary->ran_on = g_strdup(description->ran_on);
    summary->part_kind = g_strdup(description->part_kind);
    summary->labels = json_copy(description->labels);
    summary->device = struct_copy(&device_type, description->device);
    summary->dependencies = list_copy(&recorded_dependency_type, description->dependencies);
    summary->interpreters = list_copy(&interpreter_type, description->interpreters);
    if (description->usage) {
        summary->software = list_copy(&software_type, description->usage->software);
        summary->software_unseen = g_strdup(description->usage->unseen);
    }
    summary->revision = struct_copy(&git_state_type, description->revision);
}

static VariantSummary *summarise_variant(const TableVariant *variant, const Question *question,
                                         bool small)
{
    VariantSummary *summary = variant_summary_new();
    const char *reason = NULL;

    describe(summary, variant);
    summary->status = variant_status(variant, &reason);
    summary->reason = g_strdup(reason);
    summary->invalid = g_strdup(g_hash_table_lookup(question->suspects, variant));
    count_runs(&summary->runs, variant);
    summary->metrics = g_ptr_array_sized_new(variant->metrics.names->len);
    LIST_EACH (const char, name, variant->metrics.names)
        list_add(&summary->metrics, summarise_metric(variant, name, question, small));
    LIST_EACH (const char, metric, question->case_factors ? question->compared : NULL)
        if (metric_applies(question, variant, metric))
            list_add(&summary->judged_by, g_strdup(metric));
    add_parts(summary, variant);
    add_series(summary, variant);
    return summary;
}

typedef struct {
    double cost; /* first, for compare_numbers */
    VariantSummary *summary;
} Place;

/* Each variant's place from 1 by the first metric, best first. What is not whole comes last. */
static void add_ranks(const GPtrArray *summaries, const Table *table, const Question *question)
{
    const char *metric = question->metric;
    double sign = metric_sign(question, metric);
    const TableVariant *first = NULL;
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Place));

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        double cost = sign * trusted_mean(variant, metric, question);
        first = first || isnan(cost) ? first : variant;
        if (!isnan(cost) && !are_measured_alike(first, variant, metric, question))
            cost = NAN;

        Place place = {isnan(cost) ? INFINITY : cost, summaries->pdata[i]};
        g_array_append_val(places, place);
        place.summary->unranked = isnan(cost);
    }
    g_array_sort(places, compare_numbers);
    for (guint i = 0; i < places->len; i++)
        g_array_index(places, Place, i).summary->rank = (int)i + 1;
}

void add_variants(Findings *findings, const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_sized_new(table->variants->len);
    g_autoptr(GArray) places = sorted_places(table, question->order, false);
    bool small = table_rows(table) <= MOST_ROWS_BOOTSTRAPPED;

    LIST_EACH (const TableVariant, variant, table->variants)
        g_ptr_array_add(summaries, summarise_variant(variant, question, small));
    add_ranks(summaries, table, question);
    findings->variants = g_ptr_array_sized_new(places->len);
    for (guint i = 0; i < places->len; i++)
        list_add(&findings->variants, summaries->pdata[g_array_index(places, RowPlace, i).variant]);
    if (question->order->len)
        findings->sort = json_copy(question->selection->sort);
}
