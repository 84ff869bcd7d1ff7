#include "analysis/inlining.h"

#include <math.h>

#include "base/text.h"
#include "record/profile.h"

#define BOTH_SIDES (1 << BASELINE | 1 << CANDIDATE)
/* Of the time that the caller ends up with. */
#define WORTH_NAMING 0.05
#define MOST_NAMED 3

static bool is_on_both_sides(const Function *function)
{
    return function->seen[BASELINE] && function->seen[CANDIDATE];
}

/* The nearest frame before this one whose function both sides have; -1 if there is none. */
static int common_caller(const Stack *stack, int frame)
{
    while (--frame >= 0 && !is_on_both_sides(stack->frames[frame].function))
        continue;
    return frame;
}

static gint64 call_key(const Stack *stack, int caller, int frame)
{
    return (gint64)stack->frames[caller].function->number << 32 |
           (gint64)stack->frames[frame].function->number << 1 | stack->frames[frame].inlined;
}

static int sides_of_call(GHashTable *calls, gint64 key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(calls, &key));
}

static guint hash_call(const void *key)
{
    return (guint)(*(const guint64 *)key * 0x9e3779b97f4a7c15 >> 32);
}

/* {call: a bit for each side that makes it} */
static GHashTable *list_calls(const Profiles *profiles)
{
    GHashTable *calls = g_hash_table_new_full(hash_call, g_int64_equal, g_free, NULL);

    LIST_EACH (const Stack, stack, profiles->stacks) {
        int sides = (stack->seconds[BASELINE] > 0) << BASELINE | (stack->seconds[CANDIDATE] > 0)
                                                                     << CANDIDATE;
        for (int frame = (int)stack->count - 1, caller; (caller = common_caller(stack, frame)) >= 0;
             frame = caller) {
            gint64 key = call_key(stack, caller, frame);
            int known = sides_of_call(calls, key);
            if (sides & ~known)
                g_hash_table_insert(calls, g_memdup2(&key, sizeof key),
                                    GINT_TO_POINTER(sides | known));
        }
    }
    return calls;
}

/* The innermost frame that both sides reach alike. */
static int shared_frame(GHashTable *calls, const Stack *stack)
{
    int innermost = (int)stack->count - 1, frame = innermost;

    for (int caller; (caller = common_caller(stack, frame)) >= 0; frame = caller) {
        if (sides_of_call(calls, call_key(stack, caller, frame)) == BOTH_SIDES ||
            text_equal(stack->frames[caller].function->name, TRUNCATED_FRAME))
            break;
    }
    return frame;
}

static bool has_moved(const Profiles *profiles, const GPtrArray *callees, const GPtrArray *own,
                      double *seconds)
{
    g_autofree RunValues *of_callees = time_of_stacks(profiles, callees),
                         *of_caller = time_of_stacks(profiles, own);
    MeanDifference moved = difference_of(profiles->rounds, of_callees, 0.95);
    MeanDifference stays = difference_of(profiles->rounds, of_caller, 0.95);
    Interval rest = stays.difference;

    *seconds = fmax(moved.baseline + stays.baseline, moved.candidate + stays.candidate);
    return fmin(moved.baseline, moved.candidate) > fmax(moved.baseline, moved.candidate) / 2 ||
           (rest.value * moved.difference.value < 0 &&
            (is_shown(rest) || fabs(rest.value) > fabs(moved.difference.value) / 2));
}

static void fold_into(Function *caller, GHashTable *calls, const GPtrArray *callees, double seconds)
{
    g_autoptr(GHashTable) times = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    LIST_EACH (Stack, stack, callees) {
        Function *callee = stack_owner(stack);
        double *time = g_hash_table_lookup(times, callee);
        if (!time)
            g_hash_table_insert(times, callee, time = g_new0(double, 1));
        *time += stack->seconds[BASELINE] + stack->seconds[CANDIDATE];
        if (*time > WORTH_NAMING * seconds && callee != caller &&
            list_length(caller->includes) < MOST_NAMED &&
            !list_has_text(caller->includes, callee->name))
            list_add(&caller->includes, callee->name);
        stack->count = (guint)shared_frame(calls, stack) + 1;
    }
}

/* What such a function calls is called by its caller on the other side. */
static void drop_folded_callers(Stack *stack)
{
    guint kept = 1;

    for (guint i = 1; i < stack->count; i++) {
        const Function *function = stack->frames[i].function;
        if (i + 1 == stack->count || is_on_both_sides(function) ||
            !list_has_text(stack->frames[kept - 1].function->includes, function->name))
            stack->frames[kept++] = stack->frames[i];
    }
    stack->count = kept;
}

void fold_inlined(Profiles *profiles)
{
    g_autoptr(GHashTable) calls = list_calls(profiles);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(stack_list_free),
                         callees = g_ptr_array_new_with_free_func(stack_list_free);

    g_ptr_array_set_size(own, (int)profiles->functions->len);
    g_ptr_array_set_size(callees, (int)profiles->functions->len);
    LIST_EACH (Stack, stack, profiles->stacks) {
        guint frame = (guint)shared_frame(calls, stack);
        GPtrArray *lists = frame + 1 < stack->count ? callees : own;
        list_add((GPtrArray **)&lists->pdata[stack->frames[frame].function->number], stack);
    }
    LIST_EACH (Function, caller, profiles->functions) {
        const GPtrArray *stacks = callees->pdata[caller->number];
        double seconds;
        if (stacks && has_moved(profiles, stacks, own->pdata[caller->number], &seconds))
            fold_into(caller, calls, stacks, seconds);
    }
    LIST_EACH (Stack, stack, profiles->stacks)
        drop_folded_callers(stack);
}
