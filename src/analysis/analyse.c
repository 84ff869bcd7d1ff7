#include "analysis/analyse.h"

#include <math.h>

#include "analysis/cases.h"
#include "analysis/claims.h"
#include "analysis/compare.h"
#include "analysis/conclusions.h"
#include "analysis/explain.h"
#include "analysis/rare_runs.h"
#include "analysis/restored.h"
#include "analysis/search.h"
#include "analysis/study.h"
#include "analysis/suite.h"
#include "analysis/suite_summary.h"
#include "analysis/summaries.h"
#include "analysis/trends.h"
#include "analysis/unused_environments.h"
#include "analysis/values.h"
#include "analysis/warnings.h"

static void describe_metrics(Findings *findings, const Table *table, const Question *question)
{
    g_autoptr(GPtrArray) names = table_metrics(table);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    findings->metric_info = g_ptr_array_new();
    LIST_EACH (const char, name, names) {
        MetricInfo *info = list_add(&findings->metric_info, metric_info_new());
        Direction better = metric_direction(question, name);
        info->name = g_strdup(name);
        info->unit = g_strdup(metric_unit(question, name));
        info->higher_is_better = better == DIRECTION_UNKNOWN  ? MAYBE_UNKNOWN
                                 : better == DIRECTION_HIGHER ? MAYBE_YES
                                                              : MAYBE_NO;
        g_hash_table_insert(by_name, info->name, info);
    }
    LIST_EACH (const TableVariant, variant, table->variants) {
        JSON_EACH (reading, variant->logged ? variant->description->readings : NULL) {
            MetricInfo *info =
                reading->string ? g_hash_table_lookup(by_name, reading->string) : NULL;
            if (info)
                info->reading = variant_reading(variant, info->name);
        }
    }
    findings->compared_metrics = list_copy(NULL, question->compared);
    findings->interval = question->plan->interval == METHOD_BCA ? INTERVAL_BCA : INTERVAL_T;
    findings->margin = question->margin * 100;
}

static RecordingSummary *summarise_recording(const Recording *recording)
{
    const RecordingHeader *header = recording->header;
    RecordingSummary *summary = g_new(RecordingSummary, 1);

    *summary = (RecordingSummary){
        .experiment = g_strdup(recording->experiment),
        .id = g_strdup(header->id),
        .started = g_strdup(header->started),
        .seed = header->seed == NO_NUMBER ? NAN : (double)header->seed,
        .looks = header->looks ? (double)header->looks : NAN,
        .machine = struct_copy(&machine_type, header->machine),
        .cpus = g_strdup(header->cpus),
        .memory_sampling = g_strdup(header->memory_sampling),
        .git = struct_copy(&git_state_type, header->git),
        .shard = struct_copy(&shard_info_type, header->shard),
        .imported = list_copy(&imported_file_type, header->imported),
        .complete = recording->outcome != NULL,
        .stopped_by = recording->outcome ? g_strdup(recording->outcome->stopped_by) : NULL,
    };
    return summary;
}

static void add_software(Findings *findings, const Table *table)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    const Software *last = NULL;

    LIST_EACH (const TableVariant, variant, table->variants) {
        const Usage *usage = variant->description->usage;
        if (usage && usage->software)
            g_ptr_array_extend(all, usage->software, NULL, NULL);
        if (usage && !findings->software_unseen)
            findings->software_unseen = g_strdup(usage->unseen);
    }
    g_ptr_array_sort(all, software_compare);
    LIST_EACH (const Software, software, all) {
        if (!last || software_compare(&last, &software) != 0)
            last = list_add(&findings->software, struct_copy(&software_type, software));
    }
}

Findings *analyse(const Table *table, const Question *question)
{
    Findings *findings = findings_new();

    findings->experiment = g_strdup(table_recording(table, 0)->experiment);
    findings->factors = suite_shown_factors(table);

    findings->warnings = g_ptr_array_new();
    add_warnings(findings, table, question);
    warn_of_unused_environments(findings, table);
    /* Trends come before the rest, since a variant that breaks a bound gets no ratio. */
    add_trends(findings, table, question);
    add_variants(findings, table, question);
    add_comparisons(findings, table, question, false);
    add_explanations(findings, table);
    add_suites(findings, table, question);
    add_claims(findings, table, question);
    add_conclusions(findings, table);
    add_restore(findings, table, question);
    add_study(findings, table, question);
    add_search(findings, table, question);
    describe_metrics(findings, table, question);
    add_software(findings, table);
    LIST_EACH (const Recording, recording, table->recordings)
        list_add(&findings->recordings, summarise_recording(recording));
    findings_drop_infinities(findings);
    return findings;
}

/* With nothing to compare, enough is known once every mean is within half the margin. */
static bool means_are_precise(const Table *table, const Question *question)
{
    LIST_EACH (const TableVariant, variant, table->variants) {
        g_autoptr(GArray) values =
            counted_values(variant, &variant->metrics,
                           question->by_main_metrics ? main_metric_of(variant) : question->metric);
        Interval mean = sample_summarise(sample_of(values), MEAN_CONFIDENCE).mean;
        if (mean.high - mean.low > question->margin * fabs(mean.value))
            return false;
    }
    return true;
}

static bool is_settled(const Table *table, const Question *question)
{
    g_autoptr(Findings) findings = findings_new();
    bool gated = list_length(question->plan->gate);

    add_claims(findings, table, question);
    if (findings_claim(findings, CLAIM_UNDECIDED))
        return false;
    add_comparisons(findings, table, question, !gated);
    LIST_EACH (const Comparison, comparison, findings->comparisons)
        if (gated ? comparison->gate == GATE_UNDECIDED
                  : comparison->verdict == VERDICT_INCONCLUSIVE)
            return false;
    if (awaits_rare_runs(findings, gated,
                         table_recording(table, table->recordings->len - 1)->rounds))
        return false;
    if (question->plan->probe)
        add_explanations(findings, table);
    LIST_EACH (const Comparison, comparison, findings->comparisons)
        if (awaits_explanation(comparison))
            return false;
    return findings->comparisons->len || means_are_precise(table, question);
}

bool analysis_is_settled(const Table *table, const Question *question)
{
    g_autoptr(Table) cases = table_of_cases(table, NULL);
    g_autoptr(Question) of_cases = cases ? question_like(question, cases) : NULL;

    return of_cases ? is_settled(cases, of_cases) : is_settled(table, question);
}
