#include "report/sections/digest.h"

#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/verdicts.h"

#define MOST_WITH_MEANS 4
#define MOST_BY_VERDICT 10
#define MOST_OTHER_METRICS 2
#define ROUNDING 0.002

static GPtrArray *along(const Composer *c, const char *metric, const char *factor)
{
    GPtrArray *comparisons = g_ptr_array_new();

    LIST_EACH (Comparison, one, c->findings->comparisons)
        if (text_equal(one->metric, metric) && text_equal(one->factor, factor) &&
            !isnan(one->ratio.value))
            g_ptr_array_add(comparisons, one);
    return comparisons;
}

static const char *mean_of(Composer *c, const char *variant, const char *metric)
{
    return quantity_of(c, summary_mean(variant_called(c, variant), metric),
                       findings_unit(c->findings, metric));
}

/* The levels of the other factors; one alone goes bare. */
static const char *case_of(Composer *c, const Comparison *comparison)
{
    const cJSON *other = json_first(comparison->within);

    return other && !other->next ? level_phrase(c, other->string, other->valuestring)
                                 : settings_name(c, comparison->within, NULL);
}

/* "small: 91 ms for new, against 110 ms for old" */
static const char *means_of(Composer *c, const Comparison *one, bool named)
{
    const char *within = named ? case_of(c, one) : "";

    return words(c, "%s%s%s for %s, against %s for %s", within, *within ? ": " : "",
                 mean_of(c, one->candidate, one->metric),
                 level_phrase(c, one->factor, one->candidate_level),
                 mean_of(c, one->baseline, one->metric), baseline_phrase(c, one));
}

static void add_each(Composer *c, const GPtrArray *comparisons)
{
    LIST_EACH (const Comparison, one, comparisons)
        add_text(c, BLOCK_ITEM, "%s (%s×, %s)", means_of(c, one, true),
                 keep(c, format_ratio(one->ratio.value)),
                 verdict_word(c, one->metric, one->verdict));
}

static void add_by_verdict(Composer *c, const GPtrArray *comparisons)
{
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        g_autoptr(GPtrArray) cases = g_ptr_array_new();
        const char *word = verdict_word(c, c->metric, verdict);

        LIST_EACH (const Comparison, one, comparisons)
            if (one->verdict == verdict)
                gather(
                    c, cases,
                    words(c, "%s (%s×)", case_of(c, one), keep(c, format_ratio(one->ratio.value))));
        if (cases->len)
            add_text(c, BLOCK_ITEM, "%c%s: %s", g_ascii_toupper(*word), word + 1,
                     join_words(c, cases, ", ", " and "));
    }
}

/* The ratio of a duet, or of rounds that only some runs shared, is not quite that of the means. */
static bool follow_from_means(const Composer *c, const GPtrArray *comparisons)
{
    LIST_EACH (const Comparison, one, comparisons) {
        double ratio = summary_mean(variant_called(c, one->candidate), one->metric) /
                       summary_mean(variant_called(c, one->baseline), one->metric);
        if (!(fabs(ratio - one->ratio.value) <= ROUNDING * ratio))
            return false;
    }
    return true;
}

bool add_digest(Composer *c, const Comparison *like)
{
    g_autoptr(GPtrArray) comparisons = along(c, like->metric, like->factor);
    bool few = comparisons->len <= MOST_WITH_MEANS && follow_from_means(c, comparisons);

    if (few && comparisons->len == 1)
        add_text(c, BLOCK_PARAGRAPH, "The means are %s.",
                 means_of(c, comparisons->pdata[0], false));
    else if (few)
        add_each(c, comparisons);
    else if (comparisons->len <= MOST_BY_VERDICT && c->findings->headline->kind == HEADLINE_TALLY)
        add_by_verdict(c, comparisons);
    else
        return false;
    return true;
}

static void add_metric(Composer *c, const GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    guint counts[VERDICTS] = {0};

    LIST_EACH (const Comparison, one, comparisons)
        counts[one->verdict]++;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        if (counts[verdict])
            gather(c, pieces,
                   words(c, "%u %s", counts[verdict], verdict_word(c, first->metric, verdict)));
    }
    if (comparisons->len > MOST_WITH_MEANS || !follow_from_means(c, comparisons)) {
        add_text(c, BLOCK_PARAGRAPH, "By %s, against %s: %s.", name_of(c, first->metric),
                 baseline_phrase(c, first), join_words(c, pieces, ", ", " and "));
        return;
    }
    add_text(c, BLOCK_PARAGRAPH, "By %s:", name_of(c, first->metric));
    add_each(c, comparisons);
}

void add_other_metrics(Composer *c)
{
    const GPtrArray *metrics = c->findings->compared_metrics;
    const Comparison *like = c->findings->headline->comparison;

    for (guint i = 1; like && i < list_length(metrics) && i <= MOST_OTHER_METRICS; i++) {
        g_autoptr(GPtrArray) comparisons = along(c, metrics->pdata[i], like->factor);
        if (comparisons->len)
            add_metric(c, comparisons);
    }
}
