#include "import/live.h"

#include <math.h>
#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "import/formats.h"
#include "stats/interval.h"

Importer *live_importer_new(void)
{
    static const ImportOptions none = {0};
    Importer *importer = importer_new(header_new(), &none);

    importer->label = "the benchmark's output";
    importer->by_name = true;
    return importer;
}

bool live_read_output(Importer **importer, const char *output, size_t length, GError **err)
{
    for (const Format *format = formats_all(); format->name; format++) {
        g_autofree char *text =
            format->find_in_output ? format->find_in_output(output, length) : NULL;
        if (!text || !g_utf8_validate(text, -1, NULL))
            continue;

        bool is_json = looks_like_json(text);
        g_autoptr(cJSON) json = is_json ? json_parse(text, strlen(text), "JSON", NULL) : NULL;
        ImportInput input = {text, strlen(text), is_json, json};
        if (!format->recognise(&input))
            continue;
        if (*importer ? !formats_read_beside(*importer, format, &input, err)
                      : !format->read(*importer = live_importer_new(), &input, err))
            return false;
    }
    return true;
}

static void add_metrics(RunCase *one, const TableVariant *variant)
{
    const VariantDescription *description = variant->description;

    LIST_EACH (const char, metric, variant->metrics.names) {
        double mean = importer_mean(variant, metric);
        const char *unit = cJSON_GetStringValue(json_first(json_get(description->units, metric)));
        if (!isnan(mean))
            json_set_number(json_object_at(&one->metrics), metric, mean);
        if (unit)
            json_set_text(json_object_at(&one->units), metric, unit);
    }
}

/* One wait for the CPU can be most of a process's mean. These two are barely moved by it. */
static void add_typical_times(RunCase *one, const TableVariant *variant)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));

    for (guint i = 0; i < variant->rows->len; i++) {
        double time = columns_get(&variant->metrics, "execution_time", i);
        if (isfinite(time))
            g_array_append_val(times, time);
    }
    if (times->len < 2)
        return;

    double *values = &g_array_index(times, double, 0);
    sort_values(values, times->len);
    json_set_number(one->metrics, "execution_time:p50",
                    sorted_quantile((Sample){values, times->len}, 0.5));
    json_set_number(one->metrics, "execution_time:min", values[0]);
}

static RunCase *case_of(const TableVariant *variant)
{
    RunCase *one = run_case_new();
    const Row *worst = NULL;

    one->name = g_strdup(variant->name);
    one->factors = json_copy(variant->factors);
    one->main_metric = g_strdup(variant->description->main_metric);
    one->directions = json_copy(variant->description->directions);
    for (guint i = 0; i < variant->rows->len; i++) {
        if (variant_row(variant, i)->status > one->status) {
            worst = variant_row(variant, i);
            one->status = worst->status;
        }
    }
    if (worst) {
        one->reason = g_strdup(worst->reason);
    } else {
        add_metrics(one, variant);
        add_typical_times(one, variant);
    }
    return one;
}

static char *without(const char *text, const char *port)
{
    GString *plain = g_string_new(text);

    g_string_replace(plain, port, "", 0);
    return g_string_free(plain, false);
}

/* A load generator names its one case after a server, which may have another port in each run. */
static void forget_port(RunCase *one)
{
    g_autoptr(GRegex) url = g_regex_new("://[^/\\s]+(:\\d+)(/|\\s|$)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(url, one->name, 0, &match))
        return;

    g_autofree char *port = g_match_info_fetch(match, 1), *name = one->name;
    g_autoptr(cJSON) factors = json_copy(one->factors);
    one->name = without(name, port);
    JSON_EACH (factor, factors) {
        g_autofree char *level = without(factor->valuestring, port);
        json_set_text(one->factors, factor->string, level);
    }
}

/* Runs are matched by their cases' levels, so those must differ where the names do. */
static void tell_apart(const GPtrArray *cases)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (RunCase, one, cases) {
        if (!g_hash_table_add(seen, json_print(one->factors, JSON_SORTED)) ||
            !json_first(one->factors))
            json_set_text(one->factors, "benchmark", one->name);
    }
}

static bool check_some_went_well(const GPtrArray *cases, GError **err)
{
    const RunCase *failed = NULL;

    LIST_EACH (const RunCase, one, cases) {
        if (one->metrics)
            return true;
        failed = !failed && one->status > ROW_UNAVAILABLE ? one : failed;
    }
    return failed ? fail(err, "%s failed: %s", failed->name, failed->reason ? failed->reason : "")
                  : fail(err, "it ran no benchmark: none matched, or all were skipped");
}

GPtrArray *live_cases(const Importer *importer, GError **err)
{
    GPtrArray *cases = NULL;

    LIST_EACH (const TableVariant, variant, importer->table->variants)
        list_add(&cases, case_of(variant));
    if (list_length(cases) == 1)
        forget_port(cases->pdata[0]);
    tell_apart(cases);
    if (check_some_went_well(cases, err))
        return cases;
    list_free(&run_case_type, cases);
    return NULL;
}
