/* Where the time goes: by layer or part, by OpenCL call and by kernel. */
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

typedef enum { BY_PART, BY_CALL, BY_KERNEL, BREAKDOWNS } Breakdown;

static char *traced_name(const char *metric, Breakdown by)
{
    const char *call = text_after(metric, TRACE_METRIC_PREFIX),
               *kernel = text_after(call, "kernel.");
    const char *name = by == BY_KERNEL ? kernel : kernel ? NULL : call;

    return name && g_str_has_suffix(name, ".time") ? g_strndup(name, strlen(name) - strlen(".time"))
                                                   : NULL;
}

/* {part: mean seconds} */
static cJSON *times_of(const cJSON *variant, Breakdown by)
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

static void add_breakdown(cJSON *findings, Breakdown by)
{
    g_autoptr(cJSON) breakdown = cJSON_CreateObject();
    cJSON *rows = json_list_in(breakdown, "rows"), *chosen = json_list_in(breakdown, "parts");

    JSON_EACH (variant, json_get(findings, "variants")) {
        g_autoptr(cJSON) times = json_yes(variant, "featured") ? times_of(variant, by) : NULL;
        if (!json_first(times))
            continue;

        cJSON *row = json_push_object(rows);
        json_set_text(breakdown, "kind",
                      by == BY_PART   ? json_text_or(variant, "part_kind", "part")
                      : by == BY_CALL ? "call"
                                      : "kernel");
        json_set_text(row, "variant", json_text(variant, "name"));
        json_set_number(row, "total", sum_of(times));
        json_set(row, "times", g_steal_pointer(&times));
    }

    bool stacked = json_length(rows) > MOST_SIDE_BY_SIDE;
    json_set_bool(breakdown, "stacked", stacked);
    for (const char *part; json_length(chosen) < (stacked ? PARTS_STACKED : PARTS_SIDE_BY_SIDE) &&
                           (part = next_part(rows, chosen));)
        json_push_text(chosen, part);
    JSON_EACH (row, rows)
        keep_chosen(row, chosen);
    if (json_first(chosen))
        json_push(json_list_in(findings, "breakdowns"), g_steal_pointer(&breakdown));
}

void add_breakdowns(cJSON *findings)
{
    for (Breakdown by = BY_PART; by < BREAKDOWNS; by++)
        add_breakdown(findings, by);
}
