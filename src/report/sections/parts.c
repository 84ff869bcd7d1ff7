#include "report/sections/parts.h"

#include <math.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "record/traces.h"
#include "report/names.h"
#include "report/sections/means.h"

#define PARTS_SHOWN 5
#define WHOLE_WITHIN 0.5 /* percent */

static const char *seconds_text(Composer *c, double seconds)
{
    return quantity_of(c, seconds, "s");
}

static void add_seconds(Composer *c, TextTable *table, double seconds)
{
    add_quantity(c, table, seconds, "s");
}

void add_slowest_parts(Composer *c, const VariantSummary *variant)
{
    if (!list_length(variant->parts))
        return;
    add_text(c, BLOCK_SUBHEADING, "Slowest %ss:", variant->part_kind ? variant->part_kind : "part");

    TextTable *table = add_table(c, PARTS_SHOWN);
    add_column(table, "name", COLUMN_UNTITLED);
    add_columns(table, WORDS("mean", "fraction"), COLUMN_NUMERIC | COLUMN_UNTITLED);
    for (guint i = 0; i < variant->parts->len && !is_full(table); i++) {
        const PartSummary *part = variant->parts->pdata[i];
        add_cell(table, part->name);
        add_seconds(c, table, part->mean);
        add_number(table, words(c, "%.0f%%", 100 * part->fraction), part->fraction);
    }
}

static const char *row_label(Composer *c, const BreakdownRow *row)
{
    const VariantSummary *variant = variant_called(c, row->variant);
    return marked(c, variant_label(c, variant), variant);
}

static const char *part_tip(Composer *c, const BreakdownRow *row, const char *part, double seconds)
{
    return words(c, "%s\n%s: %s, %.0f%% of %s", row_label(c, row), part, seconds_text(c, seconds),
                 100 * seconds / row->total, seconds_text(c, row->total));
}

static void stack_part(Composer *c, Chart *chart, const BreakdownRow *row, const char *part,
                       double seconds, int colour)
{
    ChartRow *bar = &g_array_index(chart->rows, ChartRow, chart->rows->len - 1);
    double from = bar->spans->len ? g_array_index(bar->spans, Span, bar->spans->len - 1).to : 0;

    if (seconds <= 0)
        return;
    chart->legend[colour] = part;
    row_add_span(bar, (Span){from, from + seconds, colour, part_tip(c, row, part, seconds)});
}

static void add_stacks(Composer *c, Chart *chart, const Breakdown *breakdown,
                       const GPtrArray *group)
{
    const char *heading = group_label(c, group);

    LIST_EACH (const VariantSummary, variant, group) {
        const BreakdownRow *row = list_find(breakdown->rows, variant->name);
        int colour = 0;
        if (!row)
            continue;

        ChartRow *bar = chart_add_row(chart, marked(c, member_label(c, variant), variant));
        bar->faded = variant_mark(variant);
        bar->heading = heading_above(c, variant, &heading);
        bar->note = seconds_text(c, row->total);
        JSON_EACH (time, row->times)
            stack_part(c, chart, row, name_of(c, time->string), json_value(time), colour++);
        stack_part(c, chart, row, "all others", row->other, COLOUR_GREY);
    }
}

/* A bar for each variant. */
static void add_part_bars(Composer *c, Chart *chart, const GPtrArray *rows, const char *part)
{
    const char *name = name_of(c, part);
    bool alone = list_length(rows) == 1;
    int colour = 0;

    LIST_EACH (const BreakdownRow, row, rows) {
        ChartRow *bar = chart_add_row(chart, alone ? name : row_label(c, row));
        bar->heading = alone || colour ? NULL : name;
        bar->value = json_number(row->times, part);
        bar->note = seconds_text(c, bar->value);
        bar->tip = part_tip(c, row, name, bar->value);
        bar->colour = colour++;
        bar->faded = variant_mark(variant_called(c, row->variant));
        chart->legend[bar->colour] = alone ? NULL : bar->label;
    }
}

static void add_bars(Composer *c, Chart *chart, const Breakdown *breakdown)
{
    double unnamed = 0;

    LIST_EACH (const char, part, breakdown->parts)
        add_part_bars(c, chart, breakdown->rows, part);
    LIST_EACH (const BreakdownRow, row, breakdown->rows)
        unnamed = fmax(unnamed, 100 * row->other / row->total);
    if (unnamed >= 1)
        chart->caption =
            words(c, "%s These are the slowest; the others add up to %s%.0f%% of the time.",
                  chart->caption, breakdown->rows->len > 1 ? "at most " : "", unnamed);
}

/* NULL if the parts are those that the program reported. */
static const ProbeBreakdown *probe_breakdown(const char *kind)
{
    for (const Probe *const *probe = probes; *probe; probe++) {
        for (const ProbeBreakdown *row = (*probe)->breakdowns; row && row->prefix; row++) {
            if (text_equal(row->kind, kind))
                return row;
        }
    }
    return NULL;
}

/* Why its totals are, or are not, the times that the rest of the page has. */
static const char *coverage_of(Composer *c, const Breakdown *breakdown, bool traced)
{
    double least = INFINITY, most = -INFINITY;

    if (traced)
        return words(c,
                     "This covers all that was traced, with any set-up and warm-up that the "
                     "program did not time. So its totals are not those of %s.",
                     name_of(c, c->metric));
    LIST_EACH (const BreakdownRow, row, breakdown->rows) {
        least = fmin(least, 100 * row->fraction);
        most = fmax(most, 100 * row->fraction);
    }
    if (!(least <= most))
        return "As the program timed them.";
    if (least > 100 - WHOLE_WITHIN && most < 100 + WHOLE_WITHIN)
        return "As the program timed them. Together they make up execution_time.";
    return words(c,
                 "As the program timed them. Together they come to %s%.0f%% of execution_time, so "
                 "they are of one of its repeats, or leave some of it out.",
                 round(least) < round(most) ? words(c, "%.0f%% to ", least) : "", most);
}

static void add_breakdown(Composer *c, const Breakdown *breakdown)
{
    const ProbeBreakdown *traced = probe_breakdown(breakdown->kind);
    const char *noun = name_of(c, traced ? traced->noun : breakdown->kind);
    Chart *chart =
        document_add_chart(c->document, breakdown->stacked ? CHART_SPANS : CHART_BARS,
                           words(c, "%ss", breakdown->kind),
                           words(c, "Time by %s%s", noun, traced ? ", over the whole trace" : ""));

    chart->x = (Axis){.name = "mean time", .unit = "s"};
    chart->stacked = breakdown->stacked;
    chart->caption = coverage_of(c, breakdown, traced);
    if (list_length(breakdown->rows) == 1 && c->variants->len > 1)
        chart->title = words(c, "%s, in %s", chart->title, row_label(c, breakdown->rows->pdata[0]));
    if (breakdown->stacked && c->variants->len > MOST_DRAWN)
        chart->title = words(c, "%s: the %d %s of %u variants", chart->title, BEST_DRAWN,
                             first_in_rank(c), c->variants->len);
    LIST_EACH (const GPtrArray, group, breakdown->stacked ? c->groups : NULL)
        add_stacks(c, chart, breakdown, group);
    if (!breakdown->stacked)
        add_bars(c, chart, breakdown);
    add_text(c, BLOCK_FOLD, "Table of time by %s", noun);

    TextTable *table = add_table(c, NO_LIMIT);
    add_name_columns(c, table);
    LIST_EACH (const char, part, breakdown->parts)
        add_column(table, name_of(c, part), COLUMN_NUMERIC);
    add_column(table, "all others", COLUMN_NUMERIC);
    LIST_EACH (const BreakdownRow, row, breakdown->rows) {
        add_name_cells(c, table, variant_called(c, row->variant));
        LIST_EACH (const char, part, breakdown->parts)
            add_seconds(c, table, json_number(row->times, part));
        add_seconds(c, table, row->other);
    }
    end_fold(c);
}

void compose_breakdowns(Composer *c)
{
    if (list_length(c->findings->breakdowns))
        add_text(c, BLOCK_HEADING, "Where the time goes");
    LIST_EACH (const Breakdown, breakdown, c->findings->breakdowns)
        add_breakdown(c, breakdown);
}

/* The spans of operators are stretches of self time, whose number would tell nothing. */
static void add_lane(Composer *c, Chart *chart, const TimelineLane *lane, bool of_operators)
{
    static const char *const meanings[] = {[LANE_HOST] = "call on the host",
                                           [LANE_WAIT] = "call that waits for the device",
                                           [LANE_DEVICE] = "work on the device"};
    ChartRow *row = chart_add_row(chart, name_of(c, lane->name));
    int colour = (int)lane->kind;

    chart->legend[colour] =
        of_operators && lane->kind == LANE_HOST ? "self time on the host" : meanings[lane->kind];
    row->note = seconds_text(c, lane->busy);
    LIST_EACH (const TimelineSpan, span, lane->spans)
        row_add_span(row, (Span){span->from, span->to, colour,
                                 words(c, "%s%s\n%s, from %s", row->label,
                                       of_operators ? "" : words(c, " × %d", span->count),
                                       seconds_text(c, span->busy), seconds_text(c, span->from))});
}

/* How this one run and its whole trace stand to the mean that the rest of the page has. */
static const char *timed_part(Composer *c, const RunTimeline *timeline,
                              const VariantSummary *variant)
{
    const char *unit = findings_unit(c->findings, c->metric);
    const char *figures = words(c, "%s was %s in this run, and %s on average",
                                name_of(c, c->metric), quantity_of(c, timeline->value, unit),
                                quantity_of(c, summary_mean(variant, c->metric), unit));

    return words(c, "The trace lasts %s, %s: %s.", seconds_text(c, timeline->length),
                 isnan(timeline->timed_from) ? "and need not be just what was timed"
                                             : "of which only the shaded part was timed",
                 figures);
}

static void add_timeline(Composer *c, const RunTimeline *timeline)
{
    const VariantSummary *variant = variant_called(c, timeline->variant);
    const char *label = marked(c, variant_label(c, variant), variant);
    bool of_operators = text_equal(timeline->event, TRACE_PART_KIND);

    if (timeline->error)
        add_text(c, BLOCK_CAUTION, "The trace of %s cannot be read: %s", label, timeline->error);
    if (!list_length(timeline->lanes))
        return;

    Chart *chart =
        document_add_chart(c->document, CHART_SPANS, "timeline", words(c, "One run of %s", label));
    chart->x = (Axis){words(c, "time since the first %s", timeline->event), .unit = "s"};
    if (!isnan(timeline->timed_from))
        chart->shaded = (Span){.from = timeline->timed_from, .to = timeline->timed_to};
    chart->caption = words(
        c,
        "Round %d, the run nearest the median. %s %s that start close together "
        "are drawn as one; the figures are each row's total over the whole trace.",
        timeline->round, timed_part(c, timeline, variant), of_operators ? "Operators" : "Calls");
    add_text(c, BLOCK_FOLD, "Totals of that run of %s", label);

    TextTable *table = add_table(c, NO_LIMIT);
    LIST_EACH (const TimelineLane, lane, timeline->lanes) {
        add_lane(c, chart, lane, of_operators);
        add_cell(table, name_of(c, lane->name));
        add_seconds(c, table, lane->busy);
    }
    end_fold(c);
}

void compose_timelines(Composer *c)
{
    if (list_length(c->findings->timelines))
        add_text(c, BLOCK_HEADING, "Timeline");
    LIST_EACH (const RunTimeline, timeline, c->findings->timelines)
        add_timeline(c, timeline);
}
