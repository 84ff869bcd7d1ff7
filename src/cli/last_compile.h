/* CK runs whatever was compiled last, so `run` takes the options that `compile` was given. */
#pragma once

#include "store/entry.h"

bool last_compile_remember(const Entry *program, const cJSON *options, GError **err);
/* Adds them, and says so, unless `options` choose a build of their own. */
void last_compile_recall(const Entry *program, cJSON *options);
