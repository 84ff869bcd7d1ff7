/*
 * A space of flags to search: a list of dimensions, each {chance, choices}. A sample takes one of a
 * dimension's choices with that chance, and otherwise leaves the dimension out.
 */
#pragma once

#include "base/json.h"

/* What the space of that name holds: flags as in a plan's `search`, or CK's description of them. */
typedef cJSON *SpaceLookup(const char *name, void *data, GError **err);

/* From a plan's `search`: see docs/reference/search.md. */
cJSON *space_read(const cJSON *given, SpaceLookup *look_up, void *data, GError **err);
/* A list of flags that depends only on the space, the seed and the draw's number. */
cJSON *space_draw(const cJSON *space, int seed, int number);
