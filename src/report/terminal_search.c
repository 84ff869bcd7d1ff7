#include "report/terminal_search.h"

#include "base/text.h"
#include "report/grid.h"
#include "report/quantity.h"
#include "report/search_phrases.h"
#include "report/terminal.h"
#include "report/terminal_page.h"

#define ROWS_SHOWN 12
#define REFUSED_SHOWN 6
#define FIGURES_WIDTH 34

static void print_paragraph(const Page *page, const char *text)
{
    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 0, 2, "%s", text);
}

static char *fit_label(const Page *page, const char *label)
{
    return page_clip_to(page, label, MAX(page->options.width - FIGURES_WIDTH, 12));
}

static void print_discards(const Page *page, const cJSON *search)
{
    g_autofree char *refused = json_join(json_get(search, "refused"), " ");
    int count = json_length(json_get(search, "refused"));

    JSON_EACH (kind, json_get(search, "discarded")) {
        const cJSON *sample = json_first(json_get(search, "samples"));
        while (sample && !text_equal(json_text(sample, "discarded"), kind->string))
            sample = sample->next;

        bool explained = !text_equal(kind->string, "identical");
        g_autofree char *cause = phrase_cause(json_text(sample, "reason")),
                        *brief = page_clip(page, cause);
        print_wrapped(page->out, page->options.width, 2, 6, "%d %s%s%s", kind->valueint,
                      phrase_discard(kind->string),
                      !explained           ? ""
                      : kind->valueint > 1 ? "; the first: "
                                           : ": ",
                      explained ? brief : "");
    }
    if (count > REFUSED_SHOWN && !page->options.all_metrics)
        print_wrapped(page->out, page->options.width, 2, 6,
                      "The compiler refused %d flags (--all), which were not drawn again.", count);
    else if (count)
        print_wrapped(page->out, page->options.width, 2, 6,
                      "Refused by the compiler, and not drawn again: %s", refused);
}

static void print_rows(const Page *page, const Grid *grid, int count)
{
    grid_print(grid, page->out, 2, 3);
    if (count > ROWS_SHOWN && !page->options.all_metrics)
        print_wrapped(page->out, page->options.width, 2, 2, "And %d more (--all).",
                      count - ROWS_SHOWN);
    print_wrapped(page->out, page->options.width, 2, 2, "%s",
                  phrase_selection_bias(page->findings));
}

/* Both ends of a long front are kept, since each is the best at something. */
static bool is_listed(const Page *page, int index, int count)
{
    return page->options.all_metrics || index < ROWS_SHOWN / 2 || index >= count - ROWS_SHOWN / 2;
}

static void print_pareto(const Page *page)
{
    const cJSON *pareto = json_get(page->findings, "pareto"), *points = json_get(pareto, "points");
    g_autoptr(Grid) grid = grid_new();
    int count = 0, index = 0;

    if (!pareto)
        return;
    JSON_EACH (point, points)
        count += json_yes(point, "on_front");
    g_string_append_c(page->out, '\n');
    if (!count) {
        print_wrapped(page->out, page->options.width, 0, 2,
                      "There is no Pareto front: no variant has both %s and %s.",
                      json_text(pareto, "metric"), json_text(pareto, "against"));
        return;
    }
    print_wrapped(page->out, page->options.width, 0, 2,
                  "Pareto front: the %d of %d that no other beats on both counts", count,
                  json_length(points));
    grid_right(grid, json_text(pareto, "against"));
    grid_right(grid, json_text(pareto, "metric"));
    JSON_EACH (point, points) {
        bool on_front = json_yes(point, "on_front");
        if (!(on_front && is_listed(page, index++, count)) && !json_yes(point, "baseline"))
            continue;

        g_autofree char *label =
            g_strconcat(entrant_label(point), on_front ? NULL : " (not on the front)", NULL);
        grid_row(grid);
        grid_take_right(grid, format_front_value(json_number(point, "against"),
                                                 json_text(pareto, "against_unit")));
        grid_take_right(grid,
                        format_quantity(json_number(point, "value"), json_text(pareto, "unit")));
        grid_take_left(grid, fit_label(page, label));
    }
    print_rows(page, grid, count);
}

static void print_ranking(const Page *page, const cJSON *search)
{
    int count = json_int(search, "measured", 0);
    g_autofree const cJSON **ranked = g_new0(const cJSON *, count + 1);
    g_autoptr(Grid) grid = grid_new();

    JSON_EACH (sample, json_get(search, "samples"))
        ranked[json_int(sample, "rank", 0)] = sample;
    grid_right(grid, json_text(search, "metric"));
    for (int i = 1; i <= count && (i <= ROWS_SHOWN || page->options.all_metrics); i++) {
        grid_row(grid);
        grid_take_right(
            grid, format_quantity(json_number(ranked[i], "value"), json_text(search, "unit")));
        grid_take_left(grid, fit_label(page, entrant_label(ranked[i])));
    }
    g_string_append_c(page->out, '\n');
    print_rows(page, grid, count);
}

bool print_search(const Page *page)
{
    const cJSON *search = json_get(page->findings, "search");

    if (!search)
        return true;
    if (text_equal(json_text(search, "outcome"), "bad_baseline"))
        return false;

    g_autofree char *effort = phrase_search_effort(search), *reduction = phrase_reduction(search);
    print_paragraph(page, effort);
    print_discards(page, search);
    if (json_get(page->findings, "pareto"))
        print_pareto(page);
    else if (json_int(search, "measured", 0))
        print_ranking(page, search);
    if (reduction)
        print_paragraph(page, reduction);
    if (page->total > 1)
        g_string_append(page->out, "\nConfirmation, in fresh rounds:");
    return page->total > 1;
}

void print_search_outcome(const Page *page)
{
    g_autofree char *outcome =
        json_get(page->findings, "search") ? phrase_search_outcome(page->findings) : NULL;

    if (outcome)
        print_paragraph(page, outcome);
    else
        print_pareto(page);
}

bool search_outcome_covers(const Page *page, const char *metric)
{
    const cJSON *search = json_get(page->findings, "search");

    return text_equal(json_text(search, "metric"), metric) &&
           json_length(json_get(search, "confirmations")) == 1;
}
