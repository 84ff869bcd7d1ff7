/* The files outside entries that a plan reads: those it includes, and those it only names. */
#pragma once

#include "bundle/gathering.h"

/* For a Gathering's `before_builds`. */
void hash_included_sources(const Plan *plan, const char *caller_dir, HashCache *hashes);
/* Adds the groups `included` and `named`. `meta` is the program's, if there is one. */
bool gather_inputs(Gathering *gathering, const GPtrArray *variants, const cJSON *meta,
                   GError **err);
