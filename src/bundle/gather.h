/* Finding the entries that belong in a bundle. */
#pragma once

#include "build/program.h"
#include "bundle/gathering.h"
#include "deps/dataset.h"

/*
 * Nothing is detected, built or run, so this works where the dependencies are missing. It takes
 * every package, and every soft entry that is not built in, which could meet one of them.
 */
Bundle *bundle_from_plan(const Store *store, const Plan *plan, const char *caller_dir, bool consent,
                         GError **err);

/* The steps for a recording, which takes only what was used: */

bool gather_program(const Gathering *gathering, const Program *program, GError **err);
/* What these dependencies came from. `seen` is a set of the envs that have been dealt with. */
bool gather_providers(const Gathering *gathering, const GPtrArray *deps, GHashTable *seen,
                      GError **err);
bool gather_dataset(const Gathering *gathering, const Dataset *dataset, GError **err);
/* The inputs and the revisions. It comes last, and says what the record leaves out. */
bool gather_outside_files(Gathering *gathering, const GPtrArray *variants, const Program *program,
                          GError **err);
