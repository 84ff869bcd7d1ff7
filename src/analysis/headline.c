#include "analysis/headline.h"

#include <math.h>

#include "analysis/evidence.h"
#include "base/text.h"

static double mean_of(const cJSON *variant, const char *metric)
{
    return json_value(json_at(variant, "metrics", metric, "mean", NULL));
}

/* A variant whose evidence is not whole cannot be the best, whatever its mean. */
static void find_extremes(cJSON *headline, const cJSON *findings, double sign)
{
    const char *metric = findings_metric(findings);
    const cJSON *best = NULL, *worst = NULL;
    int measured = 0;

    JSON_EACH (variant, json_get(findings, "variants")) {
        double score = sign * mean_of(variant, metric);
        if (isnan(score) || json_yes(variant, "unranked"))
            continue;
        measured++;
        best = !best || score < sign * mean_of(best, metric) ? variant : best;
        worst = !worst || score > sign * mean_of(worst, metric) ? variant : worst;
    }
    json_set_number(headline, "measured", measured);
    json_set_text(headline, "first", json_text(best, "name"));
    json_set_text(headline, "last", json_text(worst, "name"));
    if (!cJSON_IsBool(json_at(findings, "metric_info", metric, "higher_is_better", NULL)))
        return;
    json_set_text(headline, "best", json_text(best, "name"));
    json_set_text(headline, "worst", json_text(worst, "name"));
}

typedef struct {
    const cJSON *first, *with_ratio, *gain, *loss;
    const cJSON *change; /* the largest, where no direction is known */
    int count, ratios;
    bool one_baseline, one_candidate;
} Tally;

static bool same_text(const cJSON *a, const cJSON *b, const char *key)
{
    return text_equal(json_text(a, key), json_text(b, key));
}

/* Of the comparisons of the first metric along the first factor. */
static Tally tally_verdicts(cJSON *headline, const cJSON *findings, double sign)
{
    Tally tally = {.first = json_first(json_get(findings, "comparisons")),
                   .one_baseline = true,
                   .one_candidate = true};
    cJSON *counts = json_object_in(headline, "verdicts");

    JSON_EACH (one, json_get(findings, "comparisons")) {
        const char *verdict = json_text(one, "verdict");
        double score = sign * json_number(one, "ratio");
        if (!same_text(one, tally.first, "metric") || !same_text(one, tally.first, "factor"))
            continue;
        tally.count++;
        tally.one_baseline = tally.one_baseline && same_text(one, tally.first, "baseline");
        tally.one_candidate = tally.one_candidate && same_text(one, tally.first, "candidate_level");
        json_set_number(counts, verdict, json_int(counts, verdict, 0) + 1);
        if (isnan(score))
            continue;
        tally.with_ratio = tally.ratios++ ? tally.with_ratio : one;
        if (text_equal(verdict, "better") && !(score >= sign * json_number(tally.gain, "ratio")))
            tally.gain = one;
        if (text_equal(verdict, "worse") && !(score <= sign * json_number(tally.loss, "ratio")))
            tally.loss = one;
        if (g_strv_contains(WORDS("higher", "lower"), verdict) &&
            !(fabs(log(score)) <= fabs(log(json_number(tally.change, "ratio")))))
            tally.change = one;
    }
    json_set_number(headline, "comparisons", tally.count);
    json_set_copy(headline, "gain", tally.gain);
    json_set_copy(headline, "loss", tally.loss);
    return tally;
}

static const char *choose_kind(const cJSON *findings, const cJSON *headline, const Tally *tally)
{
    const cJSON *fit = json_first(json_get(findings, "scaling"));
    int measured = json_int(headline, "measured", 0);
    int ratios = tally->ratios;

    if (tally->count && !ratios && (measured > 1 || tally->count == 1))
        return "no_ratio";
    if (measured < 2)
        return measured ? "single" : "nothing";
    if (fit && (!ratios || same_text(fit, tally->first, "factor")))
        return "scaling";
    /* Comparisons that leave most variants out do not speak for the whole. */
    if (4 * ratios < measured)
        return "range";
    if (ratios == 1)
        return "pair";
    if (tally->one_candidate)
        return "tally";
    if (tally->change)
        return "largest";
    if (!tally->gain && !tally->loss)
        return "no_difference";
    return tally->one_baseline ? (tally->gain ? "winner" : "baseline_wins") : "largest";
}

void add_headline(cJSON *findings)
{
    const cJSON *info = json_at(findings, "metric_info", findings_metric(findings), NULL);
    double sign = json_yes(info, "higher_is_better") ? -1 : 1;
    cJSON *headline = json_object_in(findings, "headline");
    Tally tally = tally_verdicts(headline, findings, sign);

    find_extremes(headline, findings, sign);
    json_set_text(headline, "kind", choose_kind(findings, headline, &tally));
    json_set_copy(headline, "comparison",
                  tally.gain         ? tally.gain
                  : tally.loss       ? tally.loss
                  : tally.change     ? tally.change
                  : tally.with_ratio ? tally.with_ratio
                                     : tally.first);
}
