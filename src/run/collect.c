#include "run/collect.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "record/gbench.h"
#include "record/journal.h"
#include "record/traces.h"
#include "run/calibration.h"

#define MAX_PREAMBLE_BYTES 65536
#define MAX_MATCHES 1000000

struct Collector {
    const Session *session;
    const Plan *plan;
    GPtrArray *patterns; /* in the order of the plan's `extract` */
    cJSON *warned;
};

Collector *collector_new(const Session *session)
{
    const Plan *plan = session->plan;
    Collector *collector = g_new(Collector, 1);

    *collector =
        (Collector){session, plan, g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                    cJSON_CreateArray()};
    JSON_EACH (extractor, json_get(plan->document, "extract"))
        g_ptr_array_add(collector->patterns, g_regex_new(extractor->valuestring,
                                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL));
    return collector;
}

void collector_free(Collector *collector)
{
    g_ptr_array_unref(collector->patterns);
    cJSON_Delete(collector->warned);
    g_free(collector);
}

/* Google Benchmark's JSON starts with its context, perhaps after lines of the program's own. */
static cJSON *read_gbench(const char *path)
{
    static const char key[] = "\"context\"";
    g_autoptr(GMappedFile) file = fs_size(path) > 0 ? g_mapped_file_new(path, false, NULL) : NULL;

    if (!file)
        return NULL;

    const char *text = g_mapped_file_get_contents(file);
    size_t length = MIN(g_mapped_file_get_length(file), MAX_OUTPUT_BYTES);
    const char *context = memmem(text, MIN(length, MAX_PREAMBLE_BYTES), key, strlen(key));
    const char *start = context ? memrchr(text, '{', context - text) : NULL;
    const char *end = start ? memrchr(start, '}', text + length - start) : NULL;
    g_autoptr(cJSON) document =
        end ? json_parse(start, end + 1 - start, "the benchmark's output", NULL) : NULL;
    return gbench_recognise(document) ? g_steal_pointer(&document) : NULL;
}

static bool read_timer(const Workload *workload, cJSON *line, GError **err)
{
    const char *promised = json_text(workload_run_time(workload), "fine_grain_timer_file");
    g_autoptr(cJSON) gbench = NULL;
    cJSON *timer;

    if (fs_exists(workload->timer_file)) {
        size_t length;
        g_autofree char *text = fs_read(workload->timer_file, MAX_OUTPUT_BYTES, &length, err);
        timer = text ? json_parse(text, length,
                                  text_is_empty(promised) ? "$CKX_TIMER_FILE" : promised, err)
                     : NULL;
    } else if (!text_is_empty(promised)) {
        return fail(err, "the program did not write its timer file, %s", promised);
    } else if ((gbench = read_gbench(workload->out))) {
        timer = gbench_to_timer(gbench, err);
    } else {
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

static cJSON *find_all(const GRegex *pattern, const char *path, const char *metric, GError **err)
{
    g_autoptr(GString) text = fs_read_tail(path, MAX_OUTPUT_BYTES);
    g_autoptr(cJSON) values = cJSON_CreateArray();
    g_autoptr(GMatchInfo) match = NULL;

    /* A progress bar ends its lines with a bare CR, and some programs with CR LF. */
    for (gsize i = 0; i < text->len; i++) {
        if (text->str[i] == '\r' || !text->str[i])
            text->str[i] = '\n';
    }
    g_regex_match_full(pattern, text->str, (gssize)text->len, 0, 0, &match, NULL);
    for (int count = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);
        double value;
        if (++count > MAX_MATCHES) {
            error_set(err, CKX_FAILED, "--extract=%s matched more than the limit of %d times",
                      metric, MAX_MATCHES);
            return NULL;
        }
        /* [0-9.]+ also takes the full stop that ends a sentence. */
        if (found && strchr(found, '.') != strrchr(found, '.') && g_str_has_suffix(found, "."))
            found[strlen(found) - 1] = '\0';
        if (!found || !text_to_number(g_strstrip(found), &value)) {
            error_set(err, CKX_FAILED, "--extract=%s matched \"%.60s\", which is not a number",
                      metric, found ? found : "");
            return NULL;
        }
        json_push(values, cJSON_CreateNumber(value));
    }
    return g_steal_pointer(&values);
}

static bool extract(Collector *collector, const Workload *workload, const char *metric,
                    const GRegex *pattern, cJSON *line, GError **err)
{
    g_autoptr(cJSON) values = find_all(pattern, workload->out, metric, err);

    if (values && !json_first(values)) {
        cJSON_Delete(values);
        values = find_all(pattern, workload->err, metric, err);
    }
    if (!values)
        return false;

    int count = json_length(values);
    if (!count && text_equal(metric, "execution_time"))
        return fail(err, "--extract=%s matched nothing in the output", metric);
    if (!count && !json_has_text(collector->warned, metric)) {
        warn("--extract=%s matched nothing in the output of %s", metric, workload->variant->name);
        json_push_text(collector->warned, metric);
    }
    if (count)
        json_set_copy(json_get(line, "metrics"), metric, cJSON_GetArrayItem(values, count - 1));
    if (count > 1)
        json_set(json_object_in(line, "series"), metric, g_steal_pointer(&values));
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
    Lookup found = {metric, json_number(json_get(line, "metrics"), metric)};

    timer_each_number(json_get(line, "timer"), note_if_wanted, &found);
    /* The trace has no total for a call that was never made. */
    if (isnan(found.value) && text_after(metric, TRACE_METRIC_PREFIX) &&
        g_str_has_suffix(metric, ".count") &&
        json_at(line, "metrics", TRACE_METRIC_PREFIX "calls", NULL))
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
    guint index = 0;

    if (!read_timer(workload, line, err))
        return false;
    JSON_EACH (extractor, json_get(collector->plan->document, "extract")) {
        if (!extract(collector, workload, extractor->string, collector->patterns->pdata[index++],
                     line, err))
            return false;
    }
    if (workload_repeats(collector->session, workload))
        divide_by_repeat(workload_repeat(collector->session, workload), line);
    /* A warm-up is there to reach the state that the checks ask for. */
    JSON_EACH (check,
               json_yes(line, "warmup") ? NULL : json_get(collector->plan->document, "checks")) {
        if (factors_match(workload->variant->factors, json_get(check, "when")) &&
            !apply_check(check, line, err))
            return false;
    }
    return true;
}
