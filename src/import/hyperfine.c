#include "import/hyperfine.h"

#include <math.h>

#include "base/json_print.h"
#include "base/text.h"
#include "import/harness/documents.h"

#define MOST_MEASURES 100

static bool is_export(const cJSON *document)
{
    const cJSON *first = json_first(json_get(document, "results"));
    return json_get(first, "command") || json_get(first, "times");
}

/* Version 1 writes a command's name in place of the command. */
static const char *command_of(const cJSON *result)
{
    return json_text_or(result, "name", json_text_or(result, "command", ""));
}

static cJSON *parameters_of(const cJSON *result)
{
    const cJSON *given = json_get(result, "parameters");
    cJSON *parameters = cJSON_CreateObject();

    JSON_EACH (parameter, cJSON_IsObject(given) ? given : NULL) {
        g_autofree char *level = json_scalar_text(parameter);
        json_set_text(parameters, parameter->string, level);
    }
    return parameters;
}

/* How many results with this key came before. */
static guint count_in(GHashTable *counts, const char *key)
{
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));

    g_hash_table_insert(counts, g_strdup(key), GUINT_TO_POINTER(earlier + 1));
    return earlier;
}

static bool has_parameters(const cJSON *results)
{
    JSON_EACH (result, results) {
        if (json_first(json_get(result, "parameters")))
            return true;
    }
    return false;
}

/* In a scan, a command that has no parameters is that of --reference. */
static bool is_reference(const cJSON *parameters, bool scan)
{
    return scan && !json_first(parameters);
}

/* Each combination of parameters has the same commands in the same order. */
static guint command_number(GHashTable *counts, const cJSON *parameters)
{
    g_autofree char *key = json_print(parameters, JSON_SORTED);
    return count_in(counts, key);
}

static char *template_of(const cJSON *result, const cJSON *parameters)
{
    GString *command = g_string_new(command_of(result));

    JSON_EACH (parameter, parameters) {
        g_autofree char *field = g_strconcat("{", parameter->string, "}", NULL);
        if (*parameter->valuestring)
            g_string_replace(command, parameter->valuestring, field, 0);
    }
    return g_string_free(command, false);
}

static GHashTable *counts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char *made_unique(GHashTable *counts, const char *text)
{
    guint earlier = count_in(counts, text);
    return earlier ? g_strdup_printf("%s #%u", text, earlier + 1) : g_strdup(text);
}

/* The commands as they were typed, where putting the parameters back gives one answer. */
static GPtrArray *command_levels(const cJSON *results, bool scan)
{
    g_autoptr(GHashTable) counts = counts_new(), spellings = counts_new();
    GPtrArray *levels = g_ptr_array_new_with_free_func(g_free);

    JSON_EACH (result, results) {
        g_autoptr(cJSON) parameters = parameters_of(result);
        if (is_reference(parameters, scan))
            continue;

        g_autofree char *typed = template_of(result, parameters);
        guint number = command_number(counts, parameters);
        if (number == levels->len) {
            g_ptr_array_add(levels, g_steal_pointer(&typed));
        } else if (!text_equal(levels->pdata[number], typed)) {
            g_free(levels->pdata[number]);
            levels->pdata[number] = g_strdup_printf("command %u", number + 1);
        }
    }
    for (guint i = 0; i < levels->len; i++) {
        g_autofree char *level = levels->pdata[i];
        levels->pdata[i] = made_unique(spellings, level);
    }
    return levels;
}

static guint add_run(Importer *importer, TableVariant *variant, const cJSON *code)
{
    bool failed = code && json_value(code) != 0;
    g_autofree char *reason = !failed ? NULL
                              : cJSON_IsNull(code)
                                  ? g_strdup("ended by a signal")
                                  : g_strdup_printf("exit status %g", json_value(code));

    return importer_add_row(importer, variant, failed ? ROW_FAILED : ROW_OK, reason);
}

static const char *metric_named(const char *key)
{
    static const char *const names[][2] = {{"time_wall_clock", "execution_time"},
                                           {"time_cpu", "cpu_time"},
                                           {"time_user", "user_time"},
                                           {"time_system", "system_time"},
                                           {"memory_peak_resident", "peak_rss"}};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (text_equal(key, names[i][0]))
            return names[i][1];
    }
    return key;
}

/* Version 2 gives every figure of each run, with its unit. */
static bool add_measurements(Importer *importer, TableVariant *variant, const cJSON *runs,
                             const char *primary, GError **err)
{
    if (!variant->rows->len && !text_equal(metric_named(primary), "execution_time")) {
        variant->description->main_metric = g_strdup(metric_named(primary));
        json_set_bool(json_object_at(&variant->description->directions), metric_named(primary),
                      false);
    }
    JSON_EACH (run, runs) {
        if (!isfinite(json_number(json_get(run, primary), "value")))
            return fail(err, "a measurement has no value of \"%s\"", primary);
        if (json_length(run) + variant->metrics.names->len > MOST_MEASURES)
            return fail(err, "it has too many kinds of measurement");

        guint row = add_run(importer, variant, json_get(run, "exit_code"));
        JSON_EACH (measure, run) {
            Figure figure =
                figure_in(json_number(measure, "value"), json_text_or(measure, "unit", ""));
            if (isnan(figure.value))
                continue;
            columns_set(&variant->metrics, metric_named(measure->string), row, figure.value);
            variant_note_unit(variant, metric_named(measure->string), figure.unit);
            if (text_equal(measure->string, "time_wall_clock"))
                columns_set(&variant->metrics, "wall_time", row, figure.value);
        }
    }
    return json_first(runs) || fail(err, "it has no \"measurements\"");
}

static bool add_runs(Importer *importer, TableVariant *variant, const cJSON *result, GError **err)
{
    const cJSON *times = json_get(result, "times"), *codes = json_get(result, "exit_codes"),
                *code = json_first(codes);

    if (!json_text(result, "command"))
        return fail(err, "it has no \"command\"");
    if (!cJSON_IsArray(times) || !json_first(times))
        return fail(err, "it has no list of \"times\"");
    if (codes && json_length(codes) != json_length(times))
        return fail(err, "it has %d \"times\" but %d \"exit_codes\"", json_length(times),
                    json_length(codes));
    JSON_EACH (time, times) {
        if (!isfinite(json_value(time)) || (code && !cJSON_IsNull(code) && isnan(json_value(code))))
            return fail(err, "\"times\" and \"exit_codes\" must hold numbers");

        guint row = add_run(importer, variant, code);
        columns_set(&variant->metrics, "execution_time", row, json_value(time));
        columns_set(&variant->metrics, "wall_time", row, json_value(time));
        code = code ? code->next : NULL;
    }
    return true;
}

static bool add_results(Importer *importer, const cJSON *document, GError **err)
{
    const cJSON *results = json_get(document, "results");
    const char *primary = json_text_or(document, "primary_metric", "time_wall_clock");
    bool scan = has_parameters(results);
    g_autoptr(cJSON) first = parameters_of(json_first(results));
    g_autoptr(GPtrArray) levels = command_levels(results, scan);
    g_autoptr(GHashTable) counts = counts_new(), names = counts_new();
    int index = 0;

    JSON_EACH (result, results) {
        g_autoptr(cJSON) factors = parameters_of(result);
        const char *command = command_of(result);
        g_autofree char *name = made_unique(names, command);
        guint number = command_number(counts, factors);
        /* Everything is compared with a reference, which has no level of any parameter. */
        bool by_command = is_reference(first, scan) || is_reference(factors, scan);
        const char *level = by_command ? name : levels->pdata[number];
        if (by_command) {
            cJSON_Delete(factors);
            factors = cJSON_CreateObject();
        }
        if (by_command || levels->len > 1)
            json_set_text(factors, json_get(factors, "cmd") ? "command" : "cmd", level);

        TableVariant *variant = importer_variant(importer, factors, name, err);
        const cJSON *runs = json_get(result, "measurements");
        if (!variant || !(runs ? add_measurements(importer, variant, runs, primary, err)
                               : add_runs(importer, variant, result, err)))
            return fail_in(err, "results[%d] (%s): ", index, command);
        json_set_text(variant->choices, "cmd",
                      levels->len > 1 || results->child->next ? level : command);
        index++;
    }
    return true;
}

static void read_document(Suite *suite, const cJSON *document)
{
    add_results(suite->importer, document, &suite->error);
}

static const DocumentKind documents = {"\"exit_code", is_export, read_document};

bool hyperfine_recognise(const ImportInput *input)
{
    return documents_recognise(&documents, input);
}

bool hyperfine_read(Importer *importer, const ImportInput *input, GError **err)
{
    return documents_read(&documents, importer, input, err);
}

char *hyperfine_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS("\"exit_codes\"", "\"time_wall_clock\""));
}
