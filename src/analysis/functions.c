#include "analysis/functions.h"

#include <math.h>
#include <string.h>

#include "record/profile.h"
#include "stats/distribution.h"

/* Each that is tested widens all intervals. Choosing by both sides' time favours neither. */
#define SMALLEST_SHARE 0.001
#define MOST_TESTED 200
#define MOST_LISTED 30
#define THROUGH_ONE_CALLER 0.6
/* In samples squared. */
#define LEAST_VARIANCE 4

typedef struct {
    double less_time; /* first, for compare_numbers */
    const Function *function;
} Ranked;

static double both_sides(const GPtrArray *stacks)
{
    double seconds = 0;

    LIST_EACH (const Stack, stack, stacks)
        seconds += stack->seconds[BASELINE] + stack->seconds[CANDIDATE];
    return seconds;
}

static GArray *choose_functions(const Profiles *profiles, const GPtrArray *owned)
{
    GArray *chosen = g_array_new(false, false, sizeof(Ranked));
    double least = SMALLEST_SHARE * both_sides(profiles->stacks);

    LIST_EACH (const Function, function, profiles->functions) {
        Ranked ranked = {-both_sides(owned->pdata[function->number]), function};
        if (-ranked.less_time > least)
            g_array_append_val(chosen, ranked);
    }
    g_array_sort(chosen, compare_numbers);
    return g_array_set_size(chosen, MIN(chosen->len, MOST_TESTED));
}

static double sample_seconds(const SharedRounds *rounds)
{
    MeanDifference time = difference_of_metric(rounds, SAMPLED_TIME, 0.95),
                   count = difference_of_metric(rounds, SAMPLE_COUNT, 0.95);
    return (time.baseline + time.candidate) / (count.baseline + count.candidate);
}

/* Samples are whole, so a few rounds may agree exactly by chance, which is not certainty. */
static void allow_for_counting(MeanDifference *time, double sample, guint rounds, double confidence)
{
    Interval *difference = &time->difference;
    double variance =
               sample * fmin(fabs(time->baseline + time->candidate), LEAST_VARIANCE * sample),
           half = normal_quantile((1 + confidence) / 2) * sqrt(variance / rounds);

    if (half > difference->high - difference->value)
        *difference =
            (Interval){difference->value, difference->value - half, difference->value + half};
}

/* libc's way into every program, and Node's and Java's stand-ins for a function with no frame. */
static const char *const no_callers[] = {"__libc_start_call_main", "__libc_start_main",
                                         "Builtins_InterpreterEntryTrampoline", "Interpreter",
                                         NULL};

/* A name in brackets is that of a library, or stands for frames that are not known. */
static const Function *named_caller(const Stack *stack)
{
    for (guint i = stack->count - 1; i-- > 0;) {
        const Function *caller = stack->frames[i].function;
        if (g_strv_contains(no_callers, caller->name))
            return NULL;
        if (caller != stack_owner(stack) && *caller->name != '[')
            return caller;
    }
    return NULL;
}

static char *main_caller(const Profiles *profiles, const GPtrArray *stacks, double difference)
{
    g_autofree double *shares = g_new0(double, profiles->functions->len);
    const Function *main = NULL;

    LIST_EACH (const Stack, stack, stacks) {
        const Function *caller = named_caller(stack);
        if (caller)
            shares[caller->number] +=
                (stack->seconds[CANDIDATE] - stack->seconds[BASELINE]) / difference;
    }
    LIST_EACH (const Function, function, profiles->functions) {
        if (shares[function->number] > (main ? shares[main->number] : THROUGH_ONE_CALLER))
            main = function;
    }
    return main ? g_strdup(main->name) : NULL;
}

static int largest_first(const void *left, const void *right)
{
    const MeanDifference *a = *(MeanDifference *const *)left, *b = *(MeanDifference *const *)right;
    double more = fabs(a->difference.value) - fabs(b->difference.value);

    return more ? (more < 0) - (more > 0) : strcmp(a->name, b->name);
}

static MeanDifference unsampled_time(const SharedRounds *rounds, double confidence)
{
    g_autofree RunValues *all = run_values_of_cpu_time(rounds),
                         *sampled = run_values_of(rounds, SAMPLED_TIME),
                         *rest = run_values_less(rounds, all, sampled);
    return difference_of(rounds, rest, confidence);
}

/* A side that was sampled less seems to spend less in every function. */
static bool may_be_unsampled(const MeanDifference *function, const MeanDifference *unsampled,
                             const MeanDifference *sampled)
{
    bool grew = function->difference.value > 0;
    double missed = grew ? -unsampled->difference.value : unsampled->difference.value,
           share = grew ? function->candidate / sampled->candidate
                        : function->baseline / sampled->baseline;

    return is_shown(unsampled->difference) && missed * share > fabs(function->difference.value) / 2;
}

GPtrArray *compare_functions(const Profiles *profiles, double confidence, ProfileResult *result)
{
    const SharedRounds *rounds = profiles->rounds;
    g_autoptr(GPtrArray) owned = stacks_by_owner(profiles);
    g_autoptr(GArray) chosen = choose_functions(profiles, owned);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)function_difference_free);
    double sample = sample_seconds(rounds), each = 1 - (1 - confidence) / (chosen->len + 1);
    MeanDifference unsampled = unsampled_time(rounds, each),
                   sampled = difference_of_metric(rounds, SAMPLED_TIME, each);

    allow_for_counting(&unsampled, sample, rounds->count, each);
    for (guint i = 0; i < chosen->len; i++) {
        const Function *function = g_array_index(chosen, Ranked, i).function;
        const GPtrArray *stacks = owned->pdata[function->number];
        g_autofree RunValues *values = time_of_stacks(profiles, stacks);
        FunctionDifference *found = list_add(&all, function_difference_new());
        found->time = difference_of(rounds, values, each);
        found->time.name = g_strdup(function->name);
        allow_for_counting(&found->time, sample, rounds->count, each);
        found->shown = is_shown(found->time.difference) &&
                       !may_be_unsampled(&found->time, &unsampled, &sampled);
        found->caller =
            found->shown ? main_caller(profiles, stacks, found->time.difference.value) : NULL;
        found->includes = list_copy(NULL, function->includes);
    }
    g_ptr_array_sort(all, largest_first);
    for (guint i = all->len; i-- > MOST_LISTED;) {
        if (!((FunctionDifference *)all->pdata[i])->shown)
            g_ptr_array_remove_index(all, i);
    }
    result->confidence = each;
    result->unsampled = struct_copy(&mean_difference_type, &unsampled);
    return all;
}
