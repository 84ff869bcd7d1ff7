#include "analysis/findings/findings.h"

#include "base/text.h"

const StructType warning_type = STRUCT_TYPE(Warning, {FIELD(Warning, kind)}, {FIELD(Warning, text)},
                                            {FIELD(Warning, remedy)}, {FIELD(Warning, variants)});

const StructType metric_info_type =
    STRUCT_TYPE(MetricInfo, {FIELD(MetricInfo, name)}, {FIELD(MetricInfo, unit)},
                {FIELD(MetricInfo, higher_is_better)},
                {FIELD_ENUM(MetricInfo, reading, WORDS("", "at_end", "per_step", "clock"))});

static const StructType recording_summary_type = STRUCT_TYPE(
    RecordingSummary, {FIELD(RecordingSummary, experiment)}, {FIELD(RecordingSummary, id)},
    {FIELD(RecordingSummary, started)}, {FIELD(RecordingSummary, seed), .omit = true},
    {FIELD(RecordingSummary, looks), .omit = true},
    {FIELD_STRUCT(RecordingSummary, machine, machine_type)}, {FIELD(RecordingSummary, cpus)},
    {FIELD(RecordingSummary, memory_sampling)},
    {FIELD_STRUCT(RecordingSummary, git, git_state_type)},
    {FIELD_STRUCT(RecordingSummary, shard, shard_info_type), .key = "share"},
    {FIELD_LIST(RecordingSummary, imported, imported_file_type)},
    {FIELD(RecordingSummary, complete)}, {FIELD(RecordingSummary, stopped_by)});

const StructType findings_type = STRUCT_TYPE(
    Findings, {FIELD(Findings, experiment), .null = true}, {FIELD(Findings, factors)},
    {FIELD_LIST(Findings, variants, variant_summary_type)}, {FIELD(Findings, sort)},
    {FIELD_LIST(Findings, comparisons, comparison_type)}, {FIELD(Findings, missing)},
    {FIELD(Findings, case_factors)}, {FIELD_LIST(Findings, suites, suite_summary_type)},
    {FIELD_STRUCT(Findings, gate, gate_result_type)},
    {FIELD_LIST(Findings, claims, claim_result_type)},
    {FIELD_STRUCT(Findings, replay_of, replay_of_type)},
    {FIELD_STRUCT(Findings, restore, restore_result_type)},
    {FIELD_LIST(Findings, differences, replay_difference_type)},
    {FIELD_LIST(Findings, conclusions, conclusion_type)}, {FIELD(Findings, description)},
    {FIELD_STRUCT(Findings, side_by_side, side_by_side_type)},
    {FIELD_LIST(Findings, answers, study_answer_type)},
    {FIELD_LIST(Findings, warnings, warning_type)}, {FIELD_LIST(Findings, fits, line_fit_type)},
    {FIELD_LIST(Findings, exponents, local_exponent_type)},
    {FIELD_STRUCT(Findings, search, search_summary_type)},
    {FIELD_STRUCT(Findings, pareto, pareto_type)},
    {FIELD_MAP(Findings, metric_info, metric_info_type)}, {FIELD(Findings, compared_metrics)},
    {FIELD_ENUM(Findings, interval, WORDS("", "t", "bca"))},
    {FIELD(Findings, margin), .omit = true},
    {FIELD_LIST(Findings, recordings, recording_summary_type)},
    {FIELD_LIST(Findings, software, software_type)}, {FIELD(Findings, software_unseen)},
    {FIELD(Findings, naming_factors)}, {FIELD_LIST(Findings, scaling, power_law_type)},
    {FIELD_STRUCT(Findings, headline, headline_type)},
    {FIELD_LIST(Findings, breakdowns, breakdown_type)},
    {FIELD_LIST(Findings, plans, recorded_plan_type)},
    {FIELD_LIST(Findings, timelines, run_timeline_type)},
    {FIELD_STRUCT(Findings, flame_graph, flame_graph_type)},
    {FIELD_STRUCT(Findings, history, history_type)}, {FIELD(Findings, history_leads), .omit = true},
    {FIELD(Findings, selection)}, {FIELD(Findings, detached), .omit = true});

const char *findings_metric(const Findings *findings)
{
    return findings->compared_metrics->pdata[0];
}

const char *findings_unit(const Findings *findings, const char *metric)
{
    const MetricInfo *info = list_find(findings->metric_info, metric);
    return info ? info->unit : "";
}

Direction findings_direction(const Findings *findings, const char *metric)
{
    const MetricInfo *info = list_find(findings->metric_info, metric);

    return !info || !info->higher_is_better      ? DIRECTION_UNKNOWN
           : info->higher_is_better == MAYBE_YES ? DIRECTION_HIGHER
                                                 : DIRECTION_LOWER;
}

GHashTable *findings_variants_by_name(const Findings *findings)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (VariantSummary, variant, findings->variants)
        g_hash_table_insert(by_name, variant->name, variant);
    return by_name;
}

const ClaimResult *findings_claim(const Findings *findings, ClaimOutcome outcome)
{
    LIST_EACH (const ClaimResult, claim, findings->claims)
        if (claim->outcome == outcome)
            return claim;
    return NULL;
}

const Conclusion *findings_overturned(const Findings *findings)
{
    LIST_EACH (const Conclusion, conclusion, findings->conclusions)
        if (conclusion->outcome == CONCLUSION_REVERSED ||
            conclusion->outcome == CONCLUSION_VANISHED)
            return conclusion;
    return NULL;
}

const StudyAnswer *findings_leading_answer(const Findings *findings)
{
    LIST_EACH (const StudyAnswer, answer, findings->answers)
        if (answer->best && text_equal(answer->metric, findings_metric(findings)))
            return answer;
    return NULL;
}

Warning *findings_warn(Findings *findings, const char *kind, char *text, const char *remedy)
{
    Warning *warning = list_add(&findings->warnings, warning_new());

    *warning = (Warning){.kind = g_strdup(kind), .text = text, .remedy = g_strdup(remedy)};
    return warning;
}

static void drop_infinities(const StructType *type, char *object)
{
    for (const Field *field = type->fields; object && field->member; field++) {
        void *member = object + field->offset;
        if (field->kind == KIND_NUMBER && isinf(*(double *)member))
            *(double *)member = NAN;
        else if (field->kind == KIND_LIST || field->kind == KIND_MAP)
            LIST_EACH (char, item, *(GPtrArray **)member)
                drop_infinities(field->type, item);
        else if (field->kind != KIND_ENUM && field->type)
            drop_infinities(field->type, field->kind == KIND_STRUCT ? *(char **)member : member);
    }
}

void findings_drop_infinities(Findings *findings)
{
    drop_infinities(&findings_type, (char *)findings);
}
