/* A variant is one level of every factor. */
#pragma once

#include "plan/plan.h"

typedef struct {
    char *name;
    cJSON *factors;  /* {factor: level} */
    cJSON *settings; /* {flat key: text} */
    /* The settings that ckx acts on, or NULL. They point into `settings`: see variant_set. */
    const char *cmd, *cmd_key, *args, *flags, *lflags, *device, *dataset_uoa, *dataset_file;
    const char *build, *prepare, *rev, *conda;
    const char *serve, *ready, *cold, *input;
} Variant;

/* The factors crossed, last varying fastest, less the exclusions. */
GPtrArray *plan_variants(const Plan *plan, GError **err);
/* The only way to change a variant's settings. A NULL text changes nothing. */
void variant_set(Variant *variant, const char *key, const char *text);
/* "flags=-O2, n=10"; `plain` is the name when there are no factors. */
char *variant_name(const cJSON *factors, const char *plain);
/* Whether these levels meet a condition such as {"cache": ["cold", "none"]}. */
bool factors_match(const cJSON *factors, const cJSON *condition);

/*
 * Replaces {name} with that setting or level, and {seed}. Other braces are left alone. In a
 * command a value stays one piece of text, except that {flags} and {name*} are split into words.
 * Each name that is used is added to `used`, if given.
 */
char *variant_fill(const Variant *variant, const char *text, bool is_command, int seed,
                   cJSON *used);
