/* What a replay needs and a bundle does not hold, under the names that --bind takes. */
#pragma once

#include "bundle/bundle.h"

/* Adds {name: {kind, ...}}: see docs/reference/archives.md. */
void bundle_add_lacking(const Bundle *bundle, cJSON *lacking);
/* Returns the new member, which is neither `large` nor `withheld`. */
cJSON *lacking_add(cJSON *lacking, const char *name, const char *kind);
/* Fails on a name that stands for nothing. With `to_send`, also on one that cannot travel. */
bool bundle_check_bindings(const Bundle *bundle, bool to_send, GError **err);
