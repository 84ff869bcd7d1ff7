/* The next batch of samples. */
#pragma once

#include "search/proposal.h"

/* Adds candidates after the baseline, and gives STAGE_SAMPLE; or STAGE_NONE once the budget or the
 * space is used up. */
StageKind propose_samples(const SearchHistory *history, Proposal *proposal);
