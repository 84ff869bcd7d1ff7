#include "analysis/findings/comparisons.h"

const char *const claim_outcome_names[] = {"held", "broken", "undecided", "untested", NULL};
const char *const conclusion_outcome_names[] = {"held",     "weakened",    "vanished", "reversed",
                                                "appeared", "unconfirmed", NULL};
static const char *const outputs_names[] = {"",      "none", "same",   "same_but_for_figures",
                                            "agree", "vary", "differ", NULL};

const StructType part_difference_type =
    STRUCT_TYPE(PartDifference, {FIELD(PartDifference, name)}, {FIELD(PartDifference, baseline)},
                {FIELD(PartDifference, candidate)}, {FIELD(PartDifference, difference)},
                {FIELD(PartDifference, fraction), .key = "share"});

const StructType fact_difference_type = STRUCT_TYPE(
    FactDifference, {FIELD(FactDifference, key)}, {FIELD(FactDifference, baseline), .null = true},
    {FIELD(FactDifference, candidate), .null = true});

const StructType duet_result_type =
    STRUCT_TYPE(DuetResult, {FIELD(DuetResult, duet_rounds)}, {FIELD(DuetResult, serial_rounds)},
                {FIELD(DuetResult, duet_ratio)}, {FIELD(DuetResult, serial_ratio)},
                {FIELD(DuetResult, serial_decided)}, {FIELD(DuetResult, unseen)});

const StructType comparison_type = STRUCT_TYPE(
    Comparison, {FIELD(Comparison, metric)}, {FIELD(Comparison, baseline)},
    {FIELD(Comparison, candidate)}, {FIELD(Comparison, factor)},
    {FIELD(Comparison, baseline_level)}, {FIELD(Comparison, candidate_level)},
    {FIELD(Comparison, within)}, {FIELD(Comparison, case_name), .key = "case"},
    {FIELD(Comparison, main), .omit = true}, {FIELD(Comparison, ratio.value), .key = "ratio"},
    {FIELD(Comparison, ratio.low), .key = "low"}, {FIELD(Comparison, ratio.high), .key = "high"},
    {FIELD(Comparison, confidence)}, {FIELD(Comparison, paired)},
    {FIELD(Comparison, mixed_nodes), .omit = true}, {FIELD(Comparison, n)},
    {FIELD_ENUM(Comparison, verdict, verdict_names), .initial = VERDICT_FAILED},
    {FIELD_ENUM(Comparison, gate, gate_names)}, {FIELD(Comparison, more_rounds), .omit = true},
    {FIELD(Comparison, could_miss_one_in), .omit = true},
    {FIELD(Comparison, runs_left_out), .omit = true}, {FIELD(Comparison, layouts), .omit = true},
    {FIELD(Comparison, layout_effect), .omit = true},
    {FIELD(Comparison, needs_more_layouts), .omit = true}, {FIELD(Comparison, only_these_binaries)},
    {FIELD_STRUCT(Comparison, duet, duet_result_type)}, {FIELD(Comparison, duet_command)},
    {FIELD_ENUM(Comparison, outputs, outputs_names)}, {FIELD(Comparison, reason)},
    {FIELD_LIST(Comparison, parts, part_difference_type)},
    {FIELD_STRUCT(Comparison, cause, time_cause_type)},
    {FIELD_LIST(Comparison, functions, function_difference_type)},
    {FIELD_STRUCT(Comparison, profile, profile_result_type)},
    {FIELD_LIST(Comparison, differences, fact_difference_type)}, {FIELD(Comparison, rerun)},
    {FIELD_EXTRA(Comparison, extra)});

const StructType suite_summary_type = STRUCT_TYPE(
    SuiteSummary, {FIELD(SuiteSummary, factor)}, {FIELD(SuiteSummary, baseline_level)},
    {FIELD(SuiteSummary, candidate_level)}, {FIELD(SuiteSummary, within)},
    {FIELD(SuiteSummary, cases)}, {FIELD(SuiteSummary, changed)}, {FIELD(SuiteSummary, added)},
    {FIELD(SuiteSummary, removed)}, {FIELD(SuiteSummary, ratio.value), .key = "geometric_mean"},
    {FIELD(SuiteSummary, ratio.low), .key = "low"},
    {FIELD(SuiteSummary, ratio.high), .key = "high"}, {FIELD(SuiteSummary, confidence)},
    {FIELD(SuiteSummary, in_mean)}, {FIELD(SuiteSummary, metric), .null = true});

const StructType gate_result_type =
    STRUCT_TYPE(GateResult, {FIELD(GateResult, percent)}, {FIELD(GateResult, metrics)},
                {FIELD(GateResult, comparisons)}, {FIELD_ENUM(GateResult, outcome, gate_names)},
                {FIELD(GateResult, reason)}, {FIELD(GateResult, command)});

static bool has_pair(const void *claim)
{
    return ((const ClaimResult *)claim)->candidate;
}

const StructType claim_result_type =
    STRUCT_TYPE(ClaimResult, {FIELD(ClaimResult, says)}, {FIELD(ClaimResult, min), .omit = true},
                {FIELD(ClaimResult, max), .omit = true}, {FIELD(ClaimResult, metric)},
                {FIELD(ClaimResult, baseline)}, {FIELD(ClaimResult, candidate)},
                {FIELD(ClaimResult, ratio.value), .key = "ratio", .when = has_pair},
                {FIELD(ClaimResult, ratio.low), .key = "low", .when = has_pair},
                {FIELD(ClaimResult, ratio.high), .key = "high", .when = has_pair},
                {FIELD(ClaimResult, confidence), .when = has_pair},
                {FIELD_ENUM(ClaimResult, outcome, claim_outcome_names), .initial = CLAIM_UNTESTED},
                {FIELD(ClaimResult, reason)});

const StructType original_type =
    STRUCT_TYPE(Original, {FIELD(Original, experiment)}, {FIELD(Original, recording)},
                {FIELD(Original, started)}, {FIELD(Original, metric)}, {FIELD(Original, means)},
                {FIELD(Original, facts)}, {FIELD_LIST(Original, comparisons, comparison_type)},
                {FIELD(Original, data_uid)}, {FIELD(Original, narrowed), .omit = true},
                {FIELD(Original, by_case), .omit = true});

const StructType replay_of_type =
    STRUCT_TYPE(ReplayOf, {FIELD(ReplayOf, experiment)}, {FIELD(ReplayOf, data_uid)},
                {FIELD(ReplayOf, recording)}, {FIELD(ReplayOf, started)}, {FIELD(ReplayOf, metric)},
                {FIELD(ReplayOf, means)}, {FIELD(ReplayOf, narrowed), .omit = true},
                {FIELD(ReplayOf, outputs_checked)}, {FIELD(ReplayOf, findings)});

const StructType replay_difference_type =
    STRUCT_TYPE(ReplayDifference, {FIELD(ReplayDifference, key)},
                {FIELD(ReplayDifference, original), .null = true},
                {FIELD(ReplayDifference, replayed), .null = true});

const StructType conclusion_type =
    STRUCT_TYPE(Conclusion, {FIELD_ENUM(Conclusion, outcome, conclusion_outcome_names)},
                {FIELD_STRUCT(Conclusion, original, comparison_type)},
                {FIELD_STRUCT(Conclusion, replayed, comparison_type)});
