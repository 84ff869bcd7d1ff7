/* The settings of a variant that ckx itself acts on, other than env.* and deps.*. */
#pragma once

#include "plan/variant.h"

/* Each is NULL unless it is set, and has its {name}s yet to be filled in. */
typedef struct {
    const char *cmd, *args, *build, *prepare, *rev;
    const char *cmd_key, *flags, *lflags, *device, *dataset_uoa, *dataset_file;
} BuiltInSettings;

/* They point into `settings`, which is {flat key: text}. */
BuiltInSettings built_in_settings(const cJSON *settings);

/* The text of env.NAME, or NULL. */
const char *setting_of_variable(const cJSON *settings, const char *name);
