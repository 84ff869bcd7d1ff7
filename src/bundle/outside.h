/*
 * Paths by which an entry's description reaches files that the bundle does not take with it:
 * absolute ones, and those whose ../ leave the repo, or a dataset's folder.
 */
#pragma once

#include "bundle/bundle.h"

/* Those of one entry's group, as the description spells them, unless they were included. */
GStrv outside_paths(const Bundle *bundle, const cJSON *group);
/*
 * Points a laid-out entry at those that were bound or included. The bundle's inputs are under
 * `root`.
 */
bool outside_supply(const Bundle *bundle, const cJSON *group, const char *entry_dir,
                    const char *root, bool quiet, GError **err);
