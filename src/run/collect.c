#include "run/collect.h"

#include <math.h>

#include "base/fs.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "import/formats.h"
#include "plan/probe.h"
#include "run/extract.h"
#include "table/tails.h"
#include "table/timer.h"

/* From the timer file, or else from an output that is in one of the formats that ckx imports. */
static bool find_timer(const Workload *workload, cJSON **timer, GError **err)
{
    const char *promised = workload->run_time->fine_grain_timer_file;

    if (fs_exists(workload->timer_file)) {
        size_t length;
        g_autofree char *text = fs_read(workload->timer_file, MAX_OUTPUT_BYTES, &length, err);
        const char *name = text_is_empty(promised) ? "$CKX_TIMER_FILE" : promised;
        return text && (*timer = json_parse(text, length, name, err));
    }
    if (!text_is_empty(promised))
        return fail(err, "the program did not write its timer file, %s", promised);

    g_autoptr(GMappedFile) file =
        fs_size(workload->out) > 0 ? g_mapped_file_new(workload->out, false, NULL) : NULL;
    return !file ||
           formats_read_output(g_mapped_file_get_contents(file),
                               MIN(g_mapped_file_get_length(file), MAX_OUTPUT_BYTES), timer, err);
}

static bool read_timer(const Workload *workload, Run *run, GError **err)
{
    cJSON *timer = NULL;

    if (!find_timer(workload, &timer, err))
        return false;
    if (json_depth(timer) > JSON_MAX_INNER_DEPTH) {
        cJSON_Delete(timer);
        return fail(err, "the timer file is nested more than %d deep", JSON_MAX_INNER_DEPTH);
    }
    run->timer = timer;
    if (timer && !cJSON_IsObject(timer))
        return fail(err, "the timer file must hold a JSON object");

    /* Some CK programs write their figure as a string. */
    g_autofree char *own = json_scalar_text(json_get(timer, "execution_time"));
    double seconds = 0;
    if (json_get(timer, "execution_time") && !(text_to_number(own, &seconds) && seconds >= 0))
        return fail(err, "execution_time in the timer file is not a number of seconds");
    if (own)
        json_set_number(run->metrics, "execution_time", seconds);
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

static bool apply_check(const PlanCheck *check, const Run *run, GError **err)
{
    const char *metric = check->metric;
    const Probe *probe = probe_of_metric(metric);
    Lookup found = {metric, json_number(run->metrics, metric)};

    timer_each_number(run->timer, note_if_wanted, &found);
    /* The trace has no total for a call that was never made. */
    if (isnan(found.value) && probe && probe->event_count && g_str_has_suffix(metric, ".count") &&
        json_get(run->metrics, probe->event_count))
        found.value = 0;
    if (isnan(found.value))
        return fail(err, "a check needs %s, which the run did not give", metric);

    bool low = found.value < check->min;
    bool high = found.value > check->max;
    return (!low && !high) ||
           fail(err, "%s: %s is %g, %s %g", check->message ? check->message : "a check failed",
                metric, found.value, low ? "under" : "over", low ? check->min : check->max);
}

/* As in CK, execution_time is that of one pass, so that it means the same at any repeat. */
static void divide_by_repeat(int repeat, Run *run)
{
    double total = json_number(run->metrics, "execution_time");

    run->repeat = repeat;
    json_set_number(run->metrics, "total_execution_time", total);
    json_set_number(run->metrics, "execution_time", total / repeat);
}

bool collect_results(const GPtrArray *extractors, const Workload *workload, Run *run, GError **err)
{
    if (!read_timer(workload, run, err))
        return false;
    LIST_EACH (Extractor, extractor, extractors) {
        if (!extractor_run(extractor, workload, run, err))
            return false;
    }
    if (workload_repeats(workload))
        divide_by_repeat(workload_repeat(workload), run);
    tails_add_to_run(workload->tails, workload->plan->extract, run);
    /* A warm-up is there to reach the state that the checks ask for. */
    LIST_EACH (const PlanCheck, check, run->warmup ? NULL : workload->plan->checks) {
        if (factors_match(workload->variant->factors, check->when) && !apply_check(check, run, err))
            return false;
    }
    return true;
}
