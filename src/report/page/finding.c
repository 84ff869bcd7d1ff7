#include "report/page/finding.h"

#include <math.h>

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define PARTS_NAMED 3
#define LONGEST_ANSWER 600
#define MOST_ANSWERS 20

static const char *side_name(Draft *draft, const cJSON *comparison, const char *side)
{
    return bare_name(draft, json_text(comparison, "factor"), json_text(comparison, side));
}

const char *comparison_sentence(Draft *draft, const cJSON *comparison)
{
    const char *within = settings_name(draft, json_get(comparison, "within"), NULL),
               *baseline = side_name(draft, comparison, "baseline_level"),
               *candidate = side_name(draft, comparison, "candidate_level");

    return keep(draft,
                phrase_comparison(draft->findings, comparison,
                                  *within ? words(draft, "%s with %s", baseline, within) : baseline,
                                  candidate));
}

static const char *verdict_word(const Draft *draft, const char *verdict)
{
    if (!findings_is_time(draft->findings, draft->metric))
        return verdict;
    return text_equal(verdict, "better")  ? "faster"
           : text_equal(verdict, "worse") ? "slower"
                                          : verdict;
}

static int verdict_count(const Draft *draft, const char *verdict)
{
    return json_int(json_get(draft->headline, "verdicts"), verdict, 0);
}

/* "faster in 2, slower in 4 and inconclusive in 1", or else "2 faster, 4 slower and..." */
static const char *tally_of(Draft *draft, bool count_last)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    for (const char *const *verdict =
             WORDS("better", "worse", "higher", "lower", "equivalent", "inconclusive", "failed");
         *verdict; verdict++) {
        const char *word =
            text_equal(*verdict, "failed") ? "without a ratio" : verdict_word(draft, *verdict);
        int count = verdict_count(draft, *verdict);
        if (count_last && count == json_int(draft->headline, "comparisons", 0))
            return words(draft, "%s in %s", word, count == 2 ? "both" : "all");
        if (count)
            g_ptr_array_add(pieces, (void *)(count_last ? words(draft, "%s in %d", word, count)
                                                        : words(draft, "%d %s", count, word)));
    }

    GString *text = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++)
        g_string_append_printf(text, "%s%s",
                               !i                     ? ""
                               : i + 1 == pieces->len ? " and "
                                                      : ", ",
                               (char *)pieces->pdata[i]);
    return keep(draft, g_string_free(text, false));
}

static const char *mean_text(Draft *draft, const cJSON *variant)
{
    return quantity_of(draft, json_number(variant_metric(variant, draft->metric), "mean"),
                       draft->metric);
}

static const char *single_sentence(Draft *draft, const cJSON *variant)
{
    const cJSON *summary = variant_metric(variant, draft->metric);
    const char *surety =
        isnan(json_number(summary, "low")) ? runs_of(draft, variant)
        : has_too_few_runs(summary, findings_unit(draft->findings, draft->metric))
            ? words(draft, "%s, too few for an interval", runs_of(draft, variant))
            : words(draft, "95%% interval %s, %s", interval_of(draft, summary, draft->metric, 2),
                    runs_of(draft, variant));

    return words(draft, "%s%s has a mean %s of %s (%s).",
                 draft->variants->len > 1 ? "Only one variant gave a whole result: " : "",
                 variant_label(draft, variant), name_of(draft, draft->metric),
                 mean_text(draft, variant), surety);
}

static const char *range_sentence(Draft *draft)
{
    const cJSON *best = variant_called(draft, json_text(draft->headline, "first")),
                *worst = variant_called(draft, json_text(draft->headline, "last"));

    return words(draft,
                 "Of %d variants with results, %s has the %s mean %s: %s, where the %s is %s.",
                 json_int(draft->headline, "measured", 0), variant_label(draft, best),
                 findings_higher_is_better(draft->findings, draft->metric) ? "highest" : "lowest",
                 name_of(draft, draft->metric), mean_text(draft, best),
                 findings_higher_is_better(draft->findings, draft->metric) ? "lowest" : "highest",
                 mean_text(draft, worst));
}

static const char *scaling_sentence(Draft *draft)
{
    const cJSON *fits = json_get(draft->findings, "scaling"), *fit = json_first(fits);
    const char *metric = name_of(draft, draft->metric),
               *size = name_of(draft, factor_label(json_text(fit, "factor")));
    double least = INFINITY, most = -INFINITY;

    if (!fit->next)
        return words(draft, "%s scales as %s to the power %.2f (95%% interval %.2f to %.2f).",
                     metric, size, json_number(fit, "exponent"), json_number(fit, "low"),
                     json_number(fit, "high"));
    JSON_EACH (each, fits) {
        least = fmin(least, json_number(each, "exponent"));
        most = fmax(most, json_number(each, "exponent"));
    }
    return words(draft, "%s scales as %s to a power of %.2f to %.2f, across %d series.", metric,
                 size, least, most, json_length(fits));
}

static const char *headline_of(Draft *draft, const char *kind, const cJSON *comparison)
{
    int count = json_int(draft->headline, "comparisons", 0);

    if (text_equal(kind, "nothing"))
        return words(draft, "No variant gave a usable value of %s.", name_of(draft, draft->metric));
    if (text_equal(kind, "no_ratio"))
        return document_clip(draft->document, comparison_sentence(draft, comparison),
                             LONGEST_ANSWER);
    if (text_equal(kind, "single"))
        return single_sentence(draft, variant_called(draft, json_text(draft->headline, "first")));
    if (text_equal(kind, "scaling"))
        return scaling_sentence(draft);
    if (text_equal(kind, "range"))
        return range_sentence(draft);
    if (text_equal(kind, "tally"))
        return words(draft, "In %d comparisons with %s, %s is %s.", count,
                     side_name(draft, comparison, "baseline_level"),
                     side_name(draft, comparison, "candidate_level"), tally_of(draft, true));
    if (text_equal(kind, "no_difference"))
        return words(draft, "None of %d comparisons shows a difference from %s (%s).", count,
                     side_name(draft, comparison, "baseline_level"), tally_of(draft, false));
    if (text_equal(kind, "baseline_wins"))
        return words(draft, "None of %d candidates is shown to be %s than %s (%s).", count,
                     verdict_word(draft, "better"), side_name(draft, comparison, "baseline_level"),
                     tally_of(draft, false));
    return comparison_sentence(draft, comparison);
}

static void add_paragraph(Draft *draft, const char *text)
{
    if (text)
        document_add(draft->document, BLOCK_PARAGRAPH, text);
}

static const char *extreme_of(Draft *draft, const char *which)
{
    const cJSON *comparison = json_get(draft->headline, which);

    return !comparison ? ""
                       : words(draft, "The largest %s is %s× the %s, with %s. ", which,
                               keep(draft, format_ratio(json_number(comparison, "ratio"))),
                               findings_is_time(draft->findings, draft->metric)
                                   ? "time"
                                   : name_of(draft, draft->metric),
                               settings_name(draft, json_get(comparison, "within"), NULL));
}

/* What the headline leaves out. */
static const char *support_of(Draft *draft, const char *kind, const cJSON *comparison)
{
    g_autofree char *more = phrase_more_rounds(comparison),
                    *parts = phrase_parts(comparison, PARTS_NAMED);
    const char *cause = !parts ? ""
                               : words(draft, "Most of the difference: %s.",
                                       document_clip(draft->document, parts, LONGEST_ANSWER));

    if (text_equal(kind, "pair"))
        return more ? words(draft, "At this noise, %s.", more) : cause;
    if (text_equal(kind, "tally"))
        return words(draft, "%s%s", extreme_of(draft, "gain"), extreme_of(draft, "loss"));
    if (text_equal(kind, "winner") || text_equal(kind, "largest"))
        return words(draft, "That is the largest %s among %d comparisons (%s). %s",
                     json_get(draft->headline, "gain")   ? "gain"
                     : json_get(draft->headline, "loss") ? "loss"
                                                         : "difference",
                     json_int(draft->headline, "comparisons", 0), tally_of(draft, false), cause);
    if (text_equal(kind, "no_difference") || text_equal(kind, "baseline_wins"))
        return range_sentence(draft);
    return "";
}

static void add_cautions(Draft *draft)
{
    int failed = 0, warnings = 0;

    for (guint i = 0; i < draft->variants->len; i++)
        failed += !text_equal(json_text(draft->variants->pdata[i], "status"), "ok");
    JSON_EACH (warning, json_get(draft->findings, "warnings")) {
        /* This one changes what every interval on the page means. */
        if (text_equal(json_text(warning, "kind"), "steps_not_independent"))
            document_add(
                draft->document, BLOCK_CAUTION,
                words(draft, "%s %s", json_text(warning, "text"), json_text(warning, "remedy")));
        else
            warnings++;
    }
    if (failed)
        document_add(draft->document, BLOCK_CAUTION,
                     words(draft,
                           "%d of %u variant%s had runs that failed or could not run; see "
                           "“Failures and warnings”.",
                           failed, draft->variants->len, text_plural(draft->variants->len)));
    else if (warnings)
        document_add(draft->document, BLOCK_REMARK,
                     words(draft, "See also the warning%s below.", text_plural(warnings)));
}

static void add_answers(Draft *draft, const cJSON *answers)
{
    Sheet *sheet = json_first(answers) ? document_add_sheet(draft->document) : NULL;

    JSON_EACH (answer, answers) {
        for (const char *const *key = WORDS("question", "answer");
             *key && sheet_rows(sheet) < MOST_ANSWERS; key++)
            sheet_add_text(sheet,
                           document_clip(draft->document, json_text(answer, *key), LONGEST_ANSWER));
    }
}

void add_finding(Draft *draft)
{
    const char *kind = json_text(draft->headline, "kind");
    const cJSON *comparison = json_get(draft->headline, "comparison");

    draft->document->headline = headline_of(draft, kind, comparison);

    const char *support = support_of(draft, kind, comparison);
    add_paragraph(draft, *support ? support : NULL);
    add_answers(draft, json_get(draft->findings, "answers"));
    add_paragraph(draft, keep(draft, phrase_gate(draft->findings)));
    if (json_text(draft->findings, "selection"))
        add_paragraph(draft,
                      words(draft, "The runs were selected with: %s.",
                            document_clip(draft->document, json_text(draft->findings, "selection"),
                                          LONGEST_ANSWER)));
    add_cautions(draft);
}
