#include "search/proposal.h"

#include <math.h>

#include "analysis/analysis.h"
#include "analysis/candidates.h"
#include "analysis/comparable.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "plan/search.h"
#include "search/reduction.h"
#include "search/sampling.h"

#define DEFAULT_SAMPLE_REPETITIONS 3
/* The few builds that are left get this many times as many runs as a sample. */
#define CLOSER_LOOK 4
#define FINALISTS 8
/* A miscompiled loop may never end. */
#define PATIENCE_SECONDS 10
#define PATIENCE_FACTOR 20

void proposal_add(Proposal *proposal, const cJSON *flags)
{
    json_set(json_push_object(proposal->candidates), "flags",
             flags ? json_copy(flags) : cJSON_CreateArray());
}

void proposal_clear(Proposal *proposal)
{
    cJSON_Delete(proposal->about);
    cJSON_Delete(proposal->candidates);
    cJSON_Delete(proposal->plan);
}

static StageKind propose_final(const History *history, Proposal *proposal)
{
    g_autoptr(GArray) entrants = stages_entrants(history->stages, history->question);
    g_autoptr(GArray) ranked = entrants_ranked(entrants, history->question);

    for (guint i = 0; i < MIN(ranked->len, FINALISTS); i++) {
        const Entrant *entrant = &g_array_index(entrants, Entrant, g_array_index(ranked, guint, i));
        proposal_add(proposal, json_get(variant_candidate(entrant->variant), "flags"));
    }
    return ranked->len ? STAGE_FINAL : STAGE_CONFIRM;
}

static StageKind choose_candidates(const History *history, Proposal *proposal)
{
    const GPtrArray *stages = history->stages;

    proposal_add(proposal, NULL);
    if (!stages->len) {
        proposal_add(proposal, NULL);
        return STAGE_BASELINE;
    }
    if (((SearchStage *)stages->pdata[stages->len - 1])->kind >= STAGE_FINAL)
        return propose_reduction(history, proposal);
    return propose_samples(history, proposal) == STAGE_SAMPLE ? STAGE_SAMPLE
                                                              : propose_final(history, proposal);
}

/* The plan's own rule is for the confirmation, unless that has nothing to compare. */
static void set_rounds(const History *history, const Proposal *proposal)
{
    const SearchStage *first = history->stages->len ? history->stages->pdata[0] : NULL;
    int rounds = json_int(history->plan, "sample_repetitions", DEFAULT_SAMPLE_REPETITIONS);
    double usual = first ? variant_median(first->variants->pdata[0], "wall_time") : NAN;

    if (proposal->kind == STAGE_CONFIRM && json_length(proposal->candidates) > 1)
        return;
    json_set_number(proposal->plan, "repetitions",
                    proposal->kind >= STAGE_FINAL && proposal->kind != STAGE_CONFIRM
                        ? CLOSER_LOOK * rounds
                        : rounds);
    if (!isnan(usual) && !json_get(proposal->plan, "timeout"))
        json_set_number(proposal->plan, "timeout",
                        ceil(PATIENCE_SECONDS + PATIENCE_FACTOR * usual));
}

static const TableVariant *member_of(const Table *table, const Group *group, guint index)
{
    return table->variants->pdata[GPOINTER_TO_UINT(group->members->pdata[index])];
}

static const TableVariant *best_candidate(const History *history, const Group *group)
{
    const char *metric = json_first(history->question->metrics)->valuestring;
    double sign = metric_sign(history->question, metric), least = INFINITY;
    const TableVariant *best = NULL;

    for (guint i = 1; i < group->members->len; i++) {
        const TableVariant *variant = member_of(history->table, group, i);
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
static void narrow_sweep(const History *history, cJSON *plan)
{
    const char *factor = cJSON_GetStringValue(json_first(history->question->by));
    g_autoptr(GPtrArray) groups =
        factor ? question_groups(history->question, history->table, factor) : g_ptr_array_new();
    cJSON *only = json_set(plan, "only", cJSON_CreateArray());

    plan_forget_questions(plan);
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        const TableVariant *baseline = member_of(history->table, group, 0),
                           *best = best_candidate(history, group);
        if (!group->has_baseline || !best || variant_status(baseline, NULL) != ROW_OK)
            continue;
        json_push(only, json_copy(baseline->factors));
        json_push(only, json_copy(best->factors));
        json_set(plan, "by", json_from_words(WORDS(factor)));
        json_set_text(plan, "baseline", json_text(baseline->factors, factor));
    }
    if (json_first(only))
        return;
    /* With nothing to confirm, one run of one variant closes the record. */
    json_push(only, json_copy(variant_that_ran(history->table)->factors));
    json_set_number(plan, "repetitions", 1);
    json_remove(plan, "same_output");
    json_remove(plan, "tolerance");
}

static Proposal proposal_new(const History *history)
{
    const SearchStage *first = history->stages->len ? history->stages->pdata[0] : NULL;
    cJSON *plan = stage_plan(history->plan, (int)history->stages->len + 1);

    /* A program's loop is calibrated once, so that every stage does the same work. */
    if (first)
        json_set_copy(plan, "repeat", json_at(first->recording->header, "plan", "repeat", NULL));
    return (Proposal){
        .about = cJSON_CreateObject(), .candidates = cJSON_CreateArray(), .plan = plan};
}

Proposal propose(const History *history)
{
    Proposal proposal = proposal_new(history);

    if (history->space) {
        proposal.kind = choose_candidates(history, &proposal);
        stage_plan_vary(proposal.plan, proposal.candidates);
        set_rounds(history, &proposal);
    } else if (history->stages->len) {
        proposal.kind = STAGE_CONFIRM;
        narrow_sweep(history, proposal.plan);
    }
    json_set_text(proposal.about, "kind", stage_kind_name(proposal.kind));
    if (!history->stages->len) {
        json_set_copy(proposal.about, "plan", history->plan);
        json_set_copy(proposal.about, "space", history->space);
    }
    return proposal;
}

Proposal propose_preview(const History *history)
{
    Proposal proposal = proposal_new(history);

    proposal_add(&proposal, NULL);
    proposal.kind = propose_samples(history, &proposal);
    stage_plan_vary(proposal.plan, proposal.candidates);
    set_rounds(history, &proposal);
    return proposal;
}
