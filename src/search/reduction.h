/*
 * From the winner to the flags that matter. Its flags are ranked by what leaving each one out
 * costs, and the fewest of the foremost that do as well are kept. Two flags that stand in for each
 * other both look idle until one has gone, so that is repeated while the list shrinks.
 */
#pragma once

#include "search/proposal.h"

/* After the final or a step of the reduction: adds candidates, and gives the next kind. */
StageKind propose_reduction(const SearchHistory *history, const SearchStage *last,
                            Proposal *proposal);
