/* The sampled stacks of two variants' runs, with their functions matched by name. */
#pragma once

#include "analysis/shared_rounds.h"

typedef struct {
    char *name;
    guint number;
    bool seen[SIDES];    /* anywhere in a stack */
    GPtrArray *includes; /* borrowed names; see inlining.h */
} Function;

typedef struct {
    Function *function;
    bool inlined;
} Frame;

typedef struct {
    GArray *weights;       /* of RunWeight */
    double seconds[SIDES]; /* the mean of a side's runs */
    guint count;
    Frame frames[]; /* outermost first */
} Stack;

typedef struct {
    guint run; /* as in RunValues */
    double seconds;
} RunWeight;

typedef struct {
    const SharedRounds *rounds;
    GPtrArray *stacks, *functions;
} Profiles;

/* Whether --trace=cpu sampled all those runs. */
bool are_sampled(const SharedRounds *rounds);
Profiles *profiles_load(const SharedRounds *rounds, GError **err);
void profiles_free(Profiles *profiles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiles, profiles_free)

/* The function whose own time it is. */
static inline Function *stack_owner(const Stack *stack)
{
    return stack->frames[stack->count - 1].function;
}

void stack_add_to(const Stack *stack, RunValues *values);
/* For each function, by its number: the stacks that it owns, or NULL. */
GPtrArray *stacks_by_owner(const Profiles *profiles);
/* Of a list of stacks, which may be NULL. */
RunValues *time_of_stacks(const Profiles *profiles, const GPtrArray *stacks);
void stack_list_free(void *stacks);
