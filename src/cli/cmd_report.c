/* report. */
#include <string.h>

#include "analysis/analyse.h"
#include "analysis/evidence.h"
#include "analysis/status.h"
#include "analysis/timeline.h"
#include "base/fs.h"
#include "base/fs_draft.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/present.h"
#include "cli/results.h"
#include "redact/filter_struct.h"
#include "redact/identity.h"
#include "report/chart/svg.h"
#include "report/compose.h"
#include "report/writers/html.h"
#include "report/writers/markdown.h"

typedef struct {
    char *output, *chart;
    bool overwrite;
    Maybe anonymous;
} ReportArgs;

static const OptionGroup report_options = {
    "The file",
    OPTIONS({OPTION(ReportArgs, output), OPT_TEXT, "FILE",
             "Write this file: .html, .md, or .svg for one chart."},
            {OPTION(ReportArgs, overwrite), OPT_FLAG, NULL,
             "Replace the file even if it is not an earlier report."},
            {OPTION(ReportArgs, anonymous), OPT_FLAG, NULL,
             "With =no, keep host names, user names and home paths."},
            {OPTION(ReportArgs, chart), OPT_TEXT, "NAME",
             "Choose the chart of an .svg file, such as ratios, means, scaling or timeline. By "
             "default the report's first."}),
};

#define SEAL_START "\n<!-- ckx report "
#define LARGEST_REPORT ((size_t)64 << 20)

/* Version 0.1.0 wrote no seal, so its reports are known by how they begin, go on and end. */
static const char *const unsealed[] = {
    "\\A<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta http-equiv"
    ".*?<dt>Reported by ckx</dt>\n<dd>0\\.1\\.0</dd>.*</script>\n</body>\n</html>\n\\z",
    "\\A# [^\n]++\n\n\\*\\*[^\n]+\\*\\*\n\n.*?\n\\| Reported by ckx \\| 0\\.1\\.0 \\|\n"
    "(?:(?:\\| |    |#### |## To replay this|## Long names in full|For another machine, "
    ")[^\n]*+\n|\n)*+\\z",
    "\\A<\\?xml version=\"1\\.0\" encoding=\"UTF-8\"\\?>\n<svg xmlns=\"[^\"]++\" viewBox=\"[-0-9 "
    "]++\" "
    "width=\"\\d++\" height=\"\\d++\" font-size=\"\\d++\" fill=\"#\\w++\" "
    "font-family=\"system-ui, sans-serif\" role=\"group\" aria-label=\".*</svg>\n\\z",
};

static char *seal_of(const char *text, size_t length)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    return g_strconcat(SEAL_START, sum, " -->\n", NULL);
}

/*
 * The checksum tells a report from a file of the user's, or from one that they have since edited.
 * It is in a comment that HTML, Markdown and SVG all hide.
 */
static void report_seal(GString *report)
{
    g_autofree char *seal = seal_of(report->str, report->len);
    g_string_append(report, seal);
}

static bool report_is_ours(const char *path)
{
    size_t length;
    g_autofree char *text = fs_read(path, LARGEST_REPORT, &length, NULL);

    if (!text || strlen(text) != length)
        return false;

    const char *seal = g_strrstr(text, SEAL_START);
    g_autofree char *due = seal ? seal_of(text, seal - text) : NULL;
    for (size_t i = 0; !seal && i < G_N_ELEMENTS(unsealed); i++) {
        if (g_regex_match_simple(unsealed[i], text, G_REGEX_RAW | G_REGEX_DOTALL, 0))
            return true;
    }
    return seal && text_equal(seal, due);
}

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
static char *describe_selection(const cJSON *options)
{
    g_autoptr(GString) text = g_string_new(NULL);

    JSON_EACH (option, options) {
        if (!g_strv_contains(WORDS("recording", "where", "group"), option->string))
            continue;

        g_autofree char *value =
            json_first(option) ? json_join(option, "; ") : json_scalar_text(option);
        g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", option->string,
                               value ? value : "");
    }
    return text->len ? g_strdup(text->str) : NULL;
}

/* With no secrets in them. The filters learn the names in them and in their recordings. */
static Findings *gather_findings(const Invocation *call, TextFilter *const *filters, GError **err)
{
    g_autoptr(Table) table = NULL;
    g_autoptr(Question) question = NULL;

    if (!read_results(call, &table, &question, err))
        return NULL;

    Findings *findings = analyse(table, question);
    add_evidence(findings, table, question);
    add_timelines(findings, table, locate_entry, call->store);
    findings->selection = describe_selection(call->options);
    LIST_EACH (const Recording, recording, table->recordings) {
        g_autoptr(cJSON) header = header_json(recording->header);
        filters_learn_json(filters, FILE_HEADER, header);
    }
    filters_learn_struct(filters, &findings_type, findings);
    return findings;
}

/*
 * What the file may have: the findings are filtered, and not the file, where a name may be escaped,
 * wrapped or cut. With --out=json, *printed gets them with their names.
 */
static Findings *findings_to_show(const Invocation *call, bool anonymous, Findings **printed,
                                  GError **err)
{
    g_autoptr(IdentityFilter) identity = identity_filter_new(false);
    TextFilter *const filters[] = {anonymous ? identity_filter_base(identity) : NULL, NULL};
    g_autoptr(Findings) findings = gather_findings(call, filters, err);

    if (!findings)
        return NULL;
    *printed = call->json ? struct_copy(&findings_type, findings) : NULL;
    if (anonymous && !filters_apply_struct(filters, &findings_type, findings, err))
        return NULL;
    identity_filter_warn(identity);
    return g_steal_pointer(&findings);
}

static bool write_chart_file(GString *out, const Document *document, const char *name, GError **err)
{
    const Chart *chart = document_find_chart(document, name);
    g_auto(GStrv) names = document_chart_names(document);
    g_autofree char *known = g_strjoinv(", ", names);

    if (!*known)
        return fail(err, "there is nothing to draw. %s", document->headline);
    if (!chart)
        return fail_usage(err, "--chart: there is no chart \"%s\"; there are %s", name, known);
    chart_draw_file(out, chart);
    return true;
}

static bool write_report(const Document *document, const ReportArgs *args, GError **err)
{
    g_autoptr(GString) out = g_string_new(NULL);

    if (text_equal(format_of(args->output), "html"))
        write_html(out, document);
    else if (text_equal(format_of(args->output), "markdown"))
        write_markdown(out, document);
    else if (!write_chart_file(out, document, args->chart, err))
        return false;
    report_seal(out);
    return output_check(args->output, report_is_ours, args->overwrite, err) &&
           fs_write(args->output, out->str, out->len, FS_DURABLE, err);
}

static bool cmd_report(Invocation *call, GError **err)
{
    const ReportArgs *args = options_of(call, &report_options);
    g_autoptr(Findings) printed = NULL;
    g_autoptr(Findings) findings =
        check_output(args->output, args->chart, err)
            ? findings_to_show(call, args->anonymous != MAYBE_NO, &printed, err)
            : NULL;
    g_autoptr(Document) document = findings ? compose(findings, (Detail){.full = true}) : NULL;

    if (!document || !write_report(document, args, err))
        return false;
    say(call, "%s", document->headline);
    say(call, "Wrote %s", args->output);

    g_auto(GStrv) charts = document_chart_names(document);
    json_set_text(call->result, "output", args->output);
    json_set_text(call->result, "format", format_of(args->output));
    json_set(call->result, "charts", json_from_words(AS_WORDS(charts)));
    if (printed) {
        printed->headline->text = g_strdup(document->headline);
        set_result(call, &findings_type, g_steal_pointer(&printed));
    }

    /* As with show, only a gate that is asked for now can fail the command. */
    g_autofree char *problem = NULL;
    CkxCode code = is_gated(call) ? analysis_status(findings, false, &problem) : CKX_OK;
    if (code != CKX_OK)
        error_set(err, code, "%s", problem);
    return code == CKX_OK;
}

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
