#include "analysis/flame.h"

#include <math.h>
#include <string.h>

#include "analysis/inlining.h"

#define MOST_FRAMES 700
#define SMALLEST_SHARE 0.001
/* Further down, a frame must be so many times wider, or slivers would make the graph tall. */
#define DEEP 16
#define DEEP_FACTOR 20
/* Of a function's difference, for one of its places to be coloured. */
#define WORTH_COLOURING 0.05

typedef struct {
    const Profiles *profiles;
    const GPtrArray *functions; /* FunctionDifference */
    double least_seconds;
    GPtrArray *frames;
} Builder;

static int compare_stacks(const void *left, const void *right)
{
    const Stack *a = *(Stack *const *)left, *b = *(Stack *const *)right;

    for (guint i = 0; i < MIN(a->count, b->count); i++) {
        if (a->frames[i].function != b->frames[i].function)
            return strcmp(a->frames[i].function->name, b->frames[i].function->name);
    }
    return (int)a->count - (int)b->count;
}

static double change_of(const Builder *builder, const char *name, const GPtrArray *own)
{
    const FunctionDifference *function = own->len ? list_find(builder->functions, name) : NULL;

    if (!function || !function->shown)
        return 0;

    g_autofree RunValues *values = time_of_stacks(builder->profiles, own);
    Interval here = difference_of(builder->profiles->rounds, values, 0.95).difference;
    return is_shown(here) && here.value / function->time.difference.value > WORTH_COLOURING
               ? here.value
               : 0;
}

/* These stacks, which are in order, have the same frames before this depth. */
static void add_frames(Builder *builder, Stack **stacks, guint count, guint depth)
{
    for (guint first = 0, end = 0; first < count; first = end) {
        const Function *function = stacks[first]->frames[depth].function;
        FlameFrame frame = {function->name, (int)depth, 0, 0, 0};
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (; end < count && stacks[end]->frames[depth].function == function; end++) {
            frame.baseline += stacks[end]->seconds[BASELINE];
            frame.candidate += stacks[end]->seconds[CANDIDATE];
            if (stacks[end]->count == depth + 1)
                g_ptr_array_add(own, stacks[end]);
        }
        if (frame.baseline + frame.candidate <=
            builder->least_seconds * (depth < DEEP ? 1 : DEEP_FACTOR))
            continue;
        frame.change = change_of(builder, function->name, own);
        list_add(&builder->frames, struct_copy(&flame_frame_type, &frame));
        add_frames(builder, stacks + first + own->len, end - first - own->len, depth + 1);
    }
}

static GPtrArray *frames_of(Profiles *profiles, const GPtrArray *functions)
{
    Builder builder = {profiles, functions, 0, NULL};

    fold_inlined(profiles);
    g_ptr_array_sort(profiles->stacks, compare_stacks);
    LIST_EACH (const Stack, stack, profiles->stacks)
        builder.least_seconds +=
            SMALLEST_SHARE * (stack->seconds[BASELINE] + stack->seconds[CANDIDATE]);
    do {
        list_free(&flame_frame_type, g_steal_pointer(&builder.frames));
        add_frames(&builder, (Stack **)profiles->stacks->pdata, profiles->stacks->len, 0);
        builder.least_seconds *= 1.5;
    } while (list_length(builder.frames) > MOST_FRAMES);
    return builder.frames;
}

static const Comparison *pair_to_draw(const Findings *findings)
{
    const Comparison *telling = findings->headline->comparison;

    LIST_EACH (const Comparison, comparison, findings->comparisons)
        telling = telling && telling->functions ? telling : comparison;
    return telling && telling->functions ? telling : NULL;
}

void add_flame_graph(Findings *findings, const Table *table)
{
    const Comparison *pair = pair_to_draw(findings);
    const TableVariant *b = list_find(table->variants,
                                      pair ? pair->candidate : findings->headline->first),
                       *a = pair ? list_find(table->variants, pair->baseline) : b;

    if (!a || !b || !variant_has_rounds(b))
        return;

    g_auto(SharedRounds) rounds = shared_rounds_of(a, b);
    g_autoptr(Profiles) profiles = are_sampled(&rounds) ? profiles_load(&rounds, NULL) : NULL;
    GPtrArray *frames = profiles ? frames_of(profiles, pair ? pair->functions : NULL) : NULL;
    if (frames)
        *(findings->flame_graph = flame_graph_new()) =
            (FlameGraph){pair ? g_strdup(a->name) : NULL, g_strdup(b->name), frames};
}
