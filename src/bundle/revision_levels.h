/* From the names in a plan to the commits that they mean now. */
#pragma once

#include "bundle/revisions.h"

/* Resolves a plan's levels of `rev`, if it has any. With `for_later` they are only listed. */
bool revisions_pin(cJSON *document, bool for_later, GError **err);
bool plan_has_revisions(const cJSON *document);
