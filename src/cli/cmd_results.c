/* show, compare and export. */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/select.h"
#include "analysis/status.h"
#include "analysis/summary.h"
#include "analysis/trends.h"
#include "base/notice.h"
#include "base/text.h"
#include "cli/cmd_targets.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/targets.h"
#include "record/experiment.h"
#include "record/intact.h"
#include "redact/conceal.h"
#include "report/export.h"
#include "report/grid.h"
#include "report/terminal.h"
#include "secret/secrets.h"
#include "store/lookup.h"
#include "table/pool.h"
#include "target/dispatch.h"

bool present_findings(Invocation *call, cJSON *findings, bool failed_runs_count, GError **err)
{
    g_autofree char *problem = NULL;
    CkxCode code = analysis_status(findings, failed_runs_count, &problem);

    if (!call->json)
        print_findings(call->text, findings,
                       (TerminalOptions){output_width(), json_yes(call->options, "all"),
                                         json_int(call->options, "top", 0)});
    take_result(call, findings);
    /* The text above has the whole reason already. */
    if (code != CKX_OK)
        error_set(err, code, "%.*s", (int)strcspn(problem, call->json ? "" : "\n"), problem);
    return code == CKX_OK;
}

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

    g_auto(GStrv) tags = json_words(json_get(call->options, "tags"));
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
    bool gated = json_get(call->options, "gate");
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
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);

    which = json_text_or(call->options, "recording", which);
    for (guint i = 0; i < call->operands->len; i++) {
        if (!add_matches(call, call->operands->pdata[i], entries, err) ||
            !read_matches(call, which, entries, tables, err))
            return NULL;
    }

    g_auto(GStrv) labels = label_entries(entries);
    return tables->len == 1 ? g_ptr_array_steal_index(tables, 0)
                            : table_combine(tables, AS_WORDS(labels));
}

/* Only what is asked now, so that a record can always be looked at. */
static bool check_what_is_asked(const Invocation *call, const Table *table,
                                const Question *question, GError **err)
{
    bool gated = json_get(call->options, "gate");

    return ((!gated && !json_get(call->options, "metric")) ||
            question_check_metrics(question, table, err)) &&
           ((!gated && !json_get(call->options, "pareto")) ||
            question_check_directions(question, false, err));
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

static cJSON *analyse_operands(const Invocation *call, GError **err)
{
    g_autoptr(Table) table = NULL;
    g_autoptr(Question) question = NULL;

    return read_results(call, &table, &question, err) ? analyse(table, question) : NULL;
}

bool present_stored(Invocation *call, cJSON *findings, GError **err)
{
    bool gated = json_get(call->options, "gate");
    return present_findings(call, findings, false, gated ? err : NULL) || !gated;
}

static bool cmd_show(Invocation *call, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, 0, err);

    if (cid && text_equal(cid->module, "env"))
        return show_envs(call, cid, err);

    cJSON *findings = cid ? analyse_operands(call, err) : NULL;
    return findings && present_stored(call, findings, err);
}

static bool cmd_compare(Invocation *call, GError **err)
{
    g_autoptr(cJSON) findings = analyse_operands(call, err);

    if (!findings)
        return false;
    if (!json_first(json_get(findings, "comparisons"))) {
        const cJSON *missing = json_get(findings, "missing");
        if (!json_first(missing))
            return fail(err, "nothing to compare: there is one variant; name a second experiment");
        return fail(err,
                    "nothing to compare: no two variants differ in just that factor (%.200s%s); "
                    "--by chooses another, and --group=FACTOR ignores the rest",
                    json_first(missing)->valuestring, json_first(missing)->next ? "; ..." : "");
    }
    return present_stored(call, g_steal_pointer(&findings), err);
}

/* There may be millions of rows, so they are never held as one document. */
static void begin_export(Invocation *call)
{
    fputs(call->json ? "{\n  \"return\": 0,\n  \"rows\": " : "", stdout);
    call->printed = true;
}

static bool export_variants(Invocation *call, ExportFormat format, GError **err)
{
    if (json_yes(call->options, "series") || json_yes(call->options, "warmups"))
        return fail_usage(err, "--summary and --group give no single runs, so they do not go with "
                               "--series or --warmups");

    g_autoptr(cJSON) findings = analyse_operands(call, err);
    if (!findings)
        return false;
    begin_export(call);
    export_summary(stdout, findings, format);
    return true;
}

static bool export_runs(Invocation *call, ExportFormat format, GError **err)
{
    g_autoptr(Table) table = read_operands(call, "all", err);
    g_autoptr(GArray) order = table && table_select(table, call->options, true, err)
                                  ? sort_keys_new(table, call->options, err)
                                  : NULL;

    if (!order)
        return false;
    conceal_results(call, table);
    begin_export(call);
    export_rows(stdout, table,
                (ExportOptions){.format = format,
                                .warmups = json_yes(call->options, "warmups"),
                                .series = json_yes(call->options, "series"),
                                .order = order});
    return true;
}

static bool cmd_export(Invocation *call, GError **err)
{
    bool summary = json_yes(call->options, "summary") || json_get(call->options, "group");
    ExportFormat format = call->json                                              ? EXPORT_JSON
                          : text_equal(json_text(call->options, "format"), "tsv") ? EXPORT_TSV
                                                                                  : EXPORT_CSV;

    if (!(summary ? export_variants : export_runs)(call, format, err))
        return false;
    fputs(call->json ? "\n}\n" : "", stdout);
    return true;
}

static const OptionGroup export_options = {
    "Rows",
    OPTIONS({"format", OPT_TEXT, "csv|tsv", "Separate with commas (the default) or tabs."},
            {"warmups", OPT_FLAG, NULL, "Include the warm-ups."},
            {"series", OPT_FLAG, NULL, "Give a row for each step of each series instead."},
            {"summary", OPT_FLAG, NULL,
             "Give a row for each variant and metric instead, as --group does."}),
};

const Command show_command = {
    .name = "show",
    .operands = "experiment:NAME | env",
    .summary = "Print an experiment's results again, or list the envs",
    .description = "For an experiment, prints its summary and verdicts. For env, lists the "
                   "software that is registered.",
    .example = "ckx show env --tags=compiler",
    .fewest_operands = 1,
    .most_operands = 1,
    .modules = "experiment,env",
    .groups = GROUPS(&filter_options, &recording_options, &verdict_options),
    .run = cmd_show,
};

const Command compare_command = {
    .name = "compare",
    .operands = "experiment:NAME [experiment:NAME ...]",
    .summary = "Compare variants within an experiment, or experiments with each other",
    .description =
        "Within one entry, compares the levels of a factor. Between entries, compares "
        "variants of the same levels with those of the first entry, and lists what else differed.",
    .example = "ckx compare experiment:before experiment:after --gate=5",
    .fewest_operands = 1,
    .most_operands = -1,
    .modules = "experiment",
    .groups = GROUPS(&filter_options, &recording_options, &verdict_options),
    .run = cmd_compare,
};

const Command export_command = {
    .name = "export",
    .operands = "experiment:NAME ...",
    .summary = "Print a row for each repetition",
    .description = "Prints CSV with a column for each factor and metric. Times are in seconds and "
                   "sizes in bytes.",
    .example = "ckx export experiment:mine > rows.csv",
    .fewest_operands = 1,
    .most_operands = -1,
    .modules = "experiment",
    .groups = GROUPS(&filter_options, &recording_options, &export_options),
    .run = cmd_export,
};
