#include "table/columns.h"

Columns columns_new(void)
{
    return (Columns){
        g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref), 0};
}

void columns_clear(Columns *columns)
{
    g_hash_table_unref(columns->values);
    g_ptr_array_unref(columns->names);
}

const GArray *columns_find(const Columns *columns, const char *name)
{
    return g_hash_table_lookup(columns->values, name);
}

void columns_add(Columns *columns, const char *name, GArray *values)
{
    g_hash_table_insert(columns->values, list_add(&columns->names, g_strdup(name)), values);
}

bool columns_rename(Columns *columns, guint index, const char *name)
{
    if (columns_find(columns, name))
        return false;

    g_autofree char *old = columns->names->pdata[index];
    void *values = g_hash_table_lookup(columns->values, old);
    g_hash_table_steal(columns->values, old);
    g_hash_table_insert(columns->values, columns->names->pdata[index] = g_strdup(name), values);
    return true;
}

void columns_set(Columns *columns, const char *name, guint row, double value)
{
    GArray *column = g_hash_table_lookup(columns->values, name);
    const double missing = NAN;

    if (row > (column ? column->len : 0)) {
        columns->gaps = MIN(columns->gaps + row - (column ? column->len : 0), TABLE_MAX_GAPS + 1);
        if (columns->gaps > TABLE_MAX_GAPS)
            return;
    }
    if (!column)
        columns_add(columns, name, column = g_array_new(false, false, sizeof(double)));
    while (column->len <= row)
        g_array_append_val(column, missing);
    g_array_index(column, double, row) =
        isfinite(value) ? value : copysign(NAN, isinf(value) ? -1 : 1);
}

double columns_get(const Columns *columns, const char *name, guint row)
{
    const GArray *column = columns_find(columns, name);
    return column && row < column->len ? g_array_index(column, double, row) : NAN;
}

void columns_keep_rows(Columns *columns, const bool *kept)
{
    LIST_EACH (const char, name, columns->names) {
        GArray *column = (GArray *)columns_find(columns, name);
        guint count = 0;
        for (guint row = 0; row < column->len; row++) {
            if (kept[row])
                g_array_index(column, double, count++) = g_array_index(column, double, row);
        }
        g_array_set_size(column, count);
    }
}
