#include "cli/cmd_results.h"

#include "analysis/analyse.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/cmd_env.h"
#include "cli/export_files.h"
#include "cli/options.h"
#include "cli/present.h"
#include "cli/results.h"
#include "report/export.h"
#include "table/tails.h"

typedef struct {
    char *format, *files;
    GStrv metric;
    bool warmups, series, summary;
} ExportArgs;

static const OptionGroup export_options = {
    "Rows",
    OPTIONS({OPTION(ExportArgs, format), OPT_TEXT, "csv|tsv",
             "Separate with commas (the default) or tabs."},
            {OPTION(ExportArgs, warmups), OPT_FLAG, NULL, "Include the warm-ups."},
            {OPTION(ExportArgs, series), OPT_FLAG, NULL,
             "Give a row for each step of each series instead."},
            {OPTION(ExportArgs, summary), OPT_FLAG, NULL,
             "Give a row for each variant and metric instead, as --group does."},
            {OPTION(ExportArgs, metric), OPT_WORDS, "M,...",
             "Add these metrics of each run's series, such as latency:p99."},
            {OPTION(ExportArgs, files), OPT_TEXT, "DIR",
             "Write the files that --keep stored into this folder instead."}),
};

/* The table is freed before anything is printed. */
static Findings *analyse_operands(const Invocation *call, GError **err)
{
    g_autoptr(Table) table = NULL;
    g_autoptr(Question) question = NULL;

    return read_results(call, &table, &question, err) ? analyse(table, question) : NULL;
}

static bool cmd_show(Invocation *call, GError **err)
{
    g_autoptr(Cid) cid = operand_cid(call, 0, err);

    if (cid && text_equal(cid->module, "env"))
        return show_envs(call, cid, err);

    Findings *findings = cid ? analyse_operands(call, err) : NULL;
    return findings && present_record(call, findings, err);
}

static bool cmd_compare(Invocation *call, GError **err)
{
    g_autoptr(Findings) findings = analyse_operands(call, err);

    if (!findings)
        return false;
    if (list_length(findings->comparisons))
        return present_record(call, g_steal_pointer(&findings), err);
    if (!list_length(findings->missing))
        return fail(err, "nothing to compare: there is one variant; name a second experiment");
    return fail(err,
                "nothing to compare: no two variants differ in just that factor (%.200s%s); "
                "--by chooses another, and --group=FACTOR ignores the rest",
                (char *)findings->missing->pdata[0], findings->missing->len > 1 ? "; ..." : "");
}

/* There may be millions of rows, so they are never held as one document. */
static void begin_export(Invocation *call)
{
    fputs(call->json ? "{\n  \"return\": 0,\n  \"rows\": " : "", stdout);
    call->printed = true;
}

static bool export_variants(Invocation *call, ExportOptions options, GError **err)
{
    if (options.series || options.warmups)
        return fail_usage(err, "--summary and --group give no single runs, so they do not go with "
                               "--series or --warmups");

    g_autoptr(Findings) findings = analyse_operands(call, err);
    if (!findings)
        return false;
    begin_export(call);
    export_summary(stdout, findings, options.format);
    return true;
}

static bool check_metrics(const Table *table, GStrv asked, GError **err)
{
    g_autoptr(GPtrArray) known = table_metrics(table);

    WORDS_EACH (metric, asked) {
        if (!list_has_text(known, metric))
            return tails_check(table, metric, err) &&
                   fail(err, "no run has the metric \"%s\"", metric);
    }
    return true;
}

static bool export_kept(Invocation *call, const ExportArgs *args, GError **err)
{
    g_autoptr(GArray) order = NULL;

    if (!*args->files || args->series || args->summary)
        return fail_usage(err,
                          "--files needs a folder, and does not go with --series or --summary");

    g_autoptr(Table) table = read_runs(call, &order, err);
    return table && export_files(call, table, args->files, args->warmups, err);
}

static bool export_runs(Invocation *call, ExportOptions options, GError **err)
{
    g_autoptr(GArray) order = NULL;
    g_autoptr(Table) table = read_runs(call, &order, err);
    const ExportArgs *args = options_of(call, &export_options);

    if (!table || !check_metrics(table, args->metric, err))
        return false;
    options.order = order;
    begin_export(call);
    export_rows(stdout, table, options);
    return true;
}

static bool cmd_export(Invocation *call, GError **err)
{
    const ExportArgs *args = options_of(call, &export_options);
    const RecordingArgs *chosen = options_of(call, &recording_options);
    ExportOptions options = {.format = call->json                        ? EXPORT_JSON
                                       : text_equal(args->format, "tsv") ? EXPORT_TSV
                                                                         : EXPORT_CSV,
                             .warmups = args->warmups,
                             .series = args->series};

    if (args->files)
        return export_kept(call, args, err);
    if (!(args->summary || *chosen->group ? export_variants : export_runs)(call, options, err))
        return false;
    fputs(call->json ? "\n}\n" : "", stdout);
    return true;
}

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
