/*
 * Everything that runs is a plan: a program or commands, factors with levels, checks and a
 * repetition rule. Its keys are the flags of `ckx benchmark`.
 */
#pragma once

#include "base/json.h"
#include "launch/protocol.h"

#define PLAN_MAX_VARIANTS 10000
#define PLAN_MAX_ROUNDS 10000000

typedef struct {
    cJSON *document; /* as given; this is what a record keeps */
    const char *program;
    cJSON *settings;   /* {flat key: text}, common to all variants */
    cJSON *factors;    /* {factor: [{name, set: {flat key: text}}]} */
    cJSON *parameters; /* names that do nothing unless a command uses them as {name} */
    int repetitions;   /* 0: adaptive */
    int warmup, max_rounds;
    double budget, timeout;
    bool same_output, counters;
    double tolerance;
    bool pinned;
    uint8_t cpus[LAUNCH_MAX_CPUS / 8];
} Plan;

/* origin names the plan in messages. */
Plan *plan_parse(const cJSON *document, const char *origin, GError **err);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

bool plan_has_key(const char *key);
/* Whether ckx itself acts on a setting of this name. */
bool setting_is_built_in(const char *key);
/* Whether any level sets this flat key. */
bool plan_varies(const Plan *plan, const char *key);
/* Flattens env and deps objects to env.NAME and deps.NAME, and makes every value text. */
bool settings_add(cJSON *settings, const char *key, const cJSON *value, GError **err);
/* Fails if a dotted key gives another value than its nested form, `earlier`, which may be NULL. */
bool check_said_once(const cJSON *earlier, const cJSON *member, GError **err);
/* People write "env.X": 1 in a plan as they do on the command line; this moves it into "env". */
bool plan_nest_dotted_keys(cJSON *document, const char *origin, GError **err);
