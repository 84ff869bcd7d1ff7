#include "report/terminal.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/quantity.h"
#include "report/terminal_compare.h"
#include "report/terminal_page.h"
#include "report/terminal_replay.h"
#include "report/terminal_search.h"
#include "report/terminal_study.h"

#define PARTS_SHOWN 5
#define REASONS_SHOWN 10
#define REASON_LINES_SHOWN 8
#define PLACES_SHOWN 4
#define LONGEST_MISSING_LIST 300
#define OTHER_METRICS_SHOWN 12
/* What a ratio, its interval and a verdict take up. */
#define VERDICT_WIDTH 38

static const cJSON *variants_of(const Page *page)
{
    return json_get(page->findings, "variants");
}

/* The last clause of the text, if all before it is as in the line above; else NULL. */
static const char *after_shared_clauses(const char *above, const char *text)
{
    const char *comma = g_strrstr(text, ", ");
    return comma && strncmp(above, text, comma + 2 - text) == 0 ? comma + 2 : NULL;
}

static void print_heading(const Page *page)
{
    g_autofree char *subject = phrase_subject(page->findings);
    g_autoptr(cJSON) places = cJSON_CreateArray(), devices = cJSON_CreateArray();

    if (*subject)
        print_wrapped(page->out, page->options.width, 0, 2, "%s", subject);
    JSON_EACH (recording, json_get(page->findings, "recordings")) {
        g_autofree char *machine =
            json_get(recording, "machine") ? phrase_machine(recording) : NULL;
        const char *target = json_text(json_get(recording, "share"), "target");
        g_autofree char *place =
            machine && target ? g_strconcat(target, ": ", machine, NULL) : NULL;
        if (machine)
            json_push_unique(places, place ? place : machine);
    }
    JSON_EACH (variant, variants_of(page)) {
        g_autofree char *device =
            json_get(variant, "device") ? phrase_device(json_get(variant, "device")) : NULL;
        const char *said = json_text_or(variant, "ran_on", device);
        if (said)
            json_push_unique(places, said);
        if (device)
            json_push_unique(devices, said);
    }

    int shown = 0, hidden = 0;
    JSON_EACH (place, places) {
        const char *rest =
            shown ? after_shared_clauses(place->prev->valuestring, place->valuestring) : NULL;
        /* A device is worth more room, since its line may be all that says it is a CPU. */
        int room =
            rest || json_has_text(devices, place->valuestring) ? 2 * PLACES_SHOWN : PLACES_SHOWN;
        if (shown++ < room || page->options.all_metrics)
            print_wrapped(page->out, page->options.width, 0, 6, "%s %s%s",
                          shown == 1 ? "On:" : "   ", rest ? "  or " : "",
                          rest ? rest : place->valuestring);
        else
            hidden++;
    }
    if (hidden)
        g_string_append_printf(page->out, "    and %d more\n", hidden);
}

/* A name such as HEAD will soon mean something else. */
static void print_revisions(const Page *page)
{
    g_autoptr(cJSON) lines = cJSON_CreateArray();

    JSON_EACH (variant, variants_of(page)) {
        g_autofree char *commit = phrase_commit(json_get(variant, "revision"));
        const char *level = json_text_or(json_get(variant, "choices"), "rev", "");
        g_autofree char *line = commit ? g_strdup_printf("rev=%s is %s", level, commit) : NULL;
        if (line)
            json_push_unique(lines, line);
    }
    JSON_EACH (line, lines)
        print_wrapped(page->out, page->options.width, 0, 4, "%s", line->valuestring);
}

static void add_figures(Grid *grid, const cJSON *metric, const char *unit)
{
    grid_take_right(grid, format_quantity(json_number(metric, "mean"), unit));
    grid_take_right(
        grid, has_too_few_runs(metric, unit)
                  ? g_strdup(TOO_FEW_RUNS)
                  : format_range(json_number(metric, "low"), json_number(metric, "high"), unit));
}

static cJSON *metrics_to_show(const Page *page, const cJSON *variant)
{
    cJSON *names = json_copy(json_get(page->findings, "compared_metrics"));

    JSON_EACH (label, variant ? json_get(variant, "labels") : NULL) {
        if (label->string)
            json_push_unique(names, label->string);
    }
    if (variant && !json_equal(json_at(variant, "metrics", "wall_time", NULL),
                               json_at(variant, "metrics", "execution_time", NULL)))
        json_push_unique(names, "wall_time");
    for (const char *const *name = WORDS("user_time", "system_time", "peak_rss"); variant && *name;
         name++) {
        if (!json_get(variant, "labels") || text_equal(*name, "peak_rss"))
            json_push_unique(names, *name);
    }

    const cJSON *info = json_get(page->findings, "metric_info");
    bool few_imported = variant && findings_are_imported(page->findings) &&
                        json_length(info) <= OTHER_METRICS_SHOWN;
    JSON_EACH (metric, page->options.all_metrics || few_imported ? info : NULL)
        json_push_unique(names, metric->string);
    return names;
}

static void print_parts(const Page *page, const cJSON *variant)
{
    g_autoptr(Grid) grid = grid_new();
    int shown = 0;

    JSON_EACH (part, json_get(variant, "parts")) {
        if (shown++ == PARTS_SHOWN && !page->options.all_metrics)
            break;
        grid_row(grid);
        grid_left(grid, json_text(part, "name"));
        grid_take_right(grid, format_quantity(json_number(part, "mean"), "s"));
        grid_take_right(grid, g_strdup_printf("%.0f%%", 100 * json_number(part, "share")));
    }
    if (shown)
        g_string_append_printf(page->out, "\nSlowest %ss:\n",
                               json_text_or(variant, "part_kind", "part"));
    grid_print(grid, page->out, 2, 3);
}

static void print_single(const Page *page, const cJSON *variant)
{
    g_autoptr(cJSON) names = metrics_to_show(page, variant);
    g_autoptr(Grid) grid = grid_new();

    grid_take_left(grid, phrase_runs(variant));
    if (json_int(json_get(variant, "runs"), "ok", 0)) {
        grid_right(grid, "mean");
        grid_right(grid, "95% interval");
    }
    JSON_EACH (name, names) {
        const cJSON *metric = json_at(variant, "metrics", name->valuestring, NULL);
        if (!json_int(metric, "n", 0))
            continue;
        grid_row(grid);
        grid_left(grid, name->valuestring);
        add_figures(grid, metric, findings_unit(page->findings, name->valuestring));
        const char *reading =
            json_text(json_at(page->findings, "metric_info", name->valuestring, NULL), "reading");
        if (reading)
            grid_left(grid, text_equal(reading, "at_end") ? "at the end" : "per step");
        else if (page->options.width >= 80)
            grid_left(grid, json_text(json_get(variant, "labels"), name->valuestring));
    }
    g_string_append_c(page->out, '\n');
    grid_print(grid, page->out, 2, 3);
    print_parts(page, variant);
}

static void add_row_figures(Grid *grid, const Page *page, const cJSON *variant, const char *metric)
{
    add_figures(grid, json_at(variant, "metrics", metric, NULL),
                findings_unit(page->findings, metric));
    grid_take_left(grid, phrase_runs(variant));
}

static int figures_width(const Page *page, const cJSON *metrics)
{
    g_autoptr(Grid) grid = grid_new();

    grid_right(grid, "mean");
    grid_right(grid, "95% interval");
    JSON_EACH (metric, metrics) {
        for (guint i = 0; i < page->listed->len; i++) {
            grid_row(grid);
            add_row_figures(grid, page, page->listed->pdata[i], metric->valuestring);
        }
    }
    return 2 + MAX(VERDICT_WIDTH, grid_width(grid, 2));
}

static void print_metric_table(const Page *page, const char *metric)
{
    const cJSON *factors = json_get(page->findings, "factors");
    g_autofree char *heading = phrase_metric(page->findings, metric, metric);
    bool ranked =
        page->best_first &&
        text_equal(metric,
                   cJSON_GetStringValue(json_first(json_get(page->findings, "compared_metrics"))));
    g_autoptr(Grid) grid = grid_new();

    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 0, 2, "%s%s", heading,
                  !ranked                                           ? ""
                  : findings_know_direction(page->findings, metric) ? ", best first"
                                                                    : ", lowest first");
    JSON_EACH (factor, factors)
        grid_left(grid, page_factor(page, factor->valuestring));
    grid_right(grid, "mean");
    grid_right(grid, "95% interval");
    for (guint i = 0; i < page->listed->len; i++) {
        const cJSON *variant = page->listed->pdata[i];
        grid_row(grid);
        JSON_EACH (factor, factors)
            grid_left(grid, page_level(page, json_text(json_get(variant, "factors"),
                                                       factor->valuestring)));
        add_row_figures(grid, page, variant, metric);
    }
    grid_print(grid, page->out, 2, grid_width(grid, 3) + 2 <= page->options.width ? 3 : 2);
    if (page->listed->len < page->total)
        print_wrapped(page->out, page->options.width, 2, 2,
                      "And %u more: --top=%u lists them; --where and --sort choose others.",
                      page->total - page->listed->len, page->total);
    if (!search_outcome_covers(page, metric))
        print_comparisons(page, metric);
}

static void print_troubles(const Page *page)
{
    int count = 0;

    JSON_EACH (variant, variants_of(page)) {
        const char *status = json_text(variant, "status");
        if (text_equal(status, "ok") || count++ >= REASONS_SHOWN)
            continue;

        g_auto(GStrv) lines =
            text_split(json_text_or(variant, "reason", "no reason was recorded"), "\n");
        const char *word = text_equal(status, "unavailable")    ? "Unavailable"
                           : text_equal(status, "timeout")      ? "Timed out"
                           : text_equal(status, "wrong_output") ? "Wrong output"
                                                                : "Failed";
        g_autofree char *name = page_variant_name(page, variant);
        g_string_append(page->out, count == 1 ? "\n" : "");
        print_wrapped(page->out, page->options.width, 0, 2, "%s: %s: %s", word, name,
                      *lines ? lines[0] : "");
        for (int i = 1; *lines && lines[i] && i < REASON_LINES_SHOWN; i++)
            print_wrapped(page->out, page->options.width, 4, 6, "%s", lines[i]);
    }
    if (count > REASONS_SHOWN)
        g_string_append_printf(page->out, "And %d more; `ckx export` lists them.\n",
                               count - REASONS_SHOWN);
}

static void print_missing(const Page *page)
{
    const cJSON *missing = json_get(page->findings, "missing");
    g_autofree char *names = json_join(missing, "; ");
    int count = json_length(missing);

    if (!count)
        return;
    g_string_append_c(page->out, '\n');
    if (strlen(names) <= LONGEST_MISSING_LIST || page->options.all_metrics)
        print_wrapped(page->out, page->options.width, 0, 2,
                      "Missing a counterpart, so not compared: %s", names);
    else
        print_wrapped(page->out, page->options.width, 0, 2,
                      "Missing a counterpart, so not compared: %d variant%s. --by and --baseline "
                      "choose other comparisons, and --group ignores factors.",
                      count, text_plural(count));
}

/* Nobody chose the metric of imported results, so the others should be easy to find. */
static void print_other_metrics(const Page *page, const cJSON *shown)
{
    g_autoptr(GString) names = g_string_new(NULL);
    int count = 0;

    JSON_EACH (metric, json_get(page->findings, "metric_info")) {
        if (!json_has_text(shown, metric->string) && count++ < OTHER_METRICS_SHOWN)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", metric->string);
    }
    if (!count || !findings_are_imported(page->findings))
        return;
    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 0, 2, "Also measured (--metric=NAME): %s%s.",
                  names->str, count > OTHER_METRICS_SHOWN ? " and more (--all)" : "");
}

static void print_notes(const Page *page)
{
    g_autofree char *gate = phrase_gate(page->findings);
    const cJSON *warnings = json_get(page->findings, "warnings");
    int width = page->options.width;

    print_missing(page);
    g_string_append(page->out, json_first(warnings) ? "\n" : "");
    JSON_EACH (warning, warnings) {
        const cJSON *affected = json_get(warning, "variants");
        bool some = json_first(affected) && json_length(affected) < json_length(variants_of(page));
        g_autofree char *first = some ? page_clip(page, json_first(affected)->valuestring) : NULL;
        g_autofree char *names = !some ? g_strdup("")
                                 : json_length(affected) > 1
                                     ? g_strdup_printf(" (%d variants)", json_length(affected))
                                     : g_strdup_printf(" (%s)", first);
        print_wrapped(page->out, width, 0, 2, "Warning%s: %s %s", names, json_text(warning, "text"),
                      json_text(warning, "remedy"));
    }
    if (gate) {
        g_string_append_c(page->out, '\n');
        print_wrapped(page->out, width, 0, 2, "%s", gate);
    }
}

static void print_footer(const Page *page)
{
    g_autoptr(cJSON) experiments = cJSON_CreateArray();

    JSON_EACH (recording, json_get(page->findings, "recordings")) {
        if (json_text(recording, "experiment"))
            json_push_unique(experiments, json_text(recording, "experiment"));
    }
    if (json_length(experiments) == 1) {
        g_autofree char *cid = text_printable(json_first(experiments)->valuestring, false);
        g_string_append_printf(page->out, "\nRecorded as %s\n", cid);
    }
}

void print_findings(GString *out, const cJSON *findings, TerminalOptions options)
{
    g_auto(Page) page = page_new(out, findings, options);
    const cJSON *single = page.total == 1 ? page.listed->pdata[0] : NULL;
    g_autoptr(cJSON) metrics = metrics_to_show(&page, single);

    print_heading(&page);
    print_revisions(&page);

    bool tabled = print_search(&page);
    if (tabled && single) {
        print_single(&page, single);
    } else if (tabled) {
        print_legend(&page, figures_width(&page, metrics));
        JSON_EACH (metric, metrics)
            print_metric_table(&page, metric->valuestring);
    }
    print_search_outcome(&page);
    print_study(&page);
    print_other_metrics(&page, metrics);
    print_troubles(&page);
    print_notes(&page);
    print_replay(&page);
    print_footer(&page);
}
