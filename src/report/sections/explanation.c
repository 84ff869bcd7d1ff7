#include "report/sections/explanation.h"

#include <math.h>

#include "base/text.h"
#include "report/quantity.h"

#define FUNCTIONS_NAMED 3
#define LONGEST_NAME 100
/* Of the whole difference, or of the largest function's. */
#define WORTH_NAMING 0.1
#define MOSTLY 0.5

static const char *more_or_less(double difference)
{
    return difference > 0 ? "more" : "less";
}

static const char *size_text(Composer *c, double seconds)
{
    return quantity_of(c, fabs(seconds), "s");
}

/* "38 ms (33 to 43 ms)", without its sign. */
static const char *size_with_interval(Composer *c, Interval difference)
{
    g_autofree char *range = difference.value < 0
                                 ? format_range(-difference.high, -difference.low, "s")
                                 : format_range(difference.low, difference.high, "s");
    return words(c, "%s (%s)", size_text(c, difference.value), range);
}

static const char *whole_text(Composer *c, double whole, bool of_cpu_time)
{
    return of_cpu_time ? words(c, "the %s %s CPU time", size_text(c, whole), more_or_less(whole))
                       : words(c, "the %s", size_text(c, whole));
}

static const char *counts_text(Composer *c, const TimeCause *cause)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();

    LIST_EACH (const MeanDifference, count, cause->counts) {
        g_autofree char *name = g_strdelimit(g_strdup(count->name), "_", ' ');
        const char *unit = text_after(name, "bytes") ? "B" : "";
        gather(c, changes,
               words(c, "%s go from %s to %s", name, quantity_of(c, round(count->baseline), unit),
                     quantity_of(c, round(count->candidate), unit)));
    }
    return changes->len ? words(c, ": %s", join_words(c, changes, ", ", ", and ")) : "";
}

static const char *cause_sentence(Composer *c, const TimeCause *cause)
{
    const char *whole = whole_text(c, cause->whole, cause->of_cpu_time);

    if (cause->kind == CAUSE_PARALLELISM)
        return words(
            c, "CPU time does not account for %s: %s threads or processes are running at a time%s.",
            whole, cause->whole > 0 ? "fewer" : "more",
            cause->counts ? words(c, ", and%s", counts_text(c, cause) + 1) : "");
    return words(c, "Of %s, %s are %s%s.", whole, size_with_interval(c, cause->difference),
                 cause->kind == CAUSE_WAITING ? "spent waiting, and not in any function"
                                              : "system time",
                 counts_text(c, cause));
}

static const char *quoted(Composer *c, const char *name)
{
    return words(c, "`%s`", clip_to(c, name, LONGEST_NAME));
}

static const char *function_text(Composer *c, const FunctionDifference *function)
{
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    const char *name = function->time.name;

    LIST_EACH (const char, other, function->includes)
        gather(c, included, quoted(c, other));
    return words(c, "%s%s%s",
                 *name == '[' ? words(c, "unnamed code of %s", clip_to(c, name, LONGEST_NAME))
                              : quoted(c, name),
                 included->len ? words(c, " (with %s)", join_words(c, included, ", ", " and "))
                               : "",
                 function->caller ? words(c, ", called from %s", quoted(c, function->caller)) : "");
}

static GPtrArray *functions_to_name(const Comparison *comparison)
{
    GPtrArray *named = g_ptr_array_new();
    double least = fabs(comparison->profile->whole) * WORTH_NAMING;

    LIST_EACH (FunctionDifference, function, comparison->functions) {
        double size = fabs(function->time.difference.value);
        if (!function->shown || named->len == FUNCTIONS_NAMED || size < least)
            continue;
        least = fmax(least, size * WORTH_NAMING);
        g_ptr_array_add(named, function);
    }
    return named;
}

/* Not where gains and losses offset each other. */
static bool are_shares(const GPtrArray *functions, double whole)
{
    double least = 0;

    LIST_EACH (const FunctionDifference, function, functions) {
        Interval difference = function->time.difference;
        if (!(difference.value / whole > 0))
            return false;
        least += fmin(difference.low / whole, difference.high / whole);
    }
    return least <= 1;
}

static const char *shares_sentence(Composer *c, const ProfileResult *profile,
                                   const GPtrArray *functions)
{
    g_autoptr(GPtrArray) shares = g_ptr_array_new();

    LIST_EACH (const FunctionDifference, function, functions)
        gather(c, shares,
               words(c, "%s %sin %s", size_with_interval(c, function->time.difference),
                     shares->len ? "" : "are ", function_text(c, function)));
    return words(c, "Of %s, %s.", whole_text(c, profile->whole, profile->of_cpu_time),
                 join_words(c, shares, "; ", "; and "));
}

static const char *changes_sentence(Composer *c, const ProfileResult *profile,
                                    const GPtrArray *functions)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();

    LIST_EACH (const FunctionDifference, function, functions)
        gather(c, changes,
               words(c, "%s %s in %s", size_with_interval(c, function->time.difference),
                     more_or_less(function->time.difference.value), function_text(c, function)));
    return words(c, "%s spends %s.",
                 profile->beyond_timed ? "In the whole of a run, timed or not, it" : "It",
                 join_words(c, changes, "; ", "; and "));
}

static const char *functions_sentence(Composer *c, const Comparison *comparison)
{
    const ProfileResult *profile = comparison->profile;

    if (profile->error)
        return words(c, "Its functions cannot be compared: %s.", profile->error);

    g_autoptr(GPtrArray) named = functions_to_name(comparison);
    Interval unsampled = profile->unsampled->difference;
    bool escaped = is_shown(unsampled) && unsampled.value / profile->whole > MOSTLY;
    if (escaped && !comparison->cause)
        return words(c, "Of %s, %s are in code that could not be sampled.",
                     whole_text(c, profile->whole, profile->of_cpu_time),
                     size_with_interval(c, unsampled));
    if (named->len)
        return (are_shares(named, profile->whole) ? shares_sentence : changes_sentence)(c, profile,
                                                                                        named);
    if (comparison->cause)
        return NULL;
    return verdict_differs(comparison->verdict) ? "No function is shown to account for it."
                                                : "No function is shown to differ.";
}

const char *explanation_of(Composer *c, const Comparison *comparison)
{
    const TimeCause *cause = comparison->cause;
    const char *first = cause ? cause_sentence(c, cause) : NULL,
               *second = comparison->profile && (!cause || cause->kind == CAUSE_SYSTEM_TIME)
                             ? functions_sentence(c, comparison)
                             : NULL;

    return first && second ? words(c, "%s %s", first, second) : first ? first : second;
}
