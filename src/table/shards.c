#include "table/shards.h"

#include "base/shell.h"
#include "base/text.h"

static bool is_other_node(const Recording *a, const Recording *b)
{
    return recording_shard_of(a) && text_equal(recording_shard_of(a), recording_shard_of(b)) &&
           text_equal(a->header->shard->target, b->header->shard->target) &&
           !text_equal(recording_machine(a)->id, recording_machine(b)->id);
}

static void examine_plan(Recording *const *shards, int count)
{
    const Recording *first = shards[0];
    bool several_nodes = false, all_finished = true;

    for (int i = 0; i < count; i++) {
        several_nodes = several_nodes || (i && is_other_node(shards[i - 1], shards[i]));
        all_finished = all_finished && shards[i]->outcome;
    }
    if (count < first->header->shard->count) {
        g_autofree char *text =
            g_strdup_printf("Only %d of the plan's %d tasks or targets are here.", count,
                            first->header->shard->count);
        g_autofree char *remedy =
            all_finished && first->experiment
                ? g_strdup_printf("`ckx resume %s` completes it.", shell_quoted(first->experiment))
                : NULL;
        header_add_note(first->header, "missing_shares", text, remedy);
    }
    if (several_nodes)
        header_add_note(first->header, "several_nodes",
                        "Means and ranks come from several nodes, which may differ.",
                        "Paired ratios do not: each was taken on one node.");
}

bool shards_add_notes(Table *table)
{
    Recording *const *recordings = (Recording *const *)table->recordings->pdata;
    bool any = false;

    for (guint first = 0, end = 0; first < table->recordings->len; first = end) {
        while (end < table->recordings->len &&
               recordings[end]->invocation == recordings[first]->invocation)
            end++;
        if (recording_shard_of(recordings[first])) {
            examine_plan(recordings + first, (int)(end - first));
            any = true;
        }
    }
    return any;
}

bool shards_mix_nodes(const TableVariant *a, const TableVariant *b)
{
    const Recording *first = NULL;

    if (!recording_shard_of(a->recording) && !recording_shard_of(b->recording))
        return false;
    for (const TableVariant *const *variant = (const TableVariant *const[]){a, b, NULL}; *variant;
         variant++) {
        for (guint i = 0; i < (*variant)->rows->len; i++) {
            const Row *row = variant_row(*variant, i);
            first = first || !row_counts(row) ? first : row->recording;
            if (row_counts(row) && is_other_node(first, row->recording))
                return true;
        }
    }
    return false;
}
