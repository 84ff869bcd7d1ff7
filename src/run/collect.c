#include "run/collect.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "plan/probe.h"
#include "import/formats.h"
#include "record/journal.h"
#include "run/calibration.h"
#include "run/extract.h"
#include "run/workload.h"
#include "table/timer.h"


struct Collector {
    const Session *session;
    const Plan *plan;
    GPtrArray *extractors;
};

Collector *collector_new(const Session *session)
{
    const Plan *plan = session->plan;
    Collector *collector = g_new(Collector, 1);

    *collector =
        (Collector){session, plan, g_ptr_array_new_with_free_func((GDestroyNotify)extractor_free)};
    JSON_EACH (asked, json_get(plan->document, "extract"))
        g_ptr_array_add(collector->extractors, extractor_new(plan, asked));
    return collector;
}

void collector_free(Collector *collector)
{
    g_ptr_array_unref(collector->extractors);
    g_free(collector);
}

/* *timer is NULL unless the output is in one of the formats that ckx imports. */
static bool read_output(const char *path, cJSON **timer, GError **err)
{
    g_autoptr(GMappedFile) file = fs_size(path) > 0 ? g_mapped_file_new(path, false, NULL) : NULL;

    return !file || formats_read_output(g_mapped_file_get_contents(file),
                                        MIN(g_mapped_file_get_length(file), MAX_OUTPUT_BYTES), timer, err);
}

static bool read_timer(const Workload *workload, cJSON *line, GError **err)
{
    const char *promised = json_text(workload_run_time(workload), "fine_grain_timer_file");
    cJSON *timer = NULL;

    if (fs_exists(workload->timer_file)) {
        size_t length;
        g_autofree char *text = fs_read(workload->timer_file, MAX_OUTPUT_BYTES, &length, err);
        timer = text ? json_parse(text, length,
                                  text_is_empty(promised) ? "$CKX_TIMER_FILE" : promised, err)
                     : NULL;
    } else if (!text_is_empty(promised)) {
        return fail(err, "the program did not write its timer file, %s", promised);
    } else if (!read_output(workload->out, &timer, err)) {
return false;
} else if (!timer) {
        return true;
    }
    if (!timer)
        return false;
    if (json_depth(timer) > JSON_MAX_INNER_DEPTH) {
        cJSON_Delete(timer);
        return fail(err, "the timer file is nested more than %d deep", JSON_MAX_INNER_DEPTH);
    }
    json_set(line, "timer", timer);
    if (!cJSON_IsObject(timer))
        return fail(err, "the timer file must hold a JSON object");

    /* Some CK programs write their figure as a string. */
    g_autofree char *own = json_scalar_text(json_get(timer, "execution_time"));
    double seconds = 0;
    if (json_get(timer, "execution_time") && !(text_to_number(own, &seconds) && seconds >= 0))
        return fail(err, "execution_time in the timer file is not a number of seconds");
    if (own)
        json_set_number(json_get(line, "metrics"), "execution_time", seconds);
    return true;
}

typedef struct {
    const char *name;
    double value;
} Lookup;

static void note_if_wanted(const char *name, double value, void *data)
{
    Lookup *lookup = data;

    if (isnan(lookup->value) && text_equal(name, lookup->name))
        lookup->value = value;
}

static bool apply_check(const cJSON *check, const cJSON *line, GError **err)
{
    const char *metric = json_text(check, "metric"), *message = json_text(check, "message");
    const Probe *probe = probe_of_metric(metric);
    Lookup found = {metric, json_number(json_get(line, "metrics"), metric)};

    timer_each_number(json_get(line, "timer"), note_if_wanted, &found);
    /* The trace has no total for a call that was never made. */
    if (isnan(found.value) && probe && probe->event_count && g_str_has_suffix(metric, ".count") &&
        json_at(line, "metrics", probe->event_count, NULL))
        found.value = 0;
    if (isnan(found.value))
        return fail(err, "a check needs %s, which the run did not give", metric);

    bool low = found.value < json_number(check, "min");
    bool high = found.value > json_number(check, "max");
    return (!low && !high) ||
           fail(err, "%s: %s is %g, %s %g", message ? message : "a check failed", metric,
                found.value, low ? "under" : "over", json_number(check, low ? "min" : "max"));
}

/* As in CK, execution_time is that of one pass, so that it means the same at any repeat. */
static void divide_by_repeat(int repeat, cJSON *line)
{
    cJSON *metrics = json_get(line, "metrics");
    double total = json_number(metrics, "execution_time");

    json_set_number(line, "repeat", repeat);
    json_set_number(metrics, "total_execution_time", total);
    json_set_number(metrics, "execution_time", total / repeat);
}

bool collect_results(Collector *collector, const Workload *workload, cJSON *line, GError **err)
{
    if (!read_timer(workload, line, err))
        return false;
    for (guint i = 0; i < collector->extractors->len; i++) {
        if (!extractor_run(collector->extractors->pdata[i], workload, line, err))
            return false;
    }
    if (workload_repeats(workload))
        divide_by_repeat(workload_repeat(workload), line);
    /* A warm-up is there to reach the state that the checks ask for. */
    JSON_EACH (check,
               json_yes(line, "warmup") ? NULL : json_get(collector->plan->document, "checks")) {
        if (factors_match(workload->variant->factors, json_get(check, "when")) &&
            !apply_check(check, line, err))
            return false;
    }
    return true;
}
