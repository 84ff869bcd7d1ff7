#include "analysis/profiles.h"

#include <math.h>

#include "record/profile.h"
#include "record/traces.h"

typedef struct {
    Profiles *profiles;
    GHashTable *stacks, *functions; /* by their texts */
    guint run;
} Loader;

bool are_sampled(const SharedRounds *rounds)
{
    g_autofree RunValues *counts = run_values_of(rounds, SAMPLE_COUNT);

    for (guint i = 0; i < SIDES * rounds->count; i++) {
        if (isnan(counts[i]))
            return false;
    }
    return rounds->count > 0;
}

static void function_free(void *data)
{
    Function *function = data;

    g_clear_pointer(&function->includes, g_ptr_array_unref);
    g_free(function->name);
    g_free(function);
}

static void stack_free(void *stack)
{
    g_array_unref(((Stack *)stack)->weights);
    g_free(stack);
}

void profiles_free(Profiles *profiles)
{
    g_ptr_array_unref(profiles->stacks);
    g_ptr_array_unref(profiles->functions);
    g_free(profiles);
}

static Function *function_named(Loader *loader, const char *name)
{
    Function *function = g_hash_table_lookup(loader->functions, name);

    if (function)
        return function;
    function = g_new(Function, 1);
    *function = (Function){.name = g_strdup(name), .number = loader->profiles->functions->len};
    g_ptr_array_add(loader->profiles->functions, function);
    g_hash_table_insert(loader->functions, function->name, function);
    return function;
}

static Stack *stack_of(Loader *loader, const char *text)
{
    Stack *stack = g_hash_table_lookup(loader->stacks, text);

    if (stack)
        return stack;

    g_auto(GStrv) names = g_strsplit(text, ";", -1);
    stack = g_malloc0(sizeof *stack + g_strv_length(names) * sizeof(Frame));
    stack->weights = g_array_new(false, false, sizeof(RunWeight));
    for (char **name = names; *name; name++) {
        bool inlined = frame_unmark(*name);
        stack->frames[stack->count++] = (Frame){function_named(loader, *name), inlined};
    }
    g_ptr_array_add(loader->profiles->stacks, stack);
    g_hash_table_insert(loader->stacks, g_strdup(text), stack);
    return stack;
}

static void add_weight(const char *text, double seconds, void *data)
{
    Loader *loader = data;
    guint count = loader->profiles->rounds->count, side = loader->run / count;
    Stack *stack = stack_of(loader, text);

    for (guint i = 0; !stack->seconds[side] && i < stack->count; i++)
        stack->frames[i].function->seen[side] = true;
    stack->seconds[side] += seconds / count;
    g_array_append_vals(stack->weights, &(RunWeight){loader->run, seconds}, 1);
}

static bool load_run(Loader *loader, GError **err)
{
    const SharedRounds *rounds = loader->profiles->rounds;
    guint side = loader->run / rounds->count;
    const Row *row =
        variant_row(rounds->variants[side],
                    g_array_index(rounds->rows[side], guint, loader->run % rounds->count));
    g_autofree char *dir =
        row->recording->entry_dir ? traces_dir(row->recording->entry_dir, row) : NULL;

    return dir ? profile_read(dir, add_weight, loader, err) : fail(err, "the stacks were not kept");
}

Profiles *profiles_load(const SharedRounds *rounds, GError **err)
{
    g_autoptr(Profiles) profiles = g_new(Profiles, 1);
    g_autoptr(GHashTable) stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          functions = g_hash_table_new(g_str_hash, g_str_equal);

    *profiles = (Profiles){rounds, g_ptr_array_new_with_free_func(stack_free),
                           g_ptr_array_new_with_free_func(function_free)};
    for (Loader loader = {profiles, stacks, functions, 0}; loader.run < SIDES * rounds->count;
         loader.run++) {
        if (!load_run(&loader, err))
            return NULL;
    }
    return g_steal_pointer(&profiles);
}

void stack_add_to(const Stack *stack, RunValues *values)
{
    for (guint i = 0; i < stack->weights->len; i++) {
        RunWeight weight = g_array_index(stack->weights, RunWeight, i);
        values[weight.run] += weight.seconds;
    }
}

void stack_list_free(void *stacks)
{
    if (stacks)
        g_ptr_array_unref(stacks);
}

GPtrArray *stacks_by_owner(const Profiles *profiles)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func(stack_list_free);

    g_ptr_array_set_size(lists, (int)profiles->functions->len);
    LIST_EACH (Stack, stack, profiles->stacks)
        list_add((GPtrArray **)&lists->pdata[stack_owner(stack)->number], stack);
    return lists;
}

RunValues *time_of_stacks(const Profiles *profiles, const GPtrArray *stacks)
{
    RunValues *values = run_values_new(profiles->rounds);

    LIST_EACH (const Stack, stack, stacks)
        stack_add_to(stack, values);
    return values;
}
