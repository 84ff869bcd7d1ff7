/* The settings of a variant that ckx itself acts on, other than env.* and deps.*. */
#pragma once

#include "plan/variant.h"

/* The text of env.NAME, or NULL. */
const char *setting_of_variable(const cJSON *settings, const char *name);
