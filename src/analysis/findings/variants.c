#include "analysis/findings/variants.h"

#include "base/text.h"

static const StructType bounds_type =
    STRUCT_TYPE(Interval, {FIELD(Interval, low)}, {FIELD(Interval, high)});

const StructType metric_summary_type =
    STRUCT_TYPE(MetricSummary, {FIELD(MetricSummary, name)}, {FIELD(MetricSummary, n)},
                {FIELD(MetricSummary, mean.value), .key = "mean"}, {FIELD(MetricSummary, sd)},
                {FIELD(MetricSummary, min)}, {FIELD(MetricSummary, median)},
                {FIELD(MetricSummary, max)}, {FIELD(MetricSummary, mean.low), .key = "low"},
                {FIELD(MetricSummary, mean.high), .key = "high"},
                {FIELD_STRUCT(MetricSummary, bca, bounds_type)});

const StructType part_summary_type =
    STRUCT_TYPE(PartSummary, {FIELD(PartSummary, name)}, {FIELD(PartSummary, mean)},
                {FIELD(PartSummary, fraction), .key = "share"});

static const StructType mean_series_type =
    STRUCT_TYPE(MeanSeries, {FIELD(MeanSeries, metric)}, {FIELD(MeanSeries, means)});

const StructType step_axis_type =
    STRUCT_TYPE(StepAxis, {FIELD(StepAxis, name)}, {FIELD(StepAxis, total)},
                {FIELD(StepAxis, count)}, {FIELD(StepAxis, values)});

static const StructType run_counts_type =
    STRUCT_TYPE(RunCounts, {FIELD(RunCounts, by_status[ROW_OK]), .key = "ok"},
                {FIELD(RunCounts, by_status[ROW_UNAVAILABLE]), .key = "unavailable"},
                {FIELD(RunCounts, by_status[ROW_FAILED]), .key = "failed"},
                {FIELD(RunCounts, by_status[ROW_TIMEOUT]), .key = "timeout"},
                {FIELD(RunCounts, by_status[ROW_WRONG_OUTPUT]), .key = "wrong_output"},
                {FIELD(RunCounts, warmup)});

const StructType variant_summary_type = STRUCT_TYPE(
    VariantSummary, {FIELD(VariantSummary, name)}, {FIELD(VariantSummary, factors)},
    {FIELD_ENUM(VariantSummary, status,
                WORDS("ok", "unavailable", "failed", "timeout", "wrong_output"))},
    {FIELD(VariantSummary, reason)}, {FIELD_NESTED(VariantSummary, runs, run_counts_type)},
    {FIELD_MAP(VariantSummary, metrics, metric_summary_type)},
    {FIELD_LIST(VariantSummary, parts, part_summary_type)},
    {FIELD_STRUCT(VariantSummary, steps, step_axis_type)},
    {FIELD_MAP(VariantSummary, series, mean_series_type), .bare = true},
    {FIELD(VariantSummary, choices)}, {FIELD(VariantSummary, judged_by)},
    {FIELD(VariantSummary, point)}, {FIELD(VariantSummary, ran_on)},
    {FIELD(VariantSummary, part_kind)}, {FIELD(VariantSummary, labels)},
    {FIELD_STRUCT(VariantSummary, device, device_type)},
    {FIELD_MAP(VariantSummary, dependencies, recorded_dependency_type)},
    {FIELD_MAP(VariantSummary, interpreters, interpreter_type)},
    {FIELD_LIST(VariantSummary, software, software_type)}, {FIELD(VariantSummary, software_unseen)},
    {FIELD_STRUCT(VariantSummary, revision, git_state_type)},
    {FIELD(VariantSummary, invalid), .omit = true}, {FIELD(VariantSummary, unranked), .omit = true},
    {FIELD(VariantSummary, rank)}, {FIELD(VariantSummary, samples)},
    {FIELD(VariantSummary, featured), .omit = true}, {FIELD(VariantSummary, curves)},
    {FIELD(VariantSummary, percentiles)}, {FIELD(VariantSummary, curves_averaged), .omit = true});

const MetricSummary *summary_metric(const VariantSummary *variant, const char *metric)
{
    return variant ? list_find(variant->metrics, metric) : NULL;
}

double summary_mean(const VariantSummary *variant, const char *metric)
{
    const MetricSummary *summary = summary_metric(variant, metric);
    return summary ? summary->mean.value : NAN;
}
