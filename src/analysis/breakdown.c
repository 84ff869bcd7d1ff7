#include "analysis/breakdown.h"

#include <math.h>

#include "base/text.h"
#include "record/traces.h"

/* Side by side there is room for many parts; stacked, for as many as there are colours. */
#define MOST_SIDE_BY_SIDE 3
#define PARTS_SIDE_BY_SIDE 12
#define PARTS_STACKED 7
#define SMALLEST_FRACTION 0.005
/* Items that take less of every variant's time than this explain nothing. */
#define SMALLEST_FRACTION_COVERED 0.02

static void add_time(BreakdownRow *row, const char *part, double seconds)
{
    if (!part || !(seconds > 0))
        return;
    json_set_new(row->times, part, cJSON_CreateNumber(seconds));
    row->total += seconds;
}

/* The variant's own parts, if `by` is NULL. */
static BreakdownRow *row_of(const VariantSummary *variant, const ProbeBreakdown *by)
{
    BreakdownRow *row = breakdown_row_new();

    *row = (BreakdownRow){.variant = g_strdup(variant->name), .times = cJSON_CreateObject()};
    if (by) {
        LIST_EACH (const MetricSummary, metric, variant->metrics) {
            g_autofree char *item = breakdown_item(by, metric->name);
            add_time(row, item, metric->mean.value);
        }
    } else {
        LIST_EACH (const PartSummary, part, variant->parts)
            add_time(row, part->name, part->mean);
    }
    row->fraction = row->total / summary_mean(variant, "execution_time");
    return row;
}

/* The part not yet chosen that is the largest fraction of any one variant; NULL if all are slight.
 */
static const char *next_part(const Breakdown *breakdown)
{
    const char *part = NULL;
    double most = SMALLEST_FRACTION;

    LIST_EACH (const BreakdownRow, row, breakdown->rows) {
        JSON_EACH (time, row->times) {
            if (json_value(time) / row->total > most &&
                !list_has_text(breakdown->parts, time->string)) {
                most = json_value(time) / row->total;
                part = time->string;
            }
        }
    }
    return part;
}

static void keep_chosen(BreakdownRow *row, const GPtrArray *chosen)
{
    g_autoptr(cJSON) all = row->times;

    row->times = cJSON_CreateObject();
    JSON_EACH (time, all)
        row->other += list_has_text(chosen, time->string) ? 0 : json_value(time);
    LIST_EACH (const char, part, chosen)
        json_set_number(row->times, part, fmax(json_number(all, part), 0));
}

static bool is_in_headline(const Headline *headline, const char *name)
{
    if (!headline->comparison || headline->kind == HEADLINE_RANGE)
        return text_equal(name, headline->first);
    return text_equal(name, headline->comparison->baseline) ||
           text_equal(name, headline->comparison->candidate);
}

static Breakdown *break_down(const Findings *findings, const ProbeBreakdown *by, bool headline_only)
{
    Breakdown *breakdown = breakdown_new();
    const char *kind = NULL;

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        bool wanted =
            headline_only ? is_in_headline(findings->headline, variant->name) : variant->featured;
        g_autoptr(BreakdownRow) row = wanted ? row_of(variant, by) : NULL;
        if (!row || !json_first(row->times))
            continue;
        kind = by ? by->kind : variant->part_kind ? variant->part_kind : "part";
        list_add(&breakdown->rows, g_steal_pointer(&row));
    }
    breakdown->kind = g_strdup(kind);
    breakdown->stacked = list_length(breakdown->rows) > MOST_SIDE_BY_SIDE;

    guint room = breakdown->stacked ? PARTS_STACKED : PARTS_SIDE_BY_SIDE;
    for (const char *part; list_length(breakdown->parts) < room && (part = next_part(breakdown));)
        list_add(&breakdown->parts, g_strdup(part));
    LIST_EACH (BreakdownRow, row, breakdown->rows)
        keep_chosen(row, breakdown->parts);
    return breakdown;
}

/* Stacks of a deep net's layers would be mostly "all others". */
static bool is_mostly_unnamed(const Breakdown *breakdown)
{
    double excess = 0;

    LIST_EACH (const BreakdownRow, row, breakdown->rows)
        excess += row->other / row->total - 0.5;
    return breakdown->stacked && excess > 0;
}

static bool is_slight(const Breakdown *breakdown)
{
    LIST_EACH (const BreakdownRow, row, breakdown->rows)
        if (!(row->fraction < SMALLEST_FRACTION_COVERED))
            return false;
    return true;
}

static void add_breakdown(Findings *findings, const ProbeBreakdown *by)
{
    g_autoptr(Breakdown) breakdown = break_down(findings, by, false);

    if (is_mostly_unnamed(breakdown)) {
        breakdown_free(breakdown);
        breakdown = break_down(findings, by, true);
    }
    /* Operators that are the variants' parts have been charted as those. */
    LIST_EACH (const Breakdown, earlier, findings->breakdowns)
        if (text_equal(earlier->kind, TRACE_PART_KIND) &&
            text_equal(breakdown->kind, earlier->kind))
            return;
    if (breakdown->parts && !(by && by->hidden_if_slight && is_slight(breakdown)))
        list_add(&findings->breakdowns, g_steal_pointer(&breakdown));
}

void add_breakdowns(Findings *findings)
{
    add_breakdown(findings, NULL);
    for (const Probe *const *probe = probes; *probe; probe++)
        for (const ProbeBreakdown *by = (*probe)->breakdowns; by && by->prefix; by++)
            add_breakdown(findings, by);
}
