/* A stage that is about to run, its plan (an ordinary one), and the record that it follows from. */
#pragma once

#include "analysis/question.h"
#include "plan/plan.h"
#include "table/stages.h"

typedef struct {
    cJSON *document, *space; /* as the search began; a sweep has no space */
    Plan *plan;              /* that document's keys */
    Table *table;            /* the stages so far, each apart */
    GPtrArray *stages;       /* of SearchStage, all finished */
    Question *question;      /* NULL before the first stage */
} SearchHistory;

typedef struct {
    StageInfo *stage;
    GPtrArray *candidates; /* of SearchCandidate, the baseline first; none for a sweep */
    cJSON *plan;
} Proposal;

/* NULL before the first stage. */
const SearchStage *history_first(const SearchHistory *history);
/* An empty one if a damaged record has none. */
const SearchCandidate *candidate_of(const TableVariant *variant);
/* The flags as one piece of text, or BASELINE_LEVEL if there are none. */
char *flags_name(GStrv flags);

/* Copies the flags. The baseline's are NULL. */
void proposal_add(Proposal *proposal, GStrv flags);
void proposal_clear(Proposal *proposal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proposal, proposal_clear)

/* Makes `flags` the one factor, with a level for each of the proposal's candidates. */
cJSON *plan_for_candidates(const SearchHistory *history, const Proposal *proposal);
cJSON *plan_for_sweep(const SearchHistory *history);
/* Of a sweep: `pairs` has TableVariants, each baseline along the factor followed by its best. */
cJSON *plan_for_confirmation(const SearchHistory *history, const char *factor,
                             const GPtrArray *pairs);
/* With nothing to confirm, one run of one variant closes the record. */
cJSON *plan_for_one_run(const SearchHistory *history, const TableVariant *variant);
