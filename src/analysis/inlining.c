#include "analysis/inlining.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "record/profile.h"

#define BOTH_SIDES (1 << BASELINE | 1 << CANDIDATE)
/* Of the time that the caller ends up with. */
#define WORTH_NAMING 0.05
#define MOST_NAMED 3
#define MOSTLY 0.75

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

/* A function that is reached by calls which only one side makes, from one caller. */
typedef struct {
    Function *function;
    GPtrArray *stacks;
    double seconds; /* of both sides */
} Callee;

static void callee_free(void *callee)
{
    g_ptr_array_unref(((Callee *)callee)->stacks);
    g_free(callee);
}

static int slowest_first(const void *left, const void *right)
{
    return compare_numbers(&(*(Callee *const *)right)->seconds, &(*(Callee *const *)left)->seconds);
}

static GPtrArray *list_callees(const GPtrArray *stacks)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    GPtrArray *callees = g_ptr_array_new_with_free_func(callee_free);

    LIST_EACH (Stack, stack, stacks) {
        Callee *callee = g_hash_table_lookup(known, stack_owner(stack));
        if (!callee) {
            callee = list_add(&callees, g_new0(Callee, 1));
            g_hash_table_insert(known, callee->function = stack_owner(stack), callee);
        }
        list_add(&callee->stacks, stack);
        callee->seconds += stack->seconds[BASELINE] + stack->seconds[CANDIDATE];
    }
    g_ptr_array_sort(callees, slowest_first);
    return callees;
}

static MeanDifference difference_in(const Profiles *profiles, const GPtrArray *stacks)
{
    g_autofree RunValues *values = time_of_stacks(profiles, stacks);
    return difference_of(profiles->rounds, values, 0.95);
}

static bool has_moved(const MeanDifference *of_callees, Interval of_caller)
{
    return fmin(of_callees->baseline, of_callees->candidate) >
               fmax(of_callees->baseline, of_callees->candidate) / 2 ||
           (of_caller.value * of_callees->difference.value < 0 &&
            (is_shown(of_caller) ||
             fabs(of_caller.value) > fabs(of_callees->difference.value) / 2));
}

/* Both sides name it, and nothing else there makes up for its change. */
static bool has_changed_itself(const Profiles *profiles, const Callee *callee, double net)
{
    Interval change = is_on_both_sides(callee->function)
                          ? difference_in(profiles, callee->stacks).difference
                          : (Interval){0};
    return is_shown(change) && net / change.value > MOSTLY;
}

/* Where the caller does nothing itself, they are one piece of code under two names. */
static Function *new_name_among(const GPtrArray *callees)
{
    Function *name = NULL;

    LIST_EACH (const Callee, callee, callees) {
        if (*callee->function->name == '[' &&
            callee->seconds > ((Callee *)callees->pdata[0])->seconds / 4)
            return callee->function;
        name = !name && callee->function->seen[CANDIDATE] ? callee->function : name;
    }
    return name;
}

static void fold_callees(Profiles *profiles, GHashTable *calls, Function *caller,
                         const GPtrArray *stacks, const GPtrArray *own)
{
    MeanDifference moved = difference_in(profiles, stacks), stays = difference_in(profiles, own);

    if (!has_moved(&moved, stays.difference))
        return;

    g_autoptr(GPtrArray) callees = list_callees(stacks);
    double least =
        WORTH_NAMING * (moved.baseline + moved.candidate + stays.baseline + stays.candidate);
    Function *renamed = stays.baseline + stays.candidate < least ? new_name_among(callees) : NULL,
             *owner = renamed ? renamed : caller;
    LIST_EACH (const Callee, callee, callees) {
        if (has_changed_itself(profiles, callee, moved.difference.value + stays.difference.value))
            continue;
        if (callee->seconds > least && callee->function != owner &&
            list_length(owner->includes) < MOST_NAMED &&
            !list_has_text(owner->includes, callee->function->name))
            list_add(&owner->includes, callee->function->name);
        LIST_EACH (Stack, stack, callee->stacks) {
            stack->count = (guint)shared_frame(calls, stack) + 1;
            if (renamed)
                stack->frames[stack->count++] = (Frame){renamed, false};
        }
    }
}

/* "f (a.py)" is "f (b.py)", if each side has just one of them. */
static void match_across_files(Profiles *profiles)
{
    g_autoptr(GHashTable) by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree Function **twins = g_new0(Function *, profiles->functions->len);

    for (int side = CANDIDATE; side >= BASELINE; side--) {
        LIST_EACH (Function, function, profiles->functions) {
            const char *file = g_strrstr(function->name, " (");
            g_autofree char *stem = file && function->seen[side] && !function->seen[!side]
                                        ? g_strndup(function->name, (gsize)(file - function->name))
                                        : NULL;
            if (stem && side == CANDIDATE)
                g_hash_table_insert(by_stem, g_steal_pointer(&stem), function);
            else if (stem && (twins[function->number] = g_hash_table_lookup(by_stem, stem)))
                twins[function->number]->seen[BASELINE] = true;
        }
    }
    LIST_EACH (Stack, stack, profiles->stacks) {
        for (Frame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
            frame->function =
                twins[frame->function->number] ? twins[frame->function->number] : frame->function;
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
    match_across_files(profiles);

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
    LIST_EACH (Function, caller, profiles->functions)
        if (callees->pdata[caller->number])
            fold_callees(profiles, calls, caller, callees->pdata[caller->number],
                         own->pdata[caller->number]);
    LIST_EACH (Stack, stack, profiles->stacks)
        drop_folded_callers(stack);
}
