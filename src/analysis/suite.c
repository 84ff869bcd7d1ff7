#include "analysis/suite.h"

#include "base/json_print.h"
#include "base/text.h"

#define MOST_SHARED_FACTORS 4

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

static bool is_name(const char *factor)
{
    return g_strv_contains(WORDS("benchmark", "case.benchmark"), factor);
}

static bool factor_varies(const Table *table, const char *factor)
{
    const char *first = NULL;

    LIST_EACH (const TableVariant, variant, table->variants) {
        const char *level = json_text_or(variant->factors, factor, "");
        if (variant->whole_run)
            continue;
        if (first && !text_equal(level, first))
            return true;
        first = level;
    }
    return false;
}

GPtrArray *suite_label_factors(const Table *table, const GPtrArray *case_factors)
{
    GPtrArray *factors = g_ptr_array_new();

    LIST_EACH (char, factor, case_factors)
        if (is_name(factor) || text_equal(factor, "args") || factor_varies(table, factor))
            g_ptr_array_add(factors, factor);
    return factors;
}

GPtrArray *suite_shown_factors(const Table *table)
{
    g_autoptr(GPtrArray) of_cases = suite_factors(table);
    GPtrArray *shown = table_factor_names(table);

    for (guint i = MOST_SHARED_FACTORS; i < list_length(of_cases); i++) {
        guint place;
        if (!factor_varies(table, of_cases->pdata[i]) &&
            g_ptr_array_find_with_equal_func(shown, of_cases->pdata[i], g_str_equal, &place))
            g_ptr_array_remove_index(shown, place);
    }
    return shown;
}

const char *suite_side_factor(const Table *table)
{
    g_autoptr(GPtrArray) of_cases = suite_factors(table);

    JSON_EACH (factor, of_cases && table->variants->len ? table_variant(table, 0)->factors : NULL)
        if (!list_has_text(of_cases, factor->string) && factor_varies(table, factor->string))
            return factor->string;
    return NULL;
}

char *case_label(const GPtrArray *case_factors, const cJSON *levels)
{
    GString *label = g_string_new(NULL);

    LIST_EACH (const char, factor, case_factors) {
        const char *level = json_text_or(levels, factor, "");
        if (*level)
            g_string_append_printf(label, "%s%s%s%s", label->len ? " " : "",
                                   is_name(factor) ? "" : factor, is_name(factor) ? "" : "=",
                                   level);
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
