#include "run/collect.h"

#include <math.h>

#include "base/fs.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "import/harness/pytest.h"
#include "import/live.h"
#include "plan/probe.h"
#include "run/extract.h"
#include "run/result_files.h"
#include "table/cases.h"
#include "table/tails.h"
#include "table/timer.h"

static bool find_timer(const Workload *workload, cJSON **timer, GError **err)
{
    const char *promised = workload->run_time->fine_grain_timer_file;

    if (fs_exists(workload->timer_file)) {
        size_t length;
        g_autofree char *text = fs_read(workload->timer_file, MAX_OUTPUT_BYTES, &length, err);
        const char *name = text_is_empty(promised) ? "$CKX_TIMER_FILE" : promised;
        return text && (*timer = json_parse(text, length, name, err));
    }
    return text_is_empty(promised) ||
           fail(err, "the program did not write its timer file, %s", promised);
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

static bool read_printed(const char *path, Importer **importer, GError **err)
{
    g_autoptr(GMappedFile) file =
        path && fs_size(path) > 0 ? g_mapped_file_new(path, false, NULL) : NULL;

    return !file || live_read_output(importer, g_mapped_file_get_contents(file),
                                     MIN(g_mapped_file_get_length(file), MAX_OUTPUT_BYTES), err);
}

static void count_skipped(const char *path, Run *run)
{
    g_autoptr(GMappedFile) file =
        path && fs_size(path) > 0 ? g_mapped_file_new(path, false, NULL) : NULL;
    guint count = file ? pytest_count_skipped(g_mapped_file_get_contents(file),
                                              MIN(g_mapped_file_get_length(file), MAX_OUTPUT_BYTES))
                       : 0;

    if (count)
        json_set_number(run->metrics, SKIPPED_TESTS, count);
}

/* A harness runs for as long as it likes, so the run's time is that of one pass over its cases. */
static void sum_cases(Run *run)
{
    double total = NAN;

    LIST_EACH (const RunCase, one, run->cases) {
        double seconds = json_number(one->metrics, "execution_time");
        total = isnan(total) ? seconds : total + fmax(seconds, 0);
    }
    if (isnan(total))
        json_remove(run->metrics, "execution_time");
    else
        json_set_number(run->metrics, "execution_time", total);
}

/* A timer file says what the program means to be measured, whatever it prints. */
static bool read_cases(const Workload *workload, Run *run, GError **err)
{
    g_autoptr(Importer) importer = workload->plan->results ? live_importer_new() : NULL;

    if (importer ? !result_files_read(workload, importer, err)
                 : !run->timer && (!read_printed(workload->out, &importer, err) ||
                                   !read_printed(workload->err, &importer, err)))
        return false;
    if (!importer)
        return true;
    if (workload->plan->duet)
        return fail(err, "a harness times its own cases, so it cannot share a CPU; drop --duet");
    if (!(run->cases = live_cases(importer, err)))
        return false;
    sum_cases(run);
    count_skipped(workload->out, run);
    /* A search ranks whole runs, and one that lacks a case would look fast. */
    LIST_EACH (const RunCase, one, workload->plan->staged ? run->cases : NULL) {
        if (one->status > ROW_UNAVAILABLE)
            return fail(err, "%s failed: %s", one->name, one->reason ? one->reason : "");
    }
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

/* A check on a metric of the cases holds for each, so this finds the one that breaks it, if any. */
static void look_in_cases(const PlanCheck *check, const Run *run, Lookup *found)
{
    LIST_EACH (const RunCase, one, run->cases) {
        JSON_EACH (metric, one->metrics) {
            g_autofree char *name = case_metric_name(one, metric->string);
            double value = json_value(metric);
            if (text_equal(name, found->name) ||
                (text_equal(metric->string, found->name) && !json_get(run->metrics, found->name) &&
                 (isnan(found->value) || value < check->min || value > check->max)))
                found->value = value;
        }
    }
}

static bool apply_check(const PlanCheck *check, const Run *run, GError **err)
{
    const char *metric = check->metric;
    const Probe *probe = probe_of_metric(metric);
    Lookup found = {metric, json_number(run->metrics, metric)};

    timer_each_number(run->timer, note_if_wanted, &found);
    look_in_cases(check, run, &found);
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
    if (!read_timer(workload, run, err) || !read_cases(workload, run, err))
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
