#include "search/proposal.h"

#include <math.h>

#include "analysis/values.h"
#include "base/random.h"
#include "base/words.h"
#include "plan/search.h"

/* The few builds that are left get this many times as many runs as a sample. */
#define CLOSER_LOOK 4
/* A miscompiled loop may never end. */
#define PATIENCE_SECONDS 10
#define PATIENCE_FACTOR 20

const SearchStage *history_first(const SearchHistory *history)
{
    return history->stages->len ? history->stages->pdata[0] : NULL;
}

const SearchCandidate *candidate_of(const TableVariant *variant)
{
    static const SearchCandidate none;
    return variant->description->candidate ? variant->description->candidate : &none;
}

char *flags_name(GStrv flags)
{
    return flags && *flags ? g_strjoinv(" ", flags) : g_strdup(BASELINE_LEVEL);
}

void proposal_add(Proposal *proposal, GStrv flags)
{
    SearchCandidate *candidate = list_add(&proposal->candidates, search_candidate_new());
    candidate->flags = flags ? g_strdupv(flags) : g_new0(char *, 1);
}

void proposal_clear(Proposal *proposal)
{
    stage_info_free(proposal->stage);
    list_free(&search_candidate_type, proposal->candidates);
    cJSON_Delete(proposal->plan);
}

cJSON *plan_for_sweep(const SearchHistory *history)
{
    const SearchStage *first = history_first(history);
    cJSON *plan = json_copy(history->document);
    uint64_t state = (uint64_t)(history->stages->len + 1) << 32 | (uint32_t)history->plan->seed;

    WORDS_EACH (key, WORDS("search", "confirm", "samples", "search_budget", "sample_repetitions"))
        json_remove(plan, key);
    if (!first)
        return plan;
    /* No two stages share their rounds. */
    json_set_number(plan, "seed", random_below(&state, G_MAXINT));
    /* A program's loop is calibrated once, so that every stage does the same work. */
    json_set_copy(plan, "repeat", json_get(first->recording->header->plan, "repeat"));
    return plan;
}

static void compare_no_outputs(cJSON *plan)
{
    json_remove(plan, "same_output");
    json_remove(plan, "tolerance");
    json_remove(plan, "same_arrays");
    json_remove(plan, "array_tolerance");
}

static void set_rounds(cJSON *plan, const SearchHistory *history, StageKind kind)
{
    const SearchStage *first = history_first(history);
    double usual = first ? variant_median(first->variants->pdata[0], "wall_time") : NAN;
    int times = kind >= STAGE_FINAL && kind != STAGE_CONFIRM ? CLOSER_LOOK : 1;

    json_set_number(plan, "repetitions", (double)times * history->plan->sample_repetitions);
    if (!isnan(usual) && !json_get(plan, "timeout"))
        json_set_number(plan, "timeout", ceil(PATIENCE_SECONDS + PATIENCE_FACTOR * usual));
}

cJSON *plan_for_candidates(const SearchHistory *history, const Proposal *proposal)
{
    cJSON *plan = plan_for_sweep(history),
          *levels = json_set(json_object_in(plan, "vary"), "flags", cJSON_CreateArray());
    bool compares = proposal->candidates->len > 1;

    LIST_EACH (const SearchCandidate, candidate, proposal->candidates) {
        g_autofree char *name = flags_name(candidate->flags);
        cJSON *level = json_push_object(levels);
        json_set_text(level, "name", name);
        json_set_text(json_object_in(level, "set"), "flags",
                      *candidate->flags ? name : json_text_or(plan, "flags", ""));
    }
    if (!compares)
        compare_no_outputs(plan);
    else if (history->plan->same_output_asked == MAYBE_UNKNOWN && !*history->plan->same_arrays)
        json_set_bool(plan, "same_output", true);
    /* The plan's own rule is for the confirmation, unless that has nothing to compare. */
    if (proposal->stage->kind != STAGE_CONFIRM || !compares)
        set_rounds(plan, history, proposal->stage->kind);
    return plan;
}

static cJSON *plan_for_only(const SearchHistory *history, const TableVariant *const *variants,
                            guint count)
{
    cJSON *plan = plan_for_sweep(history), *only = json_set(plan, "only", cJSON_CreateArray());

    plan_forget_questions(plan);
    for (guint i = 0; i < count; i++)
        json_push(only, json_copy(variants[i]->factors));
    return plan;
}

cJSON *plan_for_confirmation(const SearchHistory *history, const char *factor,
                             const GPtrArray *pairs)
{
    cJSON *plan = plan_for_only(history, (const TableVariant *const *)pairs->pdata, pairs->len);
    const TableVariant *baseline = pairs->pdata[pairs->len - 2];

    json_set(plan, "by", json_from_words(WORDS(factor)));
    json_set_text(plan, "baseline", json_text(baseline->factors, factor));
    return plan;
}

cJSON *plan_for_one_run(const SearchHistory *history, const TableVariant *variant)
{
    cJSON *plan = plan_for_only(history, &variant, 1);

    json_set_number(plan, "repetitions", 1);
    compare_no_outputs(plan);
    return plan;
}
