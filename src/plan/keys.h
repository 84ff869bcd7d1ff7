/* The table of a plan's keys, with their checks. They are also the flags of `ckx benchmark`. */
#pragma once

#include "base/option.h"
#include "base/schema.h"
#include "plan/types.h"

/* Where the help lists a key. One that is in no group is written only in a plan's file. */
typedef enum {
    KEYS_PROGRAM = 1 << 0,
    KEYS_DEPENDENCIES = 1 << 1,
    KEYS_VARIANTS = 1 << 2,
    KEYS_SEARCH = 1 << 3,
    KEYS_ROUNDS = 1 << 4,
    KEYS_OUTPUT = 1 << 5,
    KEYS_INSTRUMENTS = 1 << 6,
    KEYS_VERDICTS = 1 << 7,
    KEYS_CK_BUILD = 1 << 8,
    KEYS_CK_RUN = 1 << 9,
    KEYS_REPLAY = 1 << 10, /* a replay may change these, and KEYS_DEPENDENCIES */
} KeyGroups;

typedef struct {
    Option option;
    KeyGroups groups;
    Shape shape;                 /* in JSON, if it is not the one that the option's type implies */
    double least, most, initial; /* of a number; a flag has only `initial` */
    bool is_setting;             /* ckx acts on a variant's setting of this name */
    bool names_metrics;
    /* For a list of structs that has short forms. */
    GPtrArray *(*read)(const cJSON *value);
    /* Called if the key is given, once the plan has its members and its factors. */
    bool (*check)(const Plan *plan, const cJSON *value, GError **err);
    /* For a list of objects. Each must have only its struct's keys. */
    bool (*check_item)(const Plan *plan, const void *item, const char *place, GError **err);
    const char *item; /* messages number them, as in "check 2"; NULL: they name the key */
} PlanKey;

extern const PlanKey plan_keys[];

#define PLAN_KEYS_EACH(key) for (const PlanKey *(key) = plan_keys; (key)->option.name; (key)++)

/* NULL if there is none. */
const PlanKey *plan_key_named(const char *name);
bool plan_has_key(const char *name);
Shape plan_key_shape(const PlanKey *key);
bool check_interval(const Plan *plan, const cJSON *value, GError **err);
/* The flag or metric of the plan that makes no sense for runs which share a CPU; or NULL. */
const char *what_rules_out_duets(const Plan *plan);
/* The members of Plan that the keys fill. */
const StructType *plan_keys_type(void);
