#include "report/sections/headline.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/answers.h"
#include "report/sections/conclusions.h"
#include "report/sections/digest.h"
#include "report/sections/means.h"
#include "report/sections/search.h"
#include "report/sections/suite.h"
#include "report/sections/verdicts.h"

#define LONGEST_HEADLINE 600
#define LONGEST_OUTCOME 500

static const char *title_of(Composer *c)
{
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
    const char *cid = c->findings->experiment ? c->findings->experiment : "";
    const char *name = name_of(c, strchr(cid, ':') ? strrchr(cid, ':') + 1 : cid);

    LIST_EACH (const RecordingSummary, recording, c->findings->recordings)
        g_hash_table_add(entries, recording->experiment ? recording->experiment : "");

    int more = (int)g_hash_table_size(entries) - 1;
    if (more <= 0)
        return name;

    int prefix = (int)shared_prefix(c, "experiment");
    if (!prefix)
        return words(c, "%s and %d more experiment%s", name, more, text_plural(more));
    return words(
        c, "%s* (%d experiments)",
        name_of(c, words(c, "%.*s", prefix, level_of(c->variants->pdata[0], "experiment"))),
        more + 1);
}

/* "faster in 2, slower in 4 and inconclusive in 1", or else "2 faster, 4 slower and..." */
static const char *tally_of(Composer *c, bool count_last)
{
    const Headline *headline = c->findings->headline;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        const char *word =
            verdict == VERDICT_FAILED ? "without a ratio" : verdict_word(c, c->metric, verdict);
        int count = headline->verdicts[verdict];

        if (count)
            gather(c, pieces,
                   count_last ? words(c, "%s in %d", word, count) : words(c, "%d %s", count, word));
    }
    return join_words(c, pieces, ", ", " and ");
}

static const char *mean_of(Composer *c, const VariantSummary *variant)
{
    return quantity_of(c, summary_mean(variant, c->metric), findings_unit(c->findings, c->metric));
}

static const char *single_sentence(Composer *c, const VariantSummary *variant)
{
    const MetricSummary *figures = figures_of(variant, c->metric);
    const char *runs = variant ? runs_of(c, variant) : "";
    const char *surety =
        isnan(figures->mean.low) ? runs : words(c, "%s, %s", surety_of(c, figures), runs);

    return words(c, "%s%s has a mean %s of %s (%s).",
                 c->variants->len > 1 ? "Only one variant gave a whole result: " : "",
                 variant_label(c, variant), name_of(c, c->metric), mean_of(c, variant), surety);
}

static const char *range_sentence(Composer *c)
{
    const Headline *headline = c->findings->headline;
    const VariantSummary *first = variant_called(c, headline->first);
    bool higher = findings_direction(c->findings, c->metric) == DIRECTION_HIGHER;

    return words(c, "Of %d variants with results, %s has the %s mean %s: %s, where the %s is %s.",
                 headline->measured, variant_label(c, first), higher ? "highest" : "lowest",
                 name_of(c, c->metric), mean_of(c, first), higher ? "lowest" : "highest",
                 mean_of(c, variant_called(c, headline->last)));
}

static const char *scaling_sentence(Composer *c)
{
    const GPtrArray *laws = c->findings->scaling;
    const PowerLaw *first = laws->pdata[0];
    const char *metric = name_of(c, c->metric), *size = factor_name(c, first->factor);
    double least = INFINITY, most = -INFINITY;
    bool misses = false;

    if (laws->len == 1 && first->misses)
        return words(c,
                     "%s scales as %s to the power %.2f between the two largest sizes, and %.2f "
                     "between the two smallest.",
                     metric, size, first->last_exponent, first->first_exponent);
    if (laws->len == 1)
        return words(c, "%s scales as %s to the power %.2f (95%% interval %.2f to %.2f).", metric,
                     size, first->exponent.value, first->exponent.low, first->exponent.high);
    LIST_EACH (const PowerLaw, law, laws)
        misses = misses || law->misses;
    LIST_EACH (const PowerLaw, law, laws) {
        least = fmin(least, misses ? law->last_exponent : law->exponent.value);
        most = fmax(most, misses ? law->last_exponent : law->exponent.value);
    }
    return words(c, "%s scales as %s to a power of %.2f to %.2f%s, across %u series.", metric, size,
                 least, most, misses ? " between the two largest sizes" : "", laws->len);
}

/* "both", "all 3" */
static const char *all_of(Composer *c, int count)
{
    return count == 2 ? "both" : words(c, "all %d", count);
}

static const char *tally_sentence(Composer *c, const Headline *headline)
{
    const Comparison *one = headline->comparison;
    const char *candidate = level_phrase(c, one->factor, one->candidate_level),
               *baseline = baseline_phrase(c, one);
    const char *verdict = verdict_word(c, c->metric, one->verdict),
               *all = all_of(c, headline->comparisons);

    if (headline->verdicts[one->verdict] < headline->comparisons)
        return words(c, "In %d comparisons with %s, %s is %s.", headline->comparisons, baseline,
                     candidate, tally_of(c, true));
    if (one->verdict == VERDICT_INCONCLUSIVE)
        return words(
            c, "The runs do not show whether %s is %s than %s: %s comparisons are inconclusive.",
            candidate, is_time(c, c->metric) ? "faster or slower" : "higher or lower", baseline,
            all);
    return words(c, "%s is %s %s %s in %s comparisons.", candidate, verdict,
                 one->verdict == VERDICT_EQUIVALENT ? "to" : "than", baseline, all);
}

static const char *baseline_sentence(Composer *c, const Headline *headline)
{
    const char *baseline = baseline_phrase(c, headline->comparison),
               *better = verdict_word(c, c->metric, VERDICT_BETTER);

    if (headline->verdicts[VERDICT_WORSE] == headline->comparisons)
        return words(c, "%s is %s than %s others.", baseline, better,
                     all_of(c, headline->comparisons));
    return words(c, "No other is shown to be %s than %s (%s).", better, baseline,
                 tally_of(c, false));
}

static const char *sentence_of(Composer *c, const Headline *headline)
{
    const Comparison *comparison = headline->comparison;

    switch (headline->kind) {
    case HEADLINE_NOTHING:
        return words(c, "No variant gave a usable value of %s.", name_of(c, c->metric));
    case HEADLINE_SINGLE:
        return single_sentence(c, variant_called(c, headline->first));
    case HEADLINE_SCALING:
        return scaling_sentence(c);
    case HEADLINE_RANGE:
        return range_sentence(c);
    case HEADLINE_TALLY:
        return tally_sentence(c, headline);
    case HEADLINE_NO_DIFFERENCE:
        if (headline->verdicts[VERDICT_INCONCLUSIVE] == headline->comparisons)
            return words(c,
                         "The runs do not show how the others compare with %s: %s comparisons are "
                         "inconclusive.",
                         baseline_phrase(c, comparison), all_of(c, headline->comparisons));
        return words(c, "No comparison shows a difference from %s (%s).",
                     baseline_phrase(c, comparison), tally_of(c, false));
    case HEADLINE_BASELINE_WINS:
        return baseline_sentence(c, headline);
    case HEADLINE_NO_RATIO:
        return clip_to(c, verdict_sentence(c, comparison), LONGEST_HEADLINE);
    default:
        return verdict_sentence(c, comparison);
    }
}

static const char *extreme_of(Composer *c, const char *which, const Comparison *comparison)
{
    if (!comparison)
        return "";
    return words(c, "The largest %s is %s× the %s, with %s. ", which,
                 keep(c, format_ratio(comparison->ratio.value)),
                 is_time(c, c->metric) ? "time" : name_of(c, c->metric),
                 settings_name(c, comparison->within, NULL));
}

static void add_rank(Composer *c, const Headline *headline)
{
    if (headline->at_largest_size)
        add_text(c, BLOCK_PARAGRAPH,
                 "That is the largest difference at the largest size. In all there are %d "
                 "comparisons (%s).",
                 headline->comparisons, tally_of(c, false));
    else
        add_text(c, BLOCK_PARAGRAPH, "That is the largest %s among %d comparisons (%s).",
                 headline->gain   ? "gain"
                 : headline->loss ? "loss"
                                  : "difference",
                 headline->comparisons, tally_of(c, false));
}

/* What the headline leaves out. */
static void add_support(Composer *c, const Headline *headline)
{
    HeadlineKind kind = headline->kind;
    bool ranked = kind == HEADLINE_WINNER || kind == HEADLINE_LARGEST;
    bool negative = kind == HEADLINE_NO_DIFFERENCE || kind == HEADLINE_BASELINE_WINS;

    if (ranked)
        add_rank(c, headline);
    if (!ranked && !negative && kind != HEADLINE_PAIR && kind != HEADLINE_TALLY)
        return;

    bool listed = add_digest(c, headline->comparison);
    if (!listed && kind == HEADLINE_TALLY && (headline->gain || headline->loss))
        add_text(c, BLOCK_PARAGRAPH, "%s%s", extreme_of(c, "gain", headline->gain),
                 extreme_of(c, "loss", headline->loss));
    if (!listed && negative)
        add_text(c, BLOCK_PARAGRAPH, "%s", range_sentence(c));
    if (kind == HEADLINE_PAIR || ranked)
        add_verdict_notes(c, headline->comparison);
}

static void lead_with_answer(Composer *c, const StudyAnswer *answer)
{
    const char *rivals = answer_rivals(c, answer);

    if (!text_is_empty(answer->question))
        add_text(c, BLOCK_PARAGRAPH, "%s", clip(c, answer->question))->preface = true;
    c->document->headline = clip_to(c, answer_headline(c, answer), LONGEST_HEADLINE);
    if (*rivals)
        add_text(c, BLOCK_PARAGRAPH, "%s", rivals);
}

void compose_headline(Composer *c)
{
    const SearchSummary *search = c->findings->search;
    const StudyAnswer *answer = leading_answer(c);
    bool suite = list_length(c->findings->suites), repeated = list_length(c->findings->conclusions);
    const char *finding = suite    ? suite_headline(c)
                          : search ? clip_to(c, search_outcome(c), LONGEST_OUTCOME)
                                   : sentence_of(c, c->findings->headline);

    c->document->title = title_of(c);
    c->document->headline = c->findings->replay_of
                                ? clip_to(c, replay_headline(c, finding), LONGEST_HEADLINE)
                                : finding;
    if (repeated)
        add_then_and_now(c);
    if (repeated && suite)
        add_text(c, BLOCK_PARAGRAPH, "In the replay alone: %s", finding);
    if (suite)
        compose_suite_changes(c);
    else if (answer)
        lead_with_answer(c, answer);
    else if (!search && !repeated)
        add_support(c, c->findings->headline);
    else if (search && list_length(search->confirmations))
        add_text(c, BLOCK_PARAGRAPH,
                 "That comes from fresh rounds, run after the winner was chosen. So do all the "
                 "figures down to “How the winner was chosen”.");
    if (!suite && !search && !repeated)
        add_other_metrics(c);
}
