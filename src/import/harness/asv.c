#include "import/harness/asv.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/harness/documents.h"

#define MARKER "\"commit_hash\""

static bool is_results(const cJSON *document)
{
    return json_text(document, "commit_hash") && cJSON_IsObject(json_get(document, "results")) &&
           (json_get(document, "result_columns") || json_get(document, "env_name") ||
            json_get(document, "requirements"));
}

/* Version 2 has a list in the order of `columns`, and version 1 an object or the bare result. */
static const cJSON *field(const cJSON *columns, const cJSON *row, const char *name)
{
    const cJSON *cell = json_first(row);

    if (!columns)
        return cJSON_IsObject(row) ? json_get(row, name) : text_equal(name, "result") ? row : NULL;
    for (const cJSON *column = json_first(columns); column && cell; column = column->next) {
        if (text_equal(cJSON_GetStringValue(column), name))
            return cell;
        cell = cell->next;
    }
    return NULL;
}

/* The unit is not in the file, but asv tells a benchmark's kind by how its name starts. */
static void add_value(Suite *suite, const char *name, double value)
{
    const char *dot = strrchr(name, '.');
    g_autofree char *function = g_ascii_strdown(dot ? dot + 1 : name, -1);

    if (text_after(function, "time"))
        case_add_seconds(suite, value);
    else if (text_after(function, "mem") || text_after(function, "peakmem"))
        case_add(suite, "memory", figure_bytes(value));
    else
        case_add(suite, "value", (Figure){value, "", DIRECTION_UNKNOWN});
}

static void open_combination(Suite *suite, const char *name, const GPtrArray *levels)
{
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    g_autoptr(GString) whole = g_string_new(name);

    for (guint i = 0; i < levels->len; i++) {
        g_autofree char *key = g_strdup_printf("param%u", i + 1),
                        *level = json_scalar_text(levels->pdata[i]);
        json_set_new(parameters, key, cJSON_CreateString(level ? level : ""));
        g_string_append_printf(whole, "%s%s%s", i ? ", " : "(", level ? level : "",
                               i + 1 == levels->len ? ")" : "");
    }
    case_open_once(suite, name, parameters, whole->str);
}

/* The last parameter changes fastest. */
static void advance(GPtrArray *levels, const GPtrArray *firsts)
{
    for (guint i = levels->len; i-- > 0;) {
        cJSON *next = ((cJSON *)levels->pdata[i])->next;
        levels->pdata[i] = next ? next : firsts->pdata[i];
        if (next)
            return;
    }
}

static void add_result(Suite *suite, const char *name, const cJSON *result, const cJSON *samples)
{
    if (!result || cJSON_IsNull(result)) {
        case_add_failure(suite, "it failed or was skipped");
        return;
    }
    JSON_EACH (sample, samples)
        add_value(suite, name, json_value(sample));
    if (!json_first(samples))
        add_value(suite, name, json_value(result));
}

static void read_benchmark(Suite *suite, const cJSON *columns, const cJSON *row)
{
    const cJSON *results = field(columns, row, "result"), *samples = field(columns, row, "samples");
    g_autoptr(GPtrArray) levels = g_ptr_array_new(), firsts = g_ptr_array_new();
    double combinations = 1;

    if (!cJSON_IsArray(results)) {
        case_open_once(suite, row->string, NULL, row->string);
        add_result(suite, row->string, results, samples);
        return;
    }
    JSON_EACH (parameter, field(columns, row, "params")) {
        g_ptr_array_add(levels, json_first(parameter));
        g_ptr_array_add(firsts, json_first(parameter));
        combinations *= json_length(parameter);
    }
    suite->variant = NULL;
    if (combinations != json_length(results))
        suite_fail(suite, "%s has %d results for %g combinations of parameters", row->string,
                   json_length(results), combinations);
    samples = json_first(samples);
    for (const cJSON *result = json_first(results); result && !suite->error;
         result = result->next) {
        open_combination(suite, row->string, levels);
        add_result(suite, row->string, result, samples);
        samples = samples ? samples->next : NULL;
        advance(levels, firsts);
    }
}

static void read_results(Suite *suite, const cJSON *document)
{
    const cJSON *columns = json_get(document, "result_columns");

    JSON_EACH (row, json_get(document, "results"))
        read_benchmark(suite, columns, row);
}

static const DocumentKind results = {MARKER, is_results, read_results};

bool asv_recognise(const ImportInput *input)
{
    return documents_recognise(&results, input);
}

bool asv_read(Importer *importer, const ImportInput *input, GError **err)
{
    return documents_read(&results, importer, input, err);
}

char *asv_find_in_output(const char *output, size_t length)
{
    return output_with(output, length, WORDS(MARKER));
}
