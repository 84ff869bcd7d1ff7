/* The next stage follows from the record of those before it, so a search can stop at any point. */
#pragma once

#include "analysis/search.h"

typedef struct {
    const cJSON *plan, *space; /* as the search began; a sweep has no space */
    const Table *table;
    const GPtrArray *stages;  /* all finished */
    const Question *question; /* NULL before the first stage */
} History;

typedef struct {
    StageKind kind;
    cJSON *about;      /* for the header's `stage` */
    cJSON *candidates; /* [{flags}], the baseline first; none for a sweep */
    cJSON *plan;
} Proposal;

Proposal propose(const History *history);
/* The first samples, for --dry_run. */
Proposal propose_preview(const History *history);
void proposal_clear(Proposal *proposal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proposal, proposal_clear)

void proposal_add(Proposal *proposal, const cJSON *flags);

/* These two add candidates after the baseline, and return the kind of the stage. */
