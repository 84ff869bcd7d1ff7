#include "analysis/findings/history.h"

#include "base/text.h"

const StructType history_point_type =
    STRUCT_TYPE(HistoryPoint, {FIELD(HistoryPoint, at)}, {FIELD(HistoryPoint, position)},
                {FIELD(HistoryPoint, date)}, {FIELD(HistoryPoint, value)},
                {FIELD(HistoryPoint, level)}, {FIELD(HistoryPoint, outlier), .omit = true});

const StructType history_series_type = STRUCT_TYPE(
    HistorySeries, {FIELD(HistorySeries, variant)}, {FIELD(HistorySeries, factors)},
    {FIELD(HistorySeries, metric)}, {FIELD(HistorySeries, unit)}, {FIELD(HistorySeries, reference)},
    {FIELD(HistorySeries, conditions)}, {FIELD(HistorySeries, noise)},
    {FIELD(HistorySeries, visible)}, {FIELD(HistorySeries, drift), .omit = true},
    {FIELD_LIST(HistorySeries, points, history_point_type)});

const StructType confirmation_type = STRUCT_TYPE(
    Confirmation, {FIELD(Confirmation, metric)}, {FIELD(Confirmation, variant)},
    {FIELD(Confirmation, found_before)}, {FIELD(Confirmation, found_after)},
    {FIELD(Confirmation, confirmed)}, {FIELD_ENUM(Confirmation, verdict, verdict_names)},
    {FIELD(Confirmation, before)}, {FIELD(Confirmation, after)}, {FIELD(Confirmation, subject)},
    {FIELD(Confirmation, first_recorded)}, {FIELD(Confirmation, commits), .omit = true},
    {FIELD(Confirmation, ratio.value), .key = "ratio"},
    {FIELD(Confirmation, ratio.low), .key = "low"},
    {FIELD(Confirmation, ratio.high), .key = "high"}, {FIELD(Confirmation, confidence)},
    {FIELD(Confirmation, whole_ratio), .omit = true}, {FIELD(Confirmation, reason)},
    {FIELD(Confirmation, experiment)}, {FIELD(Confirmation, build)});

const StructType history_step_type = STRUCT_TYPE(
    HistoryStep, {FIELD(HistoryStep, metric)}, {FIELD(HistoryStep, variant)},
    {FIELD(HistoryStep, before)}, {FIELD(HistoryStep, after)}, {FIELD(HistoryStep, subject)},
    {FIELD(HistoryStep, ratio.value), .key = "ratio"},
    {FIELD(HistoryStep, ratio.low), .key = "low"}, {FIELD(HistoryStep, ratio.high), .key = "high"},
    {FIELD_ENUM(HistoryStep, verdict, verdict_names)}, {FIELD(HistoryStep, confirmed)},
    {FIELD_ENUM(
        HistoryStep, cause,
        WORDS("", "same_commit", "uncommitted", "software", "settings", "machine", "reference"))},
    {FIELD_LIST(HistoryStep, differences, fact_difference_type)}, {FIELD(HistoryStep, earliest)},
    {FIELD(HistoryStep, latest)}, {FIELD(HistoryStep, series)}, {FIELD(HistoryStep, point)},
    {FIELD(HistoryStep, recorded_ratio), .omit = true},
    {FIELD_STRUCT(HistoryStep, confirmation, confirmation_type)}, {FIELD(HistoryStep, recording)},
    {FIELD(HistoryStep, factors)}, {FIELD(HistoryStep, commits), .key = "to_confirm"});

const StructType history_gap_type =
    STRUCT_TYPE(HistoryGap, {FIELD(HistoryGap, variant)}, {FIELD(HistoryGap, metric)},
                {FIELD(HistoryGap, recordings)}, {FIELD(HistoryGap, latest)});

const StructType history_type =
    STRUCT_TYPE(History, {FIELD(History, experiment)},
                {FIELD_ENUM(History, along, WORDS("commits", "dates", "steps"))},
                {FIELD(History, step_name)}, {FIELD(History, ordered_by_git), .omit = true},
                {FIELD(History, recordings)}, {FIELD(History, damaged), .omit = true},
                {FIELD(History, margin)}, {FIELD_LIST(History, steps, history_step_type)},
                {FIELD_LIST(History, changes, history_step_type)},
                {FIELD_LIST(History, suspects, history_step_type)},
                {FIELD_LIST(History, blind_spots, history_step_type)},
                {FIELD_LIST(History, gaps, history_gap_type)},
                {FIELD_LIST(History, series, history_series_type)});

double step_position(const History *history, const HistoryStep *step)
{
    const HistorySeries *series = history->series->pdata[step->series];
    return ((const HistoryPoint *)series->points->pdata[step->point])->position;
}

int series_find_commit(const HistorySeries *series, const char *commit)
{
    for (guint i = 0; commit && i < series->points->len; i++) {
        if (text_equal(cJSON_GetStringValue(((const HistoryPoint *)series->points->pdata[i])->at),
                       commit))
            return (int)i;
    }
    return -1;
}
