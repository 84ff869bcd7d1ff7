#include "analysis/breakdown.h"

#include <math.h>
#include <string.h>

#include "analysis/evidence.h"
#include "base/text.h"
#include "record/traces.h"

/* Side by side there is room for many parts; stacked, for as many as there are colours. */
#define MOST_SIDE_BY_SIDE 3
#define PARTS_SIDE_BY_SIDE 12
#define PARTS_STACKED 7
#define SMALLEST_SHARE 0.005
/* Kernels that take less of every variant's time than this explain nothing. */
#define SMALLEST_SHARE_COVERED 0.02

typedef enum { BY_PART, BY_CALL, BY_KERNEL, BREAKDOWNS } Split;

static char *traced_name(const char *metric, Split by)
{
    const char *call = text_after(metric, TRACE_METRIC_PREFIX),
               *kernel = text_after(call, "kernel.");
    const char *name = by == BY_KERNEL ? kernel : kernel ? NULL : call;

    return name && g_str_has_suffix(name, ".time") ? g_strndup(name, strlen(name) - strlen(".time"))
                                                   : NULL;
}

/* {part: mean seconds} */
static cJSON *times_of(const cJSON *variant, Split by)
{
    cJSON *times = cJSON_CreateObject();

    JSON_EACH (item, json_get(variant, by == BY_PART ? "parts" : "metrics")) {
        g_autofree char *name =
            by == BY_PART ? g_strdup(json_text(item, "name")) : traced_name(item->string, by);
        if (name && json_number(item, "mean") > 0)
            json_set_new(times, name, cJSON_CreateNumber(json_number(item, "mean")));
    }
    return times;
}

static double sum_of(const cJSON *times)
{
    double sum = 0;

    JSON_EACH (time, times)
        sum += json_value(time);
    return sum;
}

/* The part not yet chosen that is the largest share of any one variant; NULL if all are slight. */
static const char *next_part(const cJSON *rows, const cJSON *chosen)
{
    const char *part = NULL;
    double most = SMALLEST_SHARE;

    JSON_EACH (row, rows) {
        double total = json_number(row, "total");
        JSON_EACH (time, json_get(row, "times")) {
            if (json_value(time) / total > most && !json_has_text(chosen, time->string)) {
                most = json_value(time) / total;
                part = time->string;
            }
        }
    }
    return part;
}

static void keep_chosen(cJSON *row, const cJSON *chosen)
{
    cJSON *kept = cJSON_CreateObject();
    double other = 0;

    JSON_EACH (time, json_get(row, "times"))
        other += json_has_text(chosen, time->string) ? 0 : json_value(time);
    JSON_EACH (part, chosen)
        json_set_number(kept, part->valuestring,
                        fmax(json_number(json_get(row, "times"), part->valuestring), 0));
    json_set(row, "times", kept);
    json_set_number(row, "other", other);
}

static bool is_in_headline(const cJSON *findings, const char *name)
{
    const cJSON *headline = json_get(findings, "headline"),
                *comparison = json_get(headline, "comparison");

    if (!comparison || text_equal(json_text(headline, "kind"), "range"))
        return text_equal(name, json_text(headline, "first"));
    return text_equal(name, json_text(comparison, "baseline")) ||
           text_equal(name, json_text(comparison, "candidate"));
}

static void add_rows(cJSON *breakdown, const cJSON *findings, Split by, bool headline_only)
{
    JSON_EACH (variant, json_get(findings, "variants")) {
        const char *name = json_text(variant, "name");
        bool wanted =
            headline_only ? is_in_headline(findings, name) : json_yes(variant, "featured");
        g_autoptr(cJSON) times = wanted ? times_of(variant, by) : NULL;
        if (!json_first(times))
            continue;

        cJSON *row = json_push_object(json_list_in(breakdown, "rows"));
        json_set_text(breakdown, "kind",
                      by == BY_PART   ? json_text_or(variant, "part_kind", "part")
                      : by == BY_CALL ? "call"
                                      : "kernel");
        json_set_text(row, "variant", name);
        json_set_number(row, "total", sum_of(times));
        json_set_number(row, "share",
                        sum_of(times) / json_value(json_at(variant, "metrics", "execution_time",
                                                           "mean", NULL)));
        json_set(row, "times", g_steal_pointer(&times));
    }
}

static cJSON *break_down(const cJSON *findings, Split by, bool headline_only)
{
    cJSON *breakdown = cJSON_CreateObject(), *rows = json_list_in(breakdown, "rows"),
          *chosen = json_list_in(breakdown, "parts");

    add_rows(breakdown, findings, by, headline_only);

    bool stacked = json_length(rows) > MOST_SIDE_BY_SIDE;
    json_set_bool(breakdown, "stacked", stacked);
    for (const char *part; json_length(chosen) < (stacked ? PARTS_STACKED : PARTS_SIDE_BY_SIDE) &&
                           (part = next_part(rows, chosen));)
        json_push_text(chosen, part);
    JSON_EACH (row, rows)
        keep_chosen(row, chosen);
    return breakdown;
}

/* Stacks of a deep net's layers would be mostly "all others". */
static bool is_mostly_unnamed(const cJSON *breakdown)
{
    double excess = 0;

    JSON_EACH (row, json_get(breakdown, "rows"))
        excess += json_number(row, "other") / json_number(row, "total") - 0.5;
    return json_yes(breakdown, "stacked") && excess > 0;
}

static bool is_slight(const cJSON *breakdown)
{
    JSON_EACH (row, json_get(breakdown, "rows")) {
        if (!(json_number(row, "share") < SMALLEST_SHARE_COVERED))
            return false;
    }
    return true;
}

static void add_breakdown(cJSON *findings, Split by)
{
    g_autoptr(cJSON) breakdown = break_down(findings, by, false);

    if (is_mostly_unnamed(breakdown)) {
        cJSON_Delete(breakdown);
        breakdown = break_down(findings, by, true);
    }
    if (json_first(json_get(breakdown, "parts")) && !(by == BY_KERNEL && is_slight(breakdown)))
        json_push(json_list_in(findings, "breakdowns"), g_steal_pointer(&breakdown));
}

void add_breakdowns(cJSON *findings)
{
    for (Split by = BY_PART; by < BREAKDOWNS; by++)
        add_breakdown(findings, by);
}
