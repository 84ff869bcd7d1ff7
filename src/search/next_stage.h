/* The next stage follows from the record of those before it, so a search can stop at any point. */
#pragma once

#include "search/proposal.h"

Proposal propose(const SearchHistory *history);
/* The first samples, for --dry_run. */
Proposal propose_preview(const SearchHistory *history);
