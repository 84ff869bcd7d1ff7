#include "analysis/headline.h"

#include <math.h>

#include "base/text.h"

/* A variant whose evidence is not whole cannot be the best, whatever its mean. */
static void find_extremes(Headline *headline, const Findings *findings, double sign)
{
    const char *metric = findings_metric(findings);
    const VariantSummary *best = NULL, *worst = NULL;

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        double score = sign * summary_mean(variant, metric);
        if (!isfinite(score) || variant->unranked)
            continue;
        headline->measured++;
        best = !best || score < sign * summary_mean(best, metric) ? variant : best;
        worst = !worst || score > sign * summary_mean(worst, metric) ? variant : worst;
    }
    headline->first = best ? g_strdup(best->name) : NULL;
    headline->last = worst ? g_strdup(worst->name) : NULL;
    if (findings_direction(findings, metric) == DIRECTION_UNKNOWN)
        return;
    headline->best = g_strdup(headline->first);
    headline->worst = g_strdup(headline->last);
}

typedef struct {
    const Comparison *first, *with_ratio, *gain, *loss;
    const Comparison *change; /* the largest, where no direction is known */
    int ratios;
    bool one_baseline, one_candidate;
} Tally;

/* Of the comparisons of the first metric along the first factor. */
static Tally tally_verdicts(Headline *headline, const Findings *findings, double sign)
{
    Tally tally = {.one_baseline = true, .one_candidate = true};

    LIST_EACH (const Comparison, one, findings->comparisons) {
        const Comparison *first = tally.first = tally.first ? tally.first : one;
        double ratio = one->ratio.value;
        if (!text_equal(one->metric, first->metric) || !text_equal(one->factor, first->factor))
            continue;
        headline->comparisons++;
        headline->verdicts[one->verdict]++;
        tally.one_baseline &= text_equal(one->baseline, first->baseline);
        tally.one_candidate &= text_equal(one->candidate_level, first->candidate_level);
        if (!isfinite(ratio))
            continue;
        tally.with_ratio = tally.ratios++ ? tally.with_ratio : one;
        if (one->verdict == VERDICT_BETTER &&
            (!tally.gain || sign * ratio < sign * tally.gain->ratio.value))
            tally.gain = one;
        if (one->verdict == VERDICT_WORSE &&
            (!tally.loss || sign * ratio > sign * tally.loss->ratio.value))
            tally.loss = one;
        if ((one->verdict == VERDICT_HIGHER || one->verdict == VERDICT_LOWER) &&
            (!tally.change || fabs(log(ratio)) > fabs(log(tally.change->ratio.value))))
            tally.change = one;
    }
    return tally;
}

static HeadlineKind choose_kind(const Findings *findings, const Headline *headline,
                                const Tally *tally)
{
    const PowerLaw *law = list_length(findings->scaling) ? findings->scaling->pdata[0] : NULL;
    int measured = headline->measured, ratios = tally->ratios;

    if (headline->comparisons && !ratios && (measured > 1 || headline->comparisons == 1))
        return HEADLINE_NO_RATIO;
    if (measured < 2)
        return measured ? HEADLINE_SINGLE : HEADLINE_NOTHING;
    if (law && (!ratios || text_equal(law->factor, tally->first->factor)))
        return HEADLINE_SCALING;
    /* Comparisons that leave most variants out do not speak for the whole. */
    if (4 * ratios < measured)
        return HEADLINE_RANGE;
    if (ratios == 1)
        return HEADLINE_PAIR;
    if (tally->one_candidate)
        return HEADLINE_TALLY;
    if (tally->change)
        return HEADLINE_LARGEST;
    if (!tally->gain && !tally->loss)
        return HEADLINE_NO_DIFFERENCE;
    return tally->one_baseline ? (tally->gain ? HEADLINE_WINNER : HEADLINE_BASELINE_WINS)
                               : HEADLINE_LARGEST;
}

/* Fixed costs and noise make the wildest ratios at the smallest size, where they matter least. */
static const Comparison *largest_at_largest_size(const Findings *findings, const Comparison *first)
{
    const PowerLaw *law = list_length(findings->scaling) ? findings->scaling->pdata[0] : NULL;
    const Comparison *chosen = NULL;
    double most = 0;

    if (!law || !law->points)
        return NULL;

    double largest = ((PowerLawPoint *)law->points->pdata[law->points->len - 1])->size, size;
    LIST_EACH (const Comparison, one, findings->comparisons) {
        if (text_equal(one->metric, first->metric) && text_equal(one->factor, first->factor) &&
            verdict_differs(one->verdict) &&
            text_to_number(json_text_or(one->within, law->factor, ""), &size) && size == largest &&
            fabs(log(one->ratio.value)) > most) {
            chosen = one;
            most = fabs(log(one->ratio.value));
        }
    }
    return chosen;
}

void add_headline(Findings *findings)
{
    double sign =
        findings_direction(findings, findings_metric(findings)) == DIRECTION_HIGHER ? -1 : 1;
    Headline *headline = findings->headline = headline_new();
    Tally tally = tally_verdicts(headline, findings, sign);

    find_extremes(headline, findings, sign);
    headline->kind = choose_kind(findings, headline, &tally);
    headline->gain = struct_copy(&comparison_type, tally.gain);
    headline->loss = struct_copy(&comparison_type, tally.loss);

    const Comparison *sized =
        headline->kind == HEADLINE_LARGEST ? largest_at_largest_size(findings, tally.first) : NULL;
    headline->at_largest_size = sized != NULL;
    headline->comparison = struct_copy(&comparison_type, sized              ? sized
                                                         : tally.gain       ? tally.gain
                                                         : tally.loss       ? tally.loss
                                                         : tally.change     ? tally.change
                                                         : tally.with_ratio ? tally.with_ratio
                                                                            : tally.first);
}
