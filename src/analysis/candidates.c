#include "analysis/candidates.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/values.h"
#include "base/text.h"

static void judge(Candidate *candidate, const TableVariant *variant, const Question *question)
{
    const SearchCandidate *built = variant->description->candidate;
    const char *reason = NULL;
    RowStatus status = variant_status(variant, &reason);

    if (candidate->discarded)
        return;
    candidate->discarded = built && built->same_as        ? "identical"
                           : built && built->build_failed ? "build_failed"
                           : status != ROW_OK             ? row_status_name(status)
                           : !is_complete(variant, question->metric, question) ? "incomplete"
                                                                               : NULL;
    candidate->reason = reason;
    if (candidate->discarded)
        candidate->value = NAN;
}

static double usual_baseline(const GPtrArray *stages, const char *metric)
{
    g_autoptr(GArray) medians = g_array_new(false, false, sizeof(double));

    LIST_EACH (const SearchStage, stage, stages) {
        double median =
            stage->kind == STAGE_SAMPLE ? variant_median(stage->variants->pdata[0], metric) : NAN;
        if (!isnan(median))
            g_array_append_val(medians, median);
    }
    return sample_median(sample_of(medians));
}

/* The machine's speed wanders from batch to batch, and each batch's baseline shows by how much. */
static void add_samples(GArray *candidates, const SearchStage *stage, const Question *question,
                        double usual)
{
    const char *metric = question->metric;
    double scale = usual / variant_median(stage->variants->pdata[0], metric);

    for (guint i = 1; i < stage->variants->len; i++) {
        Candidate candidate = {.variant = stage->variants->pdata[i]};
        candidate.value =
            variant_median(candidate.variant, metric) * (isfinite(scale) && scale > 0 ? scale : 1);
        judge(&candidate, candidate.variant, question);
        g_array_append_val(candidates, candidate);
    }
}

/* More runs give a sample more chances to go wrong. */
static void judge_again(GArray *candidates, const SearchStage *final, const Question *question)
{
    for (guint f = 1; f < final->variants->len; f++) {
        const TableVariant *finalist = final->variants->pdata[f];
        for (guint i = 0; i < candidates->len; i++) {
            Candidate *candidate = &g_array_index(candidates, Candidate, i);
            if (text_equal(candidate->variant->name, finalist->name))
                judge(candidate, finalist, question);
        }
    }
}

GArray *stages_candidates(const GPtrArray *stages, const Question *question)
{
    const char *metric = question->metric;
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    double usual = usual_baseline(stages, metric);

    LIST_EACH (const SearchStage, stage, stages) {
        for (guint i = 0; stage->kind == STAGE_SWEEP && i < stage->variants->len; i++) {
            Candidate candidate = {.variant = stage->variants->pdata[i],
                                   .value = variant_mean(stage->variants->pdata[i], metric)};
            judge(&candidate, candidate.variant, question);
            g_array_append_val(candidates, candidate);
        }
        if (stage->kind == STAGE_BASELINE) {
            Candidate baseline = {
                .variant = stage->variants->pdata[0], .value = usual, .is_baseline = true};
            g_array_append_val(candidates, baseline);
        }
        if (stage->kind == STAGE_SAMPLE)
            add_samples(candidates, stage, question, usual);
        if (stage->kind == STAGE_FINAL)
            judge_again(candidates, stage, question);
    }
    return candidates;
}

typedef struct {
    const GArray *candidates;
    int sign;
} Ranking;

static int best_first(const void *left, const void *right, void *data)
{
    const Ranking *ranking = data;
    double a = g_array_index(ranking->candidates, Candidate, *(const guint *)left).value,
           b = g_array_index(ranking->candidates, Candidate, *(const guint *)right).value;
    return ranking->sign * ((a > b) - (a < b));
}

GArray *candidates_ranked(const GArray *candidates, const Question *question)
{
    int sign = (int)metric_sign(question, question->metric);
    GArray *ranked = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (!candidate->is_baseline && !isnan(candidate->value))
            g_array_append_val(ranked, i);
    }
    g_array_sort_with_data(ranked, best_first, &(Ranking){candidates, sign});
    return ranked;
}
