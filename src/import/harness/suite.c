#include "import/harness/suite.h"

#include <math.h>

#include "base/json_print.h"
#include "base/text.h"
#include "plan/variant.h"

#define MOST_PARAMETERS 100
#define MOST_METRICS 500

Suite suite_of(Importer *importer)
{
    return (Suite){.importer = importer,
                   .names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .processes = g_hash_table_new(NULL, NULL),
                   .repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .process = 1};
}

void suite_clear(Suite *suite)
{
    g_hash_table_unref(suite->names);
    g_hash_table_unref(suite->processes);
    g_hash_table_unref(suite->repeats);
    g_clear_error(&suite->error);
}

bool suite_finish(Suite *suite, GError **err)
{
    if (!suite->error)
        return true;
    g_propagate_error(err, g_steal_pointer(&suite->error));
    return false;
}

void suite_fail(Suite *suite, const char *format, ...)
{
    va_list arguments;

    if (suite->error)
        return;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(&suite->error, CKX_FAILED, "%s", cause);
    if (suite->variant)
        g_prefix_error(&suite->error,
                       "%s: ", (char *)g_hash_table_lookup(suite->names, suite->variant));
    if (suite->line)
        g_prefix_error(&suite->error, "line %ld: ", suite->line);
}

bool suite_next_line(Suite *suite, Lines *lines)
{
    suite->variant = NULL;
    if (suite->error || !lines_next(lines))
        return false;
    suite->line = lines->number;
    return true;
}

void suite_next_process(Suite *suite)
{
    suite->process++;
    g_hash_table_remove_all(suite->repeats);
}

static cJSON *factors_of(const char *benchmark, const cJSON *parameters)
{
    cJSON *factors = cJSON_CreateObject();

    json_set_text(factors, "benchmark", benchmark);
    JSON_EACH (parameter, cJSON_IsObject(parameters) ? parameters : NULL) {
        bool taken = !*parameter->string ||
                     g_strv_contains(WORDS("benchmark", "file", "case"), parameter->string);
        g_autofree char *key = g_strconcat(taken ? "param_" : "", parameter->string, NULL),
                        *level = json_scalar_text(parameter);
        if (!level)
            level = json_print(parameter, JSON_COMPACT);
        json_set_text(factors, key, level);
    }
    return factors;
}

static char *name_of(const cJSON *factors)
{
    GString *name = g_string_new(NULL);

    JSON_EACH (factor, factors) {
        if (factor == json_first(factors))
            g_string_append(name, factor->valuestring);
        else
            g_string_append_printf(name, "/%s=%s", factor->string, factor->valuestring);
    }
    return g_string_free(name, false);
}

char *case_default_name(const char *benchmark, const cJSON *parameters)
{
    g_autoptr(cJSON) factors = factors_of(benchmark, parameters);
    return name_of(factors);
}

/* A name need not show all the levels. If another case took it, it gains those that differ. */
static char *own_name(const char *name, const cJSON *factors, const TableVariant *namesake)
{
    GString *own = g_string_new(name);

    JSON_EACH (factor, namesake ? factors : NULL) {
        g_autofree char *level = text_compose(factor->valuestring);
        if (!text_equal(level, json_text(namesake->factors, factor->string)))
            g_string_append_printf(own, "/%s=%s", factor->string, level);
    }
    return g_string_free(own, false);
}

void case_open(Suite *suite, const char *benchmark, const cJSON *parameters, const char *name)
{
    suite->variant = NULL;
    if (text_is_empty(benchmark))
        suite_fail(suite, "a benchmark has no name");
    else if (json_length(parameters) > MOST_PARAMETERS)
        suite_fail(suite, "%s has more than %d parameters, which is the limit", benchmark,
                   MOST_PARAMETERS);
    if (suite->error)
        return;

    g_autoptr(cJSON) factors = factors_of(benchmark, parameters);
    GHashTable *earlier = suite->importer->names;
    g_autofree char *given = name ? g_strdup(name) : name_of(factors),
                    *file = variant_name(suite->importer->file_factors, ""),
                    *key = g_strconcat(given, "\n", file, NULL),
                    *whole = own_name(given, factors, g_hash_table_lookup(earlier, key));
    TableVariant *variant = importer_variant(suite->importer, factors, whole, &suite->error);
    if (variant && !g_hash_table_contains(earlier, key))
        g_hash_table_insert(earlier, g_steal_pointer(&key), variant);

    const char *known = g_hash_table_lookup(suite->names, variant);
    /* Two cases are never pooled just because their parameters look alike. */
    if (known && !text_equal(known, whole)) {
        json_set_text(factors, "case", whole);
        variant = importer_variant(suite->importer, factors, whole, &suite->error);
    }
    if (variant)
        g_hash_table_insert(suite->names, variant, g_steal_pointer(&whole));
    suite->variant = variant;
}

void case_open_once(Suite *suite, const char *benchmark, const cJSON *parameters, const char *name)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(suite->repeats, name)) + 1;
    g_autofree char *numbered = g_strdup_printf("%s #%u", name, count);

    g_hash_table_insert(suite->repeats, g_strdup(name), GUINT_TO_POINTER(count));
    case_open(suite, benchmark, parameters, count > 1 ? numbered : name);
}

bool case_came_before(const Suite *suite, const char *name)
{
    return g_hash_table_contains(suite->repeats, name);
}

static bool is_open(const Suite *suite)
{
    return suite->variant && !suite->error;
}

void case_note_machine(Suite *suite, const char *host, const char *cpu, double cpus)
{
    if (!is_open(suite) || suite->variant->description->machine || (!host && !cpu))
        return;

    Machine *machine = suite->variant->description->machine = machine_new();
    machine->host = g_strdup(host);
    machine->cpu.name = g_strdup(cpu);
    machine->cpu.num_proc = cpus;
}

void case_note_setting(Suite *suite, const char *key, const cJSON *value)
{
    g_autofree char *text = json_scalar_text(value);

    if (!is_open(suite))
        return;

    const char *earlier = json_text(suite->variant->choices, key);
    if (!suite->variant->rows->len)
        json_set_text(json_object_at(&suite->variant->choices), key, text);
    else if (text && earlier && !text_equal(text, earlier))
        importer_note(suite->importer, "pooled", "Import them as separate files to compare them.",
                      "Results that differ in %s (%s and %s) were pooled.", key, earlier, text);
}

cJSON *settings_that_vary(const cJSON *entries, const char *const *keys)
{
    cJSON *varying = cJSON_CreateArray();

    for (; *keys; keys++) {
        const cJSON *first = json_get(json_first(entries), *keys);
        JSON_EACH (entry, entries) {
            if (!json_equal(json_get(entry, *keys), first))
                json_push_unique(varying, *keys);
        }
    }
    return varying;
}

static void add_row(Suite *suite, RowStatus status, const char *reason)
{
    TableVariant *variant = suite->variant;
    guint last = GPOINTER_TO_UINT(g_hash_table_lookup(suite->processes, variant)),
          row = importer_add_row(suite->importer, variant, status, reason);

    variant_row(variant, row)->position =
        (row ? variant_row(variant, row - 1)->position : 0) + (last != suite->process);
    g_hash_table_insert(suite->processes, variant, GUINT_TO_POINTER(suite->process));
    importer_count_cells(suite->importer, MAX(1, variant->metrics.names->len), &suite->error);
}

static void declare(Suite *suite, const char *metric, Figure figure)
{
    TableVariant *variant = suite->variant;

    if (variant->metrics.names->len == MOST_METRICS) {
        suite_fail(suite, "it has more than %d metrics, which is the limit", MOST_METRICS);
        return;
    }
    variant_note_unit(variant, metric, figure.unit);
    if (figure.better != DIRECTION_UNKNOWN)
        json_set_bool(json_object_at(&variant->description->directions), metric,
                      figure.better == DIRECTION_HIGHER);
    importer_count_cells(suite->importer, variant->rows->len, &suite->error);
}

void case_set_at(Suite *suite, guint row, const char *metric, Figure figure)
{
    if (!is_open(suite) || isnan(figure.value) || !*metric || row >= suite->variant->rows->len)
        return;

    TableVariant *variant = suite->variant;
    const char *unit =
        cJSON_GetStringValue(json_first(json_get(variant->description->units, metric)));
    if (!unit)
        declare(suite, metric, figure);
    else if (!text_equal(unit, figure.unit))
        suite_fail(suite, "%s is in %s here, but was in %s before", metric, figure.unit, unit);
    columns_set(&variant->metrics, metric, row, figure.value);
}

void case_set(Suite *suite, const char *metric, Figure figure)
{
    if (is_open(suite) && suite->variant->rows->len)
        case_set_at(suite, suite->variant->rows->len - 1, metric, figure);
}

void case_add(Suite *suite, const char *metric, Figure figure)
{
    if (!isfinite(figure.value) || (figure.value < 0 && figure.better != DIRECTION_UNKNOWN))
        suite_fail(suite, "its %s is missing, negative or not a number", metric);
    if (!is_open(suite))
        return;
    if (!suite->variant->metrics.names->len && !text_equal(metric, "execution_time") &&
        !suite->variant->description->main_metric)
        suite->variant->description->main_metric = g_strdup(metric);
    add_row(suite, ROW_OK, NULL);
    case_set(suite, metric, figure);
}

void case_add_seconds(Suite *suite, double seconds)
{
    case_add(suite, "execution_time", figure_seconds(seconds));
}

void case_add_failure(Suite *suite, const char *reason)
{
    if (is_open(suite))
        add_row(suite, ROW_FAILED, reason);
}

void case_reject(Suite *suite, const char *reason)
{
    if (!is_open(suite) || !suite->variant->rows->len)
        return;

    Row *row = variant_row(suite->variant, suite->variant->rows->len - 1);
    row->status = ROW_FAILED;
    row->reason = table_intern(suite->importer->table, reason);
}
