/* The files outside entries that a plan reads: those it includes, and those it only names. */
#pragma once

#include "build/program.h"
#include "bundle/gathering.h"

/* For a Gathering's `before_builds`. */
void hash_included_sources(const Plan *plan, const char *caller_dir, HashCache *hashes);
/* Adds the groups `included` and `named`. The program may be NULL. */
bool gather_inputs(Gathering *gathering, const GPtrArray *variants, const Program *program,
                   GError **err);
