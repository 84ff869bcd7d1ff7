#include "table/shards.h"

#include "base/shell.h"
#include "base/text.h"

static const char *target_of(const Recording *recording)
{
    return json_text(json_get(recording->header, "share"), "target");
}

static bool is_other_node(const Recording *a, const Recording *b)
{
    return recording_share_of(a) && text_equal(recording_share_of(a), recording_share_of(b)) &&
           text_equal(target_of(a), target_of(b)) &&
           !json_equal(json_at(a->header, "machine", "id", NULL),
                       json_at(b->header, "machine", "id", NULL));
}

static cJSON *add_note(const Recording *recording, const char *kind)
{
    cJSON *note = json_push_object(json_list_in(recording->header, "notes"));

    json_set_text(note, "kind", kind);
    return note;
}

static void examine_sitting(Recording *const *recordings, int count)
{
    const Recording *first = recordings[0];
    int planned = json_int(json_get(first->header, "share"), "count", 0);
    bool several_nodes = false, all_finished = true;

    for (int i = 0; i < count; i++) {
        several_nodes = several_nodes || (i && is_other_node(recordings[i - 1], recordings[i]));
        all_finished = all_finished && recordings[i]->outcome;
    }
    if (count < planned) {
        cJSON *note = add_note(first, "missing_shares");
        json_set_format(note, "text", "Only %d of the plan's %d tasks or targets are here.", count,
                        planned);
        if (all_finished && first->experiment)
            json_set_format(note, "remedy", "`ckx resume %s` completes it.",
                            shell_quoted(first->experiment));
    }
    if (several_nodes) {
        cJSON *note = add_note(first, "several_nodes");
        json_set_text(note, "text", "Means and ranks come from several nodes, which may differ.");
        json_set_text(note, "remedy", "Paired ratios do not: each was taken on one node.");
    }
}

bool shares_take_stock(Table *table)
{
    Recording *const *recordings = (Recording *const *)table->recordings->pdata;
    bool any = false;

    for (guint first = 0, end = 0; first < table->recordings->len; first = end) {
        while (end < table->recordings->len &&
               recordings[end]->sitting == recordings[first]->sitting)
            end++;
        if (recording_share_of(recordings[first])) {
            examine_sitting(recordings + first, (int)(end - first));
            any = true;
        }
    }
    return any;
}

bool shares_mix_nodes(const TableVariant *a, const TableVariant *b)
{
    const Recording *first = NULL;

    if (!recording_share_of(a->recording) && !recording_share_of(b->recording))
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
