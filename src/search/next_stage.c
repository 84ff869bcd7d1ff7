#include "search/next_stage.h"

#include <math.h>

#include "analysis/candidates.h"
#include "analysis/comparable.h"
#include "analysis/groups.h"
#include "analysis/values.h"
#include "search/reduction.h"
#include "search/sampling.h"

#define FINALISTS 8

static StageKind propose_final(const SearchHistory *history, Proposal *proposal)
{
    g_autoptr(GPtrArray) candidates = stages_candidates(history->stages, history->question),
                         ranked = candidates_rank(candidates, history->question);

    LIST_EACH (const Candidate, candidate, ranked)
        if (candidate->rank <= FINALISTS)
            proposal_add(proposal, candidate_of(candidate->variant)->flags);
    return ranked->len ? STAGE_FINAL : STAGE_CONFIRM;
}

static StageKind choose_candidates(const SearchHistory *history, Proposal *proposal)
{
    const SearchStage *last =
        history->stages->len ? history->stages->pdata[history->stages->len - 1] : NULL;

    proposal_add(proposal, NULL);
    if (!last) {
        proposal_add(proposal, NULL);
        return STAGE_BASELINE;
    }
    if (last->kind >= STAGE_FINAL)
        return propose_reduction(history, last, proposal);
    return propose_samples(history, proposal) == STAGE_SAMPLE ? STAGE_SAMPLE
                                                              : propose_final(history, proposal);
}

static const TableVariant *best_candidate(const SearchHistory *history, const Group *group)
{
    const char *metric = history->question->metric;
    double sign = metric_sign(history->question, metric), least = INFINITY;
    const TableVariant *best = NULL;

    for (guint i = 1; i < group->members->len; i++) {
        const TableVariant *variant = group_variant(history->table, group, i);
        double cost = sign * trusted_mean(variant, metric, history->question);
        if (cost < least) {
            least = cost;
            best = variant;
        }
    }
    return best;
}

static const TableVariant *variant_that_ran(const Table *table)
{
    guint index = 0;

    while (index + 1 < table->variants->len &&
           variant_status(table->variants->pdata[index], NULL) != ROW_OK)
        index++;
    return table->variants->pdata[index];
}

/* Each baseline meets the best of its candidates again. */
static cJSON *narrow_sweep(const SearchHistory *history)
{
    const char *factor = history->question->factor;
    g_autoptr(GPtrArray) groups =
        factor ? question_groups(history->question, history->table, factor) : NULL;
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();

    LIST_EACH (const Group, group, groups) {
        const TableVariant *baseline = group_variant(history->table, group, 0),
                           *best = best_candidate(history, group);
        if (!group->has_baseline || !best || variant_status(baseline, NULL) != ROW_OK)
            continue;
        g_ptr_array_add(pairs, (void *)baseline);
        g_ptr_array_add(pairs, (void *)best);
    }
    return pairs->len ? plan_for_confirmation(history, factor, pairs)
                      : plan_for_one_run(history, variant_that_ran(history->table));
}

Proposal propose(const SearchHistory *history)
{
    StageInfo *stage = stage_info_new();
    Proposal proposal = {.stage = stage};
    bool is_first = !history->stages->len;

    if (history->space) {
        stage->kind = choose_candidates(history, &proposal);
        proposal.plan = plan_for_candidates(history, &proposal);
    } else {
        stage->kind = is_first ? STAGE_SWEEP : STAGE_CONFIRM;
        proposal.plan = is_first ? plan_for_sweep(history) : narrow_sweep(history);
    }
    if (is_first) {
        stage->plan = json_copy(history->document);
        stage->space = json_copy(history->space);
    }
    return proposal;
}

Proposal propose_preview(const SearchHistory *history)
{
    Proposal proposal = {.stage = stage_info_new()};

    proposal_add(&proposal, NULL);
    proposal.stage->kind = propose_samples(history, &proposal);
    proposal.plan = plan_for_candidates(history, &proposal);
    return proposal;
}
