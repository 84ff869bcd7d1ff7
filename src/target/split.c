#include "target/split.h"

#include "base/words.h"
#include "plan/trends.h"
#include "plan/variant.h"
#include "run/pipeline.h"
#include "target/kinds.h"

/* Enough to fill a cluster, and few enough for its limits on jobs. */
#define USUAL_MOST_TASKS 100
/* Unless asked, a comparison up to this size is not worth repeating its baseline for. */
#define USUAL_WHOLE_COMPARISON 25

typedef struct {
    const Table *table;
    const Question *question;
    GStrv by;        /* the question's factors, less the target */
    GStrv linking;   /* those, and others along which variants are set against each other */
    guint *leaders;  /* a forest whose trees are the variants that must share a node */
    int *candidates; /* for the baseline of a comparison, how many it has */
    char *baseline;
    GPtrArray *shards;
} Split;

static void split_clear(Split *split)
{
    g_strfreev(split->by);
    g_strfreev(split->linking);
    g_free(split->leaders);
    g_free(split->candidates);
    g_free(split->baseline);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, split_clear)

static const TableVariant *variant_at(const Split *split, guint number)
{
    return split->table->variants->pdata[number];
}

static guint leader_of(const Split *split, guint number)
{
    while (split->leaders[number] != number)
        number = split->leaders[number] = split->leaders[split->leaders[number]];
    return number;
}

static void choose_factors(Split *split, const Plan *plan)
{
    LIST_EACH (char, factor, split->question->factors)
        if (!text_equal(factor, TARGET_FACTOR))
            words_add(&split->by, factor);
    LIST_EACH (PlanTrend, trend, plan->fit)
        words_add(&split->linking, trend_find_factor(trend, plan->vary)->name);
    LIST_EACH (PlanTrend, trend, plan->scaling)
        words_add(&split->linking, trend_find_factor(trend, plan->vary)->name);
    LIST_EACH (PlanQuestion, question, plan->questions)
        if (question->best)
            words_add(&split->linking, question->best);
    WORDS_EACH (factor, split->by)
        words_add(&split->linking, factor);
}

static void link_along(Split *split, const char *factor)
{
    g_autoptr(GPtrArray) groups = question_groups(split->question, split->table, factor);

    LIST_EACH (Group, group, groups) {
        guint first = GPOINTER_TO_UINT(group->members->pdata[0]);
        for (guint i = 1; i < group->members->len; i++)
            split->leaders[leader_of(split, GPOINTER_TO_UINT(group->members->pdata[i]))] =
                leader_of(split, first);
        if (!group->has_baseline || g_strv_length(split->by) != 1 || !words_have(split->by, factor))
            continue;
        split->candidates[first] = (int)group->members->len - 1;
        if (!split->baseline)
            split->baseline = g_strconcat(
                factor, "=", json_text(variant_at(split, first)->factors, factor), NULL);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

/* Empties `numbers`. */
static void add_shard(Split *split, int target, GArray *numbers)
{
    if (!numbers->len)
        return;

    Shard *shard = list_add(&split->shards, shard_new());
    shard->target = target;
    shard->ask.by = g_strdupv(split->by);
    shard->ask.baseline = g_strdup(split->baseline ? split->baseline : split->question->baseline);
    g_array_sort(numbers, ascending);
    for (guint i = 0; i < numbers->len; i++) {
        guint number = g_array_index(numbers, guint, i);
        const TableVariant *planned = variant_at(split, number);
        ShardVariant *variant = list_add(&shard->variants, g_new(ShardVariant, 1));
        *variant =
            (ShardVariant){(int)number, g_strdup(planned->name), json_copy(planned->factors)};
        shard->ask.candidates = MAX(shard->ask.candidates, split->candidates[number]);
    }
    g_array_set_size(numbers, 0);
}

/* Each piece gets the baseline, so that every candidate is still paired on its own node. */
static void add_in_pieces(Split *split, int target, const GArray *members, guint baseline,
                          guint size)
{
    g_autoptr(GArray) piece = g_array_new(false, false, sizeof(guint));
    guint candidates = members->len - 1, pieces = (candidates + size - 2) / (size - 1), placed = 0;

    for (guint i = 0, filled = 0; i < members->len; i++) {
        if (g_array_index(members, guint, i) == baseline)
            continue;
        g_array_append_val(piece, g_array_index(members, guint, i));
        if (++placed == (filled + 1) * candidates / pieces) {
            add_shard(split, target, g_array_append_val(piece, baseline));
            filled++;
        }
    }
}

/* The trees of these variants, in order of their first members. */
static GPtrArray *linked_sets(const Split *split, const GArray *numbers)
{
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree GArray **by_leader = g_new0(GArray *, split->table->variants->len);

    for (guint i = 0; i < numbers->len; i++) {
        GArray **set = &by_leader[leader_of(split, g_array_index(numbers, guint, i))];
        if (!*set)
            *set = list_add(&sets, g_array_new(false, false, sizeof(guint)));
        g_array_append_val(*set, g_array_index(numbers, guint, i));
    }
    return sets;
}

static void add_tasks(Split *split, int target, const GArray *numbers, guint asked_size)
{
    g_autoptr(GPtrArray) sets = linked_sets(split, numbers);
    g_autoptr(GArray) task = g_array_new(false, false, sizeof(guint));
    guint size = asked_size ? asked_size : (numbers->len + USUAL_MOST_TASKS - 1) / USUAL_MOST_TASKS;
    guint whole = MAX(size, asked_size ? 2 : USUAL_WHOLE_COMPARISON);

    LIST_EACH (GArray, set, sets) {
        guint leader = leader_of(split, g_array_index(set, guint, 0));
        if (task->len + set->len > size)
            add_shard(split, target, task);
        if (set->len > whole && g_strv_length(split->linking) == 1 && split->candidates[leader])
            add_in_pieces(split, target, set, leader, whole);
        else
            g_array_append_vals(task, set->data, set->len);
    }
    add_shard(split, target, task);
}

static void add_target(Split *split, const GPtrArray *targets, int index, guint task_size)
{
    const Target *target = targets->pdata[index];
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; i < split->table->variants->len; i++) {
        if (targets->len == 1 ||
            text_equal(json_text(variant_at(split, i)->factors, TARGET_FACTOR), target->name))
            g_array_append_val(numbers, i);
    }
    if (target_kind(target)->submit)
        add_tasks(split, index, numbers, task_size);
    else
        add_shard(split, index, numbers);
}

/* The table that the plan will fill, as yet without rows. */
static Table *empty_table(const Plan *plan, const cJSON *only, GError **err)
{
    g_autoptr(GPtrArray) variants = plan_variants(plan, err);
    g_autoptr(RecordingHeader) header = header_new();

    LIST_EACH (Variant, variant, variants) {
        if (json_first(only) && !json_has_text(only, variant->name))
            continue;

        VariantDescription *description = list_add(&header->variants, description_new());
        description->name = g_strdup(variant->name);
        description->factors = json_copy(variant->factors);
    }
    if (!header->variants) {
        if (variants)
            error_set(err, CKX_FAILED, "the plan has none of the variants asked for");
        return NULL;
    }

    Table *table = table_new();
    header->plan = json_copy(plan->document);
    table_take_recording(table, NULL, g_steal_pointer(&header));
    return table;
}

GPtrArray *split_plan(const Plan *plan, const cJSON *only, const GPtrArray *targets, int task_size,
                      GError **err)
{
    g_autoptr(Table) table = empty_table(plan, only, err);
    g_autoptr(Question) question = table ? pipeline_question(plan, table, err) : NULL;

    if (!question)
        return NULL;
    if ((plan->same_output || *plan->same_arrays) && targets->len > 1 &&
        text_equal(question->factor, TARGET_FACTOR)) {
        error_set(err, CKX_USAGE,
                  "--%s compares runs on one machine, not targets; use --extract and "
                  "--checks, or put another factor first in --by",
                  plan->same_output ? "same_output" : "same_arrays");
        return NULL;
    }

    guint count = table->variants->len;
    g_auto(Split) split = {.table = table,
                           .question = question,
                           .by = g_new0(char *, 1),
                           .linking = g_new0(char *, 1),
                           .leaders = g_new(guint, count),
                           .candidates = g_new0(int, count),
                           .shards = g_ptr_array_new()};
    for (guint i = 0; i < count; i++)
        split.leaders[i] = i;
    choose_factors(&split, plan);
    WORDS_EACH (factor, split.linking)
        link_along(&split, factor);
    for (int i = 0; i < (int)targets->len; i++)
        add_target(&split, targets, i, (guint)task_size);
    return split.shards;
}
