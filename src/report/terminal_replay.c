#include "report/terminal_replay.h"

#include <math.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/quantity.h"
#include "report/replay_phrases.h"
#include "report/terminal.h"
#include "report/terminal_page.h"

#define MOST_LINES 24
#define MOST_DIFFERENCES 16

static guint lines_shown(const Page *page, guint count, guint most)
{
    return page->options.all_metrics ? count : MIN(count, most);
}

static void print_left_out(const Page *page, guint count, guint shown)
{
    if (shown < count)
        g_string_append_printf(page->out, "  and %u more; --all lists them.\n", count - shown);
}

static void print_claims(const Page *page)
{
    g_autoptr(GPtrArray) claims = worst_outcomes_first(json_get(page->findings, "claims"));
    guint shown = lines_shown(page, claims->len, MOST_LINES);

    g_string_append(page->out, claims->len ? "\nThe plan's claims:\n" : "");
    for (guint i = 0; i < shown; i++) {
        g_autofree char *text = phrase_claim(claims->pdata[i]);
        print_wrapped(page->out, page->options.width, 2, 4, "%s", text);
    }
    print_left_out(page, claims->len, shown);
}

static void print_differences(const Page *page)
{
    const cJSON *differences = json_get(page->findings, "differences");
    guint count = json_length(differences), shown = lines_shown(page, count, MOST_DIFFERENCES);
    const cJSON *difference = json_first(differences);

    g_string_append(page->out, count ? "What differs (then, now):\n"
                                     : "The machine and the software are the same.\n");
    for (guint i = 0; i < shown; i++, difference = difference->next) {
        g_autofree char *before = phrase_fact(difference, "original"),
                        *after = phrase_fact(difference, "replayed");
        g_autofree char *then = page_clip(page, before), *now = page_clip(page, after);
        print_wrapped(page->out, page->options.width, 2, 4, "%s: %s → %s",
                      json_text(difference, "key"), then, now);
    }
    print_left_out(page, count, shown);
}

static Grid *lay_out(const Page *page, const GPtrArray *conclusions, guint shown)
{
    Grid *grid = grid_new();

    for (const char *const *heading = WORDS("", "then", "now", "outcome"); *heading; heading++)
        grid_left(grid, *heading);
    for (guint i = 0; i < shown; i++) {
        const cJSON *conclusion = conclusions->pdata[i];
        grid_row(grid);
        grid_take_left(grid, phrase_finding(page->findings, json_get(conclusion, "replayed")));
        grid_take_left(grid, phrase_ratio(json_get(conclusion, "original")));
        grid_take_left(grid, phrase_ratio(json_get(conclusion, "replayed")));
        grid_left(grid, json_text(conclusion, "outcome"));
    }
    return grid;
}

static void print_conclusions(const Page *page)
{
    g_autoptr(GPtrArray) conclusions =
        worst_outcomes_first(json_get(page->findings, "conclusions"));
    guint shown = lines_shown(page, conclusions->len, MOST_LINES);
    g_autoptr(Grid) grid = lay_out(page, conclusions, shown);
    bool fits = grid_width(grid, 2) + 2 <= page->options.width;

    g_string_append(page->out, "\nThe ratios, with their intervals:\n");
    if (fits)
        grid_print(grid, page->out, 2, 2);
    for (guint i = 0; i < shown && !fits; i++) {
        const cJSON *conclusion = conclusions->pdata[i], *now = json_get(conclusion, "replayed");
        g_autofree char *whole = phrase_finding(page->findings, now),
                        *name = page_clip(page, whole);
        g_autofree char *before = phrase_ratio(json_get(conclusion, "original")),
                        *after = phrase_ratio(now);
        print_wrapped(page->out, page->options.width, 2, 4, "%s", name);
        print_wrapped(page->out, page->options.width, 6, 8, "%s: then %s, now %s",
                      json_text(conclusion, "outcome"), before, after);
    }
    print_left_out(page, conclusions->len, shown);
}

/* With no ratio to carry over, the figures themselves are all that can be shown. */
static void print_means(const Page *page, const cJSON *link)
{
    const char *metric = json_text_or(link, "metric", "");
    const char *unit = findings_unit(page->findings, metric);

    for (guint i = 0; i < page->listed->len; i++) {
        const cJSON *variant = page->listed->pdata[i];
        double before = json_number(json_get(link, "means"), json_text(variant, "name"));
        double after = json_number(json_at(variant, "metrics", metric, NULL), "mean");
        if (isnan(before) || isnan(after))
            continue;

        g_autofree char *name = page_variant_name(page, variant);
        g_autofree char *then = format_quantity(before, unit), *now = format_quantity(after, unit);
        print_wrapped(page->out, page->options.width, 0, 2, "The mean %s of %s was %s, and is %s.",
                      metric, name, then, now);
    }
}

void print_replay(const Page *page)
{
    const cJSON *link = json_get(page->findings, "replay_of");

    print_claims(page);
    if (!link)
        return;

    g_autofree char *original = phrase_original(page->findings),
                    *summary = phrase_conclusions(page->findings);
    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 0, 2, "%s", original);
    print_differences(page);
    if (json_yes(link, "outputs_checked"))
        g_string_append(page->out, OUTPUTS_AS_RECORDED "\n");
    if (json_first(json_get(page->findings, "conclusions")))
        print_conclusions(page);
    else
        print_means(page, link);
    print_wrapped(page->out, page->options.width, 0, 2, "%s", summary);
}
