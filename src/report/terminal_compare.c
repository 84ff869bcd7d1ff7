#include "report/terminal_compare.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/quantity.h"
#include "report/terminal.h"
#include "report/terminal_page.h"

#define DIFFERENCES_SHOWN 12
#define NOTES_SHOWN 4
#define PARTS_NAMED 3
#define LONGEST_CAVEAT 400

static char *level_name(const Page *page, const cJSON *comparison, const char *side)
{
    const char *factor = json_text(comparison, "factor"), *level = json_text(comparison, side);
    g_autofree char *shown = page_clip(page, page_level(page, level));

    if (text_equal(factor, "cmd") && !page_level_is_number(page, level))
        return g_strconcat("`", shown, "`", NULL);
    if (g_strv_contains(WORDS("cmd", "cmd_key", "experiment"), factor))
        return g_strdup(shown);
    return g_strconcat(factor_label(factor), "=", shown, NULL);
}

static char *candidate_name(const Page *page, const cJSON *comparison)
{
    g_autofree char *level = level_name(page, comparison, "candidate_level");
    GString *name = g_string_new(level);

    JSON_EACH (other, json_get(comparison, "within"))
        g_string_append_printf(name, ", %s=%s", factor_label(other->string),
                               page_level(page, other->valuestring));
    return g_string_free(name, false);
}

static void print_sentence(const Page *page, const cJSON *comparison)
{
    g_autofree char *baseline = level_name(page, comparison, "baseline_level"),
                    *candidate = candidate_name(page, comparison);
    g_autofree char *sentence = phrase_comparison(page->findings, comparison, baseline, candidate);
    g_autofree char *more = phrase_more_rounds(comparison),
                    *parts = phrase_parts(comparison, PARTS_NAMED);

    print_wrapped(page->out, page->options.width, 2, 2, "%s", sentence);
    if (more)
        print_wrapped(page->out, page->options.width, 2, 2, "At this noise, %s.", more);
    if (parts)
        print_wrapped(page->out, page->options.width, 2, 4, "Most of the difference: %s.", parts);
}

/* A note on every row of a long table would bury it. */
static void print_brief_notes(const Page *page, const GPtrArray *comparisons)
{
    const cJSON *hardest = NULL, *largest = NULL;

    for (guint i = 0; i < comparisons->len; i++) {
        const cJSON *comparison = comparisons->pdata[i];
        g_autofree char *parts = phrase_parts(comparison, PARTS_NAMED);
        if (json_number(comparison, "more_rounds") > fmax(json_number(hardest, "more_rounds"), 0))
            hardest = comparison;
        if (parts && fabs(log(json_number(comparison, "ratio"))) >
                         fmax(fabs(log(json_number(largest, "ratio"))), 0))
            largest = comparison;
    }

    g_autofree char *name = largest ? candidate_name(page, largest) : NULL;
    g_autofree char *parts = phrase_parts(largest, PARTS_NAMED),
                    *more = phrase_more_rounds(hardest);
    g_string_append(page->out, parts || more ? "\n" : "");
    if (parts)
        print_wrapped(page->out, page->options.width, 2, 4, "%s: most of the difference is in %s.",
                      name, parts);
    if (more)
        print_wrapped(page->out, page->options.width, 2, 4,
                      "For the least clear row, %s; --all has a note on each.", more);
}

static void print_row_notes(const Page *page, const GPtrArray *comparisons)
{
    int shown = 0;

    for (guint i = 0; i < comparisons->len; i++) {
        const cJSON *comparison = comparisons->pdata[i];
        g_autofree char *name = candidate_name(page, comparison);
        g_autofree char *more = phrase_more_rounds(comparison),
                        *parts = phrase_parts(comparison, PARTS_NAMED);
        if (!more && !parts)
            continue;
        g_string_append(page->out, shown++ ? "" : "\n");
        print_wrapped(page->out, page->options.width, 2, 4, "%s: %s%s.", name,
                      more ? "" : "most of the difference is in ", more ? more : parts);
    }
}

static void print_table(const Page *page, const GPtrArray *comparisons)
{
    const cJSON *first = comparisons->pdata[0];
    g_autofree char *baseline = level_name(page, first, "baseline_level");
    g_autofree char *confidence = format_confidence(json_number(first, "confidence"));
    g_autoptr(Grid) grid = grid_new();
    bool one_level = comparisons_share(comparisons, "confidence");

    print_wrapped(page->out, page->options.width, 0, 2,
                  "Compared with %s (a ratio of 2 is twice its %s):", baseline,
                  findings_is_time(page->findings, json_text(first, "metric")) ? "time" : "value");
    grid_left(grid, page_factor(page, json_text(first, "factor")));
    JSON_EACH (other, json_get(first, "within"))
        grid_left(grid, page_factor(page, other->string));
    grid_right(grid, "ratio");
    grid_take_right(grid, g_strconcat(one_level ? confidence : "adjusted", " interval", NULL));
    grid_left(grid, "verdict");
    for (guint i = 0; i < comparisons->len; i++) {
        const cJSON *comparison = comparisons->pdata[i];
        double low = json_number(comparison, "low"), high = json_number(comparison, "high");
        g_autofree char *from = format_ratio(low), *to = format_ratio(high);
        bool flagged =
            json_text(comparison, "gate") &&
            g_strv_contains(WORDS("tripped", "undecided"), json_text(comparison, "gate"));
        grid_row(grid);
        grid_left(grid, page_level(page, json_text(comparison, "candidate_level")));
        JSON_EACH (other, json_get(comparison, "within"))
            grid_left(grid, page_level(page, other->valuestring));
        grid_take_right(grid, format_ratio(json_number(comparison, "ratio")));
        grid_take_right(grid, isnan(low) ? g_strdup("-") : g_strconcat(from, " to ", to, NULL));
        grid_take_left(grid, g_strconcat(phrase_verdict(page->findings, comparison),
                                         flagged ? ", gate " : NULL, json_text(comparison, "gate"),
                                         NULL));
    }
    grid_print(grid, page->out, 2, grid_width(grid, 3) + 2 <= page->options.width ? 3 : 2);
    if (page->listed->len < page->total)
        return;
    if (comparisons->len <= NOTES_SHOWN || page->options.all_metrics)
        print_row_notes(page, comparisons);
    else
        print_brief_notes(page, comparisons);
}

static char *side_of(const Page *page, const cJSON *difference, const char *side)
{
    g_autofree char *text = json_scalar_text(json_get(difference, side));
    bool digest = text && is_sha256(text);
    return digest ? g_strdup_printf("content %.8s", text) : page_clip(page, level_label(text));
}

static void print_differences(const Page *page, const GPtrArray *comparisons)
{
    g_autoptr(cJSON) lines = cJSON_CreateArray(), keys = cJSON_CreateArray();
    bool apart = false;
    int shown = 0;

    for (guint i = 0; i < comparisons->len; i++) {
        const cJSON *differences = json_get(comparisons->pdata[i], "differences");
        apart = apart || differences;
        JSON_EACH (difference, differences) {
            g_autofree char *before = side_of(page, difference, "baseline"),
                            *after = side_of(page, difference, "candidate");
            g_autofree char *line =
                g_strdup_printf("%s: %s, then %s", json_text(difference, "key"), before, after);
            if (json_length(lines) <= DIFFERENCES_SHOWN)
                json_push_unique(lines, line);
            if (json_length(keys) < DIFFERENCES_SHOWN)
                json_push_unique(keys, json_text(difference, "key"));
        }
    }
    if (!apart)
        return;
    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 2, 2,
                  "These runs were not interleaved, so a change in the machine's speed can pass "
                  "for a difference. %s",
                  json_first(lines) ? "What else differed:"
                                    : "Nothing else that was recorded differed.");
    if (comparisons->len > 1 && json_length(lines) > DIFFERENCES_SHOWN) {
        g_autofree char *names = json_join(keys, ", ");
        print_wrapped(page->out, page->options.width, 4, 4, "%s%s. Compare two to see how.", names,
                      json_length(keys) < DIFFERENCES_SHOWN ? "" : " and more");
        return;
    }
    JSON_EACH (line, lines)
        print_wrapped(page->out, page->options.width, 4, 6, "%s",
                      shown++ < DIFFERENCES_SHOWN ? line->valuestring : "and more: see --out=json");
}

/* The verdicts on variants without a row are counted, so that none goes unmentioned. */
static void print_tally(const Page *page, const GPtrArray *all)
{
    g_autoptr(cJSON) counts = cJSON_CreateObject();
    g_autoptr(GString) tally = g_string_new(NULL);

    for (guint i = 0; i < all->len; i++) {
        const char *verdict = phrase_verdict(page->findings, all->pdata[i]);
        json_set_number(counts, verdict, json_int(counts, verdict, 0) + 1);
    }
    JSON_EACH (count, counts)
        g_string_append_printf(tally, "%s%.0f %s", tally->len ? ", " : "", json_value(count),
                               count->string);
    print_wrapped(page->out, page->options.width, 2, 2, "Of all %u comparison%s: %s.", all->len,
                  text_plural(all->len), tally->str);
}

static int in_page_order(const void *left, const void *right, void *page)
{
    return (int)page_place(page, json_text(*(cJSON *const *)left, "candidate")) -
           (int)page_place(page, json_text(*(cJSON *const *)right, "candidate"));
}

static void print_along(const Page *page, const char *metric, const char *factor)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new(), listed = g_ptr_array_new();

    JSON_EACH (comparison, json_get(page->findings, "comparisons")) {
        if (!text_equal(json_text(comparison, "metric"), metric) ||
            !text_equal(json_text(comparison, "factor"), factor))
            continue;
        g_ptr_array_add(all, comparison);
        if (page_place(page, json_text(comparison, "candidate")))
            g_ptr_array_add(listed, comparison);
    }
    if (!all->len)
        return;
    if (page->best_first || json_get(page->findings, "sort"))
        g_ptr_array_sort_with_data(listed, in_page_order, (void *)page);
    g_string_append_c(page->out, '\n');
    if (listed->len == 1)
        print_sentence(page, listed->pdata[0]);
    else if (listed->len)
        print_table(page, listed);
    if (listed->len < all->len)
        print_tally(page, all);

    /* A sentence has said its own reason. */
    g_autoptr(cJSON) caveats = phrase_caveats(all, all->len > 1 || !listed->len);
    g_string_append(page->out, json_first(caveats) && all->len > 1 ? "\n" : "");
    JSON_EACH (caveat, caveats) {
        g_autofree char *text = page_clip_to(page, caveat->valuestring, LONGEST_CAVEAT);
        print_wrapped(page->out, page->options.width, 2, 4, "%s", text);
    }
    print_differences(page, listed);
}

void print_comparisons(const Page *page, const char *metric)
{
    JSON_EACH (factor, json_get(page->findings, "factors"))
        print_along(page, metric, factor->valuestring);
}
