/* report. */
#include <math.h>
#include <string.h>

#include "analysis/analyse.h"
#include "analysis/evidence.h"
#include "analysis/status.h"
#include "analysis/timeline.h"
#include "base/notice.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/options.h"
#include "cli/present.h"
#include "cli/report_files.h"
#include "cli/results.h"
#include "history/history.h"
#include "redact/filter_struct.h"
#include "redact/identity.h"
#include "report/brief.h"
#include "report/chart/svg.h"
#include "report/compose.h"
#include "report/paper_table.h"
#include "report/relabel.h"
#include "report/sections/against.h"
#include "report/writers/html.h"
#include "report/writers/markdown.h"
#include "report/writers/pdf.h"
#include "report/writers/tex.h"

/* About what a page holds. */
#define MOST_ROWS_ON_PAGE 50

typedef struct {
    char *output, *chart, *width;
    bool overwrite, brief;
    Maybe anonymous;
} ReportArgs;

static const OptionGroup report_options = {
    "The file",
    OPTIONS({OPTION(ReportArgs, output), OPT_TEXT, "FILE",
             "Write this file: .html, .md, .svg or .pdf for one chart, or .tex for a table."},
            {OPTION(ReportArgs, brief), OPT_FLAG, NULL,
             "Give at most 20 lines of Markdown, for a pull request. Without --output they are "
             "printed."},
            {OPTION(ReportArgs, overwrite), OPT_FLAG, NULL,
             "Replace the file even if it is not an earlier report."},
            {OPTION(ReportArgs, anonymous), OPT_FLAG, NULL,
             "With =no, keep host names, user names and home paths."},
            {OPTION(ReportArgs, chart), OPT_TEXT, "NAME",
             "Choose the chart to write or to label, such as ratios, means, scaling or timeline. "
             "By default the report's first."},
            {OPTION(ReportArgs, width), OPT_TEXT, "LENGTH",
             "Make a .pdf this wide, in mm, cm, in or pt. By default 3.33in, one column of two."}),
};

static const OptionGroup label_options = {
    "Labels",
    OPTIONS(
        {OPTION(LabelArgs, title), OPT_TEXT, "TEXT", "Give the report, chart or table a title."},
        {OPTION(LabelArgs, x_label), OPT_TEXT, "TEXT",
         "Label the chart's horizontal axis. Its unit is added."},
        {OPTION(LabelArgs, y_label), OPT_TEXT, "TEXT", "Label its vertical axis."},
        {OPTION(LabelArgs, rename), OPT_LIST, "OLD=NEW",
         "Show a level, FACTOR=LEVEL, a factor or a metric by another name. Repeatable."},
        {OPTION(LabelArgs, order), OPT_LIST, "LEVEL,...",
         "Put these levels first, in this order. The baseline stays the same."},
        {OPTION(LabelArgs, against), OPT_TEXT, "FACTOR",
         "Draw the first metric, such as a rate, against this factor's numbers."}),
};

typedef enum {
    FORMAT_NONE,
    FORMAT_HTML,
    FORMAT_MARKDOWN,
    FORMAT_SVG,
    FORMAT_PDF,
    FORMAT_TEX
} Format;

static const char *const format_names[] = {NULL, "html", "markdown", "svg", "pdf", "tex"};

static Format format_of(const ReportArgs *args)
{
    static const struct {
        const char *extension;
        Format format;
    } rows[] = {
        {".html", FORMAT_HTML},         {".htm", FORMAT_HTML}, {".md", FORMAT_MARKDOWN},
        {".markdown", FORMAT_MARKDOWN}, {".svg", FORMAT_SVG},  {".pdf", FORMAT_PDF},
        {".tex", FORMAT_TEX},
    };
    const char *extension = args->output ? strrchr(args->output, '.') : NULL;

    for (size_t i = 0; extension && i < G_N_ELEMENTS(rows); i++) {
        if (g_ascii_strcasecmp(extension, rows[i].extension) == 0)
            return rows[i].format;
    }
    return args->brief && !args->output ? FORMAT_MARKDOWN : FORMAT_NONE;
}

static bool check_output(const ReportArgs *args, const LabelArgs *labels, GError **err)
{
    Format format = format_of(args);
    bool labels_axes = labels->x_label || labels->y_label;

    if (args->brief && format != FORMAT_MARKDOWN)
        return fail_usage(err, "--brief is Markdown, so --output must end in .md, or be left out");
    if (!format && text_is_empty(args->output))
        return fail_usage(err, "say where to write it: --output=FILE.html, .md, .svg, .pdf or "
                               ".tex; or give --brief");
    if (!format)
        return fail_usage(err, "--output: \"%s\" must end in .html, .md, .svg, .pdf or .tex",
                          args->output);
    if ((args->brief || format == FORMAT_TEX) && (args->chart || labels_axes || labels->against))
        return fail_usage(err, "%s has no chart to choose, label or draw; --rename names a column",
                          args->brief ? "--brief" : "a .tex table");
    if (args->chart && !labels_axes && format != FORMAT_SVG && format != FORMAT_PDF)
        return fail_usage(err,
                          "--chart picks the chart of an .svg or .pdf file, and \"%s\" is not one",
                          args->output);
    if (args->width && format != FORMAT_PDF)
        return fail_usage(err, "--width goes with --output=FILE.pdf");
    return !args->width || pdf_read_width(args->width, &(double){0}, err);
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

/* Pooled with earlier nights, a regression would be diluted until its gate passed. */
static bool is_brief_of_latest(const Invocation *call, const Table *table)
{
    const Recording *last = table_recording(table, table->recordings->len - 1);
    g_autoptr(Plan) plan = plan_read(last->header->plan);

    return json_get(call->options, "brief") && !json_get(call->options, "recording") &&
           last->invocation > 0 && !table->by_entry && header_stage(last->header) == STAGE_NONE &&
           (list_length(plan->gate) || json_get(last->header->plan, "vary") ||
            g_strv_length(plan->cmd) > 1);
}

static bool asks_for_comparisons(const Invocation *call)
{
    const ReportArgs *args = options_of(call, &report_options);

    WORDS_EACH (option, WORDS("recording", "group", "by", "baseline", "gate", "against", "brief")) {
        if (json_get(call->options, option))
            return true;
    }
    return format_of(args) == FORMAT_TEX || (args->chart && !text_after(args->chart, "history"));
}

/* With no secrets in them. The filters learn the names in them and in their recordings. */
static Findings *gather_findings(const Invocation *call, TextFilter *const *filters, GError **err)
{
    g_autoptr(Table) table = NULL;
    g_autoptr(Question) question = NULL;

    if (!read_results(call, &table, &question, err))
        return NULL;
    if (is_brief_of_latest(call, table)) {
        g_clear_pointer(&question, question_free);
        g_clear_pointer(&table, table_free);
        json_set_text(call->options, "recording", "last");
        if (!read_results(call, &table, &question, err))
            return NULL;
    }

    Findings *findings = analyse(table, question);
    add_evidence(findings, table, question);
    add_timelines(findings, table, locate_entry, call->store);
    if (!asks_for_comparisons(call))
        add_history(findings, table, call->store, call->options);
    findings->selection = describe_selection(call->options);
    json_set_copy(call->options, "report", question->plan->report);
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
                                  Labels **labels, GError **err)
{
    g_autoptr(IdentityFilter) identity = identity_filter_new(false);
    TextFilter *const filters[] = {anonymous ? identity_filter_base(identity) : NULL, NULL};
    g_autoptr(Findings) findings = gather_findings(call, filters, err);

    if (!findings)
        return NULL;
    *labels = labels_resolve(findings, json_get(call->options, "report"),
                             options_of(call, &label_options), err);
    if (!*labels)
        return NULL;
    filters_learn_struct(filters, &labels_type, *labels);
    *printed = call->json ? struct_copy(&findings_type, findings) : NULL;
    if (anonymous && !(filters_apply_struct(filters, &findings_type, findings, err) &&
                       filters_apply_struct(filters, &labels_type, *labels, err)))
        return NULL;
    relabel_findings(findings, *labels);
    identity_filter_warn(identity);
    return g_steal_pointer(&findings);
}

typedef struct {
    Invocation *call;
    const ReportArgs *args;
    const Findings *findings;
    Detail detail;
    Document *document;
    const Chart *chart; /* the one to write alone, or to label; NULL if there is none */
} Report;

static bool choose_chart(Report *report, GError **err)
{
    const char *name = report->args->chart;
    Format format = format_of(report->args);
    g_auto(GStrv) names = document_chart_names(report->document);
    g_autofree char *known = g_strjoinv(", ", names);

    if (!name && document_find_chart(report->document, AGAINST_CHART))
        name = AGAINST_CHART;
    report->chart = document_find_chart(report->document, name);
    if (!*known && (format == FORMAT_SVG || format == FORMAT_PDF))
        return fail(err, "there is nothing to draw. %s", report->document->headline);
    return report->chart || !*known ||
           fail_usage(err, "--chart: there is no chart \"%s\"; there are %s", name, known);
}

static bool save(const Report *report, GString *content, SealKind kind, GError **err)
{
    return report_file_write(report->args->output, content, kind, report->args->overwrite, err);
}

static bool write_brief(const Report *report, GString *out, GError **err)
{
    const char *changed_by = NULL;

    WORDS_EACH (option, WORDS("metric", "by", "baseline", "gate"))
        changed_by = json_get(report->call->options, option) ? option : changed_by;

    g_autoptr(Document) brief =
        compose_brief(report->findings, report->detail, report->document, changed_by);

    write_tight_markdown(out, brief);
    json_set_text(report->call->result, "brief", out->str);
    if (report->args->output && !save(report, out, SEAL_MARKUP, err))
        return false;
    if (report->args->output)
        say(report->call, "%s. %s", brief->title, brief->headline);
    else
        g_string_append(report->call->text, out->str);
    return true;
}

static bool write_svg(const Report *report, GString *out, GError **err)
{
    const char *title = labels_title(report->detail.labels);
    Chart titled = *report->chart;

    titled.title = title ? title : titled.title;
    chart_draw_file(out, &titled);
    return save(report, out, SEAL_MARKUP, err);
}

/* A paper sets the caption itself, so it is printed and not drawn. */
static bool write_figure(const Report *report, GString *out, GError **err)
{
    const Chart *chart = report->chart;
    double width = PDF_COLUMN_WIDTH;

    if ((report->args->width && !pdf_read_width(report->args->width, &width, err)) ||
        !write_pdf(out, chart, labels_title(report->detail.labels), width, err) ||
        !save(report, out, SEAL_PDF, err))
        return false;

    g_autofree char *caption =
        g_strconcat(chart->title, chart->caption ? ". " : ".", chart->caption, NULL);
    json_set_text(report->call->result, "caption", caption);
    return true;
}

static bool write_table(const Report *report, GString *out, GError **err)
{
    g_autoptr(Document) table = compose_paper_table(report->findings, report->detail);
    guint rows = count_rows(document_block(table, 0)->table);
    bool measured = false;

    LIST_EACH (const VariantSummary, variant, report->findings->variants)
        LIST_EACH (const char, metric, report->findings->compared_metrics)
            measured = measured || !isnan(summary_mean(variant, metric));
    if (!measured || !rows)
        return fail(err, "there is nothing to put in a table. %s", report->document->headline);
    if (rows > MOST_ROWS_ON_PAGE)
        warn("%u rows will not fit on a page; --where and --metric choose some", rows);
    write_tex(out, table);
    return save(report, out, SEAL_TEX, err);
}

static bool write_report(const Report *report, GError **err)
{
    const ReportArgs *args = report->args;
    g_autoptr(GString) out = g_string_new(NULL);

    switch (format_of(args)) {
    case FORMAT_MARKDOWN:
        return args->brief
                   ? write_brief(report, out, err)
                   : report_write_markdown(args->output, report->document, args->overwrite, err);
    case FORMAT_SVG:
        return write_svg(report, out, err);
    case FORMAT_PDF:
        return write_figure(report, out, err);
    case FORMAT_TEX:
        return write_table(report, out, err);
    default:
        write_html(out, report->document);
        return save(report, out, SEAL_MARKUP, err);
    }
}

static bool cmd_report(Invocation *call, GError **err)
{
    const ReportArgs *args = options_of(call, &report_options);
    g_autoptr(Findings) printed = NULL;
    g_autoptr(Labels) labels = NULL;
    g_autoptr(Findings) findings =
        check_output(args, options_of(call, &label_options), err)
            ? findings_to_show(call, args->anonymous != MAYBE_NO, &printed, &labels, err)
            : NULL;
    Detail detail = {.full = true, .labels = labels};
    g_autoptr(Document) document = findings ? compose(findings, detail) : NULL;
    Report report = {call, args, findings, detail, document, NULL};

    if (!document || !choose_chart(&report, err) ||
        !relabel_document(document, labels, report.chart, err) || !write_report(&report, err))
        return false;
    if (args->output) {
        if (!args->brief)
            say(call, "%s", document->headline);
        if (json_text(call->result, "caption"))
            say(call, "For its caption: %s", json_text(call->result, "caption"));
        say(call, "Wrote %s", args->output);
    }

    g_auto(GStrv) charts = document_chart_names(document);
    json_set_text(call->result, "output", args->output);
    json_set_text(call->result, "format", format_names[format_of(args)]);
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
    .summary = "Write results as a page, a summary, a chart or a table",
    .description = "Opens with the finding, and then shows the charts and tables that the data "
                   "calls for. The page is one file, and works offline.",
    .example = "ckx report experiment:mine --output=mine.html\n"
               "ckx report experiment:mine --output=means.pdf --chart=means\n"
               "ckx report experiment:mine --brief",
    .fewest_operands = 1,
    .most_operands = -1,
    .modules = "experiment",
    .groups = GROUPS(&report_options, &label_options, &filter_options, &recording_options,
                     &verdict_options),
    .run = cmd_report,
};
