/* Settings: what a plan fixes and a level changes, as {flat key: text}. */
#pragma once

#include "plan/types.h"

/* Whether ckx itself acts on a setting of this name. */
bool setting_is_built_in(const char *key);
/* Flattens env and deps objects to env.NAME and deps.NAME, and makes every value text. */
bool settings_add(cJSON *settings, const char *key, const cJSON *value, GError **err);
/* The text of env.NAME, or NULL. */
const char *settings_variable(const cJSON *settings, const char *name);
