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

Candidate *candidates_add(GPtrArray *candidates, const TableVariant *variant, double value)
{
    Candidate *candidate = list_add(&candidates, g_new(Candidate, 1));

    *candidate = (Candidate){.variant = variant, .value = value};
    return candidate;
}

/* The machine's speed wanders from batch to batch, and each batch's baseline shows by how much. */
static void add_samples(GPtrArray *candidates, const SearchStage *stage, const Question *question,
                        double usual)
{
    const char *metric = question->metric;
    double scale = usual / variant_median(stage->variants->pdata[0], metric);

    for (guint i = 1; i < stage->variants->len; i++) {
        const TableVariant *variant = stage->variants->pdata[i];
        double value = variant_median(variant, metric) * (isfinite(scale) && scale > 0 ? scale : 1);
        judge(candidates_add(candidates, variant, value), variant, question);
    }
}

/* More runs give a sample more chances to go wrong. */
static void judge_again(GPtrArray *candidates, const SearchStage *final, const Question *question)
{
    for (guint i = 1; i < final->variants->len; i++) {
        const TableVariant *finalist = final->variants->pdata[i];
        LIST_EACH (Candidate, candidate, candidates)
            if (text_equal(candidate->variant->name, finalist->name))
                judge(candidate, finalist, question);
    }
}

GPtrArray *stages_candidates(const GPtrArray *stages, const Question *question)
{
    const char *metric = question->metric;
    GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
    double usual = usual_baseline(stages, metric);

    LIST_EACH (const SearchStage, stage, stages) {
        if (stage->kind == STAGE_SWEEP)
            LIST_EACH (const TableVariant, variant, stage->variants)
                judge(candidates_add(candidates, variant, variant_mean(variant, metric)), variant,
                      question);
        if (stage->kind == STAGE_BASELINE)
            candidates_add(candidates, stage->variants->pdata[0], usual)->is_baseline = true;
        if (stage->kind == STAGE_SAMPLE)
            add_samples(candidates, stage, question, usual);
        if (stage->kind == STAGE_FINAL)
            judge_again(candidates, stage, question);
    }
    return candidates;
}

static int best_first(const void *left, const void *right, void *sign)
{
    const Candidate *a = *(Candidate *const *)left, *b = *(Candidate *const *)right;
    return *(int *)sign * compare_numbers(&a->value, &b->value);
}

GPtrArray *candidates_rank(GPtrArray *candidates, const Question *question)
{
    int sign = (int)metric_sign(question, question->metric), rank = 0;
    GPtrArray *ranked = g_ptr_array_new();

    LIST_EACH (Candidate, candidate, candidates)
        if (!candidate->is_baseline && !isnan(candidate->value))
            g_ptr_array_add(ranked, candidate);
    g_ptr_array_sort_with_data(ranked, best_first, &sign);
    LIST_EACH (Candidate, candidate, ranked)
        candidate->rank = ++rank;
    return ranked;
}
