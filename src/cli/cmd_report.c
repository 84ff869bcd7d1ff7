/* report. */
#include <string.h>

#include "analysis/evidence.h"
#include "analysis/run_timeline.h"
#include "analysis/status.h"
#include "analysis/summary.h"
#include "base/fs.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/report_file.h"
#include "redact/identity.h"
#include "report/page/compose.h"
#include "report/page/html.h"
#include "report/page/markdown.h"
#include "secret/secrets.h"
#include "store/lookup.h"

/* NULL if the name's extension is not that of a report. */
static const char *format_of(const char *path)
{
    static const char *const extensions[][2] = {
        {".html", "html"},         {".htm", "html"}, {".md", "markdown"},
        {".markdown", "markdown"}, {".svg", "svg"},
    };
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < G_N_ELEMENTS(extensions); i++) {
        if (g_ascii_strcasecmp(extension, extensions[i][0]) == 0)
            return extensions[i][1];
    }
    return NULL;
}

static bool check_output(const char *path, const char *chart, GError **err)
{
    if (text_is_empty(path))
        return fail_usage(err, "say where to write it: --output=FILE.html, .md or .svg");
    if (!format_of(path))
        return fail_usage(err, "--output: \"%s\" must end in .html, .md or .svg", path);
    if (chart && !text_equal(format_of(path), "svg"))
        return fail_usage(err, "--chart picks the chart of an .svg file, and \"%s\" is not one",
                          path);
    return true;
}

static char *locate_entry(const char *cid, void *store)
{
    g_autoptr(Entry) entry = store_find_in(store, "experiment", cid, NULL);
    return entry ? g_strdup(entry->path) : NULL;
}

/* A reader must be told if the report is of a part of the runs. */
static void add_selection(cJSON *findings, const cJSON *options)
{
    g_autoptr(cJSON) flags = cJSON_CreateArray();

    JSON_EACH (option, options) {
        if (!g_strv_contains(WORDS("recording", "where", "group"), option->string))
            continue;

        g_autofree char *value =
            json_first(option) ? json_join(option, "; ") : json_scalar_text(option);
        json_push_format(flags, "%s %s", option->string, value ? value : "");
    }

    g_autofree char *selection = json_join(flags, "; ");
    json_set_text(findings, "selection", *selection ? selection : NULL);
}

/* The findings are filtered, and not the page, where a name may be escaped, wrapped or cut short.
 */
static cJSON *redact(const Invocation *call, const Table *table, const cJSON *findings,
                     GError **err)
{
    bool anonymous = json_yes(call->options, "anonymous") || !json_get(call->options, "anonymous");
    g_autoptr(IdentityFilter) identity = identity_filter_new(false);
    TextFilter *const filters[] = {anonymous ? identity_filter_base(identity) : NULL, NULL};

    for (guint i = 0; i < table->recordings->len; i++)
        filters_learn_json(filters, FILE_HEADER,
                           ((Recording *)table->recordings->pdata[i])->header);
    filters_learn_json(filters, FILE_RECORD, findings);

    cJSON *shown = filters_apply_json(filters, findings, err);
    identity_filter_warn(identity);
    return shown;
}

/* *shown is what the file may have of them. */
static cJSON *gather_findings(const Invocation *call, cJSON **shown, GError **err)
{
    g_autoptr(Table) table = NULL;
    g_autoptr(Question) question = NULL;

    if (!read_results(call, &table, &question, err))
        return NULL;

    cJSON *findings = analyse(table, question);
    add_evidence(findings, table, question);
    add_timelines(findings, table, locate_entry, call->store);
    add_selection(findings, call->options);
    conceal_record(secrets(), findings);
    *shown = redact(call, table, findings, err);
    return findings;
}

static bool write_chart_file(GString *out, const Document *document, const char *name, GError **err)
{
    const Chart *chart = document_find_chart(document, name);
    g_autoptr(cJSON) names = document_chart_names(document);
    g_autofree char *known = json_join(names, ", ");

    if (!*known)
        return fail(err, "there is nothing to draw. %s", document->headline);
    if (!chart)
        return fail_usage(err, "--chart: there is no chart \"%s\"; there are %s", name, known);
    chart_draw_file(out, chart);
    return true;
}

static bool write_report(const Document *document, const char *path, const char *chart,
                         bool overwrite, GError **err)
{
    g_autoptr(GString) out = g_string_new(NULL);

    if (text_equal(format_of(path), "html"))
        write_html(out, document);
    else if (text_equal(format_of(path), "markdown"))
        write_markdown(out, document);
    else if (!write_chart_file(out, document, chart, err))
        return false;
    report_seal(out);
    return output_check(path, report_is_ours, overwrite, err) &&
           fs_write(path, out->str, out->len, FS_DURABLE, err);
}

static bool cmd_report(Invocation *call, GError **err)
{
    const char *path = json_text(call->options, "output"),
               *chart = json_text(call->options, "chart");
    g_autoptr(cJSON) shown = NULL;
    g_autoptr(cJSON) findings =
        check_output(path, chart, err) ? gather_findings(call, &shown, err) : NULL;
    g_autoptr(Document) document = shown ? compose_report(shown) : NULL;
    g_autofree char *problem = NULL;

    if (!document ||
        !write_report(document, path, chart, json_yes(call->options, "overwrite"), err))
        return false;
    say(call, "%s", document->headline);
    say(call, "Wrote %s", path);
    json_set_text(call->result, "output", path);
    json_set_text(call->result, "format", format_of(path));
    json_set(call->result, "charts", document_chart_names(document));
    json_set_text(json_get(findings, "headline"), "text", document->headline);

    /* As with show, only a gate that is asked for now can fail the command. */
    CkxCode code =
        json_get(call->options, "gate") ? analysis_status(findings, false, &problem) : CKX_OK;
    take_result(call, g_steal_pointer(&findings));
    if (code != CKX_OK)
        error_set(err, code, "%s", problem);
    return code == CKX_OK;
}

static const OptionGroup report_options = {
    "The file",
    OPTIONS({"output", OPT_TEXT, "FILE", "Write this file: .html, .md, or .svg for one chart."},
            {"overwrite", OPT_FLAG, NULL, "Replace the file even if it is not an earlier report."},
            {"anonymous", OPT_FLAG, NULL, "With =no, keep host names, user names and home paths."},
            {"chart", OPT_TEXT, "NAME",
             "Choose the chart of an .svg file, such as ratios, means, scaling or timeline. By "
             "default the report's first."}),
};

const Command report_command = {
    .name = "report",
    .operands = "experiment:NAME ...",
    .summary = "Write results as an HTML page, Markdown or an SVG chart",
    .description = "Opens with the finding, and then shows the charts and tables that the data "
                   "calls for. The page is one file, and works offline.",
    .example = "ckx report experiment:mine --output=mine.html\n"
               "ckx report experiment:mine --output=means.svg --chart=means",
    .fewest_operands = 1,
    .most_operands = -1,
    .modules = "experiment",
    .groups = GROUPS(&report_options, &filter_options, &recording_options, &verdict_options),
    .run = cmd_report,
};
