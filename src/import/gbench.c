#include "import/gbench.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/cell.h"
#include "import/harness/documents.h"

#define MOST_PREAMBLE_BYTES 65536

static bool is_report(const cJSON *document)
{
    return cJSON_IsArray(json_get(document, "benchmarks")) &&
           cJSON_IsObject(json_get(document, "context"));
}

/* The JSON starts with its context, perhaps after lines of the program's own. */
char *gbench_find_in_output(const char *output, size_t length)
{
    static const char key[] = "\"context\"";
    const char *context = memmem(output, MIN(length, MOST_PREAMBLE_BYTES), key, strlen(key));
    const char *start = context ? memrchr(output, '{', context - output) : NULL;
    const char *end = start ? memrchr(start, '}', output + length - start) : NULL;

    return end ? g_strndup(start, end + 1 - start) : NULL;
}

/* Whether a number under this key describes the run instead of measuring it. */
static bool is_bookkeeping(const char *key)
{
    return g_strv_contains(WORDS("family_index", "per_family_instance_index", "repetitions",
                                 "repetition_index", "threads", "iterations"),
                           key);
}

static const char *case_name(const cJSON *row)
{
    return json_text_or(row, "run_name", json_text_or(row, "name", ""));
}

static bool is_aggregate(const cJSON *row)
{
    /* Before run_type existed, only the name told. */
    for (const char *const *ending = WORDS("_mean", "_median", "_stddev", "_BigO", "_RMS");
         *ending && !json_get(row, "run_type"); ending++) {
        if (g_str_has_suffix(case_name(row), *ending))
            return true;
    }
    return text_equal(json_text(row, "run_type"), "aggregate");
}

cJSON *gbench_factors(const char *name)
{
    g_auto(GStrv) pieces = g_strsplit(name, "/", -1);
    g_autoptr(GString) args = g_string_new(NULL);
    cJSON *factors = cJSON_CreateObject();

    json_set_text(factors, "benchmark", *pieces ? *pieces : "");
    for (char **piece = pieces + (*pieces != NULL); *piece; piece++) {
        if (!text_after(*piece, "repeats:"))
            g_string_append_printf(args, "%s%s", args->len ? "/" : "", *piece);
    }
    if (args->len)
        json_set_text(factors, "args", args->str);
    return factors;
}

static Machine *machine_of(const cJSON *context)
{
    Machine *machine = machine_new();
    double mhz = json_number(context, "mhz_per_cpu");

    machine->host = g_strdup(json_text(context, "host_name"));
    machine->cpu.num_proc = json_number(context, "num_cpus");
    machine->cpu.name = mhz > 0 ? g_strdup_printf("%g MHz CPU", mhz) : NULL;
    return machine;
}

static bool add_figures(Importer *importer, TableVariant *variant, const cJSON *row, GError **err)
{
    double unit = seconds_in_unit(json_text_or(row, "time_unit", "ns")),
           time = json_number(row, "real_time") * unit;

    if (unit == 0)
        return fail(err, "\"time_unit\" is not ns, us, ms or s");
    if (!isfinite(time) || (json_get(row, "cpu_time") && isnan(json_number(row, "cpu_time"))))
        return fail(err, "\"real_time\" or \"cpu_time\" is not a number");

    guint at = importer_add_row(importer, variant, ROW_OK, NULL),
          columns = variant->metrics.names->len;
    columns_set(&variant->metrics, "execution_time", at, time);
    JSON_EACH (field, row) {
        bool is_time = g_strv_contains(WORDS("real_time", "cpu_time"), field->string);
        if (isfinite(json_value(field)) && !is_bookkeeping(field->string))
            columns_set(&variant->metrics,
                        text_equal(field->string, "execution_time") ? "counter.execution_time"
                                                                    : field->string,
                        at, json_value(field) * (is_time ? unit : 1));
    }
    return importer_count_cells(
        importer, columns + (double)(variant->metrics.names->len - columns) * (at + 1), err);
}

static bool add_row(Importer *importer, const cJSON *row, const cJSON *context, GError **err)
{
    g_autoptr(cJSON) factors = gbench_factors(case_name(row));
    TableVariant *variant = importer_variant(importer, factors, case_name(row), err);

    if (!variant)
        return false;
    if (!variant->rows->len) {
        variant->description->machine = machine_of(context);
        variant->description->label = g_strdup(json_text(row, "label"));
    }
    if (json_yes(row, "error_occurred"))
        importer_add_row(importer, variant, ROW_FAILED,
                         json_text_or(row, "error_message", "error"));
    else if (json_yes(row, "skipped"))
        importer_add_row(importer, variant, ROW_UNAVAILABLE,
                         json_text_or(row, "skip_message", "skipped"));
    else
        return add_figures(importer, variant, row, err);
    return true;
}

/* With --benchmark_report_aggregates_only, the mean is all there is. */
static bool stands_in(Importer *importer, const cJSON *row, GHashTable *sampled)
{
    const char *kind = json_text(row, "aggregate_name"),
               *remedy = "Run it without --benchmark_report_aggregates_only.";

    if (g_hash_table_contains(sampled, case_name(row)) || !json_get(row, "run_type"))
        return false;
    if (text_equal(kind, "mean"))
        importer_note(importer, "aggregates_only", remedy,
                      "%s has only aggregates, so a benchmark's mean counts as one run.",
                      importer->label);
    else if (!kind)
        importer_note(importer, "aggregates_only", "",
                      "%s: %s has only aggregates, which are not runs, and was left out.",
                      importer->label, case_name(row));
    return text_equal(kind, "mean");
}

static bool add_results(Importer *importer, const cJSON *document, GError **err)
{
    const cJSON *rows = json_get(document, "benchmarks"), *context = json_get(document, "context");
    g_autoptr(GHashTable) sampled = g_hash_table_new(g_str_hash, g_str_equal);
    int index = 0;

    JSON_EACH (row, rows) {
        if (!is_aggregate(row))
            g_hash_table_add(sampled, (void *)case_name(row));
    }
    JSON_EACH (row, rows) {
        bool wanted = !is_aggregate(row) || stands_in(importer, row, sampled);
        if (!*case_name(row))
            return fail(err, "benchmarks[%d] has no \"name\"", index);
        if (wanted && !add_row(importer, row, context, err))
            return fail_in(err, "benchmarks[%d] (%s): ", index, case_name(row));
        index++;
    }
    if (json_yes(context, "cpu_scaling_enabled"))
        importer_note(importer, "cpu_scaling", "Fix the clock speed for steadier times.",
                      "CPU frequency scaling was on.");
    return true;
}

static void read_document(Suite *suite, const cJSON *document)
{
    add_results(suite->importer, document, &suite->error);
}

static const DocumentKind documents = {"\"mhz_per_cpu\"", is_report, read_document};

bool gbench_recognise(const ImportInput *input)
{
    return documents_recognise(&documents, input);
}

bool gbench_read(Importer *importer, const ImportInput *input, GError **err)
{
    return documents_read(&documents, importer, input, err);
}
