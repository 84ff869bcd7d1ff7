/*
 * Where a plan runs. A target is {name, kind, address, ckx, set}: the address is an ssh:// URI or
 * a partition, `ckx` the program's path there, and `set` the variables that it overrides.
 */
#pragma once

#include "plan/plan.h"
#include "plan/target_factor.h"

typedef enum { TARGET_LOCAL, TARGET_SSH, TARGET_SLURM } TargetKind;

/* From the values of --target, such as ssh://box,as=fast,env.OMP_NUM_THREADS=8. */
cJSON *targets_parse(const cJSON *given, GError **err);
TargetKind target_kind(const cJSON *target);
bool targets_have(const cJSON *targets, TargetKind kind);
/* Whether the targets' names or variables have to be part of the plan. */
bool targets_are_a_factor(const cJSON *targets);

/* Adds them to a plan's document as its last factor. */
bool targets_add_factor(const cJSON *targets, cJSON *document, GError **err);
/* The document with that factor, if it has it, cut down to this target. */
cJSON *target_narrow(const cJSON *target, const cJSON *document);
