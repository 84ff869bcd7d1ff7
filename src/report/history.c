#include "report/history.h"

#include <math.h>

#include "base/shell.h"
#include "base/text.h"
#include "report/history_words.h"
#include "report/quantity.h"

#define STEPS_IN_TERMINAL 10
#define STEPS_IN_REPORT 200
#define SERIES_IN_TERMINAL 12
#define MOST_CHARTS 12
#define MOST_POINTS_DRAWN 400

static int largest_first(const void *left, const void *right)
{
    double a = step_size(*(HistoryStep *const *)left), b = step_size(*(HistoryStep *const *)right);
    return (a < b) - (a > b);
}

/* Oldest first, unless there are too many to list. */
static void add_steps(Composer *c, const History *history, const char *heading,
                      const GPtrArray *steps)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    guint most = most_shown(c, STEPS_IN_TERMINAL, STEPS_IN_REPORT);

    g_ptr_array_extend(listed, (GPtrArray *)steps, NULL, NULL);
    if (listed->len > most) {
        g_ptr_array_sort(listed, largest_first);
        g_ptr_array_set_size(listed, (int)most);
    }
    if (listed->len)
        add_text(c, BLOCK_HEADING, "%s%s:", heading, steps->len > most ? ", largest first" : "");
    LIST_EACH (const HistoryStep, step, listed) {
        const char *notes = step_notes(c, history, step);
        set_indent(add_text(c, BLOCK_ITEM, "%s%s%s", step_sentence(c, history, step),
                            *notes ? " " : "", notes),
                   2, 4);
    }
    note_left_out(c, listed->len, steps->len);
}

static void add_blind_spots(Composer *c, const History *history)
{
    guint shown = 0, most = most_shown(c, STEPS_IN_TERMINAL, STEPS_IN_REPORT);

    LIST_EACH (const HistoryStep, spot, history->blind_spots) {
        if (!spot->confirmation || shown >= most)
            continue;
        if (!shown++)
            add_text(c, BLOCK_HEADING, "Where noise could have hidden a step:");
        set_indent(add_text(c, BLOCK_ITEM, "%s", blind_spot_sentence(c, history, spot)), 2, 4);
    }
}

static const char *series_label(Composer *c, const History *history, const HistorySeries *series)
{
    const char *subject = series_subject(c, history, series->metric, series->variant);

    return words(c, "%s%s%s", subject,
                 series->reference ? words(c, " over rev=%s", name_of(c, series->reference)) : "",
                 series->conditions ? words(c, ", %s", clip(c, series->conditions)) : "");
}

static void add_percentage(Composer *c, TextTable *table, double fraction)
{
    add_number(table,
               isnan(fraction) ? "-"
               : fraction > 1  ? "over 100%"
                               : words(c, "%.*f%%", fraction < 0.1, fraction * 100),
               fraction);
}

static void add_series_table(Composer *c, const History *history)
{
    guint most = most_shown(c, SERIES_IN_TERMINAL, MOST_TABLE_ROWS), shown = 0;

    add_topic(c, "Series");

    TextTable *table = add_table(c, NO_LIMIT);
    add_column(table, "series", COLUMN_UNTITLED);
    add_columns(table, WORDS("points", "first", "latest", "noise", "would find"), COLUMN_NUMERIC);
    table->layout = LAYOUT_GRID_OR_LINES;
    table->line = "{0}: {1} points, first {2}, latest {3}; noise {4}, would find {5}";
    LIST_EACH (const HistorySeries, series, history->series) {
        const GPtrArray *points = series->points;
        if (shown++ >= most)
            break;
        add_cell(table, series_label(c, history, series));
        add_number(table, words(c, "%u", points->len), points->len);
        add_quantity(c, table, ((const HistoryPoint *)points->pdata[0])->value, series->unit);
        add_quantity(c, table, ((const HistoryPoint *)points->pdata[points->len - 1])->value,
                     series->unit);
        add_percentage(c, table, series->noise);
        add_percentage(c, table, series->visible);
    }
    note_left_out(c, MIN(most, history->series->len), history->series->len);
    add_text(c, BLOCK_REMARK, "A step smaller than “would find” may have gone unseen.");
}

static void add_cautions(Composer *c, const History *history)
{
    g_autoptr(GPtrArray) cautions = g_ptr_array_new();
    guint most = most_shown(c, STEPS_IN_TERMINAL, STEPS_IN_REPORT);

    if (history->damaged)
        gather(c, cautions,
               words(c, "%d damaged recording%s left out.", history->damaged,
                     history->damaged > 1 ? "s are" : " is"));
    LIST_EACH (const HistoryGap, gap, history->gaps) {
        if (cautions->len < most)
            gather(c, cautions, gap_sentence(c, history, gap));
    }
    LIST_EACH (const HistorySeries, series, history->series) {
        if (cautions->len < most && !isnan(series->drift))
            gather(c, cautions, drift_sentence(c, history, series));
    }
    add_gap(c);
    LIST_EACH (const char, caution, cautions) {
        if (!text_equal(caution, c->document->headline))
            add_text(c, BLOCK_CAUTION, "%s", caution);
    }
}

static const char *axis_name(Composer *c, const History *history)
{
    return history->along == ALONG_STEPS     ? name_of(c, history->step_name)
           : history->along == ALONG_COMMITS ? "recorded commit"
                                             : "recording";
}

static ChartPoint chart_point(Composer *c, const History *history, const HistorySeries *series,
                              const HistoryPoint *point)
{
    g_autoptr(cJSON) date =
        history->along == ALONG_COMMITS && point->date ? cJSON_CreateString(point->date) : NULL;

    return (ChartPoint){point->position, point->value, NAN, NAN,
                        words(c, "%s%s%s\n%s", place_text(c, history, point->at), date ? ", " : "",
                              date ? place_text(c, history, date) : "",
                              quantity_of(c, point->value, series->unit))};
}

static void draw_series(Composer *c, const History *history, const HistorySeries *series,
                        Chart *chart, int colour)
{
    const HistoryPoint *const *points = (const HistoryPoint *const *)series->points->pdata;
    guint count = series->points->len, stride = (count - 1) / MOST_POINTS_DRAWN + 1;
    ChartLine *line = chart_add_line(chart, colour, LINE_POINTS);

    for (guint i = (count - 1) % stride; i < count; i += stride)
        line_add_point(line, chart_point(c, history, series, points[i]));
    line = chart_add_line(chart, colour, LINE_FITTED);
    for (guint i = 0; count >= FEWEST_HISTORY_POINTS && i < count; i++) {
        if (!i || i + 1 == count || points[i]->level != points[i - 1]->level ||
            points[i]->level != points[i + 1]->level)
            line_add_point(line,
                           (ChartPoint){points[i]->position, points[i]->level, NAN, NAN, NULL});
    }
    chart->legend[colour] = series->conditions ? clip(c, series->conditions) : "recorded";
    if (stride > 1)
        chart->caption =
            words(c, "One point in %u is drawn. Dashes show the levels of all.", stride);
}

static bool is_among(const HistoryStep *step, guint from, guint to)
{
    return step && (guint)step->series >= from && (guint)step->series < to;
}

/* The first point after each, in a colour that says what is known of it. */
static void mark_steps(Composer *c, const History *history, const GPtrArray *steps, guint from,
                       guint to, Chart *chart)
{
    LIST_EACH (const HistoryStep, step, steps) {
        if (!is_among(step, from, to))
            continue;

        const HistorySeries *series = history->series->pdata[step->series];
        ChartPoint point = chart_point(c, history, series, series->points->pdata[step->point]);
        bool stands = steps == history->steps && step->confirmed != MAYBE_NO;
        int colour = stands ? COLOUR_RED : COLOUR_GREY;
        point.tip = step_sentence(c, history, step);
        line_add_point(chart_add_line(chart, colour, LINE_POINTS), point);
        chart->legend[colour] =
            stands ? "just after a step" : "a change that no commit is blamed for";
    }
}

static bool share_a_chart(const HistorySeries *a, const HistorySeries *b)
{
    return text_equal(a->variant, b->variant) && text_equal(a->metric, b->metric) &&
           text_equal(a->unit, b->unit) && !a->reference == !b->reference;
}

/* Of this series, and of those after it that are the same thing under other conditions. */
static void add_chart(Composer *c, const History *history, guint from, guint to)
{
    const HistorySeries *first = history->series->pdata[from];
    const char *subject = series_subject(c, history, first->metric, first->variant);
    Chart *chart = document_add_chart(c->document, CHART_LINES, words(c, "history:%s", subject),
                                      words(c, "%s by %s", subject, axis_name(c, history)));

    chart->x = (Axis){.name = axis_name(c, history), .whole = history->along != ALONG_STEPS};
    chart->y =
        (Axis){.name = first->reference ? words(c, "ratio to rev=%s", name_of(c, first->reference))
                                        : name_of(c, first->metric),
               .unit = first->unit};
    chart->caption = "Dashes show the level between steps.";
    for (guint i = from; i < to; i++)
        draw_series(c, history, history->series->pdata[i], chart, (int)((i - from) % COLOUR_RED));
    mark_steps(c, history, history->changes, from, to, chart);
    mark_steps(c, history, history->steps, from, to, chart);
}

enum { CHART_OF_HEADLINE, CHART_WITH_STEP, CHART_OF_REST };

static int rank_of(const History *history, const HistoryStep *lead, guint from, guint to)
{
    LIST_EACH (const HistoryStep, step, is_among(lead, from, to) ? NULL : history->steps) {
        if (is_among(step, from, to))
            return CHART_WITH_STEP;
    }
    return is_among(lead, from, to) ? CHART_OF_HEADLINE : CHART_OF_REST;
}

static void add_charts(Composer *c, const History *history)
{
    const HistorySeries *const *series = (const HistorySeries *const *)history->series->pdata;
    const HistoryStep *lead = history_lead(history);
    guint drawn = 0, total = 0;

    for (int rank = CHART_OF_HEADLINE; rank <= CHART_OF_REST; rank++) {
        for (guint from = 0, to = 0; from < history->series->len; from = to) {
            while (to < history->series->len && share_a_chart(series[from], series[to]))
                to++;
            total += rank == CHART_OF_HEADLINE;
            if (drawn < MOST_CHARTS && rank_of(history, lead, from, to) == rank && ++drawn)
                add_chart(c, history, from, to);
        }
    }
    if (drawn < total)
        add_text(c, BLOCK_REMARK, "%u of %u series are drawn; --where and --metric pick others.",
                 drawn, total);
}

static const char *scope_of(Composer *c, const History *history)
{
    const char *experiment = clip(c, history->experiment);

    if (history->along == ALONG_STEPS)
        return words(c, "%s, by %s.", experiment, name_of(c, history->step_name));
    return words(c, "%d recording%s of %s, %s.", history->recordings,
                 text_plural(history->recordings), experiment,
                 history->along == ALONG_DATES ? "by date"
                 : history->ordered_by_git     ? "in the order of their commits"
                                               : "by commit, in the order in which each was first "
                                                 "recorded");
}

static void add_next_move(Composer *c, const History *history)
{
    const GPtrArray *lists[] = {history->steps, history->suspects, history->changes,
                                history->blind_spots};
    const char *runs = NULL;
    bool is_open = false;

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        LIST_EACH (const HistoryStep, step, lists[i]) {
            is_open = is_open || (step->commits && !step->confirmation);
            runs = step->confirmation && !runs ? step->confirmation->experiment : runs;
        }
    }
    add_gap(c);
    if (runs)
        add_text(c, BLOCK_PARAGRAPH, "The interleaved runs are in %s.", clip(c, runs));
    if (!is_open)
        return;
    add_text(c, BLOCK_PARAGRAPH,
             "To run the commits again side by side, and find any that made a step:");
    add_text(c, BLOCK_CODE, "ckx history %s --confirm", shell_quoted(history->experiment))->indent =
        2;
}

Document *compose_history(const History *history, Detail detail)
{
    Composer composer = {.document = document_new(), .detail = detail}, *c = &composer;

    c->document->title = words(c, "History of %s", clip(c, history->experiment));
    c->document->headline = history_headline(c, history);
    if (!detail.full)
        add_text(c, BLOCK_PARAGRAPH, "%s", c->document->headline);
    add_text(c, BLOCK_PARAGRAPH, "%s", scope_of(c, history));
    add_cautions(c, history);
    if (detail.full)
        add_charts(c, history);
    add_steps(c, history, "Steps", history->steps);
    add_steps(c, history, "Too few recordings show these", history->suspects);
    add_steps(c, history, "No commit is blamed for these", history->changes);
    add_blind_spots(c, history);
    add_series_table(c, history);
    add_next_move(c, history);
    if (detail.full) {
        add_text(c, BLOCK_PARAGRAPH,
                 "For the latest recording alone, with its machine and software:");
        add_text(c, BLOCK_CODE, "ckx report %s --recording=last --output=last.html",
                 shell_quoted(history->experiment));
    }
    return c->document;
}

void compose_history_section(Composer *c)
{
    const History *history = c->findings->history;

    if (!history)
        return;
    add_steps(c, history, "It did not stay level", history->steps);
    add_charts(c, history);
}
