#include "import/gbench.h"

#include <math.h>

#include "base/text.h"
#include "import/cell.h"

bool gbench_recognise(const cJSON *document)
{
    return cJSON_IsArray(json_get(document, "benchmarks")) &&
           cJSON_IsObject(json_get(document, "context"));
}

double gbench_seconds_per_unit(const cJSON *row)
{
    double seconds = seconds_in_unit(json_text_or(row, "time_unit", "ns"));
    return seconds > 0 ? seconds : NAN;
}

bool gbench_is_bookkeeping(const char *key)
{
    return g_strv_contains(WORDS("family_index", "per_family_instance_index", "repetitions",
                                 "repetition_index", "threads", "iterations"),
                           key);
}

static void add_to_mean(cJSON *means, cJSON *counts, const char *name, double value)
{
    int count = json_int(counts, name, 0) + 1;
    double mean = count > 1 ? json_number(means, name) : 0;

    json_set_number(counts, name, count);
    json_set_number(means, name, mean + (value - mean) / count);
}

const char *gbench_case_name(const cJSON *row)
{
    return json_text_or(row, "run_name", json_text_or(row, "name", ""));
}

static GHashTable *cases_with_samples(const cJSON *rows)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);

    JSON_EACH (row, rows) {
        if (!text_equal(json_text(row, "run_type"), "aggregate"))
            g_hash_table_add(names, (void *)gbench_case_name(row));
    }
    return names;
}

cJSON *gbench_to_timer(const cJSON *document, GError **err)
{
    g_autoptr(cJSON) timer = cJSON_CreateObject(), counts = cJSON_CreateObject(),
                     parts = cJSON_CreateObject();
    const cJSON *rows = json_get(document, "benchmarks");
    g_autoptr(GHashTable) sampled = cases_with_samples(rows);
    double total = 0;

    JSON_EACH (row, rows) {
        const char *name = gbench_case_name(row);
        bool is_sample = !g_hash_table_contains(sampled, name)
                             ? text_equal(json_text(row, "aggregate_name"), "mean")
                             : !text_equal(json_text(row, "run_type"), "aggregate");
        if (json_yes(row, "error_occurred")) {
            error_set(err, CKX_FAILED, "%s failed: %s", name,
                      json_text_or(row, "error_message", ""));
            return NULL;
        }
        if (!is_sample || json_yes(row, "skipped") || !json_get(row, "real_time"))
            continue;
        if (!isfinite(json_number(row, "real_time") * gbench_seconds_per_unit(row))) {
            error_set(err, CKX_FAILED, "the real_time of %s is not a finite time", name);
            return NULL;
        }
        JSON_EACH (field, row) {
            bool is_time =
                text_equal(field->string, "real_time") || text_equal(field->string, "cpu_time");
            double value = json_value(field) * (is_time ? gbench_seconds_per_unit(row) : 1);
            g_autofree char *metric = g_strconcat(name, ".", field->string, NULL);
            if (isfinite(value) && !gbench_is_bookkeeping(field->string))
                add_to_mean(timer, counts, metric, value);
            if (text_equal(field->string, "real_time"))
                json_set_copy(parts, name, json_get(timer, metric));
        }
    }
    if (!json_first(parts)) {
        error_set(err, CKX_FAILED, "it ran no benchmark: none matched, or all were skipped");
        return NULL;
    }
    JSON_EACH (part, parts)
        total += json_value(part);
    json_set_number(timer, "execution_time", total);
    json_set(timer, "parts", g_steal_pointer(&parts));
    return g_steal_pointer(&timer);
}
