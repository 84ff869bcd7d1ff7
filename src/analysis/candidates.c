#include "analysis/candidates.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/comparable.h"
#include "analysis/search.h"
#include "analysis/summary.h"
#include "base/text.h"

double variant_median(const TableVariant *variant, const char *metric)
{
    g_autoptr(GArray) values = counted_values(variant, &variant->metrics, metric);
    return sample_median(sample_of(values));
}

static void judge(Entrant *entrant, const TableVariant *variant, const Question *question)
{
    const cJSON *candidate = variant_candidate(variant);
    const char *reason = NULL;
    RowStatus status = variant_status(variant, &reason);

    if (entrant->discarded)
        return;
    entrant->discarded =
        json_get(candidate, "same_as")        ? "identical"
        : json_yes(candidate, "build_failed") ? "build_failed"
        : status != ROW_OK                    ? row_status_name(status)
        : !is_complete(variant, json_first(question->metrics)->valuestring, question) ? "incomplete"
                                                                                      : NULL;
    entrant->reason = reason;
    if (entrant->discarded)
        entrant->value = NAN;
}

static double usual_baseline(const GPtrArray *stages, const char *metric)
{
    g_autoptr(GArray) medians = g_array_new(false, false, sizeof(double));

    for (guint i = 0; i < stages->len; i++) {
        const SearchStage *stage = stages->pdata[i];
        double median =
            stage->kind == STAGE_SAMPLE ? variant_median(stage->variants->pdata[0], metric) : NAN;
        if (!isnan(median))
            g_array_append_val(medians, median);
    }
    return sample_median(sample_of(medians));
}

/* The machine's speed wanders from batch to batch, and each batch's baseline shows by how much. */
static void add_samples(GArray *entrants, const SearchStage *stage, const Question *question,
                        double usual)
{
    const char *metric = json_first(question->metrics)->valuestring;
    double scale = usual / variant_median(stage->variants->pdata[0], metric);

    for (guint i = 1; i < stage->variants->len; i++) {
        Entrant entrant = {.variant = stage->variants->pdata[i]};
        entrant.value =
            variant_median(entrant.variant, metric) * (isfinite(scale) && scale > 0 ? scale : 1);
        judge(&entrant, entrant.variant, question);
        g_array_append_val(entrants, entrant);
    }
}

/* More runs give a sample more chances to go wrong. */
static void judge_again(GArray *entrants, const SearchStage *final, const Question *question)
{
    for (guint f = 1; f < final->variants->len; f++) {
        const TableVariant *finalist = final->variants->pdata[f];
        for (guint i = 0; i < entrants->len; i++) {
            Entrant *entrant = &g_array_index(entrants, Entrant, i);
            if (text_equal(entrant->variant->name, finalist->name))
                judge(entrant, finalist, question);
        }
    }
}

GArray *stages_entrants(const GPtrArray *stages, const Question *question)
{
    const char *metric = json_first(question->metrics)->valuestring;
    GArray *entrants = g_array_new(false, false, sizeof(Entrant));
    double usual = usual_baseline(stages, metric);

    for (guint s = 0; s < stages->len; s++) {
        const SearchStage *stage = stages->pdata[s];
        for (guint i = 0; stage->kind == STAGE_SWEEP && i < stage->variants->len; i++) {
            Entrant entrant = {.variant = stage->variants->pdata[i],
                               .value = variant_mean(stage->variants->pdata[i], metric)};
            judge(&entrant, entrant.variant, question);
            g_array_append_val(entrants, entrant);
        }
        if (stage->kind == STAGE_BASELINE) {
            Entrant baseline = {
                .variant = stage->variants->pdata[0], .value = usual, .is_baseline = true};
            g_array_append_val(entrants, baseline);
        }
        if (stage->kind == STAGE_SAMPLE)
            add_samples(entrants, stage, question, usual);
        if (stage->kind == STAGE_FINAL)
            judge_again(entrants, stage, question);
    }
    return entrants;
}

typedef struct {
    const GArray *entrants;
    int sign;
} Ranking;

static int best_first(const void *left, const void *right, void *data)
{
    const Ranking *ranking = data;
    double a = g_array_index(ranking->entrants, Entrant, *(const guint *)left).value,
           b = g_array_index(ranking->entrants, Entrant, *(const guint *)right).value;
    return ranking->sign * ((a > b) - (a < b));
}

GArray *entrants_ranked(const GArray *entrants, const Question *question)
{
    int sign = (int)metric_sign(question, json_first(question->metrics)->valuestring);
    GArray *ranked = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; i < entrants->len; i++) {
        const Entrant *entrant = &g_array_index(entrants, Entrant, i);
        if (!entrant->is_baseline && !isnan(entrant->value))
            g_array_append_val(ranked, i);
    }
    g_array_sort_with_data(ranked, best_first, &(Ranking){entrants, sign});
    return ranked;
}
