#include "analysis/compare.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/layouts.h"
#include "analysis/operators.h"
#include "analysis/pairs.h"
#include "analysis/rare_runs.h"
#include "analysis/rerun.h"
#include "analysis/suite.h"
#include "analysis/values.h"
#include "analysis/variation.h"
#include "base/json_print.h"
#include "base/text.h"
#include "record/traces.h"
#include "stats/bootstrap.h"
#include "table/facts.h"
#include "table/shards.h"

#define PARTS_LISTED 5
#define MOSTLY_ONE_WAY 0.8

static bool ran_together(const TableVariant *a, const TableVariant *b)
{
    return a->recording == b->recording && variant_has_rounds(a) && variant_has_rounds(b);
}

static bool is_all_zero(const GArray *values)
{
    return values->len > 1 && sample_mean(sample_of(values)) == 0 &&
           sample_variance(sample_of(values)) == 0;
}

static bool rose_from_zero(const Samples *samples)
{
    for (guint i = 0; i < samples->candidate->len; i++)
        if (!(g_array_index(samples->candidate, double, i) > 0))
            return false;
    return samples->candidate->len > 1 && is_all_zero(samples->baseline);
}

static Interval ratio_of(const TableVariant *a, const TableVariant *b, const Samples *samples,
                         const char *metric, const Question *question, double confidence,
                         char **reason, DuetResult **duet)
{
    if ((*reason = why_incomparable(a, b, metric, question)))
        return (Interval){NAN, NAN, NAN};
    if (is_all_zero(samples->baseline) && is_all_zero(samples->candidate))
        return (Interval){1, 1, 1};
    if (is_all_zero(samples->candidate) && samples->baseline->len > 1 &&
        sample_mean(sample_of(samples->baseline)) > 0)
        return ratio_of_zero(sample_of(samples->baseline), confidence);

    Interval ratio =
        samples->paired
            ? paired_ratio(a, b, samples, metric, question, confidence, duet)
            : (question->plan->interval == METHOD_BCA ? bca_ratio : ratio_of_means)(
                  sample_of(samples->baseline), sample_of(samples->candidate), false, confidence);
    if (isnan(ratio.value))
        *reason = g_strdup(samples->baseline->len && samples->candidate->len
                               ? "it needs a baseline above zero, and no mean below zero"
                               : "one reading of a running total gives no time per step");
    else if (MIN(samples->baseline->len, samples->candidate->len) < 2)
        *reason = g_strdup("one run gives no interval");
    else if (isnan(ratio.low) && samples->duets && ratio.value > 0)
        *reason =
            g_strdup("the one serial round, which gives no interval, disagrees with the duets");
    else if (isnan(ratio.low))
        *reason = g_strdup("an interval needs both means above zero");
    return samples->paired ? ratio
                           : allow_for_being_apart(ratio, a, b, metric, question, confidence);
}

Interval variants_ratio(const TableVariant *baseline, const TableVariant *candidate,
                        const char *metric, const Question *question, double confidence,
                        char **reason)
{
    g_auto(Samples) samples = take_samples(baseline, candidate, metric);
    return ratio_of(baseline, candidate, &samples, metric, question, confidence, reason, NULL);
}

static double mean_part(const TableVariant *variant, const char *name)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->parts, name);
    return values->len ? sample_mean(sample_of(values)) : 0;
}

static double add_part_difference(GPtrArray *parts, const TableVariant *a, const TableVariant *b,
                                  const char *name)
{
    PartDifference *part = list_add(&parts, part_difference_new());

    part->name = g_strdup(name);
    part->baseline = mean_part(a, name);
    part->candidate = mean_part(b, name);
    return part->difference = part->candidate - part->baseline;
}

static GPtrArray *differences_by_part(const TableVariant *a, const TableVariant *b)
{
    double total = 0, moved = 0;

    if (!a->parts.names->len || !b->parts.names->len)
        return NULL;

    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_difference_free);
    LIST_EACH (const char, name, a->parts.names)
        total += add_part_difference(parts, a, b, name);
    LIST_EACH (const char, name, b->parts.names)
        if (!columns_find(&a->parts, name))
            total += add_part_difference(parts, a, b, name);
    g_ptr_array_sort(parts, largest_part_first);
    LIST_EACH (const PartDifference, part, parts)
        moved += fabs(part->difference);

    /* Where gains and losses offset each other, a fraction of what is left would be over 1. */
    const PartDifference *largest = parts->pdata[0];
    if (fabs(total) < MOSTLY_ONE_WAY * moved || fabs(largest->difference) > fabs(total) * 1.005)
        total = NAN;
    g_ptr_array_set_size(parts, (int)MIN(parts->len, PARTS_LISTED));
    LIST_EACH (PartDifference, part, parts)
        part->fraction = part->difference / total;
    return parts;
}

static void add_difference(GPtrArray *differences, const char *key, const cJSON *then,
                           const cJSON *now)
{
    const cJSON *before = json_get(then, key), *after = json_get(now, key);

    if (!fact_differs(key, then, now) || (fact_is_optional(key) && !(before && after)))
        return;

    FactDifference *difference = list_add(&differences, fact_difference_new());
    *difference = (FactDifference){g_strdup(key), json_copy(before), json_copy(after)};
}

/* Variants from different recordings may differ in more than their names say. */
static GPtrArray *find_differences(const TableVariant *baseline, const TableVariant *candidate)
{
    bool guessed = !baseline->description->usage && !candidate->description->usage;
    g_autoptr(cJSON) before = variant_facts(baseline, guessed),
                     after = variant_facts(candidate, guessed);
    GPtrArray *differences = g_ptr_array_new();

    /* An imported variant's levels are among its choices, and are no surprise. */
    JSON_EACH (factor, recording_is_imported(baseline->recording) ? baseline->factors : NULL) {
        json_remove(before, factor->string);
        json_remove(after, factor->string);
    }
    JSON_EACH (fact, before)
        add_difference(differences, fact->string, before, after);
    JSON_EACH (fact, after) {
        if (!json_get(before, fact->string))
            add_difference(differences, fact->string, before, after);
    }
    return differences;
}

typedef struct {
    const Table *table;
    const Question *question;
    const char *metric, *factor;
    bool primary, by_parts;
    Direction better;
    Findings *findings;
    int family;         /* in a suite, how many comparisons share the error rate */
    GHashTable *listed; /* the variants that are known to miss a counterpart */
    GPtrArray *label_factors;
} Pass;

static void judge(const Pass *pass, Comparison *comparison)
{
    Interval ratio = comparison->ratio;
    size_t n = (size_t)comparison->n;
    double margin = pass->question->margin,
           threshold = metric_gate(pass->question, pass->metric) / 100;
    bool failed = isnan(ratio.value), higher = pass->better == DIRECTION_HIGHER,
         directed = pass->better != DIRECTION_UNKNOWN;

    comparison->verdict = failed ? VERDICT_FAILED : verdict_of(ratio, margin, pass->better);
    comparison->gate = isnan(threshold) ? GATE_NONE
                       : failed         ? GATE_FAILED
                       : directed       ? gate_of(ratio, threshold, higher)
                                        : GATE_UNDECIDED;
    if (comparison->gate == GATE_UNDECIDED && directed)
        comparison->more_rounds = rounds_to_settle(ratio, n, comparison->confidence,
                                                   higher ? 1 - threshold : 1 + threshold, 0);
    else if (comparison->verdict == VERDICT_INCONCLUSIVE)
        comparison->more_rounds = rounds_to_settle(ratio, n, comparison->confidence, 1, margin);
}

static Outputs outputs_of(const TableVariant *a, const TableVariant *b)
{
    const char *first = a->description->output, *second = b->description->output;
    const cJSON *agreed = a->recording == b->recording && a->recording->outcome
                              ? a->recording->outcome->outputs_agree
                              : NULL;

    if (!first || !second)
        return OUTPUTS_UNKNOWN;
    if (text_equal(first, second) && !text_equal(first, OUTPUT_VARIES))
        return text_equal(first, OUTPUT_NONE)      ? OUTPUTS_NONE
               : text_after(first, OUTPUT_IN_PART) ? OUTPUTS_SAME_BUT_FOR_FIGURES
                                                   : OUTPUTS_SAME;
    /* Each is listed with the baseline that it was checked against. */
    if (text_equal(json_text(agreed, b->name), a->name) ||
        text_equal(json_text(agreed, a->name), b->name) ||
        (json_text(agreed, a->name) &&
         text_equal(json_text(agreed, a->name), json_text(agreed, b->name))))
        return OUTPUTS_AGREE;
    /* Under a tolerance, other bytes are no other result. These two were not set side by side. */
    if (agreed && json_get(a->recording->header->plan, "tolerance"))
        return OUTPUTS_UNKNOWN;
    return text_equal(first, OUTPUT_VARIES) || text_equal(second, OUTPUT_VARIES) ? OUTPUTS_VARY
                                                                                 : OUTPUTS_DIFFER;
}

static int candidates_in(const Group *group, const Question *question)
{
    return MAX((int)group->members->len - 1, question->fewest_candidates);
}

/* Such a case is no part of the suite on this machine. */
static bool is_always_skipped(const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++)
        if (variant_row(variant, i)->status != ROW_UNAVAILABLE)
            return false;
    return !variant->description->unavailable;
}

/* As a rate is where both sides do the same work, so that the parts of the time explain it too. */
static bool is_inverse_of_time(const Comparison *comparison, const TableVariant *a,
                               const TableVariant *b, const Question *question)
{
    if (!a->parts.names->len || traced_parts_of(a) ||
        !g_str_has_suffix(metric_unit(question, comparison->metric), "/s"))
        return false;

    double time = variant_mean(b, "execution_time") / variant_mean(a, "execution_time");
    return fabs(log(time * comparison->ratio.value)) < fabs(log(comparison->ratio.value)) / 5;
}

static void compare_pair(Pass *pass, const Group *group, const TableVariant *a,
                         const TableVariant *b)
{
    const Question *question = pass->question;
    g_auto(Samples) samples = take_samples(a, b, pass->metric);
    Comparison *comparison = list_add(&pass->findings->comparisons, comparison_new());

    comparison->metric = g_strdup(pass->metric);
    comparison->baseline = g_strdup(a->name);
    comparison->candidate = g_strdup(b->name);
    comparison->factor = g_strdup(pass->factor);
    comparison->baseline_level = g_strdup(json_text(a->factors, pass->factor));
    comparison->candidate_level = g_strdup(json_text(b->factors, pass->factor));
    comparison->within = json_copy(group->within);
    comparison->confidence =
        adjusted_confidence(MAX(candidates_in(group, question), pass->family), question->looks);
    if (question->case_factors && !b->whole_run) {
        comparison->case_name = case_label(pass->label_factors, b->factors);
        comparison->main = metric_leads(question, a, pass->metric);
    }
    comparison->ratio = ratio_of(a, b, &samples, pass->metric, question, comparison->confidence,
                                 &comparison->reason, &comparison->duet);
    comparison->paired = samples.paired || (isnan(comparison->ratio.value) && ran_together(a, b));
    comparison->mixed_nodes = !variants_share_rounds(a, b) && shards_mix_nodes(a, b);
    comparison->n = (int)MIN(samples.baseline->len, samples.candidate->len);
    judge(pass, comparison);
    /* That has no ratio, but is worse by more than any percentage. */
    if (comparison->gate == GATE_FAILED && pass->better == DIRECTION_LOWER &&
        rose_from_zero(&samples)) {
        g_autofree char *obstacle = why_incomparable(a, b, pass->metric, question);
        comparison->gate = obstacle ? GATE_FAILED : GATE_TRIPPED;
    }
    if (comparison->case_name && is_always_skipped(a) && is_always_skipped(b))
        comparison->gate = GATE_NONE;
    note_rare_runs(comparison, a, b);
    /* More steps of the same run, or more runs at the same moment, would not be more evidence. */
    if (variant_step_name(a) || variant_step_name(b) ||
        (!samples.paired && !rows_are_independent(a, b, pass->metric, question)))
        comparison->more_rounds = NAN;
    if (pass->primary && !samples.paired && !ran_together(a, b) &&
        (a->recording != b->recording || recording_is_imported(a->recording)))
        comparison->differences = find_differences(a, b);
    if (isnan(comparison->ratio.value))
        return;

    comparison->runs_left_out = (int)runs_left_out(a, b, pass->metric);
    comparison->outputs = pass->primary ? outputs_of(a, b) : OUTPUTS_UNKNOWN;
    comparison->rerun = comparison->differences ? rerun_command(a, b, question) : NULL;
    if (comparison->duet && fabs(log(comparison->duet->unseen)) > UNSEEN_NOTED)
        comparison->more_rounds = NAN;
    comparison->duet_command = duet_command(pass->table, a, comparison);
    if (follows_machine(pass->metric, metric_unit(question, pass->metric)))
        note_layouts(comparison, a, b, &samples);
    if (pass->primary && !comparison->duet && is_inverse_of_time(comparison, a, b, question))
        comparison->parts = differences_by_part(a, b);
    if (!pass->by_parts || comparison->duet)
        return;
    comparison->parts = operator_differences(a, b, comparison);
    if (!comparison->parts && !parts_are_operators(a) && !parts_are_operators(b))
        comparison->parts = differences_by_part(a, b);
}

static void compare_along(Pass *pass)
{
    const Table *table = pass->table;
    g_autoptr(GPtrArray) groups =
        table->variants->len > 1 ? question_groups(pass->question, table, pass->factor) : NULL;

    pass->family = 0;
    LIST_EACH (const Group, group, pass->question->case_factors ? groups : NULL)
        if (group->has_baseline && group->members->len > 1)
            pass->family += candidates_in(group, pass->question);
    LIST_EACH (const Group, group, groups) {
        bool comparable = group->has_baseline && group->members->len > 1;
        for (guint i = comparable; i < group->members->len; i++) {
            const TableVariant *variant = group_variant(table, group, i);
            const TableVariant *baseline = group_variant(table, group, 0);
            if (comparable && (metric_applies(pass->question, baseline, pass->metric) ||
                               metric_applies(pass->question, variant, pass->metric)))
                compare_pair(pass, group, baseline, variant);
            else if (!comparable && pass->primary &&
                     g_hash_table_add(pass->listed, (void *)variant))
                list_add(&pass->findings->missing, g_strdup(variant->name));
        }
    }
}

static char *explain_gate(const Comparison *comparison, const Question *question)
{
    const char *metric = comparison->metric, *reason = comparison->reason,
               *candidate = comparison->candidate;
    double percent = metric_gate(question, metric);

    if (comparison->gate == GATE_FAILED)
        return text_is_empty(comparison->case_name)
                   ? g_strdup(reason)
                   : g_strdup_printf("for the %s of %s, %s", metric, candidate, reason);
    if (comparison->gate == GATE_TRIPPED && isnan(comparison->ratio.value))
        return g_strdup_printf(
            "the %s of %s went from zero in every run of its baseline to above zero in every run",
            metric, candidate);
    if (comparison->gate == GATE_TRIPPED)
        return g_strdup_printf("the %s of %s is more than %g%% worse than its baseline's", metric,
                               candidate, percent);
    if (metric_direction(question, metric) == DIRECTION_UNKNOWN)
        return g_strdup_printf("it is not known whether more %s is better", metric);
    return g_strdup_printf("the %s of %s is not shown to be under %g%% worse than its baseline's, "
                           "nor over%s%s",
                           metric, candidate, percent, reason ? "; " : "", reason ? reason : "");
}

static bool lacks_shards(const Table *table)
{
    LIST_EACH (const Recording, recording, table->recordings)
        if (list_find(recording->header->notes, "missing_shares"))
            return true;
    return false;
}

/* Within one plan, a variant has no counterpart only because the plan excludes it. */
static bool is_one_plan(const Table *table)
{
    const Recording *first = table_recording(table, 0),
                    *last = table_recording(table, table->recordings->len - 1);
    return !table->by_entry && first->invocation == last->invocation &&
           !recording_is_imported(first);
}

/* Cases come and go, but a command that reports none of a suite's has escaped the gate. */
static const char *first_uncompared(const Findings *findings, const Table *table,
                                    const Question *question)
{
    if (!list_length(findings->missing))
        return NULL;
    if (!question->case_factors)
        return is_one_plan(table) ? NULL : findings->missing->pdata[0];

    g_autoptr(GHashTable) compared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) missing = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_EACH (char, name, findings->missing)
        g_hash_table_add(missing, name);
    LIST_EACH (const TableVariant, variant, table->variants)
        if (!variant->whole_run && !g_hash_table_contains(missing, variant->name))
            g_hash_table_add(compared, suite_key(question->case_factors, variant));
    LIST_EACH (const TableVariant, variant, table->variants) {
        g_autofree char *key = suite_key(question->case_factors, variant);
        if (g_hash_table_contains(missing, variant->name) && !g_hash_table_contains(compared, key))
            return variant->name;
    }
    return NULL;
}

static void add_gate(Findings *findings, const Table *table, const Question *question)
{
    const Comparison *worst = NULL;

    if (!list_length(question->plan->gate))
        return;

    GateResult *gate = findings->gate = gate_result_new();
    gate->percent = metric_gate(question, GATE_FOR_ALL);
    LIST_EACH (const Comparison, comparison, findings->comparisons) {
        if (comparison->gate == GATE_NONE)
            continue;
        gate->comparisons++;
        json_set_number(json_object_at(&gate->metrics), comparison->metric,
                        metric_gate(question, comparison->metric));
        worst = !worst || comparison->gate > worst->gate ? comparison : worst;
    }

    const char *uncompared = first_uncompared(findings, table, question);
    if (lacks_shards(table) || !worst) {
        gate->outcome = GATE_FAILED;
        gate->reason = g_strdup(lacks_shards(table) ? "some variants have not come home"
                                                    : "there is nothing to compare");
    } else if (worst->gate != GATE_PASSED) {
        gate->outcome = worst->gate;
        gate->reason = explain_gate(worst, question);
    } else if (uncompared) {
        gate->outcome = GATE_UNDECIDED;
        gate->reason = g_strdup_printf(
            "%s has no counterpart, so it was not compared; --where chooses what the gate covers",
            uncompared);
    } else {
        gate->outcome = GATE_PASSED;
    }
}

void add_comparisons(Findings *findings, const Table *table, const Question *question,
                     bool first_metric_only)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) label_factors = suite_label_factors(table, question->case_factors);
    Pass pass = {.table = table,
                 .question = question,
                 .findings = findings,
                 .listed = listed,
                 .label_factors = label_factors};

    findings->comparisons = g_ptr_array_new();
    findings->missing = g_ptr_array_new();
    for (guint i = 0; i < (first_metric_only ? question->leading : question->compared->len); i++) {
        const char *metric = pass.metric = question->compared->pdata[i];
        pass.primary = i < question->leading;
        pass.by_parts = pass.primary && text_equal(metric_unit(question, metric), "s");
        pass.better = metric_direction(question, metric);
        LIST_EACH (const char, factor, question->factors) {
            pass.factor = factor;
            compare_along(&pass);
        }
    }
    add_gate(findings, table, question);
}
