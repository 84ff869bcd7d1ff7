/* Reads a plan's fixed settings and its factors: commands, lists, ranges and named levels. */
#pragma once

#include "plan/types.h"

/* Sets `settings`, `vary` and `parameters`, from the document and from `vary` as it is there. */
bool factors_read(Plan *plan, const cJSON *vary, GError **err);
