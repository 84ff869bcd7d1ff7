#include "search/proposal.h"

#include "plan/search.h"

const SearchStage *history_first(const History *history)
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
