/* Alias files, which can be derived from the folders and from each other. */
#pragma once

#include "upkeep/audit.h"

/* The alias files of a repo's modules; or, given a module, of its entries that `part` matches. */
void check_aliases(Audit *audit, const Store *store, const Repo *repo, const char *module,
                   const char *part);
