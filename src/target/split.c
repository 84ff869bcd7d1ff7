#include "target/split.h"

#include "base/text.h"
#include "plan/trends.h"
#include "plan/variant.h"
#include "record/journal.h"
#include "run/pipeline.h"
#include "target/target.h"

/* Enough to fill a cluster, and few enough for its limits on jobs. */
#define USUAL_MOST_TASKS 100
/* Unless asked, a comparison up to this size is not worth repeating its baseline for. */
#define USUAL_WHOLE_COMPARISON 25

typedef struct {
    const Table *table;
    const Question *question;
    cJSON *by;       /* the question's factors, less the target */
    cJSON *linking;  /* those, and others along which variants are set against each other */
    guint *leaders;  /* a forest whose trees are the variants that must share a node */
    int *candidates; /* for the baseline of a comparison, how many it has */
    char *baseline;
    cJSON *shares;
} Split;

static void split_clear(Split *split)
{
    cJSON_Delete(split->by);
    cJSON_Delete(split->linking);
    cJSON_Delete(split->shares);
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
    JSON_EACH (factor, split->question->by) {
        if (!text_equal(factor->valuestring, TARGET_FACTOR))
            json_push_text(split->by, factor->valuestring);
    }
    for (const char *const *key = WORDS("fit", "scaling"); *key; key++) {
        g_autoptr(cJSON) trends = trends_asked(plan->document, *key);
        JSON_EACH (trend, trends)
            json_push_text(split->linking, trend_factor(trend, plan->factors)->string);
    }
    JSON_EACH (question, json_get(plan->document, "questions")) {
        if (json_text(question, "best"))
            json_push_text(split->linking, json_text(question, "best"));
    }
    JSON_EACH (factor, split->by)
        json_push_text(split->linking, factor->valuestring);
}

static void link_along(Split *split, const char *factor)
{
    g_autoptr(GPtrArray) groups = question_groups(split->question, split->table, factor);

    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        guint first = GPOINTER_TO_UINT(group->members->pdata[0]);
        for (guint i = 1; i < group->members->len; i++)
            split->leaders[leader_of(split, GPOINTER_TO_UINT(group->members->pdata[i]))] =
                leader_of(split, first);
        if (!group->has_baseline || json_length(split->by) != 1 ||
            !json_has_text(split->by, factor))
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
static void add_share(Split *split, int target, GArray *numbers)
{
    if (!numbers->len)
        return;

    cJSON *share = json_push_object(split->shares), *ask = json_object_in(share, "ask");
    cJSON *variants = json_list_in(share, "variants");
    int candidates = 0;

    g_array_sort(numbers, ascending);
    for (guint i = 0; i < numbers->len; i++) {
        guint number = g_array_index(numbers, guint, i);
        cJSON *variant = json_push_object(variants);
        json_set_number(variant, "number", number);
        json_set_text(variant, "name", variant_at(split, number)->name);
        json_set_copy(variant, "factors", variant_at(split, number)->factors);
        candidates = MAX(candidates, split->candidates[number]);
    }
    json_set_number(share, "target", target);
    json_set_copy(ask, "by", split->by);
    json_set_text(ask, "baseline", split->baseline ? split->baseline : split->question->baseline);
    json_set_number(ask, "candidates", candidates);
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
            add_share(split, target, g_array_append_val(piece, baseline));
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
        if (!*set) {
            *set = g_array_new(false, false, sizeof(guint));
            g_ptr_array_add(sets, *set);
        }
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

    for (guint s = 0; s < sets->len; s++) {
        const GArray *set = sets->pdata[s];
        guint leader = leader_of(split, g_array_index(set, guint, 0));
        if (task->len + set->len > size)
            add_share(split, target, task);
        if (set->len > whole && json_length(split->linking) == 1 && split->candidates[leader])
            add_in_pieces(split, target, set, leader, whole);
        else
            g_array_append_vals(task, set->data, set->len);
    }
    add_share(split, target, task);
}

static void add_target(Split *split, const cJSON *targets, int index, guint task_size)
{
    const cJSON *target = cJSON_GetArrayItem(targets, index);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; i < split->table->variants->len; i++) {
        if (json_length(targets) == 1 ||
            text_equal(json_text(variant_at(split, i)->factors, TARGET_FACTOR),
                       json_text(target, "name")))
            g_array_append_val(numbers, i);
    }
    if (target_kind(target) == TARGET_SLURM)
        add_tasks(split, index, numbers, task_size);
    else
        add_share(split, index, numbers);
}

/* The table that the plan will fill, as yet without rows. */
static Table *empty_table(const Plan *plan, const cJSON *only, GError **err)
{
    g_autoptr(GPtrArray) variants = plan_variants(plan, err);
    g_autoptr(cJSON) header = cJSON_CreateObject();
    cJSON *listed = json_list_in(header, "variants");

    for (guint i = 0; variants && i < variants->len; i++) {
        const Variant *variant = variants->pdata[i];
        if (json_first(only) && !json_has_text(only, variant->name))
            continue;

        cJSON *description = json_push_object(listed);
        json_set_text(description, "name", variant->name);
        json_set_copy(description, "factors", variant->factors);
    }
    if (!json_first(listed)) {
        if (variants)
            error_set(err, CKX_FAILED, "the plan has none of the variants asked for");
        return NULL;
    }

    Table *table = table_new();
    json_set_copy(header, "plan", plan->document);
    journal_target(table, NULL, g_steal_pointer(&header));
    return table;
}

cJSON *split_plan(const Plan *plan, const cJSON *only, const cJSON *targets, int task_size,
                  GError **err)
{
    g_autoptr(Table) table = empty_table(plan, only, err);
    g_autoptr(Question) question = table ? pipeline_question(plan, table, err) : NULL;

    if (!question)
        return NULL;
    if (plan->same_output && json_length(targets) > 1 &&
        text_equal(json_first(question->by)->valuestring, TARGET_FACTOR)) {
        error_set(err, CKX_USAGE,
                  "--same_output compares runs on one machine, not targets; use --extract and "
                  "--checks, or put another factor first in --by");
        return NULL;
    }

    guint count = table->variants->len;
    g_auto(Split) split = {.table = table,
                           .question = question,
                           .by = cJSON_CreateArray(),
                           .linking = cJSON_CreateArray(),
                           .leaders = g_new(guint, count),
                           .candidates = g_new0(int, count),
                           .shares = cJSON_CreateArray()};
    for (guint i = 0; i < count; i++)
        split.leaders[i] = i;
    choose_factors(&split, plan);
    JSON_EACH (factor, split.linking)
        link_along(&split, factor->valuestring);
    for (int i = 0; i < json_length(targets); i++)
        add_target(&split, targets, i, (guint)task_size);
    return g_steal_pointer(&split.shares);
}
