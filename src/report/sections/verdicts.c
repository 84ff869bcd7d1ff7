#include "report/sections/verdicts.h"

#include <math.h>

#include "base/text.h"
#include "plan/types.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/explanation.h"

#define PARTS_NAMED 3
#define SMALLEST_FRACTION_SHOWN 0.05

const char *verdict_word(const Composer *c, const char *metric, Verdict verdict)
{
    if ((verdict == VERDICT_BETTER || verdict == VERDICT_WORSE) && is_time(c, metric))
        return verdict == VERDICT_BETTER ? "faster" : "slower";
    return verdict == VERDICT_FAILED ? "no ratio" : verdict_names[verdict];
}

bool has_invalid_side(const Composer *c, const Comparison *comparison)
{
    const VariantSummary *a = variant_called(c, comparison->baseline),
                         *b = variant_called(c, comparison->candidate);
    return (a && a->invalid) || (b && b->invalid);
}

const char *verdict_in_row(const Composer *c, const Comparison *comparison)
{
    const VariantSummary *candidate = variant_called(c, comparison->candidate);

    return has_invalid_side(c, comparison) ? "invalid"
           : comparison->verdict == VERDICT_FAILED && candidate &&
                   candidate->status == ROW_UNAVAILABLE
               ? "unavailable"
               : verdict_word(c, comparison->metric, comparison->verdict);
}

const char *why_wider(Composer *c, double confidence)
{
    if (text_equal(keep(c, format_confidence(confidence)), "95%"))
        return "";
    return words(c,
                 " Ratios have wider intervals than 95%%, so that the chance of any false verdict "
                 "%s stays under 5%%.",
                 c->findings->case_factors ? "in the whole suite" : "against one baseline");
}

const char *ratio_range(Composer *c, Interval ratio)
{
    g_autofree char *low = format_ratio(ratio.low), *high = format_ratio(ratio.high);
    return isnan(ratio.low) ? "-" : words(c, "%s to %s", low, high);
}

const char *ratio_text(Composer *c, Interval ratio)
{
    const char *value = isnan(ratio.value) ? "no ratio" : keep(c, format_ratio(ratio.value));
    return isnan(ratio.value + ratio.low) ? value
                                          : words(c, "%s (%s)", value, ratio_range(c, ratio));
}

const char *layouts_covered(Composer *c, int layouts, double effect)
{
    const char *count = words(c, "over %d layout%s", layouts, text_plural(layouts));

    return effect > 0    ? words(c, "%s; layout alone moves this program by up to %.*f%%", count,
                                 effect < 0.02, effect * 100)
           : effect == 0 ? words(c, "%s, which were not seen to move this program", count)
                         : count;
}

/* "takes 0.80× the time (95% interval 0.76 to 0.84)" */
static const char *size_of(Composer *c, const Comparison *comparison)
{
    g_autofree char *ratio = format_ratio(comparison->ratio.value),
                    *confidence = format_confidence(comparison->confidence);
    const char *surety =
        text_is_empty(comparison->reason)
            ? words(c, "%s interval %s", confidence, ratio_range(c, comparison->ratio))
            : comparison->reason;

    if (comparison->layouts)
        surety = words(c, "%s, %s", surety,
                       layouts_covered(c, comparison->layouts, comparison->layout_effect));
    if (comparison->runs_left_out)
        surety = words(c, "%s; of the survivors only, with %d run%s left out", surety,
                       comparison->runs_left_out, text_plural(comparison->runs_left_out));
    return is_time(c, comparison->metric)
               ? words(c, "takes %s× the %stime (%s)", ratio,
                       comparison->duet && g_str_has_suffix(comparison->metric, "execution_time")
                           ? "CPU "
                           : "",
                       surety)
               : words(c, "has %s× the %s (%s)", ratio, comparison->metric, surety);
}

const char *verdict_between(Composer *c, const Comparison *comparison, const char *baseline,
                            const char *candidate)
{
    if (isnan(comparison->ratio.value))
        return words(c, "No ratio: %s.", comparison->reason ? comparison->reason : "");

    const char *size = size_of(c, comparison);
    if (comparison->only_these_binaries) {
        baseline = words(c, "the binary of %s", baseline);
        candidate = words(c, "%s binary of %s",
                          comparison->verdict == VERDICT_INCONCLUSIVE ? "the" : "The", candidate);
    }
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return words(c, "Inconclusive: against %s, %s %s.", baseline, candidate, size);
    if (comparison->verdict == VERDICT_EQUIVALENT)
        return words(c, "%s is equivalent to %s, within %g%%: it %s.", candidate, baseline,
                     c->findings->margin, size);
    return words(c, "%s is %s than %s: it %s.", candidate,
                 verdict_word(c, comparison->metric, comparison->verdict), baseline, size);
}

const char *baseline_phrase(Composer *c, const Comparison *comparison)
{
    return level_phrase(c, comparison->factor, comparison->baseline_level);
}

const char *candidate_phrase(Composer *c, const Comparison *comparison)
{
    const char *within = settings_name(c, comparison->within, NULL);

    return words(c, "%s%s%s", level_phrase(c, comparison->factor, comparison->candidate_level),
                 *within ? ", " : "", within);
}

const char *verdict_sentence(Composer *c, const Comparison *comparison)
{
    const char *baseline = baseline_phrase(c, comparison),
               *within = settings_name(c, comparison->within, NULL);

    /* After a report's bare levels, a comma would read as a list of them. */
    if (c->detail.full && *within)
        return verdict_between(c, comparison, words(c, "%s with %s", baseline, within),
                               level_phrase(c, comparison->factor, comparison->candidate_level));
    return verdict_between(c, comparison, baseline, candidate_phrase(c, comparison));
}

const char *rounds_needed(Composer *c, const Comparison *comparison)
{
    double more = comparison->more_rounds;

    if (comparison->needs_more_layouts)
        return words(c, "more layouts would narrow it, as with --layouts=%d",
                     MIN(4 * comparison->layouts, PLAN_MAX_LAYOUTS));
    if (isnan(more))
        return NULL;

    /* Two figures are all that the estimate deserves. */
    double step = pow(10, fmax(0, floor(log10(more)) - 1));
    return words(c, "about %.0f more %s%s would settle it", ceil(more / step) * step,
                 comparison->paired ? "round" : "run", more == 1 ? "" : "s");
}

const char *runs_missed(Composer *c, const Comparison *comparison)
{
    const char *count = words(c, "%d %s", comparison->n, comparison->paired ? "rounds" : "runs");

    return comparison->could_miss_one_in > 1
               ? words(c, "%s could have missed a slow run that is rarer than 1 in %d.", count,
                       comparison->could_miss_one_in)
               : words(c, "%s could have missed even a frequent slow run.", count);
}

/* A trace also has what happened before and after the part that the program timed. */
static bool parts_are_traced(const Composer *c, const Comparison *comparison)
{
    const VariantSummary *variant = variant_called(c, comparison->baseline);

    return variant && !list_length(variant->parts) &&
           summary_mean(variant, comparison->metric) != summary_mean(variant, "wall_time");
}

const char *largest_parts(Composer *c, const Comparison *comparison)
{
    guint count = verdict_differs(comparison->verdict) ? list_length(comparison->parts) : 0;
    g_autoptr(GPtrArray) named = g_ptr_array_new();

    for (guint i = 0; i < MIN(count, PARTS_NAMED); i++) {
        const PartDifference *part = comparison->parts->pdata[i],
                             *largest = comparison->parts->pdata[0];
        bool known = !isnan(part->fraction);

        if (fabs(known ? part->fraction : part->difference / largest->difference) >=
            SMALLEST_FRACTION_SHOWN)
            gather(c, named,
                   words(c, "%s %c%s%s", name_of(c, part->name), part->difference < 0 ? '-' : '+',
                         quantity_of(c, fabs(part->difference), "s"),
                         known ? words(c, " (%.0f%%)", part->fraction * 100) : ""));
    }
    if (!named->len)
        return NULL;
    return words(c, "%s%s", join_words(c, named, ", ", ", "),
                 parts_are_traced(c, comparison) ? ", over the whole process, timed or not" : "");
}

void add_verdict_notes(Composer *c, const Comparison *comparison)
{
    const char *more = rounds_needed(c, comparison), *parts = largest_parts(c, comparison),
               *explanation = explanation_of(c, comparison);

    if (more)
        set_indent(add_text(c, BLOCK_PARAGRAPH, "At this noise, %s.", more), 2, 2);
    if (parts)
        set_indent(add_text(c, BLOCK_PARAGRAPH, "Most of the difference: %s.", parts), 2, 4);
    if (explanation)
        set_indent(add_text(c, BLOCK_PARAGRAPH, "%s", explanation), 2, 2);
}
