#include "import/harness/jmh.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "import/cell.h"
#include "import/harness/documents.h"
#include "import/harness/jmh_tables.h"

#define MARKER "\"primaryMetric\""
#define SETTINGS WORDS("mode", "threads")

static bool is_results(const cJSON *document)
{
    return cJSON_IsArray(document) && json_get(json_first(document), "primaryMetric");
}

/* Forks, each a list of iterations. */
static const cJSON *forks_of(const cJSON *metric)
{
    return json_get(metric, json_get(metric, "rawData") ? "rawData" : "rawDataHistogram");
}

/* In the mode `sample`, an iteration is a list of [value, count]. */
static double value_of(const cJSON *iteration)
{
    double sum = 0, count = 0;

    JSON_EACH (bin, iteration) {
        double times = json_value(cJSON_GetArrayItem(bin, 1));
        sum += json_value(json_first(bin)) * times;
        count += times;
    }
    return cJSON_IsArray(iteration) ? sum / count : json_value(iteration);
}

/* p0.99 is latency:p99. */
static char *secondary_name(const char *key)
{
    const char *dot = g_strrstr(key, "·"), *name = dot ? dot + strlen("·") : key;
    double share = *name == 'p' && strchr(name, '.') ? word_number(name + 1) : NAN;

    if (share == 0 || share == 1)
        return g_strdup(share ? "latency:max" : "latency:min");
    return isnan(share) ? column_name(name) : g_strdup_printf("latency:p%g", share * 100);
}

static Figure secondary_figure(const char *name, double value, const char *unit)
{
    /* The profiler's megabyte is 2^20 bytes. */
    Figure figure = figure_in(value, text_equal(unit, "MB/sec") ? "MiB/s" : unit);

    if (text_after(name, "gc."))
        figure.better = DIRECTION_LOWER;
    return figure;
}

/* Its iterations go with the primary metric's if they are as many; else its score with the first.
 */
static void add_secondary(Suite *suite, const cJSON *metric, guint first_row)
{
    g_autofree char *name = secondary_name(metric->string);
    const char *unit = json_text_or(metric, "scoreUnit", "");
    guint row = first_row, count = 0;

    if (g_strv_contains(WORDS("execution_time", "throughput"), name))
        return;
    JSON_EACH (fork, forks_of(metric))
        count += json_length(fork);
    if (first_row + count != suite->variant->rows->len) {
        case_set_at(suite, row, name, secondary_figure(name, json_number(metric, "score"), unit));
        return;
    }
    JSON_EACH (fork, forks_of(metric)) {
        JSON_EACH (iteration, fork)
            case_set_at(suite, row++, name, secondary_figure(name, value_of(iteration), unit));
    }
}

static void add_value(Suite *suite, double value, const char *unit)
{
    Figure figure = figure_in(value, unit);

    if (figure.better == DIRECTION_UNKNOWN)
        suite_fail(suite, "\"%s\" is neither a time for an operation nor a rate", unit);
    case_add(suite, figure_metric(figure, "score"), figure);
}

static void add_values(Suite *suite, const cJSON *entry)
{
    const cJSON *primary = json_get(entry, "primaryMetric"),
                *secondary = json_get(entry, "secondaryMetrics");
    const char *unit = json_text_or(primary, "scoreUnit", "");
    guint first_row = suite->variant->rows->len;

    JSON_EACH (fork, forks_of(primary)) {
        suite_next_process(suite);
        JSON_EACH (iteration, fork)
            add_value(suite, value_of(iteration), unit);
    }
    if (suite->variant->rows->len == first_row) {
        suite_next_process(suite);
        add_value(suite, json_number(primary, "score"), unit);
    }
    JSON_EACH (metric, cJSON_IsObject(secondary) ? secondary : NULL)
        add_secondary(suite, metric, first_row);
}

static void add_setting(cJSON **parameters, const cJSON *entry, const char *name)
{
    g_autofree char *apart = g_strconcat("jmh_", name, NULL);

    if (json_get(entry, name))
        json_set_copy(json_object_at(parameters), json_get(*parameters, name) ? apart : name,
                      json_get(entry, name));
}

static void read_results(Suite *suite, const cJSON *entries)
{
    g_autoptr(cJSON) varying = settings_that_vary(entries, SETTINGS);

    JSON_EACH (entry, entries) {
        g_autoptr(cJSON) parameters = json_copy(json_get(entry, "params"));
        JSON_EACH (key, varying)
            add_setting(&parameters, entry, key->valuestring);

        const char *benchmark = json_text_or(entry, "benchmark", "");
        g_autofree char *whole = case_default_name(benchmark, parameters);
        /* Cases are matched by their levels, so a setting is one even where all have the same. */
        WORDS_EACH (name, SETTINGS)
            if (!json_has_text(varying, name))
                add_setting(&parameters, entry, name);
        case_open(suite, benchmark, parameters, whole);
        if (!suite->variant)
            return;
        for (const char *const *key = WORDS("jdkVersion", "vmName"); *key; key++)
            case_note_setting(suite, *key, json_get(entry, *key));
        if (json_yes(entry, "too_small"))
            case_add_failure(suite, "its score is too small to print; run JMH with -tu ns");
        else
            add_values(suite, entry);
    }
}

static const DocumentKind results = {MARKER, is_results, read_results};

bool jmh_recognise(const ImportInput *input)
{
    return documents_recognise(&results, input) || jmh_tables_recognise(input);
}

bool jmh_read(Importer *importer, const ImportInput *input, GError **err)
{
    if (documents_recognise(&results, input))
        return documents_read(&results, importer, input, err);

    g_auto(Suite) suite = suite_of(importer);
    g_autoptr(cJSON) documents = jmh_tables_read(&suite, input);
    JSON_EACH (document, documents)
        read_results(&suite, document);
    return suite_finish(&suite, err);
}

char *jmh_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER, "\"Score Error (", "  Units"));
}
