#include "table/cases.h"

#include "base/text.h"

char *case_metric_name(const RunCase *one, const char *metric)
{
    return g_strconcat(one->name ? one->name : "", ".", metric, NULL);
}

static void cases_free(void *cases)
{
    list_free(&run_case_type, cases);
}

static void add_figures(TableVariant *variant, guint row, const RunCase *one)
{
    JSON_EACH (metric, cJSON_IsObject(one->metrics) ? one->metrics : NULL) {
        g_autofree char *name = case_metric_name(one, metric->string);
        columns_set(&variant->metrics, name, row, json_value(metric));
        if (one->name && text_equal(metric->string, "execution_time"))
            columns_set(&variant->parts, one->name, row, json_value(metric));
    }
}

void variant_add_cases(TableVariant *variant, guint row, const GPtrArray *cases)
{
    if (!list_length(cases))
        return;
    if (!variant->cases)
        variant->cases = g_ptr_array_new_with_free_func(cases_free);
    g_ptr_array_set_size(variant->cases, (gint)row);
    g_ptr_array_add(variant->cases, list_copy(&run_case_type, cases));
    LIST_EACH (const RunCase, one, cases)
        add_figures(variant, row, one);
}

const GPtrArray *variant_cases(const TableVariant *variant, guint row)
{
    return row < list_length(variant->cases) ? variant->cases->pdata[row] : NULL;
}

guint table_most_cases(const Table *table)
{
    guint most = 0;

    LIST_EACH (const TableVariant, variant, table->variants)
        LIST_EACH (const GPtrArray, cases, variant->cases)
            most = MAX(most, list_length(cases));
    return most;
}
