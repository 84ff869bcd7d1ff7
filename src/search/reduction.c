#include "search/reduction.h"

#include <math.h>

#include "analysis/comparable.h"
#include "analysis/values.h"
#include "base/words.h"

#define MOST_PASSES 4
#define LOSS_CONFIDENCE 0.95
/* The places of the variants in a step of the reduction. */
enum { BASELINE, WHOLE, FIRST_PART };

static GStrv flags_at(const SearchStage *stage, guint index)
{
    return index < stage->variants->len ? candidate_of(stage->variants->pdata[index])->flags : NULL;
}

/* Of builds with the same code only the first is run. */
static const TableVariant *runner_at(const SearchStage *stage, guint index)
{
    const TableVariant *variant = stage->variants->pdata[MIN(index, stage->variants->len - 1)];
    const char *twin = candidate_of(variant)->same_as;

    LIST_EACH (const TableVariant, other, twin ? stage->variants : NULL) {
        g_autofree char *name = flags_name(candidate_of(other)->flags);
        if (text_equal(name, twin))
            return other;
    }
    return variant;
}

typedef struct {
    double size; /* the log of how many times worse; infinite if the build went wrong */
    bool shown;  /* an interval excludes no loss */
} Loss;

/* The median over rounds, since one disturbed run should not decide what is kept. */
static Loss loss_against(const SearchHistory *history, const SearchStage *stage, guint reference,
                         guint index)
{
    const char *metric = history->question->metric;
    const TableVariant *a = runner_at(stage, reference), *b = runner_at(stage, index);
    g_autoptr(GArray) before = counted_values(a, &a->metrics, metric),
                      after = counted_values(b, &b->metrics, metric);
    guint count = MIN(before->len, after->len);
    bool higher = metric_direction(history->question, metric) == DIRECTION_HIGHER;
    g_autofree char *unlike = why_incomparable(a, b, metric, history->question);

    if (unlike || !count)
        return (Loss){INFINITY, true};

    g_autofree double *losses = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        double loss = log(g_array_index(after, double, i) / g_array_index(before, double, i));
        losses[i] = !isfinite(loss) ? 0 : higher ? -loss : loss;
    }

    Summary summary = sample_summarise((Sample){losses, count}, LOSS_CONFIDENCE);
    return (Loss){summary.median, !(summary.mean.low <= 0)};
}

static StageKind propose_ablation(Proposal *proposal, GStrv flags, bool settled)
{
    proposal_add(proposal, flags);
    if (settled || !flags || g_strv_length(flags) < 2) {
        proposal->stage->flags = g_strdupv(flags);
        return STAGE_CONFIRM;
    }
    WORDS_EACH (left_out, flags) {
        g_auto(GStrv) rest = NULL;
        WORDS_EACH (flag, flags) {
            if (flag != left_out)
                words_add(&rest, flag);
        }
        proposal_add(proposal, rest);
    }
    return STAGE_ABLATE;
}

/* A winner that does not even look better than the baseline has no gain to explain. */
static StageKind after_final(const SearchHistory *history, const SearchStage *stage,
                             Proposal *proposal)
{
    double least = INFINITY;
    GStrv winner = NULL;

    for (guint i = 1; i < stage->variants->len; i++) {
        double loss = loss_against(history, stage, BASELINE, i).size;
        if (loss < least) {
            least = loss;
            winner = flags_at(stage, i);
        }
    }
    if (!winner)
        return STAGE_CONFIRM;
    proposal->stage->winner = g_strdupv(winner);
    return propose_ablation(proposal, winner, least >= 0);
}

static StageKind after_ablation(const SearchHistory *history, const SearchStage *stage,
                                Proposal *proposal)
{
    GStrv flags = flags_at(stage, WHOLE);
    guint count = flags ? g_strv_length(flags) : 0;
    g_autofree double *worth = g_new(double, count + 1);
    g_autofree bool *kept = g_new0(bool, count + 1);

    for (guint i = 0; i < count; i++)
        worth[i] = runner_at(stage, FIRST_PART + i) == runner_at(stage, WHOLE)
                       ? -INFINITY
                       : loss_against(history, stage, WHOLE, FIRST_PART + i).size;
    proposal_add(proposal, flags);
    for (guint size = 1; size < count; size++) {
        g_auto(GStrv) part = NULL;
        guint next = count;
        for (guint i = 0; i < count; i++)
            next = !kept[i] && (next == count || worth[i] > worth[next]) ? i : next;
        kept[next] = true;
        for (guint i = 0; i < count; i++) {
            if (kept[i])
                words_add(&part, flags[i]);
        }
        proposal_add(proposal, part);
    }
    return STAGE_REDUCE;
}

/* In much noise no loss is ever shown, so a part must also be nearer the whole than the baseline.
 */
static bool does_as_well(const SearchHistory *history, const SearchStage *stage, guint index)
{
    double gain = loss_against(history, stage, WHOLE, BASELINE).size;
    Loss loss = loss_against(history, stage, WHOLE, index);

    return runner_at(stage, index) != runner_at(stage, BASELINE) &&
           (!loss.shown || loss.size <= log1p(history->question->margin)) &&
           (gain <= 0 || loss.size <= gain / 2);
}

static StageKind after_reduction(const SearchHistory *history, const SearchStage *stage,
                                 Proposal *proposal)
{
    int passes = 0;

    LIST_EACH (const SearchStage, earlier, history->stages)
        passes += earlier->kind == STAGE_REDUCE;
    for (guint i = FIRST_PART; i < stage->variants->len; i++) {
        if (does_as_well(history, stage, i))
            return propose_ablation(proposal, flags_at(stage, i), passes >= MOST_PASSES);
    }
    return propose_ablation(proposal, flags_at(stage, WHOLE), true);
}

StageKind propose_reduction(const SearchHistory *history, const SearchStage *last,
                            Proposal *proposal)
{
    return (last->kind == STAGE_FINAL    ? after_final
            : last->kind == STAGE_ABLATE ? after_ablation
                                         : after_reduction)(history, last, proposal);
}
