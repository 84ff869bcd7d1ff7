#include "analysis/suite.h"

#include "base/json_print.h"
#include "base/text.h"

/* A CSV file's columns may be called anything. */
static bool is_from_harness(const Recording *recording)
{
    LIST_EACH (const ImportedFile, file, recording->header->imported)
        if (!file->format || text_equal(file->format, "CSV"))
            return false;
    return list_length(recording->header->imported) > 0;
}

static bool tells_files_apart(const Table *table, const char *factor)
{
    LIST_EACH (const Recording, recording, table->recordings)
        if (list_has_text(recording->header->file_factors, factor))
            return true;
    return g_strv_contains(WORDS("experiment", "recording", "file"), factor);
}

GPtrArray *suite_factors(const Table *table)
{
    LIST_EACH (const Recording, recording, table->case_factors ? NULL : table->recordings)
        if (!is_from_harness(recording))
            return NULL;

    g_autoptr(GPtrArray) all = table_factor_names(table);
    if (!table->case_factors && !list_has_text(all, "benchmark"))
        return NULL;

    GPtrArray *factors = g_ptr_array_new_with_free_func(g_free);
    LIST_EACH (const char, factor, all) {
        if (table->case_factors ? list_has_text(table->case_factors, factor)
                                : !tells_files_apart(table, factor))
            g_ptr_array_add(factors, g_strdup(factor));
    }
    return factors;
}

const char *main_metric_of(const TableVariant *variant)
{
    const char *metric = variant->description->main_metric;
    return metric ? metric : "execution_time";
}

char *case_label(const GPtrArray *case_factors, const cJSON *levels)
{
    GString *label = g_string_new(NULL);

    LIST_EACH (const char, factor, case_factors) {
        const char *level = json_text_or(levels, factor, "");
        bool is_name = g_strv_contains(WORDS("benchmark", "case.benchmark"), factor);
        if (*level)
            g_string_append_printf(label, "%s%s%s%s", label->len ? " " : "", is_name ? "" : factor,
                                   is_name ? "" : "=", level);
    }
    return g_string_free(label, false);
}

char *suite_key(const GPtrArray *case_factors, const TableVariant *variant)
{
    g_autoptr(cJSON) levels = json_copy(variant->factors);

    LIST_EACH (const char, factor, case_factors)
        json_remove(levels, factor);
    return json_print(levels, JSON_SORTED);
}
