#include "cli/results.h"

#include <string.h>

#include "analysis/select.h"
#include "analysis/trends.h"
#include "base/notice.h"
#include "base/text.h"
#include "cli/cmd_targets.h"
#include "cli/options.h"
#include "cli/present.h"
#include "record/experiment.h"
#include "record/intact.h"
#include "redact/conceal.h"
#include "secret/secrets.h"
#include "store/lookup.h"
#include "table/pool.h"
#include "table/tails.h"
#include "target/dispatch.h"

static bool add_matches(const Invocation *call, const char *operand, GPtrArray *entries,
                        GError **err)
{
    g_autofree char *text =
        strchr(operand, ':') ? g_strdup(operand) : g_strconcat("experiment:", operand, NULL);
    g_autoptr(Cid) cid = cid_parse(text, err);

    if (!cid)
        return false;
    if (!cid_part_is_pattern(cid->entry) || !text_equal(cid->module, "experiment")) {
        Entry *entry = store_find_in(call->store, "experiment", text, err);
        if (entry)
            g_ptr_array_add(entries, entry);
        return entry != NULL;
    }

    GStrv tags = given_tags(call);
    g_autoptr(GPtrArray) found = store_search(call->store, cid, *tags ? AS_WORDS(tags) : NULL, err);
    guint before = entries->len;
    for (guint i = 0; found && i < found->len; i++) {
        if (experiment_has_results(found->pdata[i]))
            g_ptr_array_add(entries, g_steal_pointer(&found->pdata[i]));
    }
    if (found && entries->len == before)
        error_set(err, CKX_NOT_FOUND, "no experiment with results matches %s", text);
    return entries->len > before;
}

/* Entries go by their names, by whole CIDs where names clash, and by number where those do. */
static GStrv label_entries(const GPtrArray *entries)
{
    for (int detail = 0;; detail++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        g_auto(GStrv) labels = g_new0(char *, entries->len + 1);
        for (guint i = 0; i < entries->len; i++) {
            const Entry *entry = entries->pdata[i];
            labels[i] = detail == 0   ? g_strdup(entry->name)
                        : detail == 1 ? entry_cid(entry)
                                      : g_strdup_printf("%s #%u", entry->name, i + 1);
            g_hash_table_add(seen, labels[i]);
        }
        if (g_hash_table_size(seen) == entries->len)
            return g_steal_pointer(&labels);
    }
}

static Table *read_entry(Entry *entry, const char *which, bool whole, GError **err)
{
    dispatch_gather_all(entry);

    Table *table = (whole ? experiment_read : experiment_read_intact)(entry, which, err);
    if (!table && !experiment_has_results(entry) && has_work_on_targets(entry))
        error_append(err, " yet; `ckx status` tells how far its targets are");
    return table;
}

/*
 * Reads the entries that have no table yet. One that cannot be read does not hide the others that
 * a pattern matches, but a gate is never passed on a part of the runs.
 */
static bool read_matches(const Invocation *call, const char *which, GPtrArray *entries,
                         GPtrArray *tables, GError **err)
{
    /* A brief report gives the outcome of a gate that the recording was made with. */
    bool gated = is_gated(call) || json_yes(call->options, "brief");
    guint before = tables->len;

    while (tables->len < entries->len) {
        g_autoptr(GError) failure = NULL;
        Table *table = read_entry(entries->pdata[tables->len], which, gated, &failure);
        if (table) {
            g_ptr_array_add(tables, table);
        } else if (gated || entries->len == before + 1 || error_code(failure) != CKX_FAILED) {
            g_propagate_error(err, g_steal_pointer(&failure));
            return false;
        } else {
            warn("skipping a damaged entry: %s", failure->message);
            g_ptr_array_remove_index(entries, tables->len);
        }
    }
    return true;
}

/* `which` says which recordings to read, unless --recording does. */
static Table *read_operands(const Invocation *call, const char *which, GError **err)
{
    const RecordingArgs *args = options_of(call, &recording_options);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);

    which = args->recording ? args->recording : which;
    for (guint i = 0; i < call->operands->len; i++) {
        if (!add_matches(call, call->operands->pdata[i], entries, err) ||
            !read_matches(call, which, entries, tables, err))
            return NULL;
    }

    g_auto(GStrv) labels = label_entries(entries);
    Table *table = tables->len == 1 ? g_ptr_array_steal_index(tables, 0)
                                    : table_combine(tables, AS_WORDS(labels));
    tails_add_to_table(table, call->options);
    return table;
}

/* Only what is asked now, so that a record can always be looked at. */
static bool check_what_is_asked(const Invocation *call, const Table *table,
                                const Question *question, GError **err)
{
    g_autoptr(Plan) asked = plan_read(call->options);
    bool gated = list_length(asked->gate);

    return ((!gated && !*asked->metric) || question_check_metrics(question, table, err)) &&
           ((!gated && !asked->pareto) || question_check_directions(question, false, err));
}

/* An older record has its secrets, and so has a --baseline that names one of its variants. */
static void conceal_results(const Invocation *call, Table *table)
{
    g_autoptr(cJSON) asked = cJSON_CreateObject();

    json_set_copy(asked, "baseline", json_get(call->options, "baseline"));
    if (conceal_table(secrets(), table) && conceal_plan(secrets(), asked))
        json_merge(call->options, asked);
}

bool read_results(const Invocation *call, Table **table, Question **question, GError **err)
{
    *table = read_operands(call, NULL, err);
    if (!*table || !table_select(*table, call->options, false, err))
        return false;
    conceal_results(call, *table);
    *question = question_new(*table, call->options, err);
    return *question && trends_check_table(call->options, *table, err) &&
           check_what_is_asked(call, *table, *question, err);
}

Table *read_runs(const Invocation *call, GArray **order, GError **err)
{
    g_autoptr(Table) table = read_operands(call, "all", err);

    if (!table || !table_select(table, call->options, true, err) ||
        !(*order = sort_keys_new(table, call->options, err)))
        return NULL;
    conceal_results(call, table);
    return g_steal_pointer(&table);
}
