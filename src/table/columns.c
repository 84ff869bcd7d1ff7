#include "table/columns.h"

#include <string.h>

/* There may be 50,000 variants, so those with few metrics do without a hash table. */
#define MOST_UNINDEXED 12

Columns columns_new(void)
{
    return (Columns){.names = g_ptr_array_new_with_free_func(g_free)};
}

void columns_clear(Columns *columns)
{
    for (guint i = 0; i < columns->names->len; i++)
        g_array_unref(columns->values[i]);
    g_free(columns->values);
    g_clear_pointer(&columns->index, g_hash_table_unref);
    g_ptr_array_unref(columns->names);
}

/* -1 if there is none. */
static int place_of(const Columns *columns, const char *name)
{
    if (columns->index)
        return GPOINTER_TO_INT(g_hash_table_lookup(columns->index, name)) - 1;
    for (guint i = 0; i < columns->names->len; i++) {
        if (strcmp(columns->names->pdata[i], name) == 0)
            return (int)i;
    }
    return -1;
}

static void index_name(Columns *columns, guint place)
{
    g_hash_table_insert(columns->index, columns->names->pdata[place], GUINT_TO_POINTER(place + 1));
}

const GArray *columns_find(const Columns *columns, const char *name)
{
    int place = place_of(columns, name);
    return place < 0 ? NULL : columns->values[place];
}

void columns_add(Columns *columns, const char *name, GArray *values)
{
    int place = place_of(columns, name);
    guint count = columns->names->len;

    if (place >= 0) {
        g_array_unref(columns->values[place]);
        columns->values[place] = values;
        return;
    }
    if (!(count & (count - 1))) /* the room doubles */
        columns->values = g_renew(GArray *, columns->values, MAX(2 * count, 1));
    columns->values[count] = values;
    g_ptr_array_add(columns->names, g_strdup(name));
    if (count == MOST_UNINDEXED)
        columns->index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = count == MOST_UNINDEXED ? 0 : count; columns->index && i <= count; i++)
        index_name(columns, i);
}

bool columns_rename(Columns *columns, guint place, const char *name)
{
    if (columns_find(columns, name))
        return false;

    g_autofree char *old = columns->names->pdata[place];
    columns->names->pdata[place] = g_strdup(name);
    if (columns->index) {
        g_hash_table_remove(columns->index, old);
        index_name(columns, place);
    }
    return true;
}

void columns_set(Columns *columns, const char *name, guint row, double value)
{
    GArray *column = (GArray *)columns_find(columns, name);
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
    for (guint i = 0; i < columns->names->len; i++) {
        GArray *column = columns->values[i];
        guint count = 0;
        for (guint row = 0; row < column->len; row++) {
            if (kept[row])
                g_array_index(column, double, count++) = g_array_index(column, double, row);
        }
        g_array_set_size(column, count);
    }
}
