/* From a plan's JSON back to the command that asks for it. */
#pragma once

#include "base/json.h"

/*
 * "ckx benchmark ...", as one line that a shell reads back as this plan. What flags cannot say goes
 * into one argument of inline JSON. `revisions` is left out, so that they are resolved again.
 */
char *plan_command_line(const cJSON *document);
