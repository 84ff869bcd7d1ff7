/* A place where a plan runs, and what several of them mean for the plan. */
#pragma once

#include "plan/plan.h"
#include "plan/target_factor.h"

typedef struct {
    char *name;
    char *kind;    /* the name of a row in target/kinds.c */
    char *address; /* an ssh:// URI or a partition */
    char *ckx;     /* the program's path there */
    cJSON *set;    /* {variable: value} that it overrides */
} Target;
DECLARE_STRUCT(Target, target)

/* Whether the targets' names or variables have to be part of the plan. The list may be NULL. */
bool targets_make_a_factor(const GPtrArray *targets);
/* Adds them to a plan's document as its last factor. */
bool targets_add_factor(const GPtrArray *targets, cJSON *document, GError **err);
/* The document with that factor, if it has it, cut down to this target. */
cJSON *target_narrow(const Target *target, const cJSON *document);
