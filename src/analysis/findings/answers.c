#include "analysis/findings/answers.h"

#include "base/text.h"

const char *const slope_sign_names[] = {"none shown", "rises", "falls", NULL};
static const char *const search_outcome_names[] = {
    "unfinished", "bad_baseline", "no_candidate", "gain", "no_gain", "inconclusive", NULL};

static const StructType interval_type = STRUCT_TYPE(
    Interval, {FIELD(Interval, value)}, {FIELD(Interval, low)}, {FIELD(Interval, high)});

static const StructType trend_scope_type = STRUCT_TYPE(
    TrendScope, {FIELD(TrendScope, metric)}, {FIELD(TrendScope, factor)},
    {FIELD(TrendScope, within)}, {FIELD(TrendScope, confidence)}, {FIELD(TrendScope, paired)});

const StructType line_fit_type = STRUCT_TYPE(
    LineFit, {FIELD_INLINE(LineFit, scope, trend_scope_type)}, {FIELD(LineFit, levels)},
    {FIELD_NESTED(LineFit, slope, interval_type)},
    {FIELD_NESTED(LineFit, intercept, interval_type)}, {FIELD(LineFit, r_squared)},
    {FIELD_ENUM(LineFit, trend, slope_sign_names)}, {FIELD(LineFit, as_expected), .omit = true});

const StructType local_exponent_type =
    STRUCT_TYPE(LocalExponent, {FIELD_INLINE(LocalExponent, scope, trend_scope_type)},
                {FIELD(LocalExponent, from)}, {FIELD(LocalExponent, to)},
                {FIELD_NESTED(LocalExponent, exponent, interval_type)},
                {FIELD(LocalExponent, as_expected), .omit = true});

const StructType power_law_point_type =
    STRUCT_TYPE(PowerLawPoint, {FIELD(PowerLawPoint, variant)}, {FIELD(PowerLawPoint, size)},
                {FIELD(PowerLawPoint, fitted)});

const StructType power_law_type = STRUCT_TYPE(
    PowerLaw, {FIELD(PowerLaw, metric)}, {FIELD(PowerLaw, factor)}, {FIELD(PowerLaw, within)},
    {FIELD(PowerLaw, groups)}, {FIELD(PowerLaw, exponent.value), .key = "exponent"},
    {FIELD(PowerLaw, exponent.low), .key = "low"}, {FIELD(PowerLaw, exponent.high), .key = "high"},
    {FIELD(PowerLaw, first_exponent)}, {FIELD(PowerLaw, last_exponent)}, {FIELD(PowerLaw, misses)},
    {FIELD_LIST(PowerLaw, points, power_law_point_type)});

const StructType stage_summary_type =
    STRUCT_TYPE(StageSummary, {FIELD(StageSummary, kind)}, {FIELD(StageSummary, recording)},
                {FIELD(StageSummary, complete)});

const StructType search_sample_type =
    STRUCT_TYPE(SearchSample, {FIELD(SearchSample, name)}, {FIELD(SearchSample, flags)},
                {FIELD(SearchSample, value)}, {FIELD(SearchSample, discarded)},
                {FIELD(SearchSample, reason)}, {FIELD(SearchSample, rank), .omit = true});

const StructType search_summary_type = STRUCT_TYPE(
    SearchSummary, {FIELD_ENUM(SearchSummary, kind, WORDS("flags", "sweep"))},
    {FIELD(SearchSummary, plan)}, {FIELD(SearchSummary, metric)}, {FIELD(SearchSummary, unit)},
    {FIELD(SearchSummary, dimensions)}, {FIELD_LIST(SearchSummary, stages, stage_summary_type)},
    {FIELD(SearchSummary, sampling_stopped_by)}, {FIELD(SearchSummary, refused)},
    {FIELD(SearchSummary, winner)}, {FIELD(SearchSummary, flags)},
    {FIELD_LIST(SearchSummary, samples, search_sample_type)}, {FIELD(SearchSummary, discarded)},
    {FIELD(SearchSummary, measured)}, {FIELD(SearchSummary, resolution)},
    {FIELD_LIST(SearchSummary, confirmations, comparison_type)},
    {FIELD_ENUM(SearchSummary, outcome, search_outcome_names)}, {FIELD(SearchSummary, reason)});

const StructType pareto_point_type = STRUCT_TYPE(
    ParetoPoint, {FIELD(ParetoPoint, name)}, {FIELD(ParetoPoint, value)},
    {FIELD(ParetoPoint, against)}, {FIELD(ParetoPoint, on_front)}, {FIELD(ParetoPoint, baseline)});

const StructType pareto_type =
    STRUCT_TYPE(Pareto, {FIELD_LIST(Pareto, points, pareto_point_type)}, {FIELD(Pareto, metric)},
                {FIELD(Pareto, unit)}, {FIELD(Pareto, against)}, {FIELD(Pareto, against_unit)});

const StructType side_by_side_row_type =
    STRUCT_TYPE(SideBySideRow, {FIELD(SideBySideRow, variant)}, {FIELD(SideBySideRow, factors)},
                {FIELD(SideBySideRow, baseline)}, {FIELD(SideBySideRow, means)},
                {FIELD(SideBySideRow, percent)});

const StructType side_by_side_type =
    STRUCT_TYPE(SideBySide, {FIELD(SideBySide, units)}, {FIELD(SideBySide, factor)},
                {FIELD_LIST(SideBySide, rows, side_by_side_row_type)});

const StructType study_answer_type = STRUCT_TYPE(
    StudyAnswer, {FIELD(StudyAnswer, question)}, {FIELD(StudyAnswer, answer)},
    {FIELD(StudyAnswer, best), .omit = true}, {FIELD(StudyAnswer, factor), .omit = true},
    {FIELD(StudyAnswer, metric), .omit = true}, {FIELD(StudyAnswer, when), .omit = true},
    {FIELD(StudyAnswer, beaten), .omit = true}, {FIELD(StudyAnswer, tied), .omit = true});
