#include "analysis/explain.h"

#include <math.h>

#include "analysis/functions.h"
#include "analysis/inlining.h"
#include "analysis/resources.h"
#include "base/shell.h"
#include "base/words.h"
#include "record/traces.h"

/* How far the differences of whole runs and of their timed part may be apart, as a factor. */
#define SAME_DIFFERENCE 1.25
#define SMALL_PART 0.25
#define MOST_PARTS 10
#define MOSTLY 0.5

/* A harness runs for a fixed time, and a client's work is not its server's. */
static bool is_of_whole_runs(const Comparison *comparison, const TableVariant *variant)
{
    return comparison->paired && !isnan(comparison->ratio.value) && !comparison->case_name &&
           !columns_find(&variant->metrics, "server.cpu_time") &&
           g_strv_contains(WORDS("execution_time", "total_execution_time", "wall_time", "user_time",
                                 "system_time"),
                           comparison->metric);
}

static bool is_of_elapsed_time(const Comparison *comparison)
{
    return !g_strv_contains(WORDS("user_time", "system_time"), comparison->metric);
}

/* A program that times itself may leave much of its run out. */
static bool follows_wall_time(const SharedRounds *rounds, const Comparison *comparison)
{
    MeanDifference wall = difference_of_metric(rounds, "wall_time", 0.95),
                   repeats = difference_of_metric(rounds, "total_execution_time", 0.95);
    MeanDifference own = isnan(repeats.difference.value)
                             ? difference_of_metric(rounds, comparison->metric, 0.95)
                             : repeats;
    double timed = own.difference.value;

    /* Where little of a run is timed, the noise of the rest can match its difference by chance. */
    if (fmax(own.baseline, own.candidate) < SMALL_PART * wall.baseline &&
        !(wall.difference.high - wall.difference.low < fabs(timed)))
        return false;

    return timed * log(comparison->ratio.value) > 0 &&
           fabs(log(wall.difference.value / timed)) < log(SAME_DIFFERENCE);
}

static void add_functions(Comparison *comparison, const SharedRounds *rounds, bool as_wall_time)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Profiles) profiles = profiles_load(rounds, &failure);
    ProfileResult *result = comparison->profile = profile_result_new();

    if (!profiles) {
        result->error = g_strdup(failure->message);
        return;
    }
    fold_inlined(profiles);
    comparison->functions = compare_functions(profiles, comparison->confidence, result);

    g_autofree RunValues *cpu = run_values_of_cpu_time(rounds);
    bool differs = verdict_differs(comparison->verdict), elapsed = is_of_elapsed_time(comparison);
    result->of_cpu_time = !elapsed || runs_in_parallel(rounds);
    result->beyond_timed = differs && elapsed && !as_wall_time;

    double whole = (result->of_cpu_time ? difference_of(rounds, cpu, 0.95)
                                        : difference_of_metric(rounds, "wall_time", 0.95))
                       .difference.value;
    if (differs && !result->beyond_timed && whole * log(comparison->ratio.value) > 0)
        result->whole = whole;
}

static void explain(Comparison *comparison, const TableVariant *a, const TableVariant *b)
{
    g_auto(SharedRounds) rounds = shared_rounds_of(a, b);
    bool as_wall_time = rounds.count > 1 && verdict_differs(comparison->verdict) &&
                        is_of_elapsed_time(comparison) && follows_wall_time(&rounds, comparison);

    if (as_wall_time)
        comparison->cause = find_cause(&rounds, comparison->confidence);
    if (are_sampled(&rounds))
        add_functions(comparison, &rounds, as_wall_time);
}

static char *command_to_explain(const Findings *findings, const Comparison *comparison,
                                const Recording *recording)
{
    if (!findings->experiment || recording_probe(recording) || recording->header->stage)
        return NULL;
    return g_strdup_printf("ckx replay %s --trace=cpu%s", shell_quoted(recording->experiment),
                           comparison->duet ? " --duet=no" : "");
}

static int slowest_first(const void *left, const void *right)
{
    return compare_numbers(&(*(PartSummary *const *)right)->mean,
                           &(*(PartSummary *const *)left)->mean);
}

static void add_slowest_functions(VariantSummary *summary, const TableVariant *variant)
{
    g_auto(SharedRounds) rounds = shared_rounds_of(variant, variant);
    g_autoptr(Profiles) profiles = are_sampled(&rounds) ? profiles_load(&rounds, NULL) : NULL;
    g_autoptr(GPtrArray) owned = profiles ? stacks_by_owner(profiles) : NULL;
    double total = 0;

    if (!owned || !owned->len)
        return;
    list_free(&part_summary_type, summary->parts);
    summary->parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_summary_free);
    LIST_EACH (const Function, function, profiles->functions) {
        double seconds = 0;
        LIST_EACH (const Stack, stack, owned->pdata[function->number])
            seconds += stack->seconds[CANDIDATE];
        if (!seconds)
            continue;

        PartSummary *part = list_add(&summary->parts, part_summary_new());
        part->name = g_strdup(function->name);
        total += part->mean = seconds;
    }
    g_ptr_array_sort(summary->parts, slowest_first);
    g_ptr_array_set_size(summary->parts, (int)MIN(summary->parts->len, MOST_PARTS));
    LIST_EACH (PartSummary, part, summary->parts)
        part->fraction = part->mean / total;
    g_free(summary->part_kind);
    summary->part_kind = g_strdup("function");
}

void add_explanations(Findings *findings, const Table *table)
{
    g_autoptr(GHashTable) variants = g_hash_table_new(g_str_hash, g_str_equal);
    VariantSummary *lone =
        list_length(findings->variants) == 1 ? findings->variants->pdata[0] : NULL;

    LIST_EACH (TableVariant, variant, table->variants)
        if (variant_has_rounds(variant))
            g_hash_table_insert(variants, variant->name, variant);
    LIST_EACH (Comparison, comparison, findings->comparisons) {
        const TableVariant *a = g_hash_table_lookup(variants, comparison->baseline),
                           *b = g_hash_table_lookup(variants, comparison->candidate);
        if (!a || !b || !is_of_whole_runs(comparison, a))
            continue;
        if (!comparison->duet &&
            (verdict_differs(comparison->verdict) || recording_probe(b->recording)))
            explain(comparison, a, b);
        if (comparison->gate == GATE_TRIPPED && !findings->gate->command)
            findings->gate->command = command_to_explain(findings, comparison, b->recording);
    }
    if (lone && !list_length(lone->parts) && recording_probe(table_variant(table, 0)->recording))
        add_slowest_functions(lone, table_variant(table, 0));
}

bool awaits_explanation(const Comparison *comparison)
{
    const ProfileResult *profile = comparison->profile;

    if (!profile || isnan(profile->whole) || comparison->cause)
        return false;

    double shown =
        is_shown(profile->unsampled->difference) ? profile->unsampled->difference.value : 0;
    LIST_EACH (const FunctionDifference, function, comparison->functions)
        shown += function->shown ? function->time.difference.value : 0;
    return shown / profile->whole < MOSTLY;
}
